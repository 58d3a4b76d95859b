"""Replies that are a CSV file or an Excel workbook."""

from __future__ import annotations

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, time
from itertools import islice
from urllib.parse import urlsplit

from scrapy.http import Response
from w3lib.encoding import http_content_type_encoding, read_bom

from hwcrawl.outcome import Status, Stop
from hwcrawl.results.table_lines import (
    SAMPLE_LINES,
    TableFile,
    are_like_columns,
    column_names,
    table_of,
)

SHEET_COLUMN = "sheet"
MOST_UNPACKED_BYTES = 500_000_000
ZIP_MARK = b"PK\x03\x04"
_CSV_TYPE = re.compile(r"csv|separated-values|ms-excel")
_PLAIN_TYPE = re.compile(r"text/plain|octet-stream")
_CSV_NAME = re.compile(r"\.[ct]sv\b", re.IGNORECASE)
_MARKUP = re.compile(r"\s*(?:<[a-z!?]|[\[{]\s*[\"{\]}])", re.IGNORECASE)
_ERROR_PAGE = re.compile(r"\s*<(?:br|b|html|!doctype)\b", re.IGNORECASE)
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
DELIMITERS = ",;\t|"


def load_table(response: Response) -> TableFile | None:
    """The rows by their column names, or None if the reply is no such file."""
    body = response.body
    if body.startswith(ZIP_MARK):
        return _workbook(response)
    content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
    if body.startswith(_OLD_WORKBOOK) and "excel" in content_type:
        reason = f"{response.url} is a workbook in the old .xls format; only .xlsx can be read."
        raise Stop(Status.FAILED, reason)
    disposition = (response.headers.get("Content-Disposition") or b"").decode("latin-1")
    is_named = _CSV_NAME.search(f"{urlsplit(response.url).path} {disposition}")
    is_declared = _CSV_TYPE.search(content_type) or is_named
    is_plain = _PLAIN_TYPE.search(content_type) and b"\0" not in body[:1000]
    if not (is_declared or is_plain):
        return None
    text = decoded(body, content_type)
    if _MARKUP.match(text):  # An error page, under the file's name.
        return None
    try:
        return _csv_table(text) if is_declared or _is_delimited(text) else None
    except csv.Error as error:
        raise Stop(
            Status.FAILED, f"The file at {response.url} is not valid CSV: {error}."
        ) from None


def decoded(body: bytes, content_type: str = "") -> str:
    marked, mark = read_bom(body)
    for encoding in filter(None, (marked, "utf-8", http_content_type_encoding(content_type))):
        try:
            return body.removeprefix(mark or b"").decode(encoding)
        except UnicodeDecodeError:
            continue
    return body.decode("cp1252", errors="replace")  # What Excel writes in the West.


def csv_lines(text: str, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict)


def _delimiter(text: str) -> str:
    return max(DELIMITERS, key=lambda d: _regularity(islice(csv_lines(text, d), SAMPLE_LINES)))


def _regularity(lines: Iterable[list[str]]) -> tuple[int, int]:
    """The most lines that have an equal number of cells, and that number."""
    widths = Counter(map(len, lines))
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))


def _csv_table(text: str) -> TableFile:
    """An export that ran out of time ends in the middle of a line, or in an error page."""
    lines = _lines(text)
    full_lines, width = _regularity(lines)
    short = [place for place, line in enumerate(lines) if len(line) < width]
    for place in short:
        if place >= full_lines and _ERROR_PAGE.match("".join(lines[place])):
            return table_of(lines[:place])._replace(is_whole=False)
    only_the_last_is_short = short == [full_lines] == [len(lines) - 1]
    if only_the_last_is_short and len(lines[-1]) > 1 and not text.endswith(("\n", "\r")):
        return table_of(lines[:-1])._replace(is_whole=False)
    return table_of(lines)


def _lines(text: str) -> list[list[str]]:
    """A stray quote opens a cell that would swallow the lines after it."""
    delimiter = _delimiter(text)
    with suppress(csv.Error):
        return list(csv_lines(text, delimiter, strict=True))
    as_quoted = list(csv_lines(text, delimiter))
    one_by_one = [_cells(line, delimiter) for line in re.split(r"\r\n?|\n", text)]
    return max(as_quoted, one_by_one, key=_regularity)


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv_lines(line, delimiter, strict=True), [])
    except csv.Error:
        return line.split(delimiter)


def _is_delimited(text: str) -> bool:
    """Whether a text that does not call itself CSV has as many cells in each line."""
    sample = list(filter(None, islice(csv_lines(text, _delimiter(text)), SAMPLE_LINES)))
    lines, width = _regularity(sample)
    return lines == len(sample) and min(lines, width) > 2


def _workbook(response: Response) -> TableFile | None:
    sheets = sheets_of(response.body, response.url)
    return joined({title: table_of(lines) for title, lines in sheets.items()}) if sheets else None


def sheets_of(body: bytes, place: str) -> dict[str, list[list[str]]]:
    """The lines of each sheet, by its title. An archive that is no workbook has none."""
    from openpyxl import load_workbook  # It takes a third of a second to import.

    file = io.BytesIO(body)
    try:
        with zipfile.ZipFile(file) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                return {}
            if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
                limit = f"{MOST_UNPACKED_BYTES // 10**6} MB"
                raise Stop(Status.FAILED, f"The workbook at {place} unpacks to over {limit}.")
        sheets = {}
        for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # The stated ones may be wrong.
            sheets[sheet.title] = list(map(texts_of, sheet.iter_rows(values_only=True)))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise Stop(Status.FAILED, f"The workbook at {place} is damaged: {error}.") from None
    return sheets


def joined(tables: dict[str, TableFile]) -> TableFile:
    """The largest sheet, and those with like columns. A sheet of one column holds notes."""
    sheets = {title: table.rows for title, table in tables.items() if table.rows}
    largest = max(sheets.values(), key=lambda rows: len(rows) * len(rows[0]), default=[])
    continued = {title: _continuing(rows, list(largest[0])) for title, rows in sheets.items()}
    alike = {title: rows for title, rows in continued.items() if rows}
    is_whole = all(
        tables[title].is_whole if title in alike else len(rows[0]) == 1
        for title, rows in sheets.items()
    )
    if len(alike) < 2:
        return TableFile(largest, is_whole)
    rows = [{SHEET_COLUMN: title} | row for title, rows in alike.items() for row in rows]
    return TableFile(rows, is_whole)


def _continuing(rows: list[dict[str, str]], names: list[str]) -> list[dict[str, str]]:
    """The rows, if they have nearly these columns, or as many columns and no header."""
    if list(rows[0]) == column_names([], len(names)):
        return [dict(zip(names, row.values(), strict=False)) for row in rows]
    return rows if are_like_columns(set(names), set(rows[0])) else []


def texts_of(cells: Iterable[object]) -> list[str]:
    texts = [_text(cell) for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _text(cell: object) -> str:
    if isinstance(cell, datetime):  # Excel has no type for a day alone.
        return cell.date().isoformat() if cell.time() == time() else cell.isoformat()
    return "" if cell is None else str(cell)
