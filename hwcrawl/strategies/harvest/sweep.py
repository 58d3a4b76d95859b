"""The range sweep: windows from one end of an attribute to the other, each as full as fits.

A single tick that overflows is handed back to be split by another attribute. When results come
sorted by the attribute, the window is simply all the rest, and the next starts at the last value
listed. When the crawl could send a further request, a sweep hands the far half of its stretch to a
new one.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

from hwcrawl.proof.facts import Gap, GapCause
from hwcrawl.query import Attribute
from hwcrawl.scheduler import JOIN
from hwcrawl.strategies.harvest.axis import Axis, Window
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.part_result import Cover, PartResult, result_of
from hwcrawl.strategies.harvest.reading import Completeness, first_page, is_whole, read
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.harvest.window_choice import RETRIES, WindowChooser
from hwcrawl.strategies.planner import Task

EMPTY_WINDOWS = 24
"""How far past the last record to look, where windows have a greatest width but no end.

With windows of a month, that bridges a gap of two years.
"""
FUTURE_WINDOWS = 2
"""How far past today to look, unless a record is dated later."""
MOST_UNANSWERED = 6
"""After so many ever narrower windows without a reply, the widest of them is given up."""
MOST_BARREN = 4
"""After so many windows in a row that fail or list only records from elsewhere, the site is taken
to refuse or ignore such values, as it may a negative year."""
WINDOWS_TO_SHARE = 8
"""The fewest one-page windows left that are worth a second segment. Fewer do if they are longer."""
HEAVY = 0.7
"""Only a segment with this share of the greatest load hands work over, to keep the loads even."""


@dataclass(frozen=True, slots=True)
class Sweep:
    """What the segments of one sweep share."""

    observed: Observations
    axis: Axis
    cover: Cover
    has_spare_request: Callable[[], bool]
    result: PartResult
    loads: dict[Segment, float] = field(default_factory=dict)
    """About how many windows each has left."""


def sweep(
    observed: Observations,
    part: Part,
    attribute: Attribute,
    cover: Cover,
    has_spare_request: Callable[[], bool],
) -> Task[PartResult]:
    axis = Axis(observed, part, attribute)
    result = PartResult(is_whole=axis.is_partition, is_whole_partition=axis.is_partition)
    shared = Sweep(observed, axis, cover, has_spare_request, result)
    swept = None
    # Without bounds, the stretch that has records comes first, so that a budget buys the most.
    # Each record found near its edge then widens it.
    wanted = _around_records(observed, axis, margin=0)
    while wanted != swept:
        done = swept or Window(wanted.stop, wanted.stop)
        for start, stop in ((wanted.start, done.start), (done.stop, wanted.stop)):
            cuts = [tick for tick in axis.safe_ticks if start < tick < stop]
            for stretch in pairwise([start, *cuts, stop] if start < stop else []):
                yield Segment(shared, Window(*stretch)).run()
        yield JOIN
        swept, wanted = wanted, _around_records(observed, axis, EMPTY_WINDOWS)
    return shared.result


def _around_records(observed: Observations, axis: Axis, margin: int) -> Window:
    """The ticks where matches have been seen, and `margin` windows on either side."""
    if not axis.is_boundless:
        return axis.whole
    seen = axis.sorted_ticks(axis.part.rows).tolist()
    seen += [w.start for w in axis.asked() if len(axis.listing(w)) or axis.listing(w).overflow]
    if not seen and (seen := axis.sorted_ticks(observed.records.rows).tolist()):
        # Most such parts are empty, so look only where the other parts have their records.
        margin = 0
    if not seen or not axis.attribute.shown:
        seen.append(next((t for t in axis.whole if not axis.is_far(t)), axis.middle(axis.whole)))
    first, last = min(seen) // axis.widest, max(seen) // axis.widest
    start, stop = first - margin, last + 1 + margin
    # Unless some record lies in the future, a few months or years of it are enough.
    present = axis.attribute.present
    is_coarse = not axis.attribute.is_date or axis.widest >= 28
    has_no_future = present is not None and max(map(abs, seen)) <= present
    if present and is_coarse and has_no_future:
        if last >= 0:
            stop = min(stop, present // axis.widest + 1 + FUTURE_WINDOWS)
        else:  # The sweep runs backwards.
            start = max(start, -present // axis.widest - FUTURE_WINDOWS)
    return Window(
        max(axis.whole.start, start * axis.widest), min(axis.whole.stop, stop * axis.widest)
    )


class Segment:
    """One stretch of a sweep. Segments run side by side, each with one request in flight."""

    def __init__(self, shared: Sweep, stretch: Window) -> None:
        self._shared, self._observed, self._axis = shared, shared.observed, shared.axis
        self._name = shared.axis.attribute.name
        self._chooser = WindowChooser(shared.observed, shared.axis, stretch.start)
        self._stop = stretch.stop
        self._asked = deque(w for w in shared.axis.asked() if w.start < stretch.stop)
        """The windows that earlier walks asked for, whose answers can be used again."""
        self._unanswered: list[Window] = []
        self._lists_overflows = True
        """Whether a window that overflows still lists rows that the sweep can go on from."""
        self._barren = 0

    def run(self) -> Task[None]:
        axis, chooser = self._axis, self._chooser
        is_whole_axis = (chooser.cursor, self._stop) == axis.whole
        if is_whole_axis and self._observed.accepts(axis.part.query):
            if self._follows_order:
                yield from read(self._observed, axis.part, to_the_cap=True)
            yield from self._overflowed(axis.whole, axis.part)
        while chooser.cursor < self._stop:
            if self._asked and self._asked[0].start <= chooser.cursor:
                yield from self._reuse(self._asked.popleft())
            elif self._barren >= MOST_BARREN:
                self._skip_unusable_ticks()
            elif (stop := chooser.explained()) is not None:
                chooser.advance(stop)
            elif (middle := self._share()) is not None:
                far_half, self._stop = Window(middle, self._stop), middle
                yield Segment(self._shared, far_half).run()
            else:
                yield from self._take(self._next_window())
        self._shared.loads.pop(self, None)
        yield JOIN

    def _reuse(self, window: Window) -> Task[None]:
        cursor = self._chooser.cursor
        if window.start == cursor:
            yield from self._take(window)
        elif window.stop > cursor and is_whole(self._observed, self._axis.listing(window)):
            self._chooser.advance(window.stop)

    def _share(self) -> float | None:
        """The tick from which a new segment should take over, if one is worth starting."""
        is_resuming = len(self._asked) > WINDOWS_TO_SHARE
        # Where only its last page shows an overflow, a new segment's first guesses are too dear.
        limits = self._observed.limits
        warns_late = not limits.warns and limits.room > limits.page_size
        if self._follows_order or is_resuming or warns_late:
            return None
        middle, windows = self._chooser.halfway(self._stop)
        loads = self._shared.loads
        can_halve = self._chooser.cursor < middle < self._stop
        loads[self] = windows = windows if can_halve else 0
        # Each new segment wastes a few requests, so only one with much left to do makes one.
        least = max(2, WINDOWS_TO_SHARE * math.cbrt(limits.page_size / limits.room))
        is_heavy = windows >= max(least, HEAVY * max(loads.values()))
        return middle if is_heavy and self._shared.has_spare_request() else None

    def _next_window(self) -> Window:
        stop = self._chooser.next_stop(self._reach, wants_rest=self._follows_order)
        return Window(self._chooser.cursor, stop)

    @property
    def _reach(self) -> float:
        """The furthest that a window from the cursor is worth taking."""
        most = min(self._stop, self._chooser.cursor + self._axis.widest)
        is_read = self._asked and self._axis.listing(self._asked[0]).ended
        return min(most, self._asked[0].start) if is_read else most

    def _take(self, window: Window) -> Task[None]:
        """Read a window and pass it, or else note that it is too wide."""
        observed, chooser = self._observed, self._chooser
        held = len(observed.records)
        part, is_single = chooser.part(window), window.stop - window.start <= 1
        if is_single or not observed.filters.accepts(part.query):
            used = frozenset([self._name] if is_single else [])
            result = yield from self._shared.cover(part, used)
        else:
            to_the_cap = self._follows_order and window.stop >= self._reach
            reading = yield from read(observed, part, to_the_cap=to_the_cap, halves=True)
            count = observed.limits.estimate(observed.listing(part.query))
            chooser.note_count(len(part) if reading is Completeness.WHOLE else count)
            if reading is Completeness.UNANSWERED:
                self._unanswered.append(window)
            else:
                self._unanswered.clear()
            if len(self._unanswered) >= MOST_UNANSWERED:
                window = max(self._unanswered, key=lambda w: (w.start == chooser.cursor, w.stop))
                part, self._unanswered = chooser.part(window), []
            elif reading in (Completeness.PARTIAL, Completeness.UNANSWERED):
                yield from self._overflowed(window, part)
                return
            result = result_of(observed, part, reading)
        self._shared.result.add(result)
        has_records = len(observed.records) > held or len(chooser.held_before(window.stop))
        self._barren = self._barren + 1 if result.gaps and not has_records else 0
        chooser.advance(window.stop, len(part) + result.missing)

    def _skip_unusable_ticks(self) -> None:
        """Go on from the next tick that the site should take: a usual one, or a record's."""
        chooser = self._chooser
        ticks = [self._axis.first_usual_tick, *chooser.held_before(self._stop)[:1], self._stop]
        stop = float(min(tick for tick in ticks if tick >= chooser.cursor))
        if stop > chooser.cursor:
            skipped = self._axis.query(Window(chooser.cursor, stop))
            self._shared.result.add(PartResult(gaps=[Gap(skipped, GapCause.REFUSED)]))
            chooser.advance(stop)
        self._barren = 0

    def _overflowed(self, window: Window, part: Part) -> Task[None]:
        observed, chooser = self._observed, self._chooser
        chooser.note_too_wide(window, part)
        if self._follows_order and window.stop >= self._reach:
            yield from self._follow_order(part)
            return
        keeps_overflowing = len(chooser.overflowed_here) > RETRIES and not self._unanswered
        if keeps_overflowing and observed.filters.is_untested(self._name):
            # If the ticks beyond list the same records, the site ignores this attribute.
            beyond = Window(window.stop, min(self._stop, window.stop + self._axis.widest))
            if beyond.start < beyond.stop:
                yield from first_page(observed, self._axis.query(beyond))

    @property
    def _follows_order(self) -> bool:
        """Whether the next window can be all the rest, because results are sorted by the range."""
        is_sorted = self._name in self._observed.filters.orders
        is_after_tie = (self._chooser.last_size or 0) > self._observed.limits.room
        return is_sorted and self._lists_overflows and not is_after_tie

    def _follow_order(self, part: Part) -> Task[None]:
        """Move on to the last value listed, since all before it came first."""
        observed, axis, chooser = self._observed, self._axis, self._chooser
        listing = observed.listing(part.query)
        ticks = axis.sorted_ticks(listing.rows)
        if not len(ticks) or not listing.steady or listing.moved:
            self._lists_overflows = part is axis.part and len(listing) > len(ticks)
            return
        last = float(ticks[-1]) - axis.attribute.continuous
        passed = ticks[ticks < last]
        if len(passed) and self._name not in observed.filters.tested_orders:
            # A site may choose the rows by another order, and only show them in this one.
            start = max(chooser.cursor, float(passed[-observed.limits.page_size // 2 :][0]))
            yield from read(observed, axis.part.where(self._name, axis.span(Window(start, last))))
            observed.filters.note_order_tested(self._name)
        if len(chooser.held_before(last)) > len(passed):
            observed.filters.note_unsorted(self._name)
        elif last > chooser.cursor:
            chooser.advance(last, len(passed))
