"""Column types for the formats that have them.

A site's cells are text. A column gets another type only if every one of its values survives the
change, so a single `007`, `1,5` or sixteen-digit number keeps the whole column as text.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto
from typing import Any

from scrapy.utils.serialize import ScrapyJSONEncoder

from hwcrawl.feeds.exporter import Row

EXACT_DIGITS = 15
"""How many decimal digits a double, and so a spreadsheet, keeps."""
NUMBER = re.compile(r"(?!-[0.]*\Z)-?(0|[1-9][0-9]*)(?:\.([0-9]+))?")
DAY = re.compile(r"(19|[2-9][0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}")
"""From 1900, where a spreadsheet's calendar starts."""

_to_json = ScrapyJSONEncoder(ensure_ascii=False).encode


class Kind(Enum):
    TEXT = auto()
    INTEGER = auto()
    DECIMAL = auto()
    DATE = auto()
    BOOLEAN = auto()


def as_text(value: Any) -> str:
    """A value as text that can be encoded; lists and dicts as JSON."""
    text = _to_json(value) if isinstance(value, list | tuple | dict | bool) else str(value)
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


CONVERTERS: dict[Kind, Callable[[Any], Any]] = {
    Kind.TEXT: as_text,
    Kind.INTEGER: int,
    Kind.DECIMAL: float,
    Kind.DATE: lambda value: date.fromisoformat(str(value)),
    Kind.BOOLEAN: bool,
}


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    kind: Kind


def infer(names: list[str], rows: Iterable[Row], marks: Collection[str] = ()) -> list[Column]:
    """`marks` are texts that the format can keep in a column of any type."""
    evidence = {name: _Evidence({Kind.TEXT} if name == "_id" else set()) for name in names}
    for row in rows:
        for name, value in row.items():
            evidence[name].see(None if _is_among(value, marks) else value)
    return [Column(name, evidence[name].kind()) for name in names]


def _is_among(value: Any, marks: Collection[str]) -> bool:
    return isinstance(value, str) and value in marks


def typed(
    columns: list[Column], rows: Iterable[Row], marks: Collection[str] = ()
) -> Iterator[list[Any]]:
    """Each row's values in their columns' types, with None for a blank."""
    converters = [(column.name, CONVERTERS[column.kind]) for column in columns]
    for row in rows:
        yield [
            None
            if (value := row.get(name)) in (None, "")
            else value
            if marks and _is_among(value, marks)
            else convert(value)
            for name, convert in converters
        ]


@dataclass(slots=True)
class _Evidence:
    kinds: set[Kind]
    decimal_places: set[int] = field(default_factory=set)
    has_trailing_zero: bool = False

    def see(self, value: Any) -> None:
        if Kind.TEXT not in self.kinds and value not in (None, ""):
            self.kinds.add(self._kind_of(value))

    def kind(self) -> Kind:
        # Prices such as 4.50 and 4.25 are numbers, but versions such as 1.10 and 1.1 are not.
        if self.has_trailing_zero and len(self.decimal_places) > 1:
            return Kind.TEXT
        if self.kinds == {Kind.INTEGER, Kind.DECIMAL}:
            return Kind.DECIMAL
        return next(iter(self.kinds)) if len(self.kinds) == 1 else Kind.TEXT

    def _kind_of(self, value: Any) -> Kind:
        if isinstance(value, bool):
            return Kind.BOOLEAN
        if isinstance(value, float) and math.isfinite(value):
            return Kind.DECIMAL
        text = str(value)
        if number := NUMBER.fullmatch(text):
            whole, fraction = number[1], number[2] or ""
            if len(whole + fraction) > EXACT_DIGITS:
                return Kind.TEXT
            self.decimal_places.add(len(fraction))
            self.has_trailing_zero |= len(fraction) > 1 and fraction.endswith("0")
            return Kind.DECIMAL if fraction else Kind.INTEGER
        return Kind.DATE if _is_day(text) else Kind.TEXT


def _is_day(text: str) -> bool:
    try:
        return bool(DAY.fullmatch(text) and date.fromisoformat(text))
    except ValueError:
        return False
