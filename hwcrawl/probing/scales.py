"""Reads numbers and dates in cells as whole ticks. A column's format is inferred once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from hwcrawl.notation import DATE_ORDERS, POINTS, find_date, read_number

_YEAR = re.compile(r"(?<!\d)(1\d|20)\d\d(?!\d)")
_MOST_DECIMALS = 6
_READABLE_SHARE = 0.8
"""A column of dates or numbers often has a few remarks, such as "before 1950"."""


@dataclass(frozen=True)
class Dates:
    """A tick is a day. `order` places the parts of an all-numeric date that is not year first."""

    order: str = "dmy"

    def tick(self, text: str) -> int | None:
        found = find_date(text)
        day = found and found[1].read(self.order)
        return day.toordinal() if day else None

    def text(self, tick: int) -> str:
        return date.fromordinal(tick).isoformat()


@dataclass(frozen=True)
class Numbers:
    """A tick is one unit of the last of `decimals` places."""

    decimals: int = 0
    point: str = "."

    def tick(self, text: str) -> int | None:
        if not (number := read_number(text, self.point)):
            return None
        size = int(number.whole + number.fraction.ljust(self.decimals, "0")[: self.decimals])
        return -size if number.is_negative else size

    def text(self, tick: int) -> str:
        return f"{Decimal(tick).scaleb(-self.decimals):f}"


@dataclass(frozen=True)
class Years(Numbers):
    """A tick is the year of a date."""

    def tick(self, text: str) -> int | None:
        return int(found[0]) if (found := _YEAR.search(text)) else None


Scale = Dates | Numbers


def scales_of(cells: Sequence[str]) -> list[Scale]:
    """Every way to read a column that its cells allow; experiment chooses among them."""
    filled = [cell for cell in cells if any(map(str.isdigit, cell))]
    candidates: list[Scale] = [Dates(order) for order in DATE_ORDERS]
    for point in POINTS:
        numbers = (read_number(cell, point) for cell in filled)
        places = (len(number.fraction) for number in numbers if number)
        candidates.append(Numbers(min(max(places, default=0), _MOST_DECIMALS), point))
    candidates.append(Years())
    read = {scale: len(ticks_of(scale, filled)) for scale in candidates}
    best_of_kind = {type(scale): count for scale, count in sorted(read.items(), key=lambda p: p[1])}
    enough = max(1, _READABLE_SHARE * len(filled))
    return [scale for scale, count in read.items() if count == best_of_kind[type(scale)] >= enough]


def ticks_of(scale: Scale, cells: Iterable[str]) -> list[int]:
    """The ticks of the cells that can be read on this scale."""
    return [tick for tick in map(scale.tick, cells) if tick is not None]
