"""Every way of paging an API, and the traps beside them."""

import json
import random
from math import ceil

import pytest

from hwcrawl.outcome import Status
from hwcrawl.sources.api import client
from tests.crawl.harness import ROOT, crawl
from tests.sources.apis import TOWNS, Api, Refused, harvest


def by_offset(api):
    return api.cut(api.number("offset"), min(api.number("limit", 20), 100))


def by_offset_from_one(api):
    if (start := api.number("startIndex", 1)) < 1:
        raise Refused("startIndex must be positive")
    return {"totalResults": api.count, "entries": api.cut(start - 1, api.number("count", 10))}


def by_page(api, first=1, name="page"):
    size = min(api.number("per_page", 25), 100)
    return {"total": api.count, "data": api.cut((api.number(name, first) - first) * size, size)}


def by_page_of_uncut_size(api):
    size = api.number("per_page", 25)
    return {"total": api.count, "data": api.cut((api.number("page", 1) - 1) * size, min(size, 100))}


def by_page_with_a_strict_size(api):
    if api.number("per_page", 25) > 60:
        raise Refused("per_page must be 60 or less")
    return by_page(api)


def by_start_and_end(api):
    api.headers["X-Total-Count"] = str(api.count)
    return api.rows[api.number("_start") : api.number("_end")]


def by_range(api):
    start, end = json.loads(api.query["range"])
    api.headers["Content-Range"] = f"items {start}-{end}/{api.count}"
    return api.rows[start : min(end + 1, start + 150)]


def by_link_header(api):
    page = api.number("page", 1)
    if page * 50 < api.count:
        api.headers["Link"] = f'<http://inner:8080/api?page={page + 1}>; rel="next"'
    return api.cut((page - 1) * 50, 50)


def by_cursor(api, name="pageToken"):
    start, size = int(api.query.get(name, "t0")[1:]), min(api.number("pageSize", 30), 120)
    token = {"nextPageToken": f"t{start + size}"} if start + size < api.count else {}
    return {"count": len(api.cut(start, size)), "items": api.cut(start, size), **token}


def by_key(api):
    later = [row for row in api.rows if row["id"] > int(api.query["since_id"] or 0)]
    return {"has_more": len(later) > 100, "data": later[:100]}


def by_path(api):
    page = int(api.environ["PATH_INFO"].rpartition("/")[2])
    return {"total": api.count, "rows": api.cut((page - 1) * 50, 50) if page else []}


def strictly_by_skip(api):
    if api.query.keys() - {"skip", "limit"}:
        raise Refused("unknown parameter")
    return {"total": api.count, "rows": api.cut(api.number("skip"), api.number("limit", 10))}


def with_a_clock(api):
    return [row | {"served": len(api.requests)} for row in by_offset(api)]


def in_xml(api):
    rows = api.cut(api.number("start"), min(api.number("rows", 10), 218))
    items = "".join(
        f'<item id="{r["id"]}"><ref>{r["ref"]}</ref><town>{r["town"]}</town></item>' for r in rows
    )
    return f'<?xml version="1.0"?><list total="{api.count}"><items>{items}</items></list>'


@pytest.mark.parametrize(
    ("answer", "path", "largest_page"),
    [
        (by_offset, "/api?limit=1&offset=40", 100),
        (by_offset, "/api", 100),
        (by_offset_from_one, "/api?startIndex=11&count=10", 1000),
        (by_page, "/api?page=3&per_page=10", 100),
        (lambda api: by_page(api, first=0), "/api?page=1", 100),
        (lambda api: by_page(api, first=0), "/api", 100),
        (lambda api: by_page(api, name="offset"), "/api?offset=1", 100),
        (by_page_of_uncut_size, "/api?page=1&per_page=10", 100),
        (by_page_with_a_strict_size, "/api?page=1&per_page=10", 60),
        (by_start_and_end, "/api?_start=10&_end=20", 1000),
        (by_range, "/api?range=[0,9]", 150),
        (by_link_header, "/api", 50),
        (by_cursor, "/api?pageSize=10&pageToken=t30", 120),
        (lambda api: by_cursor(api, "cursor"), "/api", 120),
        (by_key, "/api?since_id=", 100),
        (by_path, "/api/page/1", 50),
        (strictly_by_skip, "/api", 1000),
        (with_a_clock, "/api?offset=0", 100),
        (in_xml, "/api?start=0&rows=10", 218),
    ],
)
def test_each_way_of_paging_gives_every_record(tmp_path, answer, path, largest_page):
    outcome = harvest(Api(answer), tmp_path, path)
    assert outcome.summary.requests <= 1.2 * ceil(Api.count / largest_page) + 12


