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


def rows_of(body):
    page = response(body if isinstance(body, str) else json.dumps(body))
    return learn_layout([Sample(page)]).read(page).rows


CASES = [{"no": str(n), "name": f"Case {n}", "judge": "Coke"} for n in range(4)]
TUESDAY = {"day": "Tue", "cases": CASES[3:]}
ROW = "<tr><td>{no}</td><td>{name}</td><td>{judge}</td></tr>"
ITEM = "<item><no>{no}</no><name>{name}</name><judge>{judge}</judge></item>"


@pytest.mark.parametrize(
    ("reply", "name"),
    [
        ({"total": 4, "days": [{"day": "Mon", "count": 3, "cases": CASES[:3]}, TUESDAY]}, "day"),
        ({"2021-05-03 Mon": CASES[:3], "2021-05-04 Tue": CASES[3:]}, "key"),
    ],
)  # fmt: skip
def test_records_in_groups_get_the_groups_values(reply, name):
    rows = rows_of(reply)
    assert [row.cells.pop(name)[-3:] for row in rows] == ["Mon", "Mon", "Mon", "Tue"]
    assert [row.cells for row in rows] == CASES


def test_the_replys_own_values_are_no_columns_but_for_its_day():
    reply = {"took": 3, "releaseDate": "2021-05-03", "generatedDate": "2024-01-01", "items": CASES}
    assert rows_of(reply)[0].cells == CASES[0] | {"releaseDate": "2021-05-03"}


def test_a_record_with_an_array_of_its_own_stays_one_record():
    order = {"id": "1", "buyer": "Ada", "town": "Alby", "day": "Mon", "paid": "no", "lines": CASES}
    assert len(rows_of({"orders": [order, order | {"id": "2"}]})) == 2


@pytest.mark.parametrize(
    "reply",
    [
        {"d": json.dumps(CASES)},
        {"byId": {f"c{case['no']}": case for case in CASES}},
        [{"version": "1"}, {"tables": [{"rows": CASES}, {"rows": [{"facet": "x"}]}]}],
        {"html": "<table><tr><th>no<th>name<th>judge" + "".join(map(ROW.format_map, CASES))},
        f"<rss><channel>{''.join(map(ITEM.format_map, CASES))}</channel></rss>",
    ],
    ids=["in a string", "by id", "in a batch", "as markup", "as a feed"],
)  # fmt: skip
def test_wrapped_records_are_found(reply):
    assert all(
        case.items() <= row.cells.items() for case, row in zip(CASES, rows_of(reply), strict=True)
    )


def test_a_link_in_a_value_is_a_column():
    cells = rows_of([{"name": '<a href="/t/1">Oak</a> <b>tree</b>'}])[0].cells
    assert cells == {"name": "Oak tree", "name url": f"{ORIGIN}/t/1"}


def test_a_feed_is_confirmed_by_a_no_match_page_in_html():
    feed = response(f"<rss><channel>{''.join(map(ITEM.format_map, CASES))}</channel></rss>")
    nothing = Sample(response("<p>No results found.</p>"), ("zq",), nonsense=True)
    assert not learn_layout([Sample(feed)]).confirmed
    assert learn_layout([Sample(feed), nothing]).confirmed


SIX = [{"no": f"C{n}", "name": f"Case {chr(65 + n)}", "judge": "Coke"} for n in range(6)]
ARRAYS = [list(case.values()) for case in SIX]


@pytest.mark.parametrize(
    "reply",
    [
        {"notes": [{"text": "x"}], "open": SIX[:2], "closed": SIX[2:]},
        {"total": 6, "cases": {"ids": ["a", "b"]} | {case["name"]: case for case in SIX}},
        {"featured": SIX[:2], "results": SIX},
        {"recent": {name: [case[name] for case in SIX] for name in SIX[0]}},
        {name: dict(enumerate(case[name] for case in SIX)) for name in SIX[0]},
        [list(SIX[0]), *ARRAYS],
        {"meta": {"fields": [{"name": name} for name in SIX[0]]}, "data": ARRAYS},
        f"/**/jQuery1_2({json.dumps(SIX)});",
        f")]}}',\n{json.dumps(SIX)}",
        json.dumps(json.dumps(SIX)),
        f'<string xmlns="urn:a">{json.dumps(SIX)}</string>',
        {"filteredResults": [None, *SIX]},
    ],
    ids=[
        "in like arrays", "by name", "beside a selection", "by column", "by numbered column",
        "under a header", "with a list of fields", "in a call", "behind a guard", "encoded twice",
        "in an XML string", "among nulls",
    ],
)  # fmt: skip
def test_each_record_comes_once_in_any_layout(reply):
    assert [{name: row.cells[name] for name in SIX[0]} for row in rows_of(reply)] == SIX
