"""Where a sweep stands, what it knows of the ticks ahead, and so which window to ask next.

A window that could not be read whole is remembered, with its count, as *enclosing* the narrower
ones that follow. The forecast steers by the enclosures; where it has nothing to go on, or keeps
failing, halving takes over. When a few unseen records hide among held ones, the windows are made
wide enough to find them by their counts.
"""

from __future__ import annotations

import math
from bisect import insort
from typing import NamedTuple

from hwcrawl.query import ESTIMATE_ERROR, Span
from hwcrawl.strategies.harvest.axis import Ahead, Axis, Window
from hwcrawl.strategies.harvest.forecast import Density, Stretch, Ticks, WindowForecast
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.reading import is_needle
from hwcrawl.strategies.harvest.table import Part

RETRIES = 3
"""Overflows from one cursor after which the window is at least halved."""
FIRST_GUESS = 1.3
"""An uncounted overflow, in caps. It doubles with each further one from the same cursor."""
FEW_SEEN = 4
FAR_WINDOWS = 8
"""How many windows to keep of a stretch that has no end in sight."""
GUESS_DOUBT = 0.02
OVERFLOW_WASTE = 0.7
"""In requests: a first page, less what its count and sample are worth."""


class Enclosure(NamedTuple):
    window: Window
    tally: int
    """How many records the sweep had passed at its start."""
    records: float
    """Its count, or else a guess."""
    is_counted: bool
    sample: Ticks

    @property
    def is_blind(self) -> bool:
        """Whether all that is known of it is that it holds too many."""
        return not (self.is_counted or len(self.sample))

    def remaining(self, cursor: float, tally: int) -> Stretch:
        stop, passed = self.window.stop, tally - self.tally
        if self.is_counted or cursor == self.window.start:
            doubt = 0 if self.is_counted else GUESS_DOUBT
            return Stretch(stop, max(0, self.records - passed), doubt)
        if not len(self.sample):
            return Stretch(stop, None)
        # The share of the sample among the records passed tells how many the rest stands for.
        sampled = int(self.sample.searchsorted(cursor))
        ratio = (passed + 2 * self.records / len(self.sample)) / (sampled + 2)
        return Stretch(stop, (len(self.sample) - sampled + 0.5) * ratio, 1 / (sampled + 2))


