"""The interface of a source: form values in, pages out.

A source states its fields, its paging and its cost, so that probing, the planners and the proof
treat a form, a list, an API, an export and a browser alike. A new kind writes `_fetch`, which gets
one page from the site. What all kinds share is here: a stored page is never fetched again, and a
reply that lists nothing is stored only once the site has shown that it means it.
"""

from __future__ import annotations

import logging
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from math import ceil
from typing import ClassVar

from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms import Field, Search
from hwcrawl.outcome import Status, Stop
from hwcrawl.proof.facts import ListMoved
from hwcrawl.query import Acceptance
from hwcrawl.results import Layout, Reading, wall
from hwcrawl.sources.cascades import Cascades
from hwcrawl.sources.context import Context
from hwcrawl.sources.empty_replies import EmptyReplies, Notice
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.lookahead import Lookahead
from hwcrawl.sources.reader import Reader
from hwcrawl.sources.visits import check_for_wall
from hwcrawl.store.ledger import age_of, now
from hwcrawl.tasks import Unanswered, fetch

logger = logging.getLogger(__name__)
# After so many empty replies in a row, a search that had matches is sent again. The number doubles
# each time, so that a sparse database pays few such checks.
_FIRST_PATIENCE = 10
_MOST_PATIENCE = 80
_TRIES_OF_KNOWN_SEARCH = 3
"""It may itself meet a passing error."""
_PAUSE = timedelta(minutes=10)