def test_a_stopped_run_goes_on_from_its_last_page(tmp_path):
    api = Api(by_link_header)
    assert crawl(api, tmp_path, "/api", budget=8).summary.status is Status.BUDGET
    harvest(api, tmp_path)
    assert api.requests.count("/api?page=2 ") == 1


def test_years_named_start_and_end_stay_as_the_user_gave_them(tmp_path):
    def answer(api):
        rows = [r for r in api.rows if api.number("start") <= r["year"] <= api.number("end")]
        return api.cut((api.number("page", 1) - 1) * 20, 20, rows)

    api = Api(answer)
    wanted = [row for row in api.rows if 2000 <= row["year"] <= 2010]
    harvest(api, tmp_path, "/api?start=2000&end=2010&page=1", rows=wanted)


@pytest.mark.parametrize("total", [{}, {"count": 100}, {"total": 100}, {"total": 437}])
def test_a_page_with_no_way_on_is_not_complete(tmp_path, total):
    outcome = crawl(Api(lambda api: {**total, "rows": api.rows[:100]}), tmp_path, "/api")
    assert (outcome.summary.status, len(outcome.items)) == (Status.EXHAUSTED, 100)


@pytest.mark.parametrize("error", ["<p>Busy</p>", {"error": "busy"}, []])
def test_a_passing_error_does_not_end_the_list(tmp_path, error):
    errors = [error]
    api = Api(
        lambda api: errors.pop() if errors and api.number("offset") == 300 else by_offset(api)
    )
    harvest(api, tmp_path, "/api?offset=0&limit=10")


def test_pages_shrink_once_replies_are_slow(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "seconds_taken", lambda reply: 60 * ("offset=100" in reply.url))
    harvest(api := Api(by_offset), tmp_path, "/api?offset=0&limit=10")
    assert "/api?offset=200&limit=50 " in api.requests


def windowed(api, rows):
    start, size = api.number("offset"), api.number("limit", 10)
    if start + size > 200:
        raise Refused("The result window is too large")
    return {"total": len(rows), "hits": api.cut(start, size, rows)}


def in_town(api):
    return [row for row in api.rows if api.query.get("town") in (None, "", row["town"])]


def in_years(api):
    low, high = (int(api.query[end] or far) for end, far in (("min_year", 0), ("max_year", 9999)))
    return windowed(api, [row for row in api.rows if low <= row["year"] <= high])


def test_a_window_is_passed_by_the_facets_in_the_reply(tmp_path):
    facets = {"facets": {"town": dict.fromkeys(TOWNS, 1)}}
    harvest(Api(lambda api: windowed(api, in_town(api)) | facets), tmp_path, "/api?offset=0")


def test_a_window_is_passed_by_a_column_that_turns_out_to_filter(tmp_path):
    harvest(Api(lambda api: windowed(api, in_town(api))), tmp_path, "/api?offset=0")


def test_a_window_is_passed_by_a_blank_range(tmp_path):
    harvest(Api(in_years), tmp_path, "/api?min_year=&max_year=&offset=0")


def test_a_given_range_is_split_and_never_left(tmp_path):
    api = Api(in_years)
    wanted = [row for row in api.rows if 1995 <= row["year"] <= 2017]
    harvest(api, tmp_path, "/api?min_year=1995&max_year=2017&offset=0", rows=wanted)


def test_a_window_that_cannot_be_passed_is_admitted(tmp_path):
    summary = crawl(Api(lambda api: windowed(api, api.rows)), tmp_path, "/api?offset=0").summary
    assert (summary.status, summary.items) == (Status.EXHAUSTED, 200)


def test_where_may_name_a_parameter(tmp_path):
    api = Api(lambda api: windowed(api, in_town(api)))
    wanted = [row for row in api.rows if row["town"] == "Bath"]
    harvest(api, tmp_path, "/api?offset=0", rows=wanted, where="town=Bath")


def test_a_refusal_is_quoted_with_advice(tmp_path):
    summary = crawl(Api(lambda api: api.query["key"]), tmp_path, "/api").summary
    assert summary.status is Status.FAILED
    assert "HTTP 400" in summary.reason and "key" in summary.reason


def in_french(api):
    size = min(api.number("taille"), 100)
    return {"nombre": api.count, "lignes": api.cut(api.number("debut"), size)}


def in_swedish(api):
    return {"antal": api.count, "poster": api.cut((api.number("sida") - 1) * 50, 50)}


def in_dutch(api):
    page = api.number("blad", 1)
    onward = f"/api?blad={page + 1}" if page * 50 < api.count else None
    links = {"laatste": "/api?blad=9", "eerste": "/api?blad=1", "volgende": onward}
    return {"aantal": api.count, **links, "rijen": api.cut((page - 1) * 50, 50)}


