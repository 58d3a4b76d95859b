import json
import signal
import subprocess
from threading import Event

import pytest

from hwcrawl.sandbox.demo import TREES
from hwcrawl.sandbox.site import serve
from tests.cli.commands import BIN, ENVIRONMENT, FULL_SPEED, run, small_site
from tests.feeds.exporting import read_csv

pytestmark = pytest.mark.deployed


def test_the_demo_proves_its_harvest_and_leaves_no_state(tmp_path):
    result = run("hwcrawl", "demo", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    rows = read_csv(tmp_path / "demo.csv")
    assert len({row["_url"] for row in rows}) == len(rows) == TREES
    assert "Chêne rouge" in {row["Species"] for row in rows}
    [site] = json.loads((tmp_path / "demo-report/summary.json").read_text())["sites"]
    assert site["status"] == "complete"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["demo-report", "demo.csv"]


def test_in_another_projects_folder_and_with_no_feed_it_names_a_file(tmp_path):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = other.settings\n")
    with serve(small_site()) as root:
        result = run("hwcrawl", "harvest", root, *FULL_SPEED, cwd=tmp_path)
    [feed] = tmp_path.glob("*.csv")
    assert (result.returncode, len(read_csv(feed))) == (0, 60)
    assert f"Saved to {feed.name}" in result.stderr


def test_ctrl_c_saves_what_there_is_and_the_same_command_goes_on(tmp_path):
    site, under_way = small_site(300), Event()

    def app(environ, start_response):
        if len(site.visits) == 25:
            under_way.set()
        return site(environ, start_response)

    with serve(app) as root:
        words = ("harvest", root, "-o", "out.csv", *FULL_SPEED)
        slowly = [BIN / "hwcrawl", *words, "-s", "DOWNLOAD_DELAY=0.05"]
        with subprocess.Popen(slowly, cwd=tmp_path, env=ENVIRONMENT) as process:
            assert under_way.wait(120)
            process.send_signal(signal.SIGINT)
        assert process.returncode == 130
        assert 0 < len(read_csv(tmp_path / "out.csv")) < 300
        result = run("hwcrawl", *words, cwd=tmp_path)
    assert (result.returncode, len(read_csv(tmp_path / "out.csv"))) == (0, 300)


def test_a_page_with_no_form_exits_1_and_keeps_standard_output_for_the_feed(tmp_path):
    def app(environ, start_response):
        start_response("200 OK", [("Content-Type", "text/html")])
        return [b"<p>Nothing here.</p>"]

    with serve(app) as root:
        result = run(
            "hwcrawl", "harvest", root, "-o", "-:json", "-o", "out.csv", *FULL_SPEED, cwd=tmp_path
        )
    assert (result.returncode, json.loads(result.stdout)) == (1, [])
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("hwcrawl", "harvest", "{}", "--budget", "many"), "Wrong budget 'many'"),
        (("hwcrawl", "harvest", "{}", "-O", "a.db", "-s", "DOWNLOAD_DELAY=1s"), "use a number"),
        (("scrapy", "crawl", "harvest", "-a", "url={}", "-a", "bugdet=1"), "Did you mean 'budget'"),
        (("scrapy", "crawl", "harvest", "-a", "url={}", "-a", "url=b.test"), "url is given twice"),
        (("scrapy", "crawl", "harvest", "-a", "url={}", "-O", "file/a.xlsx"), "cannot write"),
    ],
)
def test_a_refused_crawl_says_one_line_and_sends_nothing(tmp_path, words, message):
    (tmp_path / "file").touch()
    site = small_site()
    with serve(site) as root:
        filled = (word.format(root) for word in words)
        result = run(*filled, cwd=tmp_path, SCRAPY_SETTINGS_MODULE="hwcrawl.settings")
    [line] = result.stderr.splitlines()
    assert message in line
    assert (result.returncode, site.visits) == (2, [])


PIPELINE = """
from scrapy.exceptions import DropItem

class Picky:
    def process_item(self, item):
        if item["Kind"] == "a":
            raise DropItem("unwanted")
        if item["Size"] == "59":
            raise KeyError("a bug")
        return item
"""


def test_the_summary_counts_only_what_left_the_pipelines(tmp_path):
    (tmp_path / "mine.py").write_text(PIPELINE)
    words = ("-O", "out.csv", "--report", ".", "-s", 'ITEM_PIPELINES={"mine.Picky": 500}')
    with serve(small_site()) as root:
        result = run("hwcrawl", "harvest", root, *words, *FULL_SPEED, cwd=tmp_path, PYTHONPATH=".")
    [site] = json.loads((tmp_path / "summary.json").read_text())["sites"]
    assert site["items"] == len(read_csv(tmp_path / "out.csv")) == 39
    assert (result.returncode, site["status"], site["missing"][-1]["count"]) == (1, "failed", 1)
    assert "dropped 20 items" in site["reason"]
    assert "Complete" not in result.stderr


def test_a_closespider_limit_is_a_budget_and_spares_a_fuller_file(tmp_path):
    (tmp_path / "out.jsonl").write_text(old := '{"a": 1}\n' * 300)
    words = ("-O", "out.jsonl", "--report", ".", "-s", "CLOSESPIDER_ITEMCOUNT=10")
    with serve(small_site(300)) as root:
        result = run("hwcrawl", "harvest", root, *words, *FULL_SPEED, cwd=tmp_path)
    [site] = json.loads((tmp_path / "summary.json").read_text())["sites"]
    assert (result.returncode, site["status"]) == (0, "budget")
    assert "CLOSESPIDER_ITEMCOUNT" in site["reason"] and "out.partial.jsonl" in site["reason"]
    assert (tmp_path / "out.jsonl").read_text() == old
