"""Leaves out of a record's own page what its item would otherwise say twice."""

from __future__ import annotations

import re
from collections.abc import Mapping

from hwcrawl.results.record_page import RecordPage

_SHORTEST_PROSE = 30
"""In letters that no field has. Headings, tabs and buttons are shorter."""


class ListCopies:
    """The labels that have repeated a column of the list on every page so far.

    One page cannot tell: a record may well be decided on the day that it was received.
    """

    def __init__(self) -> None:
        self.pages = 0
        self._columns: dict[str, set[str]] = {}

    def add(self, page: RecordPage, listed: Mapping[str, str]) -> None:
        self.pages += 1
        for label, value in page.cells.items():
            same = {name for name, cell in listed.items() if cell == value}
            self._columns[label] = self._columns.get(label, same) & same

    def new_cells(self, page: RecordPage, listed: Mapping[str, str]) -> dict[str, str]:
        """The page's cells less the copies. Beside fields, `text` is only the other prose."""
        cells = {label: value for label, value in page.cells.items() if not self._columns[label]}
        has_fields = page.blocks or page.cells.keys() - {"title", "text"}
        if has_fields and "text" in cells:
            del cells["text"]
            if prose := _prose(page, listed):
                cells["text"] = prose
        return cells


def _prose(page: RecordPage, listed: Mapping[str, str]) -> str:
    fields = {label: value for label, value in page.cells.items() if label != "text"}
    tables = [fields, listed, *(row for rows in page.blocks.values() for row in rows)]
    texts = [*page.blocks, *(text for table in tables for pair in table.items() for text in pair)]
    known = {word for text in texts for word in _words(text)}

    def unknown_letters(line: str) -> int:
        return sum(len(word) for word in _words(line) if word not in known)

    lines = [line for line in page.cells["text"].splitlines() if unknown_letters(line)]
    return "\n".join(lines) if any(unknown_letters(n) >= _SHORTEST_PROSE for n in lines) else ""


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)
