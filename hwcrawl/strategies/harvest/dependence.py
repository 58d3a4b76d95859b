"""Which lists depend on which, as regions do on countries, going by the records held.

Without counts, an empty query has to be asked to be known as empty. Where every list depends on the
others, nearly all their combinations are empty, and each part of the first split pays for its own:
every large region is asked with every latitude. Splitting by country first lets all its regions
share one query for each latitude that the country lacks.

This only orders the splits. No query is left out, so a wrong guess loses no record. The thresholds
were tuned on GeoNames' settlements.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hwcrawl.query import Attribute, Match
from hwcrawl.strategies.harvest.table import RecordTable
from hwcrawl.strategies.listing import Rows

DETERMINED = 0.5
"""The dependence from which one list mostly decides another, as a longitude does a country."""
INDEPENDENT = 0.1
"""The dependence below which one list divides the parts of another as if by chance."""
MOST_ROWS = 2000
"""A sample of this size settles the question, and bounds the time."""
FEWEST_PAIRS = 5
"""Fewer pairs of records with the same value could all agree on another list by chance."""


def coarser_list(records: RecordTable, chosen: Attribute, free: Sequence[Attribute]) -> Attribute:
    """The list to split by in place of `chosen`: the shortest that it decides, or itself."""
    if not all(a.match is Match.EQUAL and a.options and a.shown for a in free):
        return chosen
    sample = records.rows[:: len(records) // MOST_ROWS + 1]
    codes = {a.name: records.texts[a.name].codes(sample) for a in free}
    can_tell = _pairs(codes[chosen.name]) >= FEWEST_PAIRS and np.ptp(codes[chosen.name]) > 0
    if not can_tell:
        return chosen
    others = [a for a in free if a is not chosen and np.ptp(codes[a.name]) > 0]
    decided = []
    for other in others:
        forward = _dependence(codes[chosen.name], codes[other.name])
        backward = _dependence(codes[other.name], codes[chosen.name])
        if max(forward, backward) < INDEPENDENT:
            return chosen  # The other list can finish its parts, with few empty queries.
        if forward >= DETERMINED:
            decided.append(other)
    return min([chosen, *decided], key=lambda attribute: len(attribute.options))


def _dependence(given: Rows, other: Rows) -> float:
    """How far records that share a `given` value share the `other`: 0 as by chance, 1 always."""
    agreement = _pairs(given, other) / max(1, _pairs(given))
    by_chance = _pairs(other) / (len(other) * (len(other) - 1) / 2)
    return (agreement - by_chance) / (1 - by_chance)


def _pairs(*columns: Rows) -> int:
    """How many pairs of records are equal in all these columns."""
    counts = np.unique(np.column_stack(columns), axis=0, return_counts=True)[1]
    return int((counts * (counts - 1)).sum()) // 2
