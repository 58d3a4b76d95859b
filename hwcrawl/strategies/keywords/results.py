"""What a keyword crawl holds, and the evidence on the rest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from hwcrawl.proof.facts import Fact, Gap, GapCause, Holdings, Split, YieldEstimate
from hwcrawl.query import Acceptance, Answer, Interface, Query, Record
from hwcrawl.strategies.keywords.box import Box
from hwcrawl.strategies.keywords.recent_yield import RecentYield
from hwcrawl.strategies.keywords.search import ROWS_TO_SHOW_ORDER, KeywordSearch, ListOrder
from hwcrawl.strategies.limits import Limits
from hwcrawl.strategies.listing import Listing

_SWEEP_SHARE = 0.2
"""The least share of a run's pages that a listing must have taken to count as its sweep."""


@dataclass(frozen=True, slots=True)
class KeywordPage:
    """An answer, set against what came before it."""

    answer: Answer
    search: KeywordSearch
    records: tuple[Record, ...]
    """Those that this query had not listed yet."""
    new: int
    """How many of them no query had listed."""


class KeywordResults:
    def __init__(self, interface: Interface, box: Box) -> None:
        self.held: dict[str, int] = {}
        """Each record's number, by its id."""
        self.searches: dict[Query, KeywordSearch] = {}
        self.page_size = max(1, interface.page_size)
        self.recent_yield = RecentYield(self.page_size)
        self._limits = Limits(interface)
        self._box = box
        self._cut_sweep: ListOrder | None = None
        """The order of the last sweep, if a cap may have cut it short."""

    def read(self, answer: Answer) -> KeywordPage | None:
        """The page that `add` takes; None for a repeated answer or one outside the scope."""
        query, number = answer.ask
        search = self.searches.get(query) or KeywordSearch(query, self._box.keys_in(query))
        if not self._box.in_scope(query) or number < search.listing.pages:
            return None
        unlisted = (record for record in answer.records if record.id not in search.ids)
        records = {record.id: record for record in unlisted}
        new = sum(record_id not in self.held for record_id in records)
        return KeywordPage(answer, search, tuple(records.values()), new)

    def add(self, page: KeywordPage) -> None:
        search = self.searches[page.search.query] = page.search
        ids = (record.id for record in page.answer.records)
        rows = [self.held.setdefault(record_id, len(self.held)) for record_id in ids]
        listing = search.listing
        listing.add(page.answer, rows)
        if not self._repeats_cut_sweep(page):
            self.recent_yield.add(len(page.records), page.new)
        search.ids.update(record.id for record in page.records)
        search.note_yield(len(page.records), page.new, self.recent_yield.novelty)
        self._limits.learn(page.answer, listing)
        is_widest = len(listing) >= self._limits.longest and len(listing) > len(self.held) / 2
        # One that ends late in a long run did not bring what is held, however much of it it lists.
        is_much_of_run = listing.pages > max(1, _SWEEP_SHARE * self.recent_yield.pages)
        if listing.ended and is_widest and is_much_of_run:
            self.recent_yield.end_sweep()
            self._cut_sweep = None if self.has_all_of(search) else ListOrder(listing)
        # A list as long as the longest may have been cut, so it cannot check its count.
        if listing.ended and listing.stated and len(listing) < self._limits.longest:
            self._limits.compare_total(listing)

    def _repeats_cut_sweep(self, page: KeywordPage) -> bool:
        """Whether a page only shows the start of a fixed order again.

        Every common key begins with the same records there, however many lie past the cap. So such
        a page is no sample of the site.
        """
        if not self._cut_sweep or page.new or not page.answer.more:
            return False
        latest = page.search.listing.rows[-max(ROWS_TO_SHOW_ORDER, len(page.records)) :]
        return self._cut_sweep.is_kept_by(latest)

    def has_all_of(self, search: KeywordSearch) -> bool:
        """Whether a query has listed every match, with no sign of a cap."""
        listing, limits = search.listing, self._limits
        # Only a hint for choosing keys: a cap mostly falls at the end of a page, or on a ten.
        ends_evenly = len(listing) % self.page_size == 0 or len(listing) % 10 == 0
        may_be_cut = len(listing) >= limits.longest and ends_evenly
        is_short = search.matches > len(search.ids) or limits.overflows(listing)
        return listing.ended and bool(search.ids) and not (is_short or may_be_cut)

    @property
    def count(self) -> int | None:
        """The site's count of the whole scope, unless the records held refute it."""
        whole = self.searches.get(self._box.scope)
        count = whole.listing.stated if whole else None
        return count if count and count >= len(self.held) else None

    @property
    def is_short(self) -> bool:
        """Whether the site counts more records than are held."""
        return (self.count or 0) > len(self.held)

    def expected_records(self) -> int | None:
        _, share, _ = self.recent_yield.coverage()
        # An estimate from under a fifth of the records would mostly be noise.
        return self.count or (round(len(self.held) / share) if share > 0.2 else None)

    def evidence(self, is_finished: bool) -> Iterator[Fact]:
        whole = self.searches.get(self._box.scope)
        yield Holdings(len(self.held), is_finished)
        listing = whole.listing if whole and whole.ids else Listing()
        yield from self._limits.evidence(listing, max(self._limits.largest_total, len(self.held)))
        yield Split((self._box.attribute.name,), is_by_keywords=True)
        yield from self.evidence_of_rest()

    def evidence_of_rest(self) -> Iterator[Fact]:
        """What the keywords show of the records that they have not found."""
        yield from filter(None, map(self._gap, self.searches.values()))
        if self.held:
            low, _, high = self.recent_yield.coverage()
            yield YieldEstimate(low, high)

    def _gap(self, search: KeywordSearch) -> Gap | None:
        listing = search.listing
        was_refused_midway = listing.trouble and listing.pages
        if listing.trouble is Acceptance.FAILED or was_refused_midway:
            return Gap(search.query, GapCause.UNFETCHED_PAGE, pages=listing.pages)
        if listing.ended and self._limits.overflows(listing):
            return Gap(search.query, GapCause.CUT, pages=listing.pages)
        return None
