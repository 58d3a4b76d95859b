"""From the address that the user gave to the sources that it leads to."""

from __future__ import annotations

from hwcrawl.sources.api.opening import find_api
from hwcrawl.sources.browser.source import BrowserSource
from hwcrawl.sources.choice import choose
from hwcrawl.sources.context import Context
from hwcrawl.sources.form import FormSource
from hwcrawl.sources.handover.learn import without_browser
from hwcrawl.sources.list_source import ListSource
from hwcrawl.sources.search_page import SearchPage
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
    if shown and shown.page.is_rendered:
        forms, shown = forms or [SearchPage.of_list(shown.page)], None
    sources: list[Source] = [
        BrowserSource(context, form) if form.is_rendered else FormSource(context, form)
        for form in forms[:_MOST_FORMS]
    ]
    sources[:1] = [await without_browser(context, best, or_list=or_list) for best in sources[:1]]
    return [*sources, ListSource(context, shown, found)] if shown else sources
