"""The first digits of a number are a number too, so finding them does not show a prefix match."""

from urllib.parse import parse_qsl

import pytest

from tests.crawl.harness import crawl

FORM = (
    '<form><label>Code <input name="code"></label><label>Owner <input name="owner"></label>'
    "<button>Search</button></form>"
)
CODES = [str(code) for code in (2150, 21, 150, 2, *range(300, 340))]


@pytest.mark.parametrize(
    ("compare", "finding"), [(str.__eq__, "Code (equal)"), (str.startswith, "Code (prefix)")]
)
def test_a_box_for_whole_numbers_is_told_from_one_for_beginnings(tmp_path, compare, finding):
    def app(environ, start_response):
        text = dict(parse_qsl(environ["QUERY_STRING"])).get("code")
        found = [code for code in CODES if not text or compare(code, text)]
        rows = "".join(f"<tr><td>Hill {chr(65 + CODES.index(c) % 26)}<td>{c}" for c in found[:20])
        results = f"<p>{len(found)} results<table><tr><th>Name<th>Code{rows}</table>"
        start_response("200 OK", [("Content-Type", "text/html")])
        return [(FORM + results * bool(environ["QUERY_STRING"])).encode()]

    field, _ = crawl(app, tmp_path, where="code=2150").account.fields
    assert field.finding.endswith(finding)
