"""OGC API Features and Records, and STAC. They page by next links, and state `numberMatched`."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response

from hwcrawl.sources.api.protocols.base import (
    ApiProtocol,
    with_path_end,
)
from hwcrawl.sources.api.records import items_at
from hwcrawl.sources.payload import payload_of
from hwcrawl.sources.slots import altered, slots_of

_ADDRESS = re.compile(r"/collections/[^/]+/items/?$")
_COLLECTION = re.compile(r"/collections/[^/]+/?$")


class OgcFeatures(ApiProtocol):
    name = "OGC API"
    counts_exactly = True
    records = "$.features"
    size_name = "limit"

    def is_address(self, url: str) -> bool:
        return bool(_ADDRESS.search(urlsplit(url).path))

    def is_reply(self, response: Response) -> bool:
        """A collection's own description, which links to its items."""
        payload = payload_of(response)
        links = items_at(payload, "$.links") or [] if payload else []
        has_items = any(isinstance(link, dict) and link.get("rel") == "items" for link in links)
        return has_items and bool(_COLLECTION.search(urlsplit(response.url).path))

    def prepared(self, request: Request) -> Request:
        request = with_path_end(request, "/items")
        asks_for_page = slots_of(request).get(("query", "f")) == "html"
        return altered(request, {("query", "f"): "json"}) if asks_for_page else request
