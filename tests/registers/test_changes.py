import csv

from tests.crawl.harness import crawl
from tests.registers.court import Court, case_page


def changes(state):
    (path,) = state.rglob("changes-*.csv")
    rows = csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True))
    return {
        (
            r["_change"],
            r["_url"].rpartition("/")[2],
            r["_changed"],
            r["Status"],
            r.get("Status (was)"),
        )
        for r in rows
    }


def test_a_fresh_run_says_what_is_new_changed_and_gone(tmp_path):
    court = Court()
    assert "Since" not in crawl(court, tmp_path).summary.reason
    court.cases |= {2: "Closed", 13: "Open"}
    del court.cases[5]
    crawl(court, tmp_path, fresh=True, budget=2)  # An unfinished run is no basis.
    assert "1 new, 1 changed, 1 gone" in crawl(court, tmp_path, fresh=True).summary.reason
    assert changes(tmp_path) == {
        ("new", "13", "", "Open", ""),
        ("changed", "2", "Status", "Closed", "Open"),
        ("gone", "5", "", "Open", ""),
    }
    assert "0 new, 0 changed, 0 gone" in crawl(court, tmp_path, fresh=True).summary.reason


def test_a_change_on_a_records_own_page_counts(tmp_path):
    court = Court()
    crawl(court, tmp_path, details=True)
    court.replies["/case/4"] = 200, "text/html", case_page(4).replace("Room 1", "Room 9")
    crawl(court, tmp_path, details=True, fresh=True)
    assert {row[:3] for row in changes(tmp_path)} == {("changed", "4", "Hearings")}


def test_a_run_that_is_not_complete_calls_nothing_gone(tmp_path):
    court = Court()
    crawl(court, tmp_path, details=True)
    del court.cases[5]
    court.replies["/case/4"] = 500, "text/html", "Oops"
    summary = crawl(court, tmp_path, details=True, fresh=True).summary
    assert "0 new, 0 changed, 1 not seen" in summary.reason
