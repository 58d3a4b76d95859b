"""The run's recent yield: when to stop, and how much is probably left.

The planner always fetches the page that it thinks best, so the share of new records on recent
pages is evidence of the share that is missing. Missing records thin out about as a power of the
number of pages, so "recent" is a fixed part of the run and not a fixed number of pages.
"""

from __future__ import annotations

from math import sqrt

_RECENT_SHARE = 0.15
_RECENT_PAGES = 20
_NEGLIGIBLE = 0.001
"""The share of the records held below which the recent pages' gain is not worth their cost."""
_NOVELTY_MEMORY = 0.9


class Tally:
    def __init__(self) -> None:
        self.novelty = 0.9
        """The smoothed share of new records on a page."""
        self.blank_streak = 0
        self._held = [0]
        self._listed = [0]

    def add(self, listed: int, new: int) -> None:
        """Count a page. One without records says nothing about what is left."""
        if not listed:
            self.blank_streak += 1
            return
        self.blank_streak = 0
        self._held.append(self._held[-1] + new)
        self._listed.append(self._listed[-1] + listed)
        self.novelty += (1 - _NOVELTY_MEMORY) * ((new + 0.02) / (listed + 0.02) - self.novelty)

    @property
    def pages(self) -> int:
        return len(self._held) - 1

    def _recent(self, patience: float) -> tuple[int, int]:
        """The new and the listed records of the recent pages."""
        span = round(patience * max(_RECENT_PAGES, _RECENT_SHARE * self.pages))
        start = max(0, self.pages - span)
        return self._held[-1] - self._held[start], self._listed[-1] - self._listed[start]

    def is_dry(self, patience: float = 1.0) -> bool:
        new, listed = self._recent(patience)
        return listed > 0 and new <= _NEGLIGIBLE * self._held[-1]

    def coverage(self) -> tuple[float, float, float]:
        """The low, likeliest and high share of the records that is held."""
        new, listed = self._recent(1.0)
        if not listed:
            return 0.0, 0.0, 1.0
        noise = 2 * sqrt(new + 1)
        most, least = min(1.0, (new + noise + 1) / listed), max(0.0, new - noise) / listed
        return (1 - most) / (1 + 3 * most), 1 - new / listed, 1 - least / 4