class Steering:
    def __init__(self, observed: Observations, axis: Axis, cursor: float) -> None:
        self.cursor = cursor
        self.last_size: int | None = None
        self.forecast = WindowForecast()
        self._observed, self._limits, self._axis = observed, observed.limits, axis
        self._ahead = Ahead(axis)
        self._tally = 0
        self._enclosures: list[Enclosure] = []

    def held_before(self, stop: float) -> Ticks:
        return self._ahead.ticks(Window(self.cursor, stop))

    def part(self, window: Window) -> Part:
        return self._ahead.part(window)

    @property
    def refuted(self) -> list[Enclosure]:
        """The windows from the cursor that were too wide, narrowest first."""
        return [each for each in self._enclosures if each.window.start == self.cursor]

    def advance(self, stop: float, records: int | None = None) -> None:
        """Pass the ticks before `stop`, which have so many `records`: by default, those held."""
        held, start = self.held_before(stop), self.cursor
        records = len(held) if records is None else records
        if not self._tally and (len(held) or self._axis.is_far(start)):
            # The empty ticks before the first record say nothing of the density after it.
            start = held[0] if len(held) else stop
            self.forecast.density = Density()
        if start < stop:
            self.forecast.density.add(stop - start, records)
        self.cursor, self.last_size = stop, records
        self._tally += records
        # Of enclosures with one end, the latest knows most.
        latest = {each.window.stop: each for each in self._enclosures if each.window.stop > stop}
        kept = list(latest.values())
        self._enclosures = [each for each in kept[:-1] if not self._is_spent(each)] + kept[-1:]

    def _is_spent(self, enclosure: Enclosure) -> bool:
        """Whether the records passed are enough to explain why it overflowed."""
        return enclosure.is_blind and self._tally - enclosure.tally > self._room / 2

    def enclose(self, window: Window, part: Part) -> None:
        listing, sample = self._observed.listing(part.query), self.held_before(window.stop)
        self._notice_ceiling(window, self._limits.count(listing))
        count = self._limits.estimate(listing)
        if part is self._axis.part:
            with_value = (len(sample) + 1) / (len(part) + 1) if self._axis.attribute.shown else 1
            records = self._observed.size(part) * with_value
        elif count is None:
            records = max(self._room, len(sample)) * FIRST_GUESS * 2 ** min(30, len(self.refuted))
        else:
            records = max(count, self._room + 1) if self._limits.overflows(listing) else count
        if count is None and not len(listing):  # Records held from elsewhere are no sample of it.
            sample = sample[:0]
        enclosure = Enclosure(window, self._tally, records, count is not None, sample)
        insort(self._enclosures, enclosure, key=lambda each: each.window.stop)

    def _notice_ceiling(self, window: Window, count: int | None) -> None:
        """A count that stays the same after records were passed is where the site stops."""
        if self._axis.attribute.continuous or count != self._limits.largest_total:
            return
        around = (e for e in self._enclosures if e.is_counted and e.window.stop >= window.stop)
        if any(each.records == count and each.tally < self._tally for each in around):
            self._limits.doubt(count)

    def explained(self) -> float | None:
        """The end of an enclosure whose count leaves no unseen record."""
        if self._axis.attribute.continuous:
            return None
        for window, tally, *_ in self._enclosures:
            count = self._limits.firm_count(self._axis.listing(window))
            if count == self._tally - tally + len(self.held_before(window.stop)):
                return window.stop
        return None

    def halfway(self, stop: float) -> tuple[float, float]:
        """A tick that about halves the records before `stop`, and how many windows they fill.

        A sample of a window that holds them all tells best; failing that, the density so far.
        """
        cursor, most = self.cursor, math.inf
        if around := next((e for e in self._enclosures if e.window.stop >= stop), None):
            most = (around.remaining(cursor, self._tally).records or 0) / self._room
            first, last = around.sample.searchsorted([cursor, stop])
            if last - first >= FEW_SEEN:
                middle = float(around.sample[(first + last) // 2])
                return middle, most * (last - first) / (len(around.sample) - first)
        width = self.forecast.width_of(self._room)
        if not 1 / 4 <= width < math.inf:
            return cursor, 0
        if self._axis.is_far(stop):
            return cursor + FAR_WINDOWS * width // 1, min(most, 2 * FAR_WINDOWS)
        return cursor + (stop - cursor) // 2, min(most, (stop - cursor) / width)

    def next_stop(self, most: float, wants_rest: bool) -> float:
        """Where the next window should end: at `most` or sooner."""
        axis, cursor, refuted = self._axis, self.cursor, self.refuted
        if not refuted and (wants_rest or self._should_ask_rest(most)):
            if axis.span(Window(cursor, most)) != Span():
                return most
            held = self.held_before(most)
            return max(cursor + 1, float(held[0])) if len(held) else axis.middle(axis.whole)
        stop = self._forecast_stop(most)
        inner = Window(cursor, self._enclosures[0].window.stop if self._enclosures else most)
        is_lost = self.last_size == 0 and not len(self.held_before(inner.stop)) and self._is_crowded
        if stop is None or is_lost or (self._is_still_full and stop >= inner.stop):
            stop = axis.middle(inner)
        if refuted:
            too_wide = refuted[0].window
            is_near = stop - cursor > 0.8 * (too_wide.stop - cursor)
            is_blind = refuted[0].is_blind or axis.is_far(too_wide.stop)
            if len(refuted) > RETRIES or (is_near and is_blind):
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
        return self.last_size == 0 and any(e.tally == self._tally for e in self._enclosures[:1])

    @property
    def _is_crowded(self) -> bool:
        """Whether a window that overflowed still holds more than fits."""
        if not self._enclosures or (inner := self._enclosures[0]).window == self._axis.whole:
            return False
        is_estimate = inner.is_counted and not self._limits.has_counts
        left = inner.records / (ESTIMATE_ERROR if is_estimate else 1) - (self._tally - inner.tally)
        return left > self._limits.room and not self._is_spent(inner)

    def _should_ask_rest(self, stop: float) -> bool:
        limits = self._limits
        if not self._enclosures:
            return limits.has_totals or not self._tally or math.isinf(limits.room)
        is_sparse = self.last_size is not None and self.last_size < limits.room / 4
        is_hopeless = self._is_crowded or self._is_still_full
        return is_sparse and not len(self.held_before(stop)) and not is_hopeless

    def _refutes_density(self, enclosure: Enclosure) -> bool:
        width = enclosure.window.stop - self.cursor
        return not enclosure.is_blind or width < 2 * self.forecast.width_of(self._room)

    def _forecast_stop(self, most: float) -> float | None:
        limits, is_far, room = self._limits, self._axis.is_far, self._room
        stretches = [each.remaining(self.cursor, self._tally) for each in self._enclosures]
        if stretches and self._enclosures[0].is_counted and (records := stretches[0].records):
            unseen = records - len(self.held_before(stretches[0].stop))
            room = records / (unseen + 1) if is_needle(self._observed, unseen, records) else room
        for each in self.refuted:
            room = each.records / 2 if each.records <= room else room
        pages = room / limits.page_size
        risk = (OVERFLOW_WASTE if limits.warns else pages) / (1 if pages <= 1 else 0.5)
        stretches.append(Stretch(most, None))
        return self.forecast.stop(
            -math.inf if is_far(self.cursor) else self.cursor,
            self.held_before(math.inf),
            [each._replace(stop=math.inf) if is_far(each.stop) else each for each in stretches],
            room,
            risk,
            is_retry=any(map(self._refutes_density, self.refuted)),
        )
