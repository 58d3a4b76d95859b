"""How many new values a query should bring. The forecast is the product of three guesses.

1. New tuples. Each seen tuple has a weight: how many unseen ones seem to lie near it, going by
   the last answer that it matched. A query read to its end zeroes its tuples for good. A
   candidate's weights are summed, then capped by the room that its seen matches leave on a page.
2. New values for each new tuple: the Good-Turing estimate, which is the share of *singletons*
   (values seen once) among the candidate's seen matches, in the attributes that it leaves free.
3. A correction: the values found over the values predicted, lately, for its template at about this
   many seen matches. This is what adapts the forecast to a site's ranking and dependencies.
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
"""The weight that a template's earlier outcomes keep after each further query of its own."""
LEAST_ROOM = 0.2
"""The share of a page left even to a page of seen matches, which need not be the top ones."""
SIZE_CLASSES = 12
"""Corrections are kept apart by the number of seen matches, in so many powers of two."""
FEW = 9
"""Below this many seen matches, a group may owe them to chance, and is discounted."""
NEXT_PAGE: Template = (-1,)
"""Next pages are corrected together, whatever their query."""


class YieldPrediction(NamedTuple):
    """The new values that a page is predicted to bring, kept until its answer tests that."""

    score: float
    uncorrected: float
    template: Template
    size_class: int


class _Survey(NamedTuple):
    discounts: Floats
    """By number of seen matches, up to `FEW`."""
    novelty: float
    """The singletons for each tuple, over the whole window."""


class ValueForecast:
    """With no `targets`, every new tuple counts as one new value."""

    def __init__(self, window: FacetWindow, targets: Collection[str], page_size: int) -> None:
        self.tally = ValueTally(targets)
        self._window = window
        self._page_size = max(page_size, 1)
        self._weights = np.zeros(window.capacity)
        self._singletons = {name: np.zeros(window.capacity, np.int8) for name in targets}
        self._all_singletons = np.zeros(window.capacity, np.int8)
        """By row, how many singletons the tuple has. `_singletons` has the same by attribute."""
        self._surveys: dict[Template, _Survey] = {}
        self._corrections = _Corrections()

    def add(self, answer: Answer) -> tuple[int, int]:
        """Take in a page; return its numbers of new tuples and of new values."""
        new = list({r.id: r for r in answer.records if r.id not in self.tally.numbers}.values())
        rows = self._window.add(new)
        self._weights[rows] = 1
        self._all_singletons[rows] = not self._singletons
        for singletons in self._singletons.values():
            singletons[rows] = 0
        sightings = self.tally.add(answer)
        for name, _, is_first, holder in sightings:
            if holder >= self._window.added - self._window.capacity:
                row = holder % self._window.capacity
                self._singletons[name][row] = is_first
                self._all_singletons[row] += 1 if is_first else -1
        return len(new), sum(s.is_first for s in sightings) if self._singletons else len(new)

    def reweigh(self, rows: Rows, new: int, repeats: int) -> None:
        """After a page of a query that has more matches, of which `rows` are the seen ones."""
        self._weights[rows[self._weights[rows] > 0]] = 5 * (new + 2) / (repeats + 10)

    def close(self, rows: Rows) -> None:
        self._weights[rows] = 0

    def learn(self, prediction: YieldPrediction, found: int) -> None:
        self._corrections.learn(prediction, found)

    def survey(self, template: Template, asked: Rows) -> tuple[Rows, Floats]:
        """A row and a score for each group of `template`, but for those of the `asked` rows."""
        size = len(self._window)
        leaders, heads = self._window.leaders(template)
        sizes = np.bincount(leaders, minlength=size)
        weights = _sums(leaders, self._weights[:size])
        singletons = _sums(leaders, self._free_singletons(template, slice(size)))
        self._surveys[template] = _Survey(_discounts(sizes[heads]), (singletons.sum() + 0.5) / size)
        weights[leaders[asked]] = 0
        heads = heads[weights[heads] > 0]
        sizes = sizes[heads]
        raw = self._uncorrected(template, sizes, weights[heads], singletons[heads])
        return heads, raw * self._corrections.of(template)[_size_class(sizes)]

    def first_page(self, group: Group) -> YieldPrediction:
        """The group's template must have been surveyed."""
        rows, template = self._window.matching(group), group.template
        weight = self._weights[rows].sum(keepdims=True)
        singletons = self._free_singletons(template, rows).sum(keepdims=True, dtype=float)
        raw = self._uncorrected(template, np.array([len(rows)]), weight, singletons)
        return self._predict(template, float(raw[0]), len(rows))

    def next_page(self, new: int, found: int, page: int) -> YieldPrediction:
        """Going by the new tuples and values of the page before."""
        novelty = (self._all_singletons.sum() + 0.5) / (len(self._window) + 1)
        raw = (new + 1) * (found + PSEUDO_TUPLES * novelty) / (new + PSEUDO_TUPLES)
        return self._predict(NEXT_PAGE, float(raw), page)

    def _predict(self, template: Template, raw: float, size: int) -> YieldPrediction:
        size_class = int(_size_class(np.array(size)))
        return YieldPrediction(
            raw * self._corrections.of(template)[size_class], raw, template, size_class
        )

    def _free_singletons(self, template: Template, rows: Rows | slice) -> NDArray[np.int8]:
        singletons = self._all_singletons[rows]
        for facet in (self._window.facets[index] for index in template):
            if facet.size is None and facet.attribute.name in self._singletons:
                singletons = singletons - self._singletons[facet.attribute.name][rows]
        return singletons

    def _uncorrected(
        self, template: Template, sizes: Rows, weight: Floats, singletons: Floats
    ) -> Floats:
        discounts, novelty = self._surveys[template]
        page = self._page_size
        unseen = weight * discounts[np.minimum(sizes, FEW)]
        room = np.maximum(page - sizes, LEAST_ROOM * page * page / np.maximum(sizes, page))
        tuples = unseen * room / np.sqrt(unseen * unseen + room * room)
        values: Floats = tuples * (singletons + PSEUDO_TUPLES * novelty) / (sizes + PSEUDO_TUPLES)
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
    """Decaying sums of the values found and predicted, by template and size class."""

    def __init__(self) -> None:
        self._sums: dict[Template, Floats] = defaultdict(lambda: np.zeros((2, SIZE_CLASSES)))
        self._overall = np.zeros(3)
        self._factors: dict[Template, Floats] = {}

    def learn(self, prediction: YieldPrediction, found: int) -> None:
        outcome = np.array([found, prediction.uncorrected, 1])
        self._overall = self._overall * MEMORY + outcome
        self._sums[prediction.template] *= MEMORY
        self._sums[prediction.template][:, prediction.size_class] += outcome[:2]
        self._factors.clear()

    def of(self, template: Template) -> Floats:
        """By size class. Each level of detail leans on the one above until it has evidence."""
        if template not in self._factors:
            found, predicted = self._sums[template]
            all_found, all_predicted, all_tries = self._overall + 1
            prior = PSEUDO_QUERIES * all_predicted / all_tries
            own = (found.sum() + prior * all_found / all_predicted) / (predicted.sum() + prior)
            self._factors[template] = (found + prior * own) / (predicted + prior)
        return self._factors[template]
