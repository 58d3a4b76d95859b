import random

import pytest

from hwcrawl.query import EVERYTHING, Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, run
from hwcrawl.strategies.harvest import plan
from hwcrawl.strategies.harvest.planner import HarvestPlanner

SIZES = {"owner": 150, "street": 60, "trade": 25}
FORM = Interface(tuple(Attribute(name, Match.EQUAL) for name in SIZES), page_size=25)


def register(cap):
    dice = random.Random(1)
    rows = [
        {name: f"v{int(size * dice.random() ** 2)}" for name, size in SIZES.items()}
        for _ in range(1511)
    ]
    return HiddenDatabase(rows, FORM, Behaviour(cap=cap))


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_form_of_boxes_is_harvested_whole_after_seeking_their_values(concurrency):
    planner = plan(FORM)
    result = run(planner, register(50), concurrency=concurrency)
    assert len(result.ids) == 1511 and planner.verdict().complete
    assert len({answer.ask for answer in result.answers}) == result.asks


def test_seeking_values_costs_nothing_without_a_cap():
    plain = run(HarvestPlanner(FORM, EVERYTHING, 0, ()), register(None))
    assert run(plan(FORM), register(None)).asks == plain.asks
