"""A cache of what was made of the last few pages.

While a site is learned, each of its first pages is looked at a dozen times, by parts that do not
know of each other. `functools.lru_cache` would keep as many huge pages as small ones.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

_Value = TypeVar("_Value")
_MOST_PAGES = 16
"""A layout is learned from up to 14."""
_MOST_CHARACTERS = 2_000_000
"""A page's tree takes some twenty times the memory of its source."""


class RecentPages(Generic[_Value]):
    """The latest page is kept whatever its size."""

    def __init__(self) -> None:
        self._values: dict[tuple[str, Hashable], _Value] = {}
        self._characters = 0

    def get_or_make(self, source: str, variant: Hashable, make: Callable[[], _Value]) -> _Value:
        """`variant` is whatever else the value depends on, beside the page's source."""
        key = source, variant
        if key in self._values:
            value = self._values.pop(key)  # To be put back as the latest.
        else:
            self._make_room(len(source))
            value = make()
            self._characters += len(source)
        self._values[key] = value
        return value

    def _make_room(self, characters: int) -> None:
        for source, variant in list(self._values):
            fits = self._characters + characters <= _MOST_CHARACTERS
            if fits and len(self._values) < _MOST_PAGES:
                break
            del self._values[source, variant]
            self._characters -= len(source)
