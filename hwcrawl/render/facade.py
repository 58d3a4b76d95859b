"""One scripted page, answering as a plain site would."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from scrapy.http import Response

from hwcrawl.forms import Option
from hwcrawl.render.address import Place
from hwcrawl.render.form import RenderedForm, options_of
from hwcrawl.render.learn import Learned, Learner
from hwcrawl.render.network import Network, Traffic
from hwcrawl.render.paging import as_response
from hwcrawl.render.shortcut import NoShortcut
from hwcrawl.render.tab import Browser, RenderError, Snapshot, Tab
from hwcrawl.render.visit import Visit

logger = logging.getLogger(__name__)

_MOST_OPEN = 4
"""Tabs kept at the page that they reached, in case the next one is asked for."""
_MOST_CHOICES = 200
_EXPIRED = (401, 403, 419)


class Facade:
    def __init__(self, page: str, browser: Browser, network: Network, may_drop: bool) -> None:
        self._page, self._browser, self._network, self._may_drop = page, browser, network, may_drop
        self._start: Snapshot | None = None
        self._form: RenderedForm | None = None
        self._filled: dict[str, list[Option]] = {}
        self._learned: Learned | None = None
        self._proven: Learned | None = None
        self._open: list[Visit] = []
        self._spare: list[Tab] = []
        self._preparing = asyncio.Lock()

    async def answer(self, place: Place) -> Response:
        async with self._preparing:
            start = self._start or await self._prepare(learn=place.route != "browser")
        if self._form is None:
            if self._network.withheld:
                raise self._network.withheld
            if place.route:
                raise RenderError(f"{self._page} no longer shows the search form.")
            return as_response(start.tree(), start, self._page)
        if not place.route:
            entrance = replace(place, route="direct" if self._learned else "browser")
            return self._form.page(
                entrance, self._filled, self._learned.unsent if self._learned else ()
            )
        place = replace(place, values=self._form.complete(place.values))
        return await (self._render(place) if place.route == "browser" else self._ask(place))

    async def close(self) -> None:
        tabs, self._open, self._spare = [*(v.tab for v in self._open), *self._spare], [], []
        for tab in tabs:
            await tab.close()

    async def _prepare(self, learn: bool) -> Snapshot:
        self._learned = None
        async with self._tab() as tab:
            start = await tab.snapshot()
            self._form = form = RenderedForm.find(start)
            if form and start.status < 400:
                self._filled = await _filled_options(tab, form)
        if form and start.status < 400 and learn and self._may_drop:
            try:
                self._learned = await Learner(
                    form, _choices(form, self._filled), self._visit, self._network.send
                ).learn()
            except (NoShortcut, RenderError) as reason:
                logger.info("Rendering every page of %s: %s", self._page, reason)
        if self._learned or not form:
            await self.close()
        self._start = start
        return start

    async def _ask(self, place: Place) -> Response:
        learned = self._learned
        if learned is None:
            raise RenderError(f"{self._page} has changed since the last run. Add -a fresh=true.")
        request = learned.shortcut.request_for(place)
        response = await self._network.send(request, self._page if learned.replies else None)
        if response.status < 400:
            self._proven = learned
        elif response.status in _EXPIRED and self._proven is learned:
            # A token that used to work has expired. Loading the page gives a new one.
            if self._learned is learned:
                self._start = None
                self._network.kept.clear()
            return await self.answer(place)
        if learned.replies is None:
            return response.replace(request=None)
        return learned.replies.page(response, place, learned.shortcut.turn)

    async def _render(self, place: Place) -> Response:
        visit = await self._resume(place)
        async with _closed_on_error(visit.tab):
            if visit.is_new:
                await visit.search(place.values)
            while visit.number < place.number and visit.snapshot.status < 400:
                if not await visit.has_next():
                    raise RenderError(f"page {visit.number + 1} does not lead to the next")
                await visit.turn()
            goes_on = visit.snapshot.status < 400 and await visit.has_next()
        self._set_aside(visit, goes_on)
        next_url = place.next().url if goes_on else None
        return as_response(visit.page(), visit.snapshot, place.url, next_url)

    async def _resume(self, place: Place) -> Visit:
        """The tab that is at an earlier page of this search, or else a new one."""
        assert self._form
        for visit in self._open:
            if visit.values == place.values and visit.number < place.number:
                self._open.remove(visit)
                return visit
        return Visit(await self._load(), self._form)

    def _set_aside(self, visit: Visit, goes_on: bool) -> None:
        if not goes_on:
            self._spare.append(visit.tab)
            return
        self._open.append(visit)
        if len(self._open) > _MOST_OPEN:
            self._spare.append(self._open.pop(0).tab)

    async def _load(self) -> Tab:
        traffic = Traffic(self._network, self._page)
        tab = self._spare.pop() if self._spare else self._browser.tab(traffic)
        async with _closed_on_error(tab):
            await tab.load()
        return tab

    @asynccontextmanager
    async def _tab(self) -> AsyncIterator[Tab]:
        tab = await self._load()
        async with _closed_on_error(tab):
            yield tab
        self._spare.append(tab)

    @asynccontextmanager
    async def _visit(self) -> AsyncIterator[Visit]:
        assert self._form
        async with self._tab() as tab:
            yield Visit(tab, self._form)


@asynccontextmanager
async def _closed_on_error(tab: Tab) -> AsyncIterator[None]:
    try:
        yield
    except BaseException:
        await tab.close()
        raise


async def _filled_options(tab: Tab, form: RenderedForm) -> dict[str, list[Option]]:
    """The options that each empty select gets from the choices in the select before it."""
    selects = [control for control in form.controls if control.kind == "select"]
    found: dict[str, dict[Option, None]] = {s.name: {} for s in selects if len(s.options) < 2}
    tried = 0

    async def explore(position: int, options: list[Option]) -> None:
        nonlocal tried
        if position + 1 == len(selects) or (child := selects[position + 1]).name not in found:
            return
        for option in options:
            if option.value and (tried := tried + 1) <= _MOST_CHOICES:
                await tab.act("fill", selects[position].name, [option.value])
                shown = options_of(await tab.snapshot(), child.name)
                found[child.name] |= dict.fromkeys(o for o in shown if o.value)
                await explore(position + 1, shown)

    for position, select in enumerate(selects):
        await explore(position, list(select.options))
    return {name: list(options) for name, options in found.items()}


def _choices(form: RenderedForm, filled: dict[str, list[Option]]) -> dict[str, list[str]]:
    """The values that each select, and each group of boxes to tick, offers."""
    choices: dict[str, list[str]] = {}
    for control in form.controls:
        if control.kind == "select":
            options = (*control.options, *filled.get(control.name, ()))
            choices[control.name] = [option.value for option in options if option.value]
        elif control.kind in ("radio", "checkbox"):
            choices.setdefault(control.name, []).append(control.value)
    return choices
