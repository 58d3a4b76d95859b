"""Chooses a sweep's next window.

The *cursor* is the first tick that the sweep has not passed. A window that proved too wide is
remembered, because its count and its first page tell how the records ahead are spread. The forecast
aims by those. Where it has nothing to go on, or keeps failing, the window is halved instead. Where
a few unseen records lie among many held ones, windows are made wide, and their counts locate them.
"""

from __future__ import annotations

import math
from bisect import insort
from typing import NamedTuple

from hwcrawl.query import ESTIMATE_ERROR, Span
from hwcrawl.strategies.harvest.axis import Axis, RecordsAhead, Window
from hwcrawl.strategies.harvest.forecast import Stretch, Ticks, WindowForecast
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.reading import is_cheaper_to_count
from hwcrawl.strategies.harvest.table import Part

RETRIES = 3
"""After so many overflows from one cursor the window is at least halved, which bounds the waste."""
FIRST_GUESS = 1.3
"""The size of an uncounted overflow, in caps. It doubles with each further one from one cursor.

A window is aimed just under the cap, so one that overflows seldom does so by much.
"""
GUESS_DOUBT = 0.02
"""The relative variance of that guess. Tuned."""
FEW_SEEN = 4
"""The fewest sampled ticks whose median is worth halving by."""
FAR_WINDOWS = 8
"""How many windows a segment keeps for itself when it shares a stretch that has no known end."""
OVERFLOW_WASTE = 0.7
"""What an overflow costs, in requests: a first page, less what its count and sample are worth."""


class WideWindow(NamedTuple):
    """A window that had too many records to read, and is now being read in narrower ones."""

    window: Window
    passed_before: int
    """How many records the sweep had passed at its start."""
    records: float
    """Its count, or else a guess."""
    is_counted: bool
    sample: Ticks
    """The sorted ticks of those of its records that were held when it overflowed."""

    @property
    def is_unmeasured(self) -> bool:
        """Whether all that is known of it is that it holds too many."""
        return not (self.is_counted or len(self.sample))

    def remaining(self, cursor: float, passed_in_all: int) -> Stretch:
        """What is left of it from the cursor on."""
        stop, passed = self.window.stop, passed_in_all - self.passed_before
        if self.is_counted or cursor == self.window.start:
            doubt = 0 if self.is_counted else GUESS_DOUBT
            return Stretch(stop, max(0, self.records - passed), doubt)
        if not len(self.sample):
            return Stretch(stop, None)
        # The share of the sample among the records passed tells how many the rest stands for.
        sampled = int(self.sample.searchsorted(cursor))
        ratio = (passed + 2 * self.records / len(self.sample)) / (sampled + 2)
        return Stretch(stop, (len(self.sample) - sampled + 0.5) * ratio, 1 / (sampled + 2))


