"""The list that a page shows as it stands, with no form, as a source."""

from __future__ import annotations

from dataclasses import dataclass, replace

from scrapy.http import HtmlResponse, Response

from hwcrawl.forms import Search, find_searches
from hwcrawl.query import stated
from hwcrawl.results import Link, Reading, Sample
from hwcrawl.results.reading import Click
from hwcrawl.results.urls import first_page, page_one
from hwcrawl.sitefile import SiteFile
from hwcrawl.sources.context import Context
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form import FormSource
from hwcrawl.sources.form_values import NO_VALUES, FormValues
from hwcrawl.sources.reader import Reader
from hwcrawl.sources.search_page import SearchPage
from hwcrawl.sources.visits import LoadedPage, is_guarded
from hwcrawl.urls import resolve, without_session

_LIKELY = 0.5
_PARTS_OF_A_PAGE = 3
"""A header, a body and a footer can look like so many rows."""
_LONGEST_TEASER = 10
"""A box of "latest news" or "recently added" seldom has more entries."""


@dataclass(frozen=True)
class ShownList:
    """The likeliest list of records on a page."""

    page: LoadedPage
    reader: ListReader
    reading: Reading
    is_given: bool
    """Whether the site file says where its records are."""
    index_pages: tuple[Response, ...] = ()
    """Where an index has two levels, the pages of the lower."""

    @classmethod
    def on(cls, page: LoadedPage, corrections: SiteFile) -> ShownList | None:
        if page.response.status >= 400:
            return None
        reader = ListReader(page.response, corrections)
        reading = reader.layout.read(page.response)
        shown = cls(page, reader, reading, "record" in corrections.results)
        # The opening hours beside a guarded form are not what it guards.
        return None if not reading.rows or (shown.may_be_teaser and is_guarded(page)) else shown

    @property
    def has_headers(self) -> bool:
        return bool(self.reader.layout.headers)

    @property
    def is_records(self) -> bool:
        """Whether its rows look like records, rather than a menu or paragraphs."""
        rows = self.reading.rows
        has_fields = 2 * sum(len(row.cells) > 1 for row in rows) > len(rows)
        is_likely = self.reader.layout.confidence >= _LIKELY
        return is_likely or self.goes_on or (has_fields and not self._is_furniture)

    @property
    def _is_furniture(self) -> bool:
        """A manual's front page has a search box, and no list but its footer or a table of keys."""
        page = self.page.response
        if self.has_headers:
            return not page.xpath("//th[not(ancestor::*[@role='dialog'])]")
        return len(self.reading.rows) <= _PARTS_OF_A_PAGE and bool(find_searches(page))

    @property
    def goes_on(self) -> bool:
        """Whether there are further rows, on other pages or held back."""
        reading = self.reading
        counts_more = reading.total is not None and reading.total.number > len(reading.rows)
        return bool(reading.next or reading.overflow or counts_more or self.first_page)

    @property
    def first_page(self) -> str | None:
        """The address of page 1, for a list that opens on its last page."""
        page = self.page.response
        if isinstance(onward := self.reading.next, Link):  # "Older" leads to the page before.
            return page_one(page.url, [onward.url], len(self.reading.rows))
        if onward or not isinstance(page, HtmlResponse):
            return None
        links = (resolve(page.url, href) for href in page.xpath("//a/@href").getall())
        return page_one(page.url, links, len(self.reading.rows))

    @property
    def may_be_teaser(self) -> bool:
        """Whether it is short or doubtful enough to be a mere ornament of its page."""
        is_short = len(self.reading.rows) <= _LONGEST_TEASER
        is_doubtful = self.reader.layout.confidence < _LIKELY
        return (is_short or is_doubtful) and not (self.goes_on or self.is_given)


class ListSource(FormSource):
    """It is paged as a form's results are. Its only search is its address, and has no fields."""

    kind = "list"

    def __init__(self, context: Context, shown: ShownList, start: LoadedPage) -> None:
        """`start` is the list's own page, or an index of letters or years that leads to it."""
        address = without_session(shown.page.response.url)
        first = shown.first_page or first_page(address)
        search = Search.of_address(first)
        super().__init__(context, SearchPage.of(search, start))
        self.shown = shown
        self.reader = shown.reader
        self.index_pages = shown.index_pages or self.index_pages
        self._is_on_first_page = first == address

    def _interpret(self, reading: Reading, response: Response, number: int) -> Reading:
        """A pager may stop short of the total. With no search to split, its numbers are tried."""
        reading = super()._interpret(reading, response, number)
        rows = len(reading.rows)
        counts_more = (stated(reading.total) or 0) > (number + 1) * rows
        stops_short = counts_more and rows == self._full_page and not reading.next
        if not (number and stops_short) or reading.overflow:
            return reading
        url = self._numbering.after(response.url, rows)
        return replace(reading, next=Link(url)) if url else reading

    async def _first_page(self, values: FormValues, probing: bool) -> FetchedPage:
        # Later requests for it, which are sent to see whether it has changed, are not probes.
        is_at_hand = probing and self._is_on_first_page and values.key == NO_VALUES.key
        if not is_at_hand:
            return await super()._first_page(values, probing)
        page = self.shown.page
        if not page.is_live:  # Its pager may need a session, which it no longer has.
            return self._receive(page.response, values, 0)
        with self._sessions.lend() as session:
            return await self._arrive(session, page.response, values, 0)


class ListReader(Reader):
    """A form's page lacks the results, and is learned from by contrast. A list's page has them."""

    def __init__(self, list_page: Response, corrections: SiteFile) -> None:
        super().__init__(list_page, corrections.results)
        self._list_page = list_page
        if layout := self._learn([Sample(list_page)], None):
            # A second page will show which list changes. Where none can be had, nothing can.
            onward = layout.read(list_page).next
            is_settled = layout.confirmed or onward is None or isinstance(onward, Click)
            self.layout = replace(layout, confirmed=is_settled)

    def learn(self, sample: Sample) -> None:
        response = sample.response
        if response.status < 400 and response.body != self._list_page.body:
            super().learn(sample)
