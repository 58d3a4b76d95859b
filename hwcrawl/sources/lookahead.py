"""Puts idle sessions to use on the later pages of a long listing.

Where one next link differs from the one before only in a number, the links after it can be guessed
and fetched early. A guess is never believed: its reply waits until a real next link gives the very
same address, and pages are still read in order. So a wrong guess costs a request and nothing else,
and as its reply is never claimed, a few of them end the guessing for the rest of the run.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from math import ceil

from scrapy import Request
from scrapy.http import Response

from hwcrawl.query import Ask, Precision
from hwcrawl.results import Link, Reading
from hwcrawl.sources.numbering import following
from hwcrawl.sources.referrer import follow
from hwcrawl.strategies.planner import Strategy
from hwcrawl.tasks import Task, Unanswered

MOST_UNCLAIMED = 6


class Lookahead:
    def __init__(
        self, send: Callable[[Request], Awaitable[Response]], is_stateless: Callable[[], bool]
    ) -> None:
        self._send, self._is_stateless = send, is_stateless
        self._links: dict[Ask, list[str]] = {}
        """By the page that a listing has come to: its link, and guesses at those that follow."""
        self._replies: dict[str, Response | None] = {}
        """Every guess that was sent and not yet claimed."""
        self._in_flight: list[Ask] = []
        self._wanted: list[Ask] = []
        """What the strategy waits for."""
        self._held_back: list[Ask] = []

    def note(self, ask: Ask, url: str, reading: Reading, new: int) -> None:
        """Take in a page that listed `new` records. A listing that brings few may soon be left."""
        self._links.pop(ask, None)
        total, size = reading.total, len(reading.rows)
        if not (ask.page and total and total.precision is Precision.STATED and 2 * new > size):
            return
        if self._is_stateless() and isinstance(reading.next, Link):
            later = ceil(min(total.number, reading.cap or total.number) / size) - ask.page - 2
            guesses = following(url, reading.next.url, min(later, MOST_UNCLAIMED))
            self._links[ask._replace(page=ask.page + 1)] = [reading.next.url, *guesses]

    def claim(self, url: str) -> Response | None:
        return self._replies.pop(url, None)

    def next_task(self, strategy: Strategy, serve: Callable[[Ask], Task]) -> Task | None:
        """Serve the strategy's next ask that need not wait for a guess, or else send a guess."""
        while not (ask := next((a for a in self._held_back if a not in self._in_flight), None)):
            if not (asks := strategy.propose(1)):
                return self._next_guess()
            self._wanted += asks
            self._held_back += asks
        self._held_back.remove(ask)
        return self._serve(ask, serve)

    async def _serve(self, ask: Ask, serve: Callable[[Ask], Task]) -> None:
        await serve(ask)
        self._wanted.remove(ask)

    def _next_guess(self) -> Task | None:
        for ask in self._wanted if len(self._replies) < MOST_UNCLAIMED else ():
            for further, url in enumerate(self._links.get(ask, ())):
                if further and url not in self._replies:
                    return self._fetch(ask._replace(page=ask.page + further), url, ask)
        return None

    async def _fetch(self, ask: Ask, url: str, current: Ask) -> None:
        self._in_flight.append(ask)
        self._replies[url] = None
        with suppress(Unanswered):
            self._replies[url] = await self._send(follow(self._links[current][0], url))
        self._in_flight.remove(ask)
