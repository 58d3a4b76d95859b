"""Which of an API's columns are worth trying as filters, or as keys to sort and page by."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from hwcrawl.results import Row
from hwcrawl.results.reply_facts import bare

NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")
DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MOST_GUESSES = 3
"""Each costs a few probes."""
_MOST_VALUES = 60
"""A column with more on one page is rather a text than a category."""


def categories(rows: Sequence[Row], named: Collection[str]) -> dict[str, list[str]]:
    """The columns whose few values repeat, the most varied first."""
    found = {}
    for column in rows[0].cells if rows else ():
        values = {row.cells.get(column, "") for row in rows} - {""}
        is_few = 1 < len(values) <= min(_MOST_VALUES, len(rows) // 4)
        if is_few and column not in named and "." not in column:
            found[column] = sorted(values)
    return dict(sorted(found.items(), key=lambda pair: -len(pair[1]))[:_MOST_GUESSES])


def measures(rows: Sequence[Row], named: Collection[str], faceted: Collection[str]) -> list[str]:
    """The columns that hold numbers or days. Those that the API has a facet for surely filter."""
    columns = [
        column
        for column in (rows[0].cells if rows else ())
        if (cells := [cell for row in rows if (cell := row.cells.get(column))])
        and all(NUMBER.fullmatch(cell) or DAY.match(cell) for cell in cells)
    ]
    columns.sort(key=lambda column: (column not in named, column not in faceted))
    return [c for c in columns[:_MOST_GUESSES] if c in named or c in faceted] or columns[:2]


def keys(rows: Sequence[Row]) -> list[str]:
    """The columns in which no two rows agree, first those that are named as a key is."""
    unique = [c for c in rows[0].cells if len({row.cells.get(c) for row in rows}) == len(rows)]
    return sorted(unique, key=lambda column: not re.search(r"(?:id|key)$", bare(column)))


def is_sorted_by(rows: Sequence[Row], column: str) -> bool:
    """With no ties, since a page that ended in one would lose the rest of it."""
    cells = [row.cells.get(column, "") for row in rows]
    ranks = [(len(cell) if cell.isdecimal() else 0, cell) for cell in cells]
    return len(set(cells)) == len(cells) and sorted(ranks) in (ranks, ranks[::-1])
