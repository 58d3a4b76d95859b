import json

import pytest
from hwcrawl.spiders.siphon import Siphon
from warcio import ArchiveIterator

from hwcrawl.outcome import Status
from hwcrawl.results.documents import Document, best_title
from hwcrawl.sandbox.site import serve
from tests.cli.commands import FULL_SPEED, run
from tests.crawl.harness import ROOT, crawl
from tests.keywords.library import Library, documents, pdf

TEXTS = [f"the {text}" for text in documents(40)]
HTML = [("Content-Type", "text/html")]


def siphon(library, state, **given):
    outcome = crawl(library, state, job=Siphon, **given)
    return outcome.summary, {int(item["_url"].rpartition("/")[2]): item for item in outcome.items}


@pytest.mark.parametrize("width", [1, 4])
def test_each_document_is_downloaded_once_and_loses_its_navigation(tmp_path, width):
    library = Library(TEXTS, cap=20)
    summary, items = siphon(library, tmp_path, width=width)
    assert sorted(library.downloads) == sorted(items) == list(range(40))
    assert list(items[7]) == ["_url", "title", "text", "_query", "_fetched_at", "_source"]
    assert (items[7]["title"], items[7]["text"]) == ("Paper 7", f"Paper 7\n{TEXTS[7]}")
    assert summary.status is Status.EXHAUSTED
    assert summary.coverage[0] > 0.8


def test_formats_repeats_and_failures(tmp_path):
    library = Library(TEXTS)
    login = b'<title>Log in</title><form><input name="u"><input type="password" name="p"></form>'
    library.replies = {
        1: ("200 OK", [("Content-Type", "text/plain; charset=utf-8")], "1 < 2 é".encode()),
        2: ("200 OK", [("Content-Type", "application/octet-stream")], pdf("Printed words")),
        3: ("200 OK", [("Content-Type", "application/pdf")], b"%PDF-1.4 damaged"),
        4: ("200 OK", HTML, b'<a href="#m">Skip to main content</a><p>Yes</p>'),
        5: ("200 OK", HTML, b"<p>No</p>"),
        6: ("200 OK", HTML, library.page(0).replace(b"Imprint", b"A mirror")),
        7: ("302 Found", [("Location", "/doc/0")], b""),
        8: ("404 Not Found", HTML, b"Gone"),
        9: ("200 OK", HTML, login),
        10: ("200 OK", HTML, b"<title>Paper 10</title><p>Too many requests</p>"),
    }
    summary, items = siphon(library, tmp_path)
    texts = {number: item["text"] for number, item in items.items() if 0 < number < 11}
    assert texts == {
        1: "1 < 2 é",
        2: "Printed words",
        3: "",
        4: "Yes",
        5: "No",
        10: "Too many requests",
    }
    assert items[2]["title"] == "Paper 2"
    assert {missing.query for missing in summary.missing} == {f"{ROOT}/doc/8", f"{ROOT}/doc/9"}
    assert summary.coverage[1] == 38 / 40
    assert "2 of the addresses repeated a document" in summary.reason


def test_unnamed_furniture_is_left_out_and_a_generic_title_gives_way(tmp_path):
    class Framed(Library):
        def __call__(self, environ, start_response):
            (body,) = super().__call__(environ, start_response)
            body = body.replace(b"<main>", b"<main><div>Welcome to the stacks</div>")
            return [
                b'<!DOCTYPE html [<!ENTITY dot "&#183;">]>'
                + body.replace(b"Paper", b"Working paper")
            ]

    library = Framed(TEXTS[:12])
    for number, title in (1, "Archive"), (2, "Paper 2 | Archive"), (3, "Paper 3: a study"):
        body = f"<title>{title}</title><main><p>Paper {number}</p><p>Words</p></main>"
        library.replies[number] = "200 OK", HTML, body.encode()
    _, items = siphon(library, tmp_path)
    assert items[1]["text"] == "Working paper 1\nWords"
    titles = [items[number]["title"].removeprefix("Working paper ") for number in (1, 2, 3)]
    assert titles == ["1", "2", "3: a study"]


def test_a_spent_budget_is_resumed_without_downloading_again(tmp_path):
    library = Library(TEXTS)
    summary, first = siphon(library, tmp_path, budget=40)
    assert summary.status is Status.BUDGET
    assert 0 < len(first) < 40
    _, items = siphon(library, tmp_path)
    assert sorted(library.downloads) == sorted(items) == list(range(40))


def test_documents_behind_a_login_end_the_run(tmp_path):
    library = Library(TEXTS)
    login = b'<title>Log in</title><form><input type="password" name="p"></form>'
    library.replies = dict.fromkeys(range(40), ("200 OK", HTML, login))
    summary, items = siphon(library, tmp_path)
    assert (summary.status, items) == (Status.BLOCKED, {})


def test_a_published_strategy(tmp_path):
    _, items = siphon(Library(TEXTS[:10]), tmp_path, strategy="siphon++", budget=60)
    assert len(items) == 10


def test_the_command_writes_a_feed_a_warc_file_and_a_summary(tmp_path):
    library = Library(TEXTS[:15])
    with serve(library) as root:
        options = "-O", "docs.json", "--warc", "docs.warc.gz", "--report", "report", *FULL_SPEED
        done = run("hwcrawl", "siphon", root + "search", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    items = json.loads((tmp_path / "docs.json").read_text())
    assert {key for item in items for key in item if key.startswith("_")} == {
        "_url",
        "_query",
        "_fetched_at",
        "_source",
        "_warc_record",
    }
    with (tmp_path / "docs.warc.gz").open("rb") as file:
        pages = {
            record.rec_headers["WARC-Target-URI"]: record.content_stream().read()
            for record in ArchiveIterator(file, check_digests="raise")
            if record.rec_type == "response"
        }
    assert pages == {f"{root}doc/{n}": library.page(n) for n in range(15)}
    assert "paper#15#-1\n" in (tmp_path / "report" / "Root-127.0.0.1.txt").read_text()


def test_a_shortened_title_is_completed_from_the_text():
    document = Document("Archive", "Menu\nRivers of the north\nThey flow.")
    assert best_title(document, "Rivers of the...") == "Rivers of the north"
