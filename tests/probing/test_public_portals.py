"""Habits of planning portals, catalogues, forums and licence registers."""

import re
from html import escape
from itertools import count
from urllib.parse import parse_qs, quote, urlencode

import pytest

from hwcrawl.outcome import Status
from tests.crawl.harness import crawl
from tests.probing.shop import pictures

ROWS = [
    row | {"state": ("Open", "Closed", "Closed")[row["id"] % 3], "title": f"{row['title']} with"}
    for row in pictures(87)
]
NUMBERS = sorted(f"P{row['id']}" for row in ROWS)
TOKENS = count(1000)
BOX = '<form><input type="search" name="q"><button>Search</button></form>'


def has_text(row, asked):
    return asked.get("q", [""])[0].lower() in row["title"].lower()


def portal(form, matches=has_text, *, refuses=lambda asked: "", link="/picture/{id}", cap=None):
    """Its later pages are at /pages, where `rows` sets their size."""

    def app(environ, start_response):
        query = environ["QUERY_STRING"] + "&" + environ["wsgi.input"].read().decode()
        asked = parse_qs(query)
        start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
        message = refuses(asked)
        body = f"<p>{message}</p>" if message else listing(asked)
        return [f"<html><body>{form}{body}</body></html>".encode()]

    def listing(asked):
        found = [row for row in ROWS if matches(row, asked)]
        page, size = int(asked.get("page", [1])[0]), int(asked.get("rows", [10])[0])
        facts = {"page": page, "q": quote(asked.get("q", [""])[0]), "token": next(TOKENS)}
        items = "".join(
            f'<li><a href="{link.format(**facts, **row, place=found.index(row))}">'
            f"{row['title']}</a>"
            f"<p>Number: P{row['id']} <span>|</span> State: {row['state']}</p></li>"
            for row in found[:cap][(page - 1) * size : page * size]
        )
        turn = escape(urlencode(asked | {"page": page + 1}, doseq=True))
        more = f'<a href="/pages?{turn}">{page + 1}</a> <a href="/pages?{turn}">Next</a>'
        more *= page * size < len(found[:cap])
        return f"<p>{len(found)} results</p><ul>{items}</ul>{more}" if found else "<p>Sorry.</p>"

    return app


def test_labels_between_dividers_name_the_columns(tmp_path):
    outcome = crawl(portal(BOX), tmp_path)
    assert outcome.column("Number") == NUMBERS
    assert set(outcome.column("State")) == {"Open", "Closed"}


def test_dashes_are_a_value_in_a_list_that_can_be_left_empty(tmp_path):
    form = (
        '<form><input name="q"><select name="state" multiple><option selected>---</option>'
        "<option>Closed</option><option>Moved</option></select><button>Search</button></form>"
    )

    def matches(row, asked):
        state = row["state"].replace("Open", "---")
        return has_text(row, asked) and state in asked.get("state", [state])

    site = portal(form, matches, refuses=lambda asked: "Please enter a search term." * (not asked))
    assert crawl(site, tmp_path).column("Number") == NUMBERS


def test_a_list_under_a_filter_that_cannot_be_lifted_is_not_complete(tmp_path):
    form = (
        '<form method="post" action="/view"><input type="checkbox" name="open" checked> Open only'
        '<input name="memo"><button>Proceed</button></form>'
    )
    outcome = crawl(portal(form, lambda row, asked: row["state"] == "Open"), tmp_path)
    assert set(outcome.column("State")) == {"Open"}
    assert outcome.summary.status is Status.EXHAUSTED
    assert "Open only" in outcome.summary.reason


def test_names_posted_to_a_page_of_results_are_a_search(tmp_path):
    form = (
        '<form method="post" action="results.asp">Last name <input name="q">'
        'First name <input name="first"><input type="submit" value="Submit"></form>'
    )
    site = portal(form, refuses=lambda asked: "")
    assert crawl(site, tmp_path, where="q=with").column("Number") == NUMBERS


@pytest.mark.parametrize(
    "link",
    [
        "/picture/{id}?from=list&p={page}",
        "/picture/{id}?about=words:{q}",
        "/{token}/{id}",
        "/show?hit={place}",
    ],
)
def test_a_link_that_changes_from_list_to_list_brings_no_repeats(tmp_path, link):
    form = (
        '<form>Title <input name="q"> State <select name="state"><option value="">Any<option>Open'
        "<option>Closed</select><button>Search</button></form>"
    )

    def matches(row, asked):
        return has_text(row, asked) and row["state"] in asked.get("state", [row["state"]])

    outcome = crawl(portal(form, matches, link=link, cap=60), tmp_path)
    assert (outcome.column("Number"), outcome.summary.status) == (NUMBERS, Status.COMPLETE)
    assert all((item["_url"] is None) == ("hit=" in link) for item in outcome.items)


def test_a_box_that_refuses_stop_words_is_given_longer_ones(tmp_path):
    lists = "".join(
        f'<select name="{name}"><option value="">All<option>1<option>2</select>' for name in "abc"
    )
    form = f'<form><input name="q">Author <input name="by">{lists}<button>Search</button></form>'

    def refuses(asked):
        is_short = len(asked.get("q", [""])[0]) < 4 and len(asked.get("by", [""])[0]) < 3
        return "You must enter a longer word." * is_short

    def matches(row, asked):
        return "by" not in asked and asked["q"][0].lower() in row["title"].lower().split()

    assert crawl(portal(form, matches, refuses=refuses), tmp_path).column("Number") == NUMBERS


