"""How far a range window should reach to be nearly full without overflowing.

Two things tell how many records a window holds. The *density* of the windows just read tends to go
on, unless the records follow a `cycle`, which then takes its place. And a wider window that
overflowed left a count and a *sample* of its records, so the rest lie about where the sample does.
The two guesses are blended by inverse variance, each one's error being learned as the sweep goes,
and the window that promises most records for its waste is chosen.
The weights and limits in these formulas are tuned.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hwcrawl.strategies.harvest.cycle import Cycle

Ticks = NDArray[np.float64]
MEMORIES = np.array([0.1, 0.5, 0.75, 0.9, 0.97])
"""The weight that the past keeps when a window is added, in each of several moving averages."""
LEARNING_RATE = 0.1
UNKNOWN = 1e12
"""The variance of a guess that says nothing."""
EVEN_SPREAD = 8
"""With no sample, an even spread is trusted as much as a sample of this size."""
CYCLE_MARGIN = 2
"""A cycle must err this many times less than the density, since clusters can pass for one."""
WIDTHS = np.geomspace(1 / 8, 4, 64)
"""The widths of window that are compared, as multiples of a first guess."""


class Stretch(NamedTuple):
    """The ticks before `stop`, and about how many records they hold from the cursor on."""

    stop: float
    records: float | None
    doubt: float = 0
    """The relative variance of `records`."""


class Prediction(NamedTuple):
    mean: Ticks
    variance: Ticks


class Promise(NamedTuple):
    """What each guess said of the window last chosen."""

    by_density: float
    by_cycle: float
    by_sample: float
    sample_variance: float


class Density:
    """Records per tick: a blend of moving averages, each weighted by how well it has predicted.

    Evenly spread data favours a long memory, and data that comes in waves a short one.
    """

    def __init__(self) -> None:
        self.value = 0.0
        """Zero until a window has been passed."""
        self.error = 0.08
        """Its relative variance, beyond that of chance."""
        self._records, self._widths, self._losses = np.zeros((3, len(MEMORIES)))

    def add(self, width: float, records: int) -> None:
        if self.value:
            expected = self._rivals * width
            misses = (expected - records) ** 2 / (expected + records + 1)
            self._losses = self._losses * 0.95 + misses / (1 + self.error * records)
        self._records = self._records * MEMORIES + records
        self._widths = self._widths * MEMORIES + width
        weights = np.exp(self._losses.min() - self._losses)
        self.value = float(self._rivals @ weights / weights.sum())

    @property
    def _rivals(self) -> Ticks:
        return np.asarray((self._records + 0.5) / self._widths)


class WindowForecast:
    def __init__(self) -> None:
        self.density = Density()
        self._sample_error = 1.0
        """The sample's variance over that of a random one. Rankings are seldom random."""
        self._cycle = Cycle()
        self._cycle_error = 3.0
        """Its variance over its mean. It starts about as high as the density's."""
        self._promised: Promise | None = None

    def note_passed(self, width: float, records: int, ticks: Ticks) -> None:
        self.density.add(width, records)
        self._cycle.add(width, ticks)

    def forget_density(self) -> None:
        self.density = Density()

    def width_of(self, records: float) -> float:
        """How many ticks hold so many records, at the density so far."""
        return records / self.density.value if self.density.value else math.inf

    def counted(self, records: int | None) -> None:
        """Learn from how many records the window last chosen turned out to have."""
        if self._promised and records is not None:
            by_density, by_cycle, by_sample, variance = self._promised
            if by_density and by_density + records > 5:
                error = ((records - by_density) ** 2 - by_density) / (by_density + 1) ** 2
                self.density.error += LEARNING_RATE * (min(error, 3) - self.density.error)
            if not math.isnan(by_cycle):
                error = (records - by_cycle) ** 2 / (by_cycle + 1)
                self._cycle_error += LEARNING_RATE * (min(error, 30) - self._cycle_error)
            if variance < UNKNOWN:
                error = (records - by_sample) ** 2 / variance
                self._sample_error += LEARNING_RATE * (min(error, 30) - self._sample_error)
        self._promised = None

    def stop(
        self,
        cursor: float,
        ahead: Ticks,
        stretches: Sequence[Stretch],
        room: float,
        risk: float,
        is_retry: bool,
    ) -> float | None:
        """The first tick after the best window, or None if there is nothing to go by.

        `ahead` are the ticks of the records held, and `stretches` go from narrowest to widest.
        `risk` is what an overflow wastes, over what a window that fits does. `is_retry` says that
        the density has just misled.
        """
        # Stretches that fit whole are taken whole. The window ends within the next one.
        start, passed = cursor, 0.0
        for stretch in stretches:
            if stretch.records is None or stretch.records > room:
                break
            start, passed = stretch.stop, stretch.records
        if start >= stretch.stop:
            return start
        seen = ahead[ahead.searchsorted(start) : ahead.searchsorted(stretch.stop)]
        if math.isinf(start) and len(seen):
            start = seen[0]
        records = None if stretch.records is None else max(stretch.records - passed, len(seen))
        stops = self._candidates(start, stretch.stop, seen, records, room - passed)
        stops = stops[stops > cursor]
        if not len(stops):
            return None
        density = self._by_density(stops - start, is_retry and stretch.records is not None)
        by_cycle = self._cycle.expected(start, stops)
        past = self._better_of(density, by_cycle, room)
        sample = _by_sample(start, stops, seen, stretch._replace(records=records))
        weights = 1 / past.variance, 1 / (sample.variance * max(self._sample_error, 0.5))
        mean = (past.mean * weights[0] + sample.mean * weights[1]) / sum(weights)
        mean = passed + np.maximum(mean, seen.searchsorted(stops))
        spread = np.sqrt(1 / sum(weights) + stretch.doubt * passed**2)
        # A logistic curve with a slope of 1.7 is close to the normal distribution.
        fits = 1 / (1 + np.exp(np.clip(1.7 * (mean - room - 0.5) / spread, -30, 30)))
        gain = mean + np.arange(len(stops)) / 1000  # Of two empty windows, take the wider.
        best = int(np.argmax(fits * gain / (fits + risk * (1 - fits))))
        best = 0 if fits[0] < 0.1 else best
        if not passed:
            guesses = density.mean, by_cycle, sample.mean, sample.variance
            self._promised = Promise(*(guess[best] for guess in guesses))
        return float(stops[best])

    def _candidates(
        self, start: float, stop: float, seen: Ticks, records: float | None, room: float
    ) -> Ticks:
        """The ends to compare: around each guess at the width, and beside each tick seen or due."""
        widths = [room / self.density.value] if self.density.value else []
        near = seen[: int(room) + 1]
        if records:
            near = near[: int(1.5 * room * len(seen) / records) + 2]
            reach = near[-1] + 1 - start if len(near) else (stop - start) * room / records
            widths += [reach / 2] if math.isfinite(reach) else []
        if not widths or math.isinf(start):
            return np.empty(0)
        due = [ticks[: 2 * int(room)] for ticks in self._cycle.earlier(start)[:1]]
        stops = np.concatenate([start + np.outer(widths, WIDTHS).ravel(), near, near + 1, *due])
        stops = np.unique(np.round(np.append(stops, [start, start + 1])))
        return stops[stops < stop] if records else np.unique(np.minimum(stops, stop))

    def _better_of(self, density: Prediction, by_cycle: Ticks, room: float) -> Prediction:
        """The cycle's guess where it has one, if it has lately erred much less on a full window."""
        errs_less = CYCLE_MARGIN * self._cycle_error < 1 + max(self.density.error, 0) * room
        is_used = errs_less & ~np.isnan(by_cycle)
        variance = max(self._cycle_error, 0.05) * (by_cycle + 1)
        return Prediction(
            np.where(is_used, by_cycle, density.mean), np.where(is_used, variance, density.variance)
        )

    def _by_density(self, widths: Ticks, is_refuted: bool) -> Prediction:
        if is_refuted or not self.density.value:
            return Prediction(np.zeros_like(widths), np.full_like(widths, UNKNOWN))
        mean = widths * self.density.value
        return Prediction(mean, max(self.density.error, 0.001) * mean**2 + mean + 0.01)


def _by_sample(start: float, stops: Ticks, seen: Ticks, stretch: Stretch) -> Prediction:
    """Expects equally many unseen records in each gap between seen ones (a beta-binomial)."""
    if stretch.records is None or (math.isinf(stretch.stop) and not len(seen)):
        return Prediction(np.zeros_like(stops), np.full_like(stops, UNKNOWN))
    near = seen[: seen.searchsorted(stops[-1]) + 1]
    marks = np.concatenate([[start], near + 0.5, [stretch.stop]])
    share = np.interp(stops, marks, np.arange(len(marks))) / (len(seen) + 1)
    unseen = stretch.records - len(seen)
    mean = near.searchsorted(stops) + unseen * share
    chance = unseen * share * (1 - share) * (1 + unseen / max(len(seen) + 2, EVEN_SPREAD))
    return Prediction(mean, chance + stretch.doubt * mean**2 + 0.01)
