"""Gets any page of any search: from the ledger, by a link, or by starting the search again.

A next-page request that carries the whole query works from any lane at any time. Any other may
depend on the server's session, so only the lane that saw the page before may send it. If that lane
has moved on or its session has expired, the query is paged through again from the start.
"""

from __future__ import annotations

import logging
from dataclasses import dataclass
from urllib.parse import unquote_plus

from scrapy import Request
from scrapy.http import Response

from hwcrawl.crawl.entrance import Entrance, check_for_wall
from hwcrawl.crawl.errands import Unanswered
from hwcrawl.crawl.filling import Filling
from hwcrawl.crawl.job import Context
from hwcrawl.crawl.lanes import Lane, Lanes, Place
from hwcrawl.crawl.ledger import now
from hwcrawl.crawl.reader import Reader
from hwcrawl.crawl.resizing import resize_requests
from hwcrawl.forms import FormError, read_forms
from hwcrawl.outcome import Status
from hwcrawl.query import Acceptance
from hwcrawl.results import Link, Press, Reading

logger = logging.getLogger(__name__)
_REMEMBERED_TURNS = 256


@dataclass(frozen=True)
class Page:
    response: Response
    reading: Reading
    fetched_at: str

    @property
    def is_answer(self) -> bool:
        """Whether the site ran the query, and we could read the outcome."""
        return self.reading.acceptance is Acceptance.ACCEPTED and self.reading.fits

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
        self.lanes = Lanes(entrance)
        self._ledger = context.ledger
        self._form = entrance.search.signature + entrance.route
        self._turns: dict[Place, Request] = {}

    def stored(self, filling: Filling, number: int = 0) -> Page | None:
        if not (stored := self._ledger.page(self._key(filling, number))):
            return None
        return self._read(stored.response, filling, number, stored.fetched_at)

    async def get(self, filling: Filling, number: int = 0, *, probing: bool = False) -> Page:
        """Raises `Unanswered`. With `probing`, a refusal is a finding and not a lost session."""
        if page := self.stored(filling, number):
            return page
        page = await (self._turn(filling, number) if number else self._open(filling, probing))
        logger.debug("Page %d of %s: %s", number + 1, filling, page)
        if not page.reading.rows:
            check_for_wall(page.response)
        if page.is_answer or probing:
            self._ledger.add_page(self._key(filling, number), page.response)
        return page

    async def check_tokens(self, filling: Filling) -> None:
        """Find out whether a used token still works, by sending a known search with one."""
        note = f"tokens last {self._form}"
        if not self.lanes.tokens_last and self._ledger.note(note) is None:
            with self.lanes.lend() as lane:
                if not lane.submitted:
                    await self._submit(lane, filling)
                self.lanes.tokens_last = True
                again = await self._submit(lane, filling)
            self._ledger.set_note(note, bool(again.reading.rows))
        self.lanes.tokens_last = self._ledger.note(note) is not False

    def _key(self, filling: Filling, number: int) -> str:
        return f"{self._form} {filling.key} {number}"

    def _read(self, response: Response, filling: Filling, number: int, at: str) -> Page:
        page = Page(response, self.reader.read(response, filling.typed, number), at)
        self._turns.pop((filling.key, number), None)
        if turn := _next_request(page):
            self._turns[filling.key, number] = turn
            if len(self._turns) > _REMEMBERED_TURNS:
                del self._turns[next(iter(self._turns))]
        return page

    def _arrive(self, lane: Lane, response: Response, filling: Filling, number: int) -> Page:
        page = self._read(response, filling, number, now())
        lane.place = (filling.key, number) if page.reading.next else None
        return page

    async def _submit(self, lane: Lane, filling: Filling) -> Page:
        page = self._arrive(lane, await self.lanes.submit(lane, filling), filling, 0)
        shown = len(page.reading.rows)
        if filling.resize and page.reading.next and shown < filling.resize:
            larger = resize_requests(page.response, shown).get(filling.resize)
            return (
                self._arrive(lane, await self.lanes.send(lane, larger), filling, 0)
                if larger
                else page
            )
        return page

    async def _open(self, filling: Filling, probing: bool) -> Page:
        with self.lanes.lend() as lane:
            may_have_expired = self.lanes.has_session and lane.submitted and not probing
            page = await self._submit(lane, filling)
            if may_have_expired and not page.is_answer:
                lane.search = None
                page = await self._submit(lane, filling)
            return page

    async def _turn(self, filling: Filling, number: int) -> Page:
        before = filling.key, number - 1
        if before not in self._turns:
            self.stored(filling, number - 1)
        request = self._turns.pop(before, None)
        portable = bool(request and self._is_portable(request, filling))
        self.lanes.hold_places |= bool(request) and not portable
        can_turn = portable or self.lanes.is_at(before)
        with self.lanes.lend(before) as lane:
            if request and can_turn:
                page = self._arrive(lane, await self.lanes.send(lane, request), filling, number)
                if page.reading.rows or portable:
                    return page
                lane.search = None
            return await self._page_through(lane, filling, number)

    async def _page_through(self, lane: Lane, filling: Filling, number: int) -> Page:
        page = await self._submit(lane, filling)
        for reached in range(number):
            if not (request := self._turns.pop((filling.key, reached), None)):
                check_for_wall(page.response)
                raise Unanswered(Status.FAILED, f"page {reached + 1} does not lead to the next")
            page = self._arrive(lane, await self.lanes.send(lane, request), filling, reached + 1)
        return page

    def _is_portable(self, request: Request, filling: Filling) -> bool:
        if request.method != "GET":
            return False
        if not self.lanes.has_session:
            return True
        if not filling.typed:
            return not self.lanes.hold_places
        url = unquote_plus(request.url).casefold()
        return all(text.casefold() in url for text in filling.typed)


def _next_request(page: Page) -> Request | None:
    turn = page.reading.next
    if turn is None:
        return None
    if isinstance(turn, Link):
        return Request(turn.url, headers={"Referer": page.response.url})
    forms = read_forms(page.response)
    try:
        if isinstance(turn, Press):
            form = forms[turn.form_index]
            return form.request(button=form.button(turn.name, turn.value or None))
        form = next((form for form in forms if "__VIEWSTATE" in form.hidden), forms[0])
        return form.postback(turn.target, turn.argument)
    except (FormError, IndexError):
        return None
