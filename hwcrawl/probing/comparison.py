"""Compares two searches by their counts and their first pages.

Two lists in one order that share rows can be laid side by side down to the last row that they
share. A row that one has in that stretch, and the other lacks, is certainly missing from the
other. Below it, only the counts tell anything.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from enum import Enum, auto

from hwcrawl.probing.prober import Probe
from hwcrawl.query import Precision
from hwcrawl.results import Row
from hwcrawl.results.drift import FEWEST_CHANGES, drifting_columns
from hwcrawl.results.volatile import change_between, counts_rows

_READING = re.compile(r"[\d\W]*(?:\w+ ago)?")
"""A counter, a row number or a clock, which may differ between two showings of one record."""
_IN_STEP = 5
"""Two orders of one list may share fewer rows in step by chance. Five are so once in 120 times."""


class Relation(Enum):
    """How a search's matches stand to those of the usual search."""

    SAME = auto()
    """Equal counts, and equal first pages."""
    WIDER = auto()
    NARROWER = auto()
    EMPTY = auto()
    CROSSING = auto()
    """It has records that the usual search lacks, and is not seen to hold all of the usual ones."""
    APART = auto()
    """Its first page lists other rows, which the usual search may yet list further down."""
    UNTOLD = auto()
    """Equal first pages and no counts. Further records may come last."""
    OTHER_TABLE = auto()
    REFUSED = auto()
    UNEXPLAINED = auto()
    """It lists nothing that we can read, and does not say that nothing matches."""
    FAILED = auto()


def compare(other: Probe, usual: Probe, trust_totals: bool = True) -> Relation:
    """Without `trust_totals`, equal counts may both be the site's cap."""
    if other.failed:
        return Relation.FAILED
    if other.lists_another_table:
        return Relation.OTHER_TABLE
    if not other.accepted:
        return Relation.REFUSED
    if not other.matched:
        return Relation.EMPTY if other.says_no_match else Relation.UNEXPLAINED
    if not usual.matched:
        return Relation.WIDER
    surplus = _surplus(other, usual)
    mine, yours = _keys(other.rows, usual.rows)
    shared = set(mine) & set(yours)
    is_in_order = [key for key in mine if key in shared] == [key for key in yours if key in shared]
    is_aligned = bool(shared) and is_in_order
    has_more = _lacks(yours, mine, usual.is_whole, is_aligned) or (surplus or 0) > 0
    has_fewer = _lacks(mine, yours, other.is_whole, is_aligned) or (surplus or 0) < 0
    is_comparable = is_aligned or (other.is_whole and usual.is_whole) or not (mine and yours)
    may_be_reordered = not (surplus or other.is_whole or usual.is_whole) and len(shared) < _IN_STEP
    if has_more and has_fewer and may_be_reordered:
        return Relation.APART
    if has_more:
        holds_usual = is_comparable or set(yours) <= shared
        is_wider = holds_usual and not has_fewer and surplus != 0
        return Relation.WIDER if is_wider else Relation.CROSSING
    if not (is_comparable or set(mine) <= shared):
        return Relation.APART
    if has_fewer:
        return Relation.CROSSING if surplus == 0 else Relation.NARROWER
    is_counted = surplus == 0 and (trust_totals or usual.is_whole)
    return Relation.SAME if is_counted else Relation.UNTOLD


def _surplus(other: Probe, usual: Probe) -> int | None:
    """How many more matches `other` has. Estimates that are equal tell nothing."""
    if other.count is None or usual.count is None:
        return None
    totals = [probe.reading.total for probe in (other, usual) if probe.reading]
    precisions = {total.precision for total in totals if total}
    if precisions <= {Precision.STATED}:
        return other.count - usual.count
    return None if Precision.AT_LEAST in precisions else other.count - usual.count or None


def _lacks(
    page: Sequence[Hashable], wanted: Sequence[Hashable], is_whole: bool, is_aligned: bool
) -> bool:
    """Whether the list that starts with `page` certainly lacks one of the `wanted` rows."""
    shown = set(page)
    if is_whole:
        return not shown.issuperset(wanted)
    if not is_aligned:
        return False
    last_shared = max(place for place, key in enumerate(wanted) if key in shown)
    return not shown.issuperset(wanted[:last_shared])


def _keys(one: Sequence[Row], other: Sequence[Row]) -> tuple[list[Hashable], list[Hashable]]:
    """Something to recognise each row by on the other page.

    All its cells serve if they can. Failing that, the cells that are not readings do, so long as
    they still tell each page's rows apart, and the readings have only drifted.
    """
    both = [*one, *other]
    columns = [
        name
        for name in (one[0].cells if one else ())
        if all(name in row.cells and "://" not in row.cells[name] for row in both)
    ]
    steady = [n for n in columns if not all(_READING.fullmatch(row.cells[n]) for row in both)]

    def keyed(rows: Sequence[Row], names: Sequence[str]) -> list[Hashable]:
        return [tuple(row.cells[name] for name in names) or row.key for row in rows]

    mine, yours = keyed(one, columns), keyed(other, columns)
    if set(mine).isdisjoint(yours):
        loose = keyed(one, steady), keyed(other, steady)
        are_distinct = all(len(set(keys)) == len(keys) for keys in loose)
        shown = dict(zip(loose[1], other, strict=True))
        pairs = [(shown[key], row) for key, row in zip(loose[0], one, strict=True) if key in shown]
        are_mostly_shared = 2 * len(pairs) > min(map(len, loose))
        if are_distinct and are_mostly_shared and _have_only_drifted(pairs, one):
            return loose
    return mine, yours


def _have_only_drifted(pairs: Sequence[tuple[Row, Row]], page: Sequence[Row]) -> bool:
    """One station's rows for two months also differ only in numbers."""
    ignored = [n for n, text in page[0].cells.items() if "://" in text or counts_rows(n, page)]
    changes = [change_between(*pair, ignored) for pair in pairs]
    changed = {name for change in changes for name in change}
    return len(pairs) < FEWEST_CHANGES or changed <= drifting_columns(changes, has_key=False)
