"""The randomized algorithms of Jin, Zhang and Das (SIGMOD 2011): sections 4 and 5.2.

All are made of *rounds*. A round narrows a query, one predicate at a time, until it brings a new
value or stops overflowing. They differ in the weights by which the next value is drawn: equal
ones, the site's counts, or counts estimated from earlier rounds.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from math import prod

from hwcrawl.query import EVERYTHING, Query, Record, Term
from hwcrawl.strategies.domains.top_k import TopKSite
from hwcrawl.strategies.planner import Steps

Round = Callable[[Query], Steps[bool]]
"""Runs from a query, and returns whether it found a new value."""

# The paper repeats a lone kind of round for ever. This many with nothing new to send is the end.
IDLE_ROUNDS = 200


def random_space(site: TopKSite) -> Steps[None]:
    """RANDOM-SPACE, round after round."""
    yield from _repeat(site, _Rounds(site).uniform)


def random_count_space(site: TopKSite) -> Steps[None]:
    """RANDOM-COUNT-SPACE, round after round."""
    yield from _repeat(site, _Rounds(site).by_count)


def hybrid(site: TopKSite, r1: int = 0, r2: int = 0) -> Steps[None]:
    """HYBRID-SPACE from the empty query."""
    yield from _hybrid_space(_Rounds(site), EVERYTHING, r1, r2)


def random_count(site: TopKSite, r1: int = 0, r2: int = 0) -> Steps[None]:
    """RANDOM-COUNT-DISCOVER."""
    yield from _discover(_Rounds(site), r1, r2)


def random_alert(site: TopKSite, r1: int = 0, r2: int = 0) -> Steps[None]:
    """RANDOM-ALERT-DISCOVER: the same, on counts estimated from earlier answers."""
    yield from _discover(_EstimatingRounds(site), r1, r2)


def _hybrid_space(rounds: _Rounds, start: Query, r1: int, r2: int) -> Steps[None]:
    """Algorithm 1."""
    while True:
        while (yield from _any_of(r1 + 1, rounds.uniform, start)):
            pass
        if not (yield from _any_of(r2 + 1, rounds.by_count, start)):
            return


def _discover(rounds: _Rounds, r1: int, r2: int) -> Steps[None]:
    """Algorithm 2, in which the unused values accumulate, as the prose says."""
    site, start = rounds.site, EVERYTHING
    unused: list[tuple[str, str]] = []
    while True:
        known = len(site.discovered)
        yield from _hybrid_space(rounds, start, r1, r2)
        unused += site.discovered[known:]
        if not unused:
            return
        start = EVERYTHING.where(*unused.pop(site.random.randrange(len(unused))))


def _any_of(tries: int, one_round: Round, start: Query) -> Steps[bool]:
    for _ in range(tries):
        if (yield from one_round(start)):
            return True
    return False


def _repeat(site: TopKSite, one_round: Round) -> Steps[None]:
    idle = 0
    while idle < IDLE_ROUNDS:
        sent = len(site.results)
        yield from one_round(EVERYTHING)
        idle = idle + 1 if len(site.results) == sent else 0


class _Rounds:
    def __init__(self, site: TopKSite) -> None:
        self.site = site

    def uniform(self, start: Query) -> Steps[bool]:
        return self._narrow(start, weighted=False)

    def by_count(self, start: Query) -> Steps[bool]:
        return self._narrow(start, weighted=True)

    def _narrow(self, query: Query, *, weighted: bool) -> Steps[bool]:
        site, known = self.site, len(self.site.discovered)
        path = [(query, 1.0)]
        result = yield from site.issue(query)
        while result.overflows and not site.is_new_since(known, result):
            if not (free := site.free(query)):
                break
            name = site.random.choice(free)
            values = list(site.domains[name])
            weights = (yield from self._counts(query, name, values)) if weighted else None
            if weights is not None and not any(weights):
                break
            (place,) = site.random.choices(range(len(values)), weights)
            query = query.where(name, values[place])
            chance = weights[place] / sum(weights) if weights else 1 / len(values)
            path.append((query, path[-1][1] * chance))
            result = yield from site.issue(query)
        yield from self._close(path)
        return any(name in site.targets for name, _ in site.discovered[known:])

    def _counts(self, query: Query, name: str, values: Sequence[str]) -> Steps[list[float]]:
        counts: list[float] = []
        for value in values:
            counts.append((yield from self.site.issue(query.where(name, value))).count)
        return counts

    def _close(self, path: list[tuple[Query, float]]) -> Steps[None]:
        """End a round, given its queries and the chance that it had of reaching each."""
        yield from ()


class _EstimatingRounds(_Rounds):
    """Equation 12: a tuple first met with chance p in a round stands for 1/p tuples."""

    def __init__(self, site: TopKSite) -> None:
        super().__init__(site)
        self._weights: dict[str, float] = defaultdict(float)
        self._having: dict[tuple[str, Term | int | None], list[Record]] = defaultdict(list)
        self._tuples: list[Record] = []

    def _counts(self, query: Query, name: str, values: Sequence[str]) -> Steps[list[float]]:
        yield from ()
        terms = list(query.items())
        sums: Counter[object] = Counter()
        for record in min((self._having[term] for term in terms), key=len, default=self._tuples):
            if all(record.values.get(other) == value for other, value in terms):
                sums[record.values.get(name)] += round(self._weights[record.id])
        return [sums[value] for value in values]

    def _close(self, path: list[tuple[Query, float]]) -> Steps[None]:
        site, (last, chance) = self.site, path[-1]
        if site.results[last].overflows and (free := site.free(last)):
            rest = {name: site.random.choice(site.domains[name]) for name in free}
            chance /= prod(len(site.domains[name]) for name in free)
            path = [*path, (Query({**last, **rest}), chance)]
        met: set[str] = set()
        for query, chance in path:
            for record in (yield from site.issue(query)).tuples:
                if record.id not in met:
                    met.add(record.id)
                    self._weigh(record, 1 / chance)

    def _weigh(self, record: Record, weight: float) -> None:
        if record.id not in self._weights:
            self._tuples.append(record)
            for term in record.values.items():
                self._having[term].append(record)
        self._weights[record.id] += weight
