"""A planner spends its first requests where the records are."""

from dataclasses import replace

from hwcrawl.query import Attribute, Match
from hwcrawl.sandbox.database import Counts, run
from hwcrawl.strategies.harvest import plan
from tests.strategies.harvest.shop import PRICE, TITLE, rows, shop


def test_the_empty_ticks_around_the_records_are_asked_last():
    data = [{"price": 1990 + n % 10} for n in range(80)]
    database = shop(data, (replace(PRICE, max_width=1),), cap=20, counts=Counts.ABSENT)
    assert len(run(plan(database.interface), database, budget=20).ids) > 70


def test_a_box_over_names_is_preferred_to_one_over_a_few_categories():
    boxes = Attribute("kind", Match.CONTAINS), TITLE
    database = shop(rows(), boxes, cap=30, counts=Counts.ABSENT)
    answers = run(plan(database.interface), database, budget=15).answers
    assert list(answers[-1].ask.query) == ["name"]