@pytest.mark.parametrize(
    ("answer", "path"),
    [(in_french, "/api?debut=20&taille=10"), (in_swedish, "/api?sida=1"), (in_dutch, "/api")],
)
def test_names_in_any_language_are_found_by_what_they_do(tmp_path, answer, path):
    assert harvest(Api(answer), tmp_path, path).summary.requests <= 20


def test_a_numbered_category_is_not_taken_for_a_page(tmp_path):
    def answer(api):
        return [row for row in api.rows if TOWNS.index(row["town"]) == api.number("kind")][:20]

    assert set(crawl(Api(answer), tmp_path, "/api?kind=1").column("town")) == {"Bath"}


def test_a_list_that_ignores_all_paging_is_whole(tmp_path):
    assert harvest(Api(lambda api: api.rows), tmp_path).summary.status is Status.COMPLETE


def test_a_window_is_passed_by_a_sort_key(tmp_path):
    def answer(api):
        later = [row for row in api.rows if row["id"] > int(api.query["after_id"] or 0)]
        return windowed(api, later) | {"total": api.count}

    assert harvest(Api(answer), tmp_path, "/api?offset=0&after_id=").summary.requests <= 20


@pytest.mark.parametrize("name", ["facetFilters", "selectedTowns"])
def test_a_window_is_passed_through_a_blank_list_in_the_body(tmp_path, name):
    def answer(api):
        towns = [term.removeprefix("town:") for term in api.body[name]]
        facets = [{"field": "town", "values": [{"value": town, "count": 1} for town in TOWNS]}]
        rows = [row for row in api.rows if not towns or row["town"] in towns]
        return windowed(api, rows) | {"facets": facets}

    body = json.dumps({name: [], "offset": 0, "limit": 10})
    (file := tmp_path / "request.txt").write_text(f"curl {ROOT}/search --json '{body}'")
    harvest(Api(answer), tmp_path, curl=file)


def test_a_column_that_would_make_a_command_is_not_sent_as_a_filter(tmp_path):
    api = Api(lambda api: windowed(api, api.rows))
    for row in api.rows:
        row["action"] = ("delete", "approve")[row["id"] % 2]
    crawl(api, tmp_path, "/api?offset=0")
    assert len(api.requests) > 5
    assert not [request for request in api.requests if "action=delete" in request]


def counted_by(total):
    return lambda api: {"total": total(api, api.number("offset")), "rows": by_offset(api)}


@pytest.mark.parametrize(
    ("total", "status"),
    [
        (lambda api, offset: api.count - offset, Status.COMPLETE),
        (lambda api, offset: 0 if offset else api.count, Status.COMPLETE),
        (lambda api, offset: 300, Status.EXHAUSTED),
        (lambda api, offset: min(api.count, offset + len(by_offset(api)) + 1), Status.EXHAUSTED),
    ],
    ids=["the rest", "the first page only", "a cap", "those so far"],
)
def test_a_total_that_counts_something_else_loses_no_record(tmp_path, total, status):
    outcome = crawl(Api(counted_by(total)), tmp_path, "/api")
    assert (outcome.summary.status, len(outcome.items)) == (status, Api.count)


def test_a_total_that_is_the_length_of_each_page_is_not_believed(tmp_path):
    def answer(api):
        return {"total": len(rows := api.cut(api.number("offset"), 13)), "rows": rows}

    harvest(Api(answer, count=30), tmp_path, "/api?offset=0")


def test_a_total_of_pages_gives_way_to_that_of_records(tmp_path):
    def answer(api):
        return {"total": 6, "records": 27, "rows": api.cut(api.number("page", 1) * 5 - 5, 5)}

    harvest(Api(answer, count=27), tmp_path, "/api?page=1")


def test_a_total_overrules_a_denial_that_more_follow(tmp_path):
    facets = {"towns": {"has_more": False}}
    harvest(Api(lambda api: by_page(api) | facets), tmp_path, "/api?page=1")


@pytest.mark.parametrize("by_token", [False, True])
def test_an_empty_page_that_leads_on_does_not_end_the_list(tmp_path, by_token):
    def answer(api):
        start = int(api.query.get("cursor", "c0")[1:]) if by_token else api.number("offset")
        rows = api.cut(start, 20, api.rows[:40] + [None] * 20 + api.rows[40:])
        onward = {"next_cursor": f"c{start + 20}" * (start < 60)}
        return {"rows": list(filter(None, rows))} | (onward if by_token else {"more": start < 60})

    harvest(Api(answer, count=53), tmp_path)


def test_rows_that_change_places_are_sorted_by_their_key(tmp_path):
    def answer(api):
        dice = random.Random(api.number("offset"))
        rows = sorted(api.rows, key=lambda row: (row[api.query["sort"]], dice.random()))
        return {"total": api.count, "rows": api.cut(api.number("offset"), 20, rows)}

    harvest(Api(answer, count=73), tmp_path, "/api?sort=town&offset=0")


