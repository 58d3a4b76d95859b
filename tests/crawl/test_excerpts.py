"""Search engines that match parts of words, and show the text around each match."""

import random
import re
from urllib.parse import parse_qs

import pytest

from tests.crawl.harness import crawl

_dice = random.Random(3)
WORDS = ["".join(_dice.choices("abcdefghiklmnoprstu", k=7)) for _ in range(60)]
TEXTS = [" ".join(_dice.sample(WORDS, 16)) for _ in range(40)]


def anywhere(text):
    return re.escape(text)


def nearest_start(text):
    """Letters are dropped from the end until some word starts so."""
    while len(text) > 1 and not any(word.startswith(text) for word in WORDS):
        text = text[:-1]
    return rf"\b{re.escape(text)}"


def engine(pattern_for):
    def app(environ, start_response):
        text = parse_qs(environ["QUERY_STRING"]).get("q", [""])[0]
        pattern, hits = re.compile(pattern_for(text)), []
        for number, body in enumerate(TEXTS if text else ()):
            words = body.split()
            if found := [n for n, word in enumerate(words) if pattern.search(word)]:
                excerpt = " ".join(words[min(found[0], 9) :][:7])
                hits.append(f"<li><h3><a href='/note/{number}'>{words[0]}</a></h3><p>{excerpt}")
        listed = f"<ul>{''.join(hits[:15])}</ul>" if hits else "<p>Nothing found.</p>" * bool(text)
        form = "<form action=/search><input type=search name=q><button>Search</button></form>"
        start_response("200 OK", [("Content-Type", "text/html")])
        return [f"<main><h1>Notes</h1>{form}{listed}<p>{' '.join(WORDS[:3])}</main>".encode()]

    return app


@pytest.mark.parametrize(
    ("pattern_for", "is_substring"), [(anywhere, True), (nearest_start, False)]
)
def test_a_document_is_one_record_whatever_its_excerpt(tmp_path, pattern_for, is_substring):
    done = crawl(engine(pattern_for), tmp_path, budget=40)
    assert len(done.items) == len(set(done.column("_url"))) > 30
    (field,) = done.account.fields
    assert field.finding.endswith("(contains)") == is_substring
