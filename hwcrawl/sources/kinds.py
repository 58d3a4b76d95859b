"""From the address that the user gave to the sources that it leads to."""

from __future__ import annotations

from hwcrawl.sources.api.opening import find_api
from hwcrawl.sources.choice import choose
from hwcrawl.sources.context import Context
from hwcrawl.sources.form import FormSource
from hwcrawl.sources.list_source import ListSource
from hwcrawl.sources.search_page import rendered_search_pages
from hwcrawl.sources.source import Source

_MOST_FORMS = 3
"""Each one that lists nothing costs dozens of probes."""


async def find_sources(context: Context, *, or_list: bool = False) -> list[Source]:
    """The sources at or near the site's address, best first. Stops the run if there is none.

    With `or_list`, the list that the page shows comes after the forms that may search it.
    """
    found = await find_api(context)
    if isinstance(found, Source):
        return [found]
    forms, shown = await choose(context, found, or_list=or_list)
    sources: list[Source] = [FormSource(context, form) for form in forms[:_MOST_FORMS]]
    return [*sources, ListSource(context, shown, found)] if shown else sources


async def rendered_sources(context: Context, plain: Source) -> list[Source]:
    """With `render=auto`, what a browser shows at the same address. Raises `Unanswered`."""
    search_pages = await rendered_search_pages(context, plain.url, plain.start_page)
    return [FormSource(context, search_page) for search_page in search_pages]
