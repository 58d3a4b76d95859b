"""Paging by a link to the next page."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import Response

from hwcrawl.results import Link, Reading
from hwcrawl.sources.pagers.base import Pager
from hwcrawl.sources.referrer import follow


class LinkPager(Pager):
    description = "by links"

    def next_request(self, response: Response, reading: Reading) -> Request | None:
        if not isinstance(reading.next, Link):
            return None
        return follow(response.url, reading.next.url)
