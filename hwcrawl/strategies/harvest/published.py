"""Published ways to crawl a capped form, as baselines.

Sheng, Zhang, Tao and Jin, "Optimal algorithms for crawling a hidden database in the web" (2012),
and the plain drill-down that they improve on. Both take the selects in the form's order and then
the ranges, and neither steers by counts. An overflowing query costs only its first page.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import cast

import numpy as np

from hwcrawl.proof.facts import Fact
from hwcrawl.query import Answer, Ask, Attribute, Interface, Match, Query
from hwcrawl.strategies.harvest.axis import Axis, RecordsAhead, Window
from hwcrawl.strategies.harvest.evidence import evidence_of
from hwcrawl.strategies.harvest.forecast import Ticks
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.part_result import PartResult, result_of
from hwcrawl.strategies.harvest.reading import Completeness, read
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.planner import Planner, Steps, Stepwise

Attributes = Sequence[Attribute]
Cuts = Callable[[Axis, Window, Ticks], list[float]]


class Crawl:
    """What the algorithms can do: read a query or a slice."""

    def __init__(self, observed: Observations) -> None:
        self.observed = observed
        self.root = Part(observed.records, observed.scope)
        self.result = PartResult()
        self.was_split = False
        self._slices: dict[tuple[str, str], bool] = {}

    def resolves(self, part: Part, *, is_last_resort: bool = False) -> Steps[bool]:
        """Read `part` unless it overflows. Returns whether it needs no narrower queries."""
        reading = Completeness.UNANSWERED
        if is_accepted := self.observed.accepts(part.query):
            steps = read(self.observed, part, to_the_cap=is_last_resort)
            reading = yield from cast(Steps[Completeness], steps)
        if not is_last_resort and (reading is Completeness.PARTIAL or not is_accepted):
            self.was_split = True
            return False
        self.result.gaps += result_of(self.observed, part, reading).gaps
        return True

    def slice_fits(self, name: str, option: str) -> Steps[bool]:
        """Whether one predicate alone lists all its matches. Each is asked once."""
        if (name, option) not in self._slices:
            part, reading = self.root.where(name, option), Completeness.UNANSWERED
            if self.observed.accepts(part.query):
                reading = yield from cast(Steps[Completeness], read(self.observed, part))
            self._slices[name, option] = reading is Completeness.WHOLE
        return self._slices[name, option]


def drilldown(crawl: Crawl, part: Part, attributes: Attributes) -> Steps[None]:
    """Add one predicate at a time: each option of a select, or each half of a range."""
    if (yield from crawl.resolves(part, is_last_resort=not attributes)):
        return
    attribute, *rest = attributes
    if attribute.match is Match.EQUAL:
        for option in attribute.options:
            yield from drilldown(crawl, part.where(attribute.name, option), rest)
    else:
        for tie in (yield from _shrink(crawl, Axis(crawl.observed, part, attribute), _at_middle)):
            yield from drilldown(crawl, tie, rest)


def sheng(crawl: Crawl, part: Part, attributes: Attributes) -> Steps[None]:
    """The hybrid: lazy slice-cover on the selects, then rank-shrink under what still overflows."""
    if (yield from crawl.resolves(part, is_last_resort=not attributes)):
        return
    attribute, *rest = attributes
    if attribute.match is Match.EQUAL:
        for option in attribute.options:
            if not (yield from crawl.slice_fits(attribute.name, option)):
                yield from sheng(crawl, part.where(attribute.name, option), rest)
    else:
        for tie in (yield from _shrink(crawl, Axis(crawl.observed, part, attribute), _at_median)):
            yield from sheng(crawl, tie, rest)


def _shrink(crawl: Crawl, axis: Axis, cuts: Cuts) -> Steps[list[Part]]:
    """Cut each window that overflows. Returns the single ticks that still do."""
    ahead, ties, windows = RecordsAhead(axis), [], [axis.whole]
    while windows:
        window = windows.pop()
        part = axis.part if window == axis.whole else ahead.part(window)
        if part is not axis.part and (yield from crawl.resolves(part)):
            continue
        if window.stop - window.start <= 1:
            ties.append(part)
            continue
        returned = axis.sorted_ticks(crawl.observed.listing(part.query).rows)
        edges = sorted({*window, *cuts(axis, window, returned)})
        windows += reversed([Window(*pair) for pair in pairwise(edges)])
    return ties


def _at_middle(axis: Axis, window: Window, returned: Ticks) -> list[float]:
    return [axis.middle(window) if any(map(axis.is_far, window)) else sum(window) // 2]


def _at_median(axis: Axis, window: Window, returned: Ticks) -> list[float]:
    """Rank-shrink: cut at the median returned, and set it apart if over a quarter share it."""
    if not len(returned):
        return _at_middle(axis, window, returned)
    median = min(max(returned[len(returned) // 2], window.start), window.stop - 1)
    is_common = np.count_nonzero(returned == median) > len(returned) / 4
    return [median, median + 1] if is_common or median == window.start else [median]


Algorithm = Callable[[Crawl, Part, Attributes], Steps[None]]
ALGORITHMS: dict[str, Algorithm] = {"sheng": sheng, "drilldown": drilldown}


class PublishedPlanner(Planner):
    def __init__(self, algorithm: Algorithm, interface: Interface, scope: Query) -> None:
        self._observed = observed = Observations(interface, scope)
        self._crawl = crawl = Crawl(observed)
        free = observed.free_attributes(scope)
        selects = [a for a in free if a.match is Match.EQUAL and a.options]
        ranges = [
            a
            for a in free
            if a.match is Match.RANGE and not Axis(observed, crawl.root, a).is_boundless
        ]
        self._names = [attribute.name for attribute in selects + ranges]
        self._steps = Stepwise(algorithm(crawl, crawl.root, selects + ranges))

    def propose(self, n: int) -> list[Ask]:
        return self._steps.propose(n)

    def observe(self, answer: Answer) -> None:
        self._observed.add(answer)
        self._steps.observe(answer)

    def evidence(self) -> Iterator[Fact]:
        crawl = self._crawl
        result = crawl.result if self._steps.finished else None
        splits = self._names if crawl.was_split else []
        return evidence_of(self._observed, len(crawl.root), result, splits)

    def expected_records(self) -> int | None:
        return self._observed.expected_records
