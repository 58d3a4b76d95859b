import sqlite3
from datetime import UTC, date, datetime, timedelta

import pytest

from hwcrawl.outcome import Status
from hwcrawl.store.ledger import FORMAT, Ledger
from tests.crawl.harness import ROOT, crawl
from tests.crawl.registers import ATTRIBUTES, numbers, register


def ledger_path(folder):
    (path,) = folder.glob("*/*/ledger.sqlite")
    return path


@pytest.mark.parametrize("width", [1, 4])
def test_a_capped_register_is_harvested_whole_from_its_home_page(tmp_path, width):
    site = register()
    outcome = crawl(site, tmp_path, "/", width=width)
    assert outcome.column("Record") == numbers(site)
    assert (outcome.summary.status, outcome.summary.coverage) == (Status.COMPLETE, (1, 1))
    assert (outcome.summary.items, outcome.summary.requests) == (130, len(site.visits))
    assert site.unsafe_visits == []
    item = next(item for item in outcome.items if item["Record"] == "00001")
    assert site.cells(0).items() <= item.items()
    assert (item["_url"], item["_source"]) == (f"{ROOT}/records/1", f"{ROOT}/")


def test_an_uncapped_list_costs_its_pages_and_a_few_probes(tmp_path):
    site = register(127, cap=None, attributes=ATTRIBUTES[:2])
    outcome = crawl(site, tmp_path)
    assert outcome.summary.status is Status.COMPLETE
    assert outcome.summary.requests <= 13 + 12


@pytest.mark.parametrize("stop", ["budget", "kill_after"])
def test_a_stopped_run_goes_on_and_repeats_no_request(tmp_path, stop):
    site, statuses = register(), []
    while Status.COMPLETE not in statuses:
        outcome = crawl(site, tmp_path, **{stop: 7})
        statuses.append(outcome.summary.status)
        assert outcome.summary.requests <= 7 and len(statuses) < 30
    assert set(statuses[:-1]) == {Status.BUDGET if stop == "budget" else Status.INTERRUPTED}
    assert outcome.column("Record") == numbers(site)
    # Only a new kind of empty reply is asked for twice, and the page that is rechecked at the end.
    assert len(site.visits) - len(set(map(repr, site.visits))) <= 2


def test_a_finished_run_is_reused_with_its_date(tmp_path):
    first = crawl(register(), tmp_path)
    again = crawl(site := register(), tmp_path, budget=5)
    assert site.visits == []
    assert again.items == first.items
    assert again.summary.status is Status.COMPLETE
    assert first.summary.reused_from is None
    assert datetime.now(UTC) - datetime.fromisoformat(again.summary.reused_from) < timedelta(
        hours=1
    )


@pytest.mark.parametrize("how", [{"fresh": True}, {"max_age": 0}])
def test_a_fresh_run_keeps_the_earlier_one(tmp_path, how):
    crawl(register(40), tmp_path)
    assert len(crawl(register(45), tmp_path, **how).items) == 45
    (earlier,) = tmp_path.glob("*/*/ledger-*.sqlite")
    assert Ledger(earlier).record_count() == 40


def test_limit_stops_early_and_a_larger_one_goes_on(tmp_path):
    site = register()
    first = crawl(site, tmp_path, limit=45)
    assert (len(first.items), first.summary.status) == (45, Status.BUDGET)
    assert crawl(site, tmp_path, limit=45).summary.requests == 0
    whole = crawl(site, tmp_path, limit=131)
    assert whole.items[:45] == first.items
    assert (whole.column("Record"), whole.summary.status) == (numbers(site), Status.COMPLETE)


def test_a_limit_below_what_a_finished_run_holds_is_not_complete(tmp_path):
    crawl(register(), tmp_path)
    outcome = crawl(register(), tmp_path, limit=5)
    assert (len(outcome.items), outcome.summary.status) == (5, Status.BUDGET)


