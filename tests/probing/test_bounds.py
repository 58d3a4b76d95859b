"""A range with one end gets past a cap."""

import re
from datetime import date

import pytest

from hwcrawl.outcome import Status
from tests.crawl.harness import crawl
from tests.probing.register import marks, register
from tests.probing.shop import catalogue, pictures
from tests.probing.test_admin_lists import ROWS, admin_list, assert_complete

SORT = """<label>Sort by <select name="sort"><option value="id">Number<option value="price">Price
    <option value="-price">Price, descending<option value="made">Made</select></label>"""
COMPARES = '<select name="op"><option>=<option>&gt;<option>&lt;</select><input name="value">'


def form(controls):
    return f"<form>{controls}<button>Search</button></form>"


def within_price(row, asked):
    low, high = asked.get("min_price", "0"), asked.get("max_price", "99")
    return float(low) <= row["price"] <= float(high)


@pytest.mark.parametrize("end", ["min", "max"])
def test_each_query_goes_on_from_the_last_value_of_the_one_before(tmp_path, end):
    box = f'<label>{end.title()} price <input name="{end}_price"></label>'
    site = admin_list(form(box + SORT), within_price, cap=20)
    assert_complete(crawl(site, tmp_path))
    assert len(site.asked) < 26


def test_a_columns_title_may_be_the_way_to_sort(tmp_path):
    site = admin_list(
        form('<label>Max price <input name="max_price"></label>'), within_price, cap=20
    )

    def app(environ, start_response):
        title = b'<th><a href="?sort=price">Price</a>'
        return [site(environ, start_response)[0].replace(b"<th>Price", title)]

    assert_complete(crawl(app, tmp_path))


def test_an_operator_makes_a_bound_of_a_box(tmp_path):
    def matches(row, asked):
        if not asked.get("value", "").replace(".", "").isdigit():
            return "value" not in asked
        value = float(asked["value"])
        return {"=": row["price"] == value, ">": row["price"] > value}.get(asked["op"], False)

    site = admin_list(form(f"Price {COMPARES}{SORT}"), matches, cap=20)
    assert_complete(crawl(site, tmp_path))


def test_without_a_sort_it_brings_some_more_and_says_what_is_missing(tmp_path):
    site = admin_list(
        form('<label>Min price <input name="min_price"></label>'), within_price, cap=30
    )
    outcome = crawl(site, tmp_path)
    assert 50 < len(outcome.items) < len(ROWS)
    assert outcome.summary.status is Status.EXHAUSTED
    assert outcome.summary.missing


@pytest.mark.parametrize("is_exclusive", [False, True])
def test_where_takes_the_one_end_and_includes_it(tmp_path, is_exclusive):
    def matches(row, asked):
        since = date.fromisoformat(asked.get("date_from", "2000-01-01"))
        return (row["made"] - since).days >= is_exclusive

    site = admin_list(form('<label>Date from <input name="date_from"></label>'), matches)
    outcome = crawl(site, tmp_path, where="date_from=2013-01-08..")
    assert outcome.column("Number") == sorted(f"P{r['id']}" for r in ROWS if r["made"].day >= 8)
    refused = crawl(site, tmp_path / "closed", where="date_from=2013-01-08..2013-01-09")
    assert "one end only" in refused.summary.reason


def test_a_box_for_one_year_is_not_asked_for_decades_to_come(tmp_path):
    this_year = date.today().year
    years = {row["id"]: this_year - row["id"] % 5 for row in ROWS}

    def matches(row, asked):
        return asked.get("year", str(years[row["id"]])) == str(years[row["id"]])

    site = admin_list(form('<label>Year <input name="year"></label>'), matches, cap=20)

    def app(environ, start_response):
        html = site(environ, start_response)[0].decode().replace("<th>Number", "<th>Year<th>Number")
        row = r'<tr>(?=<td><a href="/picture/(\d+))'
        return [re.sub(row, lambda found: f"<tr><td>{years[int(found[1])]}", html).encode()]

    assert_complete(crawl(app, tmp_path))
    assert f"/search?year={this_year + 1}" in site.asked
    assert f"/search?year={this_year + 5}" not in site.asked


@pytest.mark.parametrize("total", [b"", b"20 results"])
def test_a_silent_cap_is_found_and_passed(tmp_path, total):
    box = '<label>Min price <input name="min_price"></label>'
    site = admin_list(form(box + SORT), within_price, cap=20)

    def app(environ, start_response):
        over_the_cap = rb"[2-9]\d results" if total else rb"\d+ results"
        return [re.sub(over_the_cap, total, site(environ, start_response)[0])]

    assert len(crawl(app, tmp_path).items) == len(ROWS)


def test_a_box_that_looks_like_a_bound_and_takes_one_day_is_walked(tmp_path):
    box = '<label>Made from <input type="date" name="from"></label>'
    site = catalogue(box, lambda row, asked: asked.get("from") in (None, str(row["made"])), cap=20)
    assert len(crawl(site, tmp_path).items) == len(pictures())


def register_with_an_operator_row():
    controls = (
        '<select name="col"><option value="">(anywhere)<option>Mark<option>Name</select>'
        '<select name="op"><option selected><option>&lt;=<option>&gt;=</select><input name="val">'
    )

    def keeps(vessel, asked):
        if asked.get("op") == ">=":
            return vessel[asked.get("col", "Mark")] >= asked.get("val", "")
        return asked.get("val", "").lower() in vessel["Name"].lower()

    return register(keeps, controls=controls, cap=20)


def test_a_row_of_column_operator_and_value_pages_through_a_text_key(tmp_path):
    site = register_with_an_operator_row()
    assert crawl(site, tmp_path).column("Mark") == marks()
    assert sum(asked.get("col") == "Mark" for asked in site.asked) > 4


def test_a_list_that_is_sorted_only_under_a_bound_is_paged_from_its_start(tmp_path):
    site = register_with_an_operator_row()

    def app(environ, start_response):
        if re.search("op=%3E%3D&val=[^&]", environ["QUERY_STRING"]):
            environ["QUERY_STRING"] += "&order=Mark"
        return site(environ, start_response)

    assert crawl(app, tmp_path).column("Mark") == marks()
    assert any(asked.get("val") == "!" for asked in site.asked)
