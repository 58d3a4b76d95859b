"""Guesses which columns a field filters, from their names and their cells."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher

from hwcrawl.forms import Field
from hwcrawl.results import Row

_MOST = 0.8
"""Promoted rows and rounding spoil a few, so "all rows" means this share."""
_MEASURE = re.compile(
    r"\d:\d\d|\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d ?%|\d\d?,? \d{4}$|\d\.? \w+\.? \d{4}$|"
    r"^(?:\d[\d.,]* ?[^\W\d]+,? ?){1,2}(?:[^\W\d]+)?$|^[^\W\d]+: \d+$"
)
"""A time, a date, a share, "616 bytes", "5 minutes ago" or "Score: 23"."""
_LONGEST_MEASURE = 120
_ROWS_TO_SHOW_FIXED = 10


def likeness(column: str, *names: str) -> float:
    """From 0 to 1: how much of the column's name stands unbroken in any of the names."""
    column = column.casefold()
    sizes = (SequenceMatcher(None, column, n.casefold()).find_longest_match().size for n in names)
    return size / len(column) if (size := max(sizes, default=0)) >= min(3, len(column) or 1) else 0


def likely_columns(field: Field, rows: Iterable[Row]) -> list[str]:
    """The columns with text in them, those named like the field first."""
    names = {name: None for row in rows for name, cell in row.cells.items() if cell}
    texts = [name for name in names if not name.endswith(" url")]
    return sorted(texts, key=lambda name: -round(likeness(name, field.label, field.name), 1))


def wordless_columns(rows: Sequence[Row]) -> frozenset[str]:
    """The columns whose words would find nothing: dates, sizes, scores, addresses, fixed text."""
    names = {name for row in rows for name in row.cells if not name.endswith(" url")}
    wordless = {n for n in names - {"title"} if is_measure(rows, n) or _is_fixed(rows, n)}
    return frozenset(wordless if wordless < names else ())


def is_measure(rows: Sequence[Row], column: str) -> bool:
    """Whether a column tells about the records, such as how large they are or where they lie."""
    cells = [(cell, row.url or "") for row in rows if (cell := row.cells.get(column))]
    measures = sum(
        (len(cell) < _LONGEST_MEASURE and bool(_MEASURE.search(cell)))
        or ("/" in cell and cell in url)
        for cell, url in cells
    )
    return measures >= _MOST * len(cells) > 0


def _is_fixed(rows: Sequence[Row], column: str) -> bool:
    return len(rows) >= _ROWS_TO_SHOW_FIXED and len({row.cells.get(column) for row in rows}) == 1


def holds(rows: Sequence[Row], column: str, test: Callable[[str], bool]) -> bool:
    """Whether the column's cells pass the test in all rows, of which there are some."""
    return bool(rows) and sum(test(row.cells.get(column, "")) for row in rows) >= _MOST * len(rows)
