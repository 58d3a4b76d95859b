"""Gets any page of any search: from the ledger, by a link, or by starting the search again.

A next-page request that carries the whole query works from any session at any time. Any other may
depend on the server's session, so only the session that saw the page before may send it. If that
session has moved on or its session has expired, the query is paged through again from the start.
"""

from __future__ import annotations

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from scrapy import Request
from scrapy.http import Response

from hwcrawl.links import without_session
from hwcrawl.outcome import Status, Stop
from hwcrawl.proof.facts import ListMoved
from hwcrawl.query import Acceptance, Total
from hwcrawl.results import Reading, wall
from hwcrawl.site import PROBE_KEY
from hwcrawl.sources.context import Context
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.lookahead import Lookahead
from hwcrawl.sources.next_pages import Doubt, Turn, Turns
from hwcrawl.sources.reader import Reader
from hwcrawl.sources.replies import Signs
from hwcrawl.sources.resizing import resize_requests
from hwcrawl.sources.search_page import SearchPage
from hwcrawl.sources.session_checks import SessionChecks
from hwcrawl.sources.sessions import Session, SessionPool
from hwcrawl.store.ledger import age_of, now
from hwcrawl.tasks import Unanswered

logger = logging.getLogger(__name__)
_MOST_STARTS = 3
_PATIENCE = 10
_MOST_PATIENCE = 80
"""After so many empty replies in a row, a search that had matches is sent again."""
_PAUSE = timedelta(minutes=10)


@dataclass(frozen=True)
class Page:
    response: Response
    reading: Reading
    fetched_at: str
    key: str
    """What the ledger keeps it under."""

    @property
    def is_answer(self) -> bool:
        """Whether the site ran the query, and we could read the outcome."""
        return self.reading.acceptance is Acceptance.ACCEPTED and self.is_readable

    @property
    def is_readable(self) -> bool:
        """A page that may hold further records is still worth the several that it gave."""
        return self.reading.fits or len(self.reading.rows) > 1

    @property
    def shows_matches(self) -> bool:
        return bool(self.reading.rows or self.reading.overflow)

    @property
    def says_no_match(self) -> bool:
        return self.is_answer and self.reading.total == Total(0)

    @property
    def is_unexplained(self) -> bool:
        """Whether it lists nothing, and gives no reason that we understand."""
        return self.is_answer and not (self.shows_matches or self.says_no_match)

    def __str__(self) -> str:
        reading = self.reading
        outcome = reading.acceptance if reading.fits else "unreadable"
        total = reading.total.number if reading.total else "?"
        more = ", more" if reading.next else ""
        return f"{outcome}, {len(reading.rows)} rows of {total}{more} {reading.message}"


