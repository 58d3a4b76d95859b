"""Solr's select handler. It has no result window, so `start` reaches every document."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response

from hwcrawl.sources.api.protocols.base import (
    ApiProtocol,
    part_of,
    with_defaults,
)
from hwcrawl.sources.payload import facts_of
from hwcrawl.sources.slots import altered


class Solr(ApiProtocol):
    name = "Solr"
    counts_exactly = True
    records = "$.response.docs"
    size_name, offset_name = "rows", "start"

    def is_address(self, url: str) -> bool:
        return bool(re.search(r"/solr/[^/]+/(?:select|query)/?$", urlsplit(url).path))

    def is_reply(self, response: Response) -> bool:
        return not facts_of(response).keys().isdisjoint({"response.numFound", "result.numFound"})

    def prepared(self, request: Request) -> Request:
        if (part := part_of(request)) == "json":
            return request
        request = with_defaults(request, {"q": "*:*"}, part)
        # A cursor forbids `start`.
        return altered(request, {(part, "wt"): "json"}, without=[(part, "cursorMark")])
