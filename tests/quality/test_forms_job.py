import pytest
from hwcrawl.spiders.forms import Forms

from tests.crawl.harness import ROOT, crawl
from tests.quality.sites import CATALOGUE, CONTACT, LOGIN, Site, box, links


def explore(site, state, **given):
    return crawl(site, state, "/", job=Forms, **given)


def town():
    return Site(
        {
            "/": box() + links("/about", "/contact", "/members", "/logout", "/gone", "/a.pdf"),
            "/about": "<p>Founded long ago.</p>" + links("/books", "/old", "//elsewhere.test/"),
            "/old": ("to", "/about"),
            "/contact": CONTACT + '<a href="/item/7"><img></a><a href="/item/7">Delete</a>',
            "/members": LOGIN,
            "/books": box() + CATALOGUE + links("/books?sort=title", "/news"),
            "/news": box(),
        }
    )


def test_a_small_site_is_read_whole_and_its_forms_are_ranked(tmp_path):
    site = town()
    outcome = explore(site, tmp_path)
    catalogue, header = outcome.items
    assert catalogue == {
        "url": f"{ROOT}/books",
        "action": f"{ROOT}/results",
        "method": "GET",
        "fields": ["title", "author"],
        "cost": 4,
        "efficiency": 0.25,
        "rank": 1,
        "_source": f"{ROOT}/",
    }
    assert (header["url"], header["fields"], header["cost"]) == (f"{ROOT}/", ["q"], 2)
    assert header["rank"] == 2
    assert 0 < header["efficiency"] < 0.25
    assert outcome.summary.status == "complete"
    assert "6 pages: 5 with a form, 3 with a query form, 2 with one not" in outcome.summary.reason
    grades = outcome.pipelines.quality.grades
    assert grades == {"quality": 2, "repeat": 1, "no_query_form": 2, "no_form": 1}
    assert not {"/logout", "/item/7", "/a.pdf", "/books?sort=title"} & set(site.visits)


@pytest.mark.parametrize("action", ["/find", "find", "", "?go=1", "../../find"])
def test_a_header_box_on_500_pages_is_one_form(tmp_path, action):
    pages = [f"/ward{chr(97 + n % 7)}/street/{n}" for n in range(500)]
    site = Site(lambda address: box(action) + links(*pages[: 500 if address == "/" else 0]))
    outcome = explore(site, tmp_path, patience=20)
    assert len(outcome.items) == 1
    assert len(site.visits) == 21
    assert outcome.summary.status == "exhausted"
    assert "went unread" in outcome.summary.missing[0].reason


def test_traps_and_records_do_not_keep_the_crawl_from_a_form(tmp_path):
    def page(address):
        if address.startswith("/calendar"):
            month = int(address.partition("=")[2])
            return links(f"/calendar?month={month + 1}", f"/calendar?month={month - 1}")
        return {
            "/": links("/calendar?month=500", *(f"/item/{n}" for n in range(300)), "/zoo"),
            "/zoo": links("/zoo/animals"),
            "/zoo/animals": CATALOGUE,
        }.get(address, "<p>An item.</p>")

    site = Site(page)
    outcome = explore(site, tmp_path)
    assert outcome.column("url") == [f"{ROOT}/zoo/animals"]
    assert site.visits.index("/zoo/animals") < 10
    assert len(site.visits) == 3 + 2 * 25
    assert {gap.query for gap in outcome.summary.missing} == {"/calendar?month=*", "/item/*"}


def test_a_link_that_says_search_goes_first(tmp_path):
    site = Site({"/": links("/a", "/b", "/c") + '<a href="/d">Suche</a>', "/d": CATALOGUE})
    explore(site, tmp_path)
    assert site.visits[:2] == ["/", "/d"]


def test_the_page_behind_a_header_box_is_opened_with_no_query(tmp_path):
    site = Site(lambda address: CATALOGUE if address.startswith("/find") else box())
    assert len(explore(site, tmp_path).items) == 2
    assert not any("q=" in visit for visit in site.visits)


def test_a_form_that_grows_to_show_a_search_is_still_one_form(tmp_path):
    def page(address):
        name, _, value = address.partition("?")[2].partition("=")
        row = f'<input name="{name}" value="{value}">' if name else ""
        return CATALOGUE.replace("<button>", f"{row}<button>") + links("/results?shelf=top")

    assert len(explore(Site(page), tmp_path).items) == 1


def test_a_form_with_a_new_action_on_every_page_does_not_keep_the_crawl_going(tmp_path):
    def page(address):
        return CATALOGUE.replace("/results", f"{address}/results") + links(f"/{address[1:]}x")

    site = Site(page)
    explore(site, tmp_path, patience=8)
    assert len(site.visits) == 9


def test_small_budgets_add_up_to_the_same_answer(tmp_path):
    whole, site = explore(town(), tmp_path / "whole"), town()
    runs = [explore(site, tmp_path, budget=3) for _ in range(5)]
    assert runs[0].summary.status == "budget"
    assert runs[0].column("fields") == [["q"]]
    assert (runs[-1].summary.status, runs[-1].items) == ("complete", whole.items)
    assert site.visits.count("/gone") == site.visits.count("/books") == 1


def test_a_page_that_failed_is_missing_until_a_later_run_gets_it(tmp_path):
    pages = {"/": box() + links("/books"), "/books": 503}
    first = explore(Site(pages), tmp_path).summary
    assert (first.status, first.missing[0].query) == ("exhausted", f"{ROOT}/books")
    second = explore(Site(pages | {"/books": CATALOGUE}), tmp_path)
    assert (second.summary.status, len(second.items)) == ("complete", 2)


def test_a_form_that_needs_a_script_keeps_the_run_from_being_complete(tmp_path):
    scripted = "<form><input type=text placeholder=Search><button>Search</button></form>"
    summary = explore(Site({"/": CATALOGUE + links("/app"), "/app": scripted}), tmp_path).summary
    assert (summary.status, summary.missing[0].query) == ("exhausted", f"{ROOT}/app")


@pytest.mark.parametrize(
    ("page", "status", "words"),
    [
        ({"/": CONTACT}.get, "failed", "no query form"),
        ({"/": LOGIN}.get, "blocked", "login"),
        ({}.get, "failed", "HTTP 404"),
        (lambda a: links(*map("/{}".format, range(99))) if a == "/" else 403, "blocked", "a row"),
    ],
)
def test_a_site_that_gives_nothing_says_why(tmp_path, page, status, words):
    summary = explore(Site(page), tmp_path).summary
    assert summary.status == status
    assert words in summary.reason


def test_a_link_that_gives_no_reason_to_follow_it_keeps_the_run_from_being_complete(tmp_path):
    site = Site({"/": CATALOGUE + '<a href="/x/1">Datuak berrezarri</a>'})
    summary = explore(site, tmp_path).summary
    assert site.visits == ["/"]
    assert (summary.status, summary.missing[0].query) == ("exhausted", f"{ROOT}/x/1")
