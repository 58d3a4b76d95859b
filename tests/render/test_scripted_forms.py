"""Plain forms whose pager or controls need a script."""

import pytest

from hwcrawl.outcome import Status
from tests.crawl.harness import crawl
from tests.middlewares.wire import Hit
from tests.render import registers

NO_BROWSER = {"HWCRAWL_CHROMIUM": "none-such"}


@pytest.fixture
def site(request):
    server = request.param()
    yield server
    server.close()


def assert_whole(done, site):
    assert sorted(item["Code"] for item in done.items) == [f"B{book['id']}" for book in site.books]


@pytest.mark.browser
@pytest.mark.parametrize(
    ("site", "stays_in_browser"),
    [
        (registers.LoadMore, False),
        (registers.RenamedLoadMore, True),
        (registers.WrittenPager, False),
        (registers.Callbacks, True),
        (registers.InertButton, False),
        (registers.CopiedDates, False),
        (registers.DrawnMenu, False),
    ],
    indirect=["site"],
)
def test_every_record_is_got(site, run, stays_in_browser):
    done = run(site.url, settings={"LOG_LEVEL": "INFO"})
    assert_whole(done, site)
    assert ("Rendering every page" in done.log) is stays_in_browser
    assert done.summary["status"] == "complete"


@pytest.mark.browser
@pytest.mark.parametrize("site", [registers.LoadMore], indirect=True)
def test_a_run_without_a_browser_is_not_reused_once_there_is_one(site, run):
    without = run(site.url, settings=NO_BROWSER)
    assert without.summary["status"] == "exhausted"
    assert "pip install 'hwcrawl[playwright]'" in without.summary["reason"]
    done = run(site.url)
    assert_whole(done, site)
    assert done.summary["status"] == "complete"


def test_a_dead_pager_keeps_a_run_from_being_complete(tmp_path):
    register = registers.LoadMore(count=25)
    register.close()

    def app(environ, start):
        reply = register.reply(Hit(f"{environ['PATH_INFO']}?{environ['QUERY_STRING']}", 0, {}, b""))
        start(f"{reply.status} -", [])
        return [reply.body]

    summary = crawl(app, tmp_path, "/").summary
    assert summary.status is Status.EXHAUSTED
    assert "through a script" in summary.reason