class WindowChooser:
    def __init__(self, observed: Observations, axis: Axis, cursor: float) -> None:
        self.cursor = cursor
        self.last_size: int | None = None
        """The records in the window passed last."""
        self._forecast = WindowForecast()
        self._observed, self._limits, self._axis = observed, observed.limits, axis
        self._ahead = RecordsAhead(axis)
        self._passed = 0
        self._wide_windows: list[WideWindow] = []
        """Those that the cursor is inside, narrowest first."""

    def note_count(self, records: int | None) -> None:
        """Learn from how many records the window last chosen turned out to have."""
        self._forecast.counted(records)

    def held_before(self, stop: float) -> Ticks:
        return self._ahead.ticks(Window(self.cursor, stop))

    def part(self, window: Window) -> Part:
        return self._ahead.part(window)

    @property
    def overflowed_here(self) -> list[WideWindow]:
        """The windows from the cursor that were too wide, narrowest first."""
        return [wide for wide in self._wide_windows if wide.window.start == self.cursor]

    def advance(self, stop: float, records: int | None = None) -> None:
        """Pass the ticks before `stop`, which have so many `records`: by default, those held."""
        held, start = self.held_before(stop), self.cursor
        records = len(held) if records is None else records
        if not self._passed and (len(held) or self._axis.is_far(start)):
            # The empty ticks before the first record say nothing of the density after it.
            start = held[0] if len(held) else stop
            self._forecast.forget_density()
        if start < stop:
            self._forecast.note_passed(stop - start, records, held)
        self.cursor, self.last_size = stop, records
        self._passed += records
        # Of wide windows with the same end, the latest is the most informative.
        latest = {wide.window.stop: wide for wide in self._wide_windows if wide.window.stop > stop}
        kept = list(latest.values())
        inner = [wide for wide in kept[:-1] if not self._is_accounted_for(wide)]
        self._wide_windows = inner + kept[-1:]

    def _passed_in(self, wide: WideWindow) -> int:
        return self._passed - wide.passed_before

    def _is_accounted_for(self, wide: WideWindow) -> bool:
        """Whether the records passed are enough to explain why it overflowed."""
        return wide.is_unmeasured and self._passed_in(wide) > self._room / 2

    def note_too_wide(self, window: Window, part: Part) -> None:
        listing, sample = self._observed.listing(part.query), self.held_before(window.stop)
        self._notice_ceiling(window, self._limits.count(listing))
        count = self._limits.estimate(listing)
        if part is self._axis.part:
            with_value = (len(sample) + 1) / (len(part) + 1) if self._axis.attribute.shown else 1
            records = self._observed.size(part) * with_value
        elif count is None:
            records = (
                max(self._room, len(sample)) * FIRST_GUESS * 2 ** min(30, len(self.overflowed_here))
            )
        else:
            records = max(count, self._room + 1) if self._limits.overflows(listing) else count
        if count is None and not len(listing):  # Records held from elsewhere are no sample of it.
            sample = sample[:0]
        wide = WideWindow(window, self._passed, records, count is not None, sample)
        insort(self._wide_windows, wide, key=lambda other: other.window.stop)

    def _notice_ceiling(self, window: Window, count: int | None) -> None:
        """If a count stays the same after records were passed, the site stops counting there."""
        if self._axis.attribute.continuous or count != self._limits.largest_total:
            return
        for wide in self._wide_windows:
            is_around = wide.is_counted and wide.window.stop >= window.stop
            if is_around and wide.records == count and self._passed_in(wide) > 0:
                self._limits.note_exceeded(count)
                return

    def explained(self) -> float | None:
        """The end of a wide window whose count is now held, so that the sweep can skip to it."""
        if self._axis.attribute.continuous:
            return None
        for wide in self._wide_windows:
            count = self._limits.firm_count(self._axis.listing(wide.window))
            if count == self._passed_in(wide) + len(self.held_before(wide.window.stop)):
                return wide.window.stop
        return None

    def halfway(self, stop: float) -> tuple[float, float]:
        """A tick that about halves the records before `stop`, and how many windows they fill.

        It goes by the sample of a window that holds them all, or else by the density so far.
        """
        cursor, most = self.cursor, math.inf
        if around := next((wide for wide in self._wide_windows if wide.window.stop >= stop), None):
            most = (around.remaining(cursor, self._passed).records or 0) / self._room
            first, last = around.sample.searchsorted([cursor, stop])
            if last - first >= FEW_SEEN:
                middle = float(around.sample[(first + last) // 2])
                return middle, most * (last - first) / (len(around.sample) - first)
        width = self._forecast.width_of(self._room)
        if not 1 / 4 <= width < math.inf:
            return cursor, 0
        if self._axis.is_far(stop):
            return cursor + FAR_WINDOWS * width // 1, min(most, 2 * FAR_WINDOWS)
        return cursor + (stop - cursor) // 2, min(most, (stop - cursor) / width)

    def next_stop(self, most: float, wants_rest: bool) -> float:
        """Where the next window should end: at `most` or sooner."""
        axis, cursor, overflowed = self._axis, self.cursor, self.overflowed_here
        if not overflowed and (wants_rest or self._should_ask_rest(most)):
            if axis.span(Window(cursor, most)) != Span():
                return most
            held = self.held_before(most)
            return max(cursor + 1, float(held[0])) if len(held) else axis.middle(axis.whole)
        stop = self._forecast_stop(most)
        inner = Window(cursor, self._wide_windows[0].window.stop if self._wide_windows else most)
        # After an empty window, the density is no guide to records that lie somewhere ahead.
        sees_nothing = self.last_size == 0 and not len(self.held_before(inner.stop))
        is_lost = sees_nothing and self._is_crowded
        would_overflow = stop is not None and self._is_still_full and stop >= inner.stop
        if stop is None or is_lost or would_overflow:
            stop = axis.middle(inner)
        if overflowed:
            too_wide = overflowed[0].window
            is_near = stop - cursor > 0.8 * (too_wide.stop - cursor)
            is_unmeasured = overflowed[0].is_unmeasured or axis.is_far(too_wide.stop)
            if len(overflowed) > RETRIES or (is_near and is_unmeasured):
                stop = min(stop, axis.middle(too_wide))
            stop = min(stop, too_wide.stop - 1)
        return max(cursor + 1, min(stop, most))

    @property
    def _room(self) -> float:
        limits = self._limits
        return limits.room if limits.room < math.inf else max(limits.longest, limits.page_size)

    @property
    def _is_still_full(self) -> bool:
        """Whether only empty windows have been taken from the narrowest that overflowed."""
        if self.last_size != 0 or not self._wide_windows:
            return False
        return self._passed_in(self._wide_windows[0]) == 0

    @property
    def _is_crowded(self) -> bool:
        """Whether a window that overflowed still holds more than fits."""
        if not self._wide_windows or (inner := self._wide_windows[0]).window == self._axis.whole:
            return False
        is_estimate = inner.is_counted and not self._limits.has_counts
        left = inner.records / (ESTIMATE_ERROR if is_estimate else 1) - self._passed_in(inner)
        return left > self._limits.room and not self._is_accounted_for(inner)

    def _should_ask_rest(self, stop: float) -> bool:
        """Whether to ask for all that is left: to learn its size, or because it may well fit."""
        limits = self._limits
        if not self._wide_windows:
            return limits.has_totals or not self._passed or math.isinf(limits.room)
        is_sparse = self.last_size is not None and self.last_size < limits.room / 4
        is_hopeless = self._is_crowded or self._is_still_full
        return is_sparse and not len(self.held_before(stop)) and not is_hopeless

    def _refutes_density(self, wide: WideWindow) -> bool:
        """Whether its overflow is a reason to stop trusting the density so far."""
        width = wide.window.stop - self.cursor
        return not wide.is_unmeasured or width < 2 * self._forecast.width_of(self._room)

    def _target_size(self, stretches: list[Stretch]) -> float:
        """How many matches the next window should have at most."""
        size = self._room
        if stretches and self._wide_windows[0].is_counted and (records := stretches[0].records):
            unseen = records - len(self.held_before(stretches[0].stop))
            if is_cheaper_to_count(self._observed, unseen, records):
                size = records / (unseen + 1)
        for wide in self.overflowed_here:
            if wide.records <= size:
                size = wide.records / 2
        return size

    def _forecast_stop(self, most: float) -> float | None:
        limits, is_far = self._limits, self._axis.is_far
        stretches = [wide.remaining(self.cursor, self._passed) for wide in self._wide_windows]
        size = self._target_size(stretches)
        pages = size / limits.page_size
        # A window that fits wastes a whole request if it has one page, and else half its last.
        risk = (OVERFLOW_WASTE if limits.warns else pages) / (1 if pages <= 1 else 0.5)
        stretches.append(Stretch(most, None))
        return self._forecast.stop(
            -math.inf if is_far(self.cursor) else self.cursor,
            self.held_before(math.inf),
            [ahead._replace(stop=math.inf) if is_far(ahead.stop) else ahead for ahead in stretches],
            size,
            risk,
            is_retry=any(map(self._refutes_density, self.overflowed_here)),
        )
