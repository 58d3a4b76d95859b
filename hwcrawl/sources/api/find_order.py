"""Finds by experiment an order that keeps an API's rows in their places from page to page.

A database is free to list ties in any order, and may choose another for each offset. Some rows then
come twice, and as many never. Sorting by a key leaves no ties.
"""

from __future__ import annotations

from hwcrawl.sources.api.columns import is_sorted_by, keys
from hwcrawl.sources.api.conventions import SORT_NAMES, Meaning, new_slots, slots_meaning
from hwcrawl.sources.api.experiments import Attempt, Experiments


async def find_order(experiments: Experiments, first: Attempt) -> Attempt | None:
    """The first page by a key, if its rows were seen to change places and the API sorts."""
    if not any(attempt.reshuffles(first) for attempt in experiments.attempts):
        return None
    slots = slots_meaning(Meaning.SORT, first.request)[:1] or new_slots(first.request, SORT_NAMES)
    for column in keys(first.rows)[:1]:
        for slot in slots:
            attempt = await experiments.vary(first, {slot: column})
            if len(attempt.rows) == len(first.rows) and is_sorted_by(attempt.rows, column):
                return attempt
    return None
