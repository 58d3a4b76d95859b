"""Recent tuples as columns of integers, so that candidate queries can be counted in bulk.

A *facet* is a way to turn a tuple into a term that matches it: its value, the first letters of
its value, or a span around it. A *template* is a set of facets. A template and a tuple make a
query, which therefore cannot come back empty.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hwcrawl.query import Attribute, Interface, Match, Query, Record, Span, Term

Template = tuple[int, ...]
Rows = NDArray[np.intp]

SPAN_WIDTHS = (1, 16, 256, 4096, 65536)
"""The widths of span to try, in ticks. They are far apart, so that a range needs few facets."""
HASH_BITS = 19
"""The hash table has eight slots for each tuple of a full window, so few groups collide."""


class Group(NamedTuple):
    """The tuples that have these codes in these facets: a query, in integers."""

    template: Template
    codes: tuple[int, ...]


@dataclass
class Facet:
    attribute: Attribute
    size: int | None = None
    """The ticks in a span, or the letters in a prefix. None takes the whole value."""
    terms: list[Term] = field(default_factory=lambda: [""])
    """By code. Code 0 is for a tuple that gives no term."""
    codes: dict[Term, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._options = frozenset(self.attribute.options)

    def encode(self, record: Record) -> int:
        term = self._term(record.values.get(self.attribute.name))
        if term is None:
            return 0
        if (code := self.codes.setdefault(term, len(self.terms))) == len(self.terms):
            self.terms.append(term)
        return code

    def _term(self, value: str | int | None) -> Term | None:
        attribute = self.attribute
        if isinstance(value, str):
            askable = not self._options or value in self._options
            long_enough = len(value) >= max(attribute.min_length, 1)
            return value[: self.size] if askable and long_enough else None
        if value is None or self.size is None or value not in attribute.bounds:
            return None
        low = value - value % self.size
        high, bounds = low + self.size - 1, attribute.bounds
        return Span(low if low in bounds else bounds.low, high if high in bounds else bounds.high)


def _facets(attribute: Attribute) -> Iterator[Facet]:
    if attribute.match is Match.RANGE:
        widest = attribute.max_width or SPAN_WIDTHS[-1]
        for width in sorted({min(width, widest) for width in SPAN_WIDTHS}):
            yield Facet(attribute, width)
    elif attribute.match is not Match.WORDS:
        yield Facet(attribute)
        if attribute.match is not Match.EQUAL and not attribute.options:
            shortest = max(attribute.min_length, 1)
            yield from (Facet(attribute, letters) for letters in range(shortest, shortest + 3))


class FacetWindow:
    """The last `capacity` tuples. Tuple number n lies in row n modulo `capacity`."""

    def __init__(self, interface: Interface, capacity: int) -> None:
        self.facets = [f for a in interface.attributes if a.shown for f in _facets(a)]
        self.capacity = capacity
        self.added = 0
        self._codes = np.zeros((len(self.facets), capacity), np.uint32)
        self._table = np.empty(1 << HASH_BITS, np.int32)
        self._rows = np.arange(capacity, dtype=np.int32)
        self._salts = np.random.default_rng(0).integers(1 << 32, size=len(self.facets)) | 1

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, records: Sequence[Record]) -> Rows:
        rows = np.arange(self.added, self.added + len(records)) % self.capacity
        for facet, column in zip(self.facets, self._codes, strict=True):
            column[rows] = [facet.encode(record) for record in records]
        self.added += len(records)
        return rows

    def rows_of(self, numbers: Sequence[int]) -> Rows:
        """The rows of those tuples that are still held."""
        given = np.array(numbers, np.intp)
        return given[given >= self.added - self.capacity] % self.capacity

    def names(self, template: Template) -> list[str]:
        return [self.facets[index].attribute.name for index in template]

    def group_of(self, template: Template, row: int) -> Group:
        return Group(template, tuple(self._codes[template, row].tolist()))

    def query(self, group: Group) -> Query:
        terms = (self.facets[index].terms[code] for index, code in zip(*group, strict=True))
        return Query(dict(zip(self.names(group.template), terms, strict=True)))

    def locate(self, query: Query) -> Group | None:
        """The group that makes `query`, if there is one."""
        found = {
            name: (index, facet.codes[query[name]])
            for index, facet in enumerate(self.facets)
            if query.get(name := facet.attribute.name) in facet.codes
        }
        if len(found) < len(query):
            return None
        return Group(tuple(i for i, _ in found.values()), tuple(c for _, c in found.values()))

    def matching(self, group: Group) -> Rows:
        fits = np.ones(len(self), bool)
        for index, code in zip(*group, strict=True):
            fits &= self._codes[index, : len(self)] == code
        return fits.nonzero()[0]

    def leaders(self, template: Template) -> tuple[Rows, Rows]:
        """For each row, one row that stands for its group; and those of them that make a query.

        Groups are found by hashing, so a few are merged; `matching` is exact.
        """
        size = len(self)
        keys, usable = np.zeros(size, np.uint32), np.ones(size, bool)
        for index in template:
            keys += self._codes[index, :size] * np.uint32(self._salts[index])
            usable &= self._codes[index, :size] != 0
        slots = (keys >> (32 - HASH_BITS)).astype(np.intp)
        self._table[slots] = self._rows[:size]
        leaders = self._table[slots]
        return leaders.astype(np.intp), (usable & (leaders == self._rows[:size])).nonzero()[0]
