"""One query's listing, with how well its latest pages have paid."""

from __future__ import annotations

from dataclasses import dataclass, field

from hwcrawl.query import Ask, Query
from hwcrawl.strategies.listing import Listing

_MEMORY = 0.5
"""The weight that a query's earlier pages keep in its recent yield."""


@dataclass(eq=False, slots=True)
class KeywordQuery:
    query: Query
    keys: tuple[str, ...]
    """What it asks of the box; empty for a query of another shape."""
    listing: Listing = field(default_factory=Listing)
    ids: set[str] = field(default_factory=set)
    shown_by: float = 0.0
    """How many held records showed its key when it was first asked."""
    known: int = 0
    known_with_key: int = 0
    """Of the `known` records that it listed again, those that had shown its key."""
    recent_new: float = 0.0
    recent_listed: float = 0.0
    novelty_then: float = 1.0
    """The whole run's novelty when the latest page came."""

    def note_yield(self, listed: int, new: int, novelty: float) -> None:
        self.recent_new = _MEMORY * self.recent_new + new
        self.recent_listed = _MEMORY * self.recent_listed + listed
        self.novelty_then = novelty

    @property
    def next_ask(self) -> Ask:
        return Ask(self.query, self.listing.pages)

    @property
    def matches(self) -> int:
        """The best guess at the number of matches, never below what was listed."""
        return max(len(self.ids), self.listing.total.number if self.listing.total else 0)
