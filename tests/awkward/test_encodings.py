"""Sites that declare no character encoding, and whose form's page is pure ASCII."""

from urllib.parse import parse_qs

import pytest

from hwcrawl.outcome import UsageError
from hwcrawl.sitefile import read_site_file
from tests.crawl.harness import crawl

FORM = "<form action=/find><label>Name <input name=name></label><button>Search</button></form>"


def register(codec, surname, content_type="text/html", exact=False):
    people = [(f"P-{n}", surname if n % 3 == 0 else f"Smith{n}") for n in range(100, 112)]

    def app(environ, start_response):
        start_response("200 OK", [("Content-Type", content_type)])
        if environ["PATH_INFO"] != "/find":
            return [FORM.encode()]
        name = parse_qs(environ["QUERY_STRING"], encoding=codec).get("name", [""])[0]
        found = [p for p in people if (name == p[1] if exact else name in p[1])]
        rows = "".join(f"<tr><td>{key}<td>{who}<td>Kent" for key, who in found)
        table = f"<p>{len(found)} results</p><table><tr><th>Key<th>Name<th>County{rows}</table>"
        return [(FORM + (table if found else "<p>No results found.")).encode(codec)]

    return app


@pytest.mark.parametrize(
    ("codec", "surname"),
    [("cp1252", "Müller"), ("utf-8", "Müller"), ("koi8-r", "Кузнецова"), ("cp932", "やまもと")],
)
def test_the_results_show_how_to_send_the_form(tmp_path, codec, surname):
    outcome = crawl(register(codec, surname), tmp_path, where=f"name={surname}")
    assert outcome.column("Name") == [surname] * 4


def test_with_no_evidence_the_form_is_sent_as_a_browser_sends_it(tmp_path):
    outcome = crawl(register("cp1252", "Müller", exact=True), tmp_path, where="name=Müller")
    assert outcome.column("Name") == ["Müller"] * 4


def test_the_site_file_overrules_the_pages_and_what_was_stored(tmp_path):
    app = register("cp1250", "Łukaszewicz", "text/html; charset=iso-8859-1")
    assert "£ukaszewicz" in crawl(app, tmp_path).column("Name")
    site = tmp_path / "site.toml"
    site.write_text('encoding = "windows-1250"')
    assert "Łukaszewicz" in crawl(app, tmp_path, site=site).column("Name")
    assert len(crawl(app, tmp_path, site=site, where="name=Łukaszewicz").items) == 4


def test_an_unknown_encoding_is_refused(tmp_path):
    site = tmp_path / "site.toml"
    site.write_text('version = 1\nencoding = "klingon"')
    with pytest.raises(UsageError, match="line 2: encoding is not one"):
        read_site_file(site)
