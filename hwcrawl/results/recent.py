"""A cache of what was made of the last few pages.

While a site is learned, each of its first pages is looked at a dozen times, by parts that do not
know of each other. Later pages are read once, so an entry lasts no longer than its response.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from scrapy.http import Response, TextResponse

_Value = TypeVar("_Value")
_MOST_PAGES = 16
"""A layout is learned from up to 14."""
_MOST_CHARACTERS = 16_000_000
"""A page's tree takes some twenty times the memory of its source."""


def source_of(response: Response) -> str:
    return response.text if isinstance(response, TextResponse) else ""


class RecentPages(Generic[_Value]):
    """Responses with one source share an entry. The latest is kept whatever its size."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, Hashable], tuple[weakref.ref[Response], _Value]] = {}

    def get_or_make(
        self, response: Response, variant: Hashable, make: Callable[[], _Value]
    ) -> _Value:
        """`variant` is whatever else the value depends on, beside the page's source."""
        key = source_of(response), variant
        entry = self._entries.pop(key, None)  # To be put back as the latest.
        self._make_room(len(key[0]))
        owner, value = entry or (weakref.ref(response), make())
        self._entries[key] = owner if owner() else weakref.ref(response), value
        return value

    def _make_room(self, characters: int) -> None:
        self._entries = {key: entry for key, entry in self._entries.items() if entry[0]()}
        characters += sum(len(source) for source, _ in self._entries)
        for source, variant in list(self._entries):
            if characters <= _MOST_CHARACTERS and len(self._entries) < _MOST_PAGES:
                break
            del self._entries[source, variant]
            characters -= len(source)
