"""Picks out, from all that a page fetched, the requests that brought its records."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from urllib.parse import urlsplit

from scrapy.http import Response

from hwcrawl.results import Row, words
from hwcrawl.sources.api.records import find_path, read_records
from hwcrawl.sources.browser.snapshot import DOCUMENT, Exchange, Snapshot, View
from hwcrawl.sources.handover.fragments import markup_in
from hwcrawl.sources.payload import payload_of
from hwcrawl.sources.slots import slots_of

_RECORDS_COMPARED = 8
_ADDED_LINES = 20
"""A script may add so many lines to a page, such as a pager's, besides one in twenty."""
_TEXTS = "//text()[normalize-space()][not(parent::option or parent::script or parent::style)]"


def records_exchange(page: Snapshot) -> Exchange | None:
    """The request that brought the first records that a page shows."""
    for exchange in reversed(page.exchanges):
        if exchange.kind == DOCUMENT:
            return exchange if _is_whole_in(page, exchange.response) else None
        if shows(page.view, records_in(exchange.response)):
            return first_page_like(exchange, page.exchanges)
    return None


def first_page_like(model: Exchange, exchanges: Sequence[Exchange]) -> Exchange | None:
    """The latest first-page request like `model`. A short list may load its second at once."""
    return min(reversed(alike(model, exchanges)), key=_position, default=None)


def alike(model: Exchange, exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Those of the same kind, method and host whose path is nearest to the model's."""

    def outline(exchange: Exchange) -> tuple[str, str, str]:
        return exchange.kind, exchange.request.method, urlsplit(exchange.request.url).netloc

    def distance(exchange: Exchange) -> int:
        ours, theirs = (urlsplit(e.request.url).path.split("/") for e in (exchange, model))
        return sum(a != b for a, b in zip_longest(ours, theirs))

    kin = [exchange for exchange in exchanges if outline(exchange) == outline(model)]
    nearest = min(map(distance, kin), default=0)
    return [exchange for exchange in kin if distance(exchange) == nearest]


def json_rows(response: Response) -> Sequence[Row]:
    payload = payload_of(response)
    path = payload and find_path(payload)
    return read_records(response, path).rows if path else ()


def records_in(response: Response) -> list[list[str]]:
    """The cells of each record in JSON, or else each line of HTML."""
    if rows := json_rows(response):
        return cells_of(rows)
    return [[line] for line in _lines(View(f"<html>{markup_in(response)}"))]


def cells_of(rows: Sequence[Row]) -> list[list[str]]:
    return [[" ".join(cell.split()) for cell in row.cells.values()] for row in rows]


def shows(view: View, records: Sequence[Sequence[str]]) -> bool:
    return are_among(records, _lines(view))


def are_among(records: Sequence[Sequence[str]], texts: Iterable[str]) -> bool:
    """Whether the first of these records are there, each by a cell that no other of them has."""
    compared = records[:_RECORDS_COMPARED]
    counts = Counter(cell for record in compared for cell in set(record))
    shown = "".join("".join(texts).split())  # Highlighting parts words.
    telling = ([c for c in record if len(c) > 2 and counts[c] == 1] for record in compared)
    found = [any("".join(c.split())[:40] in shown for c in cells) for cells in telling if cells]
    return 2 * sum(found) > len(found)


def _lines(view: View) -> list[str]:
    return [" ".join(text.split()) for text in view.root.xpath(_TEXTS)]


def _is_whole_in(page: Snapshot, response: Response) -> bool:
    """Whether scripts have added next to nothing to the page that this reply holds."""
    sent, shown = {line for (line, *_) in records_in(response)}, _lines(page.view)
    added = [line for line in shown if line not in sent and re.search(r"[^\W\d]", line)]
    return len(added) <= min(_ADDED_LINES + len(shown) // 20, len(shown) // 4)


def _position(exchange: Exchange) -> int:
    """The page number or offset in a request. A cursor counts as 1."""
    slots = slots_of(exchange.request).items()
    texts = (str(value or 0) for slot, value in slots if words.is_page_param(str(slot[-1])))
    return max((int(text) if text.isdecimal() else 1 for text in texts), default=0)
