"""Makes a site that needs JavaScript look like a plain one to the rest of hwcrawl.

A `Facade` loads the page in a browser and hands back its search as an ordinary GET form (`form`).
That form's addresses are never sent to the site. The facade answers them itself: with the page's
own request for data, where it could learn that (`learn`, `shortcut`), and otherwise by working the
page in a browser (`visit`, `paging`). Either way the reply links to its next page.

The browsers (`chromium`, `splash`) have no network of their own. Scrapy fetches all that they ask
for (`network`), so robots.txt, pace and budget hold for them as for any other request.
"""
