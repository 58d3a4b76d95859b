import json
from urllib.parse import parse_qsl

import pytest
from hwcrawl.spiders.update import Update

from tests.crawl.harness import crawl
from tests.registers.court import Court
from tests.registers.traders import MANY_TOWNS, Traders

DATED = ("town", "filed")


def update(site, folder, **given):
    return crawl(site, folder, job=Update, update=True, changes=folder / "new.jsonl", **given)


def changes(folder):
    rows = map(json.loads, (folder / "new.jsonl").read_text().splitlines())
    return {(row["_change"], row["Number"]) for row in rows}


@pytest.mark.parametrize(
    "design",
    [
        {"fields": DATED, "cap": 100},
        {"fields": DATED, "order": "Trader"},
        {"fields": DATED, "order": "Trader", "counts": False},
        {"fields": DATED, "order": "Trader", "blank": False},
        {"fields": ("name",), "counts": False},
        {"fields": ("name",), "order": "Filed"},
    ],
    ids=["newest first", "by name", "no counts", "no blank search", "order alone", "oldest first"],
)
def test_new_records_cost_few_requests_day_after_day(tmp_path, design):
    site = Traders(200, **design)
    assert "no earlier run" in update(site, tmp_path).summary.reason
    for day, count in (1001, 11), (1002, 0):
        new = [site.add(day + n % 3)["Number"] for n in range(count)]
        outcome = update(site, tmp_path)
        assert outcome.column("Number") == site.numbers
        assert {number for _, number in changes(tmp_path)} == set(new)
        assert 0 < outcome.summary.requests < 10
        assert outcome.summary.status == "exhausted"
        assert "were not read again" in outcome.summary.reason
    assert len(list(tmp_path.rglob("*.sqlite"))) == 1


def test_counts_find_a_back_dated_record_and_a_removal_that_cancel_in_the_total(tmp_path):
    site = Traders(400, fields=DATED)
    whole = crawl(site, tmp_path).summary.requests
    removed = site.matches({})[50]
    site.rows.remove(removed)
    added = site.add(day=100)
    stopped = update(site, tmp_path, budget=4)
    assert (stopped.summary.status, stopped.items) == ("budget", [])
    outcome = update(site, tmp_path)
    assert changes(tmp_path) == {("new", added["Number"]), ("gone", removed["Number"])}
    assert outcome.column("Number") == site.numbers
    assert outcome.summary.requests < whole / 2
    # A plain harvest takes nothing on trust from an update.
    assert crawl(site, tmp_path).summary.requests == whole


def test_a_site_with_no_cheap_way_is_harvested_whole(tmp_path):
    site = Traders(45, fields=("town",), order="Trader", counts=False)
    crawl(site, tmp_path)
    added = site.add(day=5, Trader="Zed Ltd")
    outcome = update(site, tmp_path)
    assert (outcome.summary.status, outcome.column("Number")) == ("complete", site.numbers)
    assert changes(tmp_path) == {("new", added["Number"])}
    assert "the site was fetched anew" in outcome.summary.reason


def test_a_list_with_fewer_pages_than_parts_is_read_and_not_counted(tmp_path):
    site = Traders(63, fields=("town",), order="Trader", towns=MANY_TOWNS)
    crawl(site, tmp_path)
    removed, edited = site.rows.pop(29), site.rows[5]
    edited["Filed"] = "2019-01-01"
    added = [site.add(day=1, Town=town) for town in MANY_TOWNS[1::13]]
    outcome = update(site, tmp_path)
    assert changes(tmp_path) == {
        ("gone", removed["Number"]),
        ("changed", edited["Number"]),
        *(("new", row["Number"]) for row in added),
    }
    assert outcome.column("Number") == site.numbers and outcome.summary.requests < 15


@pytest.mark.parametrize("is_removed", [True, False])
def test_a_record_that_a_grown_list_lacks_is_looked_up(tmp_path, is_removed):
    class CountingToTheCap(Traders):
        def matches(self, asked):
            return super().matches(asked)[:47]

    site = CountingToTheCap(45, fields=("name",), order="Trader")
    crawl(site, tmp_path)
    last = site.matches({})[-1]
    if is_removed:
        site.rows.remove(last)
    for number in range(3):
        site.add(day=1, Trader=f"Gon{'ris' * number} Ltd")
    outcome = update(site, tmp_path)
    assert outcome.column("Number") == site.numbers
    assert (("gone", last["Number"]) in changes(tmp_path)) == is_removed
    assert ("fetched anew" in outcome.summary.reason) != is_removed


def test_a_failed_search_ends_the_update_and_loses_nothing(tmp_path):
    site = Traders(45, fields=DATED)
    crawl(site, tmp_path)
    site.replies[None] = 500, "Oops"
    failed = update(site, tmp_path)
    assert (failed.summary.status, failed.items) == ("failed", [])
    site.replies.clear()
    assert update(site, tmp_path).column("Number") == site.numbers


def test_only_new_and_changed_records_have_their_own_pages_fetched(tmp_path):
    court = Court()
    crawl(court, tmp_path, details=True)
    court.cases |= {2: "Closed", 13: "Open"}
    court.visits.clear()
    outcome = update(court, tmp_path, details=True)
    assert sorted(visit for visit in court.visits if "/case" in visit) == ["/case/13", "/case/2"]
    assert len(outcome.items) == 13 and all("Hearings" in item for item in outcome.items)


@pytest.mark.parametrize("pages", [True, False])
def test_an_api_is_asked_anew_and_not_read_from_its_stored_replies(tmp_path, pages):
    site = Traders(130)

    def api(environ, start_response):
        asked = dict(parse_qsl(environ["QUERY_STRING"]))
        rows, start = site.matches({}), int(asked.get("offset", 0))
        reply = {"total": len(rows), "offset": start, "items": rows[start : start + 20]}
        start_response("200 OK", [("Content-Type", "application/json")])
        return [json.dumps(reply if pages else rows).encode()]

    assert crawl(api, tmp_path).column("Number") == site.numbers
    added = site.add(day=1001)
    assert update(api, tmp_path).column("Number") == site.numbers
    assert {number for _, number in changes(tmp_path)} == {added["Number"]}
