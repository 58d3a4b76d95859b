import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime
from xml.etree import ElementTree

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwcrawl.feeds import exporter, xlsx
from hwcrawl.feeds.csv import cell
from hwcrawl.outcome import UsageError
from tests.feeds.exporting import export, open_feeds, read_csv, record

MIXED = [
    {"code": "007", "n": "-5", "price": "4.50", "day": "2024-02-29", "note": "=1+1", "ok": True},
    {"code": "12", "n": "", "price": "0.25", "day": "", "note": "Île", "ok": False, "late": [1]},
]


def test_csv_has_late_columns_with_ours_last_and_a_byte_order_mark(tmp_path, monkeypatch):
    monkeypatch.setattr(exporter, "BATCH_ROWS", 2)
    path = tmp_path / "out.csv"
    export(path, [*(record(n, name=f"é{n}") for n in range(4)), record(4, late='a,"b"\nc')])
    assert path.read_bytes().startswith(b"\xef\xbb\xbfname,late,_id,_fetched_at,_source\r\n")
    cells = [(row["name"], row["late"]) for row in read_csv(path)]
    assert cells == [("é0", ""), ("é1", ""), ("é2", ""), ("é3", ""), ("", 'a,"b"\nc')]


@pytest.mark.parametrize(
    "text",
    ["=1+1", "+SUM(A1)", "-2+3", "@x", "\t=1", "\r=1", "  =1", "＝1", "-1+cmd|'x'!A0", "-5\n=1"],
)
def test_a_formula_becomes_text(text):
    assert cell(text) == f"'{text}"


@pytest.mark.parametrize(
    "text",
    ["-5", "+1.5", "-4,5", "-1,234.50", "-1 234,5", "-.5", "-2e-3", "-5%", "-$3", "-", "a=b"],
)
def test_numbers_and_plain_text_stay_as_they_are(text):
    assert cell(text) == text


@settings(derandomize=True, max_examples=200)
@given(st.text("=+-@' \t1.,a("))
def test_escaping_adds_one_apostrophe_at_most_however_often_a_file_is_rewritten(text):
    assert cell(cell(text)) == cell(text) in (text, f"'{text}")


def test_headers_lists_and_dicts_are_readable_and_inert(tmp_path):
    item = {"=h": ["=a", "é"], "deep": [{"k": "é"}], "tricky": ["a; b", "c"], "n": -5, "no": None}
    export(tmp_path / "out.csv", [item])
    assert read_csv(tmp_path / "out.csv") == [
        {"'=h": "'=a; é", "deep": '[{"k": "é"}]', "tricky": '["a; b", "c"]', "n": "-5", "no": ""}
    ]


def test_scrapys_own_options_and_item_types_still_apply(tmp_path):
    @dataclass
    class Tree:
        species: str
        height: int

    path = tmp_path / "out.csv"
    fields = {"height": "m", "absent": "x", "species": "tree"}
    export(path, [Tree("oak", 3)], fields=fields, item_export_kwargs={"delimiter": ";"})
    assert path.read_text("utf-8-sig") == "m;x;tree\n3;;oak\n"


@pytest.mark.parametrize("name", ["out.json", "out.jsonl"])
def test_json_is_utf8_even_with_a_lone_surrogate(tmp_path, name):
    item = {"name": "Île \ud800", "tags": ["=a"]}
    export(tmp_path / name, [item])
    text = (tmp_path / name).read_text("utf-8")
    assert "Île" in text
    assert json.loads(text) in (item, [item])


def test_sqlite(tmp_path):
    export(tmp_path / "out.sqlite", [*MIXED, {"Code": "x", 'a"); DROP': "y"}])
    with closing(sqlite3.connect(tmp_path / "out.sqlite")) as database:
        cursor = database.execute("SELECT * FROM items")
        assert [column[0] for column in cursor.description][-2:] == ["Code (2)", 'a"); DROP']
        assert [row[:7] for row in cursor][:2] == [
            ("007", -5, 4.5, "2024-02-29", "=1+1", 1, None),
            ("12", None, 0.25, None, "Île", 0, "[1]"),
        ]


