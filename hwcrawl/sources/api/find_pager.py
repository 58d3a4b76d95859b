"""Finds by experiment how an API is paged.

What a protocol prescribes is tried first, then what the request and the reply show, and last the
widespread conventions. No name is believed. A number is set to 2, and the reply tells what it
counts: rows that begin two places on mean an offset, and other rows altogether a page number. So a
`from` that holds a year is left alone, and an `offset` that counts pages loses no record.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from scrapy import Request

from hwcrawl.sources.api.conventions import (
    CURSOR_NAMES,
    POSITION_NAMES,
    Meaning,
    bare,
    name_of,
    new_slots,
    slots_meaning,
    whole_number,
)
from hwcrawl.sources.api.counts import may_count_the_page, total_names
from hwcrawl.sources.api.experiments import Attempt, Experiments, in_house_style
from hwcrawl.sources.pagers import Pager
from hwcrawl.sources.pagers.cursor import CursorPager
from hwcrawl.sources.pagers.keyset import KeysetPager
from hwcrawl.sources.pagers.offset import OffsetPager
from hwcrawl.sources.pagers.page_number import PageNumberPager
from hwcrawl.sources.pagers.reply_link import ReplyLinkPager
from hwcrawl.sources.payload import facts_of
from hwcrawl.sources.slots import Slot, altered, changes, slots_of

Found = tuple[Pager, Attempt]
"""A pager, and the first page of the list."""

_MOST_CURSOR_TRIALS = 6
_NO_CURSOR = ("", "*", "0", "-1", "None")
_FILTER_VALUE = re.compile(r"\d{4}(?:-\d\d.*)?")
"""`after=2020-01-01` is the user's own filter, and no cursor."""


async def find_pager(
    experiments: Experiments, first: Attempt, second: Request | None, *, may_guess: bool
) -> tuple[Pager | None, Attempt]:
    """`second` is a request that is known to ask for the next page."""
    protocol = experiments.protocol
    first = await _without_cursor(experiments, first)
    for slot in new_slots(first.request, filter(None, [protocol.offset_name])):
        if found := await _counter(experiments, first, slot):
            return found
    for pager in protocol.pagers(first.response):
        if await _leads_on(experiments, first, pager):
            return pager, first

    moved = list(changes(slots_of(first.request), slots_of(second))) if second else []
    # The list may have been given at a later page, so a counter is wound back even if links serve.
    given = await _first_counter(experiments, first, _given_counters(first.request, second))
    first = given[1] if given else first
    if link := await _link_pager(experiments, first):
        return link, first
    if given:
        return given
    for pager in list(_cursor_pagers(first, moved))[:_MOST_CURSOR_TRIALS]:
        if await _leads_on(experiments, first, pager):
            return pager, first
    if found := await _first_counter(experiments, first, moved):
        return found
    return (await _guessed_counter(experiments, first) if may_guess else None) or (None, first)


async def _without_cursor(experiments: Experiments, given: Attempt) -> Attempt:
    """The first page, if the request was copied from a later one."""
    slots = slots_of(given.request)
    cursors = [
        slot
        for slot in slots_meaning(Meaning.CURSOR, given.request)
        if str(slots[slot]) not in _NO_CURSOR and not _FILTER_VALUE.fullmatch(str(slots[slot]))
    ]
    if not cursors:
        return given
    first = await experiments.send(altered(given.request, {}, without=cursors))
    return first if first.rows else given


async def _leads_on(experiments: Experiments, first: Attempt, pager: Pager) -> bool:
    if isinstance(pager, KeysetPager) and not _is_sorted_by(first, pager.column):
        return False
    request = pager.next_request(first.response, first.reading)
    return request is not None and (await experiments.send(request)).follows(first)


async def _link_pager(experiments: Experiments, first: Attempt) -> Pager | None:
    plain = ReplyLinkPager()
    if not plain.next_request(first.response, first.reading):
        return None
    if first.request.method == "GET":
        return plain
    for pager in ReplyLinkPager(repeats_body=True), plain:
        if await _leads_on(experiments, first, pager):
            return pager
    return None


def _given_counters(first: Request, second: Request | None) -> list[Slot]:
    requests = filter(None, (second, first))
    meanings = Meaning.OFFSET, Meaning.PAGE
    named = (slot for r in requests for meaning in meanings for slot in slots_meaning(meaning, r))
    return list(dict.fromkeys(named))


async def _first_counter(
    experiments: Experiments, first: Attempt, slots: list[Slot]
) -> Found | None:
    for slot in slots:
        if found := await _counter(experiments, first, slot):
            return found
    return None


