"""A layer of an ArcGIS feature or map service."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response

from hwcrawl.sources.api.protocols.base import (
    ApiProtocol,
    part_of,
    with_defaults,
    with_path_end,
)
from hwcrawl.sources.api.records import items_at
from hwcrawl.sources.pagers import Pager
from hwcrawl.sources.pagers.base import request_of
from hwcrawl.sources.pagers.keyset import KeysetPager
from hwcrawl.sources.payload import payload_of
from hwcrawl.sources.slots import Slot, altered, slots_of

_ADDRESS = re.compile(r"/(?:Feature|Map)Server/\d+(?:/query)?/?$", re.IGNORECASE)


class ArcGis(ApiProtocol):
    name = "ArcGIS"
    counts_exactly = True
    records = "$.features"
    size_name, offset_name = "resultRecordCount", "resultOffset"

    def is_address(self, url: str) -> bool:
        return bool(_ADDRESS.search(urlsplit(url).path))

    def prepared(self, request: Request) -> Request:
        part = part_of(request)
        request = with_path_end(request, "/query")
        if slots_of(request).get((part, "f")) != "geojson":  # A map asks for f=pbf.
            request = altered(request, {(part, "f"): "json"})
        return with_defaults(request, {"where": "1=1", "outFields": "*"}, part)

    def pagers(self, first: Response) -> Sequence[Pager]:
        """Servers before version 10.3, and some data stores, take no offset."""
        request, payload = request_of(first), payload_of(first)
        fields = items_at(payload, "$.fields") or [] if payload else []
        keys = [field.get("name") for field in fields if field.get("type") == "esriFieldTypeOID"]
        slot = part_of(request), "where"
        where = slots_of(request).get(slot)
        return [KeysetPager(slot, key, f"({where}) AND {key} > ") for key in keys[:1]]

    def count_request(self, request: Request) -> Request | None:
        part = part_of(request)
        paging = [(part, name) for name in ("resultRecordCount", "resultOffset", "orderByFields")]
        counting: dict[Slot, str] = {(part, "returnCountOnly"): "true", (part, "f"): "json"}
        return altered(request, counting, without=paging)
