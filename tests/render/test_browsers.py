"""Whole crawls of real front-end code, in real browsers."""

import re

import pytest

from tests.middlewares.wire import Reply
from tests.render.library import Library, books
from tests.render.manuals import build_mkdocs, build_sphinx

pytestmark = pytest.mark.browser
KEEP_BROWSER = {"HWCRAWL_DROP_BROWSER": False}
HTML = {"Content-Type": "text/html"}


def assert_whole(done, library):
    assert sorted(item["_url"] for item in done.items) == [
        f"{library.url}/book/{book['id']}" for book in library.books
    ]
    titles = {f"{library.url}/book/{book['id']}": book["title"] for book in library.books}
    assert all(titles[item["_url"]] in item.values() for item in done.items)
    assert done.summary["requests"] == len(library.hits)
    assert "/changed" not in library.paths


def page_loads(done):
    return int(re.search(r"'hwcrawl/render/page_loads': (\d+)", done.log)[1])


@pytest.mark.parametrize(
    ("page", "render"),
    [
        *((page, "auto") for page in ("datatables", "react", "vue", "fragments", "written")),
        *((page, "splash") for page in ("datatables", "react", "fragments", "written")),
    ],
)
def test_the_browser_is_dropped_within_ten_page_loads(library, run, page, render):
    done = run(f"{library.url}/{page}.html", render=render, settings={"LOG_LEVEL": "INFO"})
    assert_whole(done, library)
    assert "Rendering every page" not in done.log
    assert page_loads(done) <= 10


@pytest.mark.parametrize(
    ("page", "render"),
    [
        *((page, "playwright") for page in ("datatables", "react", "vue", "fragments")),
        ("fragments", "splash"),
    ],
)
def test_rendering_every_page_gets_the_same_records(library, run, page, render):
    del library.books[25:]
    assert_whole(run(f"{library.url}/{page}.html", render=render, settings=KEEP_BROWSER), library)


@pytest.mark.parametrize("build", [build_mkdocs, build_sphinx])
def test_a_search_that_runs_within_the_page(library, run, tmp_path, build):
    del library.books[14:]
    library.folders = {"/manual/": build(tmp_path / "manual", library.books), **library.folders}
    done = run(f"{library.url}/manual/")
    found = {key for item in done.items for key in re.findall(r"/manual/(\d{4})", item["_url"])}
    assert found == {str(book["id"]) for book in library.books}


def test_a_spent_budget_is_exact_and_the_run_goes_on_later(library, run):
    library.books = books(300)
    url = f"{library.url}/react.html"
    assert run(url, budget=30).summary["status"] == "budget"
    assert len(library.hits) == 30
    library.hits.clear()
    assert_whole(run(url), library)


def test_robots_txt_holds_for_the_pages_own_requests(library, run):
    library.routes["/robots.txt"] = Reply(body=b"User-agent: *\nDisallow: /api/")
    done = run(f"{library.url}/datatables.html")
    assert done.summary["status"] == "blocked"
    assert not any(path.startswith("/api/") for path in library.paths)


@pytest.mark.parametrize("render", ["playwright", "splash"])
def test_the_browser_fetches_scripts_elsewhere_but_no_media_and_no_page(library, run, render):
    other = Library({})
    other.routes["/app.js"] = Reply(
        200,
        {"Content-Type": "text/javascript"},
        b"fetch('/record/1', {method: 'DELETE'}); fetch('/logout');"
        b"setTimeout(function () { location.href = '%b/away' }, 300)" % other.url.encode(),
    )
    page = f"""<img src="/a.png"><video src="/b.mp4"></video><iframe src="{other.url}/frame"></iframe>
        <script src="{other.url}/app.js"></script>"""
    library.routes["/start"] = Reply(200, HTML, page.encode())
    done = run(f"{library.url}/start", render=render)
    other.close()
    assert f"allow={other.host}" in done.summary["reason"]
    assert other.paths == ["/robots.txt", "/app.js"]
    assert library.paths == ["/robots.txt", "/start"]
