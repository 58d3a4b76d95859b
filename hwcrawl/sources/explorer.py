"""Looks through the pages near the user's address for search forms, the likeliest links first."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urlsplit

from hwcrawl.forms.leads import PageLead, read_links
from hwcrawl.sources.context import Context
from hwcrawl.sources.search_page import SearchPage, searches_on
from hwcrawl.sources.visits import Barred, LoadedPage, check_for_guard, load_page
from hwcrawl.tasks import Unanswered
from hwcrawl.urls import without_session

_PAGES_OF_A_KIND = 3


class Explorer:
    """`found` are the searches on the start page."""

    def __init__(self, context: Context, start: LoadedPage, found: list[SearchPage]) -> None:
        self.start_url = without_session(start.url)
        self.visits = 0
        self.barred: Barred | None = None
        """The first wall that stood behind a link which promised a search."""
        self.unhinted: set[str] = set()
        """The pages visited though no word of their link spoke of a search or a collection."""
        self._context = context
        self._found = {each.search.signature: each for each in found}
        self._pages_showing = Counter(self._found.keys())
        self._known = {start.url, start.response.url}
        self._queue: list[tuple[float, bool, bool, int, PageLead]] = []
        self._unread = [start]
        self._referrers: dict[str, str] = {}

    @property
    def found(self) -> list[SearchPage]:
        """Each search once. A lone box that stands on several pages is not any page's own."""
        return [
            replace(each, search=replace(each.search, is_main=False))
            if each.search.is_lone_box and self._pages_showing[signature] > 1
            else each
            for signature, each in self._found.items()
        ]

    async def visit_next(self, is_wanted: Callable[[PageLead], bool]) -> bool:
        """Visit the best of the wanted links. False if there is none left."""
        self._queue_leads()
        while self._queue:
            lead = heapq.heappop(self._queue)[-1]
            if is_wanted(lead) and not self._is_one_of_many(lead):
                await self._visit(lead)
                return True
        return False

    def _is_one_of_many(self, lead: PageLead) -> bool:
        """Links in a language that we lack have no hint either, but a wiki has no end of them."""
        kind = _kind_of_page(lead.url)
        if lead.score or not (kind and self._found):
            return False
        return sum(_kind_of_page(url) == kind for url in self.unhinted) >= _PAGES_OF_A_KIND

    def _queue_leads(self) -> None:
        while self._unread:
            response = self._unread.pop().response
            for lead in read_links(response).followed:
                url = without_session(lead.url)
                if url not in self._known and self._context.site.contains(url):
                    self._known.add(url)
                    self._referrers[url] = response.url
                    # A section's address is made of words. A number is that of some article.
                    is_numbered = any(map(str.isdigit, "".join(urlsplit(url)[2:])))
                    rank = -lead.score, is_numbered, not lead.is_in_content, len(self._known)
                    heapq.heappush(self._queue, (*rank, lead._replace(url=url)))

    async def _visit(self, lead: PageLead) -> None:
        self.visits += 1
        if not lead.score:
            self.unhinted.add(lead.url)
        try:
            page = await load_page(self._context, lead.url, self._referrers[lead.url])
        except Unanswered:
            return
        # A redirect may lead back to a page that has been seen.
        if page.response.url != lead.url and page.response.url in self._known:
            return
        self._unread.append(page)
        searches = searches_on(page, self._context.corrections)
        for each in searches:
            signature = each.search.signature
            self._pages_showing[signature] += 1
            if signature not in self._found or _is_fuller(each, self._found[signature]):
                self._found[signature] = each
        if lead.score and not searches and page.response.status < 400:
            try:
                check_for_guard(page.response)
            except Barred as wall:
                self.barred = self.barred or wall


def _kind_of_page(url: str) -> str:
    """The script or the folder that serves an address. Empty for a site's top-level sections."""
    parts = urlsplit(url)
    folder = parts.path.rstrip("/").rpartition("/")[0]
    return parts.path if parts.query else folder


def _is_fuller(one: SearchPage, other: SearchPage) -> bool:
    return one.search.score > other.search.score
