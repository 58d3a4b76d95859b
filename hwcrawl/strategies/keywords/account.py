"""What a keyword crawl holds, and what can truthfully be said of the rest."""

from __future__ import annotations

from dataclasses import dataclass

from hwcrawl.query import Acceptance, Answer, Interface, Record
from hwcrawl.strategies.keywords.box import Box
from hwcrawl.strategies.keywords.listing import Listing, Listings
from hwcrawl.strategies.keywords.tally import Tally
from hwcrawl.strategies.planner import Verdict


@dataclass(frozen=True, slots=True)
class Page:
    """An answer, set against what came before it."""

    answer: Answer
    listing: Listing
    records: tuple[Record, ...]
    """Those that this query had not listed yet."""
    new: int
    """How many of them no query had listed."""


class Account:
    def __init__(self, interface: Interface, box: Box) -> None:
        self.held: set[str] = set()
        self.listings = Listings(interface.cap, interface.page_size)
        self.tally = Tally()
        self._box = box

    def read(self, answer: Answer) -> Page | None:
        """The page that `add` takes; None for a repeated answer or one outside the scope."""
        query, number = answer.ask
        listing = self.listings.by_query.get(query) or Listing(query, self._box.keys_in(query))
        if not self._box.in_scope(query) or listing.answered.get(number) is Acceptance.ACCEPTED:
            return None
        records = {each.id: each for each in answer.records if each.id not in listing.ids}
        new = sum(record_id not in self.held for record_id in records)
        return Page(answer, listing, tuple(records.values()), new)

    def add(self, page: Page) -> None:
        self.held.update(record.id for record in page.records)
        self.tally.add(len(page.records), page.new)
        self.listings.add(page.listing, page.answer, page.new)
        page.listing.novelty_then = self.tally.novelty

    @property
    def count(self) -> int | None:
        """The site's count of the whole scope, unless the records held refute it."""
        whole = self.listings.by_query.get(self._box.scope)
        count = whole.stated if whole else None
        return count if count and count >= len(self.held) else None

    @property
    def known_missing(self) -> int:
        return self.count - len(self.held) if self.count else 0

    @property
    def is_proved(self) -> bool:
        count = self.count
        return (
            count == len(self.held)
            and self.listings.counts_are_exact
            # A count may itself stop at a limit: the site's cap, or some round number.
            and count > len(self.listings.by_query[self._box.scope].ids)
            and count % 25 != 0
        )

    def expected_records(self) -> int | None:
        _, share, _ = self.tally.coverage()
        return self.count or (round(len(self.held) / share) if share > 0.2 else None)

    def verdict(self) -> Verdict:
        held, count = len(self.held), self.count
        if self.is_proved:
            return Verdict(True, f"All {held:,} records that the site counts are held.", (1.0, 1.0))
        gaps = tuple(filter(None, map(self.listings.gap, self.listings.by_query.values())))
        if not held:
            return Verdict(False, "No keyword that was tried found a record.", None, gaps)
        low, _, high = self.tally.coverage()
        reason = "Keywords cannot prove that every record was found, and no count confirms it."
        if count and count > held and self.listings.counts_are_exact:
            reason = f"The site counts {count:,} records; keywords did not find {count - held:,}."
            low = high = held / count
        return Verdict(False, reason, (low, high), gaps)