MARCH = range(date(2020, 3, 1).toordinal(), date(2020, 4, 1).toordinal())


@pytest.mark.parametrize(
    ("where", "keep"),
    [
        ("kind=ferry", lambda row: row["kind"] == "ferry"),
        ("Kind=FERRY&tons=..400", lambda row: row["kind"] == "ferry" and row["tons"] <= 400),
        ("built=2020-03-01..2020-03-31", lambda row: row["built"] in MARCH),
        ("built=2020-03", lambda row: row["built"] in MARCH),
        (
            "built=2020..2020-03",
            lambda row: date(2020, 1, 1).toordinal() <= row["built"] < MARCH.stop,
        ),
        ("tons=300..", lambda row: row["tons"] >= 300),
        ("name=mar", lambda row: row["name"].startswith("Mar")),
        ("name=nothing", lambda row: False),
    ],
)
def test_where_gives_just_that_part(tmp_path, where, keep):
    site = register(200)
    outcome = crawl(site, tmp_path, where=where)
    assert outcome.column("Record") == numbers(site, keep)
    assert outcome.summary.status is Status.COMPLETE


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("colour=red", "no field called 'colour'. It has: name"),
        ("kind=canoe", "choose from: barge, ferry, trawler, yacht"),
        ("built=03/01/2020", "YYYY-MM-DD"),
        ("built=2020-13", "YYYY-MM"),
        ("tons=9..1", "ends before it starts"),
    ],
)
def test_a_wrong_where_names_its_cause(tmp_path, where, cause):
    outcome = crawl(register(), tmp_path, where=where)
    assert (outcome.summary.status, outcome.items) == (Status.FAILED, [])
    assert cause in outcome.summary.reason


def test_a_where_that_the_site_ignores_gives_nothing(tmp_path):
    outcome = crawl(register(ignored=frozenset({"kind"})), tmp_path, where="kind=ferry")
    assert (outcome.summary.status, outcome.items) == (Status.FAILED, [])


def test_details_join_the_record_and_reuse_the_listing(tmp_path):
    crawl(register(40), tmp_path)
    outcome = crawl(site := register(40), tmp_path, details=True, width=3)
    assert sorted(visit.path for visit in site.visits) == sorted(
        f"/records/{n + 1}" for n in range(40)
    )
    ports = {item["Record"]: item["Port"] for item in outcome.items}
    assert ports == {f"{n:05}": row["port"] for n, row in enumerate(site.database.rows, 1)}
    assert outcome.summary.status is Status.COMPLETE


def test_coverage_is_that_of_the_feed_under_a_limit(tmp_path):
    low, _ = crawl(register(87), tmp_path, limit=3).summary.coverage
    assert low == pytest.approx(3 / 87)


def test_details_say_when_records_have_no_pages(tmp_path):
    outcome = crawl(register(27, keyed=False), tmp_path, details=True)
    assert "no details" in outcome.summary.reason


def test_fields_learned_side_by_side_are_learned_alike_from_the_stored_pages(tmp_path):
    first = crawl(register(213, cap=50), tmp_path, width=4)
    again = crawl(register(213, cap=50), tmp_path, limit=999)
    assert again.summary.requests == 0
    assert (again.items, again.account.fields) == (first.items, first.account.fields)


def failing(site, when):
    def app(environ, start_response):
        if when(f"{environ['PATH_INFO']}?{environ['QUERY_STRING']}"):
            raise ConnectionResetError
        return site(environ, start_response)

    return app


def test_an_unfetched_detail_page_is_missing_until_a_later_run_gets_it(tmp_path):
    site = register(40)
    first = crawl(failing(site, lambda url: url == "/records/7?"), tmp_path, details=True)
    assert (first.summary.status, len(first.items)) == (Status.EXHAUSTED, 40)
    assert [missing.query for missing in first.summary.missing] == [f"{ROOT}/records/7"]
    second = crawl(site, tmp_path, details=True)
    assert (second.summary.status, second.summary.requests) == (Status.COMPLETE, 1)
    assert len(second.items) == 40 and all("Port" in item for item in second.items)


