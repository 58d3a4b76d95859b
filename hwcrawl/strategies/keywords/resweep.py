"""Further sweeps, for a site that lists its matches in one fixed order, such as by date.

There the first pages of all queries show the same end of the database. They soon stop paying,
which says nothing of the other end, so wide queries are read whole for as long as that pays.
"""

from __future__ import annotations

from collections.abc import Container

from hwcrawl.query import Ask
from hwcrawl.strategies.keywords.account import Account
from hwcrawl.strategies.keywords.gleaning import Gleaner
from hwcrawl.strategies.keywords.trail import Trail

_DRY_SPELL = 6
_GAIN_AT_FIRST, _GAIN_LATER = 0.01, 0.004
"""How much the records held must have grown since the first sweep, and during each further one."""
_ROWS_TO_SHOW_ORDER = 8


class Resweep:
    def __init__(self, account: Account, gleaner: Gleaner, first: Trail) -> None:
        self._account, self._gleaner = account, gleaner
        self._place = {row: n for n, row in enumerate(first.listing.rows.tolist())}
        """Where the first sweep, which has ended, listed each record."""
        self._trail: Trail | None = None
        self._worth = len(account.held) * (1 + _GAIN_AT_FIRST)
        """The records to be held before another sweep is begun."""

    @property
    def is_due(self) -> bool:
        """Whether a sweep is under way, after beginning one if the time has come."""
        if self._trail and self._trail.listing.is_open:
            return True
        held = len(self._account.held)
        if held <= self._worth or self._account.tally.dry_spell < _DRY_SPELL:
            return False
        wide = (each for each in self._account.trails.values() if each.matches > held / 10)
        useful = (each for each in wide if self._gleaner.may_pay(each) and self._keeps_order(each))
        self._trail = max(useful, key=lambda each: each.matches, default=None)
        self._worth = held * (1 + _GAIN_LATER)
        return self._trail is not None

    def ask(self, pending: Container[Ask]) -> Ask | None:
        return self._trail.next_ask if self._trail and self._trail.next_ask not in pending else None

    def _keeps_order(self, trail: Trail) -> bool:
        places = [self._place[row] for row in trail.listing.rows.tolist() if row in self._place]
        return len(places) >= _ROWS_TO_SHOW_ORDER and places == sorted(places)
