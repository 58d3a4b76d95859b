"""Gets any page of any search: from the ledger, by a link, or by starting the search again.

A next-page request that carries the whole query works from any lane at any time. Any other may
depend on the server's session, so only the lane that saw the page before may send it. If that lane
has moved on or its session has expired, the query is paged through again from the start.
"""

from __future__ import annotations

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from scrapy import Request
from scrapy.http import Response

from hwcrawl.crawl.entrance import Entrance
from hwcrawl.crawl.errands import Unanswered
from hwcrawl.crawl.filling import Filling
from hwcrawl.crawl.habits import Habits
from hwcrawl.crawl.job import Context
from hwcrawl.crawl.lanes import Lane, Lanes
from hwcrawl.crawl.ledger import age_of, now
from hwcrawl.crawl.lookahead import Lookahead
from hwcrawl.crawl.reader import Reader
from hwcrawl.crawl.resizing import resize_requests
from hwcrawl.crawl.signs import Signs
from hwcrawl.crawl.turns import Doubt, Turn, Turns
from hwcrawl.links import without_session
from hwcrawl.outcome import Status, Stop
from hwcrawl.query import Acceptance, Total
from hwcrawl.results import Reading, wall
from hwcrawl.site import PROBE_KEY

logger = logging.getLogger(__name__)
_MOST_STARTS = 3
_PATIENCE = 10
_MOST_PATIENCE = 80
"""After so many empty replies in a row, a search that had matches is sent again."""
_PAUSE = timedelta(minutes=10)
_SHIFTED = "shifted"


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

    def __init__(self, context: Context, entrance: Entrance) -> None:
        self.reader = Reader(entrance.response, context.corrections.results)
        self.lanes = Lanes(context, entrance)
        self.ahead = Lookahead(self.lanes)
        self._ledger, self._outbox = context.ledger, context.outbox
        self._form = entrance.search.signature + entrance.route
        roles = context.corrections.roles
        self._recast = [f for f in entrance.search.fields if roles.get(f.name, f.role) != f.role]
        self._habits = Habits(self._ledger, self._form, self.lanes, self._resubmit)
        self._turns = Turns()
        self._signs = Signs(entrance.response, context.site)
        self._last_hit: Filling | None = None
        self._empty = context.suspects
        self._patience = _PATIENCE

    def stored(self, filling: Filling, number: int = 0) -> Page | None:
        keys = dict.fromkeys([self._key(filling, number), f"{self._form} {filling.key} {number}"])
        if not (stored := next(filter(None, map(self._ledger.page, keys)), None)):
            return None
        page = self._read(stored.response, filling, number, stored.fetched_at)
        return None if self._is_cut_short(page) else page

    async def get(self, filling: Filling, number: int = 0, *, probing: bool = False) -> Page:
        """Raises `Unanswered`. With `probing`, a refusal is a finding and not a lost session."""
        if (page := self.stored(filling, number)) and (probing or page.is_readable):
            return page
        before = number and self._ledger.fetched_at(self._key(filling, number - 1))
        if before and age_of(before) > _PAUSE:
            await self._compare(filling, number - 1)
        page = await self._fetch(filling, number, probing)
        if self._is_cut_short(page) or (number and page.is_unexplained and not wall(page.response)):
            page = await self._fetch(filling, number, probing)
        if self._is_cut_short(page):
            raise Unanswered(Status.FAILED, "its reply was cut short")
        if not page.reading.rows:
            self.lanes.check_for_wall(page.response)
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
        return bool(self._ledger.note(_SHIFTED))

    async def check_for_shifts(self, filling: Filling, pages: int) -> None:
        """Fetch up to three pages of a listing again, since it has no total to show a change."""
        note, step = f"compared {self._key(filling, pages)}", max(2, -(-pages // 4))
        if not (self._ledger.note(note) or self.lanes.hold_places):
            with suppress(Unanswered):
                for number in range(step - 1, pages - 1, step):
                    await self._compare(filling, number)
            self._ledger.set_note(note, True)

    async def _compare(self, filling: Filling, number: int) -> None:
        volatile = self.reader.layout.volatile
        if (old := self.stored(filling, number)) and old.reading.rows:
            new = await self._fetch(filling, number, probing=False)
            if new.reading.rows and not _ends_alike(old, new, volatile):
                self._ledger.set_note(_SHIFTED, True)

    async def check_tokens(self, known: Filling) -> None:
        """Find out what a used form and session are still good for."""
        if first := self.stored(known):
            await self._habits.check_reuse(known, first.reading)

    async def _resubmit(self, lane: Lane, known: Filling) -> Reading:
        return (await self._submit(lane, known, probing=True)).reading

    def _key(self, filling: Filling, number: int) -> str:
        """The same whatever roles the site file gives, so that a correction finds the pages."""
        if self._recast:
            filling = filling.as_if_uncorrected(self.lanes.entrance.search, self._recast)
        return f"{self._form} {filling.key} {number}"

    def _read(self, response: Response, filling: Filling, number: int, at: str) -> Page:
        reading = self.reader.read(response, filling.typed, number)
        page = Page(response, reading, at, self._key(filling, number))
        self.lanes.has_session |= "Set-Cookie" in response.headers
        if page.reading.rows and not page.reading.single and self.reader.layout.confirmed:
            self._last_hit = filling
            self._signs.note_list(response)
        self._turns.note(filling, number, response, page.reading)
        return page

    async def _send(self, lane: Lane, request: Request, filling: Filling, number: int) -> Page:
        return await self._arrive(lane, await self.lanes.send(lane, request), filling, number)

    async def _arrive(self, lane: Lane, response: Response, filling: Filling, number: int) -> Page:
        page = self._read(response, filling, number, now())
        if not (page.shows_matches or page.says_no_match) and (url := self._signs.frame(response)):
            framed = await self.lanes.send(lane, Request(url, headers={"Referer": response.url}))
            page = self._read(framed, filling, number, now())
        lane.place = (filling.key, number) if page.reading.next else None
        is_held = self.lanes.hold_places and self.lanes.entrance.sets_cookie
        if number and is_held and page.reading.rows:
            lane.paged = filling
        return page

    async def _submit(self, lane: Lane, filling: Filling, probing: bool = False) -> Page:
        paged, lane.paged = lane.paged, None
        if paged and not self._habits.knows_paging and (first := self.stored(paged)):
            await self._habits.check_paging(lane, paged, first.reading)
        # Once the site is known to work, a probe's odd syntax is the likely cause of a fault.
        response = await self.lanes.submit(lane, filling, probing and self.reader.layout.confirmed)
        page = await self._arrive(lane, response, filling, 0)
        self._outbox.add_reply(self.reader, page.response, filling.typed, page.reading)
        shown = len(page.reading.rows)
        if filling.resize and page.reading.next and shown < filling.resize:
            larger = resize_requests(page.response, shown).get(filling.resize)
            return await self._send(lane, larger, filling, 0) if larger else page
        return page

    async def _fetch(self, filling: Filling, number: int, probing: bool) -> Page:
        page = await (self._turn(filling, number) if number else self._open(filling, probing))
        logger.debug("Page %d of %s: %s", number + 1, filling, page)
        return page

    async def _open(self, filling: Filling, probing: bool) -> Page:
        with self.lanes.lend() as lane:
            had_served = self.lanes.has_used_form(lane)
            page = await self._submit(lane, filling, probing)
            if not self.lanes.has_session or page.shows_matches:
                return page
            if probing:
                is_lost = had_served and self._is_lost(page)
            elif page.says_no_match:
                is_lost = had_served and await self._habits.hides_expiry(self._last_hit)
            else:
                is_lost = True
            if is_lost:
                lane.search = None
                return await self._submit(lane, filling)
            return page

    async def _turn(self, filling: Filling, number: int) -> Page:
        before = filling.key, number - 1
        if before not in self._turns:
            self.stored(filling, 0)
            self.stored(filling, number - 1)
        turn = self._turns.take(before)
        if turn and turn.request and self._is_portable(turn.request, filling):
            return await self._follow(turn.request, filling, number)
        self.lanes.hold_places |= bool(turn)
        is_there, doubts = self.lanes.is_at(before), set()
        with self.lanes.lend(before) as lane:
            may_turn = is_there or (
                turn and self._turns.may_outlive_session(turn, self.lanes.has_session)
            )
            if turn and turn.request and may_turn:
                if not is_there:
                    lane.become_stranger()
                    turn.request.meta[PROBE_KEY] = True
                page = await self._send(lane, turn.request, filling, number)
                doubt = self._turns.doubt(
                    turn, page.response, page.reading, is_stranger=not is_there
                )
                if not doubt:
                    return page
                if is_there and (
                    end := await self._confirmed_end(lane, turn, page, filling, number)
                ):
                    return end
                doubts.add((number, doubt))
                lane.search = None
            return await self._page_through(lane, filling, number, doubts)

    async def _confirmed_end(
        self, lane: Lane, turn: Turn, page: Page, filling: Filling, number: int
    ) -> Page | None:
        """Some pagers offer a next page even on the last. One step back shows the search alive."""
        if not (page.says_no_match and turn.came_by) or turn.total:
            return None
        await self._send(lane, turn.came_by, filling, number - 1)
        on = self._turns.take((filling.key, number - 1))
        if not (on and on.request and on.look == turn.look):
            return None
        again = await self._send(lane, on.request, filling, number)
        return again if again.says_no_match else None

    async def _follow(self, request: Request, filling: Filling, number: int) -> Page:
        with self.lanes.lend((filling.key, number - 1)) as lane:
            response = self.ahead.claim(request.url) or await self.lanes.send(lane, request)
            page = await self._arrive(lane, response, filling, number)
            if not (self.lanes.has_session and (self._is_lost(page) or page.says_no_match)):
                return page
            await self.lanes.load_form(lane)
            again = request.replace(url=without_session(request.url))
            return await self._send(lane, again, filling, number)

    async def _page_through(
        self, lane: Lane, filling: Filling, number: int, doubts: set[tuple[int, Doubt]]
    ) -> Page:
        """Start again at each new doubt. One that comes twice at one page is the site's way."""
        for _ in range(_MOST_STARTS):
            page = await self._submit(lane, filling)
            for reached in range(1, number + 1):
                if not (turn := self._turns.take((filling.key, reached - 1))):
                    break
                if not turn.request:
                    raise Unanswered(Status.FAILED, turn.obstacle)
                page = await self._send(lane, turn.request, filling, reached)
                if doubt := self._turns.doubt(turn, page.response, page.reading):
                    if (reached, doubt) not in doubts or self._is_lost(page):
                        doubts.add((reached, doubt))
                        break
                    self._turns.excuse(doubt)
            else:
                return page
            lane.search = None
        if not page.reading.rows:
            self.lanes.check_for_wall(page.response)
        raise Unanswered(Status.FAILED, "the site keeps losing the search before this page")

    def _is_portable(self, request: Request, filling: Filling) -> bool:
        return request.method == "GET" and (
            not self.lanes.has_session or self._turns.carries_query(request, filling.typed)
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
