"""An Excel workbook, through XlsxWriter.

What exceeds Excel's limits goes on: long text in further columns, and rows on further sheets.
There is no `read`, since writing a workbook again would drop whatever its user added.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import date
from math import ceil
from typing import IO, Any
from zipfile import ZipFile

from hwcrawl.feeds.columns import Kind, as_text, infer, typed
from hwcrawl.feeds.exporter import Row, TableExporter, Unreadable
from hwcrawl.feeds.xml import count_elements

SHEET_ROWS = 1_048_575
CELL_CHARACTERS = 32_767 // 2
"""Excel counts UTF-16 units, of which one character may take two."""
NO_VALUE = frozenset({"-", "–", "—", "n/a", "N/A", "NULL"})
"""These stay as they are among numbers or dates, which a spreadsheet then still sums."""
OPTIONS = {"constant_memory": True, "default_date_format": "yyyy-mm-dd", "use_zip64": True}


class XlsxExporter(TableExporter):
    def write(self, names: list[str], rows: Iterable[Row]) -> None:
        import xlsxwriter  # type: ignore[import-untyped]

        columns = infer(names, rows, NO_VALUE)
        spans = [1] * len(columns)
        texts = [(place, c.name) for place, c in enumerate(columns) if c.kind is Kind.TEXT]
        for row in rows:
            for place, name in texts:
                spans[place] = max(
                    spans[place], ceil(len(as_text(row.get(name))) / CELL_CHARACTERS)
                )
        headers = [
            f"{name} (part {part + 1})" if part else name
            for name, span in zip(names, spans, strict=True)
            for part in range(span)
        ]
        with xlsxwriter.Workbook(self.file, OPTIONS) as book:
            for number, values in enumerate(typed(columns, rows, NO_VALUE)):
                if number % SHEET_ROWS == 0:
                    sheet = _add_sheet(book, headers)
                _write_row(sheet, number % SHEET_ROWS + 1, _spread(values, spans))

    def count(self, file: IO[bytes]) -> int:
        """The rows below the header of the first sheet, as saved by us or by a spreadsheet."""
        with ZipFile(file) as book, book.open("xl/worksheets/sheet1.xml") as sheet:
            rows = count_elements(sheet, "row") - 1
        if rows >= SHEET_ROWS:
            raise Unreadable("its rows go on in further sheets")
        return rows


def _add_sheet(book: Any, headers: list[str]) -> Any:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(headers) - 1, 18)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    _write_row(sheet, 0, headers)
    return sheet


def _spread(values: list[Any], spans: list[int]) -> Iterator[Any]:
    for value, span in zip(values, spans, strict=True):
        if span == 1:
            yield value
        else:
            for start in range(0, span * CELL_CHARACTERS, CELL_CHARACTERS):
                yield (value or "")[start : start + CELL_CHARACTERS] or None


def _write_row(sheet: Any, row: int, values: Iterable[Any]) -> None:
    for place, value in enumerate(values):
        if isinstance(value, date):
            sheet.write_datetime(row, place, value)
        elif not isinstance(value, str):
            sheet.write(row, place, value)
        elif value.startswith("<r>"):
            # XlsxWriter takes such a string for its own rich-text markup and would not escape it.
            sheet.write_rich_string(row, place, value[0], value[1], value[2:])
        else:
            sheet.write_string(row, place, value)
