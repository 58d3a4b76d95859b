"""Whole crawls of real front-end code, in real browsers."""

import re

import pytest
from scrapy.settings import Settings

from hwcrawl.report.extension import write_reports
from hwcrawl.sources.browser.installed import find_chromium
from tests.middlewares.wire import Reply
from tests.render.library import Library, books
from tests.render.manuals import build_mkdocs, build_sphinx
from tests.report.example import entry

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
        *((page, "auto") for page in ("datatables", "suggest", "vue", "fragments", "written")),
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
    del library.books[6:]
    library.folders = {"/manual/": build(tmp_path / "manual", library.books), **library.folders}
    done = run(f"{library.url}/manual/", limit=len(library.books) + 1)  # With the front page.
    found = [key for item in done.items for key in re.findall(r"/manual/(\d{4})", item["_url"])]
    assert sorted(found) == [str(book["id"]) for book in library.books]
    assert not [path for path in library.paths if re.search(r"/manual/\d{4}", path)]


def test_a_capped_api_on_another_host_is_split_by_the_planner(library, run):
    api = Library({}, count=200)
    done = run(f"{library.url}/capped.html?api={api.host}", settings={"LOG_LEVEL": "INFO"})
    api.close()
    assert sorted(item["Title"] for item in done.items) == sorted(b["title"] for b in api.books)
    assert done.summary["status"] == "complete"
    assert page_loads(done) <= 10


def test_a_spent_budget_is_exact_and_the_run_goes_on_later(library, run):
    library.books = books(300)
    url = f"{library.url}/react.html"
    assert run(url, budget=30).summary["status"] == "budget"
    assert len(library.hits) == 30
    library.hits.clear()
    assert_whole(run(url), library)


def test_robots_txt_holds_for_the_pages_own_requests(library, run):
    library.routes["/robots.txt"] = Reply(body=b"User-agent: *\nDisallow: /api/")
    done = run(f"{library.url}/react.html")
    assert done.summary["status"] == "blocked"
    assert not any(path.startswith("/api/") for path in library.paths)


@pytest.mark.parametrize("render", ["playwright", "splash"])
def test_the_browser_fetches_scripts_elsewhere_but_no_media_and_no_page(library, run, render):
    other = Library({})
    script = f"""fetch('/record/1', {{method: 'DELETE'}}); fetch('/logout');
        setTimeout(function () {{ location.href = '{other.url}/away' }}, 300);
        new WebSocket('ws://{other.host}/socket');"""
    other.routes["/app.js"] = Reply(200, {"Content-Type": "text/javascript"}, script.encode())
    page = f"""<img src="/a.png"><video src="/b.mp4"></video><iframe src="{other.url}/f"></iframe>
        <script src="{other.url}/app.js"></script>"""
    library.routes["/start"] = Reply(200, HTML, page.encode())
    done = run(f"{library.url}/start", render=render)
    other.close()
    assert f"allow={other.host}" in done.summary["reason"]
    assert other.paths == ["/robots.txt", "/app.js"]
    assert library.paths == ["/robots.txt", "/start"]


def test_an_expired_token_is_renewed(library, run):
    library.books = books(300)
    page = (library.folders["/"] / "react.html").read_text()
    answer = library.reply

    def reply(hit):
        token = f"t{sum(path == '/api/pages' for path in library.paths) // 25}"
        fresh = page.replace("headers: {", f'headers: {{"X-Token": "{token}", ')
        library.routes["/start"] = Reply(200, HTML, fresh.encode())
        content = answer(hit)
        return Reply(403) if hit.headers.get("X-Token", token) != token else content

    library.reply = reply
    assert_whole(run(f"{library.url}/start"), library)
    assert library.paths.count("/start") > 2


@pytest.mark.parametrize(
    ("spider", "key", "expected"),
    [
        ("forms", "method", {"GET"}),
        ("capability", "atomic_queries", {"[[]]"}),
        ("domains", "value", {"poetry", "drama", "essay"}),
        ("qprober", "categories", {"['Root']"}),
    ],
)
def test_the_other_spiders(library, run, spider, key, expected):
    text = "<title>Book</title><p>{title}, in {genre}.</p>"
    for book in library.books:
        library.routes[f"/book/{book['id']}"] = Reply(200, HTML, text.format(**book).encode())
    done = run(f"{library.url}/react.html", spider)
    assert {str(item[key]) for item in done.items} >= expected


