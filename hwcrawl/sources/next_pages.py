"""The way on from each result page, and whether the page that it brings is the next one.

A site that keeps the search in its session may answer a turn with the bare form, the first page or
another search's rows once that session is gone. None of these is marked as an error, so each reply
is compared with the page before it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import unquote_plus

from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms import FormError, read_forms
from hwcrawl.links import without_session
from hwcrawl.query import Precision
from hwcrawl.results import Link, Postback, Press, Reading
from hwcrawl.results.urls import carries
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.sessions import Place
from hwcrawl.text import words

_REMEMBERED = 256
_TELLING_LENGTH = 3
"""A shorter text may stand in an address by chance, as its page number does."""


class Doubt(Enum):
    NO_ROWS = auto()
    OTHER_TOTAL = auto()
    FIRST_PAGE = auto()
    NEW_COOKIE = auto()


@dataclass(frozen=True)
class Turn:
    """The request for the next page, and what the page that offered it was like."""

    request: Request | None
    total: int | None
    set_cookie: bool
    look: int
    came_by: Request | None
    """The turn's request that brought that page, if one did."""
    obstacle: str = ""
    """Why there is no request."""


class Turns:
    def __init__(self) -> None:
        self._turns: dict[Place, Turn] = {}
        self._under_way: dict[Place, Request | None] = {}
        self._first_pages: set[int] = set()
        self._carried: set[bool] = set()
        """Whether next links have held the text that was searched for."""
        self._excused: set[Doubt] = set()
        self._strangers_may_turn = True

    def __contains__(self, place: Place) -> bool:
        return place in self._turns

    def note(
        self, form_values: FormValues, number: int, response: Response, reading: Reading
    ) -> None:
        self._turns.pop((form_values.key, number), None)
        came_by = self._under_way.pop((form_values.key, number), None)
        if reading.next is None:
            return
        if not number:
            self._first_pages.add(_look(reading))
        if isinstance(reading.next, Link) and _is_telling(form_values.typed):
            self._carried.add(_holds(reading.next.url, form_values.typed))
        facts = _stated(reading), "Set-Cookie" in response.headers, _look(reading), came_by
        try:
            turn = Turn(_request(response, reading.next), *facts)
        except FormError as error:
            turn = Turn(None, *facts, str(error))
        self._turns[form_values.key, number] = turn
        if len(self._turns) > _REMEMBERED:
            del self._turns[next(iter(self._turns))]

    def take(self, place: Place) -> Turn | None:
        if turn := self._turns.pop(place, None):
            self._under_way[place[0], place[1] + 1] = turn.request and turn.request.copy()
        return turn

    def carries_query(self, request: Request, typed: Sequence[str]) -> bool:
        """A blank search leaves nothing to look for, so the site's other links speak for it."""
        if _is_telling(typed):
            return _holds(request.url, typed)
        worded = tuple(text for text in typed if not text.isdecimal())
        return carries(request.url, worded) or self._carried == {True}

    def may_outlive_session(self, turn: Turn, has_session: bool) -> bool:
        """Whether to try a turn with no cookies. Its total will tell if the right search came."""
        url = turn.request.url if turn.request else ""
        is_checkable = bool(turn.total) or not has_session
        return self._strangers_may_turn and is_checkable and url == without_session(url)

    def doubt(
        self, turn: Turn, response: Response, reading: Reading, *, is_stranger: bool = False
    ) -> Doubt | None:
        """A sign that this reply to `turn` does not go on from the page before."""
        signs = {
            Doubt.NO_ROWS: not (reading.rows or reading.next),
            Doubt.OTHER_TOTAL: turn.total is not None and _stated(reading) != turn.total,
            Doubt.FIRST_PAGE: _look(reading) in self._first_pages,
            Doubt.NEW_COOKIE: "Set-Cookie" in response.headers
            and not (turn.set_cookie or is_stranger),
        }
        excused = set() if is_stranger else self._excused
        doubt = next((sign for sign, seen in signs.items() if seen and sign not in excused), None)
        self._strangers_may_turn &= not (doubt and is_stranger)
        return doubt

    def excuse(self, doubt: Doubt) -> None:
        """Take a sign for the site's habit. A page with no rows is always looked into."""
        if doubt is not Doubt.NO_ROWS:
            self._excused.add(doubt)


def _request(response: Response, way: Link | Press | Postback) -> Request:
    if isinstance(way, Link):
        return Request(way.url, headers={"Referer": response.url})
    forms = read_forms(response)
    if isinstance(way, Postback):
        forms = [form for form in forms if "__VIEWSTATE" in form.hidden] or forms
    index = way.form_index if isinstance(way, Press) else 0
    if index >= len(forms):
        raise FormError("the form that leads to the next page was not found")
    form = forms[index]
    if isinstance(way, Postback):
        return form.postback(way.target, way.argument)
    if way.sends:
        return form.send_by_script(dict(way.sends))
    if not way.name or any(button.name == way.name for button in form.buttons):
        return form.request(button=form.button(way.name, way.value or None))
    return form.request({way.name: way.value}, button=None, strict=False)


def _stated(reading: Reading) -> int | None:
    total = reading.total
    return total.number if total and total.precision is Precision.STATED else None


def _look(reading: Reading) -> int:
    return hash(tuple(c for row in reading.rows for c in row.cells.values() if "://" not in c))


def _is_telling(typed: Sequence[str]) -> bool:
    return any(len(text) >= _TELLING_LENGTH for text in typed)


def _holds(url: str, typed: Sequence[str]) -> bool:
    address = unquote_plus(url).casefold()
    return all(word in address for text in typed for word in words(text.casefold()))