class Source(ABC):
    kind: ClassVar[str]
    """What the user would call it, such as "form" or "API"."""

    def __init__(self, context: Context, search: Search, url: str, start_page: Response) -> None:
        self.search = search
        """Its controls and buttons. `search.has_form` is false unless it is an HTML form."""
        self.url = url
        """The address that shows it."""
        self.start_page = start_page
        """The reply from that address."""
        self.index_pages: Sequence[Response] = (start_page,)
        """Those whose links may lead to other parts of it."""
        roles = context.corrections.roles
        self.fields: Sequence[Field] = [
            replace(field, role=roles.get(field.name, field.role)) for field in search.fields
        ]
        """What it can be asked, with the roles that the site file gives."""
        self.reader = Reader(start_page, context.corrections.results)
        self.cascades = Cascades(search)
        self.lookahead = Lookahead(self._send_early, lambda: self.is_stateless)
        self._context, self._ledger = context, context.ledger
        self._recast = [f for f in search.fields if roles.get(f.name, f.role) != f.role]
        self._empty_replies = EmptyReplies(self._ask_known_search)
        self._last_hit: FormValues | None = None
        self._patience = _FIRST_PATIENCE
        self._edition = ""

    @property
    def signature(self) -> str:
        """Names this source in the ledger, and is the same in every run."""
        return self.search.signature

    @property
    def method(self) -> str:
        return self.search.method

    @property
    def action(self) -> str:
        """The address that its searches are sent to."""
        return self.search.action

    @property
    def hidden(self) -> Mapping[str, str]:
        """The values that the site adds to every search."""
        return self.search.form.hidden

    @property
    def layout(self) -> Layout:
        return self.reader.layout

    @property
    def is_rendered(self) -> bool:
        """Whether a browser shows it."""
        return False

    @property
    def is_stateless(self) -> bool:
        """Whether searches can run side by side, with no session to set up for each."""
        return True

    @property
    def may_repeat_records(self) -> bool:
        """Whether two equal rows may be one record, as when it is promoted or pages overlap."""
        return True

    @property
    def counts_exactly(self) -> bool:
        """Whether its totals cannot be a cap: it is a file, or its protocol says so."""
        return False

    @property
    @abstractmethod
    def paging(self) -> str:
        """The description of its pager; empty until a next page has been seen."""

    def describe(self) -> str:
        """Which of the things on a site this is, for a user who may have meant another."""
        return f"the {self.kind} at {self.url}"

    def cost(self, records: int, page_size: int) -> int:
        """The requests that it takes to list so many records of one query."""
        return max(1, ceil(records / page_size))

    def read(self, response: Response, values: FormValues, number: int = 0) -> Reading:
        """What a reply says, by the layout as it now stands."""
        return self._interpret(self.layout.read(response, values.typed, number), response, number)

    def stored_page(self, values: FormValues, number: int = 0) -> FetchedPage | None:
        """The page if the ledger has it. This costs no request, and changes nothing."""
        if not (stored := self._stored_reply(values, number)):
            return None
        response, fetched_at = stored
        reading = self._context.pipelines.label(response, self.read(response, values, number))
        page = self._as_page(response, reading, values, number)
        return None if self._is_cut_short(page) else replace(page, fetched_at=fetched_at)

    async def page(
        self, values: FormValues, number: int = 0, *, probing: bool = False
    ) -> FetchedPage:
        """Page `number` of a search, counted from 0. Raises `Unanswered`.

        Ask for pages in order, unless the first one `can_skip`. With `probing`, a refusal is a
        finding, and not a sign of a lost session.
        """
        if (page := self._recall(values, number)) and (probing or page.is_readable):
            return page
        before = number and self._ledger.fetched_at(self._key(values, number - 1))
        if before and age_of(before) > _PAUSE:
            await self._compare(values, number - 1)
        page = await self._fetch_settled(values, number, probing)
        logger.debug("Page %d of %s: %s", number + 1, values, page)
        if not page.reading.rows:
            self._check_for_wall(page.response)
        if page.reading.acceptance is Acceptance.FAILED:
            return page
        self._store(page)  # Even if it is unreadable: a site file may yet make it readable.
        await self.check_standing(after=self._patience)
        return page

    def read_anew(self, edition: str) -> None:
        """Pass over the stored pages of searches, and keep new ones under this name."""
        self._edition = f"{edition} "

    async def fetch_again(self, values: FormValues, number: int = 0) -> FetchedPage:
        """The page as the site shows it now. The stored one stays. Raises `Unanswered`."""
        return await self._fetch_settled(values, number, probing=False)

    async def peek(self, values: FormValues, number: int) -> FetchedPage:
        """As `fetch_again`, for one request: if the page lists nothing, that may be an error."""
        return await self._fetch(values, number, probing=True)

    async def check_standing(self, after: int = 1) -> None:
        """Stop if the last empty replies came from a block that no words or markup gave away."""
        if len(self._context.suspects) >= after:
            self._patience = min(2 * self._patience, _MOST_PATIENCE)
            await self._ask_known_search()

    def is_unconfirmed(self, values: FormValues) -> bool:
        """Whether this search listed nothing, and none since has shown that the site works."""
        return self._key(values, 0) in self._context.suspects

    async def check_sessions(self, known: FormValues) -> None:  # noqa: B027
        """Find out what a used session is still good for, by a search that has matches."""

    async def choose(self, chosen: Mapping[str, str], cleared: Sequence[str] = ()) -> Search:
        """Its form once these lists are set in order, and those in `cleared` are blank."""
        return self.search

    def forget_choices(self) -> None:  # noqa: B027
        """Make the site forget what `choose` has set."""

    @property
    def pages_in_session(self) -> bool:
        """Whether a later page can be had again only by paging to it from the first."""
        return False

    @abstractmethod
    async def _fetch(self, values: FormValues, number: int, probing: bool) -> FetchedPage:
        """Get one page from the site, and pass its reply through `_receive`."""

    async def _fetch_settled(self, values: FormValues, number: int, probing: bool) -> FetchedPage:
        """Ask again for a page that was cut short, or that may be an error page."""

        async def ask() -> FetchedPage:
            page = await self._fetch(values, number, probing)
            return await self._fetch(values, number, probing) if self._is_cut_short(page) else page

        def notice_of(page: FetchedPage) -> Notice:
            return Notice.of(page, values.typed, number)

        page = await ask()
        if self._may_be_error_page(page, number):
            page = await self._empty_replies.settle(page, notice_of, ask, probing)
        elif page.says_no_match:
            self._empty_replies.believe(notice_of(page))
        if self._is_cut_short(page):
            raise Unanswered(Status.FAILED, "its reply was cut short")
        return page

    def _may_be_error_page(self, page: FetchedPage, number: int) -> bool:
        """Until the layout is known, any list looks empty. An error status is retried elsewhere."""
        is_plain_answer = page.reading.rows or (page.reading.overflow and not number)
        is_checkable = self._last_hit is not None and page.response.status < 400
        return is_checkable and not is_plain_answer and not wall(page.response)

    def _receive(self, response: Response, values: FormValues, number: int) -> FetchedPage:
        """Read a reply, and learn from it."""
        reading = self._context.pipelines.label(response, self._read_new(response, values, number))
        if reading.rows and not reading.single and self.layout.confirmed:
            self._last_hit = values
        return self._as_page(response, reading, values, number)

    def _read_new(self, response: Response, values: FormValues, number: int) -> Reading:
        """As `read`, but a page that does not fit the layout may change it."""
        return self._interpret(self.reader.read(response, values.typed, number), response, number)

    def _interpret(self, reading: Reading, response: Response, number: int) -> Reading:
        """Add what the source knows of its paging to what the layout has read."""
        return reading

    def _can_skip(self, response: Response, reading: Reading, values: FormValues) -> bool:
        """Whether any page can be asked for directly, given this first one."""
        return False

    def _is_cut_short(self, page: FetchedPage) -> bool:
        return False

    def _check_for_wall(self, response: Response) -> None:
        check_for_wall(response)

    async def _send_early(self, request: Request) -> Response:
        """Send a request of the lookahead's."""
        return await fetch(request)

    def _as_page(
        self, response: Response, reading: Reading, values: FormValues, number: int
    ) -> FetchedPage:
        leads_on = number == 0 and reading.next is not None
        can_skip = leads_on and self._can_skip(response, reading, values)
        return FetchedPage(response, reading, now(), self._key(values, number), can_skip)

    def _recall(self, values: FormValues, number: int) -> FetchedPage | None:
        """Receive a stored page as if it had just arrived."""
        if not (stored := self._stored_reply(values, number)):
            return None
        response, fetched_at = stored
        page = self._receive(response, values, number)
        return None if self._is_cut_short(page) else replace(page, fetched_at=fetched_at)

    def _stored_reply(self, values: FormValues, number: int) -> tuple[Response, str] | None:
        keys = dict.fromkeys([self._key(values, number), self._exact_key(values, number)])
        return next(filter(None, map(self._ledger.page, keys)), None)

    def _store(self, page: FetchedPage) -> None:
        self._ledger.add_page(page.key, page.response)
        if page.shows_matches:
            self._context.suspects.clear()
        else:
            self._context.suspects.append(page.key)

    def _key(self, values: FormValues, number: int) -> str:
        """The same whatever roles the site file gives, so that a correction finds the pages."""
        if self._recast:
            values = values.as_if_uncorrected(self.search, self._recast)
        return self._exact_key(values, number)

    def _exact_key(self, values: FormValues, number: int) -> str:
        return f"{self._edition}{self.signature} {values.key} {number}"

    async def _ask_known_search(self) -> None:
        if not self._last_hit:
            return
        for _ in range(_TRIES_OF_KNOWN_SEARCH):
            page = await self._fetch(self._last_hit, 0, probing=False)
            if page.shows_matches:
                break
        else:
            said = f' It says: "{page.reading.message}"' if page.reading.message else ""
            reason = f"The site no longer answers a search that it answered before.{said}"
            raise Stop(Status.BLOCKED, f"{reason} The same command goes on later.")
        self._context.suspects.clear()

    async def _compare(self, values: FormValues, number: int) -> None:
        if (old := self.stored_page(values, number)) and old.reading.rows:
            new = await self._fetch(values, number, probing=False)
            if new.reading.rows and not _ends_alike(old, new, self.layout.volatile):
                self._ledger.add_fact(ListMoved())


def _ends_alike(old: FetchedPage, new: FetchedPage, volatile: frozenset[str]) -> bool:
    """Either the link or the cells of the last row may change while it stays the same record."""
    one, other = old.reading.rows[-1], new.reading.rows[-1]
    return bool(one.url and one.url == other.url) or one.look(volatile) == other.look(volatile)
