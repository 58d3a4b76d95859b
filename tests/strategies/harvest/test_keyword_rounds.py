"""Keywords are shared out among the parts that overflow."""

from hwcrawl.sandbox.database import Counts
from hwcrawl.strategies.harvest import keyword_searches
from tests.strategies.harvest.shop import BLURB, KIND, harvest, rows, shop


def asks_to_hold(records):
    """Each kind has records that no word finds, so its crawl goes on long after it has paid."""
    data = rows(300)
    for row in data[:20]:
        row["blurb"] = ""
    database = shop(data, (KIND, BLURB), atoms=[("kind",)], cap=20, counts=Counts.EXACT)
    result, _ = harvest(database)
    return next(asks for asks, held in enumerate(result.growth) if held >= records), result.ids


def test_a_slow_crawl_waits_for_the_other_parts_and_loses_no_record(monkeypatch):
    asks, ids = asks_to_hold(260)
    monkeypatch.setattr(keyword_searches, "SLOW_PAGE", 10**6)
    asks_in_turn, ids_in_turn = asks_to_hold(260)
    assert ids == ids_in_turn
    assert asks < 0.7 * asks_in_turn