def test_an_a_to_z_is_no_list_of_records(tmp_path):
    letters = "".join(f'<a href="/browse/{c}">{c}</a> ' for c in "ABCDEFGHIJKLMNOPQRSTUVWXYZ")

    def refuses(asked):
        return "Enter at least 4 characters." * (len(asked.get("q", [""])[0]) < 4)

    outcome = crawl(portal(f"{BOX}<div>{letters}</div>", refuses=refuses), tmp_path)
    assert outcome.column("Number") == NUMBERS


@pytest.mark.parametrize(("action", "is_used"), [("/pages", True), ("/prefs", False)])
def test_a_page_size_is_posted_only_to_where_the_pages_turn(tmp_path, action, is_used):
    sizes = (
        f'<form method="post" action="{action}">Results per page <select name="rows">'
        '<option selected>10<option>100</select><input type="submit" value="Go"></form>'
    )
    site, posted = portal(BOX + sizes), []

    def watched(environ, start_response):
        posted.extend([environ["PATH_INFO"]] * (environ["REQUEST_METHOD"] == "POST"))
        return site(environ, start_response)

    assert crawl(watched, tmp_path).column("Number") == NUMBERS
    assert bool(posted) == is_used


@pytest.mark.parametrize(
    "beside",
    [
        '<nav><ul><li class="active">Opened<li><a href="?q=&amp;kind=Closed">Shut</a>'
        '<li><a href="?q=&amp;kind=Moved">Gone</a></ul></nav>',
        '<p><a href="?q=&amp;kind=Open,Closed">Include 58 closed cases</a></p>',
    ],
    ids=["tabs", "a link"],
)
def test_records_in_another_view_are_not_left_out_of_a_complete_run(tmp_path, beside):
    def matches(row, asked):
        return has_text(row, asked) and row["state"] in asked.get("kind", ["Open"])[0].split(",")

    outcome = crawl(portal(BOX + beside, matches), tmp_path)
    assert outcome.column("Number") == NUMBERS or outcome.summary.status is Status.EXHAUSTED
    assert "Closed" in outcome.column("State")


def test_a_tab_that_the_address_names_is_the_only_one_wanted(tmp_path):
    form = BOX.replace("<form>", '<form><input type="hidden" name="kind" value="Closed">')
    tabs = '<ul><li class="active">Over<li><a href="?kind=Open">Going on</a></ul>'
    site = portal(
        form + tabs,
        lambda row, asked: has_text(row, asked) and [row["state"]] == asked.get("kind", ["Closed"]),
    )
    outcome = crawl(site, tmp_path, "/search?kind=Closed")
    assert (set(outcome.column("State")), outcome.summary.status) == ({"Closed"}, Status.COMPLETE)


def test_a_count_with_a_link_to_the_results(tmp_path):
    listing = portal("")

    def site(environ, start_response):
        if environ["PATH_INFO"] != "/search":
            return listing(environ, start_response)
        query = environ["QUERY_STRING"]
        found = sum(has_text(row, parse_qs(query)) for row in ROWS)
        link = f'<a href="/pages?{escape(query)}">Display results</a>' * bool(found)
        start_response("200 OK", [("Content-Type", "text/html")])
        return [f"{BOX}{f'<p>{found} records found. {link}</p>' * bool(query)}".encode()]

    assert crawl(site, tmp_path).column("Number") == NUMBERS


def test_a_hidden_date_that_the_server_assumes_is_moved(tmp_path):
    form = BOX.replace("<form>", '<form><input type="hidden" name="since" value="2021-01-01">')

    def matches(row, asked):
        return has_text(row, asked) and str(row["made"]) >= asked.get("since", ["2013-01-06"])[0]

    site = portal(form.replace("2021-01-01", "2013-01-06"), matches)
    assert crawl(site, tmp_path).column("Number") == NUMBERS


def test_boxes_that_each_add_a_kind_of_record_are_all_ticked(tmp_path):
    boxes = '<input type="checkbox" name="Open" checked> Open <input type="checkbox" name="Closed">'
    form = BOX.replace("<button>", f"{boxes} Closed <button>")
    site = portal(form, lambda row, asked: has_text(row, asked) and row["state"] in asked)
    outcome = crawl(site, tmp_path)
    assert (outcome.column("Number"), outcome.summary.status) == (NUMBERS, Status.COMPLETE)


def test_a_posted_cursor_is_resumed_where_it_stopped(tmp_path):
    listing = portal(BOX)

    def site(environ, start_response):
        (page,) = listing(environ, start_response)
        page = re.sub(rb"<p>\d+ results</p>", b"", page)
        more = (
            rb'<form method="post" action="/pages?\1"><input type="hidden" name="page" value="\2">'
            rb'<input type="submit" value="Next"></form>'
        )
        return [re.sub(rb'<a href="/pages\?([^"]*)">(\d+)</a> <a .*?</a>', more, page)]

    whole = crawl(site, tmp_path / "whole").summary.requests
    parts = [crawl(site, tmp_path, budget=5) for _ in range(whole // 4 + 1)]
    assert parts[-1].column("Number") == NUMBERS
