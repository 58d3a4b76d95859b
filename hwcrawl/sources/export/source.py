"""An export as a source.

A query's first page is still the site's own result page. It is cheap, states the total, and holds
the link. The second page is the export, less the rows of the first, and a paged API goes on from
there. So a planner that only wants a count never pays for a download, and an export that is cut
short looks like any list that ends before its total.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from scrapy import Request

from hwcrawl.outcome import Status
from hwcrawl.query import stated
from hwcrawl.results import Link, Reading, Row
from hwcrawl.sources.api.source import ApiSource
from hwcrawl.sources.context import Context
from hwcrawl.sources.export.columns import ColumnMap, Look
from hwcrawl.sources.export.offers import offers_on
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.lookahead import Lookahead
from hwcrawl.sources.source import Source
from hwcrawl.tasks import Unanswered

_FELL_SHORT = "an export fell short"


class ExportMismatch(Unanswered):
    def __init__(self) -> None:
        super().__init__(Status.FAILED, "its export is missing, or is not the list on its page")


class ExportRequests:
    """Gives each query's request for the export, from the offer of that name on its first page."""

    def __init__(self, pages: Source, name: tuple[str, str]) -> None:
        self._pages, self._name = pages, name
        self._found: dict[str, Request] = {}

    def __call__(self, values: FormValues) -> Request:
        if values.key not in self._found:
            page = self._pages.stored_page(values)
            offers = offers_on(page.response, page.reading.rows) if page else []
            if not (named := [offer for offer in offers if offer.name == self._name]):
                raise ExportMismatch
            self._found[values.key] = named[0].request
        return self._found[values.key].copy()


class ExportSource(Source):
    """`pages` shows the result pages, and `data` fetches what they offer."""

    kind = "export"

    def __init__(
        self, context: Context, pages: Source, data: ApiSource, columns: ColumnMap
    ) -> None:
        super().__init__(context, pages.search, pages.url, pages.start_page)
        self.reader = pages.reader
        self.lookahead = Lookahead(self._send_early, lambda: False)
        self._pages, self._data, self._columns = pages, data, columns
        self._has_failed = False
        self._further_cells: dict[Look, dict[str, str]] = {}
        """For each record that an export has listed, what the result page lacks."""

    @property
    def paging(self) -> str:
        return self._data.paging

    def describe(self) -> str:
        return f"{self._pages.describe()} and its export"

    @property
    def has_failed(self) -> bool:
        """Whether some query's export was not to be had, or was not the list on its page."""
        return self._has_failed

    @property
    def may_have_been_cut(self) -> bool:
        """Whether any export has ended without reaching a stated total."""
        return bool(self._ledger.note(_FELL_SHORT))

    def stored_page(self, values: FormValues, number: int = 0) -> FetchedPage | None:
        first = self._pages.stored_page(values)
        if first is None or not (number or self._lacks_cells(first.reading.rows)):
            return first and self._opening(first)
        try:
            exported = self._data.stored_page(values, max(0, number - 1))
            return exported and self._combine(first, exported, number)
        except ExportMismatch:
            return None

    async def page(
        self, values: FormValues, number: int = 0, *, probing: bool = False
    ) -> FetchedPage:
        first = await self._pages.page(values)
        if not (number or self._lacks_cells(first.reading.rows)):
            return self._opening(first)
        try:
            exported = await self._data.page(values, max(0, number - 1))
            page = self._combine(first, exported, number)
        except Unanswered:
            self._has_failed = True
            raise
        is_counted = len(exported.reading.rows) == stated(first.reading.total)
        if number and not (is_counted or page.reading.next):
            self._ledger.set_note(_FELL_SHORT, True)
        return page

    async def check_standing(self, after: int = 1) -> None:
        await self._pages.check_standing(after)

    def _checked_rows(self, first: FetchedPage, exported: FetchedPage) -> list[Row]:
        """The rows of an export's first page, checked against the result page's and its total."""
        rows = self._written(exported)
        looks = list(map(self._columns.look, rows))
        shown = list(map(self._columns.look, first.reading.rows))
        is_in_order = looks[: len(shown)] == shown
        is_counted = len(rows) == stated(first.reading.total)
        if not (is_in_order or (is_counted and Counter(shown) <= Counter(looks))):
            raise ExportMismatch
        return rows

    async def _fetch(self, values: FormValues, number: int, probing: bool) -> FetchedPage:
        if number == 0:
            return self._opening(await self._pages.fetch_again(values))
        first = await self._pages.page(values)
        return self._combine(first, await self._data.fetch_again(values, number - 1), number)

    def _lacks_cells(self, rows: Sequence[Row]) -> bool:
        looks = map(self._columns.look, rows)
        return self._columns.adds_columns and not all(look in self._further_cells for look in looks)

    def _opening(self, first: FetchedPage) -> FetchedPage:
        """The result page, with the further cells. A limit that it states is not the export's."""
        reading, look = first.reading, self._columns.look
        rows = tuple(replace(r, wanted=self._further_cells.get(look(r))) for r in reading.rows)
        goes_on = reading.next or reading.overflow or (stated(reading.total) or 0) > len(rows)
        if rows and goes_on:
            reading = replace(reading, next=Link(first.response.url), overflow=False, cap=None)
        return replace(first, reading=replace(reading, rows=rows), can_skip=False)

    def _combine(self, first: FetchedPage, exported: FetchedPage, number: int) -> FetchedPage:
        rows = self._written(exported) if number > 1 else self._checked_rows(first, exported)
        self._note_further_cells(rows)
        if number == 0:
            return self._opening(first)
        if number == 1:
            rows = self._without(rows, first.reading.rows)
        total, onward = first.reading.total, exported.reading
        reading = Reading(tuple(rows), total, overflow=onward.overflow, next=onward.next)
        return replace(exported, reading=reading, can_skip=False)

    def _written(self, exported: FetchedPage) -> list[Row]:
        values = [row.cells for row in exported.reading.rows]
        is_read = exported.is_answer and exported.reading.fits
        if not (is_read and all(map(self._columns.can_write, values))):
            raise ExportMismatch
        return list(map(self._columns.row, values))

    def _note_further_cells(self, rows: Sequence[Row]) -> None:
        in_this_export: dict[Look, dict[str, str]] = {}
        for row in rows if self._columns.adds_columns else ():
            further = row.wanted or {}
            # Two records that look alike on the page could not be given their own further cells.
            if in_this_export.setdefault(self._columns.look(row), further) != further:
                raise ExportMismatch
        self._further_cells |= in_this_export

    def _without(self, rows: Sequence[Row], shown: Sequence[Row]) -> list[Row]:
        to_drop, kept = Counter(map(self._columns.look, shown)), []
        for row in rows:
            look = self._columns.look(row)
            if to_drop[look]:
                to_drop[look] -= 1
            else:
                kept.append(row)
        return kept
