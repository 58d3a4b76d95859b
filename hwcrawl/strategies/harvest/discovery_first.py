"""Finds a box's values first, where a capped form can be split by nothing better."""

from __future__ import annotations

from collections.abc import Iterator

from hwcrawl.proof.facts import Fact
from hwcrawl.query import Answer, Ask, Interface, Match
from hwcrawl.strategies.domains.greedy import GreedySearch
from hwcrawl.strategies.planner import Planner

_LEAST = 30
"""The fewest requests to give it. Without a count, it gets just these."""
_SHARE_OF_FLOOR = 0.5
"""How long the search for values goes on, as a share of the pages that the records fill."""


def needs_values(interface: Interface) -> list[str]:
    """The boxes that take a whole value and list none, if all other fields are lists."""
    if any(attribute.match is not Match.EQUAL for attribute in interface.attributes):
        return []
    return [box.name for box in interface.attributes if box.shown and not box.options]


class DiscoveryFirst(Planner):
    """Lets the `domains` planner ask first. `planner` sees every answer, and has the evidence."""

    def __init__(self, planner: Planner, interface: Interface, seed: int) -> None:
        self._planner = planner
        self._greedy = GreedySearch(interface, needs_values(interface), seed)
        self._page_size = interface.page_size
        self._is_capped = self._is_over = False
        self._answered = 0
        self._pending: set[Ask] = set()

    def propose(self, n: int) -> list[Ask]:
        floor = (self.expected_records() or 0) / self._page_size
        if self._is_capped and self._answered >= max(_LEAST, _SHARE_OF_FLOOR * floor):
            self._is_over = True
        asks = self._greedy.propose(n) if self._is_discovering() else []
        # Either may name an ask that the other has in flight; both will see its answer.
        asks = [ask for ask in asks or self._planner.propose(n) if ask not in self._pending]
        self._pending.update(asks)
        return asks

    def observe(self, answer: Answer) -> None:
        self._pending.discard(answer.ask)
        self._planner.observe(answer)
        if not self._is_over:
            self._greedy.observe(answer)
        listed = answer.ask.page * self._page_size + len(answer.records)
        ends_short = answer.total is not None and not answer.more and listed < answer.total.number
        self._is_capped |= answer.overflow or ends_short
        self._answered += 1

    def evidence(self) -> Iterator[Fact]:
        return self._planner.evidence()

    def expected_records(self) -> int | None:
        return self._planner.expected_records()

    def _is_discovering(self) -> bool:
        return self._is_capped and not self._is_over
