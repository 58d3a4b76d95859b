"""Sizes a harvest from a few requests, to within a factor of about two.

A query's size is its total, or else the place where its pages end. One that the site refuses, or
cuts without a total, is sized by a sample of its parts.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from statistics import mean

from hwcrawl.forms import FormError
from hwcrawl.probing.filters import RangeFilter
from hwcrawl.probing.guesses import widest
from hwcrawl.probing.model import SiteModel
from hwcrawl.query import Match, Precision, Query, Total
from hwcrawl.results import Link
from hwcrawl.results.page import Page
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.numbering import counted_change
from hwcrawl.sources.source import Source
from hwcrawl.tasks import Unanswered
from hwcrawl.urls import resolve

_SAMPLE = 8
_MOST_SEARCHES = 24
"""With the probes and the far pages, this stays inside `inspect`'s default budget."""
_MOST_LEAPS = 10
_LEAP = 4
_CLOSE_ENOUGH = 1.5


class Estimator:
    def __init__(self, source: Source, model: SiteModel, seed: int) -> None:
        self._source, self._model = source, model
        self._dice = random.Random(seed)
        self._searches = 0
        self._first_pages: dict[Query, set[object]] = {}
        self._summed: list[Query] = []

    @property
    def distinct_share(self) -> float:
        """The share of the summed sizes that is no repeat, by first pages. Tabs may overlap."""
        pages = [self._first_pages[query] for query in self._summed]
        listed = sum(map(len, pages))
        return len(set().union(*pages)) / listed if listed else 1.0

    async def size(self, query: Query) -> Total | None:
        """How many records match, or None if no search tells."""
        own = await self._own_size(query)
        if own and own.precision is not Precision.AT_LEAST:
            self._summed.append(query)
            return own
        return await self.size_of_all(self._parts(query)) or own

    async def size_of_all(self, queries: Sequence[Query]) -> Total | None:
        """The sum of their sizes, by a sample."""
        sizes = []
        for query in self._dice.sample(queries, min(_SAMPLE, len(queries))):
            if self._searches < _MOST_SEARCHES and (size := await self.size(query)):
                sizes.append(size)
        if not sizes:
            return None
        is_cut = any(size.precision is Precision.AT_LEAST for size in sizes)
        records = round(mean(size.number for size in sizes) * len(queries))
        return Total(records, Precision.AT_LEAST if is_cut else Precision.ABOUT)

    def _parts(self, query: Query) -> list[Query]:
        """A range that takes in everything, or else the options of the shortest list."""
        free = [found for name, found in self._model.filters.items() if name not in query]
        if not self._model.accepts(query):
            ranges = (f for f in free if isinstance(f, RangeFilter) and not f.attribute.max_width)
            wholes = (query.where(found.field.name, widest(found)) for found in ranges)
            if whole := next(filter(self._model.accepts, wholes), None):
                return [whole]
        lists = [found.attribute for found in free if found.attribute.match is Match.EQUAL]
        splits = ([query.where(a.name, each) for each in a.offered(query)] for a in lists)
        return min((parts for parts in splits if len(parts) > 1), key=len, default=[])

    async def _own_size(self, query: Query) -> Total | None:
        if not self._model.accepts(query):
            return None
        self._searches += 1
        values = self._model.form_values(query)
        if not ((first := await self._page(values, 0)) and first.is_answer):
            return None
        reading, rows = first.reading, len(first.reading.rows)
        self._first_pages[query] = {row.url or tuple(row.cells.values()) for row in reading.rows}
        if reading.total:
            return reading.total
        if reading.overflow:
            return Total(reading.cap or rows, Precision.AT_LEAST)
        if not reading.next:
            return Total(rows)
        pages, has_ended = await self._pages(values, first)
        return Total(pages * rows, Precision.ABOUT if has_ended else Precision.AT_LEAST)

    async def _pages(self, values: FormValues, first: FetchedPage) -> tuple[int, bool]:
        """Leap ahead until a page leads no further, and close in. Also gives whether one did."""
        linked = _last_linked_page(first)
        # Only its second page shows whether a pager counts.
        second = await self._page(values, 1)
        if second and not second.reading.next:
            return 2, True
        if not (await self._source.page(values, probing=True)).can_skip:
            return max(2, linked), False
        guess, known, end = max(linked, _LEAP), 2, None
        for _ in range(_MOST_LEAPS):
            page = await self._page(values, guess - 1)
            if page and page.reading.rows and page.reading.next:
                known = guess
            else:
                end = guess
            if end and (end <= _CLOSE_ENOUGH * known or end == linked):
                return end, True
            guess = round((known * end) ** 0.5) if end else known * _LEAP
        return known, end is not None

    async def _page(self, values: FormValues, number: int) -> FetchedPage | None:
        try:
            return await self._source.page(values, number, probing=True)
        except (Unanswered, FormError):
            return None


def _last_linked_page(first: FetchedPage) -> int:
    """The furthest page, from 1, whose link differs from the next page's only in a number."""
    if not isinstance(onward := first.reading.next, Link):
        return 0
    page, rows = Page(first.response), len(first.reading.rows)
    links = (resolve(page.base, link.get("href", "")) for link in page.root.iter("a"))
    steps = [change[1] for url in links if (change := counted_change(onward.url, url))]
    counts_rows = all(step % rows == 0 for step in steps) and f"={rows}" in onward.url
    return 2 + max(steps, default=0) // (rows if counts_rows else 1)
