"""Lanes: visitors to one form, each with cookies and tokens of its own.

A site may keep the current search in its session, so two errands never share a lane, and a lane
remembers which result page it saw last.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic

from scrapy import Request
from scrapy.http import Response

from hwcrawl.crawl.entrance import Entrance, check_for_wall
from hwcrawl.crawl.errands import Unanswered, fetch
from hwcrawl.crawl.filling import Filling
from hwcrawl.forms import Search, find_searches
from hwcrawl.outcome import Status

Place = tuple[str, int]
"""A filling's key and a page number."""

_MOST_LANES = 8
_SESSION_SECONDS = 600


@dataclass(eq=False)
class Lane:
    number: int
    search: Search | None = None
    """Its own copy of the form, or None if it must load one."""
    submitted: bool = False
    """Whether that copy's token has been used."""
    place: Place | None = None
    """The last page that it saw, if that page leads on."""
    busy: bool = False
    last_used: float = 0.0


class Lanes:
    """Lends lanes, and keeps their forms fit to submit."""

    def __init__(self, entrance: Entrance) -> None:
        search = entrance.search
        self.entrance = entrance
        self.has_session = entrance.sets_cookie or search.method == "POST"
        self.tokens_last = not (self.has_session and search.form.hidden)
        """Whether one copy of the form may be submitted many times."""
        self.hold_places = False
        """Whether paging has turned out to need the lane that started the query."""
        self._lanes = [Lane(0, search if entrance.is_live else None, last_used=monotonic())]

    def is_at(self, place: Place) -> bool:
        return any(lane.place == place and not lane.busy for lane in self._lanes)

    @contextmanager
    def lend(self, place: Place | None = None) -> Iterator[Lane]:
        """The lane at `place` if there is one, or else the one that is least missed."""
        idle = [lane for lane in self._lanes if not lane.busy]
        here = [lane for lane in idle if place and lane.place == place]
        spare = [lane for lane in idle if not (self.hold_places and lane.place)]
        if here or spare:
            lane = (here or spare)[0]
        elif idle and len(self._lanes) >= _MOST_LANES:
            lane = min(idle, key=lambda lane: lane.last_used)
        else:
            self._lanes.append(lane := Lane(len(self._lanes)))
        lane.busy, lane.place = True, None
        try:
            yield lane
        finally:
            lane.busy = False

    async def submit(self, lane: Lane, filling: Filling) -> Response:
        spent = lane.submitted and not self.tokens_last
        if self.has_session and (spent or not lane.search or self._has_idled(lane)):
            await self._load_form(lane)
        lane.submitted = True
        return await self.send(lane, filling.request(lane.search or self.entrance.search))

    async def send(self, lane: Lane, request: Request) -> Response:
        request.meta["cookiejar"] = lane.number
        request.headers.setdefault("Referer", self.entrance.url)
        response = await fetch(request)
        lane.last_used = monotonic()
        return response

    def _has_idled(self, lane: Lane) -> bool:
        return monotonic() - lane.last_used > _SESSION_SECONDS

    async def _load_form(self, lane: Lane) -> None:
        response = await self.send(lane, Request(self.entrance.url))
        signature = self.entrance.search.signature
        search = next((s for s in find_searches(response) if s.signature == signature), None)
        if search is None:
            check_for_wall(response)
            reason = f"{response.url} no longer shows the search form (HTTP {response.status})."
            raise Unanswered(Status.FAILED, reason)
        if lane.search and lane.search.form.hidden == search.form.hidden:
            self.tokens_last = True
        lane.search, lane.submitted = search, False
