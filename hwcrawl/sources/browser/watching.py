"""Picks out, from all that a page fetched, the requests for its records and what pages them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from urllib.parse import urlsplit

from hwcrawl.results import words
from hwcrawl.sources.browser.address import Values
from hwcrawl.sources.browser.network import DOCUMENT, Exchange
from hwcrawl.sources.browser.replies import facts_of, is_whole_in, records_of, shows
from hwcrawl.sources.browser.shortcut import NoShortcut, Turn
from hwcrawl.sources.browser.tab import Snapshot
from hwcrawl.sources.slots import Slot, changes, slots_of


def source_of(snapshot: Snapshot, values: Values) -> Exchange | None:
    """The request that brought the first records on a page."""
    for exchange in reversed(snapshot.exchanges):
        if exchange.kind == DOCUMENT:
            is_result = exchange is not snapshot.exchanges[0]  # That one holds the form.
            return exchange if is_result and is_whole_in(snapshot, exchange.response) else None
        if shows(snapshot, exchange.response):
            return first_page(exchange, snapshot.exchanges, values)
    return None


def first_page(model: Exchange, exchanges: Sequence[Exchange], values: Values) -> Exchange | None:
    """The latest first-page request like `model`. A short list may load its second at once."""
    return min(
        reversed(_alike(model, exchanges)), key=lambda e: sum(positions(e, values)), default=None
    )


def positions(exchange: Exchange, values: Values) -> list[int]:
    """The page numbers and offsets in a request. A cursor counts as 1."""
    typed = {"", "None", *(value for given in values.values() for value in given)}
    held = (str(value) for slot, value in slots_of(exchange.request).items() if _is_position(slot))
    return [int(text) if text.isdecimal() else 1 for text in held if text not in typed]


def page_after(first: Exchange, exchanges: Sequence[Exchange]) -> Exchange | None:
    """None if the page turns without asking for more."""
    return next(iter(_alike(first, exchanges[exchanges.index(first) + 1 :])), None)


def turn_between(first: Exchange, second: Exchange) -> Turn:
    before = slots_of(first.request)
    moves = changes(before, slots_of(second.request)).items()
    turns = [turn for slot, held in moves if (turn := _turn(first, slot, before.get(slot), held))]
    named = [turn for turn in turns if _is_position(turn.slot)] or turns
    if len(named) != 1:
        raise NoShortcut("it is not clear what in the request turns the page")
    ends = (turn for turn in turns if turn not in named and not (turn.step or turn.cursor))
    return replace(named[0], end=next(ends, None))


def _turn(first: Exchange, slot: Slot, start: object, held: object) -> Turn | None:
    facts, rows = facts_of(first.response), len(records_of(first.response))
    is_json = first.response.body.lstrip().startswith((b"{", b"["))
    if str(held).isdecimal() and str(start or 0).isdecimal():
        # A first page that goes unsaid is page 1 or page 0, or offset 0.
        origin = int(str(held) == "2") if start in (None, "") else int(str(start))
        step = int(str(held)) - origin
        if is_json and step == rows > 1:
            return Turn(slot, held, first=origin)
        if step == 1 or (step > 0 and not is_json and _is_position(slot)):
            return Turn(slot, held, step, origin)
    cursor = next((name for name, fact in facts.items() if fact == str(held)), "")
    return Turn(slot, held, cursor=cursor) if cursor else None


def _alike(model: Exchange, exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Those of the same kind, method and host whose path is nearest to the model's."""

    def outline(exchange: Exchange) -> tuple[str, str, str]:
        return exchange.kind, exchange.request.method, urlsplit(exchange.request.url).netloc

    def distance(exchange: Exchange) -> int:
        ours, theirs = (urlsplit(e.request.url).path.split("/") for e in (exchange, model))
        return sum(a != b for a, b in zip_longest(ours, theirs))

    kin = [exchange for exchange in exchanges if outline(exchange) == outline(model)]
    nearest = min(map(distance, kin), default=0)
    return [exchange for exchange in kin if distance(exchange) == nearest]


def _is_position(slot: Slot) -> bool:
    name = str(slot[-1])
    is_other = words.SIZE_PARAM.search(name) or re.search("date|time|year", name, re.IGNORECASE)
    return bool(words.PAGE_PARAM.search(name)) and not is_other
