"""The run's recent yield: when to stop, and how much is probably left.

Once the easy records are held, the missing ones thin out about as a power of the number of pages.
What the last part of the run gained is then in proportion to what is still missing, whatever the
size of the site or of its pages. So "recent" is a fixed part of the run, not a number of pages.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from math import floor, sqrt
from typing import NamedTuple

_RECENT_SHARE, _RECENT_PAGES = 0.25, 20
"""The recent pages are this share of those since the sweep, and at least so many."""
_SHARE_OF_SWEEP = 0.15
"""A longer sweep earns a longer check of what it left."""
_FULL_PAGE = 10
"""A page with fewer records than this, where more would fit, counts as part of a page."""
_VAST_PAGE, _WHOLE_SITE = 300, 5
"""A page this long that lists all held records again, and no other, counts as so many pages."""
_NEGLIGIBLE = 0.001
"""The share of the records held below which the recent pages' gain is not worth their cost."""
_NEGLIGIBLE_NOVELTY = 0.002
"""While more of the listed records than this are new, over 1% may well be missing."""
_LEFT_PER_GAIN = (0.1, 0.5, 1.0)
"""The least, usual and most records missing, over those that the whole run would have gained at
the recent pace."""
_ISOLATED = 0.005
"""A further share that may be missing: records with so few common words that no pace shows them."""


class Recent(NamedTuple):
    pages: float
    listed: int
    new: int


class RecentYield:
    def __init__(self, page_size: int) -> None:
        self.novelty = 0.9
        """The smoothed share of new records on a page."""
        self.blank_streak = 0
        self._full_page = min(page_size, _FULL_PAGE)
        self._sample_pages = max(5, _RECENT_PAGES * _FULL_PAGE / page_size)
        """Enough pages to estimate from: fewer where they are long."""
        self._sweep_end = 0.0
        self._pages, self._listed, self._held = [0.0], [0], [0]

    def add(self, listed: int, new: int) -> None:
        """Count a page. One without records says nothing about what is left."""
        if not listed:
            self.blank_streak += 1
            return
        self.blank_streak = 0
        held = self._held[-1] + new
        self._held.append(held)
        self._listed.append(self._listed[-1] + listed)
        pages = min(1, max(0.3, listed / min(self._full_page, held)))
        if not new and listed >= _VAST_PAGE:
            pages = max(pages, _WHOLE_SITE * listed / held)
        self._pages.append(self._pages[-1] + pages)
        # The larger a page is beside the site, the sooner the share changes.
        weight = min(0.3, max(0.03, 3 * listed / held, 1 / self._since_sweep))
        self.novelty += weight * ((new + 0.02) / (listed + 0.02) - self.novelty)

    def end_sweep(self) -> None:
        """Note a sweep's end. One query never repeats a record, so its yield was no guide."""
        self.novelty, self._sweep_end = 0.3, self.pages

    @property
    def pages(self) -> float:
        return self._pages[-1]

    @property
    def dry_spell(self) -> float:
        """The pages since the last new record."""
        return self.pages - self._pages[bisect_left(self._held, self._held[-1])]

    @property
    def _since_sweep(self) -> float:
        return self.pages - self._sweep_end

    def _recent(self, span: float) -> Recent:
        start = max(0, bisect_right(self._pages, self.pages - span) - 1)
        listed, held = self._listed[-1] - self._listed[start], self._held[-1] - self._held[start]
        return Recent(self.pages - self._pages[start], listed, held)

    def is_dry(self, patience: float = 1.0) -> bool:
        """Whether recent pages have stopped paying. `patience` lengthens what counts as recent."""
        if not (negligible := _NEGLIGIBLE * self._held[-1]):
            return False
        # On a small site one record is more than negligible, so it is worth a longer wait.
        patience = max(patience, min(2, 1 / negligible))
        least = patience * max(_RECENT_PAGES, _SHARE_OF_SWEEP * self._sweep_end)
        recent = self._recent(max(least, min(patience, 2) * _RECENT_SHARE * self._since_sweep))
        return recent.new <= min(negligible, _NEGLIGIBLE_NOVELTY * recent.listed)

    def coverage(self) -> tuple[float, float, float]:
        """The low, likeliest and high share of the records that is held."""
        span = max(self._sample_pages, _RECENT_SHARE * self._since_sweep, self.dry_spell - 1)
        pages, listed, new = self._recent(min(span, self._since_sweep))
        if new >= 0.9 * listed:
            return 0.0, 0.0, 1.0
        noise, held = 1.5 * sqrt(new + 1), self._held[-1]
        least, usual, most = (factor * self.pages / pages for factor in _LEFT_PER_GAIN)
        least *= self._since_sweep / self.pages  # A sweep may have left only a short tail.
        # While most of each page is new, the pace shows the page size and not what is left.
        repeats = 1 - new / listed
        most *= 1 + repeats**10  # The last records thin out more slowly than the law says.
        return (
            held / (held * (1 + _ISOLATED) + most * (new + noise) / repeats),
            held / (held + usual * new / repeats),
            held / (held + floor(least * max(0.0, new - noise) * repeats)),
        )
