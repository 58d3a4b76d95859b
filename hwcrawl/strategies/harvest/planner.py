"""The harvest planner. It runs a walk, and starts a new one when an assumption proves wrong."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from hwcrawl.proof.facts import Fact
from hwcrawl.query import Answer, Ask, Interface, Query
from hwcrawl.scheduler import Scheduler
from hwcrawl.strategies.harvest.evidence import evidence_of
from hwcrawl.strategies.harvest.keyword_searches import KeywordCrawls
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.walk import Walk
from hwcrawl.strategies.planner import Planner


class HarvestPlanner(Planner):
    def __init__(
        self,
        interface: Interface,
        scope: Query,
        seed: int,
        seed_words: Sequence[str],
        may_split: bool = True,
    ) -> None:
        self._observed = Observations(interface, scope)
        self._keywords = KeywordCrawls(self._observed, seed, seed_words)
        self._scheduler: Scheduler[Ask] = Scheduler()
        self._may_split = may_split
        self._assumptions: Hashable = None
        self._walk = self._start()

    def propose(self, n: int) -> list[Ask]:
        self._advance(n)
        return self._scheduler.take(n)

    def observe(self, answer: Answer) -> None:
        self._observed.add(answer)
        self._keywords.observe(answer)
        self._scheduler.answer(answer.ask)
        if self._walk.result:
            # An answer that comes after the end may change the result.
            self._assumptions = None

    def evidence(self) -> Iterator[Fact]:
        self._advance(1)  # The walk has yet to see the last answers, and may end on them.
        observed, walk = self._observed, self._walk
        yield from evidence_of(observed, len(walk.root), walk.result, walk.splits)
        # Where only keywords split the scope, their planner knows best what is left.
        for (query, name), crawl in self._keywords.crawls.items():
            if query == observed.scope and set(walk.splits) <= {name}:
                yield from crawl.planner.evidence_of_rest()

    def expected_records(self) -> int | None:
        observed = self._observed
        expected = observed.expected_records
        if crawl := next(iter(self._keywords.crawls.values()), None):
            return max(expected or 0, crawl.planner.expected_records() or 0) or None
        return expected

    def _start(self) -> Walk:
        self._assumptions = self._observed.assumptions
        walk = Walk(
            self._observed, self._keywords, self._scheduler.has_spare_request, self._may_split
        )
        self._scheduler.start(walk.run())
        return walk

    def _advance(self, n: int) -> None:
        while True:
            if self._assumptions != self._observed.assumptions:
                self._walk = self._start()
            self._scheduler.advance(n)
            if self._assumptions == self._observed.assumptions:
                return
