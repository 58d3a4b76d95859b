"""The user's own values, in the address and in `where`."""

import pytest

from hwcrawl.outcome import Status
from tests.crawl.harness import crawl
from tests.probing.register import marks, register

YEARS = '<label>Year from <input name="since"> to <input name="until"></label>'


def in_years(vessel, asked):
    return int(asked.get("since", 0)) <= vessel["Year"] <= int(asked.get("until", 9999))


def test_a_page_of_results_gives_those_results_and_says_so(tmp_path, caplog):
    outcome = crawl(register(in_years, controls=YEARS), tmp_path, "/list?port=Kiel&since=&until=")
    assert outcome.column("Mark") == marks(lambda vessel: vessel["Port"] == "Kiel")
    assert outcome.summary.status is Status.COMPLETE
    assert "To get everything" in caplog.text


def test_a_range_in_the_address_is_narrowed_past_a_cap_and_never_left(tmp_path):
    site = register(in_years, controls=YEARS, cap=5)
    outcome = crawl(site, tmp_path, "/list?since=2010&until=2019")
    assert outcome.column("Mark") == marks(lambda vessel: 2010 <= vessel["Year"] <= 2019)


def test_where_overrides_the_address(tmp_path):
    outcome = crawl(register(in_years), tmp_path, "/list?port=Kiel", where="port=Turku")
    assert outcome.column("Mark") == marks(lambda vessel: vessel["Port"] == "Turku")


@pytest.mark.parametrize("lists_when_blank", [True, False])
@pytest.mark.parametrize(
    "given", [{"where": "name=Nonesuch"}, {"path": "/list?name=Nonesuch"}], ids=["where", "address"]
)
def test_no_match_is_an_answer(tmp_path, given, lists_when_blank):
    def keeps(vessel, asked):
        if "name" not in asked:
            return lists_when_blank
        return asked["name"].lower() in vessel["Name"].lower()

    site = register(keeps, controls='<label>Name <input name="name"></label>')
    outcome = crawl(site, tmp_path, **given)
    assert outcome.items == []
    assert outcome.summary.status in (Status.COMPLETE, Status.EXHAUSTED)
    assert outcome.summary.requests < 20
