import csv

import pytest

from hwcrawl.crawl.series import Series
from tests.crawl.harness import ROOT, crawl
from tests.registers.court import Court, case_page

WHERE = "case=2024-CV-00001..2024-CV-00020"
USED = [1, 2, 3, 7, 8, *range(10, 18)]


class Docket(Court):
    """Answers one case number at a time, and lists nothing."""

    form = """<form action="/search"><label>Case number <input name="case"></label>
    <button>Search</button></form>"""

    def __init__(self, unused="<p>No case {} was found.</p>", spelling="2024-CV-{:05}", shown=None):
        super().__init__()
        self.numbers = {spelling.format(n): n for n in USED}
        self.unused, self.shown = unused, shown

    def search(self, asked):
        text = asked.get("case", "")
        if text not in self.numbers:
            return self.form + self.unused.format(text)
        number = self.numbers[text]
        return self.shown.format(text, number) if self.shown else case_page(number)


def numbers(outcome):
    return [int(text.rpartition("-")[2]) for text in outcome.column("Case number")]


@pytest.mark.parametrize(
    ("first", "last", "spelt"),
    [
        ("2024-CV-008", "2024-CV-010", ["2024-CV-008", "2024-CV-009", "2024-CV-010"]),
        ("9/24", "10/24", ["9/24", "10/24"]),
        ("2023-1", "2024-2", []),
        ("A1", "B1", []),
        ("A2", "A1", []),
        ("A1", "", []),
        ("1.5", "2.5", []),
        ("2013-01-01", "2013-01-05", []),
    ],
)
def test_a_series_varies_in_one_number(first, last, spelt):
    series = Series.between(first, last)
    assert (list(map(series.spell, series.numbers)) if series else []) == spelt


@pytest.mark.parametrize(
    "unused", ["<p>No case {} was found.</p>", "<p class=error>Tuntematon {}</p>", ""]
)
def test_each_number_is_looked_up_once_and_the_gaps_are_reported(tmp_path, unused):
    docket = Docket(unused)
    outcome = crawl(docket, tmp_path, where=WHERE, report=tmp_path / "report", width=3)
    assert (outcome.summary.status, numbers(outcome)) == ("complete", USED)
    assert all(item["Status"] == "Open" and len(item["Parties"]) == 2 for item in outcome.items)
    assert len(docket.visits) == 1 + 2 + 20
    (gaps,) = (tmp_path / "report").glob("gaps-*.csv")
    assert list(csv.reader(gaps.read_text("utf-8-sig").splitlines()))[1:] == [
        ["2024-CV-00004..2024-CV-00006", "3"],
        ["2024-CV-00009", "1"],
        ["2024-CV-00018..2024-CV-00020", "3"],
    ]
    assert "2024-CV-00004..2024-CV-00006" in outcome.summary.reason
    assert crawl(docket, tmp_path, where=WHERE, report=tmp_path / "report").items == outcome.items


def test_a_record_that_says_no_results_of_its_hearings_is_still_a_record(tmp_path):
    docket = Docket(
        shown="<h1>Case {1}</h1><p>Ames v Bell<p>Open<h2>Hearings</h2>No results found."
    )
    assert numbers(crawl(docket, tmp_path, where=WHERE)) == USED


def test_the_link_that_bears_the_number_is_the_records_own_page(tmp_path):
    docket = Docket(shown='<table><tr><th>No.<th>Year<tr><td><a href="/case/{1}">{0}</a><td>2024')
    item = crawl(docket, tmp_path, where=WHERE, details=True).items[0]
    assert (item["_url"], item["Year"], item["Status"]) == (f"{ROOT}/case/1", "2024", "Open")


@pytest.mark.parametrize(
    "reply", [(500, "Oops"), (200, Docket.form + "<p>One moment, please."), (200, Docket.form)]
)
def test_an_unclear_reply_is_no_gap_and_is_asked_again(tmp_path, reply):
    docket = Docket()
    docket.replies["/search?case=2024-CV-00007"] = reply[0], "text/html", reply[1]
    summary = crawl(docket, tmp_path, where=WHERE).summary
    assert summary.status == "exhausted"
    assert [gap.query for gap in summary.missing] == ["case=2024-CV-00007"]
    docket.replies.clear()
    again = crawl(docket, tmp_path, where=WHERE)
    assert (again.summary.status, again.summary.requests, numbers(again)) == ("complete", 1, USED)


def test_a_walk_stops_at_a_limit_or_a_budget_and_goes_on(tmp_path):
    docket = Docket()
    limited = crawl(docket, tmp_path, where=WHERE, limit=2)
    assert (limited.summary.status, numbers(limited)) == ("budget", [1, 2])
    assert crawl(docket, tmp_path, where=WHERE, budget=5).summary.status == "budget"
    assert numbers(crawl(docket, tmp_path, where=WHERE)) == USED
    assert len(docket.visits) == len(set(docket.visits))


@pytest.mark.parametrize("box", ['name="case"', 'name="case" type="number"'])
def test_plain_numbers_are_walked_too(tmp_path, box):
    docket = Docket(spelling="{}")
    docket.form = Docket.form.replace('name="case"', box)
    outcome = crawl(docket, tmp_path, where="case=1..20")
    assert all(len(item["Parties"]) == 2 for item in outcome.items)
    assert (outcome.summary.status, len(outcome.items)) == ("complete", len(USED))


def test_a_pattern_that_finds_nothing_is_an_error(tmp_path):
    summary = crawl(Docket(), tmp_path, where="case=CV1..CV9").summary
    assert summary.status == "failed"
    assert "None of the 9 numbers" in summary.reason


@pytest.mark.parametrize("sign", ["<p>40 results</p>", '<a href="?case=x&page=2">Next</a>'])
def test_the_first_page_of_a_longer_list_is_never_taken_for_all_of_it(tmp_path, sign):
    docket, rows = Docket(), "".join(f"<tr><td>Claim {c}<td>Open" for c in "abcdefghij")
    listing = f"<table><tr><th>Case<th>Status{rows}</table>{sign}"
    docket.replies["/search?case=2024-CV-00007"] = 200, "text/html", listing
    summary = crawl(docket, tmp_path, where=WHERE).summary
    assert (summary.status, summary.missing[0].query) == ("exhausted", "case=2024-CV-00007")
