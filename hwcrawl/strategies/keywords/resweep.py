"""Further sweeps, for a site that lists its matches in one fixed order, such as by date.

There the first pages of all queries show the same end of the database. They soon stop paying,
which says nothing of the other end, so wide queries are read whole for as long as that pays.
"""

from __future__ import annotations

from collections.abc import Container

from hwcrawl.query import Ask
from hwcrawl.strategies.keywords.keyword_query import KeywordQuery
from hwcrawl.strategies.keywords.picking import PagePicker
from hwcrawl.strategies.keywords.results import KeywordResults

_DRY_SPELL = 6
_GAIN_AT_FIRST, _GAIN_LATER = 0.01, 0.004
"""How much the records held must have grown since the first sweep, and during each further one."""
_ROWS_TO_SHOW_ORDER = 8


class Resweep:
    def __init__(self, results: KeywordResults, picker: PagePicker, first: KeywordQuery) -> None:
        self._results, self._picker = results, picker
        self._place = {row: n for n, row in enumerate(first.listing.rows.tolist())}
        """Where the first sweep, which has ended, listed each record."""
        self._asked: KeywordQuery | None = None
        self._worth = len(results.held) * (1 + _GAIN_AT_FIRST)
        """The records to be held before another sweep is begun."""

    @property
    def is_due(self) -> bool:
        """Whether a sweep is under way, after beginning one if the time has come."""
        if self._asked and self._asked.listing.is_open:
            return True
        held = len(self._results.held)
        if held <= self._worth or self._results.recent_yield.dry_spell < _DRY_SPELL:
            return False
        wide = (each for each in self._results.queries.values() if each.matches > held / 10)
        useful = (each for each in wide if self._picker.may_pay(each) and self._keeps_order(each))
        self._asked = max(useful, key=lambda each: each.matches, default=None)
        self._worth = held * (1 + _GAIN_LATER)
        return self._asked is not None

    def ask(self, pending: Container[Ask]) -> Ask | None:
        return self._asked.next_ask if self._asked and self._asked.next_ask not in pending else None

    def _keeps_order(self, asked: KeywordQuery) -> bool:
        places = [self._place[row] for row in asked.listing.rows.tolist() if row in self._place]
        return len(places) >= _ROWS_TO_SHOW_ORDER and places == sorted(places)
