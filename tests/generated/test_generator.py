"""The generator and its judge are sound, or their verdicts would mean nothing."""

from dataclasses import replace

import pytest

from hwcrawl.outcome import Status, Summary
from tests.generated import verdict as v
from tests.generated.design import Design, draw
from tests.generated.site import GeneratedSite
from tests.generated.truth import is_reachable, proof_of


def test_a_seed_gives_one_site():
    one, other = GeneratedSite(draw(7)), GeneratedSite(draw(7))
    assert (one.words, one.database.records) == (other.words, other.database.records)


@pytest.mark.parametrize(
    ("behaviours", "reachable", "proof"),
    [
        ({}, True, "total"),
        ({"total": None}, True, "uncut list"),
        ({"total": None, "cap": 50, "cap_is": "silent"}, True, None),
        ({"cap": 50, "cap_is": "silent"}, True, "total"),
        ({"cap": 12, "cap_is": "silent", "controls": ("kind",)}, False, None),
        ({"default_filter": "hidden for good"}, False, None),
        ({"change": "delete"}, True, None),
    ],
)
def test_what_can_be_reached_and_proved(behaviours, reachable, proof):
    site = GeneratedSite(Design(**behaviours))
    assert (is_reachable(site), proof_of(site)) == (reachable, proof)


@pytest.mark.parametrize(
    ("spoil", "ending", "faults"),
    [
        (lambda items: items, {}, set()),
        (lambda items: items[1:], {}, {v.FALSE_COMPLETE, v.WRONG_COVERAGE, v.NOT_GOT}),
        (lambda items: [*items, items[0]], {}, {v.REPEATS}),
        (lambda items: [*items, {"Name": "Next page"}], {}, {v.JUNK}),
        (lambda items: items, {"status": Status.BUDGET}, {v.NOT_PROVED, v.RUNAWAY}),
        (lambda items: items, {"coverage": (0.5, 0.9)}, {v.WRONG_COVERAGE}),
    ],
)
def test_the_judge_sees_each_fault(spoil, ending, faults):
    site = GeneratedSite(Design())
    items = spoil([{"Name": record.name} for record in site.database.records])
    summary = replace(Summary("", Status.COMPLETE, "", len(items), 9, (1, 1)), **ending)
    verdict = v.Verdict(site, True, "total", 8, summary, {})
    assert dict(v.faults_of(verdict, items)).keys() == faults
