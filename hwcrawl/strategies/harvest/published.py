"""Published ways to crawl a capped form, as baselines.

Sheng, Zhang, Tao and Jin, "Optimal algorithms for crawling a hidden database in the web" (2012),
and the plain drill-down that they improve on. Both take the selects in the form's order and then
the ranges, and neither steers by counts. An overflowing query costs only its first page.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import cast

import numpy as np

from hwcrawl.query import Answer, Ask, Attribute, Interface, Match, Query
from hwcrawl.strategies.harvest.account import Account, account_of
from hwcrawl.strategies.harvest.axis import Ahead, Axis, Window
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.harvest.forecast import Ticks
from hwcrawl.strategies.harvest.held import Part
from hwcrawl.strategies.harvest.reading import Reading, read
from hwcrawl.strategies.harvest.verdict import judge
from hwcrawl.strategies.planner import Steps, Stepwise, Verdict

Attributes = Sequence[Attribute]
Cuts = Callable[[Axis, Window, Ticks], list[float]]


class Crawl:
    """What the algorithms can do: read a query or a slice."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.root = Part(facts.held, facts.scope)
        self.account = Account(proved=False)
        self._slices: dict[tuple[str, str], bool] = {}

    def resolves(self, part: Part, *, is_last_resort: bool = False) -> Steps[bool]:
        """Read `part` unless it overflows. Returns whether it needs no narrower queries."""
        reading = Reading.UNANSWERED
        if is_accepted := self.facts.accepts(part.query):
            steps = read(self.facts, part, to_the_cap=is_last_resort)
            reading = yield from cast(Steps[Reading], steps)
        if not is_last_resort and (reading is Reading.PARTIAL or not is_accepted):
            return False
        self.account.gaps += account_of(self.facts, part, reading).gaps
        self.account.proved = part is self.root and reading is Reading.WHOLE
        return True

    def slice_fits(self, name: str, option: str) -> Steps[bool]:
        """Whether one predicate alone lists all its matches. Each is asked once."""
        if (name, option) not in self._slices:
            part, reading = self.root.where(name, option), Reading.UNANSWERED
            if self.facts.accepts(part.query):
                reading = yield from cast(Steps[Reading], read(self.facts, part))
            self._slices[name, option] = reading is Reading.WHOLE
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
        for tie in (yield from _shrink(crawl, Axis(crawl.facts, part, attribute), _at_middle)):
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
        for tie in (yield from _shrink(crawl, Axis(crawl.facts, part, attribute), _at_median)):
            yield from sheng(crawl, tie, rest)


def _shrink(crawl: Crawl, axis: Axis, cuts: Cuts) -> Steps[list[Part]]:
    """Cut each window that overflows. Returns the single ticks that still do."""
    ahead, ties, windows = Ahead(axis), [], [axis.whole]
    while windows:
        window = windows.pop()
        part = axis.part if window == axis.whole else ahead.part(window)
        if part is not axis.part and (yield from crawl.resolves(part)):
            continue
        if window.stop - window.start <= 1:
            ties.append(part)
            continue
        returned = axis.sorted_ticks(crawl.facts.listing(part.query).rows)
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


class PublishedPlanner:
    def __init__(self, algorithm: Algorithm, interface: Interface, scope: Query) -> None:
        self._facts = facts = Facts(interface, scope)
        self._crawl = crawl = Crawl(facts)
        free = facts.free_attributes(scope)
        selects = [a for a in free if a.match is Match.EQUAL and a.options]
        ranges = [
            a
            for a in free
            if a.match is Match.RANGE and not Axis(facts, crawl.root, a).is_boundless
        ]
        self._names = [attribute.name for attribute in selects + ranges]
        self._steps = Stepwise(algorithm(crawl, crawl.root, selects + ranges))

    def propose(self, n: int) -> list[Ask]:
        return self._steps.propose(n)

    def observe(self, answer: Answer) -> None:
        self._facts.add(answer)
        self._steps.observe(answer)

    def verdict(self) -> Verdict:
        facts, held = self._facts, len(self._crawl.root)
        account = self._crawl.account if self._steps.finished else None
        if account and held == facts.count(self._crawl.root) and not account.gaps:
            account = Account()
        return judge(facts, held, account, self._names, sampled=0)

    def expected_records(self) -> int | None:
        return self._facts.expected_records
