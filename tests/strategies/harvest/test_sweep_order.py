"""A sweep spends its first requests where the records are."""

from dataclasses import replace

from hwcrawl.sandbox.database import Counts, run
from hwcrawl.strategies.harvest import plan
from tests.strategies.harvest.shop import PRICE, shop


def test_the_empty_ticks_around_the_records_are_asked_last():
    data = [{"price": 1990 + n % 10} for n in range(80)]
    database = shop(data, (replace(PRICE, max_width=1),), cap=20, counts=Counts.ABSENT)
    assert len(run(plan(database.interface), database, budget=20).ids) > 70
