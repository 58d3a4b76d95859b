"""Which attribute to split by: the one that should finish the part in the fewest requests.

The held records give each attribute's shares. Taking attributes to be independent, the cost of
finishing a part depends only on its size and on the attributes left, so one small table for each
set of attributes, built by dynamic programming, looks all the way ahead.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hwcrawl.query import Attribute, Match
from hwcrawl.strategies.harvest.axis import Axis
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.reading import REQUESTS_TO_LOCATE_ONE
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.listing import Rows

Floats = NDArray[np.float64]
SIZES = np.geomspace(0.1, 1e9, 116)
"""The sizes of part for which costs are tabulated, each 22% above the last."""
LOOK_AHEAD = 6
"""The most attributes to look ahead through. Each further one doubles the number of tables."""
LETTERS = 36
"""The characters that usually follow a prefix: a to z, and the digits."""
WINDOW_WASTE = 1.5
"""The requests that a sweep loses for each cap of records, to overflows and part-filled pages."""
SWEEP_START, NARROW_START = 6, 40
"""The windows that it takes to find the records. Narrow ones must pass many empty ticks."""
FEW_CAPS = 3
"""Until so many caps of records are held, they come mostly from probes, and are a poor sample."""
TEXTS_COMPARED = 1000
"""Enough to tell a column of names from one of categories."""
MOST_UNSEEN = 0.25
"""With more of the records under values that are not known, a box is for amounts or codes."""
MODEST_CAPS = 15
"""The size, in caps, that an uncounted part is taken to have if it can be swept. Tuned."""


class Shares(NamedTuple):
    """An attribute's values in groups of about the same share of the records, largest first."""

    share: Floats
    values: Floats

    @classmethod
    def of(cls, shares: Floats) -> Shares:
        group = np.unique(np.round(-2 * np.log(shares)), return_inverse=True)[1]
        values = np.bincount(group).astype(float)
        return cls(np.bincount(group, shares) / values, values)


