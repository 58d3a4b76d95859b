"""Searches in one tab, as a visitor would, and finds out how the page takes its searches."""

from __future__ import annotations

import re
from dataclasses import replace
from urllib.parse import parse_qsl, unquote_plus, urljoin, urlsplit

from scrapy.http import Response
from w3lib.url import add_or_replace_parameter

from hwcrawl.forms import FormError
from hwcrawl.sources.browser.finding import shows_all
from hwcrawl.sources.browser.form import Entries, RenderedForm
from hwcrawl.sources.browser.snapshot import DOCUMENT, Exchange, Snapshot
from hwcrawl.sources.browser.tab import Action, Tab

_WORDS_OF_A_MESSAGE = 12
_LEFT_OVER = 0.9
"""If this share of the last search's words stays, the page has not replaced its results."""


class BrowserSession:
    def __init__(self, tab: Tab, form: RenderedForm) -> None:
        self.tab = tab
        self.document: Response | None = None
        """The form's page as the site sent it."""
        self._form = form
        self._start: Snapshot | None = None
        """The page as it loads."""
        self._shown: Snapshot | None = None
        """None if the page must be loaded before the next search."""
        self._loading: tuple[Exchange, ...] = ()
        """What loading the page fetched, until a search has been made in it."""
        self._entries = form.defaults
        self._address: tuple[str, str] | None = None
        """The page to which a lone box has turned out to lead, and the parameter for its text."""
        self._is_live = False
        """Whether it has turned out to search as one types, so that Enter is needless or worse."""

    def forget_page(self) -> None:
        """Load the page before the next search. One that was paged may stay at its page number."""
        self._shown = None

    async def close(self) -> None:
        self._shown = None
        await self.tab.close()

    async def search(self, entries: Entries) -> Snapshot:
        """Search so that no earlier search can show through.

        Loading can take seconds, as when a page builds an index. So the page is kept if the last
        search added no more than a message to it, or if this one takes away what that added.
        """
        if self._address and any(_texts(entries)):
            self._shown = None
            return await self.tab.load(add_or_replace_parameter(*self._address, _texts(entries)[0]))
        # A page may well ignore a box that is emptied, or a search that is repeated.
        is_emptied = any(any(self._entries[name]) and not any(entries[name]) for name in entries)
        if self._start and self._shown and not (is_emptied or entries == self._entries):
            added = self._shown.view.words - self._start.view.words
            found = await self._submit(entries)
            left = added & found.view.words
            if len(added) < _WORDS_OF_A_MESSAGE or len(left) < _LEFT_OVER * len(added):
                return found
        self._shown = None
        return await self._submit(entries)

    async def rehearse(self, entries: Entries, stand_in: Exchange) -> tuple[Exchange, ...]:
        """What the page would send for a search. It is given `stand_in`, and nothing is sent."""
        return (await self._submit(entries, stand_in)).exchanges

    async def _submit(self, entries: Entries, stand_in: Exchange | None = None) -> Snapshot:
        form = self._form
        if not (self._shown and form.can_change(self._entries, entries)):
            await self.load()
        before, loading, self._shown, self._loading = self._shown, self._loading, None, ()
        assert before
        changed = {name: new for name, new in entries.items() if new != self._entries[name]}
        actions, self._entries = form.actions(self._entries, entries), entries
        button = form.search.button
        if button and not self._is_live:
            actions.append(("press", button.name))
        found = await self._act(before, actions, stand_in)
        if form.boxes and not (button or self._is_live):
            # The box that was filled last has not been left, and may take its text only on Enter.
            filled_names = [action[1] for action in reversed(actions) if action[0] == "fill"]
            typed = next((name for name in filled_names if name in form.boxes), form.boxes[0])
            filled, sent = found, await self._act(found, [("enter", typed)], stand_in)
            if _has_jumped(before, filled, sent, changed):
                self._is_live = True
                return await self._submit(entries, stand_in)
            self._is_live = _is_needless(filled, sent, changed)
            found = replace(sent, exchanges=filled.exchanges + sent.exchanges)
        if found.has_navigated:
            self._address = self._address or _address(found, entries)
        elif found.status < 400 and _path(found) == _path(before):
            self._shown = found
        return found if stand_in else replace(found, exchanges=(*loading, *found.exchanges))

    async def load(self, *, is_uncached: bool = False) -> None:
        self._shown = None
        page = await self.tab.load(self._form.url, is_uncached=is_uncached)
        self._loading = page.exchanges
        self.document = next((e.response for e in page.exchanges if e.kind == DOCUMENT), None)
        if self._form.opener:
            page = await self.tab.act(("press", self._form.opener))
        self._start, self._shown, self._entries = page, page, self._form.defaults

    async def _act(self, page: Snapshot, actions: list[Action], dry: Exchange | None) -> Snapshot:
        if not actions:
            return replace(page, exchanges=())
        page = await self.tab.act(*actions, stand_in=dry)
        if page.missed:
            raise FormError(f"the page does not offer {page.missed!r}")
        return page


def _path(page: Snapshot) -> str:
    return urlsplit(page.url).path


def _texts(entries: Entries) -> list[str]:
    return [text for given in entries.values() for text in given]


def _address(sent: Snapshot, entries: Entries) -> tuple[str, str] | None:
    """The address of a lone box's results, and the parameter in it that holds the text."""
    texts = _texts(entries)
    names = [name for name, text in parse_qsl(urlsplit(sent.url).query) if [text] == texts]
    return (sent.url, names[0]) if len(entries) == len(names) == 1 else None


def _is_needless(filled: Snapshot, sent: Snapshot, typed: Entries) -> bool:
    """Whether typing sent a whole word to the site, and Enter then did nothing."""
    told = _all_sent(filled)
    is_sent = any(len(text) > 3 and text in told for text in _texts(typed))
    return is_sent and not sent.exchanges and sent.view.text == filled.view.text


def _all_sent(page: Snapshot) -> str:
    requests = (exchange.request for exchange in page.exchanges)
    return unquote_plus(" ".join(r.url + r.body.decode("latin-1") for r in requests))


def _has_jumped(before: Snapshot, filled: Snapshot, sent: Snapshot, typed: Entries) -> bool:
    """Whether typing showed results, and Enter then left them for no page of results."""
    has_left = any(e.kind == DOCUMENT for e in sent.exchanges) or _path(filled) != _path(sent)
    texts = [re.escape(text) for text in _texts(typed) if text]
    if not (has_left and texts) or filled.view.text == before.view.text:
        return False
    told = f"{unquote_plus(sent.url)} {_all_sent(sent)}"
    carries_query = re.search(rf"[=/](?:{'|'.join(texts)})(?:[& ]|$)", told)
    # A match's own link may hold the query too, for highlighting.
    links = (link for link in filled.view.root.xpath("//a[@href]") if not shows_all(link))
    is_match = any(urljoin(filled.base, link.get("href")) == sent.url for link in links)
    return is_match or not carries_query