@pytest.mark.parametrize(("lift", "records"), [("all", 73), ("secret", 49)])
def test_a_filter_that_the_server_applies_unasked_is_lifted_or_admitted(tmp_path, lift, records):
    def answer(api):
        status = lift if api.query.get("status") == lift else "open"
        rows = [row for row in api.rows if status in (lift, row["status"])]
        page = api.cut(api.number("offset"), 20, rows)
        return {"total": len(rows), "filters": {"status": status}, "rows": page}

    api = Api(answer, count=73)
    for place, row in enumerate(api.rows):
        row["status"] = ("open", "open", "shut")[place % 3]
    summary = crawl(api, tmp_path, "/api?offset=0").summary
    assert (summary.items, summary.status is Status.COMPLETE) == (records, lift == "all")


@pytest.mark.parametrize("said", [{"note": "Too many results."}, {"n": "7 van 1.143"}, {"more": 1}])
def test_a_warning_that_the_list_is_cut_is_heeded(tmp_path, said):
    api = Api(lambda api: {"rows": api.rows[:7], **said})
    assert crawl(api, tmp_path, "/api").summary.status is Status.EXHAUSTED


def after(api, key):
    return [row for row in api.rows if row["id"] > int(key or 0)][:20]


def in_an_array(api):
    return [{"total": api.count}, api.cut(api.number("offset"), 20) or None]


def counted_in_each_row(api):
    return [row | {"TotalRows": api.count} for row in api.cut(api.number("offset"), 20)]


def by_unnamed_key(api):
    return {"total": api.count, "data": after(api, api.query.get("starting_after"))}


def by_object(api):
    rows = after(api, api.query.get("zid"))
    return {"total": api.count, "last_indexes": rows and {"zid": rows[-1]["id"]}, "rows": rows}


def by_file_name(api):
    page = int(api.environ["PATH_INFO"].removesuffix(".json").rpartition("-")[2])
    return api.cut(page * 20 - 20, 20) if page else []


def by_links_both_ways(api):
    start = int(api.query.get("marke", "m0")[1:])
    links = {"next": f"/api?marke=m{start + 20}" * (start < 40), "prev": "/api?marke=m0" * start}
    return {"total": api.count, "rows": api.cut(start, 20)} | links


def by_echoed_page(api):
    return {"strona": (page := api.number("strona", 1)), "dane": api.cut(page * 19 - 19, 19)}


def with_details(api):
    events = [dict.fromkeys("abcde", n) for n in range(3)]
    rows = [{"ref": row["ref"], "events": events} for row in api.cut(api.number("offset"), 20)]
    return {"total": api.count, "results": rows}


@pytest.mark.parametrize(
    ("answer", "path"),
    [
        (in_an_array, "/api"),
        (counted_in_each_row, "/api"),
        (by_unnamed_key, "/api"),
        (by_object, "/api"),
        (by_file_name, "/data/page-2.json"),
        (by_links_both_ways, "/api?marke=m20"),
        (by_echoed_page, "/api"),
        (with_details, "/api"),
    ],
)
def test_rarer_ways_of_counting_and_paging_give_every_record(tmp_path, answer, path):
    harvest(Api(answer, count=53), tmp_path, path)


def test_an_array_goes_back_in_the_body_with_its_types(tmp_path):
    def answer(api):
        last = api.body.get("search_after", [0])[0]
        rows = [row for row in api.rows if row["id"] > last][:20]
        return {"total": api.count, "rows": rows, "search_after": [row["id"] for row in rows[-1:]]}

    (file := tmp_path / "request.txt").write_text(f'curl {ROOT}/search --json \'{{"q": ""}}\'')
    harvest(Api(answer, count=53), tmp_path, curl=file)


def test_a_next_link_that_forgets_the_filter_is_not_followed(tmp_path):
    def answer(api):
        start, rows = api.number("offset"), in_town(api)
        link = f"/api?offset={start + 10}" if start + 10 < len(rows) else None
        return {"total": len(rows), "next": link, "rows": api.cut(start, 10, rows)}

    api = Api(answer, count=153)
    harvest(api, tmp_path, "/api?town=Bath", rows=[r for r in api.rows if r["town"] == "Bath"])


def test_an_empty_page_short_of_the_total_is_asked_for_until_it_fills(tmp_path):
    errors = [{"status": "OVER_LIMIT", "data": []}] * 2
    api = Api(lambda api: errors.pop() if errors and api.number("page") == 3 else by_page(api))
    harvest(api, tmp_path, "/api?page=1")
