"""An Excel workbook, through XlsxWriter: a sheet of items, and one that says where they came from.

What exceeds Excel's limits goes on: long text in further columns, and rows on further sheets.
There is no `read`, since writing a workbook again would drop whatever its user added.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from math import ceil
from typing import IO, Any
from zipfile import ZipFile

from hwcrawl.feeds.columns import TypedColumn, TypedExporter, doubts
from hwcrawl.feeds.evidence import CellFormat, CellType, as_text
from hwcrawl.feeds.exporter import Row, Unreadable
from hwcrawl.feeds.xml import count_elements
from hwcrawl.outcome import Summary
from hwcrawl.report import words

SHEET_ROWS = 1_048_575
CELL_CHARACTERS = 32_767 // 2
"""Excel counts UTF-16 units, of which one character may take two."""
FIRST_YEAR = 1900
"""Where a spreadsheet's calendar starts."""
OPTIONS = {"constant_memory": True, "use_zip64": True}
_DATE_FORMATS = {CellType.DATE: "yyyy-mm-dd", CellType.DATETIME: "yyyy-mm-dd hh:mm:ss"}
_WIDEST = 50
"""In characters: about a third of a laptop's screen."""
_FILTER_BUTTON = 3


@dataclass
class _Extent:
    """How much room a column takes."""

    column: TypedColumn
    longest: int = 0

    @property
    def parts(self) -> int:
        return max(1, ceil(self.longest / CELL_CHARACTERS))

    @property
    def width(self) -> int:
        cell_format = self.column.format
        if cell_format.type in _DATE_FORMATS:
            needed = len(_DATE_FORMATS[cell_format.type])
        else:
            needed = self.longest
        # A number that does not fit is shown as ###, and capitals are wider than digits.
        return min(_WIDEST, ceil(1.1 * max(needed, len(self.column.name) + _FILTER_BUTTON)) + 2)

    def headers(self) -> list[str]:
        name = self.column.name
        return [name, *(f"{name} (part {part})" for part in range(2, self.parts + 1))]

    def cells(self, row: Row) -> list[Any]:
        value = self.column.value(row)
        if value is None:  # A dash among numbers stays, since a spreadsheet still sums them.
            value = row.get(self.column.name) or None
        if self.longest <= CELL_CHARACTERS:
            return [value]
        starts = range(0, self.longest, CELL_CHARACTERS)
        return [(value or "")[start : start + CELL_CHARACTERS] or None for start in starts]


class XlsxExporter(TypedExporter):
    def write(self, names: list[str], rows: Iterable[Row]) -> None:
        import xlsxwriter  # type: ignore[import-untyped]

        columns = self.columns(names, rows)
        extents = [_Extent(column) for column in columns]
        count = 0
        for row in rows:
            count += 1
            for extent in extents:
                if (cell := row.get(extent.column.name)) is not None:
                    extent.longest = max(extent.longest, len(as_text(cell)))
        summaries = [site.summary for site in self.sites()]
        remaining = iter(rows)
        with xlsxwriter.Workbook(self.file, OPTIONS) as book:
            _add_items(book, "Items", extents, islice(remaining, SHEET_ROWS))
            if summaries:
                _add_about(book, summaries, doubts(columns))
            for number in range(2, ceil(count / SHEET_ROWS) + 1):
                _add_items(book, f"Items {number}", extents, islice(remaining, SHEET_ROWS))

    def count(self, file: IO[bytes]) -> int:
        """The rows below the header of the first sheet, as saved by us or by a spreadsheet."""
        with ZipFile(file) as book, book.open("xl/worksheets/sheet1.xml") as sheet:
            rows = count_elements(sheet, "row") - 1
        if rows >= SHEET_ROWS:
            raise Unreadable("its rows go on in further sheets")
        return rows


