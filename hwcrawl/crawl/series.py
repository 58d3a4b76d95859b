"""A run of reference numbers, such as `2024-CV-00001..2024-CV-09999`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

_DIGITS = re.compile(r"([0-9]+)")
_DATE_OR_AMOUNT = re.compile(r"-\d+|-?\d+[.,]\d+|\d{4}-\d\d(-\d\d)?|\d\d?[./]\d\d?[./]\d{4}")


@dataclass(frozen=True)
class Series:
    prefix: str
    numbers: range
    width: int
    suffix: str

    @classmethod
    def between(cls, first: str, last: str) -> Series | None:
        """None unless the ends differ in exactly one number, which rises, and are no dates."""
        low, high = _DIGITS.split(first), _DIGITS.split(last)
        if len(low) != len(high) or _DATE_OR_AMOUNT.fullmatch(first):
            return None
        differing = [place for place, part in enumerate(low) if part != high[place]]
        if len(differing) != 1 or (place := differing[0]) % 2 == 0 or len(high[place]) > 18:
            return None
        numbers = range(int(low[place][-19:]), int(high[place]) + 1)
        prefix, suffix = "".join(low[:place]), "".join(low[place + 1 :])
        return cls(prefix, numbers, len(low[place]), suffix) if numbers else None

    @property
    def is_plain(self) -> bool:
        """Whether these are bare numbers, which may be amounts."""
        return self.spell(self.numbers[0]) == str(self.numbers[0])

    def spell(self, number: int) -> str:
        return f"{self.prefix}{number:0{self.width}}{self.suffix}"

    def runs(self, numbers: Iterable[int]) -> Iterator[tuple[str, int]]:
        """Each run of consecutive numbers as `where` spells it, and its length."""
        for _, group in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
            run = [number for _, number in group]
            yield "..".join(map(self.spell, sorted({run[0], run[-1]}))), len(run)
