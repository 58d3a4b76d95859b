"""Finds by experiment the offset or the page number in an API's request.

No name is believed. A number is set to 2, and the reply tells what it counts: rows that begin two
places on mean an offset, and other rows altogether a page number. So a `from` that holds a year is
left alone, an `offset` that counts pages loses no record, and a name in any language is found.
"""

from __future__ import annotations

from collections.abc import Iterable

from scrapy import Request

from hwcrawl.results.reply_facts import may_count_the_page, total_in, total_names, whole_number
from hwcrawl.safety import parameter_acts
from hwcrawl.sources.api.conventions import (
    POSITION_NAMES,
    Meaning,
    name_of,
    new_slots,
    slots_meaning,
)
from hwcrawl.sources.api.experiments import Attempt, Experiments, in_house_style
from hwcrawl.sources.pagers import Pager
from hwcrawl.sources.pagers.offset import OffsetPager
from hwcrawl.sources.pagers.page_number import PageNumberPager
from hwcrawl.sources.payload import facts_of
from hwcrawl.sources.slots import Slot, slots_of

Paged = tuple[Pager, Attempt]
"""A pager, and the first page of the list."""

_MOST_UNNAMED = 3
_TRIED_IF_REFUSED = 4
_UNKNOWN: dict[Slot, int] = {("query", "unknown"): 2}
_EARLY_PAGES = 10
"""A request is mostly copied from one of these."""


async def first_counter(
    experiments: Experiments, given: Attempt, slots: Iterable[Slot]
) -> Paged | None:
    for slot in dict.fromkeys(slots):
        if found := await _counter(experiments, given, slot):
            return found
    return None


def named_counters(request: Request) -> list[Slot]:
    return [*slots_meaning(Meaning.OFFSET, request), *slots_meaning(Meaning.PAGE, request)]


async def guess_counter(experiments: Experiments, first: Attempt) -> Paged | None:
    """Among the request's other numbers, the names that the reply echoes, and the conventions."""
    request = first.request
    tails = {name.rpartition(".")[2]: text for name, text in facts_of(first.response).items()}
    echoed = [name for name in tails if Meaning.OFFSET.fits(name) or Meaning.PAGE.fits(name)]
    # In any language, a first page says that it is number 1.
    echoed = echoed or [
        n for n, text in tails.items() if text == "1" and not parameter_acts(n, "2")
    ]
    likely = [*_unnamed_counters(first), *new_slots(request, echoed[:2])]
    if found := await first_counter(experiments, first, likely):
        return found
    for family in in_house_style(POSITION_NAMES, [request]):
        slots = [slot for slot in new_slots(request, family) if slot not in slots_of(request)]
        # One request rules out a whole family.
        attempt = await experiments.vary(first, dict.fromkeys(slots, 2))
        if attempt.is_not_found and not (await experiments.vary(first, _UNKNOWN)).rows:
            return None
        if attempt.response.status >= 500:  # More of these names would only strain it.
            continue
        has_effect = attempt.shift_from(first) != 0
        likeliest = slots if attempt.rows else slots[:_TRIED_IF_REFUSED]
        if has_effect and (found := await first_counter(experiments, first, likeliest)):
            return found
    return None


def _unnamed_counters(first: Attempt) -> list[Slot]:
    slots, rows = slots_of(first.request), len(first.rows)
    known = {*named_counters(first.request), *slots_meaning(Meaning.SIZE, first.request)}
    numbers = {
        slot: number
        for slot, value in slots.items()
        if (number := whole_number(value)) is not None
        and (number <= _EARLY_PAGES or number % rows == 0)
        and slot[0] != "path"
        and slot not in known
        and not parameter_acts(name_of(slot, slots), "2")
    }
    return sorted(numbers, key=lambda slot: (numbers[slot] == rows, numbers[slot]))[:_MOST_UNNAMED]


async def _counter(experiments: Experiments, given: Attempt, slot: Slot) -> Paged | None:
    """What a slot counts, if it is an offset or a page number."""
    slots = slots_of(given.request)
    end = _end_slot(given.request, slot)
    width = int(slots[end]) - int(slots[slot]) if end else 0

    async def at(number: int) -> Attempt:
        values = {slot: number} | ({end: number + width} if end else {})
        return await experiments.vary(given, values)

    first = given
    if whole_number(slots.get(slot)) is not None:
        first = zero if (zero := await at(0)).rows else await at(1)
    if not (first.rows and _has_same_total(given, first, whole_number(slots.get(slot)) or 0)):
        return None
    two = await at(2)
    if two.is_refused or not _has_same_total(first, two):
        return None
    if two.reshuffles(first) and Meaning.OFFSET.fits(name_of(slot, slots)):
        return OffsetPager(slot, 0, end), first
    shift = two.shift_from(first)
    if shift in (1, 2) and len(two.rows) > 2:
        origin = 2 - shift
        return OffsetPager(slot, origin, end), await at(origin) if slot in slots else first
    if shift == 0:  # A server may round an offset down to the start of a page.
        is_offset = slot in slots and Meaning.OFFSET.fits(name_of(slot, slots))
        is_rounded = is_offset and (await at(len(first.rows))).follows(first)
        return (OffsetPager(slot, 0, end), first) if is_rounded else None
    one = await at(1)
    if end or not (one.rows and _has_same_total(first, one)):
        return None
    is_named = Meaning.PAGE.fits(name_of(slot, slots)) or Meaning.OFFSET.fits(name_of(slot, slots))
    if not (is_named or _are_pages(one, two)):
        return None
    if one.shift_from(first) == 0:
        return (PageNumberPager(slot, 1), one) if two.follows(one) else None
    is_second_page = one.follows(first) and (not two.rows or two.follows(one))
    return (PageNumberPager(slot, 0), first) if is_second_page else None


def _has_same_total(first: Attempt, other: Attempt, apart: int = 2) -> bool:
    """A total that moves with the number shows a filter, such as `start=1990`.

    But some APIs count only on the first page, and some count the rows that are left or those so
    far. Such a total moves as far as the two requests are `apart`, in rows or in pages.
    """
    ours, theirs = facts_of(first.response), facts_of(other.response)
    name = next((name for name in total_names(ours) if not may_count_the_page(name)), None)
    if not (name and other.rows):
        return True
    one, another = total_in(ours, name), total_in(theirs, name)
    if not (one and another and one.number and another.number):
        return True
    change = abs(one.number - another.number)
    moves = {steps * rows for steps in (apart - 1, apart) for rows in (1, len(first.rows))}
    # A busy database gains a few records between two requests.
    return change <= one.number // 1000 or change in moves


def _are_pages(one: Attempt, two: Attempt) -> bool:
    """Whether 1 and 2 gave two pages of a list, and not two categories, as `type=1` would."""
    if len(one.rows) != len(two.rows):
        return False
    for column in one.rows[0].cells:
        ours, theirs = ({row.cells.get(column) for row in each.rows} for each in (one, two))
        if len(ours) == len(theirs) == 1 and ours != theirs:
            return False
    return True


def _end_slot(request: Request, start: Slot) -> Slot | None:
    slots = slots_of(request)
    if whole_number(slots.get(start)) is None or not Meaning.OFFSET.fits(name_of(start, slots)):
        return None
    if slots_meaning(Meaning.SIZE, request):
        return None
    ends = slots_meaning(Meaning.END, request)
    return next((end for end in ends if int(slots[end]) > int(slots[start])), None)
