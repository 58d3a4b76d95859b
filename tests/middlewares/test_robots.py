import pytest
from scrapy.resolver import CachingHostnameResolver
from twisted.internet.address import IPv4Address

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


def test_a_redirect_to_another_host_is_followed_for_the_rules_alone(serve):
    other = serve({"/robots.txt": RULES})
    home = serve({"/robots.txt": redirect(other.url + "/robots.txt")})
    site = Site(home.url, 99, headers={"X-Key": "secret"})
    run = crawl([*pages(site, "/private", "/open"), (site, other.url + "/open")])
    assert set(run.outcomes) == {"RobotsRefused", 200, "OffSite"}
    assert other.paths == ["/robots.txt"]
    assert "secret" not in str(other.hits)


class OneName(CachingHostnameResolver):
    """Asks no name server: `inner.test` is this machine, as is its literal address."""

    def resolveHostName(self, receiver, name, portNumber=0, *args, **kwargs):
        receiver.resolutionBegan(None)
        if name in ("inner.test", "127.0.0.1"):
            receiver.addressResolved(IPv4Address("TCP", "127.0.0.1", portNumber))
        receiver.resolutionComplete()


def test_a_public_sites_rules_are_not_sought_on_a_private_network(serve):
    proxy = serve({"http://site.test/robots.txt": redirect("http://inner.test/robots.txt")})
    environ = {"http_proxy": proxy.url, "no_proxy": ""}
    asks = pages(Site("http://site.test", 99), "/a")
    assert crawl(asks, environ=environ, TWISTED_DNS_RESOLVER=OneName).outcomes == ["OffSite"]
    assert proxy.paths == ["http://site.test/robots.txt"]


def test_our_group_and_the_users_both_bind_whatever_the_user_agent(serve):
    theirs = b"\nUser-agent: CityNewsDesk\nDisallow: /desk\n"
    both = serve({"/robots.txt": Reply(body=RULES.body + theirs)})
    ours = serve({"/robots.txt": RULES})
    permit = serve({"/robots.txt": Reply(body=b"User-agent: *\nDisallow: /\n" + theirs)})
    sites = [Site(server.url, 99) for server in (both, ours, permit)]
    asks = [ask for site in sites for ask in pages(site, "/private", "/desk", "/open")]
    crawl(asks, USER_AGENT="CityNewsDesk/1.0")
    assert both.paths[1:] == ["/open"]
    assert set(ours.paths[1:]) == {"/desk", "/open"}
    assert set(permit.paths[1:]) == {"/private", "/open"}


def test_crawl_delay_holds_even_at_full_speed(serve):
    home = serve({"/robots.txt": Reply(body=b"User-agent: *\nCrawl-delay: 0.3\n")})
    crawl(pages(Site(home.url, 99), "/a", "/b", "/c"), CONCURRENT_REQUESTS_PER_DOMAIN=1)
    assert len(home.gaps) == 3
    assert min(home.gaps) >= 0.3
