import csv
import json
import random
import re
from hashlib import sha256

import pytest
from scrapy.http import HtmlResponse, Response
from warcio import ArchiveIterator

from hwcrawl.crawl.files import Files
from hwcrawl.results.record_page import read_record_page
from hwcrawl.sandbox.site import serve
from hwcrawl.store.ledger import Ledger
from tests.cli.commands import FULL_SPEED, run
from tests.crawl.harness import crawl
from tests.registers.court import RULES, Court, case_page, judgment


def read(html):
    return read_record_page(HtmlResponse("http://example.test/", body=html, encoding="utf-8"))


def test_repeated_blocks_are_kept_whole():
    page = read(case_page(4))
    assert page.blocks == {
        "Hearings": [
            {"Date": "2024-03-01", "Place": "Room 0"},
            {"Date": "2024-03-02", "Place": "Room 1"},
        ],
        "Parties": [
            {"Name": "Ames 4", "Role": "Claimant"},
            {"Name": "Bell 4", "Role": "Defendant"},
        ],
    }
    assert list(page.cells) == ["title", "text", "Status"]
    assert "Defendant" in page.cells["text"]
    assert len(read(case_page(3)).blocks["Hearings"]) == 1


@pytest.mark.parametrize(
    "html",
    [
        "<h2>Facts</h2><table><tr><th>Judge<td>Coke<tr><th>Court<td>High<tr><th>Year<td>1610</table>",
        "<h1>A case</h1><table><tr><th>Judge<th>Court<tr><td>Coke<td>High</table>",
        "<div><b>Judge:</b> Coke <b>Court:</b> High</div><div><b>Year:</b> 1610 <b>Term:</b> Lent",
    ],
)
def test_a_sheet_of_values_is_no_block(html):
    page = read(html)
    assert (page.blocks, page.cells["Judge"]) == ({}, "Coke")


def test_a_record_in_an_edit_form_gives_the_values_of_its_controls():
    page = read("""<form><table>
    <tr><th>Judge<td><input name=j value=Coke> <a href=/pick onclick="pick()">(list)</a>
    <tr><th>Clerk<td><input name=c> <a href="javascript:pick()">(list)</a>
    <tr><th>Court<td><select name=k><option>Low<option selected>High</select>
    <tr><th>Secret<td><input type=password name=p value=x></table></form>""")
    fields = {name: cell for name, cell in page.cells.items() if name not in ("title", "text")}
    assert fields == {"Judge": "Coke", "Court": "High"}


def test_teasers_of_other_records_are_no_part_of_the_page():
    html = """<main><h1>Oak</h1><p>A tall, old tree.</p>
    <article><h3><a href="/shop/elm_2/">Elm</a></h3><p><b>Price:</b> £4</p></article>
    <article><h3><a href="/shop/oak_1/reviews/7/">Sturdy</a></h3></article></main>"""
    page = read_record_page(HtmlResponse("http://a.test/shop/oak_1/", body=html, encoding="utf-8"))
    assert page.cells == {"title": "Oak", "text": "Oak\nA tall, old tree.\nSturdy"}


def test_a_row_keeps_its_links_and_its_spanning_cells():
    html = """<table><caption>Filings (2)</caption><tr><th>Day<th>Paper
    <tr><td rowspan=2>Monday<td><a href=a.pdf>Claim</a><tr><td><a href=b.pdf>Delete</a></table>"""
    page = read(html)
    assert page.blocks["Filings"][1] == {
        "Day": "Monday",
        "Paper": "Delete",
        "Paper url": "http://example.test/b.pdf",
    }
    assert page.files == ["http://example.test/a.pdf"]


def test_any_markup_can_be_read():
    pieces = [
        *re.findall("<[^>]*>|[^<]+", case_page(5)),
        *("<td colspan=3>", "<th rowspan=9>", "<thead>", "<caption>", "<tr>", "<tr></tr>"),
        *('<a href="http://[x.pdf">', '<a download href="">', "<fieldset><legend>", "_id:"),
    ]
    dice = random.Random(0)
    for _ in range(500):
        page = read("".join(dice.choices(pieces, k=60)))
        rows = [row for block in page.blocks.values() for row in block]
        assert not any(name.startswith("_") for row in [page.blocks, *rows] for name in row)


@pytest.mark.parametrize("width", [1, 4])
def test_each_file_is_fetched_once_and_named_with_its_digest(tmp_path, width):
    court, folder = Court(), tmp_path / "files"
    outcome = crawl(court, tmp_path, details=True, files=folder, width=width)
    assert (outcome.summary.status, len(outcome.items)) == ("complete", 12)
    for item in outcome.items:
        bodies = judgment(item["_url"].rpartition("/")[2]), RULES
        for entry, body in zip(item["_files"], bodies, strict=True):
            assert entry["sha256"] == sha256(body).hexdigest()
            assert (folder / entry["file"]).read_bytes() == body
            assert entry["file"].endswith(".pdf")
    assert court.visits.count("/rules.pdf") == 1
    assert "/privacy.pdf" not in court.visits


def test_a_limit_waits_for_the_files_of_its_records(tmp_path):
    outcome = crawl(Court(), tmp_path, details=True, files=tmp_path / "files", limit=2, width=4)
    assert [len(item["_files"]) for item in outcome.items] == [2, 2]