async def _counter(experiments: Experiments, given: Attempt, slot: Slot) -> Found | None:
    """What a slot counts, if it is an offset or a page number."""
    slots = slots_of(given.request)
    end = _end_slot(given.request, slot)
    width = int(slots[end]) - int(slots[slot]) if end else 0

    async def at(number: int) -> Attempt:
        return await experiments.vary(
            given, {slot: number} | ({end: number + width} if end else {})
        )

    first = given
    if whole_number(slots.get(slot)) is not None:
        first = zero if (zero := await at(0)).rows else await at(1)
    if not first.rows:
        return None
    two = await at(2)
    if not _is_same_list(first, two):
        return None
    shift = two.shift_from(first)
    if shift in (1, 2) and len(two.rows) > 2:
        origin = 2 - shift
        return OffsetPager(slot, origin, end), await at(origin) if slot in slots else first
    if shift == 0:  # A server may round an offset down to the start of a page.
        is_offset = slot in slots and Meaning.OFFSET.fits(name_of(slot, slots))
        pager = OffsetPager(slot, 0, end)
        return (pager, first) if is_offset and await _leads_on(experiments, first, pager) else None
    one = await at(1)
    if end or not (one.rows and _is_same_list(first, one)):
        return None
    if one.shift_from(first) == 0:
        return (PageNumberPager(slot, 1), one) if two.follows(one) else None
    is_second_page = one.follows(first) and (not two.rows or two.follows(one))
    return (PageNumberPager(slot, 0), first) if is_second_page else None


def _is_same_list(first: Attempt, other: Attempt) -> bool:
    """A total that moves with the number shows a filter, such as `start=1990`."""
    ours, theirs = facts_of(first.response), facts_of(other.response)
    totals = [name for name in total_names(ours) if not may_count_the_page(name)]
    return (
        not (other.rows and totals)
        or theirs.get(totals[0], "").rpartition("/")[2] == (ours[totals[0]].rpartition("/")[2])
    )


def _end_slot(request: Request, start: Slot) -> Slot | None:
    slots = slots_of(request)
    if whole_number(slots.get(start)) is None or not Meaning.OFFSET.fits(name_of(start, slots)):
        return None
    if slots_meaning(Meaning.SIZE, request):
        return None
    ends = slots_meaning(Meaning.END, request)
    return next((end for end in ends if int(slots[end]) > int(slots[start])), None)


def _cursor_pagers(first: Attempt, moved: list[Slot]) -> Iterator[Pager]:
    request, facts = first.request, facts_of(first.response)
    given = list(dict.fromkeys([*moved, *slots_meaning(Meaning.CURSOR, request)]))
    for fact in sorted(filter(None, _cursor_facts(facts)), key=lambda f: "next" not in f.lower()):
        own = re.split(r"\.|x-", fact)[-1].replace("-", "_")
        unprefixed = re.sub(r"^(?:next|end)_?(.)", lambda m: m[1].lower(), own)
        usual = ["after"] if "endcursor" in bare(own) else []
        names = dict.fromkeys([*usual, unprefixed, own, *CURSOR_NAMES])
        for slot in dict.fromkeys([*given, *new_slots(request, names)]):
            yield CursorPager(slot, fact)
    columns = list(first.rows[0].cells)
    keys = [c for c in columns if re.search(r"(?:id|key)$", bare(c)) and _is_sorted_by(first, c)]
    for slot in dict.fromkeys([*moved, *slots_meaning(Meaning.KEY, request)]):
        yield from (KeysetPager(slot, column) for column in keys[:2])


def _cursor_facts(facts: Mapping[str, str]) -> Iterator[str]:
    for name, text in facts.items():
        own = re.split(r"\.|x-", name)[-1]
        leads_back = re.search(r"prev|before|start(?!$)", bare(own).removeprefix("nextstart"))
        is_token = Meaning.OFFSET.fits(own) and whole_number(text) is None  # As Airtable's is.
        is_given = text not in (*_NO_CURSOR, "true", "false")
        if (Meaning.CURSOR.fits(own) or is_token) and is_given and not leads_back:
            yield name


def _is_sorted_by(attempt: Attempt, column: str) -> bool:
    cells = [row.cells.get(column, "") for row in attempt.rows]
    keys = [(len(cell) if cell.isdecimal() else 0, cell) for cell in cells]
    return len(set(cells)) == len(cells) and sorted(keys) in (keys, keys[::-1])


async def _guessed_counter(experiments: Experiments, first: Attempt) -> Found | None:
    """By a name that the reply echoes, or by convention. One request rules out a whole family."""
    tails = (name.rpartition(".")[2] for name in facts_of(first.response))
    echoed = [name for name in tails if Meaning.OFFSET.fits(name) or Meaning.PAGE.fits(name)]
    if found := await _first_counter(experiments, first, new_slots(first.request, echoed[:2])):
        return found
    for family in in_house_style(POSITION_NAMES, [first.request]):
        slots = [s for s in new_slots(first.request, family) if s not in slots_of(first.request)]
        has_effect = (await experiments.vary(first, dict.fromkeys(slots, 2))).shift_from(first) != 0
        if has_effect and (found := await _first_counter(experiments, first, slots)):
            return found
    return None
