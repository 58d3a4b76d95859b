"""The deterministic algorithms of Jin, Zhang and Das, "Attribute Domain Discovery for Hidden Web
Databases" (SIGMOD 2011): sections 2.3, 3 and 5.1.

The paper's guarantees assume a k that no real site has. Without it a value found late can open
queries that were passed over, so each algorithm runs again until a pass finds nothing. A repeated
query costs no request.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from hwcrawl.query import EVERYTHING, Query
from hwcrawl.strategies.domains.top_k import TopKSite
from hwcrawl.strategies.planner import Steps


def dfs(site: TopKSite) -> Steps[None]:
    """Add predicates while a query overflows, and backtrack when it does not."""

    def visit(query: Query) -> Steps[None]:
        if (yield from site.issue(query)).overflows:
            for child in _children(site, query):
                yield from visit(child)

    yield from _until_stable(site, lambda: visit(EVERYTHING))


def bfs(site: TopKSite) -> Steps[None]:
    """Exhaust the queries of one predicate, then those of two, and so on."""
    level: list[Query] = []
    overflowing: dict[Query, None] = {}

    def ask_children() -> Steps[None]:
        for parent in level:
            for child in _children(site, parent):
                if (yield from site.issue(child)).overflows:
                    overflowing[child] = None

    def sweep() -> Steps[None]:
        level[:] = [EVERYTHING] if (yield from site.issue(EVERYTHING)).overflows else []
        while level:
            yield from _until_stable(site, ask_children)
            level[:] = overflowing
            overflowing.clear()

    yield from _until_stable(site, sweep)


def b_count(site: TopKSite) -> Steps[None]:
    """B-COUNT-DISCOVER: halve the space that counts show to hold an unknown value.

    With binary domains and k of 2 or more it finds every value in at most 3m queries an attribute.
    """

    def shrink(query: Query, target: str) -> Steps[None]:
        while (result := (yield from site.issue(query))).overflows and not result.is_news:
            if (split := _splitter(site, query, target)) is None:
                return
            name, (zero, one, *_) = split
            known = len(site.domains[target])
            hides = yield from _hides_a_value(site, query.where(name, zero), target)
            if len(site.domains[target]) > known:
                return
            query = query.where(name, zero if hides else one)

    yield from _until_stable(site, lambda: _each_unfinished_domain(site, shrink))


def count(site: TopKSite) -> Steps[None]:
    """COUNT-DISCOVER: as `b_count`, but each value of the splitting attribute must be tested."""

    def shrink(query: Query, target: str) -> Steps[None]:
        known = len(site.domains[target])
        if not (yield from site.issue(query)).overflows:
            return
        if (split := _splitter(site, query, target)) is None:
            return
        for value in site.domains[split[0]]:
            space = query.where(split[0], value)
            hides = yield from _hides_a_value(site, space, target)
            if hides and len(site.domains[target]) == known:
                yield from shrink(space, target)
            if len(site.domains[target]) > known:
                return

    yield from _until_stable(site, lambda: _each_unfinished_domain(site, shrink))


def alert(site: TopKSite) -> Steps[None]:
    """ALERT-DISCOVER: ask each combination of the h known domains; an overflow adds a domain."""
    known: list[str] = []

    def combinations(query: Query) -> Iterator[Query]:
        if query in site.results and not site.results[query].overflows:
            return
        if len(query) == len(known):
            yield query
            return
        for value in site.domains[known[len(query)]]:
            yield from combinations(query.where(known[len(query)], value))

    def sweep() -> Steps[None]:
        if not (yield from site.issue(EVERYTHING)).overflows:
            return
        # No answer says which domain is whole, so each takes its turn as the first.
        for first in sorted(site.free(EVERYTHING), key=lambda name: len(site.domains[name])):
            known[:] = [first]
            queries = combinations(EVERYTHING)
            while (query := next(queries, None)) is not None:
                if (yield from site.issue(query)).overflows and (split := _splitter(site, query)):
                    known.append(split[0])
                    queries = combinations(EVERYTHING)

    yield from _until_stable(site, sweep)


def _until_stable(site: TopKSite, sweep: Callable[[], Steps[None]]) -> Steps[None]:
    known = -1
    while known < len(site.discovered):
        known = len(site.discovered)
        yield from sweep()


def _children(site: TopKSite, query: Query) -> Iterator[Query]:
    """One more predicate, on a later attribute only, so that each query has one parent."""
    last = max(map(site.order.index, query), default=-1)
    for name in site.order[last + 1 :]:
        for value in site.domains[name]:
            yield query.where(name, value)


def _each_unfinished_domain(
    site: TopKSite, shrink: Callable[[Query, str], Steps[None]]
) -> Steps[None]:
    for target in site.targets:
        if (yield from _hides_a_value(site, EVERYTHING, target)):
            yield from shrink(EVERYTHING, target)


def _hides_a_value(site: TopKSite, query: Query, target: str) -> Steps[bool]:
    """Whether the counts of the known values of `target` fall short of the count of `query`."""
    whole = yield from site.issue(query)
    unexplained = whole.count if whole.overflows else 0
    for value in site.domains[target]:
        if unexplained <= 0:
            break
        unexplained -= (yield from site.issue(query.where(target, value))).count
    return unexplained > 0


def _splitter(site: TopKSite, query: Query, target: str = "") -> tuple[str, list[str]] | None:
    """The smallest free attribute on which the answer to `query` varies, and its values there."""
    for name in sorted(site.free(query), key=lambda name: len(site.domains[name])):
        shown = dict.fromkeys(record.values.get(name) for record in site.results[query].tuples)
        values = [value for value in shown if isinstance(value, str) and value]
        if name != target and len(values) > 1:
            return name, values
    return None
