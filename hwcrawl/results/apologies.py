"""Telling a record's own page from an apology that is sent in its place with status 200.

No words are needed. The record pages of one site share their labels and name their records, and an
apology does neither.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from hwcrawl.results.record_page import RecordPage

_NAMES_THE_RECORD = "\0"
"""A trait that no label can be mistaken for."""
_PAGES_TO_COMPARE = 3
_LONGEST_APOLOGY = 400
_SHORTEST_NAME = 4
"""A shorter cell, such as "No" or "12", turns up in any text."""
_USUAL = 0.75


class UsualRecordPage:
    """What the record pages of a site have had in common so far."""

    def __init__(self) -> None:
        self._pages = 0
        self._traits: Counter[str] = Counter()

    def add(self, page: RecordPage, listed: Iterable[str]) -> None:
        """`listed` are the cells that the list showed of the record."""
        self._pages += 1
        self._traits.update(_traits(page, listed))

    def doubts(self, page: RecordPage, listed: Iterable[str]) -> bool:
        """Whether a page is so unlike the others that it is worth asking for again."""
        traits = _traits(page, listed)
        if self._pages < _PAGES_TO_COMPARE:
            is_bare = traits <= {_NAMES_THE_RECORD} and _is_short(page)
            return is_bare and (not traits or bool(self._usual() - traits))
        usual = self._usual()
        lacking = usual - traits
        return bool(lacking) and 2 * len(lacking) >= len(usual)

    def rejects(self, page: RecordPage, listed: Iterable[str]) -> bool:
        """Whether a doubted page that came again is an apology, and not just a sparse record."""
        traits = _traits(page, listed)
        has_own_labels = bool(traits - self._usual() - {_NAMES_THE_RECORD})
        is_unlike = bool(self._usual()) and self.doubts(page, listed)
        return is_unlike and _NAMES_THE_RECORD not in traits and not has_own_labels

    def _usual(self) -> set[str]:
        return {trait for trait, count in self._traits.items() if count >= _USUAL * self._pages}


def _traits(page: RecordPage, listed: Iterable[str]) -> set[str]:
    traits = {*page.cells, *page.blocks} - {"title", "text"}
    text = " ".join(page.cells.values()).casefold()
    names = (cell.rstrip(".… ").casefold() for cell in listed)
    if any(name in text for name in names if len(name) >= _SHORTEST_NAME):
        traits.add(_NAMES_THE_RECORD)
    return traits


def _is_short(page: RecordPage) -> bool:
    return not page.files and len(page.cells.get("text", "")) <= _LONGEST_APOLOGY
