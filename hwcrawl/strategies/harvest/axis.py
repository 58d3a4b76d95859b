"""A range attribute within a part, as a finite line of ticks that rise in the order of a sweep.

Where the form sets no bound, a far tick stands for one, and a window that touches it is asked with
that end left open if the form allows. When results come in falling order the ticks are negated.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hwcrawl.query import Attribute, Query, Span
from hwcrawl.strategies.harvest.forecast import Ticks
from hwcrawl.strategies.harvest.observations import Observations, ends
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.listing import Listing, Rows

FAR_DATES = Span(date(1000, 1, 1).toordinal(), date(9999, 12, 30).toordinal())
FIRST_SAFE_DATE = date(1753, 1, 1).toordinal()
"""SQL Server's `datetime` takes no earlier one."""
SAMPLE, FEW_TICKS = 1000, 8
"""The most records to take a median from, which bounds the time, and the fewest worth it."""
FAR_SMALL = 2**31 - 2
"""A far end that fits a 32-bit column, with a tick to spare."""
FAR_LARGE = 10**15
"""A far end for larger numbers, which a float still holds exactly."""


class Window(NamedTuple):
    """The ticks from `start` up to but not including `stop`."""

    start: float
    stop: float


class Axis:
    def __init__(self, observed: Observations, part: Part, attribute: Attribute) -> None:
        self.part = part
        self.attribute = attribute
        self._observed = observed
        self._column = observed.records.ranges[attribute.name]
        self._sign = observed.filters.orders.get(attribute.name, 1)
        self._step = 0 if attribute.continuous else 1
        self._may_open = attribute.open_ended and attribute.max_width is None
        wanted = part.query.get(attribute.name)
        self._wanted = wanted if isinstance(wanted, Span) else Span()
        lows, highs = zip(ends(self._wanted), ends(attribute.bounds), strict=True)
        low, high, far = max(lows), min(highs), ends(self._far)
        self._low = min(far[0], high - 1) if math.isinf(low) else low
        self._high = max(far[1], low + 1) if math.isinf(high) else high
        self.whole = self._window(Span())
        self._is_far = (math.isinf(low), math.isinf(high))[:: self._sign]
        self.widest = max(1, (attribute.max_width or math.inf) - 1 + self._step)

    @property
    def _far(self) -> Span:
        if self.attribute.is_date:
            return FAR_DATES
        is_large = self._may_open or self._column.largest > FAR_SMALL // 100
        return Span(-FAR_LARGE, FAR_LARGE) if is_large else Span(-FAR_SMALL, FAR_SMALL)

    def _window(self, span: Span) -> Window:
        low, high = ends(span)
        low, high = sorted((self._sign * max(low, self._low), self._sign * min(high, self._high)))
        return Window(low, high + self._step)

    def span(self, window: Window) -> Span:
        low, high = sorted((self._sign * window.start, self._sign * (window.stop - self._step)))
        is_open_below = self._may_open and low <= self._low and self._wanted.low is None
        is_open_above = self._may_open and high >= self._high and self._wanted.high is None
        return Span(None if is_open_below else int(low), None if is_open_above else int(high))

    def query(self, window: Window) -> Query:
        return self.part.query.where(self.attribute.name, self.span(window))

    def listing(self, window: Window) -> Listing:
        return self._observed.listing(self.query(window))

    def ticks(self, rows: Rows) -> Ticks:
        return self._sign * self._column.ticks(rows)

    def sorted_ticks(self, rows: Rows) -> Ticks:
        ticks = self.ticks(rows)
        return np.sort(ticks[~np.isnan(ticks)])

    @property
    def is_partition(self) -> bool:
        """Whether the windows hold every match of the part, and keep identical rows apart."""
        return self.attribute.shown and self.query(self.whole) == self.part.query

    def is_far(self, tick: float) -> bool:
        """Whether `tick` is a made-up end, where the form sets no bound."""
        return (True, tick) in zip(self._is_far, self.whole, strict=True)

    @property
    def is_boundless(self) -> bool:
        """Whether windows of the greatest width would never reach an end."""
        return self.attribute.max_width is not None and any(self._is_far)

    @property
    def first_usual_tick(self) -> float:
        """The edge between the values that any site takes, and negative numbers or ancient days."""
        least = FIRST_SAFE_DATE if self.attribute.is_date else 0
        return self._window(Span(least, None))[self._sign < 0]

    @property
    def safe_ticks(self) -> list[float]:
        """Where to cut off a far low end that must be spelt out, since the site may refuse it."""
        is_spelt_out = self._is_far[self._sign < 0] and not self._may_open
        is_inside = self.whole.start < self.first_usual_tick < self.whole.stop
        return [self.first_usual_tick] if is_spelt_out and is_inside else []

    def windows(
        self, ticks: Ticks, cuts: Sequence[float], stretch: Window, most: int
    ) -> list[Window]:
        """Adjoining windows that the form takes, around records with these sorted `ticks`.

        They are `stretch` cut at `cuts`, unless the form limits their width. Then they are as wide
        as it allows, or there are none if that takes over `most`.
        """
        start, stop = self.whole
        if not len(ticks):
            cuts = [self.middle(self.whole)]
        elif stop - start > self.widest:
            # A cap on a sorted list hides the records just past those held.
            start, stop = max(start, ticks[0] - self.widest), min(stop, ticks[-1] + self.widest + 1)
            if (stop - start) / self.widest > most:
                return []
            cuts = np.arange(start, stop, self.widest).tolist()
        else:
            start, stop = stretch
        edges = [start, *(cut for cut in cuts if start < cut < stop), stop]
        return [Window(*pair) for pair in pairwise(edges)]

    def safe_stretch(self, ticks: Ticks) -> Window:
        """The whole axis, less a far end that the site may refuse and that has none of `ticks`."""
        below = (tick for tick in self.safe_ticks if (tick <= ticks).all())
        above = (tick for tick in self.safe_ticks if (tick > ticks).all())
        return Window(next(below, self.whole.start), next(above, self.whole.stop))

    def asked(self) -> list[Window]:
        """The narrower windows that have been asked, by start and then widest first."""
        spans = self._observed.terms_asked(self.part.query, self.attribute.name)
        windows = {self._window(span): span for span in spans if isinstance(span, Span)}
        usable = (w for w, span in windows.items() if w != self.whole and self.span(w) == span)
        return sorted(usable, key=lambda window: (window.start, -window.stop))

    def middle(self, window: Window) -> float:
        """A tick at which to halve `window` in search of records.

        It is the median of those that other parts have there. Failing that, it is the middle on a
        logarithmic scale around zero (for dates, around 2020), where most values lie.
        """
        ticks: Ticks = np.empty(0)
        if self.part.above is not None:
            rows = self._observed.records.rows
            ticks = self.sorted_ticks(rows[:: len(rows) // SAMPLE + 1])
        inside = ticks[(window.start < ticks) & (ticks < window.stop)]
        if len(inside) >= FEW_TICKS:
            return float(inside[len(inside) // 2])
        usual = self._sign * date(2020, 1, 1).toordinal() if self.attribute.is_date else 0
        scaled = sum(math.asinh(end - usual) for end in window) / 2
        return min(max(usual + round(math.sinh(scaled)), window.start + 1), window.stop - 1)


class RecordsAhead:
    """The part's held records that a sweep has yet to pass, sorted by tick."""

    def __init__(self, axis: Axis) -> None:
        self._ticks: Ticks = np.empty(0)
        self._rows: Rows = np.empty(0, np.int32)
        self._axis = axis
        self._looked = 0

    def ticks(self, window: Window) -> Ticks:
        """The ticks in `window`. Those before it are forgotten."""
        passed = self._ticks.searchsorted(window.start)
        self._ticks, self._rows = self._ticks[passed:], self._rows[passed:]
        if len(new := self._axis.part.rows[self._looked :]):
            self._looked += len(new)
            self._insert(new, window.start)
        return self._ticks[: self._ticks.searchsorted(window.stop)]

    def part(self, window: Window) -> Part:
        count, axis = len(self.ticks(window)), self._axis
        return axis.part.where(axis.attribute.name, axis.span(window), self._rows[:count])

    def _insert(self, rows: Rows, start: float) -> None:
        ticks = self._axis.ticks(rows)
        order = np.argsort(ticks)
        order = order[ticks[order] >= start]
        places = self._ticks.searchsorted(ticks[order])
        self._ticks = np.insert(self._ticks, places, ticks[order])
        self._rows = np.insert(self._rows, places, rows[order])
