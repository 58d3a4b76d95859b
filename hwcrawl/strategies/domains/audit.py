"""Whether the site's counts leave room for a value that has not been found.

If the counts of an attribute's known values add up to the count of the whole database, no record
has another. That takes one query a value, however large the database. It rests on counts that
nothing has shown to be exact, so it is a reason to stop, and never a proof of `complete`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from hwcrawl.query import Answer, Ask, Interface, Match, Precision, Query
from hwcrawl.strategies.domains.tally import Sighting, ValueTally


class Audit:
    def __init__(self, interface: Interface, tally: ValueTally) -> None:
        self.unasked: dict[Ask, None] = {}
        """The queries of one known value each whose counts are still to be had."""
        self._tally = tally
        self._total: int | None = None
        self._counts: dict[Query, int] = {}
        self._sums: Counter[str] = Counter()
        self._is_sound = all(interface[name].match is Match.EQUAL for name in tally.seen)

    def add(self, answer: Answer, sightings: Iterable[Sighting]) -> None:
        query = answer.ask.query
        is_one_value_or_all = len(query) <= 1 and query.keys() <= self._tally.seen.keys()
        if answer.ask.page == 0 and is_one_value_or_all:
            self._note_count(answer)
        self.unasked.pop(answer.ask, None)
        for name, value, is_first, _ in sightings:
            if is_first and (single := Query({name: value})) not in self._counts:
                self.unasked[Ask(single)] = None

    def _note_count(self, answer: Answer) -> None:
        query, total = answer.ask.query, answer.total
        if total is None or total.precision is not Precision.STATED:
            self._is_sound &= not answer.records
            return
        if not query:
            self._total = total.number
        for name, value in query.items():
            # A filter that also lists other values would count some records twice.
            self._is_sound &= all(record.values.get(name) == value for record in answer.records)
            self._sums[name] += total.number - self._counts.get(query, 0)
            self._counts[query] = total.number

    @property
    def is_possible(self) -> bool:
        return self._is_sound and self._total is not None

    @property
    def adds_up(self) -> bool:
        """Whether the counts of each attribute's known values, and its blanks, make the total."""
        if not self.is_possible or self.unasked:
            return False
        # One value proves nothing: a count that stops at a ceiling would equal the total too.
        tally = self._tally
        return all(
            len(seen) > 1 and self._sums[name] + tally.blanks[name] == self._total
            for name, seen in tally.seen.items()
        )
