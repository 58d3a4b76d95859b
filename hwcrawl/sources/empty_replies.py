"""Decides when a reply that lists nothing is the site's real answer.

A busy site may send an error page with status 200, and it may look like a refusal, like "no
matches" or like the end of a list. No word list can tell. But an error passes and an answer does
not, so each new kind of empty reply is asked for again. A kind that has come back unchanged is
believed from then on, and a kind that has once given way to records never is.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from hwcrawl.outcome import Status
from hwcrawl.query import Acceptance
from hwcrawl.results.acceptance import gist
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.tasks import Unanswered

_MOST_TRIES = 3
_MOST_WORDINGS = 8
"""A site with more ways than this to say "no matches" words each one for its query."""


class Notice(NamedTuple):
    """A kind of empty reply."""

    acceptance: Acceptance
    says_no_match: bool
    message: str
    ends_a_list: bool
    overflow: bool

    @classmethod
    def of(cls, page: FetchedPage, typed: Sequence[str], number: int) -> Notice:
        reading = page.reading
        message = gist(reading.message, typed)
        return cls(reading.acceptance, page.says_no_match, message, number > 0, reading.overflow)


class EmptyReplies:
    """`check_site` returns once a search that had matches has them again."""

    def __init__(self, check_site: Callable[[], Awaitable[None]]) -> None:
        self._check_site = check_site
        self._lasting: set[Notice] = set()
        self._seen_by_probes: set[Notice] = set()
        self._passing: set[Notice] = set()

    def believe(self, notice: Notice) -> None:
        self._lasting.add(notice)

    async def settle(
        self,
        page: FetchedPage,
        notice_of: Callable[[FetchedPage], Notice],
        ask_again: Callable[[], Awaitable[FetchedPage]],
        probing: bool,
    ) -> FetchedPage:
        """`page`, which lists nothing, or what comes in its place. Raises `Unanswered`."""
        seen: list[Notice] = []
        while not page.reading.rows:
            notice = notice_of(page)
            if self._is_believed(notice, seen, probing):
                break
            if len(seen) == _MOST_TRIES:
                said = f': "{page.reading.message}"' if page.reading.message else ""
                raise Unanswered(Status.FAILED, f"the site sent an error page{said}")
            if seen:  # Twice in a row may be an outage, which has to end first.
                await self._check_site()
            seen.append(notice)
            page = await ask_again()
        answer = None if page.reading.rows else notice_of(page)
        self._passing.update(notice for notice in seen if notice != answer)
        # A probe expects refusals, so what it has seen twice is not yet checked enough for a query.
        if answer:
            (self._seen_by_probes if probing and not answer.says_no_match else self._lasting).add(
                answer
            )
        return page

    def _is_believed(self, notice: Notice, seen: list[Notice], probing: bool) -> bool:
        repeats = seen.count(notice)
        if notice in self._passing:  # An error may be swallowed, and shown as "no matches".
            return notice.says_no_match and repeats > 1
        if notice.says_no_match:
            has_many_wordings = len(self._lasting) > _MOST_WORDINGS and not self._passing
            return notice in self._lasting or repeats > 0 or has_many_wordings
        is_unexplained_end = notice.ends_a_list and notice.acceptance is Acceptance.ACCEPTED
        has_other_words = notice.message and not notice.overflow
        if notice.acceptance is Acceptance.FAILED or (is_unexplained_end and has_other_words):
            return False
        if probing and (repeats or notice in self._seen_by_probes):
            return True
        return notice in self._lasting or repeats > 1
