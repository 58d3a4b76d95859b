"""One query's listing, with how many new records its latest pages have brought."""

from __future__ import annotations

from dataclasses import dataclass, field

from hwcrawl.query import Ask, Query
from hwcrawl.strategies.listing import Listing, Rows

_MEMORY = 0.5
"""The weight that a query's earlier pages keep in its recent yield."""
ROWS_TO_SHOW_ORDER = 8
"""So many rows come in the same order by chance once in 40,320 times."""


class ListOrder:
    """The order of a listing that has ended."""

    def __init__(self, listing: Listing) -> None:
        self._place = {row: n for n, row in enumerate(listing.rows.tolist())}

    def is_kept_by(self, rows: Rows) -> bool:
        """Whether enough of these rows were in that listing, and in the same order."""
        places = [self._place[row] for row in rows.tolist() if row in self._place]
        return len(places) >= ROWS_TO_SHOW_ORDER and places == sorted(places)


@dataclass(eq=False, slots=True)
class KeywordSearch:
    query: Query
    keys: tuple[str, ...]
    """What it asks of the box; empty for a query of another shape."""
    listing: Listing = field(default_factory=Listing)
    ids: set[str] = field(default_factory=set)
    recent_new: float = 0.0
    recent_listed: float = 0.0
    novelty_then: float = 1.0
    """The share of new records on the whole run's recent pages, when this one's latest came."""
    _shown_by: float = 0.0
    """How many held records showed its key when it was first asked."""
    _repeats: int = 0
    _repeats_with_key: int = 0

    def note_repeats(self, shown_by: float, repeats: int, with_key: int) -> None:
        """Note that a page listed so many held records, of which `with_key` had shown the key."""
        if not self.ids:
            self._shown_by = shown_by
        self._repeats += repeats
        self._repeats_with_key += with_key

    @property
    def held_at_first(self) -> float:
        """About how many of its matches were held when it was first asked."""
        return self._shown_by * (self._repeats + 1) / (self._repeats_with_key + 1)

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
