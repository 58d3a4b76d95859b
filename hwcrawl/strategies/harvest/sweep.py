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

from hwcrawl.query import Attribute, Span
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
MOST_UNANSWERED = 6
WINDOWS_A_LANE = 4
RETRIES = 3
GUESS_DOUBT = 0.02


def sweep(
    facts: Facts, part: Part, attribute: Attribute, cover: Cover, lanes: int
) -> Task[Account]:
    """Sweep `part` by `attribute`, in up to `lanes` stretches at once."""
    axis = Axis(facts, part, attribute)
    account = Account(proved=axis.is_partition)
    is_endless = attribute.max_width is not None and any(axis.endless)
    swept = None
    while (wanted := _around_records(axis) if is_endless else axis.whole) != swept:
        done = swept or Window(wanted.stop, wanted.stop)
        for stretch in (Window(wanted.start, done.start), Window(done.stop, wanted.stop)):
            for start, stop in pairwise(_cuts(facts, axis, stretch, lanes)):
                yield Lane(facts, axis, Window(start, stop), cover, account).run()
        yield JOIN
        swept = wanted
    return account


def _around_records(axis: Axis) -> Window:
    """The ticks where matches have been seen, and a long run of windows on either side."""
    seen = axis.sorted_ticks(axis.part.rows).tolist()
    seen += [w.start for w in axis.asked() if len(axis.listing(w)) or axis.listing(w).overflow]
    if not seen or not axis.attribute.shown:
        seen.append(axis.middle(axis.whole) if all(axis.endless) else axis.whole[axis.endless[0]])
    first, last = min(seen) // axis.widest, max(seen) // axis.widest
    return Window(
        max(axis.whole.start, (first - EMPTY_WINDOWS) * axis.widest),
        min(axis.whole.stop, (last + 1 + EMPTY_WINDOWS) * axis.widest),
    )


