"""CSV and Excel files, XML, and requests copied from a browser."""

import gzip
import io
import json
import shlex
import zipfile
from contextlib import suppress
from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy import Request
from scrapy.http import Response

from hwcrawl.curl import parse_curl
from hwcrawl.outcome import Status, Stop
from hwcrawl.results.tablereply import load_table
from hwcrawl.results.xmlreply import load_xml
from hwcrawl.sources.api.copied import objection_to
from tests.crawl.harness import ROOT, crawl
from tests.sources.apis import Api, harvest

QUICK = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def reply(body, kind):
    return Response(ROOT, body=body, headers={"Content-Type": kind})


def test_a_csv_file_is_complete_in_one_request_whatever_its_length(tmp_path):
    def answer(api):
        return "ref;town\n" + "".join(f"{row['ref']};{row['town']}\n" for row in api.rows)

    outcome = harvest(Api(answer, count=500, content_type="text/csv"), tmp_path, "/all.csv")
    assert outcome.summary.requests == 1


def test_a_file_keeps_its_identical_rows(tmp_path):
    api = Api(lambda api: "ref,town\n" + "".join(f"{r['ref']},{r['town']}\n" for r in api.rows))
    api.rows += api.rows[:2]
    api.content_type = "text/csv"
    assert harvest(api, tmp_path, "/all.csv").summary.status is Status.COMPLETE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_csv_file_keeps_its_cells_under_a_title_and_repeated_headers(encoding):
    text = 'Stand 2020\n\nName,,Name\n"Müller, A.","a\nb",007\nRoe\n'
    assert load_table(reply(text.encode(encoding), "text/csv")).rows == [
        {"Name": "Müller, A.", "column 2": "a\nb", "Name 3": "007"},
        {"Name": "Roe", "column 2": "", "Name 3": ""},
    ]


LINES = "".join(f"R-{n}00,Ely,{n}\n" for n in range(1, 6))
HEADER = "ref,town,fee\n"


@pytest.mark.parametrize(
    ("text", "first_name", "is_whole"),
    [
        (f"{HEADER}{LINES}\nSource: the council in 2020\n", "ref", True),
        (f"{HEADER}{LINES}Nur 5 von 1.200 Zeilen\n", "ref", False),
        (f"{HEADER}{LINES}End of report\n", "ref", True),
        (f"{HEADER}{LINES}Sum,,15\n", "ref", True),
        (f"Case,Case,Paid\n{HEADER}{LINES}", "Case ref", True),
        (LINES, "column 1", True),
        (f"ref,2019,2020\n{LINES}", "ref", True),
        (HEADER + LINES.replace("Ely", '"Ely', 1), "ref", True),
        (f"# Fees, by town, 2020, all, v2\n{HEADER}{LINES}", "ref", True),
        (f"Report,Fees\nRun,today\n\n{HEADER}{LINES}", "ref", True),
        (f"North\n{HEADER}" + LINES.replace("R-3", f"South\n{HEADER}R-3"), "ref", True),
        (f"{HEADER}{LINES}R-600,El", "ref", False),
        (f"{HEADER}{LINES}<br />\n<b>Fatal error</b>: out of time\n", "ref", False),
    ],
    ids=[
        "note", "cut", "remark", "sum", "two headers", "no header", "years", "stray quote",
        "comment", "preamble", "sections", "cut in a line", "error page",
    ],
)  # fmt: skip
def test_only_the_records_of_a_file_are_rows(text, first_name, is_whole):
    table = load_table(reply(text.encode(), "text/csv"))
    assert [row[first_name] for row in table.rows] == [f"R-{n}00" for n in range(1, 6)]
    assert table.is_whole == is_whole


def zipped(**files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name.replace("_", "."), text)
    return file.getvalue()


@pytest.mark.parametrize(
    ("body", "path", "records", "status"),
    [
        (gzip.compress((HEADER + LINES).encode()), "/a.csv.gz", 5, Status.COMPLETE),
        (gzip.compress((HEADER + LINES).encode())[:-9], "/a.csv.gz", 0, Status.FAILED),
        (zipped(a_csv=HEADER + LINES, b_csv=HEADER + LINES, c_txt="Hi"), "/a", 10, Status.COMPLETE),
        (zipped(a_csv=HEADER + LINES, b_csv="x,y\n1,2\n"), "/a", 5, Status.EXHAUSTED),
        ((HEADER + LINES).replace(",", "|"), "/a.txt", 5, Status.COMPLETE),
    ],
    ids=["gzip", "cut gzip", "zip", "zip of two tables", "text"],
)
def test_packed_and_unlabelled_files_are_read(tmp_path, body, path, records, status):
    api = Api(lambda _: body, content_type="application/octet-stream")
    summary = crawl(api, tmp_path, path).summary
    assert (summary.items, summary.status) == (records, status)


