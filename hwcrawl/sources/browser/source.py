"""A page in a browser as a source. It serves where its request cannot be made without one."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import count
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms import FormError
from hwcrawl.outcome import Status
from hwcrawl.proof.facts import UnreadRows, UnturnedPager
from hwcrawl.query import Total
from hwcrawl.results import Click, Reading, Row
from hwcrawl.sources.browser.finding import OPENER
from hwcrawl.sources.browser.form import RenderedForm
from hwcrawl.sources.browser.listing import ClickPager, Sequel, TabListing, layout_of
from hwcrawl.sources.browser.session import BrowserSession
from hwcrawl.sources.browser.tab import Tab
from hwcrawl.sources.context import Context
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.list_source import ListReader
from hwcrawl.sources.own_pages import page_address
from hwcrawl.sources.search_page import SearchPage
from hwcrawl.sources.source import Source
from hwcrawl.sources.visits import enter
from hwcrawl.tasks import Unanswered, fetch

_MOST_TABS = 4
_SEQUEL = "data-hwcrawl-sequel"
"""On the root of a stored page, since only the tab could tell whether scrolling brings more."""
_SEQUEL_OF = re.compile(rf'{_SEQUEL}="([^"]*)"'.encode())


@dataclass(eq=False)
class _OpenTab:
    session: BrowserSession
    listing: TabListing | None = None
    """The search that it can page on, if any."""
    values_key: str = ""


class BrowserSource(Source):
    kind = "page in a browser"

    def __init__(self, context: Context, search_page: SearchPage) -> None:
        page = search_page.response
        super().__init__(context, search_page.search, page.url, page)
        self.form = RenderedForm(page.url, self.search, page.xpath(f"/*/@{OPENER}").get())
        if not self.search.has_form:
            self.reader = ListReader(page, context.corrections)
        self._idle: list[_OpenTab] = []
        """The longest unused first."""
        self._jars = count()
        self._has_turned = False

    @property
    def signature(self) -> str:
        return f"{self.search.signature} in a browser"

    @property
    def is_rendered(self) -> bool:
        return True

    @property
    def is_stateless(self) -> bool:
        return False

    @property
    def pages_in_session(self) -> bool:
        return True

    @property
    def paging(self) -> str:
        return ClickPager.description if self._has_turned else ""

    async def turns_pages(self, values: FormValues) -> bool:
        """Whether a click or scrolling brings a search more records, or might if it were safe."""
        session = BrowserSession(Tab(self.url), self.form)
        page = await session.search(self.form.own_entries(values.values, values.omitted))
        listing = TabListing(session.tab, page, values.typed)
        if await listing.look_ahead(layout_of(page)) is Sequel.MORE:
            await listing.turn()
        await session.close()
        return listing.sequel in (Sequel.MORE, Sequel.UNREACHABLE)

    def _interpret(self, reading: Reading, response: Response, number: int) -> Reading:
        marked = _SEQUEL_OF.search(response.body)
        sequel = marked and Sequel(marked[1].decode())
        if sequel is Sequel.PAST_THE_END:
            return Reading(total=Total(0))
        usual_paths = {urlsplit(url).path for url in (self.url, self.action)}
        if reading.single and urlsplit(response.url).path in usual_paths:
            # A manual's search page has an address like any of its documents.
            reading = replace(self.layout, own_page="").read(response, (), number)
        return replace(
            _one_row_a_document(reading) if self.search.is_lone_box else reading,
            next=Click() if sequel is Sequel.MORE and reading.rows else None,
            overflow=reading.overflow or (sequel is Sequel.UNREACHABLE and bool(reading.rows)),
        )

    async def _fetch(self, values: FormValues, number: int, probing: bool) -> FetchedPage:
        tab = await self._take_tab(values, number)
        try:
            return self._receive(await self._show(tab, values, number), values, number)
        except Unanswered:
            tab.session.forget_page()
            raise
        finally:
            self._idle.append(tab)

    async def _show(self, tab: _OpenTab, values: FormValues, number: int) -> Response:
        listing, tab.listing = tab.listing if _leads_to(tab, values, number) else None, None
        if listing is None:
            listing = await self._search(tab.session, values)
            await listing.look_ahead(self.layout)
        while listing.number < number:
            if listing.sequel is not Sequel.MORE:
                raise Unanswered(Status.FAILED, f"page {listing.number + 1} no longer leads on")
            if await listing.turn():
                self._has_turned = True
                await listing.look_ahead(self.layout)
        sequel = listing.sequel
        is_inert = sequel is Sequel.PAST_THE_END and not self._has_turned
        if is_inert or sequel is Sequel.UNREACHABLE:
            self._ledger.add_fact(UnturnedPager(listing.snapshot.url))
        if not listing.snapshot.is_settled:
            self._ledger.add_fact(UnreadRows(listing.snapshot.url))
        if listing.has_moved:
            tab.session.forget_page()
        if sequel is Sequel.MORE:
            tab.listing, tab.values_key = listing, values.key
        root = listing.page()
        root.set(_SEQUEL, sequel)
        return listing.snapshot.response(root)

    async def _search(self, session: BrowserSession, values: FormValues) -> TabListing:
        if values.button or values.resize or (values.parameters and self.search.has_form):
            raise FormError("in a browser, a search is made only with the form's own controls")
        if values.link or values.parameters:
            session.forget_page()
            first = await session.tab.load(values.request(self.search).url)
        else:
            first = await session.search(self.form.entries(values.values, values.omitted))
        return TabListing(session.tab, first, values.typed)

    async def _take_tab(self, values: FormValues, number: int) -> _OpenTab:
        """The one at an earlier page of this search, or else the one that will be least missed."""
        ranked = [
            *(tab for tab in self._idle if _leads_to(tab, values, number)),
            *(tab for tab in self._idle if tab.listing is None),
            *self._idle[: 1 - _MOST_TABS],
        ]
        if ranked:
            self._idle.remove(ranked[0])
            return ranked[0]
        # Each tab has cookies of its own, since a site may keep the search in its session.
        jar = -next(self._jars)

        async def send(request: Request) -> Response:
            return await fetch(request.replace(meta={"cookiejar": jar}))

        if jar and self._context.arguments.consent:
            await enter(self._context, self.url, send)
        return _OpenTab(BrowserSession(Tab(self.url, jar), self.form))


def _leads_to(tab: _OpenTab, values: FormValues, number: int) -> bool:
    return bool(tab.listing and tab.values_key == values.key and tab.listing.number < number)


def _one_row_a_document(reading: Reading) -> Reading:
    """A manual's search lists a document once more for each of its sections that matches."""
    addresses = [page_address(row.url) if row.url else None for row in reading.rows]
    are_whole = [row.url == url for row, url in zip(reading.rows, addresses, strict=True)]
    # Where every match is a place in a page, as in a glossary, the places are the records.
    if all(are_whole) or not any(are_whole) or None in addresses:
        return reading
    kept: dict[str | None, Row] = {}
    for row, address, is_whole in zip(reading.rows, addresses, are_whole, strict=True):
        if is_whole or address not in kept:
            kept[address] = replace(row, url=address)
    total = Total(len(kept)) if reading.total == Total(len(reading.rows)) else None
    return replace(reading, rows=tuple(kept.values()), total=total)
