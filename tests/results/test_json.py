import json

import pytest

from hwcrawl.query import Precision, Total
from hwcrawl.results import Link, Row, Sample, learn_layout
from tests.results.site import ORIGIN, response

ITEMS = [{"name": "Oak", "size": {"m": 1.5}, "tags": ["a", "b"], "url": "/t/1"}, {"name": None}]


def read(reply, url="/api?q=a", status=200):
    first = {**reply, "results": ITEMS} if not reply.get("results", True) else reply
    layout = learn_layout([Sample(response(json.dumps(first)))])
    return layout.read(response(json.dumps(reply), url, status))


def test_records_are_flattened():
    reading = read({"facets": [{"n": n} for n in range(5)], "data": {"items": ITEMS}})
    cells = {"name": "Oak", "size.m": "1.5", "tags": "a; b", "url": "/t/1"}
    assert reading.rows == (Row(cells, f"{ORIGIN}/t/1"), Row({"name": ""}))


def test_rows_take_the_names_of_the_columns():
    assert read({"columns": ["a", "b"], "rows": [[1, True]]}).rows == (
        Row({"a": "1", "b": "true"}),
    )


@pytest.mark.parametrize(
    ("facts", "url", "total", "following"),
    [
        ({"count": 9, "next": "/api?p=2"}, "/api", Total(9), "/api?p=2"),
        ({"count": 2, "next": None}, "/api", Total(2), None),
        ({"count": 2, "meta": {"next_cursor": "x"}}, "/api", None, "/api?cursor=x"),
        ({"total_pages": 5, "total": 9, "page": 1}, "/api", Total(9), "/api?page=2"),
        ({"numFound": 9}, "/api?start=4", Total(9), "/api?start=6"),
        ({"numFound": 6}, "/api?start=4", Total(6), None),
        ({"total": {"value": 9, "relation": "gte"}}, "/api", Total(9, Precision.AT_LEAST), None),
    ],
)
def test_totals_and_next_pages(facts, url, total, following):
    reading = read({"results": ITEMS, **facts}, url)
    assert (reading.total, reading.next) == (total, following and Link(ORIGIN + following))


def test_no_match_and_rejection():
    assert read({"results": [], "count": 0}).acceptance == "accepted"
    refused = read({"results": None, "error": {"message": "q is too short"}}, status=400)
    assert (refused.acceptance, refused.message) == ("rejected", "q is too short")


def test_a_reply_that_an_api_quotes_for_a_browser_is_read_as_json():
    reply = json.dumps({"count": 9, "results": ITEMS}, indent=2).replace("/t/1", "<a>/t/1</a>")
    headers = "<b>HTTP 200 OK</b>\n<b>Content-Type:</b> application/json\n\n"
    page = response(f"<h1>Trees</h1><pre>GET /trees</pre><pre>{headers}{reply}</pre>")
    reading = learn_layout([Sample(page)]).read(page)
    assert [row.url for row in reading.rows] == [f"{ORIGIN}/t/1", None]
    assert reading.total == Total(9)
