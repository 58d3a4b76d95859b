"""A link, a code or a name that stands in several rows does not merge them."""

from contextlib import closing
from dataclasses import replace

import pytest

from hwcrawl.store.ledger import Ledger
from hwcrawl.store.stored_rule import store_rule, stored_rule
from tests.crawl.harness import crawl
from tests.store.panel import Panel


@pytest.mark.parametrize(
    "site",
    [
        Panel("", "month number"),
        Panel("", "day", stations=15, cap=30, has_total=False),
        Panel("code", "month name", filter_by="Region", cap=30, has_total=False),
        Panel("code", "year", stations=15),
        Panel("link", "month name", stations=15, cap=30, has_total=False),
        Panel("link", "month number", filter_by="Region", stations=15),
        Panel("link", "day", cap=30),
    ],
    ids=repr,
)
def test_each_period_of_each_station_is_a_record(site, tmp_path):
    outcome = crawl(site, tmp_path, "/")
    assert len({(item["Station"], item["Period"]) for item in outcome.items}) == len(site.rows)
    assert len(outcome.items) == len(site.rows)
    assert outcome.summary.status == "complete" or not site.has_total


def test_a_stored_rule_that_took_the_period_for_a_counter_is_mended(tmp_path):
    site = Panel("code", "month name", filter_by="Region", cap=30, has_total=False)
    crawl(site, tmp_path, "/")
    for path in tmp_path.rglob("ledger.sqlite"):
        with closing(Ledger(path)) as ledger:
            store_rule(ledger, replace(stored_rule(ledger), volatile=frozenset({"Period", "Rain"})))
    assert len(crawl(site, tmp_path, "/", fresh=True).items) == len(site.rows)
