"""The whole product, from markup to status, on a few of the generated sites."""

import pytest

from tests.generated.design import draw
from tests.generated.verdict import CRASH, FALSE_COMPLETE, JUNK, REPEATS, WRONG_COVERAGE, judge

CUT_PLAIN_LISTS, YEARS_IN_A_REGISTER_FOLDER = (3186, 3258), 3321
DESIGNS = list(map(draw, [*range(20), *CUT_PLAIN_LISTS, YEARS_IN_A_REGISTER_FOLDER]))
FORBIDDEN = {FALSE_COMPLETE, JUNK, REPEATS, WRONG_COVERAGE, CRASH}


@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design.seed)
def test_the_feed_and_its_account_are_true(design, tmp_path):
    faults = judge(design, tmp_path).faults
    assert not faults.keys() & FORBIDDEN, (faults, design.behaviours)


@pytest.mark.parametrize(
    "seed",
    [3485, 3303, 3154, 3253, 5007, 5084, 5087, 6813, 6386, 6645, 6010],
    ids=[
        *("years beside a capped list of all", "posted box", "view counter", "search id in links"),
        *("probes find one record", "bare button to the next page", "pager spells out a filter"),
        *("the largest page is just full", "an offset named page", "counter and search id"),
        "a form that is laid out as a table",
    ],
)
def test_every_record_comes_once(seed, tmp_path):
    assert not judge(draw(seed), tmp_path).faults
