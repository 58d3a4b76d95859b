"""The values found so far, and the paper's two measures of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import count
from math import prod
from typing import NamedTuple

from hwcrawl.query import Answer


class Sighting(NamedTuple):
    """A value's first record, or the second that showed it though the query did not name it."""

    name: str
    value: str
    is_first: bool
    holder: int
    """The number of the first record that showed it."""


class ValueTally:
    def __init__(self, names: Iterable[str]) -> None:
        self.seen: dict[str, Counter[str]] = {name: Counter() for name in names}
        """For each attribute, how many distinct records showed each value."""
        self.numbers: dict[str, int] = {}
        """Records are numbered in order of arrival; this maps their ids."""
        self.blanks: Counter[str] = Counter()
        """For each attribute, how many records showed no value."""
        self._sole_holders: dict[str, dict[str, int]] = {name: {} for name in self.seen}
        self._draws: Counter[str] = Counter()

    def add(self, answer: Answer) -> list[Sighting]:
        """Count the records not met before."""
        new = {record.id: record for record in answer.records if record.id not in self.numbers}
        self.numbers.update(zip(new, count(len(self.numbers))))
        sightings = []
        for name, seen in self.seen.items():
            holders, asked = self._sole_holders[name], answer.ask.query.get(name)
            draws = len(new)
            for record in new.values():
                value = record.values.get(name)
                if not (isinstance(value, str) and value):
                    self.blanks[name] += 1
                    continue
                seen[value] = times = seen.get(value, 0) + 1
                # A value that the query asked for says nothing of how common it is.
                draws -= value == asked
                if times == 1:
                    holders[value] = self.numbers[record.id]
                    sightings.append(Sighting(name, value, True, holders[value]))
                elif value in holders and value != asked:
                    sightings.append(Sighting(name, value, False, holders.pop(value)))
            self._draws[name] += draws
        return sightings

    @property
    def coverage(self) -> int:
        """The number of values found, over all attributes."""
        return sum(map(len, self.seen.values()))

    def estimated_recall(self) -> float:
        """The share of all records whose every value is found, by Good and Turing's estimate.

        The next record is about as likely to bring an attribute a new value as a past one was to
        bring a value never met again. That runs low under a planner that seeks out rare values.
        """
        return prod(
            max(0, 1 - (len(holders) + 1) / (self._draws[name] + 1))
            for name, holders in self._sole_holders.items()
        )
