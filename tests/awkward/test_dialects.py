"""Sites that write their results in other ways."""

import json
import re
from datetime import datetime
from html import escape
from urllib.parse import urlencode

import pytest

from tests.awkward.court import Court, Reply, assert_complete
from tests.crawl.harness import crawl


class German(Court):
    """Dates are written day first, both in the form and in the rows."""

    count, size, cap = 1034, 100, 700
    separator, day = ".", "%d.%m.%Y"

    def controls(self):
        return (
            '<label>Datum von <input name="filed_from"></label>'
            '<label>Datum bis <input name="filed_to"></label>'
        )

    def results(self, asked, page):
        try:
            return super().results(asked, page)
        except ValueError:
            return '<p class="fehler">Ungültiges Datum.</p>'

    def matches(self, asked):
        days = {n: datetime.strptime(t, self.day) for n, t in asked.items() if t and "filed" in n}
        return super().matches({name: str(day.date()) for name, day in days.items()})

    def total(self, number):
        return f"<p>{number:,} Treffer</p>".replace(",", self.separator)

    def no_match(self):
        return "<p>Keine Treffer.</p>"

    def row(self, case):
        return super().row(case._replace(filed=case.filed.strftime(self.day)))


@pytest.mark.parametrize(("separator", "day"), [(".", "%d.%m.%Y"), ("\u202f", "%d/%m/%Y")])
def test_counts_and_dates_of_other_locales(tmp_path, separator, day):
    site = German(separator=separator, day=day)
    assert_complete(outcome := crawl(site, tmp_path), site)
    assert "1,034" in outcome.summary.reason


@pytest.mark.parametrize(
    ("charset", "names"),
    [("windows-1252", ["Müller", "Œuvré", "Šimek"]), ("shift_jis", ["山田", "表示", "ソニー"])],
)
def test_older_encodings_are_read_and_sent(tmp_path, charset, names):
    site = Court(charset=charset, has_dates=False)
    site.cases = [c._replace(party=names[n % 3] + c.party) for n, c in enumerate(site.cases)]
    outcome = crawl(site, tmp_path, where=f"party={names[1]}")
    assert outcome.column("Party") == sorted(case.party for case in site.cases[1::3])


class Broken(Court):
    def page(self, main):
        main = re.sub(r"</(td|tr|p|option|th)>", "", main).replace("<td>", "<TD><font size=2><b>")
        return Reply(f"<title>Register</title></div></body></html><center>{main}")


class Framed(Court):
    """A search is answered by a page that only frames its results."""

    frame = '<main><h1>Results</h1><iframe src="{}"></iframe></main>'

    def serve(self, visit):
        if visit.path == "/list":
            return self.page(self.results(visit.fields, int(visit.fields.get("page", 1))))
        if visit.fields:
            return Reply(f"<html>{self.frame.format(escape(f'/list?{urlencode(visit.fields)}'))}")
        return super().serve(visit)


class Frameset(Framed):
    frame = '<frameset rows="60,*"><frame src="/menu.html"><frame src="{}"></frameset>'


class Json(Court):
    def serve(self, visit):
        if not visit.fields:
            return super().serve(visit)
        found, page = self.matches(visit.fields), int(visit.fields.get("page", 1))
        shown = self.window(found[: self.cap], page)
        reply = {
            "count": len(found),
            "next": self.address(visit.fields, page + 1)
            if self.window(found[: self.cap], page + 1)
            else None,
            "results": [{n.title(): str(v) for n, v in case._asdict().items()} for case in shown],
        }
        return Reply(json.dumps(reply), headers=(("Content-Type", "application/json"),))


@pytest.mark.parametrize("kind", [Broken, Framed, Frameset, Json])
def test_other_shapes_of_reply(tmp_path, kind):
    assert_complete(crawl(site := kind(cap=30), tmp_path, width=2), site)
