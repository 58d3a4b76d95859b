"""A search together with the page that holds it."""

from __future__ import annotations

from dataclasses import dataclass

from scrapy.http import Response

from hwcrawl.forms import Search, find_searches
from hwcrawl.sitefile import SiteFile
from hwcrawl.sources.browser.address import ROUTE
from hwcrawl.sources.browser.signs import has_scripts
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

    @classmethod
    def of(cls, search: Search, page: LoadedPage) -> SearchPage:
        return cls(search, page.response, without_session(page.url), page.sets_cookie, page.is_live)

    @property
    def route(self) -> str:
        """How a rendered form's searches are answered; empty for a plain form."""
        return self.search.form.hidden.get(ROUTE, "")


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