def test_parquet(tmp_path):
    export(tmp_path / "out.parquet", MIXED)
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pydict() == {
        "code": ["007", "12"],
        "n": [-5, None],
        "price": [4.5, 0.25],
        "day": [date(2024, 2, 29), None],
        "note": ["=1+1", "Île"],
        "ok": [True, False],
        "late": [None, "[1]"],
    }


def test_xlsx_has_types_and_neither_formulas_nor_markup(tmp_path):
    markup = "<r><t>a</t></r></is><f>1+1</f><is><r></r>"
    export(tmp_path / "out.xlsx", [*MIXED, {"code": markup, "note": "{=1}", "=h": "<r>"}])
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert list(sheet.values) == [
        ("code", "n", "price", "day", "note", "ok", "late", "=h"),
        ("007", -5, 4.5, datetime(2024, 2, 29), "=1+1", True, None, None),
        ("12", None, 0.25, None, "Île", False, "[1]", None),
        (markup, None, None, None, "{=1}", None, None, "<r>"),
    ]
    assert "f" not in {cell.data_type for row in sheet for cell in row}


def test_xlsx_keeps_numbers_beside_a_dash(tmp_path):
    export(tmp_path / "out.xlsx", [{"delay": "-4"}, {"delay": "—"}])
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert list(sheet.values) == [("delay",), (-4,), ("—",)]


def test_xlsx_continues_long_text_and_many_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 2)
    text = "abcdefg" * 5000
    export(tmp_path / "out.xlsx", [{"text": "a", "n": "1"}, {"n": "2"}, {"text": text, "n": "3"}])
    first, second = (list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "out.xlsx"))
    assert first[0] == second[0] == ("text", "text (part 2)", "text (part 3)", "n")
    assert first[1:] == [("a", None, None, 1), (None, None, None, 2)]
    assert "".join(second[1][:3]) == text


def test_xml_is_well_formed_whatever_the_names_and_cells(tmp_path):
    names = ["Case no.", "2024", "", "a:b", "<&\"'>", "Größe", "\x01", "plain"]
    export(tmp_path / "out.xml", [dict.fromkeys(names, "a\x0b<b") | {"deep": [{"a b": 1}]}])
    [item] = ElementTree.parse(tmp_path / "out.xml").getroot()
    written = [cell.get("name", cell.tag) for cell in item]
    assert written == [*names[:-2], "\ufffd", "plain", "deep"]
    assert item.findtext("plain") == "a\ufffd<b"
    assert item.findtext("deep/value/field[@name='a b']") == "1"


def test_csv_takes_scrapys_options_for_lists_and_errors(tmp_path):
    options = {"join_multivalued": "|", "errors": "replace"}
    export(tmp_path / "out.csv", [{"a": ["é", "b"]}], encoding="ascii", item_export_kwargs=options)
    assert read_csv(tmp_path / "out.csv") == [{"a": "?|b"}]


@pytest.mark.parametrize("options", [{"errors": "skip"}, {"delimeter": ";"}, {"delimiter": ";;"}])
def test_a_wrong_csv_option_is_refused_before_the_crawl(tmp_path, options):
    with pytest.raises(UsageError, match="wrong feed option"):
        open_feeds(tmp_path / "out.csv", item_export_kwargs=options)


@pytest.mark.parametrize("name", ["out.json", "out.jsonl"])
@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "utf-16"])
def test_json_is_written_and_appended_to_in_the_feeds_encoding(tmp_path, name, encoding):
    items = [record(n, name="Île 東京 🌳") for n in range(2)]
    for item in items:
        assert export(tmp_path / name, [item], "append", encoding=encoding)
    text = (tmp_path / name).read_text(encoding)
    lines = text.splitlines()
    assert (json.loads(text) if name == "out.json" else list(map(json.loads, lines))) == items
