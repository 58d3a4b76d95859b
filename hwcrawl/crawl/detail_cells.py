"""Leaves out of a record's own page what its item would otherwise say twice."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping

from hwcrawl.results.record_page import RecordPage

_NUMBERING = re.compile(r" \d+$")
_SHORTEST_PROSE = 30
"""In letters that no field has. Headings, tabs and buttons are shorter."""


class ListCopies:
    """The labels that have repeated a column of the list on every page so far.

    One page cannot tell: a record may well be decided on the day that it was received.
    """

    def __init__(self) -> None:
        self.pages = 0
        self._columns: dict[str, set[str]] = {}
        self._unmarked: Counter[str] = Counter()

    def add(self, page: RecordPage, listed: Mapping[str, str]) -> None:
        self.pages += 1
        self._unmarked.update(page.unmarked)
        for label, value in page.cells.items():
            same = {name for name, cell in listed.items() if cell == value}
            self._columns[label] = self._columns.get(label, same) & same

    def new_cells(self, page: RecordPage, listed: Mapping[str, str]) -> dict[str, str]:
        """The page's cells less the copies. Beside fields, `text` is only the other prose."""
        in_prose = self._labels_in_prose(page)
        page = page._replace(cells={k: v for k, v in page.cells.items() if k not in in_prose})
        cells = {label: value for label, value in page.cells.items() if not self._columns[label]}
        has_fields = page.blocks or page.cells.keys() - {"title", "text"}
        if has_fields and "text" in cells:
            del cells["text"]
            if prose := _prose(page, listed, shortest=1 if in_prose else _SHORTEST_PROSE):
                cells["text"] = prose
        return cells

    def _labels_in_prose(self, page: RecordPage) -> set[str]:
        """A list of fields has some label that most pages share. An author's own list has none."""
        if any(2 * self._unmarked[label] > self.pages for label in page.unmarked):
            return set()
        labels = page.cells.keys() - {"title", "text"}
        return {label for label in labels if {label, _NUMBERING.sub("", label)} & page.unmarked}


def _prose(page: RecordPage, listed: Mapping[str, str], shortest: int) -> str:
    fields = {label: value for label, value in page.cells.items() if label != "text"}
    tables = [fields, listed, *(row for rows in page.blocks.values() for row in rows)]
    texts = [*page.blocks, *(text for table in tables for pair in table.items() for text in pair)]
    known = {word for text in texts for word in _words(text)}

    def unknown_letters(line: str) -> int:
        return sum(len(word) for word in _words(line) if word not in known)

    lines = [line for line in page.cells["text"].splitlines() if unknown_letters(line)]
    return "\n".join(lines) if any(unknown_letters(n) >= shortest for n in lines) else ""


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)
