import pytest

from hwcrawl.outcome import UsageError
from hwcrawl.site import Site
from tests.middlewares.wire import Reply, crawl, pages, redirect


@pytest.mark.parametrize(
    ("url", "inside"),
    [
        ("https://www.EXAMPLE.org/a", True),
        ("http://example.org:80/", True),
        ("https://example.org:443/", True),
        ("https://cdn.test:8443/x", True),
        ("http://xn--bcher-kva.test/", True),
        ("https://cdn.test/x", False),
        ("http://example.org:8080/", False),
        ("http://sub.example.org/", False),
        ("http://example.org.other.test/", False),
        ("http://example.org@other.test/", False),
        ("ftp://example.org/", False),
        ("file:///data.txt", False),
        ("http://example.org:port/", False),
        ("http://[", False),
    ],
)
def test_what_is_on_the_site(url, inside):
    site = Site("http://example.org/search", 1, allow=["cdn.test:8443", "bücher.test"])
    assert site.contains(url) is inside


@pytest.mark.parametrize(("url", "allow"), [("example.org", []), ("http://a.test", ["b.test:x"])])
def test_a_bad_address_is_refused(url, allow):
    with pytest.raises(UsageError):
        Site(url, 1, allow)


def test_a_password_in_the_address_becomes_a_header_for_https_only():
    site = Site("https://ann:s%40fe@example.org/a", 1)
    assert site.url == "https://example.org/a"
    assert site.headers_for("https://www.example.org/") == {"Authorization": "Basic YW5uOnNAZmU="}
    assert site.headers_for("http://example.org/") == {}


def test_nothing_leaves_the_site(serve, tmp_path):
    other = serve()
    refresh = f'<meta http-equiv="refresh" content="0;url={other.url}/c">'.encode()
    home = serve(
        {"/a": redirect(other.url), "/c": Reply(200, {"Content-Type": "text/html"}, refresh)}
    )
    site = Site(home.url, 99)
    run = crawl([*pages(site, "/a", "/c"), (site, other.url + "/b"), (site, tmp_path.as_uri())])
    assert run.outcomes == ["OffSite"] * 4
    assert sum(f"allow={other.host}" in end.message for end in run.ends) == 3
    assert other.hits == []


def test_a_redirect_to_a_logout_is_not_followed_but_one_to_a_slash_is(serve):
    home = serve({"/a": redirect("/logout"), "/edit": redirect("/edit/")})
    run = crawl(pages(Site(home.url, 99), "/a", "/edit"))
    assert set(run.outcomes) == {"UnsafeRedirect", 200}
    assert "/logout" not in home.paths


def test_the_users_headers_reach_their_site_alone(serve):
    other = serve()
    home = serve({"/a": Reply(302, {"Location": "/b", "Set-Cookie": "old=new"})})
    home.routes["/b"] = redirect(other.url + "/c")
    headers = {"X-Key": "secret", "Cookie": "id=secret; old=stale"}
    run = crawl(pages(Site(home.url, 99, [other.host], headers), "/a"))
    assert run.outcomes == [200]
    assert home.hits[-1].headers["X-Key"] == "secret"
    assert home.hits[-1].headers["Cookie"] == "id=secret; old=new"
    assert other.paths == ["/robots.txt", "/c"]
    assert "secret" not in str(other.hits) + str(run)


def test_every_request_ends_in_its_callback_or_errback(serve):
    home = serve({"/gone": Reply(404), "/loop": redirect("/loop")})
    run = crawl(pages(Site(home.url, 99), "/a", "/a", "/" + "x" * 5000, "/gone", "/loop"))
    assert run.outcomes.count(200) == 3
    assert 404 in run.outcomes
    assert any("redirects" in end.message for end in run.ends)
    assert home.paths.count("/loop") == 11
