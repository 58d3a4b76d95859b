import sqlite3
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal
from urllib.parse import parse_qs

import openpyxl
import pyarrow.parquet
import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from hwcrawl.feeds.columns import doubts, infer
from hwcrawl.outcome import Status
from hwcrawl.report.contents import SiteReport
from tests.crawl.harness import crawl
from tests.feeds.exporting import SOURCE, export, read_csv, record

DAY = date(2026, 12, 27)


def read(cells, name="x"):
    rows = [{name: cell} for cell in cells]
    [column] = infer([name], rows, {})
    return [column.value(row) for row in rows]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-20", "", None, 3, "n/a"], [1, -20, None, None, 3, None]),
        (["1", "2.5", "3.0", 0.25], [1.0, 2.5, 3.0, 0.25]),
        (["4.50", "4.25"], [4.5, 4.25]),
        (["0.125", "1.234"], [0.125, 1.234]),
        (["$577,005.25", "-$3", "($1.50)", "0"], [577005.25, -3.0, -1.5, 0.0]),
        (["1.234,50 €", "17,00 €"], [1234.5, 17.0]),
        (["1\u202f234,5 zł", "−2 zł"], [1234.5, -2.0]),
        (["CHF 1'234.50"], [1234.5]),
        (["₹12,34,567"], [1234567]),
        (["$45,500", "$1,250"], [45500, 1250]),
        (["1.200", "17"], [1200, 17]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        ([True, False], [True, False]),
        (["12/27/2026", "1/2/2026"], [DAY, date(2026, 1, 2)]),
        (["27.12.2026", "01.02.2026", "2026-12-27"], [DAY, date(2026, 2, 1), DAY]),
        (["05/05/2026"], [date(2026, 5, 5)]),
        (["Sun, 27th Dec. 2026", "Sept 1, 2026"], [DAY, date(2026, 9, 1)]),
        (["27 декабря 2026 г."], [DAY]),
        (["1 listopada 2026", "27 grudnia 2026"], [date(2026, 11, 1), DAY]),
        (["1. listopada 2026.", "1. veljače 2026."], [date(2026, 10, 1), date(2026, 2, 1)]),
        (["2026年12月27日"], [DAY]),
        (["1850-01-01"], [date(1850, 1, 1)]),
        (
            ["12/27/2026 4:05 PM", "12/27/2026 12:00 AM", "12/27/2026"],
            [datetime(2026, 12, 27, 16, 5), datetime(2026, 12, 27), datetime(2026, 12, 27)],
        ),
    ],
)
def test_a_column_takes_the_one_reading_that_fits_every_cell(cells, values):
    assert [(type(value), value) for value in read(cells)] == [(type(v), v) for v in values]


@pytest.mark.parametrize(
    "cells",
    [
        *(["1", odd] for odd in ("007", "+1", "1e3", "-0", "1" * 16, "١", "1.10", "1\n", "(2024)")),
        *([odd] for odd in ("2023-02-29", "12/27/26", "27/12/2567", "Before 12/27/2026", "12 kg")),
        ["R12", "R13"],
        ["PEN123"],
        ["2026-12-27T10:00:00+02:00"],
        ["12/27/2026", "27/12/2026"],
        ["1.5", "1,5"],
        ["555 123 456", "555 123 457", "601 000 111"],
        ["-", "n/a"],
    ],
)
def test_what_would_not_survive_stays_text(cells):
    assert read(cells) == cells


@pytest.mark.parametrize("name", ["Zip", "Case no.", "licenceID", "Kundennummer", "Phone (work)"])
def test_a_column_named_as_an_identifier_stays_text(name):
    assert read(["10115", "7"], name) == ["10115", "7"]
    assert read(["10115", "7"], "Number of rooms") == [10115, 7]


@pytest.mark.parametrize(
    ("cells", "doubt"),
    [
        (["01/02/2026", "03/04/2026"], "days and months cannot be told apart"),
        (["1 listopada 2026"], "month names"),
        (["1.234", "5.678"], "decimals or thousands"),
        (["$5", "€5"], "one currency"),
    ],
)
def test_an_ambiguous_column_stays_text_and_is_named(cells, doubt):
    [sentence] = doubts(infer(["x"], [{"x": cell} for cell in cells], {}))
    assert doubt in sentence
    assert read(cells) == cells


def test_a_sites_other_amounts_show_its_decimal_point_but_its_coordinates_do_not():
    for other, expected in ("9,50 €", 1234), ("$9.50", 1.234), ("52.52", "1.234"):
        row = {"x": "1.234", "other": other}
        assert infer(["x"], [row], {})[0].value(row) == expected


