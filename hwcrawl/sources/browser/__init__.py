"""A browser as a source.

`need` tells from a plain page that a browser would show more. `finding` and `markup` find the
search in the rendered page, and `source` answers queries by working it: a `session` fills in the
`form`, and a `listing` clicks or scrolls through the results. That is slow, so `sources.handover`
replaces this source wherever it can.

All of those are tasks, and see only a `tab`, whose every step is a Scrapy request. The `middleware`
performs the step in a `window` of `chromium` or `splash`. These have no network of their own:
Scrapy fetches all that they ask for (`network`), so scope, robots.txt, pace and budget hold.
"""
