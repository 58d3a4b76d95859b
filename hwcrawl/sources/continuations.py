"""The way on from each result page, and whether the page that it brings is the next one.

A site that keeps the search in its session may send the bare form, the first page or another
search's rows once that session is gone. None of these is marked as an error, so each reply is
compared with the page before it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import unquote_plus

from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms import FormError
from hwcrawl.query import Precision
from hwcrawl.results import Link, Reading
from hwcrawl.results.urls import carries
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.pagers import Pager
from hwcrawl.sources.sessions import Position
from hwcrawl.text import words
from hwcrawl.urls import without_session

_REMEMBERED = 256
_TELLING_LENGTH = 3
"""A shorter text may stand in an address by chance, as its page number does."""


class Mismatch(Enum):
    """A sign that a reply does not go on from the page before."""

    NO_ROWS = auto()
    OTHER_TOTAL = auto()
    FIRST_PAGE = auto()
    NEW_COOKIE = auto()


@dataclass(frozen=True)
class Continuation:
    """The request for the next page, and what the page that offered it was like."""

    request: Request | None
    total: int | None
    set_cookie: bool
    fingerprint: int
    came_by: Request | None
    """The next-page request that brought that page, if one did."""
    obstacle: str = ""
    """Why there is no request."""


class Continuations:
    def __init__(self, pagers: Sequence[Pager]) -> None:
        self.pager: Pager | None = None
        """The one that last led on."""
        self._pagers = pagers
        self._onward: dict[Position, Continuation] = {}
        self._under_way: dict[Position, Request | None] = {}
        self._first_pages: set[int] = set()
        self._carried: set[bool] = set()
        """Whether next links have held the text that was searched for."""
        self._excused: set[Mismatch] = set()
        self._works_in_any_session = True

    def __contains__(self, position: Position) -> bool:
        return position in self._onward

    def note(self, values: FormValues, number: int, response: Response, reading: Reading) -> None:
        self._onward.pop((values.key, number), None)
        came_by = self._under_way.pop((values.key, number), None)
        if reading.next is None:
            return
        if not number:
            self._first_pages.add(_fingerprint(reading))
        if isinstance(reading.next, Link) and _is_telling(values.typed):
            self._carried.add(_holds(reading.next.url, values.typed))
        facts = _stated(reading), "Set-Cookie" in response.headers, _fingerprint(reading), came_by
        try:
            onward = Continuation(self._next_request(response, reading), *facts)
        except FormError as error:
            onward = Continuation(None, *facts, str(error))
        self._onward[values.key, number] = onward
        if len(self._onward) > _REMEMBERED:
            del self._onward[next(iter(self._onward))]

    def take(self, position: Position) -> Continuation | None:
        if onward := self._onward.pop(position, None):
            self._under_way[position[0], position[1] + 1] = onward.request and onward.request.copy()
        return onward

    @property
    def links_carry_queries(self) -> bool:
        return self._carried == {True}

    def carries_query(self, request: Request, typed: Sequence[str]) -> bool:
        """A blank search leaves nothing to look for, so the site's other links speak for it."""
        if _is_telling(typed):
            return _holds(request.url, typed)
        worded = tuple(text for text in typed if not text.isdecimal())
        return carries(request.url, worded) or self.links_carry_queries

    def may_outlive_session(self, onward: Continuation, has_session: bool) -> bool:
        """Whether to try the request with no cookies. Its total will show if that worked."""
        url = onward.request.url if onward.request else ""
        is_checkable = bool(onward.total) or not has_session
        return self._works_in_any_session and is_checkable and url == without_session(url)

    def mismatch(
        self,
        onward: Continuation,
        response: Response,
        reading: Reading,
        *,
        is_new_session: bool = False,
    ) -> Mismatch | None:
        """A sign that this reply to `onward` does not go on from the page before."""
        signs = {
            Mismatch.NO_ROWS: not (reading.rows or reading.next),
            Mismatch.OTHER_TOTAL: onward.total is not None and _stated(reading) != onward.total,
            Mismatch.FIRST_PAGE: _fingerprint(reading) in self._first_pages,
            Mismatch.NEW_COOKIE: "Set-Cookie" in response.headers
            and not (onward.set_cookie or is_new_session),
        }
        excused = set() if is_new_session else self._excused
        mismatch = next(
            (sign for sign, seen in signs.items() if seen and sign not in excused), None
        )
        self._works_in_any_session &= not (mismatch and is_new_session)
        return mismatch

    def excuse(self, mismatch: Mismatch) -> None:
        """Take a sign for the site's usual way. A page with no rows is always looked into."""
        if mismatch is not Mismatch.NO_ROWS:
            self._excused.add(mismatch)

    def _next_request(self, response: Response, reading: Reading) -> Request:
        for pager in self._pagers:
            if request := pager.next_request(response, reading):
                self.pager = pager
                return request
        raise FormError("only a script can reach the next page")


def _stated(reading: Reading) -> int | None:
    total = reading.total
    return total.number if total and total.precision is Precision.STATED else None


def _fingerprint(reading: Reading) -> int:
    return hash(tuple(c for row in reading.rows for c in row.cells.values() if "://" not in c))


def _is_telling(typed: Sequence[str]) -> bool:
    return any(len(text) >= _TELLING_LENGTH for text in typed)


def _holds(url: str, typed: Sequence[str]) -> bool:
    address = unquote_plus(url).casefold()
    return all(word in address for text in typed for word in words(text.casefold()))
