"""The harvest planner: facts, and a walk that starts afresh whenever they change a belief."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from hwcrawl.query import Answer, Ask, Interface, Query
from hwcrawl.strategies.harvest.boxes import Boxes
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.harvest.tasks import Scheduler
from hwcrawl.strategies.harvest.verdict import judge
from hwcrawl.strategies.harvest.walk import Walk
from hwcrawl.strategies.planner import Verdict


class HarvestPlanner:
    def __init__(
        self, interface: Interface, scope: Query, seed: int, seed_words: Sequence[str]
    ) -> None:
        self._facts = Facts(interface, scope)
        self._boxes = Boxes(self._facts, seed, seed_words)
        self._scheduler = Scheduler()
        self._beliefs: Hashable = None
        self._walk = self._start()

    def propose(self, n: int) -> list[Ask]:
        self._advance(n)
        return self._scheduler.take(n)

    def observe(self, answer: Answer) -> None:
        self._facts.add(answer)
        self._boxes.observe(answer)
        self._scheduler.answered(answer.ask)
        if self._walk.account:
            # An answer that comes after the end may change the account.
            self._beliefs = None

    def verdict(self) -> Verdict:
        self._advance(1)
        facts, walk = self._facts, self._walk
        sampled = 0 if walk.has_leaked else walk.sampled
        verdict = judge(facts, len(walk.root), walk.account, walk.splits, sampled)
        if not verdict.complete and facts.count(walk.root) is None:
            # Where only keywords split an uncounted scope, their planner knows best what is left.
            for (query, name), search in self._boxes.searches.items():
                if query == facts.scope and set(walk.splits) <= {name}:
                    return search.planner.verdict()
        return verdict

    def expected_records(self) -> int | None:
        facts = self._facts
        if search := next(iter(self._boxes.searches.values()), None):
            return max(facts.expected_records or 0, search.planner.expected_records() or 0) or None
        return facts.expected_records

    def _start(self) -> Walk:
        self._beliefs = self._facts.beliefs
        walk = Walk(self._facts, self._boxes, self._scheduler.has_idle_lane)
        self._scheduler.start(walk.run())
        return walk

    def _advance(self, n: int) -> None:
        while True:
            if self._beliefs != self._facts.beliefs:
                self._walk = self._start()
            self._scheduler.advance(n)
            if self._beliefs == self._facts.beliefs:
                return
