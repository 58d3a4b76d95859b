"""Lanes: visitors to one form, each with cookies and tokens of its own.

A site may keep the current search in its session, so two errands never share a lane, and a lane
remembers which result page it saw last.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from time import monotonic

from scrapy import Request
from scrapy.http import Response

from hwcrawl.crawl.entrance import Cascade, Entrance, check_for_wall, enter
from hwcrawl.crawl.errands import Unanswered, fetch
from hwcrawl.crawl.filling import Filling
from hwcrawl.crawl.job import Context
from hwcrawl.forms import FormError, Search, find_searches
from hwcrawl.forms.scripts import script_values
from hwcrawl.links import without_session
from hwcrawl.outcome import Status, Stop
from hwcrawl.site import PROBE_KEY

Place = tuple[str, int]
"""A filling's key and a page number."""

_MOST_LANES = 8
_SESSION_SECONDS = 600
_TOKEN = re.compile(r"(?<![a-z\d])(?=[a-z]*\d)[a-z\d]{16,}", re.IGNORECASE)
_jars = count(1)


@dataclass(eq=False)
class Lane:
    jar: int
    search: Search | None = None
    """Its own copy of the form, or None if it must load one."""
    submitted: bool = False
    """Whether that copy's token has been used."""
    place: Place | None = None
    """The last page that it saw, if that page leads on."""
    busy: bool = False
    last_used: float = 0.0

    def become_stranger(self) -> None:
        """Drop its cookies, and with them whatever search the site remembers."""
        self.jar, self.search = next(_jars), None


class Lanes:
    """Lends lanes, and keeps their forms fit to submit."""

    def __init__(self, context: Context, entrance: Entrance) -> None:
        search = entrance.search
        self.entrance = entrance
        self.has_session = entrance.sets_cookie or search.method == "POST" or _has_token(search)
        self.tokens_last = not (self.has_session and search.form.hidden)
        """Whether one copy of the form may be submitted many times."""
        self.hold_places = False
        """Whether paging has turned out to need the lane that started the query."""
        self._context = context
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
            self._lanes.append(lane := Lane(next(_jars)))
        lane.busy, lane.place = True, None
        try:
            yield lane
        finally:
            lane.busy = False

    async def submit(self, lane: Lane, filling: Filling, is_probe: bool) -> Response:
        for cascade in self.entrance.cascades:
            if parent := _parent_value(cascade, filling):
                search = self.search_on(await self.choose(lane, cascade.parent, parent))
                filling |= Filling({cascade.parent: parent})
                return await self.send(lane, filling.request(search))
        request = filling.request(await self._form_of(lane))
        request.meta[PROBE_KEY] = is_probe
        return await self.send(lane, request)

    async def choose(self, lane: Lane, name: str, value: str) -> Response:
        """Pick an option of a list whose script then sends the form, with no button."""
        form = (await self._form_of(lane)).form
        sends = script_values(next(c.node for c in form.controls if c.name == name))
        return await self.send(
            lane, form.request({name: value, **sends}, button=None, strict=False)
        )

    async def load_form(self, lane: Lane) -> None:
        response = await enter(self._context, self.entrance.url, partial(self.send, lane))
        search = self.search_on(response)
        if lane.search and lane.search.form.hidden == search.form.hidden:
            self.tokens_last = True
        lane.search, lane.submitted = search, False

    def has_used_form(self, lane: Lane) -> bool:
        """Whether its next search would be sent with a form that has served before."""
        return lane.submitted and not self._needs_form(lane)

    def search_on(self, response: Response) -> Search:
        """The search as this page shows it. A list that was filled may have added a field."""
        first = self.entrance.search
        names = {field.name for field in first.fields} - {c.child for c in self.entrance.cascades}
        try:
            grown = (s for s in find_searches(response) if names <= {f.name for f in s.fields})
            if search := first.found_on(response) or next(grown, None):
                return search
        except FormError as error:
            raise Unanswered(Status.FAILED, str(error)) from None
        check_for_wall(response)
        reason = f"{self.entrance.url} no longer shows the search form"
        if response.status >= 400:
            raise Unanswered(Status.FAILED, f"{reason} (HTTP {response.status})")
        raise Stop(Status.BLOCKED, f"{reason}. The same command goes on later.")

    async def send(self, lane: Lane, request: Request) -> Response:
        request.meta["cookiejar"] = lane.jar
        request.headers.setdefault("Referer", self.entrance.url)
        response = await fetch(request)
        lane.last_used = monotonic()
        return response

    def _needs_form(self, lane: Lane) -> bool:
        is_spent = lane.submitted and not self.tokens_last
        has_idled = monotonic() - lane.last_used > _SESSION_SECONDS
        return self.has_session and (is_spent or has_idled or not lane.search)

    async def _form_of(self, lane: Lane) -> Search:
        if self._needs_form(lane):
            await self.load_form(lane)
        lane.submitted = True
        return lane.search or self.entrance.search


def _has_token(search: Search) -> bool:
    names_session = without_session(search.action) != search.action
    return names_session or any(map(_TOKEN.search, search.form.hidden.values()))


def _parent_value(cascade: Cascade, filling: Filling) -> str | None:
    """The option to choose first, if the filling sets the list that it fills."""
    child, given = (_one(filling, name) for name in (cascade.child, cascade.parent))
    owners = [parent for parent, children in cascade.offers.items() if child in children]
    if given in owners:
        return given
    if owners and (given in cascade.offers or len(owners) > 1):
        raise FormError(f"{cascade.child}={child} needs the right choice of {cascade.parent}")
    return owners[0] if owners else None


def _one(filling: Filling, name: str) -> str:
    value = filling.values.get(name, "")
    return value if isinstance(value, str) else "".join(value[:1])
