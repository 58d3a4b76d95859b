"""Tells the lines of a file apart: titles, the header, the records, and the notes below them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import count, zip_longest
from typing import NamedTuple

from hwcrawl.results.content import has_digit
from hwcrawl.results.words import says_too_many

Line = list[str]
SAMPLE_LINES = 50
"""Enough to get past a title and its notes."""
_SECTION_COLUMN = "file section"
_FEWEST_LINES = 3
"""Fewer show nothing of what a column holds."""
_AMOUNT = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,6})?")
_LONGEST_NUMBERED_HEADING = len("2020")


class TableFile(NamedTuple):
    rows: list[dict[str, str]]
    is_whole: bool = True
    """False if a note says that it was cut, or another sheet holds a table with other columns."""


def table_of(all_lines: Iterable[Line]) -> TableFile:
    lines, notes = _without_notes(_without_preamble(list(all_lines)))
    filled = [_filled(line) for line in lines[:SAMPLE_LINES]]
    # Title lines above the header fill one cell, or far fewer than the table does.
    widest = max(filled, default=0)
    start = next((place for place, cells in enumerate(filled) if 2 * cells > widest), None)
    if start is None:
        return TableFile([])
    header, body = _header_and_body(lines[start:])
    if _is_sum(body):
        body.pop()
    names = column_names(header, max(map(len, lines)))
    blanks = dict.fromkeys(names[: len(header) or None], "")
    title = lines[start - 1] if start else []
    rows = [
        blanks | dict(zip(names, line, strict=False)) | section
        for line, section in _in_sections(body, header, title)
    ]
    return TableFile(rows, is_whole=not any(says_cut(note, len(rows)) for note in notes))


def column_names(header: list[str], width: int) -> list[str]:
    """A name of its own for each column."""
    names: dict[str, None] = {}
    for place in range(width):
        name = " ".join("".join(header[place : place + 1]).split()) or f"column {place + 1}"
        numbered = (f"{name} {number}" for number in count(place + 1))
        names[next(n for n in numbered if n not in names) if name in names else name] = None
    return list(names)


def are_like_columns(names: set[str], others: set[str]) -> bool:
    """Whether they are one table's. Half would not do: any two may share `id` and `name`."""
    return 4 * len(names & others) >= 3 * len(names | others)


def is_heading(line: Line, below: Sequence[Line]) -> bool:
    """Whether a line has words over each column of numbers, codes or dates, and no cell recurs."""
    columns = _columns(line, below)
    heads = [head for head, cells in columns if cells and all(map(has_digit, cells))]
    are_words = bool(heads) and all(head and not has_digit(head) for head in heads)
    recurs = any(head in cells for head, cells in columns)
    return len(below) >= _FEWEST_LINES and are_words and not recurs


def _columns(line: Line, below: Sequence[Line]) -> list[tuple[str, list[str]]]:
    """Each cell of a line, with the filled cells below it."""
    columns = zip(line, zip_longest(*below), strict=False)
    return [(head, list(filter(None, cells))) for head, cells in columns]


def _filled(line: Line) -> int:
    return sum(bool(cell.strip()) for cell in line)


def _without_preamble(lines: list[Line]) -> list[Line]:
    """Without the comments, or the narrower lines and the gap, that come before a header."""
    widest, is_set_apart = 0, False
    for place, line in enumerate(lines[:SAMPLE_LINES]):
        is_comment = "".join(line[:1]).startswith("#")
        may_head = is_set_apart and not is_comment and _filled(line) > widest
        if may_head and is_heading(line, lines[place + 1 : place + SAMPLE_LINES]):
            return lines[place:]
        widest = widest if is_comment else max(widest, _filled(line))
        is_set_apart = is_comment or not _filled(line)
    return lines


def _in_sections(
    body: list[Line], header: Line, title: Line
) -> Iterator[tuple[Line, dict[str, str]]]:
    """Each record. Where the header comes again under a new title, that title is a cell too."""
    above_headers = (place - 1 for place, line in enumerate(body) if place and line == header)
    titles = {place for place in above_headers if _filled(body[place]) == 1 < _filled(header)}
    for place, line in enumerate(body):
        if place in titles:
            title = line
        elif line != header:
            yield line, {_SECTION_COLUMN: "".join(title)} if titles else {}


def _without_notes(lines: list[Line]) -> tuple[list[Line], list[str]]:
    """The lines that are not blank, apart from the notes that end the file, and those notes."""
    end = len(lines)
    while end and _filled(lines[end - 1]) <= 1:
        end -= 1
    table, tail = [line for line in lines[:end] if _filled(line)], lines[end:]
    notes = ["".join(line) for line in tail if _filled(line)]
    # A record may have only one value too, but it follows the others with no gap, and is no remark.
    most_words = max((len(line[0].split()) for line in table[1:]), default=0)
    is_remark = bool(notes) and (
        len(notes[0].split()) > most_words + 1 or says_cut(notes[0], len(table) - 1)
    )
    if notes and (is_remark or not _filled(tail[0])) and len(table) > _FEWEST_LINES:
        return table, notes
    return table + [line for line in tail if _filled(line)], []


def says_cut(note: str, rows: int) -> bool:
    """As "The first 100 of 143 rows" does, in any language. A year is no count."""
    numbers = re.findall(r"[0-9]{1,12}", re.sub(r"(?<=\d)[,. ](?=\d{3}\b)", "", note))
    counts = {int(n) for n in numbers if not re.fullmatch(r"(?:19|20)\d\d", n) or int(n) == rows}
    is_limit = rows in counts and (max(counts) > rows or rows % 100 == 0) and " " in note.strip()
    return is_limit or says_too_many(note)


def _header_and_body(lines: list[Line]) -> tuple[Line, list[Line]]:
    first, sample = lines[0], lines[1:SAMPLE_LINES]
    if _is_record(first, sample):
        return [], lines
    spans_columns = len(set(filter(None, first))) < max(map(len, sample), default=0)
    if spans_columns and is_heading(sample[0], sample[1:]):
        pairs = zip_longest(first, sample[0], fillvalue="")
        return [" ".join(dict.fromkeys(pair)) for pair in pairs], lines[2:]
    return first, lines[1:]


def _is_record(line: Line, below: Sequence[Line]) -> bool:
    """Whether its numbers, codes and dates are written as those below them are.

    A year or a small number may just as well head a column of numbers.
    """

    def form(cell: str) -> str:
        return re.sub(r"\d+", "0", cell)

    coded = [(cell, cells) for cell, cells in _columns(line, below) if has_digit(cell)]
    fitting = [cell for cell, cells in coded if form(cell) in map(form, cells)]
    is_telling = any(len(cell) > _LONGEST_NUMBERED_HEADING for cell in fitting)
    return is_telling and 2 * len(fitting) > len(coded)


def _is_sum(body: Sequence[Line]) -> bool:
    """Whether the last line adds up a column, and leaves out a cell that every record has."""
    if len(body) <= _FEWEST_LINES:
        return False
    *records, last = body
    if _filled(last) >= min(map(_filled, records)):
        return False
    for place, total in enumerate(last):
        cells = (line[place] for line in records if line[place:])
        amounts = [Decimal(cell) for cell in cells if _AMOUNT.fullmatch(cell) and Decimal(cell)]
        if len(amounts) > 1 and _AMOUNT.fullmatch(total) and sum(amounts) == Decimal(total):
            return True
    return False
