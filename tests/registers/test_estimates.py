import json
import re

import pytest
from hwcrawl.spiders.inspection import Inspection

from hwcrawl.crawl.matching import Matching
from tests.crawl.harness import crawl
from tests.registers.test_tabs import Tabbed
from tests.registers.traders import MANY_TOWNS, Traders


def estimate(site, folder, **given):
    """The records and requests that an inspection expects."""
    outcome = crawl(site, folder / "inspected", job=Inspection, into=folder / "site.toml", **given)
    assert (outcome.summary.status, outcome.summary.coverage) == ("complete", None)
    facts = (outcome.account.facts[name] for name in ("Count", "Expected"))
    return [int(re.search(r"\d[\d,]*", fact)[0].replace(",", "")) for fact in facts]


@pytest.mark.parametrize(
    ("design", "given"),
    [
        ({"counts": False}, {}),
        ({"blank": False, "fields": ("town",)}, {}),
        ({}, {"where": "town=Caen"}),
    ],
)
def test_the_size_and_the_requests_are_within_a_factor_of_two(tmp_path, design, given):
    site = Traders(370, **design)
    records, requests = estimate(site, tmp_path, **given)
    real = crawl(site, tmp_path, **given).summary
    assert 0.5 < records / real.items < 2 and 0.5 < requests / real.requests < 2


def test_a_cross_check_by_a_long_list_is_counted(tmp_path):
    site = Traders(63, fields=("town",), towns=MANY_TOWNS)
    _, requests = estimate(site, tmp_path)
    assert 0.75 < requests / crawl(site, tmp_path).summary.requests < 1.5


def test_options_that_list_the_same_records_are_not_added_up(tmp_path):
    class Overlapping(Traders):
        def matches(self, asked):
            rows = super().matches({})
            return [row for row in rows if row["Town"] != asked.get("town")]

    records, _ = estimate(Overlapping(200, fields=("town",), blank=False), tmp_path)
    assert 100 < records < 400


def test_own_pages_and_their_tabs_are_counted(tmp_path):
    records, requests = estimate(Tabbed(40), tmp_path, details=True)
    assert records == 40 and 120 < requests < 150


def test_each_row_is_counted_and_few_are_asked(tmp_path):
    site = Traders(80)
    (names := tmp_path / "names.txt").write_text("\n".join(row["Trader"] for row in site.rows))
    _, requests = estimate(site, tmp_path, each=names)
    assert len(site.searches) < 30
    real = crawl(site, tmp_path, job=Matching, each=names).summary
    assert 0.8 < requests / real.requests < 1.25


def test_a_selector_for_json_results_is_refused(tmp_path):
    def api(environ, start_response):
        start_response("200 OK", [("Content-Type", "application/json")])
        return [json.dumps({"rows": [{"id": n, "name": f"N{n}"} for n in range(7)]}).encode()]

    (site := tmp_path / "own.toml").write_text('[results.columns]\ntitle = "h2"')
    summary = crawl(api, tmp_path, site=site).summary
    assert summary.status == "failed" and "columns.title can have no effect" in summary.reason
    site.write_text('[results.columns]\nname = ""')
    items = crawl(api, tmp_path, site=site).items
    assert len(items) == 7 and not any("name" in item for item in items)
