"""Inspecting a site, and correcting what was understood."""

import re
import tomllib

import pytest
from hwcrawl.spiders.inspection import Inspection

from hwcrawl.outcome import Status, UsageError
from hwcrawl.sitefile import SiteFile, read_site_file
from tests.awkward.court import Court, assert_complete
from tests.crawl.harness import crawl


def inspect(site, folder, **given):
    """The summary, and the text of the site file."""
    outcome = crawl(site, folder, job=Inspection, into=folder / "site.toml", **given)
    return outcome.summary, (folder / "site.toml").read_text("utf-8")


def corrected(app, folder, text, **given):
    (folder / "own.toml").write_text(text, "utf-8")
    return crawl(app, folder, site=folder / "own.toml", **given)


def uncommented(text):
    return re.sub(r"(?m)^# ", "", text)


def cells(outcome):
    return [{n: c for n, c in item.items() if n != "_fetched_at"} for item in outcome.items]


def test_a_harvest_reuses_the_probes_and_the_file_changes_nothing(tmp_path):
    summary, text = inspect(site := Court(cap=30), tmp_path)
    assert summary.requests <= 36 and "--site" in summary.reason
    assert read_site_file(tmp_path / "site.toml") == SiteFile(results={"columns": {}})
    probes = list(map(repr, site.visits))
    assert_complete(learned := crawl(site, tmp_path), site)
    *harvested, _recheck = map(repr, site.visits[len(probes) :])
    assert set(probes).isdisjoint(harvested)
    taken_over = corrected(site, tmp_path, uncommented(text))
    assert (cells(taken_over), taken_over.summary.requests) == (cells(learned), 0)


@pytest.mark.parametrize("counts", [True, False])
def test_corrected_columns_are_read_from_a_finished_runs_pages(tmp_path, counts):
    first = crawl(Court(cap=30, counts=counts), tmp_path)
    columns = 'Name = "*[2]"\nTown = ""\nYear = "substring(*[5], 1, 4)"\nCourt = "td:nth-child(4)"'
    again = corrected(site := Court(), tmp_path, f"[results.columns]\n{columns}")
    assert (site.visits, again.summary.status) == ([], first.summary.status)
    assert again.column("_id") == first.column("_id")
    item = next(item for item in again.items if item["Number"] == "CV-000001")
    case = site.cases[0]
    assert {name: cell for name, cell in item.items() if name[0] != "_"} == {
        "Number": case.number,
        "Court": case.town,
        "Filed": str(case.filed),
        "Name": case.party,
        "Year": "2021",
    }


class Picky(Court):
    """Refuses short names, which a harvest finds out by asking."""

    def results(self, asked, page):
        if asked["party"] in ("a", "b", "c"):
            return '<p class="error">Please enter a longer name.</p>'
        return super().results(asked, page)


@pytest.mark.parametrize(
    "text",
    [
        '[results]\nrecord = "//tr[td/a]"\nlink = "td a::attr(href)"',
        "[results]\ncount = '//main/p'\nnext = '//a[.=\"Next\"]'",
    ],
    ids=["record and link", "count and next"],
)
def test_other_corrections_need_no_request_either(tmp_path, text):
    first = crawl(site := Picky(count=207, cap=40, has_dates=False), tmp_path)
    asked = len(site.visits)
    again = corrected(site, tmp_path, text)
    assert (site.visits[asked:], again.column("Number")) == ([], first.column("Number"))


def test_a_corrected_role_reuses_the_pages_and_asks_only_for_counts_to_check_them(tmp_path):
    first = crawl(site := Picky(count=207, cap=40, has_dates=False), tmp_path)
    asked = len(site.visits)
    again = corrected(site, tmp_path, '[fields.court]\nrole = "display"')
    assert again.column("Number") == first.column("Number")
    assert all(len(visit.fields["party"]) == 1 for visit in site.visits[asked:])
    assert not any("page" in visit.fields for visit in site.visits[asked:])