def test_a_failed_page_is_never_complete_and_is_asked_again(tmp_path):
    site = register(cap=None, attributes=ATTRIBUTES[1:2])
    first = crawl(failing(site, lambda url: url.endswith("page=3")), tmp_path)
    assert first.summary.status is Status.EXHAUSTED and first.summary.missing
    second = crawl(site, tmp_path)
    assert (second.column("Record"), second.summary.status) == (numbers(site), Status.COMPLETE)


def test_a_corrected_site_file_reads_the_stored_pages_again(tmp_path):
    crawl(register(), tmp_path)
    corrections = tmp_path / "site.toml"
    columns = "\n".join(f'{name} = "td:nth-child({n})"' for n, name in enumerate("abcde", 1))
    corrections.write_text(f"[results.columns]\n{columns}\n")
    outcome = crawl(site := register(), tmp_path, site=corrections)
    assert outcome.column("a") == numbers(site)
    assert outcome.summary.status is Status.COMPLETE


def test_two_runs_cannot_share_a_state(tmp_path):
    crawl(register(20), tmp_path)
    held = Ledger(ledger_path(tmp_path))
    outcome = crawl(register(20), tmp_path)
    held.close()
    assert outcome.summary.status is Status.FAILED
    assert "Another run is using" in outcome.summary.reason


def test_a_state_from_a_newer_release_is_left_alone(tmp_path):
    crawl(register(20), tmp_path)
    database = sqlite3.connect(ledger_path(tmp_path))
    database.execute(f"PRAGMA user_version = {FORMAT + 1}")
    database.close()
    assert "newer hwcrawl" in crawl(register(20), tmp_path).summary.reason


def page(body, status="200 OK"):
    def app(environ, start_response):
        app.methods.append(environ["REQUEST_METHOD"])
        start_response(status, [])
        return [f"<html><body>{body}</body></html>".encode()]

    app.methods = []
    return app


LOGIN = """<h1>Please sign in</h1><form method=post action=/login>
<input name=user><input type=password name=password><button>Sign in</button></form>"""
CONTACT = """<form method=post><label>Your e-mail <input type=email name=email></label>
<textarea name=message></textarea><button>Send</button></form>"""


@pytest.mark.parametrize(
    ("app", "status", "cause"),
    [
        (page("<p>Opening hours</p>"), Status.FAILED, "no query form"),
        (page(CONTACT), Status.FAILED, "left alone because"),
        (page("Not here", "404 Not Found"), Status.FAILED, "HTTP 404"),
        (page(LOGIN), Status.BLOCKED, "log"),
        (
            page('<form action="http://other.test/s"><input name=q><button>Search</button></form>'),
            Status.FAILED,
            "allow=other.test",
        ),
    ],
)
def test_a_page_with_no_usable_form_says_why_and_submits_nothing(tmp_path, app, status, cause):
    summary = crawl(app, tmp_path).summary
    assert (summary.status, app.methods) == (status, ["GET"])
    assert cause in summary.reason


def test_a_form_that_never_lists_anything_is_not_an_empty_database(tmp_path):
    summary = crawl(register(0), tmp_path).summary
    assert summary.status is Status.FAILED
    assert "listed records" in summary.reason


def test_a_form_is_found_behind_a_link_that_does_not_speak_of_searching(tmp_path):
    site = register(25)

    def app(environ, start_response):
        if environ["PATH_INFO"] == "/":
            links = '<a href="/logout">Leave</a> <a href="/about">Us</a> <a href="/boats">Boats</a>'
            return page(links)(environ, start_response)
        path = environ["PATH_INFO"].replace("/boats", "/search")
        return site(environ | {"PATH_INFO": path}, start_response)

    assert crawl(app, tmp_path, "/").column("Record") == numbers(site)
    assert site.unsafe_visits == []
