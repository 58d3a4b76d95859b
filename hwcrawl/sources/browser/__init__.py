"""Makes a site that needs JavaScript look like a plain one to the rest of hwcrawl.

A `Facade` finds the page's search in a browser (`finding`) and hands it back as a plain GET form
(`form`). That form's addresses (`address`) are never sent to the site: the `middleware` has the
facade answer them. It does so with the page's own request for data, where it could learn that
(`learn`, `shortcut`, `replies`), and otherwise by working the page in a tab (`visit`, `paging`).
Either way the reply links to its next page. A record's own page is simply shown (`tabs`).

The browsers (`chromium`, `splash`) have no network of their own. Scrapy fetches all that they ask
for (`network`), so robots.txt, pace and budget hold for them as for any other request.
"""