def test_an_application_with_a_dialog_a_cookie_and_pages_of_its_own(library, run):
    del library.books[12:]
    done = run(f"{library.url}/app.html", details="true", settings={"LOG_LEVEL": "INFO"})
    assert {item["_url"]: item["Binding"] for item in done.items} == {
        f"{library.url}/app.html#/{book['genre']}/{book['id']}": f"Cloth, {book['year']}"
        for book in library.books
    }
    assert "Rendering every page" not in done.log
    assert done.summary["requests"] == len(library.hits)


def test_siphon_gets_an_applications_documents(library, run):
    del library.books[12:]
    done = run(f"{library.url}/app.html", "siphon")
    assert {item["title"] for item in done.items} == {book["title"] for book in library.books}
    assert all("Cloth" in item["text"] for item in done.items)


def test_a_grid_that_draws_only_what_is_in_sight(library, run):
    done = run(f"{library.url}/grid.html")
    assert sorted((item["Title"], item["Genre"], item["Year"]) for item in done.items) == sorted(
        (book["title"], book["genre"], str(book["year"])) for book in library.books
    )


def test_filters_in_column_headers_are_named_for_their_columns(library, run):
    url = f"{library.url}/columns.html"
    done = run(url, where="Genre=drama&Title=river", settings={"LOG_LEVEL": "INFO"})
    assert sorted(item["Title"] for item in done.items) == sorted(
        book["title"] for book in library.find("river", "drama")
    )
    assert "Rendering every page" not in done.log
    assert "/changed" not in library.paths


def test_a_count_of_pages_is_not_taken_for_the_last_pages_button(library, run):
    del library.books[25:]
    done = run(f"{library.url}/columns.html", limit=25, settings=KEEP_BROWSER)
    assert len(done.items) == 25
    assert done.summary["reason"].startswith("The results were read to their end: 25 records.")


def test_splash_sends_a_scripts_cookie(library, run):
    page = b"<script>document.cookie = 'visitor=v1'; fetch('/api/slice?_start=0&_end=1')</script>"
    library.routes["/start"] = Reply(200, HTML, page)
    run(f"{library.url}/start", render="splash")
    assert library.hits[-1].headers["Cookie"] == "visitor=v1"


def test_a_header_that_comes_twice_reaches_the_page(library, run):
    answer = library.reply

    def reply(hit):
        content = answer(hit)
        twice = {"Vary": "Origin", "vary": "Accept"}
        return content._replace(headers={**(content.headers or {}), **twice})

    library.reply = reply
    assert_whole(run(f"{library.url}/react.html"), library)


def test_a_page_that_polls_is_not_waited_for(library, run):
    poll = b"<script>(function poll() { fetch('/news?t=' + Date.now()).then(poll) })()</script>"
    page = (library.folders["/"] / "react.html").read_bytes() + poll
    library.routes["/start"] = Reply(200, HTML, page)
    assert_whole(run(f"{library.url}/start", budget=100), library)


def test_facets_and_bounds_beside_the_search_box_are_fields(library, run):
    library.books = books(200)
    done = run(f"{library.url}/facets.html", settings={"LOG_LEVEL": "INFO"})
    assert sorted(item["Title"] for item in done.items) == sorted(b["title"] for b in library.books)
    assert "Rendering every page" not in done.log


def test_a_list_with_no_form_is_scrolled(library, run):
    assert_whole(run(f"{library.url}/feed.html"), library)


def test_the_report_runs_nothing_and_fetches_nothing(library, tmp_path):
    from playwright.sync_api import sync_playwright

    text = f"<script>document.title='ran'</script><img src={library.url}/a.png>"
    write_reports(tmp_path, [entry(text)])
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium(Settings())).new_page()
        page.goto((tmp_path / "report.html").as_uri())
        assert page.title() == "hwcrawl report"
        assert text in page.inner_text("header")
        assert page.locator("svg .run").bounding_box()["width"] > 300
    assert library.hits == []
