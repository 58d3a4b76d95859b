"""One scripted page, answering as a plain site would."""

from __future__ import annotations

import asyncio
import logging
from dataclasses import replace

from scrapy.http import Response

from hwcrawl.forms import Option
from hwcrawl.sources.browser.address import BROWSER, DIRECT, Place
from hwcrawl.sources.browser.finding import filled_options, find_form
from hwcrawl.sources.browser.form import RenderedForm
from hwcrawl.sources.browser.learn import Learned, Learner
from hwcrawl.sources.browser.paging import as_response
from hwcrawl.sources.browser.shortcut import NoShortcut
from hwcrawl.sources.browser.tab import RenderError, Snapshot, Tab
from hwcrawl.sources.browser.tabs import Tabs
from hwcrawl.sources.browser.visit import Visit

logger = logging.getLogger(__name__)

_MOST_OPEN = 4
"""Tabs kept at the page that they reached, in case the next one is asked for."""
_EXPIRED = (401, 403, 419)


class Facade:
    def __init__(self, page: str, tabs: Tabs, may_drop: bool) -> None:
        self._page, self._tabs, self._network, self._may_drop = page, tabs, tabs.network, may_drop
        self._withheld: Exception | None = None
        self._start: Snapshot | None = None
        self._form: RenderedForm | None = None
        self._filled: dict[str, list[Option]] = {}
        self._learned: Learned | None = None
        self._proven: Learned | None = None
        self._idle: list[Visit] = []
        """The longest unused first."""
        self._preparing = asyncio.Lock()

    async def answer(self, place: Place) -> Response:
        async with self._preparing:
            start = self._start or await self._prepare(learn=place.route != BROWSER)
        if self._form is None:
            if self._withheld:
                raise self._withheld
            if place.route:
                raise RenderError(f"{self._page} no longer shows the search form.")
            return as_response(start.tree(), start, self._page)
        if not place.route:
            entrance = replace(place, route=DIRECT if self._learned else BROWSER)
            return self._form.page(
                entrance, self._filled, self._learned.unsent if self._learned else ()
            )
        place = replace(place, values=self._form.complete(place.values))
        return await (self._render(place) if place.route == BROWSER else self._ask(place))

    async def _prepare(self, learn: bool) -> Snapshot:
        self._learned = None
        async with self._tabs.lend() as tab:
            await tab.load(self._page)
            start = await tab.snapshot()
            self._form = form = await find_form(tab, start)
            self._withheld = tab.traffic.withheld
            if form and start.status < 400:
                self._filled = await filled_options(tab, form)
                if learn and self._may_drop:
                    await self._learn(tab, form)
        if self._learned:
            await self._tabs.close_spare()
        self._start = start
        return start

    async def _learn(self, tab: Tab, form: RenderedForm) -> None:
        visit, choices = Visit(tab, form), _choices(form, self._filled)
        if not tab.traffic.is_worked:
            visit.start_from(form.snapshot)
        try:
            self._learned = await Learner(form, choices, visit, self._network.send).learn()
        except (NoShortcut, RenderError) as reason:
            logger.info("Rendering every page of %s: %s", self._page, reason)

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
        visit = self._take_visit(place)
        async with self._tabs.closed_on_error(visit.tab):
            if not visit.leads_to(place):
                await visit.search_anew(place.values)
            while visit.number < place.number and visit.snapshot.status < 400:
                if not await visit.has_next():
                    raise RenderError(f"page {visit.number + 1} does not lead to the next")
                await visit.turn()
            goes_on = visit.snapshot.status < 400 and await visit.has_next()
        self._idle.append(visit)
        next_url = place.next().url if goes_on else None
        return as_response(visit.page(), visit.snapshot, place.url, next_url)

    def _take_visit(self, place: Place) -> Visit:
        """The one at an earlier page of this search, or else the one that will be least missed."""
        assert self._form
        ranked = [
            *(visit for visit in self._idle if visit.leads_to(place)),
            *(visit for visit in self._idle if not visit.goes_on),
            *self._idle[: 1 - _MOST_OPEN],
        ]
        if not ranked:
            return Visit(self._tabs.take(), self._form)
        self._idle.remove(ranked[0])
        return ranked[0]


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
