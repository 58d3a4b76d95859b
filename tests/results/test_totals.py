import pytest

from hwcrawl.query import Precision, Total
from hwcrawl.results import Layout, Sample, learn_layout
from tests.results.site import response

ROWS = "<ul>" + "<li>A record</li>" * 10 + "</ul>"
NEXT = '<a href="?page=2">Next</a>'
LAYOUT = Layout("//li", columns={"text": "."})


def read(line, typed=(), more=NEXT):
    return LAYOUT.read(response(f"<p>{line}</p>{ROWS}{more}"), typed)


@pytest.mark.parametrize(
    "line",
    [
        "1,234 results",
        "1.234 Treffer",
        "1&nbsp;234 résultats",
        "1'234 Ergebnisse gefunden",
        "Showing 1 to 10 of 1,234 entries (filtered from 9,999 total entries)",
        "Results <b>1</b>–<b>10</b> of <b>1234</b> for “2020” (0.25 seconds)",
        "Page 1 of 124 (1234 items)",
        "Page 1 of 124, showing 10 records out of 1234 total",
        "(1-10/1234) Per page: 25, 50",
        "Total: 1234",
        "Rows 0 - 9 (1234 total, in 0.02 seconds)",
        "Lignes 0 - 9 (total de 1234, en 0.02 seconde)",
        "Rows 1 thru 10 of 1234",
        "1234 öğeden 1-10 gösteriliyor",
        "Összesen 1234 tételből 11–20 látható",
        "Items in this collection: 1234",
        "Number of licences: 1,234",
        "1,234 characters found",
        "Search results (1234)",
        "Se encontraron 1.234 resultados",
        "Trovati 1.234 risultati",
        "Znaleziono 1 234 wyników",
        "Найдено: 1 234",
        "1,234件中 1～10件を表示",
        "共 1234 条记录",
        "<a>1</a> <a>2</a> <b>124</b> 1234 results",
    ],
)
def test_stated_totals(line):
    assert read(line).total == Total(1234)


@pytest.mark.parametrize(
    ("line", "precision"),
    [
        ("1-10 of about 1,000 matches", Precision.ABOUT),
        ("Ungefähr 1.000 Ergebnisse", Precision.ABOUT),
        ("約 1,000 件", Precision.ABOUT),
        ("1000+ results", Precision.AT_LEAST),
        ("Search found more than 1000 matches", Precision.AT_LEAST),
        ("1 - 10 sur plus de 1 000", Precision.AT_LEAST),
    ],
)
def test_inexact_totals(line, precision):
    assert read(line).total == Total(1000, precision)


@pytest.mark.parametrize(
    "line",
    [
        "Page 1 of 124",
        "Seite 1 von 124",
        "124 pages",
        "Show 50 results per page",
        "Showing 10 results",
        "Showing results 1-10",
        "Next 20 results",
        "Results for 1999",
        'Results: "1999"',
        "Search results: 1999",
        "© 2020 Example",
        "Books (120)",
        "3 results",
        "12 items in your cart",
        "Rated 40 out of 50",
        "Results for the year: 1987",
        "Items per page: 50",
        "Type at least 12 characters to see results",
        "From 1/16 to 1/27",
    ],
)
def test_other_numbers_are_not_totals(line):
    assert read(line, ("1999",)).total is None


@pytest.mark.parametrize(
    ("line", "total", "cap", "overflow"),
    [
        ("1537 flights found, showing the first 200.", Total(1537), 200, True),
        ("Es werden nur die ersten 500 Treffer angezeigt", None, 500, True),
        ("Seuls les 200 premiers résultats sont affichés.", None, 200, True),
        ("Too many results. Please narrow your search.", None, None, True),
        ("This result was limited to 500 bugs.", None, 500, True),
        ("57 results. Only the first 200 are shown.", Total(57), None, False),
        ("Showing the first 10 of 57 results", Total(57), None, False),
        ("If there are too many results, add a word.", None, None, False),
        ("Top 100 authors", None, None, False),
    ],
)
def test_caps(line, total, cap, overflow):
    reading = read(line)
    assert (reading.total, reading.cap, reading.overflow) == (total, cap, overflow)


def test_too_many_with_no_rows_is_not_no_match():
    reading = LAYOUT.read(response("<p class=error>Too many matches (5120 found). Enter more."))
    assert (reading.acceptance, reading.overflow, reading.total) == ("accepted", True, Total(5120))


def test_samples_tell_the_total_from_a_standing_figure():
    def page(total, rows):
        items = "".join(f'<li><a href="/{total}/{n}">Record {total}.{n}</a>' for n in range(rows))
        more = NEXT if total > rows else ""
        return response(f"<p>90000 records found so far<p>{total} fuglar<ul>{items}</ul>{more}")

    probes = [
        Sample(page(0, 0), ("zq",), True),
        Sample(page(7, 7), ("a",)),
        Sample(page(31, 10), ("b",)),
    ]
    assert learn_layout(probes).read(page(55, 10)).total == Total(55)


def counted(line, total, rows=15):
    items = "".join(f'<li><a href="/{total}/{n}">Record {total}.{n}</a>' for n in range(rows))
    return response(f"<p>{line.format(total)}</p><ul>{items}</ul>")


@pytest.mark.parametrize("line", ["{:,} characters", "{} days", "Fjöldi í safni: {}", "{} users"])
def test_a_number_that_varies_as_a_total_would_is_the_total(line):
    probes = [Sample(counted(line, total), (q,)) for q, total in [("a", 9000), ("b", 412)]]
    assert learn_layout(probes).read(counted(line, 77)).total == Total(77)


def test_one_of_two_such_numbers_is_not_guessed():
    line = "{0} fuglar<p>1{0} egg"
    probes = [Sample(counted(line, total), (q,)) for q, total in [("a", 9000), ("b", 412)]]
    assert learn_layout(probes).read(counted(line, 77)).total is None