def test_going_back_from_an_unfinished_correction_restores_the_records(tmp_path):
    crawl(site := Court(cap=30), tmp_path)
    corrected(site, tmp_path, '[results]\nrecord = "//tr[td][position() > 5]"', budget=2)
    assert_complete(crawl(site, tmp_path), site)


class Guarded(Court):
    """Lists nothing but the cases of a party whose whole name is known."""

    has_dates = False

    def matches(self, asked):
        return [c._replace(party="Zybrand") for c in self.cases[:25] if asked["party"] == "Zybrand"]


def test_a_failed_survey_still_writes_the_file_that_mends_it(tmp_path):
    summary, text = inspect(site := Guarded(), tmp_path, budget=9)
    assert summary.status is Status.BUDGET and "site.toml" in summary.reason
    text = text.replace("[fields.party]", '[fields.party]\nsample = "Zybrand"')
    outcome = corrected(site, tmp_path, text, budget=60)
    assert len(outcome.items) == 25 and outcome.summary.status is not Status.COMPLETE


def test_a_sites_text_stays_text_and_no_file_is_overwritten(tmp_path):
    name = 'a"]\\ .😀\x7f'

    class Odd(Court):
        def controls(self):
            return f"{super().controls()}<label>x&#10;[headers] <input name='{name}'></label>"

    (tmp_path / "site.toml").write_text("mine")
    assert inspect(Odd(count=25, has_dates=False), tmp_path)[1] == "mine"
    written = tomllib.loads(uncommented((tmp_path / "site-2.toml").read_text("utf-8")))
    assert list(written["fields"]) == ["party", "court", name]


@pytest.mark.parametrize("role", ["text", "choice", "range", "page_size", "store"])
def test_any_role_may_be_given_to_any_field(tmp_path, role):
    text = "".join(
        f'[fields.{name}]\nrole = "{role}"\n' for name in ("party", "court", "filed_from")
    )
    outcome = corrected(site := Court(count=45, cap=30), tmp_path, text, budget=40)
    assert outcome.summary.status is not Status.COMPLETE or len(outcome.items) == site.count


def test_a_file_is_read_as_people_type_it(tmp_path):
    text = '[form]\nbutton = "Find\xa0cases "\n[fields.q]\nrole = "Text"'
    (tmp_path / "site.toml").write_text(text, "utf-8")
    read = read_site_file(tmp_path / "site.toml")
    assert (read.button, read.roles) == ("Find cases", {"q": "text"})


def test_a_sample_that_cannot_be_used_is_named(tmp_path, caplog):
    corrected(Court(count=5), tmp_path, '[fields.filed_from]\nsample = "31/01/2021"')
    assert "'31/01/2021' for filed_from is not used: write dates as YYYY-MM" in caplog.text


def test_a_field_that_the_form_lacks_is_named(tmp_path):
    summary = corrected(Court(), tmp_path, '[fields.partie]\nrole = "text"').summary
    assert (summary.status, summary.requests) == (Status.FAILED, 1)
    assert "'partie'" in summary.reason and "party, court" in summary.reason


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[form]\r\n\r\nindex = '1'", "line 3: form.index must be a whole number"),
        (b"\xef\xbb\xbf[results]\nrows = 'tr'", "line 2: results.rows is not known"),
        (
            b"[results.columns]\nA = 'td'\nB = 'td[['",
            r"line 3: results.columns.B 'td\[\[' is neither",
        ),
        (b"[fields.q]\nrole = 'box'", "line 2: fields.q.role must be one of: text"),
        (b'[cookies]\nsid = "secret\\n"', "line 2: cookies.sid must be one line of text$"),
        (b"[cookies]\nsid = secret", r"not valid TOML: Invalid value \(at line 2"),
        (b"version = 2", "line 1: version is newer"),
        ("[form]".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_wrong_file_names_its_line_and_cause(tmp_path, content, message):
    (path := tmp_path / "site.toml").write_bytes(content)
    with pytest.raises(UsageError, match=rf"site\.toml.*{message}"):
        read_site_file(path)