def test_a_csv_reply_of_a_default_length_is_paged(tmp_path):
    def answer(api):
        rows = api.cut(api.number("offset"), 100)
        return "ref,town\n" + "".join(f"{row['ref']},{row['town']}\n" for row in rows)

    harvest(Api(answer, count=130, content_type="text/csv"), tmp_path, "/cases.csv")


def workbook(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_a_workbook_gives_the_rows_of_all_like_sheets(tmp_path):
    header = ["ref", "day"]
    body = workbook(
        Notes=[["About"], ["text"]], A=[header, ["R1", date(2020, 1, 2)]], B=[header, ["R2", 5]]
    )
    outcome = crawl(Api(lambda _: body, content_type="application/octet-stream"), tmp_path, "/x")
    cells = [(item["sheet"], item["ref"], item["day"]) for item in outcome.items]
    assert cells == [("A", "R1", "2020-01-02"), ("B", "R2", "5")]
    assert outcome.summary.status is Status.COMPLETE


def test_a_sheet_with_no_header_or_one_column_more_continues_the_table():
    rows = [[f"R-{n}00", "Ely", "x", n] for n in range(12)]
    header = ["ref", "town", "kind", "fee"]
    body = workbook(A=[header, *rows[:7]], B=rows[7:11], C=[[*header, "end"], [*rows[11], 1]])
    table = load_table(reply(body, "application/zip"))
    assert ([row["ref"] for row in table.rows], table.is_whole) == ([r[0] for r in rows], True)


def test_a_bare_ampersand_is_text():
    body = b"<r><a>A & B &amp; C</a><b><![CDATA[D & E]]></b></r>"
    assert load_xml(reply(body, "text/xml")) == {"a": "A & B & C", "b": "D & E"}


@pytest.mark.parametrize(("body", "is_sent"), [("take=10&skip=0", True), ("take=10", False)])
def test_take_is_a_page_size_only_beside_an_offset(body, is_sent):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    request = Request(f"{ROOT}/search", method="POST", headers=form, body=body)
    assert (objection_to(request) is None) == is_sent


def test_a_workbook_with_a_second_table_is_not_complete(tmp_path):
    body = workbook(A=[["a", "b"], [1, 2], [3, 4], [5, 6]], B=[["c", "d"], [7, 8]])
    summary = crawl(Api(lambda _: body, content_type="application/zip"), tmp_path, "/x").summary
    assert (summary.status, summary.items) == (Status.EXHAUSTED, 3)


def test_xml_entities_are_not_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2")
    body = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{secret.as_uri()}">]><r><a>x&e;</a></r>'
    assert "hunter2" not in load_xml(reply(body.encode(), "text/xml"))["a"]


@QUICK
@given(st.lists(st.sampled_from([*'",;\n\r\0a<>/é', "<a>", "</a>", "<b c='d'/>", "PK\x03\x04"])))
def test_any_file_gives_rows_nothing_or_a_reason(parts):
    body = "".join(parts).encode()
    assert isinstance(load_xml(reply(b"<r>" + body + b"</r>", "text/xml")), dict | None)
    with suppress(Stop):
        table = load_table(reply(body, "text/csv"))
        assert table is None or all(any(row.values()) for row in table.rows)


BODY = '{"q":"O\'Neil \\"&\\" 100%","page":1}'


@pytest.mark.parametrize(
    "command",
    [
        "curl 'https://a.test/s?f\\[x\\]=1' \\\n  -H 'x-key: k' -b 's=1' -H 'User-Agent: B' \\\n"
        '  --data-raw $\'{"q":"O\\\'Neil \\\\"&\\\\" 100\\u0025","page":1}\' --compressed',
        'curl ^"https://a.test/s?f^\\[x^\\]=1^" ^\r\n  -H ^"x-key: k^" -b ^"s=1^" ^\r\n'
        '  --data-raw ^"^{^\\^"q^\\^":^\\^"O\'Neil '
        '^\\^\\^\\^"^&^\\^\\^\\^" 100^%^\\^",^\\^"page^\\^":1^}^"',
        f"curl -XPOST --url https://a.test/s?f[x]=1 -H x-key:k -H 'cookie: s=1'"
        f" -d {shlex.quote(BODY)}",
    ],
)
def test_bash_and_windows_quoting_give_the_same_request(command):
    copied = parse_curl(command)
    assert (copied.url, copied.method, copied.body) == ("https://a.test/s?f[x]=1", "POST", BODY)
    assert copied.private_headers == {"X-Key": "k", "Cookie": "s=1"}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("Invoke-WebRequest -Uri https://a.test", "must start with curl"),
        ("curl 'https://a.test -H secret", "not closed"),
        ("curl https://a.test -d @secret", "names a file"),
        ("curl https://a.test -F a=secret", "-F is not supported"),
        ("curl https://a.test ; curl https://a.test/secret", "one request"),
        ("curl https://a.test -H $'A: secret\\r\\nB: c'", "one line"),
        ("curl file:///secret", "only http"),
    ],
)
def test_a_wrong_command_is_refused_without_being_quoted(command, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        parse_curl(command)
    assert "secret" not in str(refusal.value)


@QUICK
@given(st.text(st.characters(codec="utf-8", exclude_characters="^"), min_size=1))
def test_any_body_survives_bash_quoting(body):
    assert parse_curl(f"curl https://a.test --data-raw {shlex.quote(body)}").body == body


@QUICK
@given(st.lists(st.sampled_from([*"'\"\\^$ \n-dHux", "\\u", "$'", "http://a.test"])))
def test_any_command_gives_a_request_or_a_cause(parts):
    with suppress(ValueError):
        assert parse_curl("curl " + "".join(parts)).url.startswith("http")


@pytest.mark.parametrize(
    ("method", "path", "body", "is_search"),
    [
        ("POST", "/api/search", {}, True),
        ("POST", "/api/cases", {"page": 1, "pageSize": 10}, True),
        ("POST", "/graphql", {"query": "query Cases { cases { id } }"}, True),
        ("POST", "/graphql", {"query": "mutation { drop }", "variables": {"page": 1}}, False),
        ("POST", "/api/orders", {"item": 5, "size": 42}, False),
        ("POST", "/api/searches", {"query": "oak"}, False),
        ("POST", "/api/search", {"action": "delete", "page": 1, "size": 5}, False),
        ("POST", "/cases/_delete_by_query", {"query": {}, "from": 0, "size": 5}, False),
        ("DELETE", "/api/search", {}, False),
        ("GET", "/api/cases/7/delete", {}, False),
    ],
)
def test_only_a_search_may_be_sent(method, path, body, is_search):
    request = Request(ROOT + path, method=method, body=json.dumps(body))
    assert (objection_to(request) is None) == is_search


def copied(folder, path, body):
    headers = "-H 'X-Key: hunter2' -H 'Content-Type: application/json'"
    (file := folder / "request.txt").write_text(
        f"curl {ROOT}{path} {headers} -d '{json.dumps(body)}'"
    )
    return file


def test_a_copied_graphql_query_is_paged_and_its_headers_are_not_stored(tmp_path):
    def answer(api):
        asked = api.environ["HTTP_X_KEY"] and api.body["variables"]
        start, size = int((asked.get("after") or "c0")[1:]), min(asked["first"], 100)
        info = {"hasNextPage": start + size < api.count, "endCursor": f"c{start + size}"}
        edges = [{"cursor": "c", "node": row} for row in api.cut(start, size)]
        return {"data": {"cases": {"edges": edges, "pageInfo": info}}}

    body = {"query": "query { cases }", "variables": {"first": 10, "after": "c20"}}
    harvest(Api(answer), state := tmp_path / "state", curl=copied(tmp_path, "/graphql", body))
    files = [path for path in state.rglob("*") if path.is_file()]
    assert files and not any(b"hunter2" in path.read_bytes() for path in files)


def test_a_copied_request_that_acts_is_never_sent(tmp_path):
    outcome = crawl(
        api := Api(lambda _: {}), tmp_path, curl=copied(tmp_path, "/orders", {"item": 1})
    )
    assert (outcome.summary.status, api.requests) == (Status.FAILED, [])
