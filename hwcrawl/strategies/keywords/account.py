"""What a keyword crawl holds, and what can truthfully be said of the rest."""

from __future__ import annotations

from dataclasses import dataclass

from hwcrawl.query import Acceptance, Answer, Interface, Query, Record
from hwcrawl.strategies.keywords.box import Box
from hwcrawl.strategies.keywords.tally import Tally
from hwcrawl.strategies.keywords.trail import Trail
from hwcrawl.strategies.limits import Limits
from hwcrawl.strategies.planner import Gap, Verdict


@dataclass(frozen=True, slots=True)
class Page:
    """An answer, set against what came before it."""

    answer: Answer
    trail: Trail
    records: tuple[Record, ...]
    """Those that this query had not listed yet."""
    new: int
    """How many of them no query had listed."""


class Account:
    def __init__(self, interface: Interface, box: Box) -> None:
        self.held: dict[str, int] = {}
        """Each record's number, by its id."""
        self.trails: dict[Query, Trail] = {}
        self.page_size = max(1, interface.page_size)
        self.tally = Tally(self.page_size)
        self._limits = Limits(interface)
        self._box = box
        self._counts_right = self._counts_wrong = 0

    def read(self, answer: Answer) -> Page | None:
        """The page that `add` takes; None for a repeated answer or one outside the scope."""
        query, number = answer.ask
        trail = self.trails.get(query) or Trail(query, self._box.keys_in(query))
        if not self._box.in_scope(query) or number < trail.listing.pages:
            return None
        records = {each.id: each for each in answer.records if each.id not in trail.ids}
        new = sum(record_id not in self.held for record_id in records)
        return Page(answer, trail, tuple(records.values()), new)

    def add(self, page: Page) -> None:
        trail = self.trails[page.trail.query] = page.trail
        rows = [self.held.setdefault(each.id, len(self.held)) for each in page.answer.records]
        self.tally.add(len(page.records), page.new)
        trail.ids.update(record.id for record in page.records)
        trail.note_yield(len(page.records), page.new, self.tally.novelty)
        listing = trail.listing
        listing.add(page.answer, rows)
        self._limits.learn(page.answer, listing)
        is_widest = len(listing) >= self._limits.longest and len(listing) > len(self.held) / 2
        if listing.ended and listing.pages > 1 and is_widest:
            self.tally.end_sweep()
        # A list as long as the longest may have been cut, so it cannot check its count.
        if listing.ended and listing.stated and len(listing) < self._limits.longest:
            self._counts_right += listing.stated == len(listing)
            self._counts_wrong += listing.stated != len(listing)

    def has_all_of(self, trail: Trail) -> bool:
        """Whether a query has listed every match, with no sign of a cap."""
        listing, limits = trail.listing, self._limits
        may_be_cut = len(listing) >= limits.longest and limits.is_round(len(listing))
        is_short = trail.matches > len(trail.ids) or limits.overflows(listing)
        return listing.ended and bool(trail.ids) and not (is_short or may_be_cut)

    @property
    def count(self) -> int | None:
        """The site's count of the whole scope, unless the records held refute it."""
        whole = self.trails.get(self._box.scope)
        count = whole.listing.stated if whole else None
        return count if count and count >= len(self.held) else None

    @property
    def exact_count(self) -> int | None:
        """`count`, if other counts have been checked and it is not where the site stops."""
        count, whole = self.count, self.trails.get(self._box.scope)
        if not (count and whole and whole.listing.ended) or self._limits.is_round(count):
            return None
        is_checked = self._counts_right > 0 and not self._counts_wrong
        return count if is_checked and count > len(whole.ids) else None

    @property
    def is_proved(self) -> bool:
        return self.exact_count == len(self.held)

    @property
    def is_short(self) -> bool:
        """Whether the site counts more records than are held."""
        return (self.count or 0) > len(self.held)

    def expected_records(self) -> int | None:
        _, share, _ = self.tally.coverage()
        return self.count or (round(len(self.held) / share) if share > 0.2 else None)

    def verdict(self) -> Verdict:
        held = len(self.held)
        if self.is_proved:
            return Verdict(True, f"All {held:,} records that the site counts are held.", (1.0, 1.0))
        gaps = tuple(filter(None, map(self._gap, self.trails.values())))
        if not held:
            return Verdict(False, "No keyword that was tried found a record.", None, gaps)
        if count := self.exact_count:
            reason = f"The site counts {count:,} records; keywords did not find {count - held:,}."
            return Verdict(False, reason, (held / count, held / count), gaps)
        low, _, high = self.tally.coverage()
        reason = "Keywords cannot prove that every record was found, and no count confirms it."
        return Verdict(False, reason, (low, high), gaps)

    def _gap(self, trail: Trail) -> Gap | None:
        listing = trail.listing
        if listing.trouble is Acceptance.FAILED or (listing.trouble and listing.pages):
            return Gap(trail.query, f"Page {listing.pages + 1} could not be fetched.")
        if listing.ended and self._limits.overflows(listing):
            if not trail.ids:
                return Gap(trail.query, "There are too many matches for the site to list any.")
            return Gap(trail.query, f"The site lists only the first {len(listing):,} matches.")
        return None
