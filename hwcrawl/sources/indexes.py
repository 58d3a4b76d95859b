"""Finds the list that a page only leads to: in a frame, or under an index.

Only the first such list is looked for. Probing then finds its siblings among the index's links.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from hwcrawl.forms import find_searches
from hwcrawl.forms.leads import PageLead, is_home_page, read_links
from hwcrawl.query import stated
from hwcrawl.results import Row
from hwcrawl.results.series import is_in_series
from hwcrawl.sources.context import Context
from hwcrawl.sources.list_source import ShownList
from hwcrawl.sources.visits import LoadedPage, load_page
from hwcrawl.tasks import Unanswered
from hwcrawl.urls import ends_in_month

_SHORTEST_INDEX = 2
_EMPTY_INDEX_PAGES = 6
"""An index may open with a few pages that list nothing, as "0-9" and the coming year do."""
_EMPTY_MONTHS = 24
_MOST_FRAMES = 2
_MOST_CATEGORIES = 100
"""A longer list of bare names is itself the register."""
_NAME_AND_COUNT = re.compile(r"(\D+?)\W*(\d[\d,.]*)?\W*")


async def list_behind(context: Context, page: LoadedPage) -> ShownList | None:
    """For a page with no list of its own: the one in its frame, or under its letters or dates."""
    leads = _leads_in(context, page)
    frames = [lead.url for lead in leads if lead.is_frame]
    series = _series_among(leads)
    # On a home page that also links to a register, these hold its news or reports.
    leads_elsewhere = any(lead.score for lead in leads if lead.url not in (*series, *frames))
    if leads_elsewhere and is_home_page(page.url):
        return None
    return await _in_frames(context, page, frames) or await _in_series(context, page, series)


async def list_in_categories(context: Context, shown: ShownList) -> ShownList | None:
    """The list under the first of some bare links, if that link's text is seen to select it."""
    categories = list(map(_as_category, shown.reading.rows))
    is_short = _SHORTEST_INDEX <= len(categories) <= _MOST_CATEGORIES
    if shown.is_given or shown.goes_on or not (is_short and all(categories)):
        return None
    url, category = shown.reading.rows[0].url or "", categories[0]
    if not (category and url in (lead.url for lead in _leads_in(context, shown.page))):
        return None
    page = await _load(context, url, shown.page)
    if not (below := page and _records_on(context, page)):
        return None
    (name, count), rows = category, below.reading.rows
    is_counted = count is not None and count in (stated(below.reading.total), len(rows))
    is_named = len(rows) > 1 and all(name in row.cells.values() for row in rows)
    return below if is_counted or is_named else None


def _as_category(row: Row) -> tuple[str, int | None] | None:
    """The name and the count of a row that holds no more than a link such as "Roofers (31)"."""
    texts = [text for text in row.cells.values() if text]
    found = _NAME_AND_COUNT.fullmatch(" ".join(texts))
    has_one_name = sum(any(map(str.isalpha, text)) for text in texts) == 1
    if not (found and row.url and has_one_name):
        return None
    return found[1], int(re.sub(r"\D", "", found[2])[:15]) if found[2] else None


async def _in_frames(context: Context, outer: LoadedPage, urls: Sequence[str]) -> ShownList | None:
    for url in urls[:_MOST_FRAMES]:
        page = await _load(context, url, outer)
        shown = page and _records_on(context, page)
        if shown and not (shown.may_be_teaser or find_searches(shown.page.response)):
            return shown
    return None


async def _in_series(context: Context, index: LoadedPage, urls: Sequence[str]) -> ShownList | None:
    for url in urls[:_EMPTY_INDEX_PAGES]:
        if not (page := await _load(context, url, index)):
            continue
        shown, months = _records_on(context, page), _months_on(context, page, urls)
        if shown and not any(row.url in months for row in shown.reading.rows):
            return shown
        if months:
            return await _in_months(context, index, urls)
    return None


async def _in_months(context: Context, index: LoadedPage, years: Sequence[str]) -> ShownList | None:
    """The first list of a month, where each year's page only links to its months."""
    pages = [await _load(context, url, index) for url in years]
    months = [_months_on(context, page, years) if page else [] for page in pages]
    index_pages = [page.response for page in pages if page]
    if not all(months):  # Such a year is then read as a list, or named as missing.
        index_pages.append(index.response)
    for url in [url for of_year in months for url in of_year][:_EMPTY_MONTHS]:
        if (page := await _load(context, url, index)) and (shown := _records_on(context, page)):
            return replace(shown, index_pages=tuple(index_pages))
    return None


def _months_on(context: Context, page: LoadedPage, years: Sequence[str]) -> list[str]:
    series = _series_among(_leads_in(context, page))
    return [url for url in series if ends_in_month(url) and url not in years]


def _leads_in(context: Context, page: LoadedPage) -> list[PageLead]:
    leads = read_links(page.response).followed
    return [lead for lead in leads if lead.is_in_content and context.site.contains(lead.url)]


def _series_among(leads: Sequence[PageLead]) -> list[str]:
    urls = [lead.url for lead in leads if is_in_series(lead.caption, lead.url)]
    return urls if len(urls) >= _SHORTEST_INDEX else []


def _records_on(context: Context, page: LoadedPage) -> ShownList | None:
    shown = ShownList.on(page, context.corrections)
    return shown if shown and shown.is_records else None


async def _load(context: Context, url: str, linked_from: LoadedPage) -> LoadedPage | None:
    with suppress(Unanswered):
        return await load_page(context, url, linked_from.response.url)
    return None
