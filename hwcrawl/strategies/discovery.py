"""Domain discovery as a `Planner`: it counts the values that a strategy finds, and what is left.

The default strategy has three stages. A greedy search runs until it stops finding values, or has
spent half of what reading every record would cost. Then, if that is cheap, the site's counts are
audited. If they leave room for more, the harvest planner goes after the records not yet held,
which reaches every value that any query can show.

Only holding every record proves a domain whole, so the harvest planner also gives the evidence,
whichever strategy chose the queries.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice

from hwcrawl.outcome import UsageError
from hwcrawl.proof.facts import Fact, RecallEstimate
from hwcrawl.query import Answer, Ask, Interface, Match, Query
from hwcrawl.strategies.domains import deterministic, randomized
from hwcrawl.strategies.domains.audit import Audit
from hwcrawl.strategies.domains.greedy import GreedySearch
from hwcrawl.strategies.domains.openers import openers
from hwcrawl.strategies.domains.tally import ValueTally
from hwcrawl.strategies.domains.top_k import TopKSite, discrete_names
from hwcrawl.strategies.harvest import plan
from hwcrawl.strategies.planner import Planner, Steps, Stepwise, Strategy

PUBLISHED: dict[str, Callable[..., Steps[None]]] = {
    "dfs": deterministic.dfs,
    "bfs": deterministic.bfs,
    "b-count": deterministic.b_count,
    "count": deterministic.count,
    "alert": deterministic.alert,
    "random-space": randomized.random_space,
    "random-count-space": randomized.random_count_space,
    "hybrid": randomized.hybrid,
    "random-count": randomized.random_count,
    "random-alert": randomized.random_alert,
}
WITHOUT_COUNTS = {
    "b-count": "alert",
    "count": "alert",
    "random-count-space": "random-space",
    "hybrid": "random-alert",
    "random-count": "random-alert",
}
"""The strategies that need counts, each with its nearest relative that does not."""
TAKES_ROUNDS = ("hybrid", "random-count", "random-alert")
"""The strategies that have the parameters r1 and r2."""

LEAST_PATIENCE = 50
"""The greedy search ends after this many answers with no new value, or a fifth of the run."""
HARVEST_COST = {True: 1.2, False: 6}
"""About how many floors a harvest takes, with a range and without (docs/benchmarks.md)."""


def discover(
    interface: Interface,
    targets: Collection[str] | None = None,
    *,
    strategy: str | None = None,
    seed: int = 0,
    starts: Sequence[Query] = (),
    r1: int = 0,
    r2: int = 0,
) -> Discovery:
    """A planner for the values of `targets`, by default of every attribute that has a domain.

    `starts` are queries known to be accepted, for a form that lists no value to start from.
    """
    tally = ValueTally(discrete_names(interface) if targets is None else targets)
    if strategy is None:
        return _Staged(interface, tally, GreedySearch(interface, tally.seen, seed), seed)
    if strategy not in PUBLISHED:
        raise UsageError(f"There is no strategy {strategy!r}. Choose from: {', '.join(PUBLISHED)}.")
    site = TopKSite(interface, tally.seen, openers(interface) or starts, seed)
    rounds = (r1, r2) if strategy in TAKES_ROUNDS else ()
    return Discovery(interface, tally, Stepwise(PUBLISHED[strategy](site, *rounds)), seed)


class Discovery(Planner):
    def __init__(
        self, interface: Interface, tally: ValueTally, strategy: Strategy, seed: int
    ) -> None:
        self.tally = tally
        self._strategy = strategy
        self._audit = Audit(interface, tally)
        self._harvest = plan(interface, seed=seed)
        self._unshared: list[Answer] = []
        self._answered = self._answered_at_last_find = 0

    def propose(self, n: int) -> list[Ask]:
        return self._strategy.propose(n)

    def observe(self, answer: Answer) -> None:
        self._strategy.observe(answer)
        sightings = self.tally.add(answer)
        self._audit.add(answer, sightings)
        self._unshared.append(answer)
        self._answered += 1
        if any(sighting.is_first for sighting in sightings):
            self._answered_at_last_find = self._answered

    def expected_records(self) -> int | None:
        """The number of values is not known until they are found."""
        return None

    def evidence(self) -> Iterator[Fact]:
        yield from self._caught_up_harvest().evidence()
        yield RecallEstimate(self.tally.estimated_recall(), self._audit.adds_up)

    def _caught_up_harvest(self) -> Planner:
        """The harvest planner is shown answers only when it is needed, as most runs end first."""
        for answer in self._unshared:
            self._harvest.observe(answer)
        self._unshared.clear()
        return self._harvest


class _Staged(Discovery):
    """The default strategy."""

    def __init__(
        self, interface: Interface, tally: ValueTally, strategy: Strategy, seed: int
    ) -> None:
        super().__init__(interface, tally, strategy, seed)
        self._pending: set[Ask] = set()
        self._is_searching = True
        self._may_audit = False
        self._largest_total = 0
        has_range = any(attribute.match is Match.RANGE for attribute in interface.attributes)
        self._cost_of_a_record = HARVEST_COST[has_range] / max(interface.page_size, 1)

    def propose(self, n: int) -> list[Ask]:
        if n < 1:
            return []
        asks = self._search(n) if self._is_searching else []
        if not self._is_searching:
            asks = self._finish(n)
        self._pending.update(asks)
        return asks

    def observe(self, answer: Answer) -> None:
        self._pending.discard(answer.ask)
        self._largest_total = max(self._largest_total, answer.total.number if answer.total else 0)
        super().observe(answer)

    def _search(self, n: int) -> list[Ask]:
        dry_spell = self._answered - self._answered_at_last_find
        is_stale = dry_spell > max(LEAST_PATIENCE, self._answered / 5)
        # Where counts are absent or low, take the records held for a third of all.
        size = max(self._largest_total, 3 * len(self.tally.numbers))
        is_too_costly = self._answered > max(LEAST_PATIENCE, size * self._cost_of_a_record / 2)
        asks = [] if is_stale or is_too_costly else self._strategy.propose(n)
        if not asks and not self._pending:
            self._is_searching = False
            self._may_audit = not self._caught_up_harvest().verdict().complete
        return asks

    def _finish(self, n: int) -> list[Ask]:
        audit = self._audit
        if audit.adds_up:
            return []
        is_audit_cheap = 0 < len(audit.unasked) <= self._answered
        if self._may_audit and audit.is_possible and is_audit_cheap:
            return list(islice((ask for ask in audit.unasked if ask not in self._pending), n))
        return [ask for ask in self._caught_up_harvest().propose(n) if ask not in self._pending]
