"""Meilisearch's search. By default it lists and counts only 1,000 hits, so facets split it."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from scrapy import Request

from hwcrawl.sources.api.protocols.base import (
    ApiProtocol,
    Constraint,
    part_of,
)
from hwcrawl.sources.slots import Slot, altered, slots_of

_ADDRESS = re.compile(r"/indexes/[^/]+/search/?$")


class Meilisearch(ApiProtocol):
    name = "Meilisearch"
    records = "$.hits"
    has_filters = True

    def is_address(self, url: str) -> bool:
        return bool(_ADDRESS.search(urlsplit(url).path))

    def prepared(self, request: Request) -> Request:
        """With `page`, its total is a count and not an estimate."""
        part = part_of(request)
        paging: dict[Slot, object] = {(part, "page"): 1, (part, "hitsPerPage"): 20}
        facets: dict[Slot, object] = {(part, "facets"): ["*"]}
        return altered(request, paging | facets, without=[(part, "limit"), (part, "offset")])

    def narrowed(self, request: Request, constraints: Sequence[Constraint]) -> Request:
        terms = [f"{_quoted(c.column)} {c.operator} {_quoted(c.value)}" for c in constraints]
        if part_of(request) != "json":
            given = slots_of(request).get(("query", "filter"))
            terms += [f"({given})"] if given else []
            return altered(request, {("query", "filter"): " AND ".join(terms)})
        body = json.loads(request.body)
        given = body.get("filter") or []
        terms += given if isinstance(given, list) else [given]
        return request.replace(body=json.dumps(body | {"filter": terms}))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
