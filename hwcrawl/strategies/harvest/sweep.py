"""The range sweep: windows from one end of an attribute to the other, each as full as fits.

A single tick that overflows is handed back to be split by another attribute. When results come
sorted by the attribute, the window is simply all the rest, and the next starts at the last value
listed. When the crawl has a lane idle, a sweep hands the far half of its stretch to a new one.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

from hwcrawl.query import Attribute
from hwcrawl.strategies.harvest.account import Account, Cover, account_of
from hwcrawl.strategies.harvest.axis import Axis, Window
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.harvest.held import Part
from hwcrawl.strategies.harvest.reading import Reading, first_page, is_whole, read
from hwcrawl.strategies.harvest.steering import RETRIES, Steering
from hwcrawl.strategies.harvest.tasks import JOIN, Task

EMPTY_WINDOWS = 24
"""How far past the last record to look, where windows have a greatest width but no end."""
FUTURE_WINDOWS = 2
MOST_UNANSWERED = 6
"""Ever narrower windows without a reply, after which the widest of them is given up."""
WINDOWS_TO_SHARE = 8
"""Of one page each. Longer ones take longer, so fewer of them are worth sharing."""
HEAVY = 0.7
"""A lane may hand work over if it has this share of the greatest load."""


@dataclass(frozen=True, slots=True)
class Sweep:
    """What the lanes of one sweep share."""

    facts: Facts
    axis: Axis
    cover: Cover
    has_idle_lane: Callable[[], bool]
    account: Account
    loads: dict[Lane, float] = field(default_factory=dict)
    """About how many windows each has left."""


def sweep(
    facts: Facts, part: Part, attribute: Attribute, cover: Cover, has_idle_lane: Callable[[], bool]
) -> Task[Account]:
    axis = Axis(facts, part, attribute)
    shared = Sweep(facts, axis, cover, has_idle_lane, Account(proved=axis.is_partition))
    swept = None
    while (wanted := _around_records(facts, axis) if axis.is_boundless else axis.whole) != swept:
        done = swept or Window(wanted.stop, wanted.stop)
        for start, stop in ((wanted.start, done.start), (done.stop, wanted.stop)):
            cuts = [tick for tick in axis.safe_ticks if start < tick < stop]
            for stretch in pairwise([start, *cuts, stop] if start < stop else []):
                yield Lane(shared, Window(*stretch)).run()
        yield JOIN
        swept = wanted
    return shared.account


def _around_records(facts: Facts, axis: Axis) -> Window:
    """The ticks where matches have been seen, and a long run of windows on either side."""
    seen = axis.sorted_ticks(axis.part.rows).tolist()
    seen += [w.start for w in axis.asked() if len(axis.listing(w)) or axis.listing(w).overflow]
    margin = EMPTY_WINDOWS
    if not seen and (seen := axis.sorted_ticks(facts.held.rows).tolist()):
        # Most such parts are empty, so look only where the other parts have their records.
        margin = 0
    if not seen or not axis.attribute.shown:
        seen.append(next((t for t in axis.whole if not axis.is_far(t)), axis.middle(axis.whole)))
    first, last = min(seen) // axis.widest, max(seen) // axis.widest
    start, stop = first - margin, last + 1 + margin
    # Unless some record lies in the future, a few months or years of it are enough.
    present = axis.attribute.present
    is_coarse = not axis.attribute.is_date or axis.widest >= 28
    if present and is_coarse and max(map(abs, seen)) <= present:
        if last >= 0:
            stop = min(stop, present // axis.widest + 1 + FUTURE_WINDOWS)
        else:  # The sweep runs backwards.
            start = max(start, -present // axis.widest - FUTURE_WINDOWS)
    return Window(
        max(axis.whole.start, start * axis.widest), min(axis.whole.stop, stop * axis.widest)
    )


class Lane:
    """One stretch of a sweep."""

    def __init__(self, shared: Sweep, stretch: Window) -> None:
        self._shared, self._facts, self._axis = shared, shared.facts, shared.axis
        self._name = shared.axis.attribute.name
        self._steering = Steering(shared.facts, shared.axis, stretch.start)
        self._stop = stretch.stop
        self._asked = deque(w for w in shared.axis.asked() if w.start < stretch.stop)
        self._unanswered: list[Window] = []
        self._lists_overflows = True

    def run(self) -> Task[None]:
        axis, steering = self._axis, self._steering
        if (steering.cursor, self._stop) == axis.whole and self._facts.accepts(axis.part.query):
            if self._follows_order:
                yield from read(self._facts, axis.part, to_the_cap=True)
            yield from self._overflowed(axis.whole, axis.part)
        while steering.cursor < self._stop:
            if self._asked and self._asked[0].start <= steering.cursor:
                yield from self._reuse(self._asked.popleft())
            elif (stop := steering.explained()) is not None:
                steering.advance(stop)
            elif (middle := self._share()) is not None:
                far_half, self._stop = Window(middle, self._stop), middle
                yield Lane(self._shared, far_half).run()
            else:
                yield from self._take(self._next_window())
        self._shared.loads.pop(self, None)
        yield JOIN

    def _reuse(self, window: Window) -> Task[None]:
        cursor = self._steering.cursor
        if window.start == cursor:
            yield from self._take(window)
        elif window.stop > cursor and is_whole(self._facts, self._axis.listing(window)):
            self._steering.advance(window.stop)

    def _share(self) -> float | None:
        is_resuming = len(self._asked) > WINDOWS_TO_SHARE
        # Where only its last page shows an overflow, a new lane's first guesses are too dear.
        limits = self._facts.limits
        is_blind = not limits.warns and limits.room > limits.page_size
        if self._follows_order or is_resuming or is_blind:
            return None
        middle, windows = self._steering.halfway(self._stop)
        loads = self._shared.loads
        loads[self] = windows = windows if self._steering.cursor < middle < self._stop else 0
        # Each new lane wastes a few requests, so only one with much left to do makes one.
        least = max(2, WINDOWS_TO_SHARE * math.cbrt(limits.page_size / limits.room))
        is_heavy = windows >= max(least, HEAVY * max(loads.values()))
        return middle if is_heavy and self._shared.has_idle_lane() else None

    def _next_window(self) -> Window:
        stop = self._steering.next_stop(self._reach, wants_rest=self._follows_order)
        return Window(self._steering.cursor, stop)

    @property
    def _reach(self) -> float:
        """The furthest that a window from the cursor is worth taking."""
        most = min(self._stop, self._steering.cursor + self._axis.widest)
        is_read = self._asked and self._axis.listing(self._asked[0]).ended
        return min(most, self._asked[0].start) if is_read else most

    def _take(self, window: Window) -> Task[None]:
        facts, steering = self._facts, self._steering
        part, is_single = steering.part(window), window.stop - window.start <= 1
        if is_single or not facts.filters.accepts(part.query):
            spent = frozenset([self._name] if is_single else [])
            account = yield from self._shared.cover(part, spent)
        else:
            to_the_cap = self._follows_order and window.stop >= self._reach
            reading = yield from read(facts, part, to_the_cap=to_the_cap, halves=True)
            count = facts.limits.estimate(facts.listing(part.query))
            steering.forecast.counted(len(part) if reading is Reading.WHOLE else count)
            self._unanswered = [*self._unanswered, window] if reading is Reading.UNANSWERED else []
            if len(self._unanswered) >= MOST_UNANSWERED:
                window = max(self._unanswered, key=lambda w: (w.start == steering.cursor, w.stop))
                part, self._unanswered = steering.part(window), []
            elif reading in (Reading.PARTIAL, Reading.UNANSWERED):
                yield from self._overflowed(window, part)
                return
            account = account_of(facts, part, reading)
        self._shared.account.add(account)
        steering.advance(window.stop, len(part) + account.missing)

    def _overflowed(self, window: Window, part: Part) -> Task[None]:
        facts, steering = self._facts, self._steering
        steering.enclose(window, part)
        if self._follows_order and window.stop >= self._reach:
            yield from self._follow_order(part)
        elif (
            len(steering.refuted) > RETRIES
            and facts.filters.is_untested(self._name)
            and not self._unanswered
        ):
            # If the ticks beyond list the same records, the site ignores this attribute.
            beyond = Window(window.stop, min(self._stop, window.stop + self._axis.widest))
            if beyond.start < beyond.stop:
                yield from first_page(facts, self._axis.query(beyond))

    @property
    def _follows_order(self) -> bool:
        is_after_tie = (self._steering.last_size or 0) > self._facts.limits.room
        return (
            self._name in self._facts.filters.orders and self._lists_overflows and not is_after_tie
        )

    def _follow_order(self, part: Part) -> Task[None]:
        """Move on to the last value listed, since all before it came first."""
        facts, axis, steering = self._facts, self._axis, self._steering
        listing = facts.listing(part.query)
        ticks = axis.sorted_ticks(listing.rows)
        if not len(ticks) or not listing.steady or listing.moved:
            self._lists_overflows = part is axis.part and len(listing) > len(ticks)
            return
        last = float(ticks[-1]) - axis.attribute.continuous
        passed = ticks[ticks < last]
        if len(passed) and self._name not in facts.filters.tested_orders:
            # A site may choose the rows by another order, and only show them in this one.
            start = max(steering.cursor, float(passed[-facts.limits.page_size // 2 :][0]))
            yield from read(facts, axis.part.where(self._name, axis.span(Window(start, last))))
            facts.filters.tested_orders.add(self._name)
        if len(steering.held_before(last)) > len(passed):
            facts.filters.note_unsorted(self._name)
        elif last > steering.cursor:
            steering.advance(last, len(passed))
