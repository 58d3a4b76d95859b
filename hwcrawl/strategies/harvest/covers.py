"""Sets of narrower queries that between them match the records held of a part."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

import numpy as np

from hwcrawl.query import Attribute, Match, Query, Term
from hwcrawl.strategies.harvest.axis import Axis, Window
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.keywords.box import Box
from hwcrawl.strategies.listing import Rows

_MOST_QUERIES = 200
"""No cross-check is worth more, so no larger cover is drawn up."""
_KEY_SAMPLE = 500
"""The records whose text is read to choose each next substring."""
_SUBSTRINGS_A_RECORD = 2
"""Substrings that only just cover the records held would let the next record slip through."""
_CLEAR_TICKS = 2
"""How far a cut in a continuous range must lie from any value shown, which may be rounded."""


class Slice(NamedTuple):
    query: Query
    rows: Rows | None
    """The held records that should match; None where results do not show the attribute."""


class QueryCover(NamedTuple):
    slices: list[Slice]
    is_disjoint: bool
    """Whether no record matches two of them, so that their counts can be added."""


def covers_of(observed: Observations, part: Part) -> Iterator[QueryCover]:
    """One for each attribute that can divide `part` into queries which the site accepts.

    Whole words cannot: a record that is not held need share none with those that are.
    """
    for attribute in observed.free_attributes(part.query):
        is_text = attribute.match in (Match.WORDS, Match.CONTAINS)
        if is_text:
            slices = _by_substrings(observed, part, attribute)
        elif attribute.match is Match.RANGE:
            slices = _by_windows(observed, part, attribute)
        else:
            slices = _by_values(observed, part, attribute)
        if _are_usable(observed, part, slices):
            yield QueryCover(slices, is_disjoint=not is_text)
    for attribute in observed.interface.attributes:
        if attribute.lone_end and attribute.name not in part.query:
            slices = _by_bound(observed, part, attribute)
            if _are_usable(observed, part, slices):
                yield QueryCover(slices, is_disjoint=True)


def _are_usable(observed: Observations, part: Part, slices: list[Slice]) -> bool:
    # A slice that matches all that is held would meet the same cap, and so show nothing.
    are_narrower = all(each.rows is None or len(each.rows) < len(part) for each in slices)
    are_accepted = all(observed.accepts(each.query) for each in slices)
    return 0 < len(slices) <= _MOST_QUERIES and are_narrower and are_accepted


def _by_windows(observed: Observations, part: Part, attribute: Attribute) -> list[Slice]:
    axis = Axis(observed, part, attribute)
    ticks = axis.sorted_ticks(part.rows)
    cuts = _middle_cut(ticks, attribute.continuous)
    windows = axis.windows(ticks, cuts, axis.safe_stretch(ticks), _MOST_QUERIES)
    each_tick = axis.ticks(part.rows)

    def rows_in(window: Window) -> Rows | None:
        is_inside = (window.start <= each_tick) & (each_tick < window.stop + attribute.continuous)
        return part.rows[is_inside] if attribute.shown else None

    return [Slice(axis.query(window), rows_in(window)) for window in windows]


def _middle_cut(ticks: np.ndarray, is_continuous: bool) -> list[float]:
    """The tick nearest the median that has records on both sides; none if they share one value."""
    steps = np.diff(ticks)
    has_clear_cut = is_continuous and bool((steps >= 2 * _CLEAR_TICKS).any())
    places = np.flatnonzero(steps >= 2 * _CLEAR_TICKS if has_clear_cut else steps)
    if not len(places):
        return []
    place = places[np.abs(places - len(ticks) / 2).argmin()]
    return [float(ticks[place] + _CLEAR_TICKS if has_clear_cut else ticks[place + 1])]


def _by_bound(observed: Observations, part: Part, attribute: Attribute) -> list[Slice]:
    """A range with one end can only leave a few records out: those with the outermost value."""
    ticks = attribute.lone_end * observed.records.ranges[attribute.name].ticks(part.rows)
    values = np.unique(ticks[~np.isnan(ticks)])
    if len(values) < 2:
        return []
    span = attribute.span_from(attribute.lone_end * int(values[1]))
    return [Slice(part.query.where(attribute.name, span), part.rows[ticks >= values[1]])]


def _by_values(observed: Observations, part: Part, attribute: Attribute) -> list[Slice]:
    """Each option, held or not. A box for a whole value lists none, and so covers nothing."""
    name, column = attribute.name, observed.records.texts[attribute.name]
    is_prefix = attribute.match is Match.PREFIX
    terms = _prefixes(observed, part, attribute) if is_prefix else attribute.offered(part.query)
    if len(terms) > _MOST_QUERIES:
        return []

    def rows_with(term: Term) -> Rows | None:
        return part.rows[column.matches(part.rows, term)] if attribute.shown else None

    return [Slice(part.query.where(name, term), rows_with(term)) for term in terms]


def _prefixes(observed: Observations, part: Part, attribute: Attribute) -> tuple[str, ...]:
    """The next characters seen, and the other letters: a cut in the order of names hides those."""
    stem = str(part.query.get(attribute.name, ""))
    if len(stem) + 1 < attribute.min_length:
        return ()
    values = part.tally(attribute.name)
    seen = {value[len(stem)] for value in values if value[len(stem) : len(stem) + 1].strip()}
    letters = ascii_uppercase if "".join(seen).isupper() else ascii_lowercase
    unseen = [letter for letter in letters if not {letter, letter.swapcase()} & seen]
    fold = observed.records.texts[attribute.name].fold
    distinct = {fold(character): character for character in [*sorted(seen), *unseen]}
    return tuple(stem + character for character in distinct.values())


def _by_substrings(observed: Observations, part: Part, attribute: Attribute) -> list[Slice]:
    """Greedy set cover: again and again, the substring that most of the remaining records have."""
    texts, rows = observed.records.texts[attribute.name].texts, part.rows
    if attribute.match is Match.WORDS or not len(rows) or rows.max() >= len(texts):
        return []
    box = Box(attribute, part.query)
    slices: list[Slice] = []
    tried: set[str] = set()
    lacking = np.full(len(rows), _SUBSTRINGS_A_RECORD)
    while len(remaining := rows[lacking > 0]):
        sample = remaining[:: len(remaining) // _KEY_SAMPLE + 1].tolist()
        tally = Counter(key for row in sample for key in box.keys(texts[row]) if key not in tried)
        if not tally:
            break
        tried.add(key := tally.most_common(1)[0][0])
        matches = np.array([key in texts[row] for row in rows.tolist()])
        if matches.all():
            continue
        slices.append(Slice(box.query([key]), rows[matches]))
        gain = np.count_nonzero(lacking[matches] > 0)
        lacking -= matches
        # No later key will gain more than this one.
        if np.count_nonzero(lacking > 0) > gain * (_MOST_QUERIES - len(slices)):
            return []
    return slices
