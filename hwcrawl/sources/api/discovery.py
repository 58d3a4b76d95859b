"""Works out how to list all of an API's records, from one request and its reply."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response

from hwcrawl.query import Acceptance, Precision, Total
from hwcrawl.results.jsonreply import flatten
from hwcrawl.results.reply_facts import (
    has_more,
    may_count_the_page,
    says_it_is_cut,
    total_in,
    total_names,
    whole_number,
)
from hwcrawl.results.table_lines import says_cut
from hwcrawl.sources.api.client import try_request
from hwcrawl.sources.api.conventions import Meaning, slots_meaning
from hwcrawl.sources.api.experiments import Attempt, Experiments
from hwcrawl.sources.api.find_order import find_order
from hwcrawl.sources.api.find_pager import find_cursor, find_pager
from hwcrawl.sources.api.find_size import LARGEST_PAGE, find_size
from hwcrawl.sources.api.protocols import NO_PROTOCOL, ApiProtocol
from hwcrawl.sources.pagers import Pager
from hwcrawl.sources.pagers.numbered_file import page_of
from hwcrawl.sources.pagers.offset import OffsetPager
from hwcrawl.sources.pagers.page_number import PageNumberPager
from hwcrawl.sources.pagers.reply_link import ReplyLinkPager
from hwcrawl.sources.payload import facts_of, payload_of
from hwcrawl.sources.slots import Slot, altered, changes, slots_of
from hwcrawl.store.ledger import Ledger
from hwcrawl.tasks import Unanswered

_FEW_ROWS = 5
"""A shorter page cannot show how far a number has moved it."""
_USUAL_CAP_STEP = 50
_DEFAULT_LIMITS = (10, 20, 25, 50, 100, 1000, 10_000)
"""What an API lists when it is asked for no size."""
_FEW_PAGES = 4
"""So many cost less to fetch than guesses at the name of the page size do."""


@dataclass(frozen=True)
class ApiModel:
    protocol: ApiProtocol
    path: str
    """Where a reply has its records."""
    first: Attempt
    """The first page of the whole list."""
    request: Request
    """The request for that page, as every later one is to follow it."""
    pager: Pager | None = None
    size_slot: Slot | None = None
    settings: Mapping[Slot, Any] | None = None
    """What each first request is given: the page size, and the start of the list."""
    dropped: tuple[Slot, ...] = ()
    total_name: str | None = None
    """The fact in a reply that is the total."""
    total: Total | None = None
    """Of the whole list."""
    is_file: bool = False
    may_be_cut: bool = False
    """Whether the one page that can be had may not be all."""
    has_window: bool = False
    """Whether the end of the whole list seems to be out of reach."""

    @property
    def counts_exactly(self) -> bool:
        is_hedged = self.total is not None and self.total.precision is not Precision.STATED
        return not is_hedged and (self.is_file or self.protocol.counts_exactly)

    def first_request(self, request: Request) -> Request:
        return altered(request, self.settings or {}, without=self.dropped)


async def discover(
    ledger: Ledger, reply: Response, protocol: ApiProtocol, path: str, second: Request | None = None
) -> ApiModel:
    """`reply` has its request. `second` is a request that is known to ask for the next page."""
    experiments = Experiments(ledger, protocol, path)
    given = experiments.read(reply)
    may_be_file = protocol is NO_PROTOCOL and not second
    if may_be_file and _is_file(given):
        return _as_file(given, path)
    counted = await _counted(ledger, protocol, given.request)
    pager, size_slot, first = await _find_paging(experiments, given, second, counted)
    if pager and (ordered := await find_order(experiments, first)):
        pager, size_slot, first = await _find_paging(experiments, ordered, None, counted)
    total_name = _total_name([first, *_same_list(experiments, first)])
    if not protocol.counts_exactly and await _counts_one_page(
        experiments, first, pager, total_name
    ):
        total_name = None
    total = counted or _total(first, total_name)
    has_failed = any(a.reading.acceptance is Acceptance.FAILED for a in experiments.attempts)
    is_suspect = _is_usual_limit(first) and not _is_plain_table(first)
    may_be_cut = not (pager or total) and (has_failed or is_suspect)
    if may_be_file and not (pager or total or may_be_cut or _hints_at_more(first)):
        return _as_file(first, path)

    pager, request = _fitted(pager, first, size_slot, total)
    model = ApiModel(
        protocol,
        path,
        first,
        request,
        pager,
        size_slot,
        settings=changes(slots_of(given.request), slots_of(request)),
        dropped=tuple(slots_of(given.request).keys() - slots_of(request).keys()),
        total_name=total_name,
        total=total,
        may_be_cut=may_be_cut,
    )
    if await _reaches_the_end(experiments, model):
        return replace(model, has_window=_total_may_be_cap(model))
    # A window limits offsets and page numbers, and not cursors.
    is_numbered = isinstance(pager, OffsetPager | PageNumberPager)
    if is_numbered and (cursor := await find_cursor(experiments, first)):
        return replace(model, pager=cursor, has_window=_total_may_be_cap(model))
    return replace(model, has_window=True)


async def _find_paging(
    experiments: Experiments, given: Attempt, second: Request | None, counted: Total | None
) -> tuple[Pager | None, Slot | None, Attempt]:
    """The pager, the slot of the page size, and the first page at its longest."""
    first = await _with_enough_rows(experiments, given)
    total = counted or _total(first, _total_name([first]))
    may_go_on = _may_go_on(first, total)
    pager, first = await find_pager(experiments, first, second, may_guess=may_go_on)
    if not (experiments.protocol.has_page_size and (pager or may_go_on)):
        return pager, None, first
    is_long = not total or total.number > _FEW_PAGES * len(first.rows)
    return pager, *await find_size(experiments, first, pager, may_guess=is_long or not pager)


def _as_file(whole: Attempt, path: str) -> ApiModel:
    length = Total(len(whole.rows)) if whole.reading.fits else None
    return ApiModel(NO_PROTOCOL, path, whole, whole.request, total=length, is_file=True)


def _is_file(first: Attempt) -> bool:
    """Whether the reply is a file as it lies on the server, with nothing to page through."""
    response, payload = first.response, payload_of(first.response)
    if first.request.method != "GET" or _has_paging(first):
        return False
    address = urlsplit(first.request.url)
    is_static = "Accept-Ranges" in response.headers or "Last-Modified" in response.headers
    if payload and payload.is_table:  # What a program exports may have been cut at a limit.
        may_be_cut = _is_usual_limit(first) if address.query else len(first.rows) in _DEFAULT_LIMITS
        return (is_static or not may_be_cut) and not _reply_hints_at_more(first)
    has_file_name = "." in address.path.rpartition("/")[2] and not address.query
    return has_file_name and is_static and not _hints_at_more(first)


def _is_plain_table(first: Attempt) -> bool:
    """Whether it is a CSV file or a workbook that no query asked for."""
    payload, request = payload_of(first.response), first.request
    return bool(payload and payload.is_table) and not (urlsplit(request.url).query or request.body)


def _hints_at_more(first: Attempt) -> bool:
    """Whether the request has a number, or the reply a fact, that paging might have put there."""
    given = (value for slot, value in slots_of(first.request).items() if slot[0] != "path")
    return any(whole_number(value) is not None for value in given) or _reply_hints_at_more(first)


def _reply_hints_at_more(first: Attempt) -> bool:
    facts = facts_of(first.response)
    return (
        says_it_is_cut(facts)
        or bool(has_more(facts, 0))
        or any(says_cut(text, len(first.rows)) for text in facts.values())
        or any((whole_number(text) or 0) > len(first.rows) for text in facts.values())
        or any(Meaning.CURSOR.fits(name.rpartition(".")[2]) for name in facts)
        or any("?" in text or text == "true" for text in facts.values())
    )


def _has_paging(first: Attempt) -> bool:
    meanings = Meaning.SIZE, Meaning.OFFSET, Meaning.PAGE, Meaning.CURSOR
    has_link = ReplyLinkPager().next_request(first.response, first.reading) is not None
    is_numbered = page_of(first.request) is not None
    return (
        has_link
        or is_numbered
        or any(slots_meaning(meaning, first.request) for meaning in meanings)
    )


def _is_usual_limit(first: Attempt) -> bool:
    """Whether a page is as long as a programmer, or the request, might have made it."""
    rows, slots = len(first.rows), slots_of(first.request)
    asked = [whole_number(slots[slot]) for slot in slots_meaning(Meaning.SIZE, first.request)]
    if rows <= 100:  # Grids of two, three and four columns make 12 and 24 as usual as 10 and 25.
        return rows in asked or any(rows % step == 0 for step in (3, 4, 5))
    step = 500 if rows > LARGEST_PAGE + 1 else _USUAL_CAP_STEP
    is_round = any(near % step == 0 or near.bit_count() == 1 for near in (rows - 1, rows, rows + 1))
    return rows in asked or is_round


def _may_go_on(first: Attempt, total: Total | None) -> bool:
    said = has_more(facts_of(first.response), 0)
    if total and total.number > len(first.rows):
        return True
    if said is not None:
        return said
    is_short = len(first.rows) <= LARGEST_PAGE
    return _is_usual_limit(first) or (is_short and not total)


async def _with_enough_rows(experiments: Experiments, first: Attempt) -> Attempt:
    slots = slots_of(first.request)
    for slot in slots_meaning(Meaning.SIZE, first.request)[:1]:
        if int(slots[slot]) < _FEW_ROWS:
            larger = await experiments.vary(first, {slot: 2 * _FEW_ROWS})
            return larger if larger.rows else first
    return first


async def _counted(ledger: Ledger, protocol: ApiProtocol, request: Request) -> Total | None:
    if not (counting := protocol.count_request(request)):
        return None
    try:
        reply = await try_request(ledger, counting)
    except Unanswered:
        return None
    if reply.status >= 400 or not (payload := payload_of(reply)):
        return None
    is_table = isinstance(payload.data, list) and len(payload.data) == 1
    cells = flatten(payload.data[0] if is_table else payload.data)
    counts = (whole_number(text) for name, text in cells.items() if name.startswith("count"))
    return next((Total(count) for count in counts if count is not None and len(cells) == 1), None)


def _same_list(experiments: Experiments, first: Attempt) -> list[Attempt]:
    """The attempts that differ from the first page only in their length."""
    return [a for a in experiments.attempts if a.rows and a.shift_from(first) == 0]


def _total_name(attempts: list[Attempt]) -> str | None:
    """The likeliest count that is not simply the length of each page."""
    first = attempts[0]
    facts = facts_of(first.response)
    counts = {name: n.number for name in total_names(facts) if (n := total_in(facts, name))}
    numbers_of_pages = {ceil(n / len(first.rows)) for n in counts.values() if n > len(first.rows)}
    for name in (name for name in counts if counts[name] not in numbers_of_pages):
        totals = [(total_in(facts_of(a.response), name), len(a.rows)) for a in attempts]
        if not all(total and total.number >= rows for total, rows in totals):
            continue
        equals_rows = all(total and total.number == rows for total, rows in totals)
        lengths = {rows for _, rows in totals}
        if not equals_rows or (len(lengths) == 1 and not may_count_the_page(name)):
            return name
    return None


async def _counts_one_page(
    experiments: Experiments, first: Attempt, pager: Pager | None, total_name: str | None
) -> bool:
    """Whether the total is the length of the first page, though a second follows."""
    if not pager or _total(first, total_name) != Total(len(first.rows)):
        return False
    second = pager.next_request(first.response, first.reading)
    return bool(second and (await experiments.send(second)).follows(first))


def _total(first: Attempt, name: str | None) -> Total | None:
    return total_in(facts_of(first.response), name) if name else None


def _fitted(
    pager: Pager | None, first: Attempt, size_slot: Slot | None, total: Total | None
) -> tuple[Pager | None, Request]:
    """The pager and the first request, made to suit the page size that was found."""
    request, rows = first.request, len(first.rows)
    if not size_slot:
        return pager, request
    size = whole_number(slots_of(request).get(size_slot))
    if isinstance(pager, PageNumberPager) and total != Total(rows):
        # A server that cuts the size may still multiply the page number by the size asked for.
        return pager, altered(request, {size_slot: rows})
    if isinstance(pager, ReplyLinkPager) and size and not pager.repeats_body:
        second = pager.next_request(first.response, first.reading)
        is_numbered = second and slots_meaning(Meaning.PAGE, second)
        if second and is_numbered and size_slot not in slots_of(second):
            return replace(pager, size=(size_slot, rows)), request
    return pager, request


def _total_may_be_cap(model: ApiModel) -> bool:
    """Whether the count may have stopped where the list does."""
    if model.total is None or model.counts_exactly:
        return False
    return model.total.precision is not Precision.STATED or not model.total.number % _USUAL_CAP_STEP


async def _reaches_the_end(experiments: Experiments, model: ApiModel) -> bool:
    """False if the last page that the total implies cannot be had."""
    total, rows = model.total, len(model.first.rows)
    if not total:
        return not model.may_be_cut
    if total.number <= rows or not model.pager:
        return total.number <= rows
    response = model.first.response.replace(request=model.request)
    last = model.pager.skip_to(response, model.first.reading, (total.number - 1) // rows)
    return last is None or bool((await experiments.send(last)).rows)
