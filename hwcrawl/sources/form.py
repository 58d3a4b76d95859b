"""An HTML form as a source.

A next-page request that carries the whole query works from any session at any time. Any other may
depend on the server's session, so only the session that saw the page before may send it. If that
session has moved on or has expired, the search is paged through again from the start.

A filter that a link sets may stay in the session too, and narrow every later search. So a session
that has sent one serves no search that lacks it. A link that only redirects back to the list is
taken for a toggle: it has no effect outside the session, and is opened once in each.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from hwcrawl.forms import Search
from hwcrawl.outcome import Status
from hwcrawl.results import Click, Link, Reading
from hwcrawl.results.urls import Address
from hwcrawl.site import PROBE_KEY, WAIT_KEY
from hwcrawl.sources.context import Context
from hwcrawl.sources.continuations import Continuation, Continuations, Mismatch
from hwcrawl.sources.empty_replies import Notice
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.numbering import Numbering
from hwcrawl.sources.pagers import HTML_PAGERS, Pager
from hwcrawl.sources.referrer import follow
from hwcrawl.sources.replies import ReplyChecks
from hwcrawl.sources.resizing import resize_requests
from hwcrawl.sources.search_page import SearchPage
from hwcrawl.sources.session_checks import SessionChecks
from hwcrawl.sources.session_traits import SessionTraits, Trait
from hwcrawl.sources.sessions import Session, SessionPool
from hwcrawl.sources.source import Source
from hwcrawl.tasks import Unanswered
from hwcrawl.urls import without_session

_FIELDS_NAMED = 3
_MOST_STARTS = 3
"""One for a session that ended, one to see a mismatch repeat, and one to spare."""
_MOST_STEPS = 30
"""Through waiting pages and frames. At the usual two seconds each, that is a minute."""


class FormSource(Source):
    kind = "form"

    def __init__(
        self, context: Context, search_page: SearchPage, pagers: Sequence[Pager] = HTML_PAGERS
    ) -> None:
        super().__init__(context, search_page.search, search_page.url, search_page.response)
        self._traits = SessionTraits(context.ledger, self.signature, search_page)
        self._sessions = SessionPool(context, search_page, self.cascades, self._traits)
        self._session_checks = SessionChecks(self._traits, self._sessions, self._resubmit)
        self._continuations = Continuations(pagers)
        self._numbering = Numbering()
        self._replies = ReplyChecks(search_page.response, context.site)
        self._full_page = 0
        """The length of a page that led on without a script; 0 until one has."""

    @property
    def is_stateless(self) -> bool:
        return not self._traits.has_session

    @property
    def pages_in_session(self) -> bool:
        return self._traits.pages_in_session

    @property
    def paging(self) -> str:
        pager = self._continuations.pager
        return pager.description if pager else ""

    def describe(self) -> str:
        if not self.search.has_form:
            return super().describe()
        if self.search.is_lone_box and not self.search.is_main:
            return f"the site's own search box at {self.url}"
        labels = [field.label or field.name for field in self.search.filters]
        more = ", ..." if len(labels) > _FIELDS_NAMED else ""
        return f"{super().describe()} ({', '.join(labels[:_FIELDS_NAMED])}{more})"

    def cost(self, records: int, page_size: int) -> int:
        loads_form = self._traits.remembers_searches or not self._traits.tokens_last
        return super().cost(records, page_size) + loads_form

    async def check_sessions(self, known: FormValues) -> None:
        if first := self.stored_page(known):
            await self._session_checks.check_cookies(known, first.reading, self.search)
            await self._session_checks.check_reuse(known, first.reading)

    async def choose(self, chosen: Mapping[str, str], cleared: Sequence[str] = ()) -> Search:
        choices = "&".join(f"{name}={value}" for name, value in chosen.items())
        key = f"{self.search.signature} {choices}"
        if stored := self._ledger.page(key):
            return self._sessions.search_on(stored.response)
        blanks = dict.fromkeys([*cleared, *self.cascades.leading], "")
        with self._sessions.lend() as session:
            search = await self._sessions.choose(session, {**blanks, **chosen})
        page = HtmlResponse(search.form.page_url, body=search.form.page_text.encode())
        page.headers["Content-Type"] = "text/html; charset=utf-8"
        self._ledger.add_page(key, page)
        return search

    def forget_choices(self) -> None:
        self._sessions.forget_choices()

    async def _fetch(self, values: FormValues, number: int, probing: bool) -> FetchedPage:
        if number == 0:
            return await self._first_page(values, probing)
        before = values.key, number - 1
        if before not in self._continuations:
            first = self._recall(values, 0)
            is_next = number == 1 or self._recall(values, number - 1)
            if first and not is_next and (url := self._address_of(first, number)):
                return await self._follow(follow(first.response.url, url), values, number)
        onward = self._continuations.take(before)
        if onward and onward.request and self._is_portable(onward.request, values):
            return await self._follow(onward.request, values, number)
        return await self._continue_in_session(onward, values, number)

    def _interpret(self, reading: Reading, response: Response, number: int) -> Reading:
        if not isinstance(reading.next, Click):
            return reading
        # A pager of links may leave a "Next" that goes nowhere on a short page.
        is_full = len(reading.rows) >= self._full_page
        return replace(reading, next=None, overflow=reading.overflow or is_full)

    def _receive(self, response: Response, values: FormValues, number: int) -> FetchedPage:
        self._traits.note_reply(response)
        page = super()._receive(response, values, number)
        reading = page.reading
        if reading.rows and not reading.single and self.layout.confirmed:
            self._replies.note_list(response)
            self._full_page = len(reading.rows) if reading.next else self._full_page
        if number and reading.rows and isinstance(reading.next, Link):
            self._numbering.note(response.url, reading.next.url, len(reading.rows))
        self._continuations.note(values, number, response, reading)
        if self._continuations.links_carry_queries:  # A blank search's links could not show that.
            self._traits.note_paging(in_session=False)
        return page

    async def _first_page(self, values: FormValues, probing: bool) -> FetchedPage:
        with self._sessions.lend() as session:
            had_served = self._sessions.has_used_form(session)
            page = await self._submit(session, values, probing)
            if not self._traits.has_session or page.shows_matches:
                return page
            if probing:
                is_lost = had_served and self._is_lost(page)
            elif page.says_no_match:
                checks = self._session_checks
                is_lost = had_served and await checks.hides_expiry(self._last_hit, self.search)
            else:
                is_lost = True
            if not is_lost:
                return page
            session.drop_form()
            return await self._submit(session, values)

    async def _submit(
        self, session: Session, values: FormValues, probing: bool = False
    ) -> FetchedPage:
        paged = session.take_paged_search()
        is_unchecked = self._traits[Trait.KEEPS_PAGE] is None
        if (
            paged
            and is_unchecked
            and self._traits.pages_in_session
            and (first := self.stored_page(paged))
        ):
            await self._session_checks.check_paging(session, paged, first.reading)
        # Once the site is known to work, a probe's odd syntax is the likely cause of a fault.
        response = await self._sessions.submit(session, values, probing and self.layout.confirmed)
        page = await self._arrive(session, response, values, 0)
        self._context.pipelines.report_submission(page.response, page.reading)
        shown = len(page.reading.rows)
        if values.resize and page.reading.next and shown < values.resize:
            larger = resize_requests(page.response, shown).get(values.resize)
            return await self._send(session, larger, values, 0) if larger else page
        return page

    async def _resubmit(self, session: Session, known: FormValues) -> Reading:
        return (await self._submit(session, known, probing=True)).reading

    async def _follow(self, request: Request, values: FormValues, number: int) -> FetchedPage:
        """Send a request that works from any session."""
        with self._sessions.lend((values.key, number - 1)) as session:
            self._sessions.drop_other_settings(session, values)
            early = self.lookahead.claim(request.url)
            response = early or await self._sessions.send(session, request)
            page = await self._arrive(session, response, values, number)
            if self._has_shrunk(page, values):
                await self._submit(session, values)
            elif self._traits.has_session and (self._is_lost(page) or page.says_no_match):
                await self._sessions.load_form(session)
            else:
                return page
            again = request.replace(url=without_session(request.url))
            return await self._send(session, again, values, number)

    async def _continue_in_session(
        self, onward: Continuation | None, values: FormValues, number: int
    ) -> FetchedPage:
        continuations, before = self._continuations, (values.key, number - 1)
        if onward:
            self._traits.note_paging(in_session=True)
        is_there, mismatches = self._sessions.is_at(before), set()
        with self._sessions.lend(before) as session:
            may_go_on = is_there or (
                onward and continuations.may_outlive_session(onward, self._traits.has_session)
            )
            if onward and onward.request and may_go_on:
                if not is_there:
                    session.reset()
                    onward.request.meta[PROBE_KEY] = True
                page = await self._send(session, onward.request, values, number)
                mismatch = continuations.mismatch(
                    onward, page.response, page.reading, is_new_session=not is_there
                )
                if not mismatch:
                    return page
                if is_there and (end := await self._end(session, onward, page, values, number)):
                    return end
                mismatches.add((number, mismatch))
                session.drop_form()
            return await self._page_through(session, values, number, mismatches)

    async def _end(
        self,
        session: Session,
        onward: Continuation,
        page: FetchedPage,
        values: FormValues,
        number: int,
    ) -> FetchedPage | None:
        """Some pagers offer a next page even on the last. One step back shows the search alive."""
        if not (page.says_no_match and onward.came_by) or onward.total:
            return None
        await self._send(session, onward.came_by, values, number - 1)
        anew = self._continuations.take((values.key, number - 1))
        if not (anew and anew.request and anew.fingerprint == onward.fingerprint):
            return None
        again = await self._send(session, anew.request, values, number)
        if not again.says_no_match:
            return None
        self._empty_replies.believe(Notice.of(again, values.typed, number))
        return again

    async def _page_through(
        self, session: Session, values: FormValues, number: int, seen: set[tuple[int, Mismatch]]
    ) -> FetchedPage:
        """Start again at each new mismatch. One that comes twice at one page is the site's way."""
        continuations = self._continuations
        for _ in range(_MOST_STARTS):
            page = await self._submit(session, values)
            for reached in range(1, number + 1):
                if not (onward := continuations.take((values.key, reached - 1))):
                    break
                if not onward.request:
                    raise Unanswered(Status.FAILED, onward.obstacle)
                page = await self._send(session, onward.request, values, reached)
                if mismatch := continuations.mismatch(onward, page.response, page.reading):
                    if (reached, mismatch) not in seen or self._is_lost(page):
                        seen.add((reached, mismatch))
                        break
                    continuations.excuse(mismatch)
            else:
                return page
            session.drop_form()
        if not page.reading.rows:
            self._check_for_wall(page.response)
        raise Unanswered(Status.FAILED, "the site keeps losing the search before this page")

    async def _send(
        self, session: Session, request: Request, values: FormValues, number: int
    ) -> FetchedPage:
        response = await self._sessions.send(session, request)
        return await self._arrive(session, response, values, number)

    async def _send_early(self, request: Request) -> Response:
        with self._sessions.lend() as session:
            return await self._sessions.send(session, request)

    async def _arrive(
        self, session: Session, response: Response, values: FormValues, number: int
    ) -> FetchedPage:
        page = self._receive(response, values, number)
        for _ in range(_MOST_STEPS):
            if not (onward := self._way_to_results(page)):
                break
            page = self._receive(await self._sessions.send(session, onward), values, number)
        else:
            raise Unanswered(Status.FAILED, "the site keeps asking to wait for the results")
        if not number and self._is_back_at_list(values, page.response.url):
            session.note_toggle()
        session.move_to((values.key, number) if page.reading.next else None)
        is_kept_by_site = self._traits.pages_in_session and self._traits.sets_cookie
        if number and is_kept_by_site and page.reading.rows:
            session.note_paged_search(values)
        return page

    def _way_to_results(self, page: FetchedPage) -> Request | None:
        """What a browser goes on to ask for, if this is a waiting page or only holds a frame."""
        if page.shows_matches or page.says_no_match:
            return None
        here = page.response.url
        if refresh := self._replies.refresh(page.response):
            seconds, url = refresh
            request = follow(here, url)
            request.meta[WAIT_KEY] = seconds
            return request
        frame = self._replies.frame(page.response)
        return follow(here, frame) if frame and frame != here else None

    def _can_skip(self, response: Response, reading: Reading, values: FormValues) -> bool:
        if not isinstance(reading.next, Link):
            return False
        address = self._numbering.address(response.url, reading.next.url, len(reading.rows), 2)
        return bool(address) and self._is_portable(Request(reading.next.url), values)

    def _address_of(self, first: FetchedPage, number: int) -> str | None:
        link, rows = first.reading.next, len(first.reading.rows)
        if not (first.can_skip and isinstance(link, Link)):
            return None
        return self._numbering.address(first.response.url, link.url, rows, number)

    def _is_portable(self, request: Request, values: FormValues) -> bool:
        if request.method != "GET" or self._is_back_at_list(values, request.url):
            return False
        if not self._traits.has_session:
            return True
        filled = {name for name in self._sessions.names_beside_form(values) if values.values[name]}
        carries_settings = filled <= Address.of(request.url).params.keys()
        return carries_settings and self._continuations.carries_query(request, values.typed)

    def _is_back_at_list(self, values: FormValues, url: str) -> bool:
        """Whether a link to another path has led back to the list's own in a session."""
        if not (values.link and self._traits.has_session):
            return False
        lists = {Address.of(each).path for each in (self.url, self.action)}
        return Address.of(url).path in lists - {Address.of(values.link).path}

    def _has_shrunk(self, page: FetchedPage, values: FormValues) -> bool:
        """Whether a later page came from a session in which the page size had not been set."""
        first = self.stored_page(values) if values.resize and page.reading.next else None
        return bool(first and len(page.reading.rows) < len(first.reading.rows))

    def _is_lost(self, page: FetchedPage) -> bool:
        return not page.shows_matches and self._replies.is_turned_back(page.response)

    def _is_cut_short(self, page: FetchedPage) -> bool:
        """A script may well stop after a message, so only a page that lists records is judged."""
        is_list = (page.reading.rows and not page.reading.single) or not page.reading.fits
        return bool(is_list) and self._replies.is_cut_short(page.response)

    def _check_for_wall(self, response: Response) -> None:
        self._sessions.check_for_wall(response)
