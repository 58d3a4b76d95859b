"""One site's progress over time: its rate, the time left, and its curve of records."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from hwcrawl.outcome import Progress
from hwcrawl.report.words import counted, duration, inert

_WINDOW = 50
"""Rates are taken over this many of the latest replies."""
_CURVE_POINTS = 400


class _Moment(NamedTuple):
    time: float
    requests: int
    items: int


class Tracker:
    def __init__(self, progress: Progress, now: float) -> None:
        self.curve: list[tuple[int, int]] = []
        """Requests and items so far, thinned evenly as the run grows."""
        self._step = 1
        self._recent: deque[_Moment] = deque(maxlen=_WINDOW)
        self.update(progress, now)

    def update(self, progress: Progress, now: float) -> None:
        self.progress = progress
        self._recent.append(_Moment(now, progress.requests, progress.items))
        if not self.curve or progress.requests >= self.curve[-1][0] + self._step:
            self.curve.append((progress.requests, progress.items))
        if len(self.curve) > _CURVE_POINTS:
            self.curve, self._step = self.curve[::2], self._step * 2

    def items_a_second(self) -> float:
        first, last = self._recent[0], self._recent[-1]
        return (last.items - first.items) / (last.time - first.time or float("inf"))

    def seconds_left(self) -> float | None:
        """Until the expected requests are made or the budget is spent, at the recent pace."""
        first, last = self._recent[0], self._recent[-1]
        expected = self.progress.expected_requests
        if expected is None or last.requests == first.requests:
            return None
        left = max(min(expected, self.progress.budget) - last.requests, 0)
        return left * (last.time - first.time) / (last.requests - first.requests)

    def items(self) -> str:
        return _so_far(self.progress.items, self.progress.expected_items, "item")

    def requests(self) -> str:
        progress = self.progress
        so_far = _so_far(progress.requests, progress.expected_requests, "request")
        return f"{so_far} (budget {progress.budget:,})"

    def pace(self) -> str:
        left = self.seconds_left()
        rate = f"{self.items_a_second():,.1f} items/s"
        return rate if left is None else f"{rate}, about {duration(left)} left"


def _so_far(count: int, expected: int | None, noun: str) -> str:
    return f"{count:,} of about {counted(expected, noun)}" if expected else counted(count, noun)


def progress_line(running: Sequence[Tracker], ended: int) -> str:
    """One line for the whole run, however many sites it has."""
    if len(running) == 1:
        site = running[0]
        where = f"{site.progress.url} ({site.progress.phase})"
        return inert(f"{where}: {site.items()}, {site.requests()}, {site.pace()}")
    items = counted(sum(site.progress.items for site in running), "item")
    requests = counted(sum(site.progress.requests for site in running), "request")
    line = f"{ended:,} of {ended + len(running):,} sites ended; the rest have {items}, {requests}"
    left = max(site.seconds_left() or 0 for site in running)
    return f"{line}, about {duration(left)} left" if left else line
