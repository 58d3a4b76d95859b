"""The range sweep: windows from one end of an attribute to the other, each as full as fits.

A window that overflows is remembered, with its count, as *enclosing* the narrower ones that follow.
A single tick that overflows is handed back to be split by another attribute. When results come
sorted by the attribute, the window is simply all the rest, and the next starts at the last value
listed. When a few unseen records hide among held ones, wide windows find them by their counts.
"""

from __future__ import annotations

import math
from bisect import insort
from collections import deque
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hwcrawl.query import Attribute
from hwcrawl.strategies.harvest.account import Account, account_of
from hwcrawl.strategies.harvest.axis import Ahead, Axis, Window
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.harvest.forecast import Forecast, Stretch, Ticks
from hwcrawl.strategies.harvest.held import Part
from hwcrawl.strategies.harvest.reading import Reading, is_needle, is_whole, read
from hwcrawl.strategies.harvest.tasks import JOIN, Task

Cover = Callable[[Part], Task[Account]]
EMPTY_WINDOWS = 24
"""How far past the last record to look, where windows have a greatest width but no end."""
MOST_UNANSWERED = 12
WINDOWS_A_LANE = 4


def sweep(
    facts: Facts, part: Part, attribute: Attribute, cover: Cover, lanes: int
) -> Task[Account]:
    """Sweep `part` by `attribute`, in up to `lanes` stretches at once."""
    axis, account = Axis(facts, part, attribute), Account()
    is_endless = math.isfinite(axis.widest) and math.isinf(axis.reach.stop - axis.reach.start)
    swept = None
    while (wanted := _around_records(axis) if is_endless else axis.reach) != swept:
        done = swept or Window(wanted.stop, wanted.stop)
        for stretch in (Window(wanted.start, done.start), Window(done.stop, wanted.stop)):
            for start, stop in pairwise(_cuts(facts, axis, stretch, lanes)):
                yield Lane(facts, axis, Window(start, stop), cover, account).run()
        yield JOIN
        swept = wanted
    # Only a span leaves out the NULLs, and only shown values keep identical rows apart.
    account.proved &= swept == axis.whole and attribute.name in part.query and attribute.shown
    return account


def _around_records(axis: Axis) -> Window:
    """The ticks where matches have been seen, and a long run of windows on either side."""
    ticks = axis.ticks(axis.part.rows)
    seen = ticks[~np.isnan(ticks)].tolist()
    seen += [w.start for w in axis.asked() if len(axis.listing(w)) and math.isfinite(w.start)]
    if not seen or not axis.attribute.shown:
        seen.append(axis.anchor())
    first, last = min(seen) // axis.widest, max(seen) // axis.widest
    return Window(
        max(axis.reach.start, (first - EMPTY_WINDOWS) * axis.widest),
        min(axis.reach.stop, (last + 1 + EMPTY_WINDOWS) * axis.widest),
    )


