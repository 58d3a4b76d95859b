"""The share of the database that is held, as a range that should hold the truth.

A low end needs something that bounds the records never seen: a total, or a sample that they could
have turned up in. Without one it is 0, and with no high end either there is no coverage to state.
"""

from __future__ import annotations

from hwcrawl.proof import rules
from hwcrawl.proof.facts import (
    Checklist,
    Delivered,
    Evidence,
    Gap,
    Holdings,
    RecallEstimate,
    ScopeListing,
    SiteLimits,
    Split,
    SpotCheck,
    YieldEstimate,
)
from hwcrawl.query import ESTIMATE_ERROR, Precision

Range = tuple[float, float]
_UNBOUNDED: Range = (0.0, 1.0)


def coverage_of(evidence: Evidence) -> Range | None:
    low, high = _share_of_scope(evidence)
    if rules.row_doubts(evidence):
        low, high = _UNBOUNDED  # Neither the count of what is held nor the site's can be trusted.
    elif rules.scope_doubts(evidence):
        low = 0.0  # No query has counted what lies outside the scope.
    if (delivered := evidence.one(Delivered)) and delivered.records:
        share = delivered.items / delivered.records
        low, high = low * share, high * share
    return None if (low, high) == _UNBOUNDED else (low, high)


def _share_of_scope(evidence: Evidence) -> Range:
    if rules.list_proof(evidence):
        return 1.0, 1.0
    if checklist := evidence.one(Checklist):
        if checklist.bounds_coverage and checklist.found:
            return checklist.found / (checklist.found + checklist.undecided), 1.0
        return _UNBOUNDED
    holdings, limits = evidence.one(Holdings), evidence.one(SiteLimits)
    if not (holdings and limits):
        return _UNBOUNDED
    low, high = _share_of_records(evidence, holdings, limits)
    if estimate := evidence.one(RecallEstimate):  # A record that is held has all its values found.
        return max(low, estimate.recall), 1.0
    return low, high


def _share_of_records(evidence: Evidence, holdings: Holdings, limits: SiteLimits) -> Range:
    held, listing = holdings.records, evidence.one(ScopeListing)
    most = held / (held + holdings.known_missing) if holdings.known_missing else 1.0
    total = listing and rules.stated_total(listing, limits)
    if total and total > held:
        share = held / total
        if limits.totals_were_right:
            return share, share
        # A run that ends short of an untested total may hold all there is. A stopped one does not.
        return share, 1.0 if holdings.is_finished else min(1.0, share * ESTIMATE_ERROR)
    if listing and (sample := evidence.one(SpotCheck)) and _may_be_whole(evidence, listing):
        # The rule of three: no miss in n tries puts the rate of misses under 3/n.
        return max(0.0, 1 - 3 / sample.records), most
    if listing and (estimate := _rough_total(listing, held)):
        share = held / estimate
        return min(most, share / ESTIMATE_ERROR), min(most, share * ESTIMATE_ERROR)
    if by_yield := evidence.one(YieldEstimate):
        return by_yield.low, by_yield.high
    return 0.0, most


def _may_be_whole(evidence: Evidence, listing: ScopeListing) -> bool:
    """Whether no cap has shown. Behind one, records with blank fields escape every sample."""
    return listing.was_read_through and not evidence.one(Split) and not evidence.all(Gap)


def _rough_total(listing: ScopeListing, held: int) -> int | None:
    """A total that is not exact, unless it is the length of the listing or far under the truth."""
    total = listing.total
    if total is None or total.precision is Precision.AT_LEAST or total.number == listing.rows:
        return None
    is_outgrown = total.precision is Precision.STATED and total.number <= held
    return None if is_outgrown or held >= total.number * ESTIMATE_ERROR else total.number
