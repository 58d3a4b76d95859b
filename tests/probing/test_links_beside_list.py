"""Links on a list's page that show no other records: its orders, and its records' own pages."""

import random
from urllib.parse import parse_qsl

import pytest

from tests.crawl.harness import crawl
from tests.probing.shop import WORDS

PAGE, SIZE = 20, 200
NAMES = [f"{a} {b} {c}" for a in WORDS for b in WORDS for c in WORDS][:SIZE]


def table(numbers, way_back=""):
    rows = (
        f'<tr><td>{NAMES[n]}<td>{WORDS[n % 7]}<td><a href="/list?id={n}{way_back}">Details</a>'
        for n in numbers
    )
    return f"<table><tr><th>Name<th>Kind<th>{''.join(rows)}</table>"


def site(page_of):
    def app(environ, start_response):
        app.asked.append(f"{environ['PATH_INFO']}?{environ['QUERY_STRING']}")
        start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
        body = page_of(environ["PATH_INFO"], dict(parse_qsl(environ["QUERY_STRING"])))
        return [f"<html><body><main>{body}</main>".encode()]

    app.asked = []
    return app


def paged(numbers, page, address, way_back=""):
    onward = f'<a href="{address}{page + 1}">Next</a>' * (page * PAGE < len(numbers))
    return table(numbers[(page - 1) * PAGE : page * PAGE], way_back) + onward


@pytest.mark.parametrize(
    ("labels", "first_order"),
    [(["Sort by age", "Sort by name", "Sort by size"], 0), (["Ikä", "Nimi", "Koko"], 1)],
)
def test_a_list_is_not_read_again_in_each_order(tmp_path, labels, first_order):
    """Order 0 is the list's own, which only its label can tell from a longer list."""
    orders = range(first_order, first_order + len(labels))
    bar = "".join(
        f'<a href="/by/{WORDS[order]}">{label}</a>'
        for order, label in zip(orders, labels, strict=True)
    )

    def page_of(path, asked):
        numbers = list(range(SIZE))
        path, _, page = path.partition("/page/")
        if order := WORDS.index(path[4:]) if path.startswith("/by/") else 0:
            random.Random(order).shuffle(numbers)
        return f'<p class="filters">{bar}</p>{paged(numbers, int(page or 1), f"{path}/page/")}'

    app = site(page_of)
    assert len(crawl(app, tmp_path, "/list").items) == SIZE
    assert not [asked for asked in app.asked if asked.startswith("/by/") and "/page/" in asked]


def test_records_on_the_page_of_the_form_are_not_taken_for_tabs(tmp_path):
    def page_of(path, asked):
        if "id" in asked:
            return f"<h1>{NAMES[int(asked['id'])]}</h1>"
        text = asked.get("q", "")
        found = [n for n in range(SIZE) if text in NAMES[n]]
        form = '<form><input type=hidden name=go value=1><input name="q"><button>Search</button>'
        page, way_back = int(asked.get("page", 1)), f"&back={asked.get('go', 0)}"
        listed = paged(found, page, f"?go=1&q={text}&page=", way_back)
        return f"{form}</form><p>{len(found)} results</p>{listed if found else ''}"

    app = site(page_of)
    assert len(crawl(app, tmp_path, "/list").items) == SIZE
    assert not [asked for asked in app.asked if "id=" in asked]
