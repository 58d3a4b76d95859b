"""Finds out whether a listing met a cap, by narrower queries that cover the records held.

Each of them is settled in the cheapest way that the site allows:

    by its count       its first page states as many matches as are held for it
    by its last page   that page comes just where the held matches would end
    by reading it      all its pages

A record that is new ends the check at once, since it shows the cut.
"""

from __future__ import annotations

import math

import numpy as np

from hwcrawl.proof.facts import CrossCheck
from hwcrawl.query import Ask
from hwcrawl.scheduler import JOIN
from hwcrawl.strategies.harvest.covers import QueryCover, Slice, covers_of
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.listing import Rows
from hwcrawl.strategies.planner import Task

_PAGES_FOR_A_PROOF = 60
"""What a proof may cost on any site: a minute at the default pace."""
_PAGES_FOR_A_PART = 10
"""What a check may cost where it cannot lead to a proof, and can only find further records."""
_SHARE_OF_FLOOR = 0.1
"""A long harvest may spend so much of its own cost on top."""
_MOST_COVERS = 2
"""A second attribute reaches the records that leave the first blank. A third seldom adds any."""


class CrossChecker:
    def __init__(self, observed: Observations, part: Part) -> None:
        self._observed, self._part = observed, part
        self._held = part.rows.copy()
        self._page_size = observed.limits.page_size
        listing = observed.listing(part.query)
        self._has_counts = listing.stated == len(self._held) and observed.limits.exact
        may_prove = part.above is None or observed.has_partition
        least = _PAGES_FOR_A_PROOF if may_prove else _PAGES_FOR_A_PART
        self._allowance = least + _SHARE_OF_FLOOR * len(self._held) / self._page_size
        self._matched = np.zeros(len(self._held), bool)
        self._askable = np.zeros(len(self._held), bool)
        self._queries = 0

    def run(self) -> Task[CrossCheck | None]:
        """What was checked; None if a new record turned up, or no cover could be afforded."""
        covers = sorted(covers_of(self._observed, self._part), key=self._rank)
        tried = 0
        for cover in covers:
            adds_records = not tried or not self._askable[~self._matched].all()
            is_wanted = adds_records and tried < _MOST_COVERS and not self._matched.all()
            if is_wanted and self._cost(cover) <= self._allowance and not self._has_found_more:
                tried += yield from self._check(cover)
        if self._has_found_more or not tried:
            return None
        unaskable = ~(self._matched | self._askable)
        return CrossCheck(
            self._queries,
            int(self._matched.sum()),
            int(unaskable.sum()),
            self._ranks_last(unaskable),
        )

    @property
    def _has_found_more(self) -> bool:
        return len(self._part) > len(self._held)

    def _rank(self, cover: QueryCover) -> tuple[bool, float]:
        """The cheapest first, of those that leave no record out."""
        known = [each.rows for each in cover.slices if each.rows is not None]
        is_full = bool(known) and bool(np.isin(self._held, np.concatenate(known)).all())
        return not is_full, self._cost(cover)

    def _cost(self, cover: QueryCover, may_skip: bool = True) -> float:
        """The requests still to send, if each slice agrees with the records held."""
        cost = 0.0
        for query, rows in cover.slices:
            size = len(self._held) / len(cover.slices) if rows is None else len(rows)
            pages = max(1, math.ceil(size / self._page_size))
            if self._has_counts:
                pages = 1
            elif may_skip and self._observed.can_skip and rows is not None:
                pages = min(pages, 2)
            cost += max(0, pages - self._observed.listing(query).pages)
        return cost

    def _check(self, cover: QueryCover) -> Task[bool]:
        """Whether each slice was settled."""
        for each in cover.slices:
            yield self._fetch(Ask(each.query))
        yield JOIN
        if self._has_counts and cover.is_disjoint:
            counts = [self._observed.listing(each.query).stated or 0 for each in cover.slices]
            if sum(counts) > len(self._held):
                self._allowance = math.inf  # They count records that are not held: go and get them.
            elif sum(counts) == len(self._held) > max(counts) and not self._can_compare(cover):
                self._queries += len(counts)
                self._matched[:] = True
                return True
        for place, each in enumerate(cover.slices):
            rest = cover._replace(slices=cover.slices[place:])
            if self._has_found_more or (rows := (yield from self._matches(each, rest))) is None:
                return False
            self._queries += 1
            self._matched |= np.isin(self._held, rows)
        for _, rows in cover.slices:
            self._askable |= np.isin(self._held, [] if rows is None else rows)
        return True

    def _can_compare(self, cover: QueryCover) -> bool:
        """Whether each slice can be held to its own count, or else be read to explain why not.

        That is stricter than adding the counts up: it shows a record that has since been removed.
        """
        is_shown = all(each.rows is not None for each in cover.slices)
        return is_shown and len(self._held) / self._page_size <= self._allowance

    def _matches(self, narrower: Slice, rest: QueryCover) -> Task[Rows | None]:
        """The records that a slice is shown to match, with no room for any other.

        `rest` holds this slice, and those that are yet to be settled.
        """
        query, rows = narrower
        listing, limits = self._observed.listing(query), self._observed.limits
        if rows is not None and len(listing) < len(rows):
            if self._has_counts and listing.stated == len(rows):
                return rows
            if (yield from self._ends_as_held(narrower, len(rows))):
                return rows
            # The site searches text that it does not show, so no slice will end as expected.
            if not rest.is_disjoint and self._cost(rest, may_skip=False) > self._allowance:
                return None
        while listing.is_open and self._allowance > 0 and not self._has_found_more:
            if limits.overflows(listing) or self._is_too_long(narrower):
                return None
            yield from self._fetch(Ask(query, listing.pages))
        is_short_enough = len(listing) < len(self._held) and not limits.overflows(listing)
        return listing.rows if limits.is_read_through(listing) and is_short_enough else None

    def _is_too_long(self, narrower: Slice) -> bool:
        """Whether its count shows that it cannot be read through, and need hold no new record."""
        listing = self._observed.listing(narrower.query)
        size = listing.stated or 0
        pages_left = math.ceil(size / self._page_size) - listing.pages
        return size < len(self._held) and pages_left > self._allowance

    def _ends_as_held(self, narrower: Slice, size: int) -> Task[bool]:
        listing = self._observed.listing(narrower.query)
        last, on_last = divmod(size - 1, self._page_size)
        is_first_page_full = listing.is_open and listing.size == listing.pages * self._page_size
        if not (self._observed.can_skip and is_first_page_full and last > listing.pages):
            return False
        yield from self._fetch(Ask(narrower.query, last))
        page = listing.later_page(last)
        if page and page.more and not self._has_found_more:
            yield from self._fetch(Ask(narrower.query, last + 1))  # A cap hides the last matches.
        return page is not None and not page.more and len(page.rows) == on_last + 1

    def _fetch(self, ask: Ask) -> Task[None]:
        listing = self._observed.listing(ask.query)
        if not (listing.has(ask.page) or self._has_found_more):
            self._allowance -= 1
            yield ask
        self._part.adopt(listing.rows)

    def _ranks_last(self, chosen: np.ndarray) -> bool:
        """Whether most of the chosen records stand together at the end of the part's listing."""
        order = self._observed.listing(self._part.query).rows
        is_chosen = np.isin(order, self._held[chosen])
        at_end = len(order) if is_chosen.all() else int(is_chosen[::-1].argmin())
        return at_end > 0 and 2 * at_end >= int(is_chosen.sum())
