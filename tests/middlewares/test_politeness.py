import gzip
import socket

import pytest

from hwcrawl.site import Site
from tests.middlewares.wire import RESET, Reply, crawl, pages, redirect

ONE_AT_A_TIME = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}


def test_the_defaults_are_a_second_apart_and_honest(serve):
    home = serve()
    crawl(pages(Site(home.url, 99), "/a", "/b"), base={})
    assert home.paths == ["/robots.txt", "/a", "/b"]
    assert min(home.gaps) >= 1
    assert home.hits[-1].headers["User-Agent"].startswith("hwcrawl/")


@pytest.mark.parametrize("budget", [1, 4, 9])
def test_the_budget_counts_all_that_the_server_sees(serve, budget):
    home = serve({"/0": redirect("/1"), "/2": Reply(500), "/3": RESET})
    run = crawl(pages(Site(home.url, budget), *(f"/{n}" for n in range(8))))
    assert len(home.hits) == budget == run.requests[0]
    assert len(run.ends) == 8
    assert "BudgetSpent" in run.outcomes


@pytest.mark.parametrize("stop", ["site", "engine"])
def test_queued_requests_are_dropped_unsent_on_stopping(serve, stop):
    home = serve()
    run = crawl(pages(Site(home.url, 99), "/a", "/b", "/c"), stop=stop, DOWNLOAD_DELAY=0.3)
    assert run.outcomes == [200, "Stopped", "Stopped"]
    assert home.paths == ["/robots.txt", "/a"]


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_pauses_its_whole_host_and_no_other(serve, status):
    paused = serve({"/0": [Reply(status, {"Retry-After": "1"}), Reply()]})
    other = serve()
    paths = [f"/{n}" for n in range(20)]
    asks = pages(Site(paused.url, 99), *paths) + pages(Site(other.url, 99), "/a", "/b")
    assert crawl(asks, **ONE_AT_A_TIME).outcomes == [200] * 22
    assert paused.gaps[1] >= 1
    assert other.hits[-1].time < paused.hits[2].time


def test_a_pause_past_the_limit_blocks_the_run(serve):
    home = serve({"/a": Reply(503, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})})
    run = crawl(pages(Site(home.url, 99), "/a", "/b"), **ONE_AT_A_TIME)
    assert run.outcomes == ["Throttled"] * 2
    assert home.paths == ["/robots.txt", "/a"]


def test_a_lasting_429_blocks_the_run(serve):
    home = serve({"/a": Reply(429, {"Retry-After": "0"})})
    assert crawl(pages(Site(home.url, 99), "/a"), RETRY_TIMES=1).outcomes == ["Throttled"]


def test_passing_faults_are_retried_ever_more_slowly(serve):
    cut = Reply(200, {"Content-Length": 99, "Connection": "close"})
    home = serve({"/a": [RESET, cut, Reply(502), Reply(seconds=2), Reply()]})
    run = crawl(pages(Site(home.url, 99), "/a"), DOWNLOAD_TIMEOUT=0.5)
    assert run.outcomes == [200]
    assert run.requests == [len(home.hits)] == [6]
    assert all(gap >= least for gap, least in zip(home.gaps[1:], (0.1, 0.2, 0.4, 0.8), strict=True))


def test_a_large_body_is_refused_at_once_even_if_compressed(serve):
    bomb = Reply(200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(500_000)))
    home = serve({"/big": Reply(body=bytes(20_000)), "/bomb": bomb})
    run = crawl(pages(Site(home.url, 99), "/big", "/bomb"), DOWNLOAD_MAXSIZE=10_000)
    assert ["too large" in end.message for end in run.ends] == [True, True]
    assert len(home.hits) == 3


def test_a_dead_host_is_not_taken_for_a_robots_refusal(serve):
    silent = serve({"/robots.txt": Reply(seconds=2)})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        refusing = Site(f"http://127.0.0.1:{closed.getsockname()[1]}", 99)
        asks = pages(refusing, "/a", "/b") + pages(Site(silent.url, 99), "/a")
        run = crawl(asks, HWCRAWL_ROBOTS_TIMEOUT=0.3)
    assert run.outcomes == ["Unreachable"] * 3
    assert run.requests == [2, 2]
    for end in run.ends:
        assert ("in time" if end.url == f"{silent.url}/a" else "was refused") in end.message


def test_a_long_pause_outlasts_the_run(serve, tmp_path):
    home = serve({"/a": [Reply(429, {"Retry-After": "3600"}), Reply()]})
    asks = pages(Site(home.url, 99, folder=tmp_path), "/a")
    assert crawl(asks).outcomes == ["Throttled"]
    again = crawl(asks)
    assert (again.outcomes, again.requests) == (["Throttled"], [0])
    assert home.paths == ["/robots.txt", "/a"]


def test_each_long_wait_is_explained(serve):
    slow = Reply(body=b"User-agent: *\nCrawl-delay: 40")
    causes = {
        serve({"/a": Reply(503, {"Retry-After": "100"})}): "asks",
        serve({"/robots.txt": slow}): "its robots.txt asks",
        serve({"/a": Reply(seconds=3)}): "in time",
    }
    asks = [ask for server in causes for ask in pages(Site(server.url, 99), "/a")]
    run = crawl(asks, CLOSESPIDER_TIMEOUT=1.5, DOWNLOAD_TIMEOUT=0.3)
    for server, cause in causes.items():
        assert any(server.host in line and cause in line for line in run.warnings)


