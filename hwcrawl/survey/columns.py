"""Guesses which column a field filters, from their names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher

from hwcrawl.forms import Field
from hwcrawl.results import Row

_MOST = 0.8
"""Promoted rows and rounding spoil a few, so "all rows" means this share."""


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


def holds(rows: Sequence[Row], column: str, test: Callable[[str], bool]) -> bool:
    """Whether the column's cells pass the test in all rows, of which there are some."""
    return bool(rows) and sum(test(row.cells.get(column, "")) for row in rows) >= _MOST * len(rows)
