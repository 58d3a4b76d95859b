"""The `Referer` that a browser sends, by its default policy: strict-origin-when-cross-origin."""

from __future__ import annotations

from scrapy import Request
from scrapy.spidermiddlewares.referer import StrictOriginWhenCrossOriginPolicy

_POLICY = StrictOriginWhenCrossOriginPolicy()


def follow(page_url: str | None, url: str) -> Request:
    """The request for a link, a frame or a refresh on the page at `page_url`, if any.

    >>> follow("https://a.test/find?q=oak#top", "https://a.test/2").headers["Referer"]
    b'https://a.test/find?q=oak'
    >>> follow("https://a.test/find?q=oak", "https://b.test/2").headers["Referer"]
    b'https://a.test/'
    """
    referrer = _POLICY.referrer(page_url, url) if page_url else None
    return Request(url, headers={"Referer": referrer} if referrer else None)
