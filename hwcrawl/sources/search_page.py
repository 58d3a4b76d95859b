"""A search together with the page that holds it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from scrapy.http import Response

from hwcrawl.forms import Search, find_searches
from hwcrawl.sitefile import SiteFile
from hwcrawl.sources.browser.need import has_scripts
from hwcrawl.sources.context import Context
from hwcrawl.sources.visits import LoadedPage, load_page
from hwcrawl.urls import without_session


@dataclass(frozen=True)
class SearchPage:
    search: Search
    response: Response
    url: str
    """The address to load the form from: as asked for, since a redirect may add a session."""
    sets_cookie: bool
    is_live: bool
    """Whether the page was fetched in this run, so that its token matches our cookies."""
    is_rendered: bool = False
    referrer: str | None = None

    @classmethod
    def of(cls, search: Search, page: LoadedPage) -> SearchPage:
        url = without_session(page.url)
        facts = page.sets_cookie, page.is_live, page.is_rendered, page.referrer
        return cls(search, page.response, url, *facts)

    @classmethod
    def of_list(cls, page: LoadedPage) -> SearchPage:
        """A list that a script draws, as a search with nothing to fill in."""
        return cls.of(replace(Search.of_address(page.response.url), is_main=True), page)


def searches_on(page: LoadedPage, corrections: SiteFile) -> list[SearchPage]:
    """A page's searches, best first, less those that the site file rules out."""
    return [
        SearchPage.of(search, page)
        for search in find_searches(page.response)
        if _is_allowed(search, corrections)
    ]


async def rendered_search_pages(context: Context, url: str, plain: Response) -> list[SearchPage]:
    """With `render=auto`, the search that a browser shows. Raises `Unanswered` if it fails."""
    if context.arguments.render != "auto" or not has_scripts(plain):
        return []
    return searches_on(await load_page(context, url, in_browser=True), context.corrections)


def _is_allowed(search: Search, corrections: SiteFile) -> bool:
    button_names = (search.button.name, search.button.label) if search.button else ()
    is_the_form = corrections.form in (None, search.form.index)
    return is_the_form and corrections.button in (None, *button_names)
