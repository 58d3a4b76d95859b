"""One tab, worked as a person would work it: fill in the form, search, and turn the pages."""

from __future__ import annotations

import re
from dataclasses import replace
from urllib.parse import parse_qsl, unquote_plus, urljoin, urlsplit

from lxml.html import HtmlElement
from w3lib.url import add_or_replace_parameter

from hwcrawl.sources.browser.address import Place, Values
from hwcrawl.sources.browser.form import RenderedForm
from hwcrawl.sources.browser.network import DOCUMENT, Exchange
from hwcrawl.sources.browser.paging import drop_earlier, drop_overlap, next_control, shows_all
from hwcrawl.sources.browser.tab import Snapshot, Tab

_SCROLLS = 25
_WORDS_OF_A_MESSAGE = 12


class Visit:
    def __init__(self, tab: Tab, form: RenderedForm) -> None:
        self.tab = tab
        self.snapshot = form.snapshot
        self.number = 0
        self.goes_on = False
        """What `has_next` last said."""
        self._form = form
        self._values: Values | None = None
        """What the controls hold; None until the form is loaded."""
        self._loading: tuple[Exchange, ...] = ()
        self._clicks = 0
        self._is_paged = False
        """Whether a click or scrolling has taken the first records out of the page."""
        self._shown: HtmlElement | None = None
        """The present page less the records of earlier ones."""
        self._ahead: tuple[Snapshot, HtmlElement] | None = None
        """The next page, if scrolling has brought it already."""
        self._control: int | None = None
        self._is_stuck = False

    def start_from(self, loaded: Snapshot) -> None:
        """Take the tab as it is, with the form just loaded."""
        self._values, self._loading = self._form.defaults, loaded.exchanges

    def leads_to(self, place: Place) -> bool:
        return self._values == place.values and self.number < place.number

    async def search_anew(self, values: Values) -> None:
        """Search so that no earlier search can show through.

        Loading can take seconds, as when a page builds an index. So the page is kept if the last
        search added no more than a message to it, or if this one takes away what that added.
        """
        if self._loading or self._may_keep_page(values):
            added = self.snapshot.view.words - self._form.snapshot.view.words
            left = added & (await self.search(values)).view.words
            if len(added) < _WORDS_OF_A_MESSAGE or len(left) < 0.9 * len(added):
                return
        self._values = None
        await self.search(values)

    async def search(self, values: Values) -> Snapshot:
        """Search from the page as it stands, unless the last search has led away from the form."""
        form, texts = self._form, _texts(values)
        if form.address and any(texts):
            await self.tab.load(add_or_replace_parameter(*form.address, texts[0]))
            self.snapshot = await self.tab.snapshot()
        else:
            sent = await self._submit(values)
            self.snapshot = replace(sent, exchanges=self._loading + sent.exchanges)
            self._loading = ()
        self._values, self.number, self._clicks, self._is_paged = values, 0, 0, False
        self._shown, self._ahead, self._is_stuck = None, None, False
        return self.snapshot

    async def has_next(self) -> bool:
        """Whether there is a page after this one. A list with no pager is scrolled to find out."""
        root = self.snapshot.view.root
        if self._ahead is None and self.snapshot.view.slides:
            slid, self._is_paged = await self._act("slide"), True
            self._ahead = (slid, new) if drop_overlap(new := slid.tree(), root) else None
            self.snapshot = self.snapshot if self._ahead else replace(slid, exchanges=())
        self._control = None if self._ahead else next_control(self.snapshot, self._clicks)
        if self._ahead is None and self._control is None:
            scrolled = await self._act("scroll", _SCROLLS if self.number else 1)
            if scrolled.view is not self.snapshot.view or scrolled.status >= 400:
                has_grown = drop_earlier(new := scrolled.tree(), root)
                self._is_paged |= not has_grown and scrolled.view.text != self.snapshot.view.text
                self._ahead = (scrolled, new) if has_grown or scrolled.status >= 400 else None
        self.goes_on = bool(self._ahead) or (self._control is not None and not self._is_stuck)
        return self.goes_on

    async def turn(self) -> Snapshot:
        """Go to the next page, of which `has_next` has told."""
        earlier = self.snapshot.view
        if self._ahead:
            self.snapshot, self._shown = self._ahead
        else:
            self.snapshot = await self._act("click", self._control)
            self._shown, self._clicks = self.snapshot.tree(), self._clicks + 1
            self._is_stuck = self.snapshot.view.text == earlier.text
            self._is_paged |= not drop_earlier(self._shown, earlier.root)
        self.number, self._ahead = self.number + 1, None
        return self.snapshot

    def page(self) -> HtmlElement:
        """What is shown, less the records of earlier pages that the list still holds."""
        return self.snapshot.tree() if self._shown is None else self._shown

    async def _act(self, action: str, *arguments: object) -> Snapshot:
        await self.tab.act(action, *arguments)
        return await self.tab.snapshot()

    async def _submit(self, values: Values) -> Snapshot:
        form = self._form
        if self._values is None or self._has_left():
            self._loading = ()
            await self.tab.load(form.url)
            if form.opener:
                await self.tab.act("press", form.opener)
            self._values = form.defaults
        changed = {name: new for name, new in values.items() if new != self._values[name]}
        for count, (name, new) in enumerate(changed.items(), 1):
            await self.tab.act("fill", name, new, bool(form.button) or count < len(changed))
        if form.is_live:
            return await self.tab.snapshot()
        if form.button:
            sent = await self._act("press", form.button)
        else:
            filled = await self.tab.snapshot()
            sent = await self._act("enter", next(iter(form.boxes), None))
            if _has_jumped(form.snapshot, filled, sent, changed):
                form.is_live, self._values = True, None
                return await self._submit(values)
            form.is_live = _is_needless(filled, sent, changed)
            sent = replace(sent, exchanges=filled.exchanges + sent.exchanges)
        if self.tab.traffic.documents > 1:
            form.address = form.address or _address(sent, values)
        return sent

    def _has_left(self) -> bool:
        paths = {urlsplit(shown.url).path for shown in (self.snapshot, self._form.snapshot)}
        return self.tab.traffic.documents > 1 or len(paths) > 1

    def _may_keep_page(self, values: Values) -> bool:
        """A page may well ignore an emptied box, or stay at its page number."""
        if self._values in (None, values) or self._is_paged or self._form.address:
            return False
        assert self._values is not None
        is_emptied = any(any(self._values[name]) and not any(values[name]) for name in values)
        return not (is_emptied or self._has_left() or self.tab.traffic.status >= 400)