def _cuts(facts: Facts, axis: Axis, stretch: Window, most: int) -> list[float]:
    """The ends of lanes with about as many records each, at the starts of old windows if any."""
    cuts = {axis.safe_tick}
    lanes = int(min(most, facts.size(axis.part) / facts.limits.room / WINDOWS_A_LANE))
    if lanes > 1 and axis.attribute.name not in facts.filters.orders:
        ticks = [window.start for window in axis.asked()]
        ticks = ticks if len(ticks) > lanes else axis.sorted_ticks(axis.part.rows).tolist()
        cuts |= {ticks[len(ticks) * lane // lanes] for lane in range(1, lanes) if ticks}
    inside = (cut for cut in cuts if cut is not None and stretch.start < cut < stretch.stop)
    return [stretch.start, *sorted(inside), stretch.stop]


class Enclosure(NamedTuple):
    """A window that could not be read whole."""

    window: Window
    tally: int
    """How many records the sweep had passed at its start."""
    records: float
    """Its count, or else a guess."""
    is_counted: bool
    sample: Ticks

    def remaining(self, cursor: float, tally: int) -> Stretch:
        stop, passed = self.window.stop, tally - self.tally
        if self.is_counted or cursor == self.window.start:
            return Stretch(
                stop, max(0, self.records - passed), 0 if self.is_counted else GUESS_DOUBT
            )
        if not len(self.sample):
            return Stretch(stop, None)
        # The share of the sample among the records passed tells how many the rest stands for.
        sampled = int(self.sample.searchsorted(cursor))
        ratio = (passed + 2 * self.records / len(self.sample)) / (sampled + 2)
        return Stretch(stop, (len(self.sample) - sampled + 0.5) * ratio, 1 / (sampled + 2))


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
        axis = self._axis
        if (self._cursor, self._stop) == axis.whole and self._facts.accepts(axis.part.query):
            yield from self._start_from_whole()
        while self._cursor < self._stop:
            self._ahead.move_to(self._cursor)
            if self._asked and self._asked[0].start <= self._cursor:
                yield from self._reuse(self._asked.popleft())
            elif (explained := self._explained()) is not None:
                self._advance(explained, len(self._ahead.before(explained)))
            else:
                yield from self._take(Window(self._cursor, self._choose_stop()))

    def _start_from_whole(self) -> Task[None]:
        """The part's own listing is the first window."""
        part = self._axis.part
        if self._follows_order:
            yield from read(self._facts, part, to_the_cap=True)
        self._enclose(self._axis.whole, part)
        if self._follows_order:
            yield from self._follow_order(part)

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
        if window.stop - window.start <= 1 or not facts.filters.accepts(part.query):
            account = yield from self._cover(part)
            self._account.add(account)
            self._advance(window.stop, len(part) + account.missing)
            return
        follows_order = self._follows_order and window.stop >= self._stop
        reading = yield from read(facts, part, to_the_cap=follows_order, halves=True)
        counted = len(part) if reading is Reading.WHOLE else None
        self._forecast.counted(counted or facts.limits.estimate(facts.listing(part.query)))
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
        ticks = axis.sorted_ticks(listing.rows)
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
        if limits.overflows(self._facts.listing(part.query)) and part is not self._axis.part:
            records = max(records, room + 1)
        enclosure = Enclosure(window, self._tally, records, count is not None, sample)
        insort(self._enclosures, enclosure, key=lambda each: each.window.stop)

    @property
    def _here(self) -> list[Enclosure]:
        return [each for each in self._enclosures if each.window.start == self._cursor]

    def _advance(self, stop: float, records: int) -> None:
        start = self._cursor
        if not self._tally:
            # The empty ticks before the first record say nothing of the density after it.
            self._ahead.move_to(start)
            start = (
                min([stop, *self._ahead.ticks[:1]])
                if self._is_far(start) or len(self._ahead.ticks)
                else start
            )
        if start < stop:
            self._forecast.passed(stop - start, records)
        self._cursor, self._last_size = stop, records
        self._tally += records
        # Of enclosures with one end, the latest knows most.
        latest = {each.window.stop: each for each in self._enclosures if each.window.stop > stop}
        self._enclosures = list(latest.values())

    def _is_far(self, tick: float) -> bool:
        return any(
            far and tick == end
            for far, end in zip(self._axis.endless, self._axis.whole, strict=True)
        )

    def _choose_stop(self) -> float:
        axis, cursor, here = self._axis, self._cursor, self._here
        most = min(self._stop, cursor + axis.widest)
        if self._asked and axis.listing(self._asked[0]).ended:
            most = min(most, self._asked[0].start)
        if not here and self._should_ask_rest():
            if axis.span(Window(cursor, most)) != Span():
                return most
            inside = self._ahead.before(most)
            return max(cursor + 1, float(inside[0])) if len(inside) else axis.middle(axis.whole)
        # Halving always gets there, when nothing guides the forecast or it has failed twice.
        stop, limit = (
            self._forecast_stop(),
            self._enclosures[0].window.stop if self._enclosures else most,
        )
        is_blind = not self._last_size and not len(self._ahead.before(limit))
        if stop is None or (is_blind and self._enclosures and self._is_surely_ahead):
            stop = axis.middle(Window(cursor, limit))
        if here:
            refuted = here[0].window
            stop = min(stop, axis.middle(refuted) if len(here) > RETRIES else refuted.stop - 1)
        return max(cursor + 1, min(stop, most))

    @property
    def _is_surely_ahead(self) -> bool:
        """Whether the innermost enclosure still holds more than fits."""
        enclosure = self._enclosures[0]
        is_window = enclosure.window != self._axis.whole
        return (
            is_window
            and enclosure.records - (self._tally - enclosure.tally) > self._facts.limits.room
        )

    def _should_ask_rest(self) -> bool:
        limits = self._facts.limits
        if self._follows_order or (math.isinf(limits.room) and not self._enclosures):
            return True
        if not self._enclosures:
            return limits.has_totals or not self._tally
        is_sparse = self._last_size < limits.room / 4 and not len(self._ahead.ticks)
        return is_sparse and not self._is_surely_ahead

    def _forecast_stop(self) -> float | None:
        limits, cursor, here = self._facts.limits, self._cursor, self._here
        stretches = [each.remaining(cursor, self._tally) for each in self._enclosures]
        room = limits.room if math.isfinite(limits.room) else max(limits.longest, limits.page_size)
        if stretches and (records := stretches[0].records):
            unseen = records - len(self._ahead.before(stretches[0].stop))
            if self._enclosures[0].is_counted and is_needle(self._facts, unseen, records):
                room = records / (unseen + 1)
        for each in here:
            room = each.records / 2 if each.records <= room else room
        pages = room / limits.page_size
        risk = (0.7 if limits.warns else pages) / (1 if pages <= 1 else 0.5)
        stretches.append(Stretch(self._stop, None))
        stretches = [s._replace(stop=math.inf) if self._is_far(s.stop) else s for s in stretches]
        cursor = -math.inf if self._is_far(cursor) else cursor
        return self._forecast.stop(cursor, self._ahead.ticks, stretches, room, risk, bool(here))
