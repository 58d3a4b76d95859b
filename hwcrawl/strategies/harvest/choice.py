"""Which attributes can split a part, and which of them to take."""

from __future__ import annotations

import math

from hwcrawl.query import Attribute, Match, Query
from hwcrawl.strategies.harvest.costs import SplitCosts
from hwcrawl.strategies.harvest.dependence import coarser_list
from hwcrawl.strategies.harvest.keyword_searches import KEYWORD_MATCHES
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.reading import is_whole
from hwcrawl.strategies.harvest.table import Part

Names = frozenset[str]
MORE_THAN_PROBES = 7
"""So many queries on one attribute show that an earlier walk chose it. Probes ask fewer."""
BEGUN_DISCOUNT = 3
"""A split that was begun is given up only for one this many times cheaper, since costs are rough
and a change of mind reads the same records again."""
REREADING = 2.5
"""How much more a check may cost where it has to list the records again."""
FILL_ORDER = {Match.EQUAL: 0, Match.PREFIX: 0, Match.RANGE: 1, Match.CONTAINS: 2, Match.WORDS: 2}
"""The order in which to fill the fields that a form requires together. Ranges and keywords come
last, because they are chosen by the answers, and only a full query gets one."""


class SplitChooser:
    def __init__(self, observed: Observations) -> None:
        self._observed = observed
        self._costs = SplitCosts(observed)

    def candidates(self, part: Part, used: Names) -> list[Attribute]:
        """The attributes that narrow `part` to queries that are accepted, or nearer to being so."""
        filters, query = self._observed.filters, part.query
        free = self._free(part, used)
        if filters.accepts(query):
            return [a for a in free if frozenset({*query, a.name}) not in filters.refused]
        if too_wide := [a for a in free if not filters.can_express(a, query)]:
            return too_wide
        return self._next_required(query, free)

    def _next_required(self, query: Query, free: list[Attribute]) -> list[Attribute]:
        """For a query that lacks required fields, the attributes that may be filled in next."""
        observed = self._observed
        order = {a.name: FILL_ORDER[a.match] for a in free}
        next_names: set[str] = set()
        for atom in observed.interface.atomic_queries:
            lacking = {self._way_to(name, query) for name in atom - query.keys()}
            can_be_filled = bool(lacking) and lacking <= order.keys()
            if can_be_filled and atom.union(query) not in observed.filters.refused:
                earliest = min(order[name] for name in lacking)
                next_names |= {name for name in lacking if order[name] == earliest}
        return [a for a in free if a.name in next_names]

    def fruitless_boxes(self) -> Names:
        attributes = self._observed.interface.attributes
        return frozenset(a.name for a in attributes if self._costs.is_fruitless(a))

    def can_halve(self, part: Part, used: Names) -> bool:
        return any(a.match is Match.RANGE for a in self.candidates(part, used))

    def choose(self, part: Part, used: Names, most_terms: float) -> Attribute | None:
        """The cheapest candidate, with a strong preference for a split that has been begun."""
        costs = self._costs
        candidates = self.candidates(part, used)
        if most_terms < math.inf:
            candidates = [a for a in candidates if self._can_check(part, used, a, most_terms)]
        if len(candidates) < 2:
            return next(iter(candidates), None)
        free, size = self._free(part, used), self._observed.size(part)
        paid = {a.name: self._paid(part.query, a.name) for a in candidates}
        is_scope = part.above is None
        most_paid = max(*paid.values(), MORE_THAN_PROBES if is_scope else 2)

        def cost(attribute: Attribute) -> float:
            full_cost, sunk = costs.split(part, size, attribute, free), paid[attribute.name]
            may_be_probes = is_scope and sunk < MORE_THAN_PROBES
            if may_be_probes:
                is_begun = self._has_listed_all(part, attribute.name)
                return full_cost / (BEGUN_DISCOUNT if is_begun else 1)
            return full_cost / (BEGUN_DISCOUNT if sunk == most_paid else 1) - 2 * sunk

        cheapest = min(candidates, key=cost)
        is_first_split = is_scope and not used and paid[cheapest.name] < MORE_THAN_PROBES
        if is_first_split and not self._observed.limits.has_counts:
            coarser = coarser_list(self._observed.records, cheapest, free)
            return coarser if coarser in candidates else cheapest
        return cheapest

    def _has_listed_all(self, part: Part, name: str) -> bool:
        """Whether a few queries on one attribute were a whole split, and not just probes."""
        observed = self._observed
        terms = observed.terms_asked(part.query, name)
        listings = [observed.listing(part.query.where(name, term)) for term in terms]
        whole = [len(listing) for listing in listings if is_whole(observed, listing)]
        return len(whole) > 1 and sum(whole) >= len(part)

    def _can_check(self, part: Part, used: Names, attribute: Attribute, most: float) -> bool:
        """Whether a second split by `attribute` would take about `most` requests or fewer."""
        if self._costs.terms(part, attribute) > most:
            return False
        # With counts, a child whose records are all held costs one request. Else it is read again.
        if attribute.shown and self._observed.limits.counts_overflows:
            return True
        free = self._free(part, used)
        return self._costs.split(part, len(part), attribute, free, rereads=True) <= REREADING * most

    def may_miss_records(self, part: Part, attribute: Attribute) -> bool:
        """Whether there is reason to think that a split by `attribute` missed some of `part`."""
        observed, name = self._observed, attribute.name
        is_known_to_miss = name in observed.incomplete and name not in part.query
        if is_known_to_miss or attribute.match in KEYWORD_MATCHES:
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
        """The attribute itself or, for a dependent list that is still empty, its next parent."""
        attribute = self._observed.interface[name]
        above = () if attribute.offered(query) else attribute.parents
        return next((parent for parent in above if parent not in query), name)

    def _free(self, part: Part, used: Names) -> list[Attribute]:
        return [a for a in self._observed.free_attributes(part.query) if a.name not in used]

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
