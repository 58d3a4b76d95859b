"""What follows from facts, with no site and no planner."""

from dataclasses import replace
from itertools import combinations

import pytest

from hwcrawl.proof import prove
from hwcrawl.proof.facts import (
    AmbiguousRepeats,
    Checklist,
    CrossCheck,
    Delivered,
    ExactTotals,
    Gap,
    GapCause,
    Holdings,
    ListMoved,
    Narrower,
    NoFilters,
    OpenItem,
    ScopeCheck,
    ScopeListing,
    SiteLimits,
    Split,
    SpotCheck,
    TotalChanged,
    Unfetched,
    UnlistedSightings,
    UnreadRows,
    UnturnedPager,
    Widening,
)
from hwcrawl.query import Precision, Query, Total

HELD = Holdings(233, is_finished=True)
COUNTED = ScopeListing(Total(233), 233, was_read_through=True)
UNCOUNTED = replace(COUNTED, total=None)
CAPPED = ScopeListing(Total(233), 100, was_read_through=False)
LIMITS = SiteLimits(233, 233, announces_cuts=False, totals_were_wrong=False, totals_were_right=True)
CHECKED = CrossCheck(queries=2, matched=233, unaskable=0, unaskable_rank_last=False)
PROOFS = {
    "total, cross-checked": [HELD, COUNTED, LIMITS, CHECKED],
    "total, by definition": [HELD, COUNTED, LIMITS, ExactTotals()],
    "total of a plain list": [HELD, COUNTED, LIMITS, NoFilters()],
    "total under a larger one": [HELD, COUNTED, replace(LIMITS, largest_total=900)],
    "total reached by a split": [HELD, CAPPED, LIMITS, Split(("year",))],
    "listing, cross-checked": [HELD, UNCOUNTED, LIMITS, CHECKED],
    "listing under a longer one": [HELD, UNCOUNTED, replace(LIMITS, longest_listing=500)],
    "partition": [HELD, LIMITS, Split(("year",), is_whole_partition=True)],
    "checklist": [Checklist(found=9, undecided=0)],
}
DOUBTS = [
    ScopeCheck(Narrower.HIDDEN_VALUE, "active", Widening.STILL_FILTERS, "true"),
    ScopeCheck(Narrower.CONTROL, "Order a copy", Widening.UNTOUCHED),
    ScopeCheck(Narrower.LINK, "Archive", Widening.UNTRIED),
    ScopeCheck(Narrower.WILDCARD, "Name", Widening.UNSETTLED, "*"),
    UnreadRows("http://example.test/find"),
    AmbiguousRepeats(),
    ListMoved(),
    TotalChanged(),
    UnlistedSightings(3),
]


@pytest.mark.parametrize("facts", PROOFS.values(), ids=PROOFS)
def test_each_proof_needs_all_its_facts(facts):
    verdict = prove(facts)
    assert (verdict.complete, verdict.coverage, verdict.missing) == (True, (1, 1), ())
    assert all(condition.holds and condition.evidence for condition in verdict.conditions)
    assert not any(prove(fewer).complete for fewer in combinations(facts, len(facts) - 1))


@pytest.mark.parametrize("facts", PROOFS.values(), ids=PROOFS)
@pytest.mark.parametrize("doubt", DOUBTS, ids=repr)
def test_any_doubt_undoes_any_proof_and_its_coverage(facts, doubt):
    verdict = prove([*facts, doubt])
    assert (verdict.complete, verdict.coverage) == (False, None)
    assert verdict.reason.startswith(prove(facts).reason) and verdict.reason != prove(facts).reason


def test_only_a_total_reached_by_a_split_outweighs_an_unturned_pager():
    pager = UnturnedPager("http://example.test/find")
    proved = [name for name, facts in PROOFS.items() if prove([*facts, pager]).complete]
    assert proved == ["total reached by a split"]


@pytest.mark.parametrize(
    "facts",
    [
        [HELD, COUNTED, LIMITS],
        [HELD, UNCOUNTED, LIMITS, NoFilters()],
        [HELD, replace(COUNTED, was_read_through=False), LIMITS, NoFilters()],
        [HELD, COUNTED, LIMITS, SpotCheck(200)],
        [HELD, COUNTED, LIMITS, Split(("words",), is_by_keywords=True)],
        [HELD, COUNTED, LIMITS, replace(CHECKED, matched=232)],
        [HELD, COUNTED, LIMITS, replace(CHECKED, matched=133, unaskable=100)],
        [HELD, COUNTED, LIMITS, CrossCheck(2, 230, 3, unaskable_rank_last=True)],
        [HELD, CAPPED, replace(LIMITS, totals_were_wrong=True), Split(("year",))],
        [HELD, replace(CAPPED, total=Total(233, Precision.ABOUT)), LIMITS, Split(("year",))],
        [HELD, replace(COUNTED, total=Total(234)), LIMITS, CHECKED],
        [replace(HELD, is_finished=False), COUNTED, LIMITS, CHECKED],
        [
            Holdings(1000, True),
            ScopeListing(Total(1000), 1000, True),
            replace(LIMITS, largest_total=1000),
            NoFilters(),
        ],
        [Checklist(9, 0), OpenItem("7", "No reply.")],
    ],
)
def test_what_proves_nothing(facts):
    assert not prove(facts).complete


def test_a_total_bounds_the_coverage_and_a_doubt_about_the_scope_removes_its_low_end():
    gap = Gap(Query({"year": "2001"}), GapCause.OVER_THE_CAP, 67)
    facts = [HELD, replace(CAPPED, total=Total(300)), LIMITS, gap]
    verdict = prove(facts, spell=lambda query: f"year={query['year']}")
    assert verdict.coverage == (233 / 300, 233 / 300)
    assert [(gap.query, gap.count) for gap in verdict.missing] == [("year=2001", 67)]
    assert prove([*facts, DOUBTS[0]]).coverage == (0, 233 / 300)


def test_a_run_that_stops_far_short_of_an_untested_total_does_not_claim_up_to_everything():
    facts = [ScopeListing(Total(1600), 100, False), replace(LIMITS, totals_were_right=False)]
    assert prove([Holdings(100, is_finished=False), *facts]).coverage == (1 / 16, 1.5 / 16)
    assert prove([Holdings(100, is_finished=True), *facts]).coverage == (1 / 16, 1)


def test_a_sample_bounds_nothing_behind_a_cap():
    assert prove([HELD, UNCOUNTED, LIMITS, SpotCheck(100)]).coverage == (0.97, 1)
    cut = replace(UNCOUNTED, rows=100)
    verdict = prove([HELD, cut, LIMITS, Split(("year",)), SpotCheck(100)])
    assert verdict.coverage is None
    assert "a record with no value for year" in verdict.reason


def test_a_missing_file_or_a_limit_is_not_complete():
    proved = PROOFS["total, cross-checked"]
    without_file = prove([*proved, Unfetched("/a.pdf", "HTTP 500")])
    assert (without_file.complete, without_file.coverage) == (False, (1, 1))
    assert [gap.query for gap in without_file.missing] == ["/a.pdf"]
    limited = prove([*proved, Delivered(100, 233)])
    assert (limited.complete, limited.coverage) == (False, (100 / 233, 100 / 233))
