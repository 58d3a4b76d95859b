"""Tries what a result page offers, and keeps an export that is cheaper than its pages."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from hwcrawl.query import stated
from hwcrawl.results import Row
from hwcrawl.sources.api.client import try_request
from hwcrawl.sources.api.discovery import ApiModel, discover
from hwcrawl.sources.api.experiments import Experiments
from hwcrawl.sources.api.protocols import NO_PROTOCOL
from hwcrawl.sources.api.records import find_path
from hwcrawl.sources.api.source import ApiSource
from hwcrawl.sources.context import Context
from hwcrawl.sources.export.columns import ColumnMap, learn_columns
from hwcrawl.sources.export.offers import Offer, offers_on
from hwcrawl.sources.export.source import ExportRequests, ExportSource
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.payload import payload_of
from hwcrawl.sources.source import Source
from hwcrawl.tasks import Unanswered

logger = logging.getLogger(__name__)
_MOST_OFFERS = 3
_FEW_PAGES = 5
"""So many pages cost about what it does to try an export, or to split a query for a capped one."""
_PAGES_WORTH_AN_API = 20
"""Finding an API's pager and page size may take a dozen requests."""


@dataclass(frozen=True)
class KnownSearch:
    """A search whose first page is stored, and what else probing has found."""

    values: FormValues
    other_rows: Sequence[Row]
    """Those that other probes listed."""
    can_split: bool
    """Whether there are fields by which to find out, and get past, an export's own cap."""


async def find_export(context: Context, pages: Source, known: KnownSearch) -> ExportSource | None:
    """None if paging is as cheap, or no export is shown to hold the same records."""
    first = pages.stored_page(known.values)
    # The user's own columns are selectors, which only a page can answer.
    if not (first and first.reading.rows) or pages.is_rendered or pages.reader.columns:
        return None
    if _pages_wanted(context, first) <= _FEW_PAGES:
        return None
    offers = offers_on(first.response, first.reading.rows)
    on_site = {o.request.url: o for o in reversed(offers) if context.site.contains(o.request.url)}
    for offer in list(reversed(on_site.values()))[:_MOST_OFFERS]:
        with suppress(Unanswered):
            if source := await _open(context, pages, known, first, offer):
                return source
        logger.info("The export at %s is not used.", offer.request.url)
    return None


async def _open(
    context: Context, pages: Source, known: KnownSearch, first: FetchedPage, offer: Offer
) -> ExportSource | None:
    reply = await try_request(context.ledger, offer.request)
    payload = payload_of(reply)
    if not (payload and (path := find_path(payload))):
        return None
    attempt = Experiments(context.ledger, NO_PROTOCOL, path).read(reply)
    shown, total = first.reading.rows, stated(first.reading.total)

    def learn(exported: Sequence[Row]) -> ColumnMap | None:
        values = [row.cells for row in exported]
        return learn_columns(shown, known.other_rows, values, pages.layout.volatile)

    if not (attempt.rows and learn(attempt.rows)):
        return None
    model = ApiModel(NO_PROTOCOL, path, attempt, attempt.request)
    may_be_paged = not payload.is_table and len(attempt.rows) != total
    if may_be_paged and _pages_wanted(context, first) > _PAGES_WORTH_AN_API:
        model = await discover(context.ledger, reply, NO_PROTOCOL, path)
    columns = learn(model.first.rows)
    if not (columns and _is_cheaper(model, first, known.can_split)):
        return None
    requests = ExportRequests(pages, offer.name)
    data = ApiSource(
        context, pages.search, requests, model, url=pages.url, start_page=pages.start_page
    )
    source = ExportSource(context, pages, data, columns)
    await source.page(known.values, 1)
    return source


def _is_cheaper(model: ApiModel, first: FetchedPage, can_split: bool) -> bool:
    rows, page_size = len(model.first.rows), len(first.reading.rows)
    if rows == stated(first.reading.total):
        return True
    if model.pager:
        return rows >= 2 * page_size
    return can_split and rows >= _FEW_PAGES * page_size


def _pages_wanted(context: Context, first: FetchedPage) -> float:
    """The result pages that the harvest would read. Without a total, there may be any number."""
    reading = first.reading
    if reading.total:
        records: float = reading.total.number
    else:
        records = math.inf if reading.next or reading.overflow else len(reading.rows)
    return min(records, context.arguments.limit or records) / len(reading.rows)
