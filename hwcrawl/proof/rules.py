"""When a run may say `complete`.

A site never says "this is everything", and each thing that it does say can mislead. Its form may
filter though we left it blank. Its list may stop at a cap without a word, and its total may stop
there too. Its rows may repeat, shift while we page, or be no records at all. So a run starts from
"not proved", and must show three things.

1. The scope is whole: the widest query that we ask stands for the whole database, or for the
   user's `where`. Each control, button, hidden value and family of links that could narrow it was
   harvested, shown to add no record, or known to change only the display.

2. The list is whole: we hold every match of that query. There are three ways to show it.

       by its total       the total equals the distinct records held, and is not a cap
       by its listing     the listing was read through, has every record held, and is under the cap
       by a partition     each record lies in some part, and each part's listing is under the cap

   A cap is one number for the whole site. So a total is not a cap if the site has stated a larger
   one, and a listing is under the cap if the site has served a longer one. That clears every query
   but the widest, which needs a cross-check: narrower queries, each too short to meet the same cap,
   that between them match the records held. A record beyond the cap would match one of them too,
   and show in its count or on its last page. A sample of such queries proves nothing, since a cap
   may hide a single record. Nor does a length that looks unlikely for a cap.

3. The rows are the records: no row went unread, no repeat filled the count, the list did not move
   under the pages, and every wanted page and file came.

Everything here is a pure function of facts. The planners choose what to ask, and may be as wrong as
they like: that costs requests, and never truth.
"""

from __future__ import annotations

from enum import Enum, auto

from hwcrawl.proof.facts import (
    AmbiguousRepeats,
    Checklist,
    CrossCheck,
    Delivered,
    Evidence,
    ExactTotals,
    Holdings,
    ListMoved,
    LookUp,
    NoFilters,
    OpenItem,
    ScopeCheck,
    ScopeListing,
    SiteLimits,
    Split,
    TotalChanged,
    Unfetched,
    UnlistedSightings,
    UnreadRows,
    UnturnedPager,
    Widening,
)
from hwcrawl.query import stated

_SETTLED = (Widening.HARVESTED, Widening.ADDS_NOTHING, Widening.DISPLAY_ONLY)

_MOST_UNASKABLE = 0.2
"""The share of records that may escape a cross-check by a blank field. A cap then goes unseen only
if every record beyond it is such a one, though four in five of those before it are not."""

USUAL_CAP_STEP = 50
"""Caps are mostly multiples of this. That can raise a doubt, and can never clear one."""

RowDoubt = (
    UnreadRows | UnturnedPager | AmbiguousRepeats | ListMoved | TotalChanged | UnlistedSightings
)
_ROW_DOUBTS: tuple[type[RowDoubt], ...] = RowDoubt.__args__


class ListProof(Enum):
    """What shows that every match is held."""

    TOTAL_EXACT_BY_DEFINITION = auto()
    TOTAL_UNDER_LARGER_TOTAL = auto()
    TOTAL_CROSS_CHECKED = auto()
    TOTAL_REACHED_BY_SPLIT = auto()
    TOTAL_OF_PLAIN_LIST = auto()
    LISTING_UNDER_CAP = auto()
    LISTING_CROSS_CHECKED = auto()
    PARTITION = auto()
    CHECKLIST = auto()


def is_complete(evidence: Evidence) -> bool:
    scope_is_whole = not scope_doubts(evidence)
    list_is_whole = list_proof(evidence) is not None
    return scope_is_whole and list_is_whole and rows_are_records(evidence)


def scope_doubts(evidence: Evidence) -> list[ScopeCheck]:
    return [check for check in evidence.all(ScopeCheck) if check.outcome not in _SETTLED]


def list_proof(evidence: Evidence) -> ListProof | None:
    if checklist := evidence.one(Checklist):
        is_done = not checklist.undecided and not evidence.all(OpenItem)
        return ListProof.CHECKLIST if is_done else None
    holdings, limits = evidence.one(Holdings), evidence.one(SiteLimits)
    if not (holdings and limits and holdings.is_finished):
        return None
    if listing := evidence.one(ScopeListing):
        held = holdings.records
        if proof := _by_total(evidence, held, listing, limits):
            return proof
        if proof := _by_listing(evidence, held, listing, limits):
            return proof
    split = evidence.one(Split)
    return ListProof.PARTITION if split and split.is_whole_partition else None


def _by_total(
    evidence: Evidence, held: int, listing: ScopeListing, limits: SiteLimits
) -> ListProof | None:
    if stated_total(listing, limits) != held:
        return None
    if evidence.one(ExactTotals):
        return ListProof.TOTAL_EXACT_BY_DEFINITION
    if held < limits.largest_total:
        return ListProof.TOTAL_UNDER_LARGER_TOTAL
    if clears(evidence.one(CrossCheck), held):
        return ListProof.TOTAL_CROSS_CHECKED
    # A split never stops at the total, so it would have gone past one that is only a cap. Keywords
    # can miss records, but hardly just those that make up a total which the listing fell short of.
    split = evidence.one(Split)
    if split and (listing.rows < held or not split.is_by_keywords):
        return ListProof.TOTAL_REACHED_BY_SPLIT
    # With no queries there is none to be capped: the list is all that the address publishes.
    shows_no_cut = listing.was_read_through and held % USUAL_CAP_STEP
    if evidence.one(NoFilters) and shows_no_cut:
        return ListProof.TOTAL_OF_PLAIN_LIST
    return None


def _by_listing(
    evidence: Evidence, held: int, listing: ScopeListing, limits: SiteLimits
) -> ListProof | None:
    counts_more = (stated(listing.total) or 0) > held
    if not listing.was_read_through or listing.rows < held or counts_more:
        return None
    # A form that looks up one number never shows a longer list, and one record is no cap.
    is_lone_match = listing.rows == 1 and bool(evidence.all(LookUp))
    if listing.rows < limits.longest_listing or limits.announces_cuts or is_lone_match:
        return ListProof.LISTING_UNDER_CAP
    return ListProof.LISTING_CROSS_CHECKED if clears(evidence.one(CrossCheck), held) else None


def stated_total(listing: ScopeListing, limits: SiteLimits) -> int | None:
    """The scope's total, if the site gives it as a fact and has not been caught out."""
    return None if limits.totals_were_wrong else stated(listing.total)


def clears(check: CrossCheck | None, held: int) -> bool:
    """Whether a cross-check leaves a cap no place to hide records."""
    if check is None or check.matched + check.unaskable != held:
        return False
    # Where blank fields sort last, they are just what a cap would hide.
    return check.unaskable <= _MOST_UNASKABLE * held and not check.unaskable_rank_last


def rows_are_records(evidence: Evidence) -> bool:
    are_all_delivered = all(each.items == each.records for each in evidence.all(Delivered))
    return are_all_delivered and not row_doubts(evidence) and not evidence.all(Unfetched)


def row_doubts(evidence: Evidence) -> list[RowDoubt]:
    """The first fact of each kind which says that the rows read may not be the site's records."""
    doubts = [fact for kind in _ROW_DOUBTS for fact in evidence.all(kind)[:1]]
    if _has_counted_rows_past_listing(evidence):
        return [fact for fact in doubts if not isinstance(fact, UnturnedPager)]
    return doubts


def _has_counted_rows_past_listing(evidence: Evidence) -> bool:
    """Whether the total takes in what a pager would have led to, and narrower queries got it."""
    holdings, listing = evidence.one(Holdings), evidence.one(ScopeListing)
    if not (holdings and listing and (limits := evidence.one(SiteLimits))):
        return False
    return listing.rows < holdings.records == stated_total(listing, limits)
