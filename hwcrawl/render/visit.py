"""One tab, worked as a person would work it: fill in the form, search, and turn the pages."""

from __future__ import annotations

import re
from dataclasses import replace
from urllib.parse import unquote_plus, urlsplit

from lxml.html import HtmlElement

from hwcrawl.render.address import Values
from hwcrawl.render.form import RenderedForm
from hwcrawl.render.network import DOCUMENT
from hwcrawl.render.paging import drop_earlier, next_control, text_of
from hwcrawl.render.tab import Snapshot, Tab


class Visit:
    def __init__(self, tab: Tab, form: RenderedForm) -> None:
        self.tab = tab
        self.values = form.defaults
        self.is_new = True
        self.number = 0
        self.snapshot = form.snapshot
        self._form = form
        self._earlier: Snapshot | None = None
        self._scrolled: Snapshot | None = None

    async def search(self, values: Values) -> Snapshot:
        changed = {name: new for name, new in values.items() if new != self.values[name]}
        for name, new in changed.items():
            await self.tab.act("fill", name, new)
        self.values, self.number, self._earlier, self._scrolled = values, 0, None, None
        self.is_new = False
        filled = await self.tab.snapshot()
        form = self._form
        if form.button:
            await self.tab.act("press", form.button)
        elif not form.is_live:
            await self.tab.act("enter")
        sent = await self.tab.snapshot()
        if (
            not form.button
            and not form.is_live
            and _has_jumped(form.snapshot, filled, sent, changed)
        ):
            form.is_live, self.values = True, form.defaults
            await self.tab.load()
            return await self.search(values)
        self.snapshot = replace(sent, exchanges=filled.exchanges + sent.exchanges)
        return self.snapshot

    async def has_next(self) -> bool:
        """Whether there is a page after this one. An endless list is scrolled to find out."""
        root = self.snapshot.tree()
        if next_control(root, self.number) is not None:
            return self._earlier is None or self._earlier.html != self.snapshot.html
        if self._scrolled is None:
            await self.tab.act("scroll")
            self._scrolled = await self.tab.snapshot()
        return drop_earlier(self._scrolled.tree(), root) or self._scrolled.status >= 400

    async def turn(self) -> Snapshot:
        """Go to the next page, of which `has_next` has told."""
        if self._scrolled is None:
            await self.tab.act("click", next_control(self.snapshot.tree(), self.number))
        self._earlier, self.snapshot = self.snapshot, self._scrolled or await self.tab.snapshot()
        self.number, self._scrolled = self.number + 1, None
        return self.snapshot

    def page(self) -> HtmlElement:
        """What is shown, less the records of earlier pages that a growing list still holds."""
        root = self.snapshot.tree()
        if self._earlier:
            drop_earlier(root, self._earlier.tree())
        return root


def _has_jumped(start: Snapshot, filled: Snapshot, sent: Snapshot, typed: Values) -> bool:
    """Whether typing showed results, and Enter then left them without taking the query along."""
    loads = [exchange.request for exchange in sent.exchanges if exchange.kind == DOCUMENT]
    if not loads and urlsplit(filled.url).path == urlsplit(sent.url).path:
        return False
    told = unquote_plus(" ".join([sent.url, *(r.url + r.body.decode("latin-1") for r in loads)]))
    texts = [re.escape(text) for values in typed.values() for text in values if text]
    is_carried = re.search(rf"[=/](?:{'|'.join(texts)})(?:[& ]|$)", told)
    return bool(texts) and not is_carried and text_of(filled.tree()) != text_of(start.tree())
