"""A box that takes whole values can only be asked for those that records have shown."""

import random

from hwcrawl.query import Attribute, Match
from hwcrawl.sandbox.database import Counts, Overflow, run
from hwcrawl.strategies.harvest import costs, plan
from tests.strategies.harvest.shop import KIND, TITLE, rows, shop


def held_after(asks):
    dice = random.Random(0)
    data = [{**row, "height": str(dice.randrange(2000))} for row in rows(600)]
    fields = KIND, Attribute("height", Match.EQUAL), TITLE
    database = shop(
        data, fields, [("kind",)], cap=40, counts=Counts.ABSENT, overflow=Overflow.SILENT
    )
    return len(run(plan(database.interface), database, budget=asks).ids)


def test_substrings_go_before_a_box_whose_values_seldom_repeat(monkeypatch):
    held = held_after(150)
    monkeypatch.setattr(costs, "MOST_UNSEEN", 1)
    assert held > 1.3 * held_after(150)