def test_a_long_back_off_is_explained(serve):
    home = serve({"/a": Reply(500)})
    asks = pages(Site(home.url, 99), "/a")
    run = crawl(asks, CLOSESPIDER_TIMEOUT=1, DOWNLOAD_DELAY=6, ROBOTSTXT_OBEY=False)
    assert run.warnings == [f"Waiting 12 s, since requests to {home.host} have failed."]


def test_a_proxys_407_is_not_the_sites_login(serve):
    proxy = serve(dict.fromkeys(["http://a.test/robots.txt", "b.test:443"], Reply(407)))
    environ = {"http_proxy": proxy.url, "https_proxy": proxy.url, "no_proxy": ""}
    asks = pages(Site("http://a.test", 99), "/") + pages(Site("https://b.test", 99), "/")
    run = crawl(asks, environ=environ)
    assert (run.outcomes, run.requests) == (["ProxyLoginNeeded"] * 2, [1, 1])


def test_an_ipv6_address_is_reached_with_its_cookies(serve):
    try:
        home = serve({"/a": Reply(302, {"Location": "/b", "Set-Cookie": "id=1"})}, ipv6=True)
    except OSError:
        pytest.skip("this machine has no IPv6")
    assert crawl(pages(Site(home.url, 99), "/a")).outcomes == [200]
    assert (home.hits[-1].headers["Host"], home.hits[-1].headers["Cookie"]) == (home.host, "id=1")


def test_an_ended_sites_connection_is_closed_when_another_site_needs_one(serve):
    first = serve()
    second = serve({"/robots.txt": Reply(404, seconds=0.5), "/a": Reply(seconds=0.5)})
    crawl(pages(Site(first.url, 99), "/a") + pages(Site(second.url, 99), "/a"), stop="site")
    assert first.hits[-1].time < first.closed_at < second.hits[-1].time + 0.5


def test_the_daily_quota_is_kept_across_runs(serve, tmp_path):
    home = serve()
    asks = pages(Site(home.url, 99), "/a", "/b")
    settings = {"HWCRAWL_DAILY_QUOTA": 5, "HWCRAWL_QUOTA_FILE": tmp_path / "quota"}
    assert crawl(asks, **settings).outcomes == [200, 200]
    assert set(crawl(asks, **settings).outcomes) == {200, "QuotaSpent"}
    assert len(home.hits) == 5


def test_a_proxy_sees_the_site_alone_and_www_shares_its_pace(serve):
    proxy = serve({"http://site.test/a": Reply(200, {"Set-Cookie": "a=1; Domain=site.test"})})
    site = Site("http://site.test", 99)
    environ = {"http_proxy": proxy.url, "https_proxy": proxy.url, "no_proxy": ""}
    asks = [(site, "http://site.test/a"), (site, "http://www.site.test/b")]
    run = crawl(asks, environ=environ, DOWNLOAD_DELAY=0.2, **ONE_AT_A_TIME)
    assert run.outcomes == [200, 200]
    assert run.requests == [len(proxy.hits)] == [4]
    assert min(proxy.gaps) >= 0.2


def test_a_hundred_sites_do_not_wait_for_each_other(serve):
    servers = [serve() for _ in range(100)]
    paused = servers[0]
    paused.routes["/0"] = Reply(429, {"Retry-After": "600"})
    asks = [ask for server in servers for ask in pages(Site(server.url, 99), "/0", "/1")]
    asks[:0] = pages(asks[0][0], *["/0"] * 50)
    run = crawl(asks, CLOSESPIDER_PAGECOUNT=1 + 99 * 3, CLOSESPIDER_TIMEOUT=60, **ONE_AT_A_TIME)
    assert run.outcomes.count(200) == 99 * 2
    assert paused.paths == ["/robots.txt", "/0"]


def test_the_addon_serves_another_project_and_yields_to_its_settings(serve, tmp_path):
    rules = Reply(body=b"User-agent: *\nDisallow: /no\nCrawl-delay: 0.2")
    home = serve({"/robots.txt": rules})
    (file := tmp_path / "page.txt").write_text("theirs")
    asks = [(None, url) for url in (home.url + "/no", home.url + "/a", file.as_uri(), "data:,a")]
    asks.append((Site(home.url, 99), tmp_path.as_uri()))
    addons = {"hwcrawl.addon.Addon": 0}
    run = crawl(asks, project=False, ADDONS=addons, USER_AGENT="theirs", **ONE_AT_A_TIME)
    assert sorted(run.outcomes, key=str) == [200, 200, 200, "OffSite", "RobotsRefused"]
    assert home.gaps[0] >= 0.2
    assert home.hits[-1].headers["User-Agent"] == "theirs"


def test_no_request_is_lost_on_a_connection_that_an_old_server_will_close(serve):
    home = serve(dict.fromkeys(["/robots.txt", "/a", "/b", "/c"], Reply(lingers=0.5)))
    run = crawl(pages(Site(home.url, 99), "/a", "/b", "/c"), **ONE_AT_A_TIME)
    assert (run.outcomes, run.requests[0]) == ([200] * 3, len(home.hits))
