"""Lanes: visitors to one form, each with cookies and tokens of its own.

A site may keep the current search in its session, so two errands never share a lane, and a lane
remembers which result page it saw last.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from time import monotonic

from scrapy import Request
from scrapy.http import Response

from hwcrawl.crawl.cascades import Cascades, setting, view_of
from hwcrawl.crawl.entrance import Entrance, check_for_wall, enter
from hwcrawl.crawl.errands import Unanswered, fetch
from hwcrawl.crawl.filling import Filling
from hwcrawl.crawl.job import Context
from hwcrawl.crawl.partial import whole_page
from hwcrawl.forms import FormError, Search, find_searches
from hwcrawl.forms.controls import node_sends
from hwcrawl.links import without_session
from hwcrawl.outcome import Status, Stop
from hwcrawl.results import wall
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
    """Its own copy of the form, as its last choice left it; None if it must load one."""
    submitted: bool = False
    """Whether that copy's token has been used."""
    has_chosen: bool = False
    """Whether it has sent the form by choosing from a list."""
    dropped: frozenset[str] | None = None
    """The controls that none of its searches has sent; None before the first."""
    paged: Filling | None = None
    """Its last search, if it went on to later pages through the session."""
    place: Place | None = None
    """The last page that it saw, if that page leads on."""
    busy: bool = False
    last_used: float = 0.0

    def become_stranger(self) -> None:
        """Drop its cookies, and with them whatever search the site remembers."""
        self.jar, self.search, self.has_chosen = next(_jars), None, False
        self.dropped = self.paged = None


class Lanes:
    """Lends lanes, and keeps their forms fit to submit."""

    def __init__(self, context: Context, entrance: Entrance) -> None:
        search = entrance.search
        self.entrance = entrance
        self.cascades = Cascades(search)
        self.has_session = entrance.sets_cookie or search.method == "POST" or _has_token(search)
        self.tokens_last = not (self.has_session and search.form.hidden)
        """Whether one copy of the form may be submitted many times."""
        self.posts_to_session = entrance.sets_cookie and search.method == "POST"
        self.remembers = False
        """Whether one search bears on the next, so that each needs a session of its own."""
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
        wanted = self.cascades.wanted(filling)
        # A form that lives in the session never learns that a checkbox was cleared.
        may_keep = self.posts_to_session and not filling.unsent <= (lane.dropped or frozenset())
        if lane.dropped is not None and (self.remembers or may_keep):
            lane.become_stranger()
        lane.dropped = filling.unsent
        search = await self.choose(lane, {name: wanted[name] for name in self.cascades.leading})
        filling |= Filling.join(setting(view_of(search), *choice) for choice in wanted.items())
        request = filling.request(search)
        request.meta[PROBE_KEY] = is_probe
        lane.submitted = True
        return await self.send(lane, request)

    async def choose(self, lane: Lane, wanted: Mapping[str, str]) -> Search:
        """The lane's form, once these lists are set in turn. Each that changes sends the form."""
        if self._needs_form(lane):
            await self.load_form(lane)
        if self.has_session and wanted:
            with suppress(Unanswered):  # The session may have ended.
                return await self._change(lane, wanted)
            await self.load_form(lane)
        return await self._change(lane, wanted)

    def stranger(self) -> Lane:
        """A lane for one errand, with no cookies."""
        return Lane(next(_jars), last_used=monotonic())

    def start_afresh(self) -> None:
        """Make the site forget what was chosen."""
        for lane in self._lanes:
            if lane.has_chosen:
                lane.become_stranger()

    async def _change(self, lane: Lane, wanted: Mapping[str, str]) -> Search:
        search = lane.search or self.entrance.search
        for name, value in wanted.items():
            view = view_of(search)
            values = setting(view, name, value).values
            if values and values != view[name].default:
                controls = [c for c in search.form.controls if c.name == name]
                control = next((c for c in controls if c.value == values[name]), controls[0])
                request = search.form.send_by_script(node_sends(control.node), values)
                lane.search, lane.has_chosen = None, True
                response = await self.send(lane, request)
                if not (changed := self._shown(response)):
                    raise Unanswered(Status.FAILED, f"choosing from {name} led away from the form")
                lane.search, lane.submitted = (search := changed), False
        return search

    async def load_form(self, lane: Lane) -> None:
        response = await enter(self._context, self.entrance.url, partial(self.send, lane))
        search = self.search_on(response)
        if lane.search and lane.search.form.hidden == search.form.hidden:
            self.tokens_last = True
        lane.search, lane.submitted = search, False

    def has_used_form(self, lane: Lane) -> bool:
        """Whether its next search would be sent with a form that has served before."""
        return (lane.submitted or lane.has_chosen) and not self._needs_form(lane)

    def search_on(self, response: Response) -> Search:
        if search := self._shown(response):
            return search
        raise Stop(Status.BLOCKED, f"{self._no_form}. The same command goes on later.")

    def check_for_wall(self, response: Response) -> None:
        """Terms that the user accepts come back only because the session has ended."""
        if found := wall(response):
            if found.kind == "consent" and self._context.arguments.consent:
                raise Unanswered(Status.FAILED, "the site keeps asking to accept its terms")
            check_for_wall(response)

    def _shown(self, response: Response) -> Search | None:
        """The search as this page shows it. A choice may have added a list, or taken one away."""
        first = self.entrance.search
        lists = list(view_of(first))
        names = {field.name for field in first.fields}.difference(lists[1:])
        try:
            grown = (s for s in find_searches(response) if names <= {f.name for f in s.fields})
            if search := first.found_on(response) or next(grown, None):
                return search
        except FormError as error:
            raise Unanswered(Status.FAILED, str(error)) from None
        self.check_for_wall(response)
        if response.status >= 400:
            raise Unanswered(Status.FAILED, f"{self._no_form} (HTTP {response.status})")
        return None

    @property
    def _no_form(self) -> str:
        return f"{self.entrance.url} no longer shows the search form"

    async def send(self, lane: Lane, request: Request) -> Response:
        request.meta["cookiejar"] = lane.jar
        request.headers.setdefault("Referer", self.entrance.url)
        reply = whole_page(request, await fetch(request))
        lane.last_used = monotonic()
        return await self.send(lane, reply) if isinstance(reply, Request) else reply

    def _needs_form(self, lane: Lane) -> bool:
        is_spent = lane.submitted and not self.tokens_last
        has_idled = monotonic() - lane.last_used > _SESSION_SECONDS
        return self.has_session and (is_spent or has_idled or not lane.search)


def _has_token(search: Search) -> bool:
    names_session = without_session(search.action) != search.action
    return names_session or any(map(_TOKEN.search, search.form.hidden.values()))
