"""Sessions at one form, each with cookies and tokens of its own.

A site may keep the current search on the server, so two tasks never share a session, and each
session remembers which result page it saw last.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from time import monotonic

from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms import FormError, Search, find_searches
from hwcrawl.forms.controls import node_sends
from hwcrawl.outcome import Status, Stop
from hwcrawl.results import wall
from hwcrawl.site import PROBE_KEY
from hwcrawl.sources.cascades import Cascades, setting, view_of
from hwcrawl.sources.context import Context
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.partial import whole_page
from hwcrawl.sources.search_page import SearchPage
from hwcrawl.sources.session_traits import SessionTraits, Trait
from hwcrawl.sources.visits import check_for_wall, enter
from hwcrawl.tasks import Unanswered, fetch

Position = tuple[str, int]
"""The key of a search's form values, and a page number."""

_MOST_SESSIONS = 8
_SESSION_SECONDS = 600
"""Half of ASP.NET's default timeout, which is the shortest in wide use."""
_LINK, _TOGGLE = "(link)", "(toggle)"
"""Settings with no name. The next link replaces a link, but would add to a toggle or undo it."""
_jars = count(1)


@dataclass(eq=False)
class Session:
    jar: int
    search: Search | None = None
    """Its own copy of the form, as its last choice left it; None if it must load one."""
    submitted: bool = False
    """Whether that copy's token has been used."""
    has_chosen: bool = False
    """Whether it has sent the form by choosing from a list."""
    dropped: frozenset[str] | None = None
    """The controls that none of its searches has sent; None before the first."""
    paged: FormValues | None = None
    """Its last search, if it went on to later pages through the session."""
    position: Position | None = None
    """The last page that it saw, if that page leads on."""
    settings: frozenset[str] = frozenset()
    """What it has sent beside the form's controls. The site may go on filtering by these."""
    busy: bool = False
    last_used: float = 0.0

    def move_to(self, position: Position | None) -> None:
        self.position = position

    def note_toggle(self) -> None:
        self.settings |= {_TOGGLE}

    def note_paged_search(self, values: FormValues) -> None:
        self.paged = values

    def take_paged_search(self) -> FormValues | None:
        paged, self.paged = self.paged, None
        return paged

    def drop_form(self) -> None:
        """Have it load the form anew before its next search."""
        self.search = None

    def reuse_form(self) -> None:
        """Have it send its used form once more, to see whether the token still works."""
        self.submitted = False

    def keep_cookies(self) -> None:
        """Have it send its next search with its present cookies, whatever the site remembers."""
        self.dropped = None

    def reset(self) -> None:
        """Drop its cookies, and with them whatever search the site remembers."""
        self.jar, self.search, self.has_chosen = next(_jars), None, False
        self.dropped = self.paged = None
        self.settings = frozenset()


