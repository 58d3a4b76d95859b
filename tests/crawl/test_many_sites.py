"""Whole crawls of many sites in one process, and of a spider that another project subclasses."""

import json
import socket
import threading
from contextlib import ExitStack

import pytest

from hwcrawl.sandbox.site import serve
from tests.cli.commands import FULL_SPEED, run
from tests.crawl.registers import numbers, register

pytestmark = pytest.mark.deployed


def endings_of(folder, urls, *settings):
    (folder / "sites.txt").write_text("\n".join(urls))
    words = ["--urls", "sites.txt", "-O", "out.jsonl", "--report", "report", *FULL_SPEED]
    run("hwcrawl", "harvest", *words, *settings, cwd=folder)
    sites = json.loads((folder / "report/summary.json").read_text())["sites"]
    return {site["url"]: (site["status"], site["items"]) for site in sites}


def test_a_dead_or_stalled_site_holds_up_no_other(tmp_path):
    others_done, stalled_site = threading.Event(), register(12)

    def stalled(environ, start_response):
        if environ["PATH_INFO"] == "/search":
            assert others_done.wait(200)
        return stalled_site(environ, start_response)

    def last(environ, start_response):
        others_done.set()
        return sites[-1](environ, start_response)

    sites = [register(12 + n) for n in range(4)]
    with ExitStack() as stack:
        closed = stack.enter_context(socket.socket())
        closed.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        slow, *rest = (stack.enter_context(serve(app)) for app in (stalled, *sites[:-1], last))
        # With two at a time, the last site starts only when all but the stalled one have ended.
        endings = endings_of(tmp_path, [slow, dead, *rest], "-s", "HWCRAWL_CONCURRENT_SITES=2")
    assert endings.pop(dead)[0] in ("blocked", "failed")
    assert endings == {slow: ("complete", 12)} | {
        url: ("complete", 12 + n) for n, url in enumerate(rest)
    }


SETTINGS = """
SPIDER_MODULES = ["theirs"]
ADDONS = {"hwcrawl.addon.Addon": 0}
ITEM_PIPELINES = {"theirs.Stamp": 300}
"""
SPIDER = """
from hwcrawl.spiders.harvest import HarvestSpider

class Vessels(HarvestSpider):
    name = "vessels"

class Stamp:
    def process_item(self, item):
        return item | {"stamp": item["Record"][-1]}
"""


def test_another_project_subclasses_a_spider_and_adds_a_pipeline(tmp_path):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = their_settings\n")
    (tmp_path / "their_settings.py").write_text(SETTINGS)
    (tmp_path / "theirs.py").write_text(SPIDER)
    site = register(70)
    with serve(site) as root:
        words = ["crawl", "vessels", "-a", f"url={root}", "-O", "out.jsonl", *FULL_SPEED]
        result = run("scrapy", *words, cwd=tmp_path)
    assert "'hwcrawl/status': 'complete'" in result.stderr
    assert "ERROR" not in result.stderr
    items = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert sorted((i["Record"], i["stamp"]) for i in items) == [(n, n[-1]) for n in numbers(site)]
    assert not site.unsafe_visits
