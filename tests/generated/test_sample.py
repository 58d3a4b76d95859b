"""The whole product, from markup to status, on a few of the generated sites."""

import pytest

from tests.generated.design import draw
from tests.generated.verdict import CRASH, FALSE_COMPLETE, WRONG_COVERAGE, judge

CUT_PLAIN_LISTS, YEARS_IN_A_REGISTER_FOLDER = (3186, 3258), 3321
DESIGNS = list(map(draw, [*range(20), *CUT_PLAIN_LISTS, YEARS_IN_A_REGISTER_FOLDER]))
FORBIDDEN = {FALSE_COMPLETE, WRONG_COVERAGE, CRASH}


@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design.seed)
def test_the_feed_and_its_account_are_true(design, tmp_path):
    faults = judge(design, tmp_path).faults
    assert not faults.keys() & FORBIDDEN, (faults, design.behaviours)