class SessionPool:
    """Lends sessions, and keeps their forms fit to submit."""

    def __init__(
        self, context: Context, search_page: SearchPage, cascades: Cascades, traits: SessionTraits
    ) -> None:
        search = search_page.search
        self._context, self._search_page = context, search_page
        self._cascades, self._traits = cascades, traits
        self._sessions = [
            Session(0, search if search_page.is_live else None, last_used=monotonic())
        ]

    def is_at(self, position: Position) -> bool:
        return any(session.position == position and not session.busy for session in self._sessions)

    @contextmanager
    def lend(self, position: Position | None = None) -> Iterator[Session]:
        """The session at `position` if there is one, or else the one that is least missed."""
        idle = [session for session in self._sessions if not session.busy]
        here = [session for session in idle if position and session.position == position]
        spare = [
            session for session in idle if not (self._traits.pages_in_session and session.position)
        ]
        if here or spare:
            session = (here or spare)[0]
        elif idle and len(self._sessions) >= _MOST_SESSIONS:
            session = min(idle, key=lambda session: session.last_used)
        else:
            self._sessions.append(session := Session(next(_jars)))
        session.busy, session.position = True, None
        try:
            yield session
        finally:
            session.busy = False

    def names_beside_form(self, values: FormValues) -> frozenset[str]:
        """The parameters that no control sends, so that a later search does not overwrite them."""
        controls = self._search_page.search.form.controls
        return frozenset(values.values).difference(control.name for control in controls)

    def drop_other_settings(self, session: Session, values: FormValues) -> None:
        """Start it afresh if a filter of an earlier search could narrow this one."""
        settings = self.names_beside_form(values).union([_LINK] if values.link else [])
        if self._traits.has_session and session.settings - settings:
            session.reset()
        session.settings = settings

    async def submit(self, session: Session, values: FormValues, is_probe: bool) -> Response:
        for probe in self._context.encoding.take_probes(self._search_page.response, values):
            with suppress(Unanswered):
                await self._submit(session, probe, is_probe=True)
        return await self._submit(session, values, is_probe)

    async def _submit(self, session: Session, values: FormValues, is_probe: bool) -> Response:
        wanted = self._cascades.wanted(values)
        # A form that lives in the session never learns that a checkbox was cleared.
        newly_cleared = values.unsent - (session.dropped or frozenset())
        may_keep = self._traits.posts_to_session and newly_cleared
        has_searched = session.dropped is not None
        if has_searched and (self._traits.remembers_searches or may_keep):
            session.reset()
        self.drop_other_settings(session, values)
        session.dropped = values.unsent
        search = await self.choose(session, {name: wanted[name] for name in self._cascades.leading})
        values |= FormValues.join(setting(view_of(search), *choice) for choice in wanted.items())
        search = self._context.encoding.applied_to(search, self._search_page.response, values)
        request = values.request(search)
        request.meta[PROBE_KEY] = is_probe
        session.submitted = True
        return await self.send(session, request)

    async def choose(self, session: Session, wanted: Mapping[str, str]) -> Search:
        """Its form, once these lists are set in order. Each one that changes sends the form."""
        if self._needs_form(session):
            await self.load_form(session)
        if self._traits.has_session and wanted:
            with suppress(Unanswered):  # The session may have ended.
                return await self._change(session, wanted)
            await self.load_form(session)
        return await self._change(session, wanted)

    def new_session(self, search: Search | None = None) -> Session:
        """A session for one task, with no cookies."""
        return Session(next(_jars), search, last_used=monotonic())

    def forget_choices(self) -> None:
        """Make the site forget what was chosen."""
        for session in self._sessions:
            if session.has_chosen:
                session.reset()

    async def _change(self, session: Session, wanted: Mapping[str, str]) -> Search:
        search = session.search or self._search_page.search
        for name, value in wanted.items():
            view = view_of(search)
            values = setting(view, name, value).values
            if values and values != view[name].default:
                controls = [c for c in search.form.controls if c.name == name]
                control = next((c for c in controls if c.value == values[name]), controls[0])
                request = search.form.send_by_script(node_sends(control.node), values)
                session.search, session.has_chosen = None, True
                response = await self.send(session, request)
                if not (changed := self._shown(response)):
                    raise Unanswered(Status.FAILED, f"choosing from {name} led away from the form")
                session.search, session.submitted = (search := changed), False
        return search

    async def load_form(self, session: Session) -> None:
        page, send = self._search_page, partial(self.send, session)
        response = await enter(self._context, page.url, send, page.referrer)
        search = self.search_on(response)
        if session.search and session.search.form.hidden == search.form.hidden:
            self._traits.note_unchanged_form()
        session.search, session.submitted = search, False

    def has_used_form(self, session: Session) -> bool:
        """Whether its next search would be sent with a form that has served before."""
        return (session.submitted or session.has_chosen) and not self._needs_form(session)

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
        first = self._search_page.search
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
        return f"{self._search_page.url} no longer shows the search form"

    async def send(self, session: Session, request: Request) -> Response:
        request.meta["cookiejar"] = session.jar
        reply = whole_page(request, await fetch(request))
        session.last_used = monotonic()
        return await self.send(session, reply) if isinstance(reply, Request) else reply

    def _needs_form(self, session: Session) -> bool:
        if self._traits[Trait.NEEDS_NO_COOKIE]:
            return False
        is_spent = session.submitted and not self._traits.tokens_last
        has_idled = monotonic() - session.last_used > _SESSION_SECONDS
        return self._traits.has_session and (is_spent or has_idled or not session.search)