class SplitCosts:
    def __init__(self, observed: Observations) -> None:
        self._observed = observed
        self._built_for = (0, 0.0)
        self._shares = cache(self._measure)
        self._unseen_share = cache(self._measure_unseen)
        self._table = cache(self._build_table)

    def split(
        self,
        part: Part,
        size: float,
        attribute: Attribute,
        others: Sequence[Attribute],
        *,
        rereads: bool = False,
    ) -> float:
        """The requests to finish `part`, of `size` matches, by `attribute` and then `others`.

        `rereads` says that held records will have to be listed again.
        """
        self._refresh()
        observed = self._observed
        ahead = [a for a in others if a is not attribute and a.match in (Match.EQUAL, Match.RANGE)]
        ahead.sort(key=lambda a: len(a.options) or (0 if a.match is Match.RANGE else math.inf))
        names = frozenset(a.name for a in ahead[:LOOK_AHEAD])
        can_sweep = any(a.match is Match.RANGE and a.shown and not a.max_width for a in others)
        if can_sweep and observed.limits.estimate(observed.listing(part.query)) is None:
            # A sweep suits a part of any size, whereas a list ahead of it pays only in a vast one.
            size = min(size, max(2 * len(part), MODEST_CAPS * observed.limits.room))
        cost = float(self._split(np.array([size]), attribute.name, names)[0])
        unseen = size - len(part)
        is_nearly_held = unseen < size / 10
        if is_nearly_held and observed.limits.has_totals and not rereads:
            cost = min(cost, self.terms(part, attribute) + unseen * REQUESTS_TO_LOCATE_ONE)
        if attribute.match is Match.RANGE and attribute.name in part.query:
            # A span holds no NULLs, so narrowing it proves more than any other split can.
            return cost / 2
        # A range that results do not show has ties that no record warns of, and nothing to aim by.
        is_unshown_range = attribute.match is Match.RANGE and not attribute.shown
        # Of two ranges that seem alike, dates are the more evenly spread and the less often blank.
        cost *= 0.9 if attribute.is_date else 1
        needs_second_split = is_unshown_range or attribute.name in observed.incomplete
        return cost * (2 if needs_second_split else 1)

    def terms(self, part: Part, attribute: Attribute) -> float:
        """How many queries it takes to go through all of an attribute's terms."""
        if attribute.match is Match.RANGE:
            axis = Axis(self._observed, part, attribute)
            return min((axis.whole.stop - axis.whole.start) / axis.widest, 200) + 2
        if attribute.match is Match.PREFIX:
            return float(LETTERS ** max(1, attribute.min_length))
        return len(attribute.offered(part.query)) or math.inf

    def is_fruitless(self, attribute: Attribute) -> bool:
        """Whether a box takes whole values, too few of which are known for it to find the rest."""
        is_box = attribute.match is Match.EQUAL and not attribute.options
        return is_box and self._unseen_share(attribute.name) > MOST_UNSEEN

    def _refresh(self) -> None:
        """Drop the tables when the sample or the cap has changed enough to matter."""
        old_held, old_room = self._built_for
        held, room = len(self._observed.records), self._observed.limits.room
        has_grown = held > 1.5 * old_held
        is_same_room = old_room / 1.2 <= room <= old_room * 1.2
        if has_grown or not is_same_room:
            self._built_for = held, room
            self._shares.cache_clear()
            self._unseen_share.cache_clear()
            self._table.cache_clear()

    def _measure(self, name: str) -> Shares:
        held, attribute = self._observed.records, self._observed.interface[name]
        if attribute.match is Match.RANGE:
            ticks = held.ranges[name].ticks(held.rows)
            # Among the first few records, a tick that a probe asked for would pass for a vast tie.
            if len(ticks) < FEW_CAPS * self._observed.limits.room:
                ticks = ticks[~np.isin(ticks, list(self._observed.singled_out[name]))]
            return _tie_shares(ticks)
        if sizes := [len(menu.options) for menu in attribute.menus.values() if menu.options]:
            usual = sum(sizes) // len(sizes)
            return Shares.of(np.full(usual, 1 / usual))
        return _value_shares(held.texts[name].codes(held.rows), len(attribute.options))

    def _build_table(self, names: frozenset[str]) -> Floats:
        """The requests to ask and finish a part of each of `SIZES`."""
        limits = self._observed.limits
        room = min(limits.room, 1e12)
        pages = np.maximum(
            1, np.minimum(SIZES, room - limits.page_size / 2) / limits.page_size + 0.5
        )
        splits = [self._split(SIZES, name, names - {name}) for name in sorted(names)]
        finish = np.min([self._by_text(SIZES), *splits], axis=0) + (1 if limits.warns else pages)
        # Sizes are guesses, so the chance of an overflow rises smoothly around the cap.
        overflows = 1 / (1 + np.clip(room / SIZES, 1e-3, 1e3) ** 6)
        return np.asarray((1 - overflows) * pages + overflows * finish)

    def _split(self, sizes: Floats, name: str, others: frozenset[str]) -> Floats:
        """The requests to split parts of these `sizes` by one attribute, and finish by `others`."""
        attribute, limits = self._observed.interface[name], self._observed.limits
        if attribute.match is Match.PREFIX:
            spread = LETTERS ** max(1, attribute.min_length) + sizes / limits.room * LETTERS / 5
            return np.asarray(sizes / limits.page_size + spread)
        if attribute.match not in (Match.EQUAL, Match.RANGE):
            return self._by_text(sizes) * (1 + self._repeated_share(name))
        share, values = self._shares(name)
        children = np.outer(sizes, share)
        child_costs = np.interp(children, SIZES, self._table(others))
        if attribute.match is Match.RANGE:
            is_tie = children > limits.room
            start = NARROW_START if attribute.max_width else SWEEP_START
            spread = sizes - (children * is_tie) @ values
            waste = WINDOW_WASTE if limits.room > limits.page_size else WINDOW_WASTE / 2
            waste = waste / 4 if name in self._observed.filters.orders else waste
            swept = spread * (1 / limits.page_size + waste / limits.room)
            return np.asarray(((child_costs + 1) * is_tie) @ values + swept + start)
        if limits.has_totals:
            # A count ends the search early, so a rare value is asked only if a record lies beyond.
            beyond = np.cumsum((share * values)[::-1])[::-1] - share * values / 2
            child_costs *= 1 - np.exp(-np.outer(sizes, beyond))
        if attribute.options:
            return np.asarray(child_costs @ values)
        # A box that lists no values takes further rounds, as they come to light. Where many are
        # unseen they will not, and another split has to do the whole work.
        by_others = np.interp(sizes, SIZES, self._table(others)) * self.is_fruitless(attribute)
        return np.asarray(child_costs @ values * 1.5 + by_others)

    def _measure_unseen(self, name: str) -> float:
        """The share of records whose value no held one shows (Good-Turing); 0 if few are held."""
        held = self._observed.records
        if len(held) < self._observed.limits.room:
            return 0
        counts = held.texts[name].tally(held.rows).values()
        return sum(count == 1 for count in counts) / len(held)

    def _repeated_share(self, name: str) -> float:
        """No text in a box parts the records that agree in its column, such as a maker's."""
        texts = self._observed.records.texts[name].texts[:TEXTS_COMPARED]
        return 1 - len(set(texts)) / len(texts) if texts else 0

    def _by_text(self, sizes: Floats) -> Floats:
        """Keywords take about five floors to find nearly everything (docs/benchmarks.md)."""
        return 5 * sizes / self._observed.limits.page_size + 2 * LETTERS


def _tie_shares(ticks: Floats) -> Shares:
    """The shares of the ticks that several records have, since no window can divide those."""
    counts = np.unique(ticks[~np.isnan(ticks)], return_counts=True)[1]
    return Shares.of((counts[counts > 1] - 1) / (len(ticks) + 10))


def _value_shares(codes: Rows, options: int) -> Shares:
    """The shares of an attribute's values. The unseen get those of the once-seen (Good-Turing)."""
    counts = np.unique(codes[codes >= 0], return_counts=True)[1]
    once = np.count_nonzero(counts == 1)
    unseen = max(0, options - len(counts)) if options else once + 1
    unseen_weight = (once + 5) * bool(unseen)
    weights = np.concatenate([counts, np.full(unseen, unseen_weight / max(1, unseen))])
    return Shares.of(weights / weights.sum())
