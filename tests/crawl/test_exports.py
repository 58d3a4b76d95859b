"""A harvest by export must give what paging gives, in fewer requests."""

import csv
import io
import json
from datetime import date, timedelta
from html import escape
from urllib.parse import parse_qsl, urlencode

import pytest

from tests.crawl.harness import crawl

PAGE = 10


class Wells:
    """The export has other column names, raw dates and numbers, and one column more."""

    count, export_cap, is_counted = 243, None, True
    offer = '<a href="/wells.csv?{query}">Download as CSV</a>'

    def __init__(self, **changes):
        vars(self).update(changes)
        self.paths = []
        self.wells = [
            {
                "well_no": f"W{n * 7 + 1000}",
                "yr": 1950 + n * 13 % 70,
                "drilled": date(2001, 1, 1) + timedelta(n * 11),
                "depth_m": 900 + n * 17,
                "owner": f"Farm {n % 31}",
            }
            for n in range(self.count)
        ]

    def matches(self, query):
        low, high = query.get("from", "0"), query.get("to", "9999")
        if not query.keys() & {"from", "to"}:
            return self.wells
        is_valid = low.isdecimal() and high.isdecimal()
        return [w for w in self.wells if is_valid and w["yr"] and int(low) <= w["yr"] <= int(high)]

    def exported(self, query):
        return self.matches(query)[: self.export_cap]

    def row(self, well):
        link = f'<a href="/well/{well["well_no"]}">{well["well_no"]}</a>'
        cells = link, well["yr"] or "", f"{well['drilled']:%d.%m.%Y}", f"{well['depth_m']:,} m"
        return "".join(f"<td>{cell}</td>" for cell in cells)

    def results(self, query, number):
        if not (wells := self.matches(query)):
            return "<p>No wells found.</p>"
        head = "<tr><th>Well</th><th>Year</th><th>Drilled</th><th>Depth</th></tr>"
        rows = "".join(f"<tr>{self.row(w)}</tr>" for w in wells[number * PAGE :][:PAGE])
        onward = f'<a href="/found?{escape(urlencode(query | {"page": number + 1}))}">Next</a>'
        hidden = "".join(f'<input type="hidden" name="{n}" value="{v}">' for n, v in query.items())
        return (
            f"<p>{len(wells)} results</p>" * self.is_counted
            + f"<table>{head}{rows}</table>"
            + onward * (len(wells) > (number + 1) * PAGE)
            + self.offer.format(query=escape(urlencode(query)), hidden=hidden)
        )

    def __call__(self, environ, start_response):
        self.paths.append(path := environ["PATH_INFO"])
        given = dict(parse_qsl(environ["QUERY_STRING"]))
        query = {name: given[name] for name in ("from", "to") if name in given}
        kind, body = (
            "text/html",
            """<form action="/found"><label>Year from <input name="from">
            </label><label>Year to <input name="to"></label><button>Search</button></form>""",
        )
        if path == "/found":
            body += self.results(query, int(given.get("page", 0)))
        elif path == "/wells.csv":
            wells, file = self.exported(query), io.StringIO()
            is_one_page = "checkbox" in self.offer and "whole" not in given
            writer = csv.DictWriter(file, self.wells[0])
            writer.writeheader()
            writer.writerows(wells[:PAGE] if is_one_page else wells)
            kind, body = "text/csv", file.getvalue()
        elif path == "/api":
            wells, start = self.exported(query), int(given.get("offset", 0))
            onward = f"/api?{urlencode(query | {'offset': start + 100})}"
            data = {"next": onward if start + 100 < len(wells) else None}
            data |= {"count": len(wells), "results": wells[start:][:100]}
            kind, body = "application/json", json.dumps(data, default=str)
        start_response("200 OK", [("Content-Type", kind)])
        return [body.encode()]


def records(outcome):
    kept = "_id", "_url", "Well", "Year", "Drilled", "Depth"
    return sorted(tuple(item[name] for name in kept) for item in outcome.items)


