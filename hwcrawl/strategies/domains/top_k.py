"""A site as the domain discovery paper sees it: a query gives its top k tuples, maybe a count.

`TopKSite.issue` hides the rest. It reads a query's pages, sends no query twice, and learns values
from every tuple. In place of a query that the site would refuse, it sends the accepted ones that
complete it. All of those are requests, and are counted as such.
"""

from __future__ import annotations

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from hwcrawl.query import Ask, Interface, Match, Query, Record
from hwcrawl.strategies.planner import Steps


@dataclass(frozen=True, slots=True)
class Result:
    tuples: tuple[Record, ...]
    count: int
    """The site's count; without one, the number of tuples."""
    overflows: bool
    is_news: bool
    """Whether it brought a wanted value that was not known."""


def discrete_names(interface: Interface) -> list[str]:
    """The attributes that have a domain to discover: not ranges or keyword boxes, and shown."""
    return [
        attribute.name
        for attribute in interface.attributes
        if attribute.shown and attribute.match not in (Match.RANGE, Match.WORDS)
    ]


class TopKSite:
    def __init__(
        self, interface: Interface, targets: Collection[str], starts: Sequence[Query], seed: int
    ) -> None:
        self.random = random.Random(seed)
        discrete = discrete_names(interface)
        self.domains: dict[str, list[str]] = {
            attribute.name: list(attribute.options)
            for attribute in interface.attributes
            if attribute.options or attribute.name in discrete
        }
        """Values in order of discovery. The algorithms rely on a list growing as they iterate."""
        self.order = self.random.sample(list(self.domains), len(self.domains))
        self.targets = [name for name in self.order if name in targets]
        if len(self.targets) == 1:
            # A query that names a value of the only wanted attribute cannot show another.
            self.order.remove(self.targets[0])
        self.discovered: list[tuple[str, str]] = []
        """Each value that the form did not list, with its attribute, in order of discovery."""
        self.results: dict[Query, Result] = {}
        self._known = {name: set(values) for name, values in self.domains.items()}
        self._interface = interface
        self._starts = starts

    def free(self, query: Query) -> list[str]:
        """The attributes that `query` does not specify and that have a value to specify."""
        return [name for name in self.order if name not in query and self.domains[name]]

    def is_new_since(self, known: int, result: Result) -> bool:
        """Whether `result` has a wanted value beyond the first `known` that were discovered.

        It may have been read before, for its count. That does not make its values old.
        """
        new = {pair for pair in self.discovered[known:] if pair[0] in self.targets}
        return bool(new) and any(not new.isdisjoint(row.values.items()) for row in result.tuples)

    def issue(self, query: Query) -> Steps[Result]:
        if query in self.results:
            return self.results[query]
        if self._interface.accepts(query):
            result = yield from self._read(query)
        else:
            result = yield from self._stand_in_for(query)
        self.results[query] = replace(result, is_news=False)
        return result

    def _read(self, query: Query) -> Steps[Result]:
        first = answer = yield Ask(query)
        tuples = answer.records
        while answer.more:
            answer = yield Ask(query, answer.ask.page + 1)
            tuples += answer.records
        if first.total is None:
            count, may_hide = len(tuples), len(tuples) == self._interface.cap
        else:
            count, may_hide = first.total.number, first.total.number > len(tuples)
        return Result(tuples, count, first.overflow or may_hide, self._learn(tuples))

    def _stand_in_for(self, query: Query) -> Steps[Result]:
        parts = []
        for completed in dict.fromkeys(Query({**start, **query}) for start in self._starts):
            parts.append((yield from self.issue(completed)))
        return Result(
            tuple(record for part in parts for record in part.tuples),
            sum(part.count for part in parts),
            # The starts may leave records out, so the whole database never counts as read.
            not query or any(part.overflows for part in parts),
            any(part.is_news for part in parts),
        )

    def _learn(self, tuples: Sequence[Record]) -> bool:
        is_news = False
        for name, known in self._known.items():
            for record in tuples:
                value = record.values.get(name)
                if value not in known and isinstance(value, str) and value:
                    known.add(value)
                    self.domains[name].append(value)
                    self.discovered.append((name, value))
                    is_news |= name in self.targets
        return is_news
