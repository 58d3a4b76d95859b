"""The file that `each` names: a table, or plain lines.

A file does not say which line is its header, or what parts its cells. But `where` names some of its
columns, so the header is the line that has those, with whatever separator gives it them.
"""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from hwcrawl.languages import phrases
from hwcrawl.outcome import Stop, UsageError
from hwcrawl.results import table_lines, tablereply
from hwcrawl.where import Condition, ExactValue

MOST_BYTES = 50_000_000
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_NO_SEPARATOR = "\x1f"
"""No file has it, so each line is read as one cell, which may be in quotes."""
_LINES_TO_HEADER = 20
_LINES_TO_HEADING = 4
"""A lone column's heading is known only by its words, so few lines may be passed over for it."""
_UNNAMED = "Value"

Lines = list[list[str]]


@dataclass(frozen=True)
class NameList:
    columns: Sequence[str]
    rows: Sequence[Mapping[str, str]]

    def filled(self, template: Condition, row: Mapping[str, str]) -> Condition:
        """A condition with the row's cells in place of its `{Column}`s. They are never syntax."""

        def cell(placeholder: re.Match[str]) -> str:
            named = (name for name in self.columns if _plain(name) == _plain(placeholder[1]))
            return row[next(named, self.columns[0])]

        value = " ".join(_PLACEHOLDER.sub(cell, template.value).split())
        value = unicodedata.normalize("NFC", value)  # A Mac may part a letter from its accent.
        is_range = ".." in _PLACEHOLDER.sub("", template.value)
        if is_range:
            return Condition(template.field, "" if value == ".." else value)
        return ExactValue(template.field, value)


def is_template(condition: Condition) -> bool:
    return bool(_PLACEHOLDER.search(condition.value))


def read_name_list(path: Path, where: Sequence[Condition]) -> NameList:
    """Raises `UsageError` if the file has no rows, or lacks a column that `where` names."""
    named = [name.strip() for each in where for name in _PLACEHOLDER.findall(each.value)]
    named = list(dict.fromkeys(filter(None, named)))
    try:
        readings = list(_readings(path))
    except (OSError, csv.Error, Stop) as problem:
        raise UsageError(f"Cannot read {path}: {problem}") from None
    table = _from_header(readings, named) or _lone_column(path, readings, named)
    if len(table) < 2:
        raise UsageError(f"{path} has no rows to search for")
    columns = table_lines.column_names(table[0], max(map(len, table)))
    blanks = dict.fromkeys(columns, "")
    rows = [blanks | dict(zip(columns, line, strict=False)) for line in table[1:]]
    return NameList(columns, rows)


def _readings(path: Path) -> Iterator[Lines]:
    """A workbook's sheets, or a text as whole lines and then by each separator."""
    if path.stat().st_size > MOST_BYTES:
        raise UsageError(f"{path} is over {MOST_BYTES // 10**6} MB; split it")
    body = path.read_bytes()
    if body.startswith(tablereply.ZIP_MARK):
        yield from map(_tidied, tablereply.sheets_of(body, path.name).values())
    elif "\0" in (text := tablereply.decoded(body)):
        raise UsageError(f"{path} is neither text nor an .xlsx workbook; save it as one of those")
    else:
        separators = _NO_SEPARATOR + tablereply.DELIMITERS
        whole, *parted = (_tidied(tablereply.csv_lines(text, each)) for each in separators)
        # A spreadsheet ends each line with separators if further columns once held something.
        one_column = (lines for lines in parted if all(len(line) == 1 for line in lines))
        yield next((lines for lines in one_column if lines != whole), whole)
        yield from parted


def _tidied(lines: Iterable[list[str]]) -> Lines:
    trimmed = (tablereply.texts_of(cell.strip() for cell in line) for line in lines)
    return [line for line in trimmed if line]


def _from_header(readings: Sequence[Lines], named: Sequence[str]) -> Lines:
    """The table under the widest line that has these names. A title may repeat one of them."""
    wanted = set(map(_plain, named))
    tables = (
        lines[place:]
        for lines in readings
        for place, line in enumerate(lines[:_LINES_TO_HEADER])
        if wanted and wanted <= set(map(_plain, line))
    )
    return max(tables, key=lambda table: len(table[0]), default=[])


def _lone_column(path: Path, readings: Sequence[Lines], named: Sequence[str]) -> Lines:
    """A list under a heading. One that has none takes the name which `where` calls it by."""
    lines = next(filter(None, readings), [])
    if not lines:
        return []
    headings = (line for line in _first_lines(readings) if any(map(_is_heading, line)))
    header = max(headings, key=len, default=[])
    is_spreadsheet = path.suffix.lower() in (".csv", ".tsv", ".xlsx")
    if len(header) < 2 and is_spreadsheet:
        # Titles may stand above the columns. Under a heading, "Smith, Ann" is only a name.
        top = 1 if header else _LINES_TO_HEADING
        tables = (each for each in readings if _has_columns(each))
        tops = (line for table in tables for line in table[:top] if len(line) > 1)
        header = next(tops, header)
    if len(header) > 1 or len(named) > 1 or (header and named):
        columns = ", ".join(header or lines[0])
        lacking = f" lacks {' or '.join(named)}. It" if named else ""
        raise UsageError(
            f"{path}{lacking} has the columns: {columns}. "
            "Say which to search for, as in where='name={COLUMN}'"
        )
    if header in lines:
        return lines[lines.index(header) :]
    return [[named[0] if named else _UNNAMED], *lines]


def _first_lines(readings: Sequence[Lines]) -> Iterator[list[str]]:
    return (line for lines in readings for line in islice(lines, _LINES_TO_HEADING))


def _has_columns(lines: Lines) -> bool:
    return 2 * sum(len(line) > 1 for line in lines) > len(lines)


def _is_heading(cell: str) -> bool:
    """A name that is taken for a heading would be lost, so every word must be a heading's."""
    is_words = any(map(str.isalpha, cell))
    return is_words and not phrases("list_heading").removed_from(cell)


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())