def owners(outcome):
    return {item["Well"]: item.get("owner") for item in outcome.items}


@pytest.fixture(scope="module")
def paged(tmp_path_factory):
    return crawl(Wells(offer=""), tmp_path_factory.mktemp("paged"))


FORM = """<form action="/wells.csv">{hidden}<label><input type="checkbox" name="whole"> All rows
</label><button>Export</button></form>"""


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"offer": FORM},
        {"offer": '<a href="/api?{query}">JSON</a>'},
        {"offer": '<a href="javascript:go()">Excel</a> <a href="/wells.csv?{query}">Lataa CSV</a>'},
        {"export_cap": 100},
        {"is_counted": False},
    ],
    ids=["link", "form", "API", "Finnish", "capped", "uncounted"],
)
def test_records_are_the_pages_with_the_further_columns(tmp_path, paged, changes):
    site = Wells(**changes)
    outcome = crawl(site, tmp_path)
    assert records(outcome) == records(paged)
    assert owners(outcome) == {well["well_no"]: well["owner"] for well in site.wells}
    assert outcome.summary.status == "complete"
    assert outcome.summary.requests < paged.summary.requests
    assert "and its export" in outcome.summary.reason


class WithUnexportedColumn(Wells):
    def row(self, well):
        return super().row(well) + f"<td>{'Dry' if well['depth_m'] > 4900 else 'Wet'}</td>"


class WithStaleExport(Wells):
    def exported(self, query):
        return self.matches(query)[3:]


class WithExportOfEverything(Wells):
    def exported(self, query):
        return self.wells


def test_the_pages_are_read_if_the_export_lacks_a_column_or_is_another_list(tmp_path, paged):
    for number, site in enumerate([WithUnexportedColumn(), WithStaleExport()]):
        outcome = crawl(site, tmp_path / str(number))
        assert records(outcome) == records(paged)
        assert site.paths.count("/wells.csv") == 1


def test_an_export_that_ignores_the_query_brings_no_record_from_outside_it(tmp_path):
    site = WithExportOfEverything()
    outcome = crawl(site, tmp_path, where="from=1960..1999")
    assert outcome.column("Well") == sorted(
        well["well_no"] for well in site.wells if 1960 <= well["yr"] <= 1999
    )


@pytest.mark.parametrize("kind", [Wells, WithExportOfEverything])
def test_what_a_capped_export_cannot_reach_is_paged_for(tmp_path, kind):
    site = kind(export_cap=100)
    if kind is Wells:
        site.wells[-1]["yr"] = None
    else:
        site.exported = lambda query: site.wells[:100]
    outcome = crawl(site, tmp_path)
    assert outcome.column("Well") == sorted(well["well_no"] for well in site.wells)
    assert "export" not in outcome.summary.reason


def test_a_link_that_the_site_may_escape_in_its_own_way_is_not_made_up(tmp_path):
    class WithOddKey(Wells):
        def row(self, well):
            return super().row(well).replace("/well/W 1", "/well/W~201")

    site = WithOddKey()
    site.wells[155]["well_no"] = "W 1"
    assert "http://example.test/well/W~201" in crawl(site, tmp_path).column("_url")


def test_a_killed_run_goes_on_by_export(tmp_path, paged):
    whole = crawl(Wells(export_cap=100), tmp_path / "whole")
    crawl(Wells(export_cap=100), tmp_path, kill_after=whole.summary.requests - 5)
    outcome = crawl(Wells(export_cap=100), tmp_path)
    assert records(outcome) == records(paged)
    assert None not in owners(outcome).values()
    assert outcome.summary.requests <= 8


def test_a_form_that_would_mail_the_export_is_left_alone(tmp_path):
    box = '<label>Send to e-mail <input type="email" name="mail"></label><button>'
    site = Wells(offer=FORM.replace("<button>", box))
    crawl(site, tmp_path)
    assert "/wells.csv" not in site.paths
