"""Which attributes can split a part, and which of them to take."""

from __future__ import annotations

import math

from hwcrawl.query import Attribute, Match, Query
from hwcrawl.strategies.harvest.costs import Costs
from hwcrawl.strategies.harvest.keyword_searches import KEYWORD_MATCHES
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.reading import is_whole
from hwcrawl.strategies.harvest.table import Part

Names = frozenset[str]
MORE_THAN_PROBES = 7
"""The queries on one attribute which show that an earlier walk chose it."""
REREADING = 2.5
"""How much more a check may cost where it has to list the records again."""
TURNS = {Match.EQUAL: 0, Match.PREFIX: 0, Match.RANGE: 1, Match.CONTAINS: 2, Match.WORDS: 2}
"""The order in which to fill an atomic query. Spans and keywords need answers to steer by."""


class Chooser:
    def __init__(self, observed: Observations) -> None:
        self._observed = observed
        self._costs = Costs(observed)

    def candidates(self, part: Part, spent: Names) -> list[Attribute]:
        """The attributes that narrow `part` to queries that are accepted, or nearer to being so."""
        filters, query = self._observed.filters, part.query
        free = self._free(part, spent)
        if filters.accepts(query):
            return [a for a in free if frozenset({*query, a.name}) not in filters.refused]
        if too_wide := [a for a in free if not filters.can_say(a, query)]:
            return too_wide
        turns = {a.name: TURNS[a.match] for a in free}
        steps: set[str] = set()
        for atom in self._observed.interface.atomic_queries:
            lacking = {self._way_to(name, query) for name in atom - query.keys()}
            if lacking and lacking <= turns.keys() and atom.union(query) not in filters.refused:
                steps |= {n for n in lacking if turns[n] == min(map(turns.__getitem__, lacking))}
        return [a for a in free if a.name in steps]

    def can_halve(self, part: Part, spent: Names) -> bool:
        return any(a.match is Match.RANGE for a in self.candidates(part, spent))

    def choose(self, part: Part, spent: Names, most_terms: float) -> Attribute | None:
        """The cheapest candidate, with a strong preference for a split that has been begun."""
        costs = self._costs
        candidates = self.candidates(part, spent)
        if most_terms < math.inf:
            candidates = [a for a in candidates if self._can_check(part, spent, a, most_terms)]
        if len(candidates) < 2:
            return next(iter(candidates), None)
        free, size = self._free(part, spent), self._observed.size(part)
        paid = {a.name: self._paid(part.query, a.name) for a in candidates}
        begun = max(*paid.values(), MORE_THAN_PROBES if part.above is None else 2)

        def cost(attribute: Attribute) -> float:
            whole, sunk = costs.split(part, size, attribute, free), paid[attribute.name]
            if part.above is None and sunk < MORE_THAN_PROBES:
                return whole / (3 if self._has_listed_all(part, attribute.name) else 1)
            return whole / (3 if sunk == begun else 1) - 2 * sunk

        return min(candidates, key=cost)

    def _has_listed_all(self, part: Part, name: str) -> bool:
        """Whether a few queries on one attribute were a whole split, and not just probes."""
        observed = self._observed
        terms = observed.terms_asked(part.query, name)
        listings = [observed.listing(part.query.where(name, term)) for term in terms]
        whole = [len(listing) for listing in listings if is_whole(observed, listing)]
        return len(whole) > 1 and sum(whole) >= len(part)

    def _can_check(self, part: Part, spent: Names, attribute: Attribute, most: float) -> bool:
        """A part that is held costs one request if its count shows that; else it is read again."""
        if self._costs.terms(part, attribute) > most:
            return False
        if attribute.shown and self._observed.limits.counts_overflows:
            return True
        free = self._free(part, spent)
        return self._costs.split(part, len(part), attribute, free, rereads=True) <= REREADING * most

    def leaks(self, part: Part, attribute: Attribute) -> bool:
        """Whether there is reason to think that a split by `attribute` missed some of `part`."""
        observed, name = self._observed, attribute.name
        if attribute.match in KEYWORD_MATCHES or (
            name in observed.leaky and name not in part.query
        ):
            return True
        if attribute.match is Match.PREFIX:
            length = max(attribute.min_length, len(str(part.query.get(name, ""))) + 1)
            return any(len(value) < length for value in part.tally(name))
        if attribute.parents:
            return not part.tally(name).keys() <= set(attribute.offered(part.query))
        if attribute.match is Match.EQUAL:
            return name in observed.filters.closed or not attribute.options
        return False

    def _way_to(self, name: str, query: Query) -> str:
        """The attribute itself, or the next list to set before it offers anything."""
        attribute = self._observed.interface[name]
        above = () if attribute.offered(query) else attribute.parents
        return next((parent for parent in above if parent not in query), name)

    def _free(self, part: Part, spent: Names) -> list[Attribute]:
        return [a for a in self._observed.free_attributes(part.query) if a.name not in spent]

    def _paid(self, query: Query, name: str) -> int:
        """The queries already asked in splitting `query` by `name`, and its parts by others."""
        observed, paid = self._observed, 0
        for term in observed.terms_asked(query, name):
            child = query.where(name, term)
            listing = observed.listing(child)
            paid += 1
            if not listing.ended or observed.limits.overflows(listing):
                free = observed.free_attributes(child)
                others = (a.name for a in free if a.name != name or a.match is Match.PREFIX)
                paid += max((self._paid(child, other) for other in others), default=0)
        return paid
