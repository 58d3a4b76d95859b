"""The records held, stored by column, and the parts of them that match a query.

A record is known by its row number. A `Part` filters the part above it, and only the rows that
came since it last looked, so keeping it current costs no more than the rows that arrive.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hwcrawl.query import Attribute, Interface, Match, Query, Record, Span, Term
from hwcrawl.strategies.listing import Rows

Mask = NDArray[np.bool_]
MOST_TEXTS, TEXT_LENGTH = 200_000, 300
"""How much text is kept for choosing substrings that match the records held: about 70 MB."""


class GrowingArray:
    """A numpy array that can be extended in amortised constant time."""

    def __init__(self, dtype: type) -> None:
        self._store: NDArray[Any] = np.empty(0, dtype)
        self.array = self._store

    def extend(self, items: Sequence[float] | NDArray[Any]) -> None:
        start, stop = len(self.array), len(self.array) + len(items)
        if stop > len(self._store):
            self._store = np.empty(stop + stop // 2, self._store.dtype)
            self._store[:start] = self.array
        self._store[start:stop] = items
        self.array = self._store[:stop]


class TickColumn:
    """A range attribute's values; NaN where a record shows none."""

    def __init__(self, attribute: Attribute) -> None:
        self.attribute = attribute
        self.nulls = 0
        self.largest = 0.0
        self._ticks = GrowingArray(np.float64)

    def extend(self, records: Sequence[Record]) -> None:
        cells = [record.values.get(self.attribute.name, np.nan) for record in records]
        self.nulls += cells.count(None)
        ticks = [np.nan if cell is None or isinstance(cell, str) else cell for cell in cells]
        self.largest = max(self.largest, *ticks)
        self._ticks.extend(ticks)

    def ticks(self, rows: ArrayLike) -> NDArray[np.float64]:
        return self._ticks.array[np.asarray(rows, np.int32)]

    def matches(self, rows: Rows, term: Term) -> Mask:
        """Which rows surely match. A continuous value shown at an end may lie just outside."""
        assert isinstance(term, Span)
        ticks, margin = self.ticks(rows), int(self.attribute.continuous)
        low = -np.inf if term.low is None else term.low + margin
        high = np.inf if term.high is None else term.high - margin
        return (low <= ticks) & (ticks <= high)


class TextColumn:
    """Any other attribute's values, each stored as a code; -1 where a record shows none."""

    def __init__(self, attribute: Attribute) -> None:
        self.attribute = attribute
        self.nulls = 0
        self.values: list[str] = []
        self.texts: list[str] = []
        """For a box that matches substrings, by row: the start of the text that it searches."""
        self.alphabet: Counter[str] = Counter()
        self.ignores_case = False
        self._code_of: dict[str, int] = {}
        self._codes = GrowingArray(np.int32)

    def extend(self, records: Sequence[Record]) -> None:
        if self.attribute.match is Match.CONTAINS:
            room = MOST_TEXTS - len(self.texts)
            shown = (record.values.get(self.attribute.name) or record.text for record in records)
            self.texts += (str(text)[:TEXT_LENGTH].lower() for text in islice(shown, room))
        if self.attribute.match in (Match.WORDS, Match.CONTAINS):
            return
        cells = [record.values.get(self.attribute.name, -1) for record in records]
        self.nulls += cells.count(None) + cells.count("")
        self._codes.extend([self._code(c) if c and isinstance(c, str) else -1 for c in cells])

    def _code(self, value: str) -> int:
        code = self._code_of.setdefault(value, len(self.values))
        if code == len(self.values):
            self.values.append(value)
            if self.attribute.match is Match.PREFIX:
                self.alphabet.update(value)
        return code

    def codes(self, rows: Rows) -> Rows:
        return self._codes.array[rows]

    def tally(self, rows: Rows) -> Counter[str]:
        codes, counts = np.unique(self.codes(rows), return_counts=True)
        pairs = zip(codes.tolist(), counts.tolist(), strict=True)
        return Counter({self.values[code]: count for code, count in pairs if code >= 0})

    def ignore_case(self) -> None:
        self.ignores_case = True

    def fold(self, text: str) -> str:
        return text.casefold() if self.ignores_case else text

    def matches(self, rows: Rows, term: Term) -> Mask:
        """Which rows surely match. None do for a substring, as sites differ in how they search."""
        if not isinstance(term, str) or self.attribute.match is Match.CONTAINS:
            return np.zeros(len(rows), bool)
        codes = self.codes(rows)
        if self.attribute.match is Match.EQUAL:
            return np.equal(codes, self._code_of.get(term, -2))
        prefix, seen = self.fold(term), np.unique(codes[codes >= 0]).tolist()
        return np.isin(codes, [c for c in seen if self.fold(self.values[c]).startswith(prefix)])