class Pages:
    """The result pages of one search form."""

    def __init__(self, context: Context, search_page: SearchPage) -> None:
        self.reader = Reader(search_page.response, context.corrections.results)
        self.sessions = SessionPool(context, search_page)
        self.ahead = Lookahead(self.sessions)
        self._ledger, self._pipelines = context.ledger, context.pipelines
        self._form = search_page.search.signature + search_page.route
        roles = context.corrections.roles
        self._recast = [f for f in search_page.search.fields if roles.get(f.name, f.role) != f.role]
        self._session_checks = SessionChecks(
            self._ledger, self._form, self.sessions, self._resubmit
        )
        self._turns = Turns()
        self._signs = Signs(search_page.response, context.site)
        self._last_hit: FormValues | None = None
        self._empty = context.suspects
        self._patience = _PATIENCE

    def stored(self, form_values: FormValues, number: int = 0) -> Page | None:
        keys = dict.fromkeys(
            [self._key(form_values, number), f"{self._form} {form_values.key} {number}"]
        )
        if not (stored := next(filter(None, map(self._ledger.page, keys)), None)):
            return None
        page = self._read(stored.response, form_values, number, stored.fetched_at)
        return None if self._is_cut_short(page) else page

    async def get(self, form_values: FormValues, number: int = 0, *, probing: bool = False) -> Page:
        """Raises `Unanswered`. With `probing`, a refusal is a finding and not a lost session."""
        if (page := self.stored(form_values, number)) and (probing or page.is_readable):
            return page
        before = number and self._ledger.fetched_at(self._key(form_values, number - 1))
        if before and age_of(before) > _PAUSE:
            await self._compare(form_values, number - 1)
        page = await self._fetch(form_values, number, probing)
        if self._is_cut_short(page) or (number and page.is_unexplained and not wall(page.response)):
            page = await self._fetch(form_values, number, probing)
        if self._is_cut_short(page):
            raise Unanswered(Status.FAILED, "its reply was cut short")
        if not page.reading.rows:
            self.sessions.check_for_wall(page.response)
        if page.reading.acceptance is Acceptance.FAILED:
            return page
        if number and page.is_unexplained:  # It would end the list, so it must be the site's word.
            await self._ask_known_search()
        self._ledger.add_page(page.key, page.response)  # A site file may yet make it readable.
        if page.shows_matches:
            self._empty.clear()
        else:
            self._empty.append(page.key)
        await self.check_standing(after=self._patience)
        return page

    async def check_standing(self, after: int = 1) -> None:
        """Stop if the last empty replies came from a block that no words or markup gave away."""
        if len(self._empty) >= after:
            self._patience = min(2 * self._patience, _MOST_PATIENCE)
            await self._ask_known_search()

    async def _ask_known_search(self) -> None:
        if not self._last_hit:
            return
        page = await self._open(self._last_hit, probing=False)
        if not page.shows_matches:
            said = f' It says: "{page.reading.message}"' if page.reading.message else ""
            reason = f"The site no longer answers a search that it answered before.{said}"
            raise Stop(Status.BLOCKED, f"{reason} The same command goes on later.")
        self._empty.clear()

    @property
    def have_shifted(self) -> bool:
        """Whether a page, fetched again, ended elsewhere: a row may have slipped between two."""
        return bool(self._ledger.facts_of(ListMoved))

    async def check_for_shifts(self, form_values: FormValues, pages: int) -> None:
        """Fetch up to three pages of a listing again, since it has no total to show a change."""
        note, step = f"compared {self._key(form_values, pages)}", max(2, -(-pages // 4))
        if not (self._ledger.note(note) or self.sessions.hold_places):
            with suppress(Unanswered):
                for number in range(step - 1, pages - 1, step):
                    await self._compare(form_values, number)
            self._ledger.set_note(note, True)

    async def _compare(self, form_values: FormValues, number: int) -> None:
        volatile = self.reader.layout.volatile
        if (old := self.stored(form_values, number)) and old.reading.rows:
            new = await self._fetch(form_values, number, probing=False)
            if new.reading.rows and not _ends_alike(old, new, volatile):
                self._ledger.add_fact(ListMoved())

    async def check_tokens(self, known: FormValues) -> None:
        """Find out what a used form and session are still good for."""
        if first := self.stored(known):
            await self._session_checks.check_reuse(known, first.reading)

    async def _resubmit(self, session: Session, known: FormValues) -> Reading:
        return (await self._submit(session, known, probing=True)).reading

    def _key(self, form_values: FormValues, number: int) -> str:
        """The same whatever roles the site file gives, so that a correction finds the pages."""
        if self._recast:
            form_values = form_values.as_if_uncorrected(
                self.sessions.search_page.search, self._recast
            )
        return f"{self._form} {form_values.key} {number}"

    def _read(self, response: Response, form_values: FormValues, number: int, at: str) -> Page:
        reading = self.reader.read(response, form_values.typed, number)
        reading = self._pipelines.label(response, reading)
        page = Page(response, reading, at, self._key(form_values, number))
        self.sessions.has_session |= "Set-Cookie" in response.headers
        if page.reading.rows and not page.reading.single and self.reader.layout.confirmed:
            self._last_hit = form_values
            self._signs.note_list(response)
        self._turns.note(form_values, number, response, page.reading)
        return page

    async def _send(
        self, session: Session, request: Request, form_values: FormValues, number: int
    ) -> Page:
        return await self._arrive(
            session, await self.sessions.send(session, request), form_values, number
        )

    async def _arrive(
        self, session: Session, response: Response, form_values: FormValues, number: int
    ) -> Page:
        page = self._read(response, form_values, number, now())
        if not (page.shows_matches or page.says_no_match) and (url := self._signs.frame(response)):
            framed = await self.sessions.send(
                session, Request(url, headers={"Referer": response.url})
            )
            page = self._read(framed, form_values, number, now())
        session.place = (form_values.key, number) if page.reading.next else None
        is_held = self.sessions.hold_places and self.sessions.search_page.sets_cookie
        if number and is_held and page.reading.rows:
            session.paged = form_values
        return page

    async def _submit(
        self, session: Session, form_values: FormValues, probing: bool = False
    ) -> Page:
        paged, session.paged = session.paged, None
        if paged and not self._session_checks.knows_paging and (first := self.stored(paged)):
            await self._session_checks.check_paging(session, paged, first.reading)
        # Once the site is known to work, a probe's odd syntax is the likely cause of a fault.
        response = await self.sessions.submit(
            session, form_values, probing and self.reader.layout.confirmed
        )
        page = await self._arrive(session, response, form_values, 0)
        self._pipelines.report_submission(page.response, page.reading)
        shown = len(page.reading.rows)
        if form_values.resize and page.reading.next and shown < form_values.resize:
            larger = resize_requests(page.response, shown).get(form_values.resize)
            return await self._send(session, larger, form_values, 0) if larger else page
        return page

    async def _fetch(self, form_values: FormValues, number: int, probing: bool) -> Page:
        page = await (
            self._turn(form_values, number) if number else self._open(form_values, probing)
        )
        logger.debug("Page %d of %s: %s", number + 1, form_values, page)
        return page

    async def _open(self, form_values: FormValues, probing: bool) -> Page:
        with self.sessions.lend() as session:
            had_served = self.sessions.has_used_form(session)
            page = await self._submit(session, form_values, probing)
            if not self.sessions.has_session or page.shows_matches:
                return page
            if probing:
                is_lost = had_served and self._is_lost(page)
            elif page.says_no_match:
                is_lost = had_served and await self._session_checks.hides_expiry(self._last_hit)
            else:
                is_lost = True
            if is_lost:
                session.search = None
                return await self._submit(session, form_values)
            return page

    async def _turn(self, form_values: FormValues, number: int) -> Page:
        before = form_values.key, number - 1
        if before not in self._turns:
            self.stored(form_values, 0)
            self.stored(form_values, number - 1)
        turn = self._turns.take(before)
        if turn and turn.request and self._is_portable(turn.request, form_values):
            return await self._follow(turn.request, form_values, number)
        self.sessions.hold_places |= bool(turn)
        is_there, doubts = self.sessions.is_at(before), set()
        with self.sessions.lend(before) as session:
            may_turn = is_there or (
                turn and self._turns.may_outlive_session(turn, self.sessions.has_session)
            )
            if turn and turn.request and may_turn:
                if not is_there:
                    session.become_stranger()
                    turn.request.meta[PROBE_KEY] = True
                page = await self._send(session, turn.request, form_values, number)
                doubt = self._turns.doubt(
                    turn, page.response, page.reading, is_stranger=not is_there
                )
                if not doubt:
                    return page
                if is_there and (
                    end := await self._confirmed_end(session, turn, page, form_values, number)
                ):
                    return end
                doubts.add((number, doubt))
                session.search = None
            return await self._page_through(session, form_values, number, doubts)

    async def _confirmed_end(
        self, session: Session, turn: Turn, page: Page, form_values: FormValues, number: int
    ) -> Page | None:
        """Some pagers offer a next page even on the last. One step back shows the search alive."""
        if not (page.says_no_match and turn.came_by) or turn.total:
            return None
        await self._send(session, turn.came_by, form_values, number - 1)
        on = self._turns.take((form_values.key, number - 1))
        if not (on and on.request and on.look == turn.look):
            return None
        again = await self._send(session, on.request, form_values, number)
        return again if again.says_no_match else None

    async def _follow(self, request: Request, form_values: FormValues, number: int) -> Page:
        with self.sessions.lend((form_values.key, number - 1)) as session:
            response = self.ahead.claim(request.url) or await self.sessions.send(session, request)
            page = await self._arrive(session, response, form_values, number)
            if not (self.sessions.has_session and (self._is_lost(page) or page.says_no_match)):
                return page
            await self.sessions.load_form(session)
            again = request.replace(url=without_session(request.url))
            return await self._send(session, again, form_values, number)

    async def _page_through(
        self, session: Session, form_values: FormValues, number: int, doubts: set[tuple[int, Doubt]]
    ) -> Page:
        """Start again at each new doubt. One that comes twice at one page is the site's way."""
        for _ in range(_MOST_STARTS):
            page = await self._submit(session, form_values)
            for reached in range(1, number + 1):
                if not (turn := self._turns.take((form_values.key, reached - 1))):
                    break
                if not turn.request:
                    raise Unanswered(Status.FAILED, turn.obstacle)
                page = await self._send(session, turn.request, form_values, reached)
                if doubt := self._turns.doubt(turn, page.response, page.reading):
                    if (reached, doubt) not in doubts or self._is_lost(page):
                        doubts.add((reached, doubt))
                        break
                    self._turns.excuse(doubt)
            else:
                return page
            session.search = None
        if not page.reading.rows:
            self.sessions.check_for_wall(page.response)
        raise Unanswered(Status.FAILED, "the site keeps losing the search before this page")

    def _is_portable(self, request: Request, form_values: FormValues) -> bool:
        return request.method == "GET" and (
            not self.sessions.has_session or self._turns.carries_query(request, form_values.typed)
        )

    def _is_lost(self, page: Page) -> bool:
        return not page.shows_matches and self._signs.is_turned_back(page.response)

    def _is_cut_short(self, page: Page) -> bool:
        """A script may well stop after a message, so only a page that lists records is judged."""
        is_list = (page.reading.rows and not page.reading.single) or not page.reading.fits
        return bool(is_list) and self._signs.is_cut_short(page.response)


def _ends_alike(old: Page, new: Page, volatile: frozenset[str]) -> bool:
    """Either the link or the cells of the last row may change while it stays the same record."""
    one, other = old.reading.rows[-1], new.reading.rows[-1]
    return bool(one.url and one.url == other.url) or one.look(volatile) == other.look(volatile)
