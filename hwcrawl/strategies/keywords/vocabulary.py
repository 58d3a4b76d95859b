"""The keys of the records held, with the statistics that predict what each would find.

Records that only one query has listed stand in for those that none has (as in Good-Turing
estimation), and short ones more than long ones, which many keys find. A key that is common among
these *rare* records should be common among the missing ones.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hwcrawl.strategies.keywords.box import STAR
from hwcrawl.strategies.keywords.stems import Stem
from hwcrawl.text import common_words

Indexes = NDArray[np.intp]

_RARITY = (0.0, 1.0, 0.35, 0.1, 0.0)
"""How much a record resembles the missing ones, by the number of queries that listed it."""
_ASKED_BY_UNION = 0.9
"""A key that was asked in a union keeps a tenth of its promise, as the union may have been cut."""
_COMMON = frozenset(common_words())
_COLUMNS = np.dtype(
    [
        ("records", float),  # held records that show the key
        ("rarity", float),  # the sum of their rarity
        ("letters", int),
        ("is_prefix", bool),
        ("is_common", bool),
        ("is_number", bool),
        ("has_digit", bool),
        ("asked", float),  # how much of what it can find has been asked for, from 0 to 1
    ]
)


@dataclass(slots=True)
class _RecordKeys:
    keys: Indexes = field(default_factory=lambda: np.empty(0, np.intp))
    captures: int = 0

    @property
    def rarity(self) -> float:
        return _RARITY[min(self.captures, len(_RARITY) - 1)] / (1 + len(self.keys))


class Vocabulary:
    """With a `stem`, all forms of a word share one row, under the form that came first."""

    def __init__(self, stem: Stem | None = None) -> None:
        self.stem = stem
        self.keys: list[str] = []
        self.table = np.zeros(1024, _COLUMNS)
        """One row for each of `keys`, then spare rows."""
        self.held: dict[str, _RecordKeys] = {}
        self._rows: dict[str, int] = {}
        self._rows_by_stem: dict[str, int] = {}
        self._rarity = 0.0

    def stemmed(self, stem: Stem) -> Vocabulary:
        """The same statistics, merged for a site that has turned out to search for stems."""
        merged = Vocabulary(stem)
        moved = merged.rows(self.keys)
        np.maximum.at(merged.table["asked"], moved, self.table["asked"][: len(moved)])
        for record_id, held in self.held.items():
            merged.held[record_id] = _RecordKeys(np.unique(moved[held.keys]), held.captures)
            merged._count(merged.held[record_id], +1)
        return merged

    def rows(self, keys: Iterable[str]) -> Indexes:
        """The rows of these keys, which are added if new."""
        known = self._rows
        return np.array([known[key] if key in known else self._add(key) for key in keys], np.intp)

    def _add(self, key: str) -> int:
        row = len(self.keys)
        if self.stem and not key.endswith(STAR):
            row = self._rows_by_stem.setdefault(self.stem(key), row)
        self._rows[key] = row
        if row == len(self.table):
            self.table = np.concatenate([self.table, np.zeros_like(self.table)])
        if row == len(self.keys):
            self.keys.append(key)
            bare = key.removesuffix(STAR)
            kinds = bare != key, key in _COMMON, bare.isdigit(), any(map(str.isdigit, bare))
            self.table[row] = (0, 0, len(bare), *kinds, 0)
        return row

    def note_asked(self, keys: Iterable[str]) -> None:
        """Note that these keys have been asked: alone, or as a union."""
        rows = self.rows(keys)
        np.maximum.at(self.table["asked"], rows, 1.0 if len(rows) == 1 else _ASKED_BY_UNION)

    def forget_union(self, keys: Iterable[str]) -> None:
        """Forget a union that the site did not run as one."""
        rows, asked = self.rows(keys), self.table["asked"]
        asked[rows[asked[rows] < 1]] = 0

    def is_rare(self, record_id: str) -> bool:
        """Whether another listing of this record would still tell something."""
        return record_id not in self.held or self.held[record_id].rarity > 0

    def shows(self, record_id: str, row: int) -> bool:
        return record_id in self.held and row in self.held[record_id].keys

    def capture(self, record_id: str, keys: Iterable[str]) -> Indexes:
        """Count one more listing of a record, now showing `keys`. Returns those new to it."""
        held = self.held.setdefault(record_id, _RecordKeys())
        added = np.fromiter(set(self.rows(keys).tolist()) - set(held.keys.tolist()), np.intp)
        self._count(held, -1)
        held.captures += 1
        held.keys = np.concatenate([held.keys, added])
        self._count(held, +1)
        return added

    def _count(self, held: _RecordKeys, sign: int) -> None:
        self.table["records"][held.keys] += sign
        self.table["rarity"][held.keys] += sign * held.rarity
        self._rarity += sign * held.rarity

    @property
    def mean_rarity(self) -> float:
        return (self._rarity + 0.01) / (len(self.held) + 1)

    def commonest(self, n: int, among_rare: bool = False) -> list[str]:
        """The keys that most held records show, or most of the rare ones."""
        keys = self.table[: len(self.keys)]
        weights = keys["records"] * (keys["rarity"] if among_rare else 1)
        rows = np.argsort(-weights, kind="stable")[:n]
        return [self.keys[row] for row in rows if keys["records"][row]]