def _texts(values: Values) -> list[str]:
    return [text for given in values.values() for text in given]


def _address(sent: Snapshot, values: Values) -> tuple[str, str] | None:
    """The address of a lone box's results, and the parameter in it that holds the text."""
    texts = _texts(values)
    names = [name for name, text in parse_qsl(urlsplit(sent.url).query) if [text] == texts]
    return (sent.url, names[0]) if len(values) == len(names) == 1 else None


def _is_needless(filled: Snapshot, sent: Snapshot, typed: Values) -> bool:
    """Whether typing sent a whole word to the site, and Enter then did nothing."""
    told = _told(filled)
    is_sent = any(len(text) > 3 and text in told for text in _texts(typed))
    return is_sent and not sent.exchanges and sent.view.text == filled.view.text


def _told(snapshot: Snapshot) -> str:
    requests = (exchange.request for exchange in snapshot.exchanges)
    return unquote_plus(" ".join(r.url + r.body.decode("latin-1") for r in requests))


def _has_jumped(start: Snapshot, filled: Snapshot, sent: Snapshot, typed: Values) -> bool:
    """Whether typing showed results, and Enter then left them for no page of results."""
    has_loaded = any(exchange.kind == DOCUMENT for exchange in sent.exchanges)
    if not has_loaded and urlsplit(filled.url).path == urlsplit(sent.url).path:
        return False
    told = f"{unquote_plus(sent.url)} {_told(sent)}"
    texts = [re.escape(text) for text in _texts(typed) if text]
    is_carried = re.search(rf"[=/](?:{'|'.join(texts)})(?:[& ]|$)", told)
    # A match's own link may hold the query too, for highlighting.
    links = filled.view.root.xpath("//a[@href]")
    is_match = any(
        urljoin(filled.base, a.get("href")) == sent.url and not shows_all(a) for a in links
    )
    return bool(texts) and (is_match or not is_carried) and filled.view.text != start.view.text