def _add_items(book: Any, name: str, extents: Sequence[_Extent], rows: Iterable[Row]) -> None:
    sheet = book.add_worksheet(name)
    headers: list[str] = []
    for extent in extents:
        style = book.add_format(_style(extent.column.format))
        sheet.set_column(len(headers), len(headers) + extent.parts - 1, extent.width, style)
        headers += extent.headers()
    _write_header(book, sheet, headers)
    last = 0
    for last, row in enumerate(rows, 1):
        _write_row(sheet, last, [cell for extent in extents for cell in extent.cells(row)])
    if headers:
        sheet.autofilter(0, 0, last, len(headers) - 1)


def _style(cell_format: CellFormat) -> dict[str, Any]:
    """A spreadsheet would set dates and numbers hard against the text of the next column."""
    is_number = cell_format.type in (CellType.INTEGER, CellType.DECIMAL)
    alignment = {"align": "right", "indent": 1} if is_number else {"align": "left"}
    # A cell of several lines would otherwise show its last one, and run up over the row above.
    return {"num_format": _number_format(cell_format), "valign": "top", **alignment}


def _number_format(cell_format: CellFormat) -> str:
    """Shows a number as the site does, with its currency, but with the reader's own separators."""
    if cell_format.type in _DATE_FORMATS:
        return _DATE_FORMATS[cell_format.type]
    currency, decimals = cell_format.currency, cell_format.decimals
    digits = "#,##0" if cell_format.is_grouped else "0"
    if cell_format.type is CellType.DECIMAL and decimals:
        digits += "." + "0" * decimals
    elif cell_format.type is CellType.DECIMAL and currency:
        digits += ".00####"
    elif cell_format.type is not CellType.INTEGER:
        return "General"
    if not currency:
        return digits
    if cell_format.currency_is_first:
        return f'"{currency}{" " if currency[-1].isalpha() else ""}"{digits}'
    return f'{digits}" {currency}"'


def _add_about(book: Any, summaries: Sequence[Summary], notes: Iterable[str]) -> None:
    sheet = book.add_worksheet("About")
    widths = {"Source": 45, "Date": 18, "Status": 12, "Reason": 70, "Items": 10, "Coverage": 18}
    for place, (name, width) in enumerate(widths.items()):
        number_format = "yyyy-mm-dd hh:mm" if name == "Date" else "General"
        style = book.add_format(
            {"text_wrap": True, "align": "left", "valign": "top", "num_format": number_format}
        )
        sheet.set_column(place, place, width, style)
    _write_header(book, sheet, widths)
    for number, summary in enumerate(summaries, 1):
        _write_row(sheet, number, _about(summary))
    for number, note in enumerate(notes, len(summaries) + 2):
        sheet.write_string(number, list(widths).index("Reason"), note)


def _about(summary: Summary) -> Iterator[Any]:
    ended = datetime.fromisoformat(summary.reused_from) if summary.reused_from else datetime.now()
    yield summary.url
    yield ended.astimezone().replace(tzinfo=None, microsecond=0)
    yield summary.status.value
    yield summary.reason
    yield summary.items
    yield words.coverage(summary.coverage)


def _write_header(book: Any, sheet: Any, names: Iterable[str]) -> None:
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, book.add_format({"bold": True, "bottom": 1}))
    _write_row(sheet, 0, names)


def _write_row(sheet: Any, row: int, values: Iterable[Any]) -> None:
    """Each cell takes its row's or its column's style."""
    for place, value in enumerate(values):
        if isinstance(value, date):
            if value.year < FIRST_YEAR:
                sheet.write_string(row, place, str(value))
            else:
                sheet.write_datetime(row, place, value)
        elif not isinstance(value, str):
            sheet.write(row, place, value)
        elif value.startswith("<r>"):
            # XlsxWriter takes such a string for its own rich-text markup and would not escape it.
            sheet.write_rich_string(row, place, value[0], value[1], value[2:])
        else:
            sheet.write_string(row, place, value)
