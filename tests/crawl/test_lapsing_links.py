"""Links to files and to records' pages that work only for a while."""

from urllib.parse import parse_qsl

import pytest

from tests.crawl.harness import crawl

DEEDS = [f"D{n * 13 + 2000}" for n in range(24)]


class Deeds:
    """A link works for `life` requests after the one that listed it."""

    def __init__(self, life, refusal="200 OK", dead=()):
        self.life, self.refusal, self.dead, self.paths = life, refusal, dead, []
        self.clock = 7000

    def row(self, deed):
        token = f"?state={self.clock}" if self.life else ""
        own = f'<a href="/deed/{deed}{token}">{deed}</a>'
        file = f'<a href="/scans/{deed}.pdf{token}">PDF</a>'
        return f"<tr><td>{own}</td><td>Lot {deed[::-1]}</td><td>{file}</td></tr>"

    def __call__(self, environ, start_response):
        self.paths.append(path := environ["PATH_INFO"])
        self.clock += 1
        given = dict(parse_qsl(environ["QUERY_STRING"]))
        status, kind = "200 OK", "text/html"
        has_lapsed = self.life and self.clock - int(given.get("state", 0)) > self.life
        if path == "/deeds":
            rows = "".join(map(self.row, DEEDS))
            body = f"<table><tr><th>Deed</th><th>Lot</th><th>Scan</th></tr>{rows}</table>"
        elif has_lapsed or any(deed in path for deed in self.dead):
            status, body = self.refusal, "<p>This page has expired.</p>"
        elif path.startswith("/scans/"):
            kind, body = "application/pdf", f"%PDF-1.4 {path}"
        else:
            body = f"<h1>{path[6:]}</h1><dl><dt>Clerk</dt><dd>Desk {path[6:]}</dd></dl>"
        start_response(status, [("Content-Type", kind)])
        return [body.encode()]


def scans(outcome, folder):
    return {
        item["Deed"]: (folder / entry["file"]).read_text()
        for item in outcome.items
        for entry in item["_files"]
    }


WANTED = {deed: f"%PDF-1.4 /scans/{deed}.pdf" for deed in DEEDS}


@pytest.mark.parametrize("refusal", ["200 OK", "410 Gone"])
def test_links_that_lapse_within_one_page_are_got_anew(tmp_path, refusal):
    site = Deeds(life=10, refusal=refusal)
    outcome = crawl(site, tmp_path, "/deeds", files=tmp_path / "files")
    assert scans(outcome, tmp_path / "files") == WANTED
    assert site.paths.count("/deeds") == 3


def test_a_resumed_run_gets_the_links_to_files_and_pages_anew(tmp_path):
    site, wanted = Deeds(life=100, refusal="410 Gone"), {"files": tmp_path / "f", "details": True}
    crawl(site, tmp_path, "/deeds", kill_after=9, **wanted)
    site.clock += 1000
    outcome = crawl(site, tmp_path, "/deeds", **wanted)
    assert scans(outcome, tmp_path / "f") == WANTED
    assert outcome.column("Clerk") == [f"Desk {deed}" for deed in DEEDS]
    assert site.paths.count("/deeds") == 2


def test_dead_links_cost_one_further_request_for_their_list(tmp_path):
    site = Deeds(life=None, refusal="404 Not Found", dead=DEEDS[:5])
    outcome = crawl(site, tmp_path, "/deeds", files=tmp_path / "files")
    assert len(outcome.summary.missing) == 5
    assert site.paths.count("/deeds") == 2
