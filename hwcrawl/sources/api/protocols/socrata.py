"""Socrata's SODA 2, which keeps no order between pages unless one is asked for."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from scrapy import Request

from hwcrawl.sources.api.protocols.base import (
    ApiProtocol,
)
from hwcrawl.sources.slots import altered, slots_of

_ADDRESS = re.compile(r"/(?:resource|id)/[a-z0-9]{4}-[a-z0-9]{4}(?:\.\w+)?$")


class Socrata(ApiProtocol):
    name = "Socrata"
    counts_exactly = True
    size_name, offset_name = "$limit", "$offset"

    def is_address(self, url: str) -> bool:
        return bool(_ADDRESS.search(urlsplit(url).path))

    def prepared(self, request: Request) -> Request:
        if _has_own_rows(request):
            return request
        # The user's own order may have ties.
        order = slots_of(request).get(("query", "$order"))
        return altered(request, {("query", "$order"): f"{order},:id" if order else ":id"})

    def count_request(self, request: Request) -> Request | None:
        if _has_own_rows(request):
            return None
        paging = [("query", name) for name in ("$order", "$limit", "$offset")]
        return altered(request, {("query", "$select"): "count(*)"}, without=paging)


def _has_own_rows(request: Request) -> bool:
    """Whether the query groups rows, which then have no `:id`."""
    slots = slots_of(request)
    is_distinct = "distinct" in str(slots.get(("query", "$select"))).lower()
    return is_distinct or ("query", "$group") in slots or ("query", "$query") in slots
