"""Puts idle sessions to use on the later pages of a long listing.

Where one next link differs from the one before only in a number, the links after it can be guessed
and fetched early. A guess is never believed: its reply waits until a real next link gives the very
same address, and pages are still read in order. So a wrong guess costs a request and nothing else,
and as its reply is never claimed, a few of them end the guessing for the rest of the run.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from math import ceil

from scrapy import Request
from scrapy.http import Response

from hwcrawl.query import Ask, Precision
from hwcrawl.results import Link, Reading
from hwcrawl.sources.sessions import SessionPool
from hwcrawl.strategies.planner import Strategy
from hwcrawl.tasks import Task, Unanswered

MOST_UNCLAIMED = 6
_NUMBER = re.compile(r"([0-9]{1,18})")


class Lookahead:
    def __init__(self, sessions: SessionPool) -> None:
        self._sessions = sessions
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
        is_stateless = not (self._sessions.has_session or self._sessions.search_page.route)
        if is_stateless and isinstance(reading.next, Link):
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
        request = Request(url, headers={"Referer": self._links[current][0]})
        with self._sessions.lend() as session, suppress(Unanswered):
            self._replies[url] = await self._sessions.send(session, request)
        self._in_flight.remove(ask)


def following(first: str, second: str, count: int) -> list[str]:
    """The next addresses, if these two differ only in one number, which grows.

    >>> following("/find?q=7&start=20", "/find?q=7&start=40", 2)
    ['/find?q=7&start=60', '/find?q=7&start=80']
    """
    before, parts = _NUMBER.split(first), _NUMBER.split(second)
    changed = [i for i, (a, b) in enumerate(zip(before, parts, strict=False)) if a != b]
    if len(before) != len(parts) or len(changed) != 1 or not changed[0] % 2:
        return []
    (place,) = changed
    last = int(parts[place])
    step = last - int(before[place])
    head, tail = "".join(parts[:place]), "".join(parts[place + 1 :])
    return [f"{head}{last + step * n}{tail}" for n in range(1, count + 1) if step > 0]
