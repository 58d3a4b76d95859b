"""How far a range window should reach to be nearly full without overflowing.

Two things tell. The *density* of the windows just read tends to go on. And a wider window that
overflowed left a count and a sample of its records, so the rest lie about where the sample does.
The two widths are blended by how far each can be trusted, and the aim is set below the cap by the
doubt that remains.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ticks = NDArray[np.float64]
MEMORY = 0.5
"""The weight that the past keeps when a window is added."""
CAUTION = 0.9
EVEN_SPREAD = 20
"""The trust in records being spread evenly, where none is seen and they nearly fit."""


class Stretch(NamedTuple):
    """The ticks before `stop`, and about how many records they hold from the cursor on."""

    stop: float
    records: float | None


class Forecast:
    def __init__(self) -> None:
        self._records = 0.0
        self._width = 0.0
        self._error = 0.1
        """The variance of the density's relative error."""

    def learn(self, width: float, records: int) -> None:
        if self._width and (expected := width * self._density) + records > 10:
            error = math.log((records + 3) / (expected + 3)) ** 2
            self._error += (min(error, 1) - self._error) / 8
        self._records = self._records * MEMORY + records
        self._width = self._width * MEMORY + width

    @property
    def _density(self) -> float:
        return (self._records + 0.5) / self._width

    def stop(
        self, start: float, ahead: Ticks, stretches: Sequence[Stretch], room: float, caution: float
    ) -> float:
        """The first tick after the window from `start`. `stretches` nest, innermost first."""
        passed = 0.0
        for stop, records in stretches:
            if records is not None and records <= room:
                start, passed = max(start, stop), records
                continue
            inside = ahead[ahead.searchsorted(start) : ahead.searchsorted(stop)]
            left = None if records is None else max(records - passed, len(inside))
            reached = self._within(start, stop, inside, left, room - passed, caution * CAUTION)
            return min(reached, ahead[int(room)] if len(ahead) > room else math.inf)
        return start

    def _within(
        self,
        start: float,
        stop: float,
        seen: Ticks,
        records: float | None,
        room: float,
        caution: float,
    ) -> float:
        if room < 1:
            return start
        if math.isinf(start):
            start = seen[0] if len(seen) else start
        by_density = 1 / self._error if self._width and math.isfinite(start) else 0
        by_sample = 0.0
        if records and len(seen):
            share = len(seen) / records
            by_sample = room * share / max(1 - share, 1e-4)
        doubt = math.sqrt(1 / max(by_density + by_sample, 4))
        aim = room / (1 + caution * doubt)
        guesses = []
        if records and len(seen):
            guesses.append((_quantile(start, stop, seen, aim / records) - start, by_sample))
        elif records and math.isfinite(stop - start):
            guesses.append(((stop - start) * aim / records, EVEN_SPREAD * room / records))
        if by_density:
            guesses.append((aim / self._density, by_density))
        if not guesses:
            return start + (stop - start) / 2
        log_width = sum(math.log(max(w, 0.1)) * weight for w, weight in guesses)
        width = math.exp(log_width / sum(weight for _, weight in guesses))
        return min(start + width, stop if records is None else stop - 1)


def _quantile(start: float, stop: float, seen: Ticks, fraction: float) -> float:
    """Where `fraction` of the records have passed, if as many lie between any two seen ones."""
    index, rest = divmod(fraction * (len(seen) + 1), 1)
    index = int(index)
    before = seen[index - 1] + 0.5 if index else start
    after = seen[index] + 0.5 if index < len(seen) else stop if stop < math.inf else before
    return float(before + (after - before) * rest)
