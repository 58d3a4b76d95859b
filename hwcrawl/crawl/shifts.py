"""Finds out whether a list moved while its pages were being read.

If one record goes and another comes, the total stays, and a row slips from an unread page to one
that was read. Pages between the two places then differ from what they were. So a few pages are
fetched again at the end. New records mostly join a list at one of its ends, so where pages can be
skipped the last one is also fetched at the start.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import ceil

from hwcrawl.proof.facts import ListMoved, PagesRechecked
from hwcrawl.query import stated
from hwcrawl.results import Row
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.source import Source
from hwcrawl.store.ledger import Ledger
from hwcrawl.tasks import Unanswered

_FEWEST_PAGES_TO_LOOK_AHEAD = 4
"""In a shorter list, the pages that are fetched again show any shift."""
_RECHECKS, _PAGES_A_FURTHER_RECHECK = 3, 50
"""A longer harvest gives the data more time to change, and can afford more checks."""
_PAGES_IN_REACH = 8
"""Where pages cannot be skipped, fetching one again may mean paging to it from the first."""
_RECHECKS_OF_PARTS = 12
"""Parts get no cross-check, which would show a removed record too, so they need more."""


class ShiftCheck:
    """`keys_of` tells which records some rows are."""

    def __init__(
        self, source: Source, ledger: Ledger, keys_of: Callable[[Sequence[Row]], set[str]]
    ) -> None:
        self._source, self._ledger, self._keys_of = source, ledger, keys_of
        self._early_end: tuple[int, FetchedPage] | None = None

    async def look_at_end(self, values: FormValues) -> None:
        """Call it when a listing's first page is in, and the rest are about to be read."""
        first = self._source.stored_page(values)
        if not (first and first.can_skip and (total := stated(first.reading.total))):
            return
        last = ceil(total / len(first.reading.rows)) - 1
        is_worth_it = last + 1 >= _FEWEST_PAGES_TO_LOOK_AHEAD and not first.reading.overflow
        if is_worth_it and not (self._early_end or self._source.stored_page(values, last)):
            with suppress(Unanswered):
                self._early_end = last, await self._source.peek(values, last)

    async def recheck(self, values: FormValues, pages: int) -> None:
        """Call it at the end. `pages` of the widest query were read, whole or not."""
        if self._ledger.facts_of(PagesRechecked) or not (first := self._source.stored_page(values)):
            return
        compared = self._compare(values, *self._early_end) if self._early_end else 0
        goes_on = first.reading.next or first.reading.overflow
        numbers = self._pages_to_recheck(pages, first.can_skip) if goes_on else []
        await self._recheck([(values, number) for number in numbers], compared, is_read=pages > 1)

    async def recheck_parts(self, parts: Sequence[tuple[FormValues, int]]) -> None:
        """For a scope that can only be read in parts, each with the number of its pages."""
        if self._ledger.facts_of(PagesRechecked):
            return
        places = [(values, number) for values, pages in parts for number in range(pages - 1)]
        if self._source.pages_in_session:
            places = [(values, number) for values, number in places if number == 0]
        checks = _RECHECKS_OF_PARTS + len(places) // _PAGES_A_FURTHER_RECHECK
        await self._recheck(places[:: ceil(len(places) / checks) or 1])

    async def _recheck(
        self, places: Sequence[tuple[FormValues, int]], compared: int = 0, is_read: bool = True
    ) -> None:
        """Fetch these pages again. `compared` counts those that have already come twice."""
        with suppress(Unanswered):
            for values, number in places:
                page = await self._source.fetch_again(values, number)
                compared += self._compare(values, number, page, is_read)
        if compared:
            self._ledger.add_fact(PagesRechecked(compared))

    def _pages_to_recheck(self, pages: int, can_skip: bool) -> list[int]:
        """The last page was read last, so it cannot have moved. The second moves with the first."""
        if pages <= 2 or self._source.pages_in_session:
            return [0]
        if not can_skip:
            pages = min(pages, _PAGES_IN_REACH)
        checks = _RECHECKS - bool(self._early_end) + pages // _PAGES_A_FURTHER_RECHECK
        return list(range(1, pages - 1, max(2, ceil((pages - 2) / checks))))

    def _compare(
        self, values: FormValues, number: int, other: FetchedPage, is_read: bool = True
    ) -> bool:
        """Whether there were two copies to compare. Of a list that was split, only totals count."""
        stored = self._source.stored_page(values, number)
        if not (stored and stored.shows_matches and other.shows_matches):
            return False
        keys = [self._keys_of(page.reading.rows) for page in (stored, other)]
        totals = {stated(page.reading.total) for page in (stored, other)}
        is_recounted = len(totals - {None}) > 1
        if is_recounted or (is_read and keys[0] != keys[1]):
            self._ledger.add_fact(ListMoved())
        return True
