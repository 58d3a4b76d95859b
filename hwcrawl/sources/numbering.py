"""Whether a site's next links only count, so that any page's address can be written down.

Two next links in a row show it: they differ in one number, which grows by one or by the rows of a
page. Before that, a first page's own link is enough if it adds nothing to the page's address but a
page number or an offset. One pair of links that differ in any other way settles it for good.
"""

from __future__ import annotations

import re

from hwcrawl.results.urls import Address
from hwcrawl.results.words import is_page_param

_NUMBER = re.compile(r"([0-9]{1,18})")
_LABEL = re.compile(r"[^?&;/]*/?$")
"""What stands before a number: `start=`, `page/` or `list_`."""
_KEYSET = re.compile(r"after|cursor|next|from", re.IGNORECASE)
"""Under such a name, 20 may be the last key of the page, and equal its length by chance."""


class Numbering:
    def __init__(self) -> None:
        self._label: str | None = None
        self._counts_rows = False
        self._is_irregular = False

    def note(self, url: str, next_url: str, rows: int) -> None:
        """Take in the address of a later page, and its next link."""
        change = counted_change(url, next_url)
        if change is None or change[1] not in (1, rows):
            self._is_irregular = True
            return
        place, step = change
        self._label, self._counts_rows = _label(_NUMBER.split(next_url), place), step != 1

    def address(self, first_url: str, second_url: str, rows: int, number: int) -> str | None:
        """The address of page `number`, counted from 0, given those of the first two."""
        if self._is_irregular:
            return None
        parts = _NUMBER.split(second_url)
        steps = {
            place: step
            for place in range(1, len(parts), 2)
            if (step := self._step(_label(parts, place), int(parts[place]), rows))
        }
        is_shown = self._label is not None or _adds_one_value(first_url, second_url)
        if len(steps) != 1 or not is_shown:
            return None
        ((place, step),) = steps.items()
        parts[place] = str(int(parts[place]) + step * (number - 1))
        return "".join(parts)

    def after(self, url: str, rows: int) -> str | None:
        """The address that follows a later page's, whether or not that page links to it."""
        parts = _NUMBER.split(url)
        places = [n for n in range(1, len(parts), 2) if _label(parts, n) == self._label]
        if self._is_irregular or len(places) != 1:
            return None
        parts[places[0]] = str(int(parts[places[0]]) + (rows if self._counts_rows else 1))
        return "".join(parts)

    def _step(self, label: str, value: int, rows: int) -> int | None:
        """How far a number in the second page's address moves with each page, if it does."""
        is_page, is_offset = value in (1, 2), value in (rows, rows + 1)
        if self._label is not None:
            if label == self._label and (is_offset if self._counts_rows else is_page):
                return rows if self._counts_rows else 1
            return None
        name = label.strip("=/:_-")
        if not is_page_param(name) or _KEYSET.search(name) or is_page == is_offset:
            return None
        return 1 if is_page else rows


def counted_change(first: str, second: str) -> tuple[int, int] | None:
    """Where two addresses differ and by how much, if that is in one number, which grows."""
    before, after = _NUMBER.split(first), _NUMBER.split(second)
    if len(before) != len(after):
        return None
    places = [place for place, part in enumerate(after) if part != before[place]]
    is_one_number = len(places) == 1 and places[0] % 2 == 1
    if not is_one_number:
        return None
    step = int(after[places[0]]) - int(before[places[0]])
    return (places[0], step) if step > 0 else None


def following(first: str, second: str, count: int) -> list[str]:
    """The next addresses, if these two differ only in one number, which grows.

    >>> following("/find?q=7&start=20", "/find?q=7&start=40", 2)
    ['/find?q=7&start=60', '/find?q=7&start=80']
    """
    if not (change := counted_change(first, second)):
        return []
    (place, step), parts = change, _NUMBER.split(second)
    head, last, tail = "".join(parts[:place]), int(parts[place]), "".join(parts[place + 1 :])
    return [f"{head}{last + step * n}{tail}" for n in range(1, count + 1)]


def _label(parts: list[str], place: int) -> str:
    found = _LABEL.search(parts[place - 1])
    return found[0] if found else ""


def _adds_one_value(first_url: str, second_url: str) -> bool:
    first, second = Address.of(first_url), Address.of(second_url)
    added = len(second.params.items() - first.params.items())
    return added + (first.path != second.path) == 1
