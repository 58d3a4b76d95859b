"""A browser as a source, and the way from it back to plain HTTP.

`need` tells from a plain page that a browser would show more. `finding` and `form` find the search
in the rendered page, and `source` answers queries by working it: a `session` fills in the form, and
a `listing` clicks or scrolls through the results.

That is slow, so `learn` watches what the page sends. It hands the request (`template`) to the API
source or the form source (`scripted_form`), and the browser is closed.

All of those are tasks, and see only a `tab`, whose every step is a Scrapy request. The `middleware`
performs the step in a `window` of `chromium` or `splash`. These have no network of their own:
Scrapy fetches all that they ask for (`network`), so scope, robots.txt, pace and budget hold.
"""
