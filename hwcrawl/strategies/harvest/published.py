"""Published ways to crawl a capped form, as baselines.

Sheng, Zhang, Tao and Jin, "Optimal algorithms for crawling a hidden database in the web" (2012),
and the plain drill-down that they improve on. Both take the selects in the form's order and then
the ranges, and neither steers by counts. An overflowing query costs only its first page.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from hwcrawl.query import Answer, Ask, Attribute, Interface, Match, Query
from hwcrawl.strategies.harvest.account import Account, account_of
from hwcrawl.strategies.harvest.axis import Axis, Window
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.harvest.held import Part
from hwcrawl.strategies.harvest.reading import Reading, read
from hwcrawl.strategies.harvest.verdict import judge
from hwcrawl.strategies.planner import Steps, Stepwise, Verdict

Attributes = Sequence[Attribute]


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
        return
    axis = Axis(crawl.facts, part, attribute)
    start, stop = axis.whole
    middle = axis.middle(axis.whole) if any(map(axis.is_far, axis.whole)) else (start + stop) // 2
    for half in (Window(start, middle), Window(middle, stop)):
        yield from _within(drilldown, crawl, axis, half, attributes)


def sheng(crawl: Crawl, part: Part, attributes: Attributes) -> Steps[None]:
    """The hybrid: lazy slice-cover on the selects, then rank-shrink under what still overflows."""
    if not attributes or attributes[0].match is Match.RANGE:
        yield from rank_shrink(crawl, part, attributes)
    elif not (yield from crawl.resolves(part)):
        select, *rest = attributes
        for option in select.options:
            if not (yield from crawl.slice_fits(select.name, option)):
                yield from sheng(crawl, part.where(select.name, option), rest)


def rank_shrink(crawl: Crawl, part: Part, ranges: Attributes) -> Steps[None]:
    """Split at the median of the tuples returned, and set it apart if many share it."""
    if (yield from crawl.resolves(part, is_last_resort=not ranges)):
        return
    axis = Axis(crawl.facts, part, ranges[0])
    start, stop = axis.whole
    ticks = axis.sorted_ticks(crawl.facts.listing(part.query).rows)
    median = ticks[len(ticks) // 2] if len(ticks) else axis.middle(axis.whole)
    median = min(max(median, start), stop - 1)
    cuts = [start, median, stop]
    if median == start or np.count_nonzero(ticks == median) > len(ticks) / 4:
        cuts.insert(2, median + 1)
    for window in map(Window, cuts, cuts[1:]):
        yield from _within(rank_shrink, crawl, axis, window, ranges)


Algorithm = Callable[[Crawl, Part, Attributes], Steps[None]]
ALGORITHMS: dict[str, Algorithm] = {"sheng": sheng, "drilldown": drilldown}


def _within(
    algorithm: Algorithm, crawl: Crawl, axis: Axis, window: Window, attributes: Attributes
) -> Steps[None]:
    """Go on inside `window`, with the next attribute if it is a single tick."""
    if window.start < window.stop:
        part = axis.part.where(axis.attribute.name, axis.span(window))
        is_single = window.stop - window.start == 1
        yield from algorithm(crawl, part, attributes[1:] if is_single else attributes)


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
