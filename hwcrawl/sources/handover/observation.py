"""A search made in the browser, with the requests that brought each of its first pages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from hwcrawl.results import Layout, Row
from hwcrawl.sources.browser.form import Entries
from hwcrawl.sources.browser.listing import Sequel, TabListing, layout_of
from hwcrawl.sources.browser.session import BrowserSession
from hwcrawl.sources.browser.snapshot import Exchange, Snapshot, View
from hwcrawl.sources.handover.exchanges import (
    alike,
    are_among,
    cells_of,
    json_rows,
    records_exchange,
    records_in,
    shows,
)
from hwcrawl.sources.handover.template import NeedsBrowser


class TurnedPage(NamedTuple):
    exchange: Exchange
    view: View
    """Less the records of earlier pages."""
    rows: Sequence[Row]


@dataclass(frozen=True)
class ObservedSearch:
    entries: Entries
    page: Snapshot
    layout: Layout
    first: Exchange
    """The request that brought the first records."""
    rows: Sequence[Row]
    """Those records: as the reply has them if it is JSON, and otherwise as the page shows them."""
    is_json: bool
    later: Sequence[TurnedPage]
    is_paged: bool
    """Whether there was a second page, with a request or without."""


async def observe(session: BrowserSession, entries: Entries, pages: int) -> ObservedSearch | None:
    """None if no request brought the records. Raises `NeedsBrowser`."""
    page = await session.search(entries)
    if not page.may_leave_browser:
        raise NeedsBrowser("HWCRAWL_DROP_BROWSER is off")
    if (first := records_exchange(page)) is None:
        return None
    layout, data = layout_of(page), json_rows(first.response)
    # The API source finds its pager from two pages. Fragments take three.
    wanted = min(pages, 2) - 1 if data else pages - 1
    # A short list may have loaded its second page along with its first.
    early = alike(first, page.exchanges[page.exchanges.index(first) + 1 :]) if data else []
    later = [
        TurnedPage(exchange, page.view, ()) for exchange in early if json_rows(exchange.response)
    ]
    listing, is_paged = TabListing(session.tab, page), bool(later)
    while len(later) < wanted and await listing.look_ahead(layout) is Sequel.MORE:
        session.forget_page()
        if not await listing.turn():
            break
        is_paged, response = True, listing.snapshot.response(listing.page())
        view, fetched = View(response.text), listing.snapshot.exchanges
        exchange = next((each for each in fetched if shows(view, records_in(each.response))), None)
        rows = layout.read(response).rows
        if exchange:
            later.append(TurnedPage(exchange, view, rows))
        elif are_among(cells_of(rows), chain(*records_in(first.response))):
            break  # It had all its rows, and only shows them a page at a time.
        else:
            raise NeedsBrowser("no request brings the records of its later pages")
    if listing.sequel is Sequel.UNREACHABLE:
        raise NeedsBrowser("its pager may not be clicked")
    listed = data or layout.read(page.response()).rows
    return ObservedSearch(entries, page, layout, first, listed, bool(data), later, is_paged)
