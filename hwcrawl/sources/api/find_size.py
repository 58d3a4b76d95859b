"""Finds by experiment the largest page that an API serves in good time."""

from __future__ import annotations

import re

from hwcrawl.sources.api.client import seconds_taken
from hwcrawl.sources.api.conventions import SIZE_NAMES, Meaning, new_slots, slots_meaning
from hwcrawl.sources.api.experiments import Attempt, Experiments, in_house_style
from hwcrawl.sources.pagers import Pager
from hwcrawl.sources.pagers.offset import OffsetPager
from hwcrawl.sources.payload import facts_of
from hwcrawl.sources.slots import Slot, slots_of

LARGEST_PAGE = 1000
"""A larger one saves few requests, and may strain the server."""
SLOW_SECONDS = 10
_USUAL_LIMITS = (LARGEST_PAGE, 500, 250, 200, 100, 50, 25)
_TRIED_ALONE = 3
"""Of a family of names that is refused as a whole."""


async def find_size(
    experiments: Experiments, first: Attempt, pager: Pager | None, *, may_guess: bool
) -> tuple[Slot | None, Attempt]:
    """The slot that sets the page size, and the first page at its best."""
    if isinstance(pager, OffsetPager) and pager.end_slot:
        return pager.end_slot, await _largest(experiments, first, pager.end_slot)
    second = pager.next_request(first.response, first.reading) if pager else None
    requests = [request for request in (first.request, second) if request]
    known = new_slots(first.request, filter(None, [experiments.protocol.size_name]))
    known += [slot for request in requests for slot in slots_meaning(Meaning.SIZE, request)]
    # In any language, a number that equals the page's length may well have set it.
    positions = pager.slots if pager else ()
    known += [
        slot
        for slot, value in slots_of(first.request).items()
        if slot[0] != "path" and slot not in positions and str(value) == str(len(first.rows))
    ]
    for slot in list(dict.fromkeys(known))[:2]:
        largest = await _largest(experiments, first, slot)
        is_heeded = str(slots_of(largest.request).get(slot)) == str(len(first.rows))
        if largest is not first or is_heeded or experiments.protocol.size_name:
            return slot, largest
    facts = facts_of(first.response).items()
    tails = (name.rpartition(".")[2] for name, text in facts if text == str(len(first.rows)))
    echoed = [name for name in tails if Meaning.SIZE.fits(name)]
    for family in (
        filter(None, [echoed, *in_house_style(SIZE_NAMES, requests)]) if may_guess else ()
    ):
        if found := await _heeded(experiments, first, new_slots(first.request, family)):
            return found, await _largest(experiments, first, found)
    return None, first


async def _heeded(experiments: Experiments, first: Attempt, slots: list[Slot]) -> Slot | None:
    """Each slot asks for a size of its own, so the length of one reply tells which was heeded."""
    free = [slot for slot in slots if slot not in slots_of(first.request)]
    sizes = {slot: len(first.rows) + more for more, slot in enumerate(free, 1)}
    attempt = await experiments.vary(first, sizes)
    if attempt.rows or len(free) == 1:
        return next((slot for slot, size in sizes.items() if size == len(attempt.rows)), None)
    for slot in () if attempt.is_not_found else free[:_TRIED_ALONE]:
        if await _heeded(experiments, first, [slot]):
            return slot
    return None


async def _largest(experiments: Experiments, first: Attempt, slot: Slot) -> Attempt:
    """A server may cut a size that is too large, refuse it, or fall back on its default."""
    sizes = [size for size in _USUAL_LIMITS if size > len(first.rows)]
    while sizes:
        size = sizes.pop(0)
        attempt = await experiments.vary(first, {slot: size})
        if seconds_taken(attempt.response) > SLOW_SECONDS:
            sizes = [smaller for smaller in sizes if 2 * smaller < size]
        elif len(attempt.rows) > len(first.rows) and attempt.shift_from(first) == 0:
            return attempt
        elif attempt.rows:
            sizes = [smaller for smaller in sizes if smaller == 100]  # The commonest limit.
        else:
            stated = map(int, re.findall(r"\b\d{2,3}\b", attempt.reading.message))
            limits = [n for n in stated if len(first.rows) <= n < size and n not in (400, 422)]
            if limits and attempt.response.status < 500:
                sizes = [n for n in (max(limits), *sizes) if len(first.rows) < n <= max(limits)]
    return first
