"""Elasticsearch and OpenSearch. `from` stops at 10,000 by default, and `search_after` does not."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response

from hwcrawl.results import Reading
from hwcrawl.results.reply_facts import whole_number
from hwcrawl.sources.api.protocols.base import (
    ApiProtocol,
    Constraint,
    part_of,
)
from hwcrawl.sources.api.records import items_at
from hwcrawl.sources.pagers import Pager
from hwcrawl.sources.pagers.base import request_of
from hwcrawl.sources.payload import facts_of, payload_of
from hwcrawl.sources.slots import Slot, altered, slots_of

_HITS = "$.hits.hits"


@dataclass(frozen=True)
class SearchAfterPager(Pager):
    description = "by the last row's sort key"

    def next_request(self, response: Response, reading: Reading) -> Request | None:
        keys = _sort_keys(response)
        if not (reading.rows and keys[len(reading.rows) - 1]):
            return None
        after = [whole_number(key) for key in keys[len(reading.rows) - 1]]
        return altered(request_of(response), {("json", "search_after"): after})

    def resized(self, request: Request, size_slot: Slot, size: int) -> Request:
        return altered(request, {size_slot: size})


class Elasticsearch(ApiProtocol):
    name = "Elasticsearch"
    counts_exactly = True
    records = _HITS
    size_name = "size"
    has_filters = True

    def is_reply(self, response: Response) -> bool:
        payload = payload_of(response)
        is_own_endpoint = urlsplit(response.url).path.rstrip("/").endswith("/_search")
        return is_own_endpoint and bool(payload) and "hits" in getattr(payload, "data", ())

    def prepared(self, request: Request) -> Request:
        """Sorted in the order of the index, which needs no field and costs the server least."""
        body = _body(request)
        for name in "from", "search_after", "highlight":
            body.pop(name, None)
        body |= {"sort": ["_doc"], "track_total_hits": True, "size": 100}
        in_address = [("query", name) for name in ("from", "size", "sort", "scroll")]
        return _with_body(altered(request, {}, without=in_address), body)

    def pagers(self, first: Response) -> Sequence[Pager]:
        return [SearchAfterPager()] if _is_in_index_order(first) else []

    def narrowed(self, request: Request, constraints: Sequence[Constraint]) -> Request:
        body = _body(request)
        clauses = [body.get("query", {"match_all": {}}), *map(_clause, constraints)]
        return _with_body(request, body | {"query": {"bool": {"filter": clauses}}})

    def records_in(self, response: Response, path: str) -> Reading:
        """`_doc` ties between shards. A page that ends in a tie leaves it whole to the next."""
        reading, keys = super().records_in(response, path), _sort_keys(response)
        rows = reading.rows
        is_sharded = facts_of(response).get("_shards.total", "1") != "1"
        is_full = len(keys) == slots_of(request_of(response)).get(("json", "size"))
        if not (rows and is_sharded and is_full and _is_in_index_order(response)):
            return reading
        return replace(reading, rows=rows[: keys.index(keys[-1])] or rows)


def _is_in_index_order(response: Response) -> bool:
    return slots_of(request_of(response)).get(("json", "sort")) == ["_doc"]


def _sort_keys(response: Response) -> list[Any]:
    payload = payload_of(response)
    return [hit.get("sort") for hit in (items_at(payload, _HITS) or [] if payload else [])]


def _clause(constraint: Constraint) -> dict[str, Any]:
    column, operator, value = constraint
    if operator == "=":
        return {"match_phrase": {column: value}}  # It suits both keyword and text fields.
    return {"range": {column: {"gte" if operator == ">=" else "lte": value}}}


def _body(request: Request) -> dict[str, Any]:
    return dict(json.loads(request.body)) if part_of(request) == "json" else {}


def _with_body(request: Request, body: dict[str, Any]) -> Request:
    request = request.replace(method="POST", body=json.dumps(body))
    request.headers["Content-Type"] = "application/json"
    return request
