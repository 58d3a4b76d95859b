"""Further sweeps, for a site that lists its matches in one fixed order, such as by date.

There the first pages of all queries show the same end of the database. They soon stop paying,
which says nothing of the other end, so wide queries are read whole for as long as that pays.
"""

from __future__ import annotations

from hwcrawl.strategies.keywords.picking import PagePicker
from hwcrawl.strategies.keywords.results import KeywordResults
from hwcrawl.strategies.keywords.search import KeywordSearch, ListOrder

_DRY_SPELL = 6
"""The pages without a new record after which a further sweep is considered."""
_GAIN_AT_FIRST, _GAIN_LATER = 0.01, 0.004
"""How much the records held must have grown since the first sweep, and during each further one."""


class Resweep:
    def __init__(self, results: KeywordResults, picker: PagePicker, first: KeywordSearch) -> None:
        self._results, self._picker = results, picker
        self._order = ListOrder(first.listing)
        self._current: KeywordSearch | None = None
        self._worth = len(results.held) * (1 + _GAIN_AT_FIRST)
        """The records to be held before another sweep is begun."""

    def advance(self) -> KeywordSearch | None:
        """Begin a sweep if one is due. Returns the search that is being swept, if any."""
        if self._current and self._current.listing.is_open:
            return self._current
        held = len(self._results.held)
        if held <= self._worth or self._results.recent_yield.dry_spell < _DRY_SPELL:
            return None
        wide = (search for search in self._results.searches.values() if search.matches > held / 10)
        useful = filter(self._keeps_order, filter(self._picker.may_bring_more, wide))
        self._current = max(useful, key=lambda search: search.matches, default=None)
        self._worth = held * (1 + _GAIN_LATER)
        return self._current

    def _keeps_order(self, search: KeywordSearch) -> bool:
        return self._order.is_kept_by(search.listing.rows)
