"""How far each query has been read, and what that shows of the site's cap and counts."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from hwcrawl.query import Acceptance, Answer, Ask, Precision, Query, Total
from hwcrawl.strategies.planner import Gap

_MEMORY = 0.5
"""The weight that a query's earlier pages keep in its recent yield."""


@dataclass(eq=False, slots=True)
class Listing:
    """One query's results, as far as they have been read."""

    query: Query
    keys: tuple[str, ...]
    ids: set[str] = field(default_factory=set)
    total: Total | None = None
    overflow: bool = False
    next_page: int = 0
    last_page: int | None = None
    answered: dict[int, Acceptance] = field(default_factory=dict)
    recent_new: float = 0.0
    recent_listed: float = 0.0
    novelty_then: float = 1.0
    """The whole crawl's novelty when the latest page came."""

    def add(self, answer: Answer, new: int) -> None:
        page, before = answer.ask.page, len(self.ids)
        self.answered[page] = answer.acceptance
        if answer.acceptance is not Acceptance.ACCEPTED:
            return
        self.ids.update(record.id for record in answer.records)
        self.overflow |= answer.overflow
        if answer.records or page == 0:
            self.total = answer.total or self.total
        # Some sites answer every page past the end with the last one again.
        if not answer.more or len(self.ids) == before:
            self.last_page = page if self.last_page is None else min(page, self.last_page)
        while self.answered.get(self.next_page) is Acceptance.ACCEPTED:
            self.next_page += 1
        self.recent_new = _MEMORY * self.recent_new + new
        self.recent_listed = _MEMORY * self.recent_listed + len(answer.records)

    @property
    def is_read(self) -> bool:
        return self.last_page is not None and self.next_page > self.last_page

    @property
    def is_open(self) -> bool:
        return not self.is_read and self.next_page not in self.answered

    @property
    def next_ask(self) -> Ask:
        return Ask(self.query, self.next_page)

    @property
    def matches(self) -> int:
        """The best guess at the number of matches, never below what was listed."""
        return max(len(self.ids), self.total.number if self.total else 0)

    @property
    def stated(self) -> int | None:
        return self.total.number if self.total and self.total[1] is Precision.STATED else None


class Listings:
    """Every query of a run, and the cap that they reveal."""

    def __init__(self, cap: int | None, page_size: int) -> None:
        self.by_query: dict[Query, Listing] = {}
        self.cap = cap
        self.page_size = max(1, page_size)
        self._longest = 0
        self._ended_at: Counter[int] = Counter()
        self._counts_right = self._counts_wrong = 0

    def add(self, listing: Listing, answer: Answer, new: int) -> None:
        self.by_query[listing.query] = listing
        was_read = listing.is_read
        listing.add(answer, new)
        self._longest = max(self._longest, len(listing.ids))
        self.cap = answer.cap or (self.cap if self.cap and self.cap >= self._longest else None)
        if listing.is_read and not was_read and listing.ids:
            self._note_end(listing)

    def _note_end(self, listing: Listing) -> None:
        listed = len(listing.ids)
        self._ended_at[listed] += 1
        # A count may be an overestimate, so a cap shows only as the longest lists ending alike.
        if listed == self._longest >= self.page_size and (
            listing.overflow or self._ended_at[listed] > 1
        ):
            self.cap = self.cap or listed
        if listing.stated == listed:
            self._counts_right += 1
        elif listing.stated is not None and (listing.stated < listed or listed < self._longest):
            self._counts_wrong += 1

    @property
    def counts_are_exact(self) -> bool:
        """Whether stated counts have matched the lists that could check them."""
        return self._counts_right > 0 and not self._counts_wrong

    def gap(self, listing: Listing) -> Gap | None:
        """What keeps some of this query's matches from being listed, if anything is known to."""
        listed = len(listing.ids)
        if listing.is_open:
            return None
        if not listing.is_read:
            if listing.answered[listing.next_page] is Acceptance.REJECTED and not listed:
                return None
            return Gap(listing.query, f"page {listing.next_page + 1} could not be fetched")
        if listing.overflow or (listed == self.cap and listing.stated != listed):
            return Gap(listing.query, f"the site lists only the first {listed:,} matches")
        return None
