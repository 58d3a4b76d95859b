"""What the pages of one query have shown, whatever order they came in."""

from __future__ import annotations

from array import array
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hwcrawl.query import Acceptance, Answer, Precision, Total, stated

Rows = NDArray[np.int32]
"""Records, by the numbers that their holder gave them."""
BARREN_PAGES = 3
"""Some pagers never end. A listing is taken to end after this many pages with nothing new.

One or two may only be pages that failed to fill.
"""


class LaterPage(NamedTuple):
    rows: list[int]
    more: bool


class Listing:
    def __init__(self) -> None:
        self.pages = 0
        """How many pages have been read, from the first on."""
        self.size = 0
        """The rows that they served, without the repeats of promoted rows or of whole pages."""
        self.total: Total | None = None
        self.overflow = False
        self.ended = False
        self.steady = True
        """False once rows have moved between pages or a page was blank, so some may be unseen."""
        self.moved = False
        """Whether the stated total changed from page to page."""
        self.promoted: list[int] = []
        """The rows that head both of the first two pages, as sponsored results do."""
        self._rows = array("i")
        self._distinct: set[int] | None = None
        """The same rows as a set, kept only while later pages are being read."""
        self._first = self._previous = array("i")
        self._barren = 0
        self._early: dict[int, tuple[Answer, list[int]]] = {}
        """By number, the pages that came before their turn, or that failed."""

    @property
    def rows(self) -> Rows:
        """The distinct rows, in the site's order."""
        return np.array(self._rows, np.int32)

    def rows_from(self, start: int) -> Rows:
        return np.array(self._rows[start:], np.int32)

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def stated(self) -> int | None:
        return stated(self.total)

    @property
    def admits_cut(self) -> bool:
        """Whether the site said that there are more matches: in words, or by a total like 200+."""
        if self.total and self.total.precision is Precision.AT_LEAST:
            return self.overflow or self.total.number >= self.size
        return self.overflow

    @property
    def trouble(self) -> Acceptance | None:
        """Why the next page cannot be had, if it was asked in vain."""
        if self.ended or self.pages not in self._early:
            return None
        answer, _ = self._early[self.pages]
        return None if answer.acceptance is Acceptance.ACCEPTED else answer.acceptance

    @property
    def is_open(self) -> bool:
        return not self.ended and not self.trouble

    @property
    def ends_blank(self) -> bool:
        """Whether the last page read, though promised, brought nothing new."""
        return self.pages > 1 and self._barren > 0

    def has(self, page: int) -> bool:
        return page < self.pages or page in self._early

    def later_page(self, page: int) -> LaterPage | None:
        """A page that was answered ahead of those before it."""
        if page not in self._early:
            return None
        answer, rows = self._early[page]
        return LaterPage(rows, answer.more)

    def add(self, answer: Answer, rows: list[int]) -> None:
        if answer.ask.page >= self.pages:
            self._early[answer.ask.page] = replace(answer, records=()), rows
        while self.is_open and self.pages in self._early:
            self._read(*self._early.pop(self.pages))

    def _read(self, answer: Answer, rows: list[int]) -> None:
        page = array("i", rows)
        is_loop = bool(page) and page in (self._first, self._previous)
        self.overflow |= answer.overflow
        if page or not self.pages:
            self._note_total(answer.total)
        if not is_loop:
            self._note_rows(rows)
        self._first = self._first or page
        self._previous = page
        self.pages += 1
        self.ended = is_loop or not answer.more or self._barren == BARREN_PAGES
        if self.ended:
            self._distinct = None
            is_short_of_total = (self.stated or 0) > self.size
            if self._barren and is_short_of_total:
                self.steady = False

    def _note_total(self, total: Total | None) -> None:
        if total and self.stated is None:
            self.total = total
        elif total and self.total and total.precision is Precision.STATED:
            self.moved |= total != self.total
            self.total = max(total, self.total)

    def _note_rows(self, rows: list[int]) -> None:
        new = list(dict.fromkeys(rows))
        if self.pages:
            self._distinct = self._distinct or set(self._rows)
            new = [row for row in new if row not in self._distinct]
            self._distinct.update(new)
        if self.pages == 1:
            pairs = takewhile(lambda pair: pair[0] == pair[1], zip(rows, self._first, strict=False))
            self.promoted = [row for row, _ in pairs]
        pinned = len(self.promoted) if rows[: len(self.promoted)] == self.promoted else 0
        # A promoted row may come once more, in its own place.
        expected = set(rows).difference(self.promoted)
        has_repeats = len(new) != len(expected)
        follows_blank_page = bool(new and self._barren)
        if has_repeats or follows_blank_page:
            self.steady = False
        self._barren = 0 if new else self._barren + 1
        self.size += len(rows) - pinned
        self._rows.extend(new)
