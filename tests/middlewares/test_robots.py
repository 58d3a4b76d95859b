import pytest

from hwcrawl.site import Site
from tests.middlewares.wire import Reply, crawl, pages, redirect

RULES = Reply(body=b"User-agent: *\nDisallow: /\n\nUser-agent: hwcrawl\nDisallow: /private\n")


def test_our_own_group_is_obeyed_after_a_redirect(serve):
    home = serve({"/robots.txt": redirect("/rules.txt"), "/rules.txt": RULES})
    run = crawl(pages(Site(home.url, 99), "/private/1", "/open"))
    assert set(run.outcomes) == {"RobotsRefused", 200}
    assert home.paths == ["/robots.txt", "/rules.txt", "/open"]


@pytest.mark.parametrize(
    "reply", [Reply(403, body=RULES.body), redirect("/login"), redirect("/robots.txt")]
)
def test_no_file_allows_everything(serve, reply):
    home = serve({"/robots.txt": reply})
    assert crawl(pages(Site(home.url, 99), "/private")).outcomes == [200]


def test_a_server_error_allows_nothing(serve):
    home = serve({"/robots.txt": Reply(500)})
    run = crawl(pages(Site(home.url, 99), "/a", "/b"))
    assert run.outcomes == ["RobotsUnavailable"] * 2
    assert home.paths == ["/robots.txt"] * 4


def test_rules_on_another_host_are_read_once_it_is_allowed(serve):
    other = serve({"/robots.txt": RULES})
    home = serve({"/robots.txt": redirect(other.url + "/robots.txt")})
    assert crawl(pages(Site(home.url, 99), "/private")).outcomes == ["OffSite"]
    assert other.hits == []
    assert crawl(pages(Site(home.url, 99, [other.host]), "/private")).outcomes == ["RobotsRefused"]


def test_crawl_delay_holds_even_at_full_speed(serve):
    home = serve({"/robots.txt": Reply(body=b"User-agent: *\nCrawl-delay: 0.3\n")})
    crawl(pages(Site(home.url, 99), "/a", "/b", "/c"), CONCURRENT_REQUESTS_PER_DOMAIN=1)
    assert len(home.gaps) == 3
    assert min(home.gaps) >= 0.3
