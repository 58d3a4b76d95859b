"""CSV that a spreadsheet opens with its accents, and in which a site's text is never a formula."""

from __future__ import annotations

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from io import StringIO, TextIOWrapper
from itertools import chain
from typing import IO, Any

from hwcrawl.feeds.evidence import as_text
from hwcrawl.feeds.exporter import Row, TableExporter, Unreadable, with_mark

# Spreadsheets skip leading space, and East Asian editions take the full-width signs too.
FORMULA = re.compile(r"\s*[-+=@－＋＝＠]")
HARMLESS = re.compile(
    r"""\s* [-+] (
        -*                                          # a dash that stands for "none"
        | [$£€¥]? [.,]? \d+ ([.,]\d+ | [ '\u00a0\u202f]\d{3})* ([eE][-+]?\d+)? (\s?[%€])?
    ) \s*""",
    re.VERBOSE,
)
ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+")
LIST_SEPARATOR = "; "


def cell(value: Any, separator: str | None = None) -> str:
    """The text for one cell. An apostrophe goes before anything that would be evaluated.

    >>> cell("=1+1"), cell("-4,5"), cell(["a", "b"])
    ("'=1+1", '-4,5', 'a; b')
    """
    text = value if type(value) is str else _readable(value, separator)
    return f"'{text}" if FORMULA.match(text) and not HARMLESS.fullmatch(text) else text


def _readable(value: Any, separator: str | None) -> str:
    if isinstance(value, list | tuple) and all(isinstance(part, str) for part in value):
        if separator is not None:
            return separator.join(value)
        can_be_split_again = all(part and LIST_SEPARATOR not in part for part in value)
        if can_be_split_again:
            return LIST_SEPARATOR.join(value)
    return "" if value is None else as_text(value)


class CsvExporter(TableExporter):
    """Takes the options of Scrapy's CSV exporter."""

    def __init__(
        self,
        file: IO[bytes],
        include_headers_line: bool = True,
        join_multivalued: str | None = None,
        errors: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(file, **options)
        self._has_header = include_headers_line
        self._separator = join_multivalued
        self._errors = errors or "backslashreplace"
        self.encoding = with_mark(self.encoding)  # Or Excel assumes a legacy code page.
        # A wrong option must raise now, and not when the file is written after the crawl.
        codecs.lookup_error(self._errors)
        csv.writer(StringIO(), **self._kwargs)

    def write(self, names: list[str], rows: Iterable[Row]) -> None:
        stream = codecs.getwriter(self.encoding)(self.file, self._errors)
        writer = csv.writer(stream, **self._kwargs)
        if names and self._has_header:
            writer.writerow(map(cell, names))
        for row in rows:
            writer.writerow([cell(row.get(name, ""), self._separator) for name in names])

    def read(self, file: IO[bytes]) -> Iterator[Row]:
        """Cells keep their apostrophes, which `cell` does not double."""
        if not self._has_header:
            raise Unreadable("rows cannot be matched without a header line")
        csv.field_size_limit(2**31 - 1)
        with TextIOWrapper(file, self.encoding, newline="") as lines:
            first = lines.readline()
            dialect = {**self._kwargs, **_saved_delimiter(first), "strict": True}
            reader = csv.reader(chain([first], lines), **dialect)
            try:
                names = _checked_header(next(reader))
                yield from (_row(names, cells) for cells in reader if "".join(cells).strip())
            except (csv.Error, Unreadable) as error:
                raise Unreadable(f"line {reader.line_num}: {error}") from None


def _saved_delimiter(header: str) -> dict[str, str]:
    """A spreadsheet saves with its locale's delimiter, which shows in front of our own column."""
    found = re.search(r'([,;\t])"?_source\b', header)
    return {"delimiter": found[1]} if found else {}


def _checked_header(names: list[str]) -> list[str]:
    for name, times in Counter(names).items():
        if name and times > 1:
            raise Unreadable(f"two columns are named {name!r}")
    return names


def _row(names: list[str], cells: list[str]) -> Row:
    for place, text in enumerate(cells):
        if text and (place >= len(names) or not names[place]):
            raise Unreadable(f"{text[:40]!r} is in a column that the first line does not name")
    row = {name: text for name, text in zip(names, cells, strict=False) if name}
    if ROUNDED_NUMBER.fullmatch(row.get("_id", "")):
        raise Unreadable(f"a spreadsheet has rounded the _id {row['_id']}")
    return row
