"""Reads numbers and dates in cells as whole ticks. A column's format is inferred once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

_MONTHS = (
    "jan ene gen jän sty янв",
    "feb fév fev lut фев",
    "mar mär mrt maa мар",
    "apr avr abr kwi апр",
    "may mai mag mei maj мая май",
    "jun juin giu cze июн",
    "jul juil lug lip июл",
    "aug aoû ago sie авг",
    "sep set wrz сен",
    "oct okt ott out paź окт",
    "nov lis ноя",
    "dec dez déc dic gru дек",
)
_MONTH_BY_START = {start: n for n, starts in enumerate(_MONTHS, 1) for start in starts.split()}
_NUMERIC_DATE = re.compile(r"(?<!\d)(\d{1,4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,4})(?!\d)")
_NAMED_DATE = re.compile(
    r"(?<!\d)(\d{1,2})(?:st|nd|rd|th|er|\.)?[ -](?:de )?([^\W\d]{3,})\.?,?[ -](?:de )?(\d{4})"
    r"|([^\W\d]{3,})\.? (\d{1,2})(?:st|nd|rd|th)?,? (\d{4})"
)
_YEAR = re.compile(r"(?<!\d)(1\d|20)\d\d(?!\d)")
_UNIT = r"[^\d\-−]{0,4}?"
_NUMBER = {
    point: re.compile(
        rf"{_UNIT}([-−]?){_UNIT}(\d{{1,3}}(?:[{group} \xa0\u202f']\d{{3}})+|\d{{1,18}})"
        rf"(?:\{point}(\d+))?\D{{0,12}}"
    )
    for point, group in (".,", ",.")
}
_MOST_DECIMALS = 6
_READABLE_SHARE = 0.8


@dataclass(frozen=True)
class Dates:
    """A tick is a day. `order` places the parts of an all-numeric date that is not year first."""

    order: str = "dmy"

    def tick(self, text: str) -> int | None:
        try:
            return self._date(text).toordinal()
        except (ValueError, KeyError):
            return None

    def _date(self, text: str) -> date:
        if found := _NUMERIC_DATE.search(text):
            order = "ymd" if len(found[1]) == 4 else self.order
            year, month, day = (int(found[order.index(part) + 1]) for part in "ymd")
            return date(year if year > 99 else 1950 + (year + 50) % 100, month, day)
        if found := _NAMED_DATE.search(text):
            name = (found[2] or found[4]).lower()
            month = _MONTH_BY_START.get(name[:4]) or _MONTH_BY_START[name[:3]]
            return date(int(found[3] or found[6]), month, int(found[1] or found[5]))
        raise ValueError(text)

    def text(self, tick: int) -> str:
        return date.fromordinal(tick).isoformat()


@dataclass(frozen=True)
class Numbers:
    """A tick is one unit of the last of `decimals` places."""

    decimals: int = 0
    point: str = "."

    def tick(self, text: str) -> int | None:
        if not (found := _NUMBER[self.point].fullmatch(text)):
            return None
        fraction = (found[3] or "").ljust(self.decimals, "0")[: self.decimals]
        size = int(re.sub(r"\D", "", found[2]) + fraction)
        return -size if found[1] else size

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
    candidates: list[Scale] = [Dates("dmy"), Dates("mdy")]
    for point, pattern in _NUMBER.items():
        places = (len(found[3] or "") for found in map(pattern.fullmatch, filled) if found)
        candidates.append(Numbers(min(max(places, default=0), _MOST_DECIMALS), point))
    candidates.append(Years())
    read = {scale: len(ticks_of(scale, filled)) for scale in candidates}
    best_of_kind = {type(scale): count for scale, count in sorted(read.items(), key=lambda p: p[1])}
    enough = max(1, _READABLE_SHARE * len(filled))
    return [scale for scale, count in read.items() if count == best_of_kind[type(scale)] >= enough]


def ticks_of(scale: Scale, cells: Iterable[str]) -> list[int]:
    """The ticks of the cells that can be read on this scale."""
    return [tick for tick in map(scale.tick, cells) if tick is not None]
