"""A sweep shares its work, so that a crawl's lanes stay busy to the end."""

from hwcrawl.strategies.harvest import plan
from tests.strategies.harvest.shop import PRICE, harvest, shop


def test_four_lanes_take_a_third_of_the_time():
    database = shop([{"price": n**2 // 7} for n in range(1507)], (PRICE,), cap=10)
    alone, _ = harvest(database)
    planner, rounds, asks = plan(database.interface), 0, 0
    while pending := planner.propose(4):
        rounds, asks = rounds + 1, asks + len(pending)
        for ask in pending:
            planner.observe(database.answer(ask))
    assert planner.verdict().complete
    assert rounds <= alone.asks / 3
    assert asks <= 1.15 * alone.asks
