"""From the address that the user gave to the sources that it leads to."""

from __future__ import annotations

from hwcrawl.sources.api.opening import find_api
from hwcrawl.sources.context import Context
from hwcrawl.sources.form import FormSource
from hwcrawl.sources.formless import ListSource
from hwcrawl.sources.search_page import SearchPage, find_search_pages, rendered_search_pages
from hwcrawl.sources.source import Source


async def find_sources(context: Context, *, or_list: bool = False) -> list[Source]:
    """The sources at or near the site's address, best first. Stops the run if there is none.

    With `or_list`, one that has no form will do.
    """
    found = await find_api(context)
    if isinstance(found, Source):
        return [found]
    search_pages = await find_search_pages(context, found, or_list=or_list)
    return [source_on(context, search_page) for search_page in search_pages]


async def rendered_sources(context: Context, plain: Source) -> list[Source]:
    """With `render=auto`, what a browser shows at the same address. Raises `Unanswered`."""
    search_pages = await rendered_search_pages(context, plain.url, plain.start_page)
    return [source_on(context, search_page) for search_page in search_pages]


def source_on(context: Context, search_page: SearchPage) -> Source:
    kind = FormSource if search_page.search.has_form else ListSource
    return kind(context, search_page)