def _cuts(facts: Facts, axis: Axis, stretch: Window, most: int) -> list[float]:
    """The ends of lanes with about as many records each, at the starts of old windows if any."""
    lanes = int(min(most, facts.size(axis.part) / facts.limits.room / WINDOWS_A_LANE))
    if lanes < 2 or axis.attribute.name in facts.filters.orders:
        return list(stretch)
    ticks = np.sort(axis.ticks(axis.part.rows))
    if len(asked := axis.asked()) > lanes:
        ticks = np.array([window.start for window in asked])
    ticks = ticks[(stretch.start < ticks) & (ticks < stretch.stop)]
    cuts = {float(ticks[len(ticks) * lane // lanes]) for lane in range(1, lanes) if len(ticks)}
    return [stretch.start, *sorted(cuts), stretch.stop]


class Enclosure(NamedTuple):
    """A window that could not be read whole."""

    window: Window
    tally: int
    """How many records the sweep had passed at its start."""
    records: float
    """Its count, or else a guess."""
    is_counted: bool
    sample: Ticks

    def remaining(self, cursor: float, tally: int) -> float | None:
        passed = tally - self.tally
        if self.is_counted or cursor == self.window.start:
            return max(0, self.records - passed)
        if not len(self.sample):
            return None
        sampled = int(self.sample.searchsorted(cursor))
        records_a_sample = (passed + 2 * self.records / len(self.sample)) / (sampled + 2)
        return (len(self.sample) - sampled + 0.5) * records_a_sample


class Lane:
    """One stretch of a sweep."""

    def __init__(
        self, facts: Facts, axis: Axis, stretch: Window, cover: Cover, account: Account
    ) -> None:
        self._facts, self._axis, self._cover, self._account = facts, axis, cover, account
        self._cursor, self._stop = stretch
        self._tally = 0
        self._last_size = math.inf
        self._ahead = Ahead(axis)
        self._forecast = Forecast()
        self._asked = deque(axis.asked())
        self._enclosures: list[Enclosure] = []
        self._unanswered: list[Window] = []

    def run(self) -> Task[None]:
        if (self._cursor, self._stop) == self._axis.whole and self._facts.accepts(
            self._axis.part.query
        ):
            yield from self._take(self._axis.whole)
        while self._cursor < self._stop:
            self._ahead.move_to(self._cursor)
            if self._asked and self._asked[0].start <= self._cursor:
                yield from self._reuse(self._asked.popleft())
            elif (explained := self._explained()) is not None:
                self._advance(explained, len(self._ahead.before(explained)))
            else:
                yield from self._take(Window(self._cursor, self._choose_stop()))

    def _reuse(self, window: Window) -> Task[None]:
        if window.start == self._cursor:
            yield from self._take(window)
        elif window.stop > self._cursor and is_whole(self._facts, self._axis.listing(window)):
            self._advance(window.stop, len(self._ahead.before(window.stop)))

    def _explained(self) -> float | None:
        """The end of an enclosure whose count leaves no unseen record."""
        if self._axis.attribute.continuous or not self._facts.limits.exact:
            return None
        for enclosure in self._enclosures:
            window = enclosure.window
            if window != self._axis.whole and enclosure.is_counted:
                count = self._facts.limits.firm_count(self._axis.listing(window))
                if count == self._tally - enclosure.tally + len(self._ahead.before(window.stop)):
                    return window.stop
        return None

    def _take(self, window: Window) -> Task[None]:
        facts, part = self._facts, self._ahead.part(window)
        if part is not self._axis.part and (
            window.stop - window.start <= 1 or not facts.filters.accepts(part.query)
        ):
            account = yield from self._cover(part)
            self._account.add(account)
            self._advance(window.stop, len(part) + account.missing)
            return
        follows_order = self._follows_order and window.stop >= self._stop
        reading = Reading.PARTIAL
        if follows_order or part is not self._axis.part:
            reading = yield from read(facts, part, to_the_cap=follows_order, halves=True)
        self._unanswered = [*self._unanswered, window] if reading is Reading.UNANSWERED else []
        if len(self._unanswered) >= MOST_UNANSWERED:
            window = max(self._unanswered, key=lambda w: (w.start == self._cursor, w.stop))
            part, self._unanswered = self._ahead.part(window), []
        elif reading in (Reading.PARTIAL, Reading.UNANSWERED):
            self._enclose(window, part)
            if follows_order:
                yield from self._follow_order(part)
            return
        self._account.add(account_of(facts, part, reading))
        self._advance(window.stop, len(part))

    @property
    def _follows_order(self) -> bool:
        is_sorted = self._axis.attribute.name in self._facts.filters.orders
        after_tie = self._facts.limits.room < self._last_size < math.inf
        return is_sorted and not after_tie

    def _follow_order(self, part: Part) -> Task[None]:
        """Move on to the last value listed, since all before it came first."""
        facts, axis, name = self._facts, self._axis, self._axis.attribute.name
        listing = facts.listing(part.query)
        ticks = axis.ticks(listing.rows)
        ticks = np.sort(ticks[~np.isnan(ticks)])
        if not len(ticks) or not listing.steady or listing.moved:
            return
        last = float(ticks[-1]) - axis.attribute.continuous
        passed = ticks[ticks < last]
        if len(passed) and name not in facts.filters.tested_orders:
            # A site may choose the rows by another order, and only show them in this one.
            tested = Window(
                max(self._cursor, float(passed[-facts.limits.page_size // 2 :][0])), last
            )
            yield from read(facts, axis.part.where(name, axis.span(tested)))
            facts.filters.tested_orders.add(name)
        self._ahead.move_to(self._cursor)
        if len(self._ahead.before(last)) > len(passed):
            facts.filters.note_unsorted(name)
        elif last > self._cursor:
            self._advance(last, len(passed))

    def _enclose(self, window: Window, part: Part) -> None:
        limits = self._facts.limits
        self._ahead.move_to(self._cursor)
        sample = self._ahead.before(window.stop)
        count = limits.estimate(self._facts.listing(part.query))
        if count is not None and part is self._axis.part and self._axis.attribute.shown:
            count = count * (len(sample) + 1) // (len(part) + 1)
        times = 3 if part is self._axis.part else 1.3 * 2 ** min(30, len(self._here))
        room = limits.room if math.isfinite(limits.room) else limits.longest + 1
        records = max(room, len(sample)) * times if count is None else count
        enclosure = Enclosure(window, self._tally, records, count is not None, sample)
        insort(self._enclosures, enclosure, key=lambda each: each.window.stop)

    @property
    def _here(self) -> list[Enclosure]:
        return [each for each in self._enclosures if each.window.start == self._cursor]

    def _advance(self, stop: float, records: int) -> None:
        start = self._cursor
        if math.isinf(start):
            self._ahead.move_to(start)
            start = min([stop, *self._ahead.ticks[:1]])
        if 0 < stop - start < math.inf:
            self._forecast.learn(stop - start, records)
        self._cursor, self._last_size = stop, records
        self._tally += records
        # Of enclosures with one end, the latest knows most.
        latest = {each.window.stop: each for each in self._enclosures if each.window.stop > stop}
        self._enclosures = list(latest.values())

    def _choose_stop(self) -> float:
        cursor, here = self._cursor, self._here
        most = min(self._stop, cursor + self._axis.widest if math.isfinite(cursor) else math.inf)
        if self._asked and self._axis.listing(self._asked[0]).ended:
            most = min(most, self._asked[0].start)
        stop = most if not here and self._should_ask_rest() else min(self._forecast_stop(), most)
        limit = here[0].window.stop if here else math.inf
        if math.isfinite(stop):
            return max(cursor + 1, min(round(stop), limit - 1))
        if math.isfinite(cursor):
            return min(cursor + 16, limit - 1) if here else stop
        if math.isfinite(limit):
            return limit - 16.0 ** len(here)
        return float(self._ahead.ticks[0]) if len(self._ahead.ticks) else self._axis.anchor()

    def _should_ask_rest(self) -> bool:
        limits = self._facts.limits
        if self._follows_order or math.isinf(limits.room):
            return True
        if not self._enclosures:
            return limits.has_totals or not self._tally
        is_counted = any(e.is_counted and e.window != self._axis.whole for e in self._enclosures)
        return self._last_size < limits.room / 4 and not len(self._ahead.ticks) and not is_counted

    def _forecast_stop(self) -> float:
        limits, cursor = self._facts.limits, self._cursor
        stretches = [
            Stretch(each.window.stop, each.remaining(cursor, self._tally))
            for each in self._enclosures
        ]
        room = limits.room
        if stretches and (records := stretches[0].records):
            unseen = records - len(self._ahead.before(stretches[0].stop))
            if self._enclosures[0].is_counted and is_needle(self._facts, unseen, records):
                room = records / (unseen + 1)
        for each in self._here:
            room = min(room, each.records / 2) if each.records <= room else room
        stretches.append(Stretch(self._stop, None))
        stop = self._forecast.stop(
            cursor, self._ahead.ticks, stretches, room, 1 if limits.warns else 2
        )
        return math.inf if math.isnan(stop) else stop
