"""A scale for a column of texts, so that a planner can page through it as through numbers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from hwcrawl.probing.scales import Numbers

_CHARACTERS = "".join(dict.fromkeys(chr(code).upper() for code in range(32, 127)))
_BASE = len(_CHARACTERS) + 1
# Planners keep ticks as floats, which are exact up to 2**53.
_LENGTH = 8


@dataclass(frozen=True)
class Alphabetical(Numbers):
    """A tick stands for the start of a text, and ticks are in the order of their texts.

    >>> scale = Alphabetical.of(["U+0041"])
    >>> scale.text(scale.tick("U+0041")), scale.tick("U+0041") < scale.tick("U+004A")
    ('U+0041', True)

    The start ends before any character that sites may sort in different ways. It then still sorts
    no later than the whole text, so that a search from it passes nothing over.
    """

    case: str = "upper"
    """The method of `str` that gives the column's case, for a site that tells cases apart."""

    @classmethod
    def of(cls, cells: Sequence[str]) -> Alphabetical:
        def fits(case: str) -> int:
            return sum(getattr(cell, case)() == cell for cell in cells)

        return cls(case=max(("upper", "lower", "title", "capitalize"), key=fits))

    def tick(self, text: str) -> int | None:
        start = takewhile(_CHARACTERS.__contains__, text.upper()[:_LENGTH])
        digits = [_CHARACTERS.index(character) + 1 for character in start]
        places = enumerate(digits, 1)
        return sum(digit * _BASE ** (_LENGTH - place) for place, digit in places) or None

    def text(self, tick: int) -> str:
        if tick < 0:  # Before every text. A blank would be no bound at all.
            return "!"
        digits = (tick // _BASE**power % _BASE for power in reversed(range(_LENGTH)))
        text = "".join(_CHARACTERS[digit - 1] for digit in takewhile(bool, digits))
        return str(getattr(text, self.case)())
