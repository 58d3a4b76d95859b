"""A range attribute within a part, as ticks that rise in the order of a sweep.

When results come in falling order the ticks are negated, so a sweep always moves upwards.
"""

from __future__ import annotations

import math
from datetime import date
from typing import NamedTuple

import numpy as np

from hwcrawl.query import Attribute, Span
from hwcrawl.strategies.harvest import spans
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.harvest.forecast import Ticks
from hwcrawl.strategies.harvest.held import Part, Rows
from hwcrawl.strategies.harvest.listing import Listing


class Window(NamedTuple):
    """The ticks from `start` up to but not including `stop`."""

    start: float
    stop: float


class Axis:
    def __init__(self, facts: Facts, part: Part, attribute: Attribute) -> None:
        self.part = part
        self.attribute = attribute
        self._facts = facts
        self._sign = facts.filters.orders.get(attribute.name, 1)
        self._step = spans.step(attribute)
        self.whole = self._window(*spans.wanted(attribute, part.query))
        self.reach = self._window(*spans.reach(attribute, part.query))
        self.widest = max(1, (attribute.max_width or math.inf) - 1 + self._step)

    def _window(self, low: float, high: float) -> Window:
        low, high = sorted((self._sign * low, self._sign * high))
        return Window(low, high + self._step)

    def span(self, window: Window) -> Span:
        ends = self._sign * window.start, self._sign * (window.stop - self._step)
        return spans.to_span(*sorted(ends))

    def ticks(self, rows: Rows) -> Ticks:
        return self._sign * self._facts.held.ranges[self.attribute.name].ticks(rows)

    def listing(self, window: Window) -> Listing:
        return self._facts.listing(self.part.query.where(self.attribute.name, self.span(window)))

    def asked(self) -> list[Window]:
        """The narrower windows that have been asked, by start and then widest first."""
        terms = self._facts.terms_asked(self.part.query, self.attribute.name)
        windows = {self._window(*spans.ends(term)) for term in terms if isinstance(term, Span)}
        inside = (w for w in windows if self.whole.start <= w.start and w.stop <= self.whole.stop)
        return sorted(set(inside) - {self.whole}, key=lambda window: (window.start, -window.stop))

    def anchor(self) -> float:
        """Where to look first when no value has been seen."""
        tick = self._sign * date.today().toordinal() if self.attribute.is_date else 0
        return min(max(tick, self.reach.start), self.reach.stop)


class Ahead:
    """The part's held records that a sweep has yet to pass, sorted by tick."""

    def __init__(self, axis: Axis) -> None:
        self.ticks: Ticks = np.empty(0)
        self._rows: Rows = np.empty(0, np.int32)
        self._axis = axis
        self._looked = 0

    def move_to(self, cursor: float) -> None:
        passed = self.ticks.searchsorted(cursor)
        self.ticks, self._rows = self.ticks[passed:], self._rows[passed:]
        rows = self._axis.part.rows[self._looked :]
        self._looked += len(rows)
        ticks = self._axis.ticks(rows)
        order = np.argsort(ticks)
        order = order[ticks[order] >= cursor]
        if len(order):
            places = self.ticks.searchsorted(ticks[order])
            self.ticks = np.insert(self.ticks, places, ticks[order])
            self._rows = np.insert(self._rows, places, rows[order])

    def before(self, stop: float) -> Ticks:
        return self.ticks[: self.ticks.searchsorted(stop)]

    def part(self, window: Window) -> Part:
        axis = self._axis
        if window == axis.whole:
            return axis.part
        self.move_to(window.start)
        rows = self._rows[: self.ticks.searchsorted(window.stop)]
        return axis.part.where(axis.attribute.name, axis.span(window), rows)
