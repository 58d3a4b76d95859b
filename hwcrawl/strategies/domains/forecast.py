"""How many new values a query should bring. The forecast is the product of three guesses.

1. New tuples. Each seen tuple has a weight: how many unseen ones seem to lie near it, going by
   the last answer that it matched. A query read to its end zeroes its tuples for good. A
   candidate's weights are summed, then capped by the room that its seen matches leave on a page.
2. New values for each new tuple: by Good and Turing, the share of once-seen values among the
   candidate's seen matches, in the attributes that it leaves free.
3. A correction: what its template, at about this many seen matches, has lately delivered for
   each value promised. This is what adapts the forecast to a site's ranking and dependencies.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hwcrawl.query import Answer
from hwcrawl.strategies.domains.facets import FacetWindow, Group, Rows, Template
from hwcrawl.strategies.domains.tally import ValueTally

Floats = NDArray[np.float64]

PSEUDO_TUPLES = 12
"""A candidate's share of once-seen values is blended with this many average tuples."""
PSEUDO_QUERIES = 1
"""A correction is blended with this many queries' worth of the broader one."""
MEMORY = 0.9
"""What is left of a template's record after each further query of its own."""
LEAST_ROOM = 0.2
"""The share of a page left even to a page of seen matches, which need not be the top ones."""
SIZE_CLASSES = 12
FEW = 9
"""Below this many seen matches, a group may owe them to chance, and is discounted."""
NEXT_PAGE: Template = (-1,)
"""Next pages are corrected together, whatever their query."""


class Promise(NamedTuple):
    score: float
    uncorrected: float
    template: Template
    size_class: int


class _Survey(NamedTuple):
    discounts: Floats
    """By number of seen matches, up to `FEW`."""
    novelty: float


class ValueForecast:
    """With no `targets`, every new tuple counts as one new value."""

    def __init__(self, window: FacetWindow, targets: Collection[str], page_size: int) -> None:
        self.tally = ValueTally(targets)
        self._window = window
        self._page_size = max(page_size, 1)
        self._weights = np.zeros(window.capacity)
        self._lone = {name: np.zeros(window.capacity, np.int8) for name in targets}
        self._all_lone = np.zeros(window.capacity, np.int8)
        self._surveys: dict[Template, _Survey] = {}
        self._corrections = _Corrections()

    def add(self, answer: Answer) -> tuple[int, int]:
        """Take in a page; return its numbers of new tuples and of new values."""
        new = list({r.id: r for r in answer.records if r.id not in self.tally.numbers}.values())
        rows = self._window.add(new)
        self._weights[rows] = 1
        self._all_lone[rows] = not self._lone
        for lone in self._lone.values():
            lone[rows] = 0
        sightings = self.tally.add(answer)
        for name, _, is_first, holder in sightings:
            if holder >= self._window.added - self._window.capacity:
                row = holder % self._window.capacity
                self._lone[name][row] = is_first
                self._all_lone[row] += 1 if is_first else -1
        return len(new), sum(s.is_first for s in sightings) if self._lone else len(new)

    def reweigh(self, rows: Rows, new: int, repeats: int) -> None:
        """After a page of a query that has more matches, of which `rows` are the seen ones."""
        self._weights[rows[self._weights[rows] > 0]] = 5 * (new + 2) / (repeats + 10)

    def close(self, rows: Rows) -> None:
        self._weights[rows] = 0

    def settle(self, promise: Promise, found: int) -> None:
        self._corrections.learn(promise, found)

    def survey(self, template: Template, spent: Rows) -> tuple[Rows, Floats]:
        """A row from each group of `template` that holds no `spent` row, and the group's score."""
        size = len(self._window)
        leaders, heads = self._window.leaders(template)
        sizes = np.bincount(leaders, minlength=size)
        weights = _sums(leaders, self._weights[:size])
        lone = _sums(leaders, self._free_lone(template, slice(size)))
        self._surveys[template] = _Survey(_discounts(sizes[heads]), (lone.sum() + 0.5) / size)
        weights[leaders[spent]] = 0
        heads = heads[weights[heads] > 0]
        sizes = sizes[heads]
        raw = self._uncorrected(template, sizes, weights[heads], lone[heads])
        return heads, raw * self._corrections.of(template)[_size_class(sizes)]

    def first_page(self, group: Group) -> Promise:
        """The group's template must have been surveyed."""
        rows, template = self._window.matching(group), group.template
        weight = self._weights[rows].sum(keepdims=True)
        lone = self._free_lone(template, rows).sum(keepdims=True, dtype=float)
        raw = self._uncorrected(template, np.array([len(rows)]), weight, lone)
        return self._promise(template, float(raw[0]), len(rows))

    def next_page(self, new: int, found: int, page: int) -> Promise:
        """Going by the new tuples and values of the page before."""
        novelty = (self._all_lone.sum() + 0.5) / (len(self._window) + 1)
        raw = (new + 1) * (found + PSEUDO_TUPLES * novelty) / (new + PSEUDO_TUPLES)
        return self._promise(NEXT_PAGE, float(raw), page)

    def _promise(self, template: Template, raw: float, size: int) -> Promise:
        size_class = int(_size_class(np.array(size)))
        return Promise(raw * self._corrections.of(template)[size_class], raw, template, size_class)

    def _free_lone(self, template: Template, rows: Rows | slice) -> NDArray[np.int8]:
        lone = self._all_lone[rows]
        for facet in (self._window.facets[index] for index in template):
            if facet.size is None and facet.attribute.name in self._lone:
                lone = lone - self._lone[facet.attribute.name][rows]
        return lone

    def _uncorrected(self, template: Template, sizes: Rows, weight: Floats, lone: Floats) -> Floats:
        discounts, novelty = self._surveys[template]
        page = self._page_size
        unseen = weight * discounts[np.minimum(sizes, FEW)]
        room = np.maximum(page - sizes, LEAST_ROOM * page * page / np.maximum(sizes, page))
        tuples = unseen * room / np.sqrt(unseen * unseen + room * room)
        values: Floats = tuples * (lone + PSEUDO_TUPLES * novelty) / (sizes + PSEUDO_TUPLES)
        return values


