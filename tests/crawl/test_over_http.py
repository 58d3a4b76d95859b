"""The installed commands against a real socket, stopped as users stop them."""

import csv
import json
import signal
import subprocess
import threading
from urllib.parse import unquote

import pytest

from hwcrawl.sandbox.site import serve
from tests.cli.commands import BIN, ENVIRONMENT, FULL_SPEED, run
from tests.crawl.registers import numbers, register

pytestmark = pytest.mark.deployed


def records(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return sorted(row["Record"] for row in csv.DictReader(file))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_goes_on_after_a_signal(tmp_path, how):
    site, midway, signalled = register(300), threading.Event(), threading.Event()

    def app(environ, start_response):
        if len(site.visits) == 30:
            midway.set()
            signalled.wait(60)
        return site(environ, start_response)

    with serve(app) as root:
        words = ["harvest", root, "-O", "out.csv", "--report", "report", *FULL_SPEED]
        with subprocess.Popen([BIN / "hwcrawl", *words], cwd=tmp_path, env=ENVIRONMENT) as first:
            assert midway.wait(120)
            first.send_signal(how)
            signalled.set()
        assert first.returncode != 0
        assert run("hwcrawl", *words, cwd=tmp_path).returncode == 0
    assert records(tmp_path / "out.csv") == numbers(site)
    searches = [repr(visit) for visit in site.visits if visit.path == "/search"]
    # The one in flight, a new kind of empty reply, and the page that is rechecked at the end.
    assert len(searches) - len(set(searches)) <= 3
    (summary,) = json.loads((tmp_path / "report/summary.json").read_text())["sites"]
    assert (summary["status"], summary["items"]) == ("complete", 300)


def test_items_that_wait_for_the_end_are_written_after_ctrl_c(tmp_path):
    site, midway = register(900), threading.Event()

    def app(environ, start_response):
        if len(site.visits) == 30:
            midway.set()
        return site(environ, start_response)

    with serve(app) as root:
        words = ["domains", root, "-O", "out.json", *FULL_SPEED, "-s", "DOWNLOAD_DELAY=0.05"]
        with subprocess.Popen([BIN / "hwcrawl", *words], cwd=tmp_path, env=ENVIRONMENT) as crawler:
            assert midway.wait(120)
            crawler.send_signal(signal.SIGINT)
    values = [(i["attribute"], i["value"]) for i in json.loads((tmp_path / "out.json").read_text())]
    assert (crawler.returncode, len(set(values))) == (130, len(values)) and values


def test_each_address_in_a_file_has_its_own_ending(tmp_path):
    with serve(register(25)) as first, serve(register(35)) as second:
        urls = [first, f"{second}nowhere", second]
        (tmp_path / "sites.txt").write_text("\r\n".join(["# registers", *urls]), "utf-8-sig")
        words = ["--urls", "sites.txt", "-O", "out.jsonl", "--report", "report", *FULL_SPEED]
        result = run("hwcrawl", "harvest", *words, cwd=tmp_path)
    sites = json.loads((tmp_path / "report/summary.json").read_text())["sites"]
    endings = {site["url"]: (site["status"], site["items"]) for site in sites}
    assert [endings[url] for url in urls] == [("complete", 25), ("failed", 0), ("complete", 35)]
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 60
    assert result.returncode == 1


def test_a_probe_that_breaks_the_site_is_not_sent_again_and_again(tmp_path):
    site, broken = register(127, atoms=[("name",)], cap=None), []

    def app(environ, start_response):
        if "name=*" not in unquote(environ["QUERY_STRING"]):
            return site(environ, start_response)
        broken.append(environ["QUERY_STRING"])
        start_response("500 Internal Server Error", [])
        return [b""]

    with serve(app) as root:
        run("hwcrawl", "harvest", root, "--limit", "10", *FULL_SPEED, cwd=tmp_path)
    assert len(broken) == 2
