"""The list that a page shows as it stands, with no form, as a source."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from scrapy.http import Response

from hwcrawl.forms import Search, find_searches
from hwcrawl.forms.leads import is_home_page, read_links
from hwcrawl.results import Reading, Sample
from hwcrawl.results.reading import Click
from hwcrawl.results.siblings import is_series_label
from hwcrawl.results.urls import first_page
from hwcrawl.sitefile import SiteFile
from hwcrawl.sources.context import Context
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form import FormSource
from hwcrawl.sources.form_values import NO_VALUES, FormValues
from hwcrawl.sources.reader import Reader
from hwcrawl.sources.search_page import SearchPage
from hwcrawl.sources.visits import LoadedPage, is_guarded, load_page
from hwcrawl.tasks import Unanswered
from hwcrawl.urls import without_session

_LIKELY = 0.5
_PARTS_OF_A_PAGE = 3
"""A header, a body and a footer can look like so many rows."""
_LONGEST_TEASER = 10
"""A box of "latest news" or "recently added" seldom has more entries."""
_SHORTEST_INDEX = 2
_EMPTY_INDEX_PAGES = 6
"""An index may open with a few pages that list nothing, as "0-9" and the coming year do."""


@dataclass(frozen=True)
class ShownList:
    """The likeliest list of records on a page."""

    page: LoadedPage
    reader: ListReader
    reading: Reading
    is_given: bool
    """Whether the site file says where its records are."""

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
        return bool(reading.next or reading.overflow or counts_more)

    @property
    def may_be_teaser(self) -> bool:
        """Whether it is short or doubtful enough to be a mere ornament of its page."""
        is_short = len(self.reading.rows) <= _LONGEST_TEASER
        is_doubtful = self.reader.layout.confidence < _LIKELY
        return (is_short or is_doubtful) and not (self.goes_on or self.is_given)


async def list_in_index(context: Context, index: LoadedPage) -> ShownList | None:
    """The list under one of a page's letters or years. Probing will find the others."""
    leads = read_links(index.response).followed
    leads = [lead for lead in leads if lead.is_in_content and context.site.contains(lead.url)]
    series = [lead.url for lead in leads if is_series_label(lead.caption)]
    # On a home page that also links to a register, the years are those of its news or reports.
    leads_elsewhere = any(lead.score for lead in leads if lead.url not in series)
    if len(series) < _SHORTEST_INDEX or (leads_elsewhere and is_home_page(index.url)):
        return None
    for url in series[:_EMPTY_INDEX_PAGES]:
        with suppress(Unanswered):
            shown = ShownList.on(await load_page(context, url), context.corrections)
            if shown and shown.is_records:
                return shown
    return None


class ListSource(FormSource):
    """It is paged as a form's results are. Its only search is its address, and has no fields."""

    kind = "list"

    def __init__(self, context: Context, shown: ShownList, start: LoadedPage) -> None:
        """`start` is the list's own page, or an index of letters or years that leads to it."""
        address = without_session(shown.page.response.url)
        search = Search.of_address(first_page(address))
        super().__init__(context, SearchPage.of(search, start))
        self.shown = shown
        self.reader = shown.reader
        self._is_on_first_page = first_page(address) == address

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