@pytest.mark.parametrize("reply", [(500, "text/html", "Oops"), (200, "text/html", "<p>Later")])
def test_a_file_that_fails_is_missing_until_a_later_run_gets_it(tmp_path, reply):
    court, given = Court(), {"details": True, "files": tmp_path / "files"}
    court.replies["/rules.pdf"] = reply
    first = crawl(court, tmp_path, **given)
    assert (first.summary.status, len(first.items)) == ("exhausted", 12)
    assert [gap.query for gap in first.summary.missing] == ["http://example.test/rules.pdf"]
    court.replies.clear()
    court.visits.clear()
    second = crawl(court, tmp_path, **given)
    assert second.summary.status == "complete"
    assert {len(item["_files"]) for item in second.items} == {2}
    assert court.visits == ["/rules.pdf"]


def test_files_can_be_asked_for_later_and_over_several_runs(tmp_path):
    court = Court()
    crawl(court, tmp_path, details=True)
    court.visits.clear()
    for _ in range(3):
        outcome = crawl(court, tmp_path, details=True, files=tmp_path / "files", budget=5)
    assert [len(item["_files"]) for item in outcome.items] == [2] * 12
    assert len(court.visits) == 13


def test_a_record_whose_own_page_is_a_file(tmp_path):
    court = Court()
    court.replies["/case/1"] = 200, "application/pdf", RULES
    items = crawl(court, tmp_path, details=True, files=tmp_path / "files").items
    (item,) = [item for item in items if item["_url"].endswith("/1")]
    assert item["_files"][0]["bytes"] == len(RULES)
    assert court.visits.count("/case/1") == 1


@pytest.mark.parametrize("name", ["../../up.pdf", "..\\\\up.pdf", "-rf $(x).pdf", "é" * 300, ".."])
def test_a_site_cannot_choose_where_a_file_goes(tmp_path, name):
    files, url = Files(tmp_path / "files", Ledger(tmp_path / "ledger")), "http://example.test/get"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    files.save(url, Response(url, headers=headers, body=RULES))
    (saved,) = (tmp_path / "files").iterdir()
    assert saved.name == files.entry(url)["file"]
    assert not set(saved.name) & set("\\ $(")


def test_an_unfinished_run_writes_beside_a_fuller_warc(tmp_path):
    with serve(Court()) as root:
        words = "harvest", f"{root}search", "--details", "--warc", "pages.warc", *FULL_SPEED
        run("hwcrawl", *words, cwd=tmp_path)
        whole = (tmp_path / "pages.warc").read_bytes()
        (summary,) = tmp_path.rglob("summary.json")
        budget = json.loads(summary.read_text())["sites"][0]["requests"] - 3
        done = run("hwcrawl", *words, "--fresh", "--budget", str(budget), cwd=tmp_path)
    assert (tmp_path / "pages.warc").read_bytes() == whole
    assert 0 < (tmp_path / "pages.partial.warc").stat().st_size < len(whole)
    assert "pages.partial.warc" in done.stderr


def test_the_command_writes_blocks_beside_a_csv_and_names_each_page_in_the_warc(tmp_path):
    options = "--details", "--warc", "pages.warc.gz", *FULL_SPEED
    with serve(Court()) as root:
        for _ in range(2):
            feeds = "-o", "cases.csv", "-o", "cases.json"
            done = run("hwcrawl", "harvest", f"{root}search", *feeds, *options, cwd=tmp_path)
            assert done.returncode == 0, done.stderr
    items = json.loads((tmp_path / "cases.json").read_text())
    with (tmp_path / "cases-blocks.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    with (tmp_path / "pages.warc.gz").open("rb") as file:
        pages = [
            (record.rec_headers["WARC-Record-ID"], record.content_stream().read().decode())
            for record in ArchiveIterator(file, check_digests="raise")
        ]
    assert (len(items), len(rows), len(pages)) == (12, 24 + 24, 1 + 1 + 12)
    for item in items:
        ours = [row for row in rows if (row["_record"], row["_block"]) == (item["_id"], "Parties")]
        assert [row["Name"] for row in ours] == [party["Name"] for party in item["Parties"]]
        assert item["Case"] in dict(pages)[item["_warc_record"]]
        assert item["title"] in dict(pages)[item["_warc_detail"]]


class Apologising(Court):
    def __init__(self, path, times):
        super().__init__()
        self.path, self.times = path, times

    def reply(self, path, asked, is_search):
        if path == self.path and self.visits.count(path) <= self.times:
            return 200, "text/html", "<p>Því miður. Reyndu aftur síðar.</p>"
        return super().reply(path, asked, is_search)


@pytest.mark.parametrize("path", ["/case/1", "/case/9"])
def test_an_apology_in_place_of_a_record_is_asked_for_again(tmp_path, path):
    court = Apologising(path, times=1)
    outcome = crawl(court, tmp_path, details=True)
    assert all("Parties" in item for item in outcome.items)
    assert (outcome.summary.status, court.visits.count(path)) == ("complete", 2)


def test_an_apology_that_stays_leaves_the_page_missing(tmp_path):
    outcome = crawl(Apologising("/case/9", times=9), tmp_path, details=True)
    assert sum("Parties" in item for item in outcome.items) == 11
    assert outcome.summary.status != "complete"
