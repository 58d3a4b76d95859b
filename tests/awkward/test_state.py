"""The state folder and the cache."""

import gzip
import sqlite3
from contextlib import closing

import pytest
from scrapy import Request

from hwcrawl.middlewares.cache import meaning_of
from hwcrawl.store.ledger import Ledger
from tests.awkward.court import Court
from tests.awkward.test_caps import Keyless
from tests.crawl.harness import crawl
from tests.middlewares import wire

HTML = {"Content-Type": "text/html"}


@pytest.mark.parametrize(("idle", "resumes"), [("-29 days", True), ("-31 days", False)])
def test_an_unfinished_run_is_resumed_for_a_month(tmp_path, idle, resumes):
    crawl(Court(count=37), tmp_path, budget=4)
    with closing(sqlite3.connect(next(tmp_path.glob("*/*/ledger.sqlite")))) as database, database:
        database.execute("UPDATE pages SET fetched_at = datetime('now', ?) || '+00:00'", [idle])
    crawl(site := Court(count=37), tmp_path, budget=1)
    assert bool(site.visits[0].fields) is resumes


def test_a_long_listing_of_twins_reads_each_earlier_page_once(tmp_path, monkeypatch):
    looked_up, ids = [], Ledger.ids
    monkeypatch.setattr(Ledger, "ids", lambda *given: looked_up.append(1) or ids(*given))
    assert len(crawl(Keyless(count=403), tmp_path).items) == 403
    # Each of the 41 pages once for its twins and once for the recheck; pairs would be 820.
    assert len(looked_up) < 3 * 41


def post(body, url="http://a.test/s"):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    return meaning_of(Request(url, method="POST", body=body, headers=headers))


def test_a_cache_key_is_what_the_request_asks():
    usual = post("q=a&n=1&csrfmiddlewaretoken=x")
    assert usual == post(
        "csrfmiddlewaretoken=y&n=1&PHPSESSID=7&q=a", "http://a.test/s;jsessionid=9"
    )
    others = "q=b&n=1", "q=a", "q=a&n=1&__VIEWSTATE=2", "q=a&n=1&token=bronze", "q=%E9&n=1"
    assert len({usual, post("q=%E8&n=1"), *map(post, others)}) == 7


def test_another_project_caches_answers_and_nothing_else(tmp_path):
    packed = wire.Reply(200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(b"<p>Rows"))
    routes = {
        "/moved": wire.redirect("/packed"),
        "/packed": packed,
        "/error": wire.Reply(500),
        "/blocked": wire.Reply(200, HTML, b"<h1>Access denied</h1>"),
        "/form": wire.Reply(200, HTML, b"<form><input type=hidden name=csrf value=1></form>"),
    }

    def fetch(token, **settings):
        server.hits.clear()
        paths = ["/moved", "/error", "/blocked", "/form", f"/list?q=a&csrf={token}"]
        run = wire.crawl(
            [(None, server.url + path) for path in paths],
            project=False,
            ADDONS={"hwcrawl.addon.Addon": 0},
            HWCRAWL_CACHE=str(tmp_path),
            ROBOTSTXT_OBEY=False,
            RETRY_TIMES=0,
            **settings,
        )
        assert f"{server.url}/packed" in {end.url for end in run.ends}
        return sorted(server.paths)

    with closing(wire.Server(routes)) as server:
        assert len(fetch(1)) == 6
        assert fetch(2) == ["/blocked", "/error", "/form"]
        assert len(fetch(3, HWCRAWL_CACHE_MAX_AGE=0)) == 6
    with closing(Ledger(tmp_path / "cache.sqlite")) as ledger:
        assert ledger.page(meaning_of(Request(f"{server.url}/moved"))).response.body == b"<p>Rows"