def test_one_sites_order_of_day_and_month_says_nothing_of_anothers():
    rows = [{"x": "12/27/2026", "_source": "a"}, {"x": "01/02/2026", "_source": "b"}]
    assert infer(["x"], rows, {})[0].value(rows[1]) == "01/02/2026"
    [column] = infer(["x"], rows, {"b": {"x": "dmy"}})
    assert [column.value(row) for row in rows] == [DAY, date(2026, 2, 1)]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.dates(date(1900, 1, 1), date(2100, 1, 1)), min_size=1, max_size=4),
    st.lists(st.decimals(-(10**7), 10**7, places=2), min_size=1, max_size=4),
    st.sampled_from(["en_US", "en_GB", "en_IN", "de", "pt", "fr", "pl", "cs", "hr", "ru", "ja"]),
    st.sampled_from(["short", "medium", "long", "full"]),
)
def test_what_a_locale_writes_is_read_rightly_or_stays_text(days, amounts, locale, width):
    cells = [format_date(day, width, locale) for day in days]
    assert read(cells) in (days, cells)
    cells = [format_currency(amount + Decimal(0), "EUR", locale=locale) for amount in amounts]
    assert read(cells) == list(map(float, amounts))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.text("-.,019 $()/:²", min_size=1, max_size=18), max_size=3))
def test_a_number_keeps_every_digit(cells):
    for cell, value in zip(cells, read(cells), strict=True):
        if isinstance(value, int | float):
            digits = "".join(filter(str.isdigit, cell))
            assert f"{Decimal(repr(abs(value))):f}".replace(".", "").strip("0") == digits.strip("0")


ITEMS = [
    record(1, Issued="01/02/2026", Due="03/04/2026", Fee="1.234,50 €", Built="1850-05-17"),
    record(2, Issued="03/04/2026", Due="05/06/2026", Fee="–", Built="1950-05-17"),
]
ENDING = {"status": Status.EXHAUSTED, "report": SiteReport(date_orders={"Issued": "mdy"})}


def test_the_workbook_is_ready_to_use(tmp_path):
    notes = []
    export(tmp_path / "out.xlsx", ITEMS, notes=notes, **ENDING)
    items, about = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [row[:4] for row in items.values][1:] == [
        (datetime(2026, 1, 2), "03/04/2026", 1234.5, "1850-05-17"),
        (datetime(2026, 3, 4), "05/06/2026", "–", datetime(1950, 5, 17)),
    ]
    assert items["C2"].number_format == '#,##0.00" €"'
    assert items["B2"].alignment.vertical == "top"
    assert (items.freeze_panes, items.auto_filter.ref) == ("A2", "A1:G3")
    assert items.column_dimensions["G"].width > len(SOURCE) > items.column_dimensions["A"].width
    source, day, status, reason, count, _ = list(about.values)[1]
    assert (source, status, reason, count) == (SOURCE, "exhausted", "Because.", 2)
    assert isinstance(day, datetime)
    assert notes == ['The column "Due" stays text: its days and months cannot be told apart.']


@pytest.mark.parametrize("kind", ["sqlite", "parquet"])
def test_the_currency_gets_a_column_which_appending_does_not_repeat(tmp_path, kind):
    path = tmp_path / f"out.{kind}"
    export(path, ITEMS, "append", **ENDING)
    export(path, [*ITEMS, record(3, Issued="12/27/2026", Fee="2,00 €")], "append", **ENDING)
    if kind == "parquet":
        rows = [list(row.values()) for row in pyarrow.parquet.read_table(path).to_pylist()]
    else:
        with closing(sqlite3.connect(path)) as database:
            rows = database.execute("SELECT * FROM items").fetchall()
    assert [(str(row[0]), *row[2:4], len(row)) for row in rows] == [
        ("2026-01-02", 1234.5, "€", 8),
        ("2026-03-04", None, None, 8),
        ("2026-12-27", 2.0, "€", 8),
    ]


def test_csv_keeps_the_sites_own_text(tmp_path):
    export(tmp_path / "out.csv", ITEMS, **ENDING)
    assert read_csv(tmp_path / "out.csv") == ITEMS


@pytest.mark.parametrize(("written", "order"), [("%m/%d/%Y", "mdy"), ("%d/%m/%Y", "dmy")])
def test_a_probed_range_shows_the_order_also_to_a_run_that_is_reused(tmp_path, written, order):
    days = [date(2024, month, day) for month in range(1, 13) for day in (2, 5, 11)]

    def app(environ, start_response):
        asked = {name: values[0] for name, values in parse_qs(environ["QUERY_STRING"]).items()}
        low, high = asked.get("from", "0"), asked.get("to", "9")
        rows = [
            f"<tr><td>Licence {day:%j}</td><td>{day:{written}}</td></tr>"
            for day in days
            if low <= str(day) <= high
        ]
        form = """<form><label>Issued from <input type=date name=from></label>
            <label>Issued to <input type=date name=to></label><button>Search</button></form>"""
        table = f"<table><tr><th>Name</th><th>Issued</th></tr>{''.join(rows)}</table>"
        start_response("200 OK", [])
        return [f"{form}<p>{len(rows)} results</p>{table}".encode()]

    for _ in range(2):
        outcome = crawl(app, tmp_path, where="from=2024")
        assert outcome.account.date_orders == {"Issued": order}
    assert outcome.summary.reused_from