def _sums(leaders: Rows, values: Floats | NDArray[np.int8]) -> Floats:
    return np.asarray(np.bincount(leaders, values, len(leaders)), float)


def _discounts(sizes: Rows) -> Floats:
    """Good and Turing's r*/r for groups seen r times."""
    mass = np.bincount(np.minimum(sizes, FEW + 1), minlength=FEW + 2) * np.arange(FEW + 2) + 1.0
    return np.append(np.minimum(1, mass[1 : FEW + 1] / mass[:FEW]), 1)


def _size_class(sizes: Rows) -> NDArray[np.intc]:
    return np.minimum(np.frexp(sizes)[1], SIZE_CLASSES - 1)


class _Corrections:
    """Fading sums of the values found and promised, by template and size class."""

    def __init__(self) -> None:
        self._sums: dict[Template, Floats] = defaultdict(lambda: np.zeros((2, SIZE_CLASSES)))
        self._overall = np.zeros(3)
        self._factors: dict[Template, Floats] = {}

    def learn(self, promise: Promise, found: int) -> None:
        outcome = np.array([found, promise.uncorrected, 1])
        self._overall = self._overall * MEMORY + outcome
        self._sums[promise.template] *= MEMORY
        self._sums[promise.template][:, promise.size_class] += outcome[:2]
        self._factors.clear()

    def of(self, template: Template) -> Floats:
        """By size class. Each level of detail leans on the one above until it has evidence."""
        if template not in self._factors:
            found, promised = self._sums[template]
            all_found, all_promised, all_tries = self._overall + 1
            prior = PSEUDO_QUERIES * all_promised / all_tries
            own = (found.sum() + prior * all_found / all_promised) / (promised.sum() + prior)
            self._factors[template] = (found + prior * own) / (promised + prior)
        return self._factors[template]
