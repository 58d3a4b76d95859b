"""The whole product, from markup to status, on a few of the generated sites."""

import pytest

from tests.generated.design import draw
from tests.generated.verdict import CRASH, FALSE_COMPLETE, judge

DESIGNS = [d for d in map(draw, range(36)) if not (d.siblings or d.default_filter)]
FORBIDDEN = {FALSE_COMPLETE, CRASH}


@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design.seed)
def test_the_feed_and_its_account_are_true(design, tmp_path):
    faults = judge(design, tmp_path).faults
    assert not faults.keys() & FORBIDDEN, (faults, design.behaviours)