class RecordTable:
    """Every distinct record that a query inside the scope has listed."""

    def __init__(self, interface: Interface) -> None:
        attributes = interface.attributes
        self.ranges = {a.name: TickColumn(a) for a in attributes if a.match is Match.RANGE}
        self.texts = {a.name: TextColumn(a) for a in attributes if a.match is not Match.RANGE}
        self.columns: dict[str, TickColumn | TextColumn] = {**self.ranges, **self.texts}
        self.promoted: set[int] = set()
        """Rows that the site puts at the top of every page, whether or not they match."""
        self._row_of: dict[int, int] = {}
        self._rows = GrowingArray(np.int32)

    def __len__(self) -> int:
        return len(self._row_of)

    @property
    def rows(self) -> Rows:
        return self._rows.array

    @property
    def box_values(self) -> int:
        """How many values have been seen for the boxes that take a whole one and list none."""
        columns = (c for c in self.texts.values() if c.attribute.match is Match.EQUAL)
        return sum(len(column.values) for column in columns if not column.attribute.options)

    def note_promoted(self, rows: Iterable[int]) -> None:
        self.promoted.update(rows)

    def add(self, records: Iterable[Record]) -> list[int]:
        """The rows of `records`, which are stored if new."""
        rows = []
        new: list[Record] = []
        for record in records:
            # A 64-bit hash takes a third of the memory of the id.
            row = self._row_of.setdefault(hash(record.id), len(self))
            if row == len(self.rows) + len(new):
                new.append(record)
            rows.append(row)
        if new:
            self._rows.extend(range(len(self.rows), len(self)))
            for column in self.columns.values():
                column.extend(new)
        return rows


class Part:
    """The held records that match `query`: by their values, or because the site listed them."""

    def __init__(
        self, table: RecordTable, query: Query, above: Part | None = None, name: str = ""
    ) -> None:
        self.query = query
        self.above = above
        self._table = table
        self._name = name
        self._rows = GrowingArray(np.int32)
        self._looked = 0
        """How many rows of the part above have been filtered so far."""
        self._tallies: dict[str, tuple[Counter[str], int]] = {}
        self._adopted: set[int] = set()

    def where(self, name: str, term: Term, rows: Rows | None = None) -> Part:
        """The part of this that matches `term`, whose `rows` the caller may already know."""
        part = Part(self._table, self.query.where(name, term), self, name)
        if rows is not None:
            part._rows.extend(rows[part._matches(rows)])
            part._looked = len(self)
        return part

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def rows(self) -> Rows:
        source = (self._table if self.above is None else self.above).rows
        if self._looked < len(source):
            new, self._looked = source[self._looked :], len(source)
            self._rows.extend(new[self._matches(new)])
        return self._rows.array

    @property
    def has_adopted(self) -> bool:
        return bool(self._adopted)

    def ancestors(self) -> Iterator[Part]:
        part = self
        while part.above is not None:
            yield (part := part.above)

    def tally(self, name: str) -> Counter[str]:
        """How many of these records show each value of a text attribute."""
        tally, counted = self._tallies.get(name) or (Counter[str](), 0)
        if counted < len(self):
            tally.update(self._table.texts[name].tally(self.rows[counted:]))
            self._tallies[name] = tally, len(self)
        return tally

    def adopt(self, listed: Rows) -> None:
        """Add rows that the site listed for this query, even if their values seem not to match."""
        if self.above is None:
            return
        self.above.adopt(listed)
        mismatched = set(listed[~self._matches(listed)].tolist())
        if new := mismatched - self._adopted - self._table.promoted:
            self._adopted |= new
            self._rows.extend(sorted(new))

    def _matches(self, rows: Rows) -> Mask:
        if self.above is not None:
            return self._table.columns[self._name].matches(rows, self.query[self._name])
        # The scope has every record, but for promoted ones that do not match it.
        keep = np.ones(len(rows), bool)
        if self._table.promoted:
            promoted = np.isin(rows, list(self._table.promoted))
            for name, term in self.query.items():
                keep[promoted] &= self._table.columns[name].matches(rows[promoted], term)
        return keep
