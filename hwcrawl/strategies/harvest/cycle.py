"""Finds a cycle in the records that a sweep has passed, such as the days of a week.

Where records come in waves, the density of the last few windows is always a little behind. The same
ticks one cycle earlier are a better guide. The cycle's length is read from the records'
autocorrelation, so nothing need be known of what a tick stands for.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
MOST_TICKS, MOST_RECORDS = 2**16, 30_000
"""How far back to look, which bounds the time. It is enough for a few weeks of minutes."""
FEWEST_RECORDS = 200
GROWTH = 1.15
"""The length is sought again each time that the records passed grow by this factor."""
LEAST_CORRELATION = 0.3
"""Records that lie at random stay well under this."""
LEAST_OVERLAP = 0.2
"""A length is judged only if this share of the ticks passed lies a whole cycle after another."""
CYCLES = 3
"""How many earlier cycles are averaged. More would be slow to follow a trend."""


class Cycle:
    def __init__(self) -> None:
        self._length = 0
        """In ticks; zero while there is no cycle."""
        self._ticks: Floats = np.empty(0)
        self._passed, self._next_search = 0, float(FEWEST_RECORDS)

    def add(self, width: float, ticks: Floats) -> None:
        """Take the sorted ticks of a window that was passed."""
        self._ticks = np.concatenate([self._ticks[-MOST_RECORDS:], ticks])
        self._passed += len(ticks)
        if self._passed >= self._next_search:
            self._next_search = GROWTH * self._passed
            # A window has to fit in one cycle. A multiple of a short cycle will do as well.
            self._length = _best_lag(self._ticks, shortest=2 * width)

    def expected(self, start: float, stops: Floats) -> Floats:
        """The records from `start` to each of `stops`, or NaN where no cycle tells."""
        if not (earlier := self.earlier(start)):
            return np.full_like(stops, np.nan)
        mean = np.mean([ticks.searchsorted(stops) for ticks in earlier], axis=0)
        return np.where(stops <= start + self._length, mean, np.nan)

    def earlier(self, start: float) -> list[Floats]:
        """The ticks of the last few cycles, latest first, each moved on to begin at `start`."""
        cycles = []
        for shift in self._length * np.arange(1, CYCLES + 1):
            if shift and start - shift >= self._ticks[0]:
                first, last = self._ticks.searchsorted(start - shift + np.array([0, self._length]))
                cycles.append(self._ticks[first:last] + shift)
        return cycles


def _best_lag(ticks: Floats, shortest: float) -> int:
    """The shift by which the records per tick best match themselves, or zero if none does well."""
    ticks = ticks[ticks > ticks[-1] - MOST_TICKS]
    counts = np.bincount((ticks - ticks[0]).astype(int)).astype(float)
    lags = np.arange(int(min(shortest, len(counts))) + 1, int(len(counts) * (1 - LEAST_OVERLAP)))
    if not len(lags) or not (variance := counts.var()):
        return 0
    spectrum = np.fft.rfft(counts - counts.mean(), 2 * len(counts))
    products = np.fft.irfft(np.abs(spectrum) ** 2)
    correlations = products[lags] / (len(counts) - lags) / variance
    return int(lags[correlations.argmax()]) if correlations.max() >= LEAST_CORRELATION else 0
