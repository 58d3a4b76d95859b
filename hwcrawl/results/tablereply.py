"""Replies that are a CSV file or an Excel workbook."""

from __future__ import annotations

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from itertools import count, islice
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy.http import Response
from w3lib.encoding import http_content_type_encoding, read_bom

from hwcrawl.outcome import Status, Stop

SHEET_COLUMN = "sheet"
MOST_UNPACKED_BYTES = 500_000_000
ZIP_MARK = b"PK\x03\x04"
_CSV_TYPE = re.compile(r"csv|separated-values|ms-excel")
_CSV_NAME = re.compile(r"\.[ct]sv\b", re.IGNORECASE)
_MARKUP = re.compile(r"\s*(?:<[a-z!?]|[\[{]\s*[\"{\]}])", re.IGNORECASE)
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
DELIMITERS = ",;\t|"
_SAMPLE_LINES = 50
"""Enough to get past a title and its notes."""


class TableFile(NamedTuple):
    rows: list[dict[str, str]]
    is_whole: bool = True
    """False if another sheet holds a table with other columns."""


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
    if not (_CSV_TYPE.search(content_type) or is_named):
        return None
    text = decoded(body, content_type)
    if _MARKUP.match(text):  # An error page, under the file's name.
        return None
    try:
        return TableFile(_records(csv_lines(text, _delimiter(text))))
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


def csv_lines(text: str, delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)


def _delimiter(text: str) -> str:
    """The one that parts the most lines into an equal number of cells."""

    def regularity(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(line) for line in islice(csv_lines(text, delimiter), _SAMPLE_LINES))
        return max(((lines, width) for width, lines in widths.items() if width > 1), default=(0, 0))

    return max(DELIMITERS, key=regularity)


def _records(table: Iterable[list[str]]) -> list[dict[str, str]]:
    lines = [line for line in table if any(cell.strip() for cell in line)]
    filled = [sum(bool(cell.strip()) for cell in line) for line in lines[:_SAMPLE_LINES]]
    # Title lines above the header fill one cell, or far fewer than the table does.
    widest = max(filled, default=0)
    header = next((place for place, cells in enumerate(filled) if 2 * cells > widest), None)
    if header is None:
        return []
    names = column_names(lines[header], max(map(len, lines)))
    blanks = dict.fromkeys(names[: len(lines[header])], "")
    return [blanks | dict(zip(names, line, strict=False)) for line in lines[header + 1 :]]


def column_names(header: list[str], width: int) -> list[str]:
    """A name of its own for each column."""
    names: dict[str, None] = {}
    for place in range(width):
        name = " ".join("".join(header[place : place + 1]).split()) or f"column {place + 1}"
        numbered = (f"{name} {number}" for number in count(place + 1))
        names[next(n for n in numbered if n not in names) if name in names else name] = None
    return list(names)


def _workbook(response: Response) -> TableFile | None:
    sheets = sheets_of(response.body, response.url)
    tables = {title: _records(lines) for title, lines in sheets.items()}
    return _joined({title: rows for title, rows in tables.items() if rows}) if sheets else None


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


def _joined(sheets: dict[str, list[dict[str, str]]]) -> TableFile:
    """The largest sheet, and those with the same columns. A sheet of one column holds notes."""
    largest = max(sheets.values(), key=lambda rows: len(rows) * len(rows[0]), default=[])
    alike = {title: rows for title, rows in sheets.items() if rows[0].keys() == largest[0].keys()}
    is_whole = all(title in alike or len(rows[0]) == 1 for title, rows in sheets.items())
    if len(alike) < 2:
        return TableFile(largest, is_whole)
    rows = [{SHEET_COLUMN: title} | row for title, rows in alike.items() for row in rows]
    return TableFile(rows, is_whole)


def texts_of(cells: Iterable[object]) -> list[str]:
    texts = [_text(cell) for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _text(cell: object) -> str:
    if isinstance(cell, datetime):  # Excel has no type for a day alone.
        return cell.date().isoformat() if cell.time() == time() else cell.isoformat()
    return "" if cell is None else str(cell)
