"""Everything that the answers so far have shown. It does not depend on who chose the queries."""

from __future__ import annotations

import math
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable

from hwcrawl.proof.facts import CrossCheck, SpotCheck
from hwcrawl.query import (
    Acceptance,
    Answer,
    Attribute,
    Interface,
    Match,
    Precision,
    Query,
    Span,
    Term,
)
from hwcrawl.strategies.harvest.filters import FilterBehaviour, constraints
from hwcrawl.strategies.harvest.spelling import WordBeginnings
from hwcrawl.strategies.harvest.table import Part, RecordTable
from hwcrawl.strategies.limits import Limits
from hwcrawl.strategies.listing import Listing

RECENT_ANSWERS = 32
"""Enough text to choose first keywords from, while memory stays flat."""
LONGEST_PREFIX = 40
"""Names that share so long a beginning are as good as equal, so lengthening it stops there."""
UNCOUNTED_SIZE = 300
"""A first guess at the size of a scope that overflows without a count, in caps. Tuned."""
BRANCHES = 6
"""A first guess at how many times smaller a part is than the one above it. Tuned."""


class Observations:
    def __init__(self, interface: Interface, scope: Query) -> None:
        self.interface = interface
        self.scope = scope
        self.answers = 0
        self.records = RecordTable(interface)
        self.limits = Limits(interface)
        self.filters = FilterBehaviour(interface, self.known)
        self.recent: deque[Answer] = deque(maxlen=RECENT_ANSWERS)
        """The last answers with records: the only text that is kept."""
        self.largest_part = 0
        """The largest total of any query inside the scope."""
        self.largest_stated = 0
        """The same, of the totals that were stated as facts."""
        has_span = any(isinstance(term, Span) for term in scope.values())
        self.can_skip = False
        """Whether the site lets any page of a query be asked for directly."""
        self.has_partition = has_span or any(a.exhaustive for a in interface.attributes)
        """Whether the scope can be divided with no record left out, so that parts can prove it."""
        self.cap_checks: dict[type, CrossCheck | SpotCheck] = {}
        """The latest check of each kind that looked for a cap on the scope's own listing."""
        self.moved = False
        """Whether any query's stated total changed between its pages."""
        self.incomplete: set[str] = set()
        """Attributes by which a split is known to miss records, such as those with a blank."""
        self.singled_out: defaultdict[str, set[int]] = defaultdict(set)
        """By range attribute, the ticks whose records were listed by asking for that tick alone."""
        self.spelling = WordBeginnings()
        self._prefixes = [a.name for a in interface.attributes if a.match is Match.PREFIX]
        self._needs_spelling = any(interface[name].min_length > 1 for name in self._prefixes)
        self._stops_counting = False
        self._listings: defaultdict[Query, Listing] = defaultdict(Listing)
        self._asked_below: defaultdict[int, dict[Term, None]] = defaultdict(dict)
        """By the hash of a query and an attribute, the terms asked that narrow it by one step."""
        self._divided: dict[frozenset[str], float] = {}
        """By the attributes of their queries, the usual size of the parts that had to be split."""
        self._outside = RecordTable(Interface((), interface.page_size))

    def add(self, answer: Answer) -> None:
        self.answers += 1
        self.can_skip |= answer.can_skip
        query = answer.ask.query
        is_blank_search = not query and answer.ask.page == 0
        if is_blank_search and not answer.records and not answer.overflow:
            # Many sites answer an empty search with an empty list.
            answer = Answer(answer.ask, acceptance=Acceptance.REJECTED)
        is_wanted = query.is_inside(self.scope, self._prefixes)
        listing = self.listing(query)
        listing.add(answer, (self.records if is_wanted else self._outside).add(answer.records))
        self.limits.learn(answer, listing)
        self.filters.learn(answer)
        if is_wanted:
            self._add_wanted(answer, listing)
        for name in self.filters.caseless:
            self.records.texts[name].ignore_case()

    def _add_wanted(self, answer: Answer, listing: Listing) -> None:
        self.note_size(answer.total.number if answer.total else 0)
        self._stops_counting |= bool(answer.total and answer.total.precision is Precision.AT_LEAST)
        self.largest_stated = max(self.largest_stated, listing.stated or 0)
        self.moved |= listing.moved
        # Two pages alike may be chance. A third, or the end, confirms the promoted rows.
        is_long_enough = listing.pages > 2 or listing.ended
        if listing.steady and is_long_enough:
            self.records.note_promoted(listing.promoted)
        if answer.records:
            self._add_records(answer)
        if answer.ask.page == 0:
            self._index(answer.ask.query)
        self.note_incomplete(name for name, column in self.records.columns.items() if column.nulls)

    def _add_records(self, answer: Answer) -> None:
        query = answer.ask.query
        self.recent.append(answer)
        if self._needs_spelling:
            for record in answer.records:
                text = " | ".join(map(str, [record.text, *record.values.values()]))
                self.spelling.learn(text)
        for name, term in query.items():
            if isinstance(term, Span) and term.low is not None and term.low == term.high:
                self.singled_out[name].add(term.low)

    def note_incomplete(self, names: Iterable[str]) -> None:
        """Note that a split by any of these attributes misses some records."""
        self.incomplete.update(names)

    def note_cap_check(self, check: CrossCheck | SpotCheck) -> None:
        self.cap_checks[type(check)] = check

    def forget_cap_checks(self) -> None:
        self.cap_checks.clear()

    def _index(self, query: Query) -> None:
        """File a query under each query that it narrows by one step, for `terms_asked`."""
        for attribute, term in constraints(self.interface, query):
            name = attribute.name
            above = query.without(name)
            if attribute.match is Match.PREFIX:
                stem = str(term)[:-1].rstrip()
                if len(stem) >= max(1, attribute.min_length):
                    above = query.where(name, stem)
            self._asked_below[hash((above, name))][term] = None
            if not self.interface.accepts(above):
                self._index(above)

    def listing(self, query: Query) -> Listing:
        return self._listings[query]

    def known(self, query: Query) -> Listing | None:
        return self._listings.get(query)

    def accepts(self, query: Query) -> bool:
        listing = self.known(query)
        is_refused = listing is not None and not listing.pages and listing.trouble
        return not is_refused and self.filters.accepts(query)

    def free_attributes(self, query: Query) -> list[Attribute]:
        """The attributes by which `query` could be made narrower."""
        return [
            attribute
            for attribute in self.interface.attributes
            if attribute.name not in self.filters.ignored and self._is_free(attribute, query)
        ]

    def _is_free(self, attribute: Attribute, query: Query) -> bool:
        if attribute.lone_end:  # It cannot ask for the records that it leaves out.
            return False
        if attribute.match is Match.RANGE:
            span = query.get(attribute.name)
            low, high = ends(span if isinstance(span, Span) else Span())
            least, most = ends(attribute.bounds)
            return min(high, most) - max(low, least) > attribute.continuous
        if attribute.match is Match.PREFIX:
            return len(str(query.get(attribute.name, ""))) < LONGEST_PREFIX
        is_empty = attribute.parents and not attribute.offered(query)
        return attribute.name not in query and not is_empty

    def count(self, part: Part) -> int | None:
        return self.limits.count(self.listing(part.query))

    def is_explained(self, part: Part, missing: int = 0) -> bool:
        """Whether the records held, and those known to be `missing`, make up the part's count.

        The scope's own count may be a cap, so holding that many is no reason to stop.
        """
        count = self.limits.firm_count(self.listing(part.query))
        return part.above is not None and len(part) + missing == count

    def size(self, part: Part) -> float:
        """About how many records match a part that has to be split."""
        limits = self.limits
        if (estimate := limits.estimate(self.listing(part.query))) is not None:
            return max(len(part), estimate, 1)
        if part.above is None:
            if self.largest_part and not self._stops_counting:
                return max(len(part), self.largest_part)
            return max(UNCOUNTED_SIZE * limits.longest, 2 * len(part), self.largest_part, 1)
        guess = self._divided.get(frozenset(part.query)) or self.size(part.above) / BRANCHES
        return max(len(part), guess, 1.3 * limits.longest, 1)

    def note_divided(self, part: Part) -> None:
        """Without counts, a part is taken to be as large as the last few like it."""
        names = frozenset(part.query)
        self._divided[names] = 0.7 * self._divided.get(names, len(part)) + 0.3 * len(part)

    @property
    def expected_records(self) -> int | None:
        return max(self.largest_part, len(self.records)) if self.limits.has_totals else None

    def note_size(self, records: int) -> None:
        self.largest_part = max(self.largest_part, records)

    def terms_asked(self, query: Query, name: str) -> list[Term]:
        """The terms for `name` that have been asked and that narrow `query` by one step."""
        given = query.get(name)
        if not isinstance(given, Span):
            return list(self._asked_below.get(hash((query, name)), ()))
        spans = self._asked_below.get(hash((query.without(name), name)), ())
        return [
            span
            for span in spans
            if isinstance(span, Span) and span != given and span.is_inside(given)
        ]

    @property
    def holds_scope_count(self) -> bool:
        """Once it does, a cross-check is cheaper than the rest of a split."""
        listing = self.known(self.scope)
        return listing is not None and self.limits.count(listing) == len(self.records)

    @property
    def assumptions(self) -> Hashable:
        """What a walk's decisions rest on. When it changes, the walk has to start again."""
        limits, filters = self.limits, self.filters
        faults = filters.ignored, filters.closed, filters.caseless, filters.refused, self.incomplete
        fault_counts = (*(len(names) for names in faults), len(self.records.promoted))
        of_totals = limits.exact, limits.ceiling, self.holds_scope_count
        return limits.cap, of_totals, tuple(filters.orders.items()), fault_counts


def ends(span: Span) -> tuple[float, float]:
    """A span's ends as numbers, infinite where it is open."""
    low = -math.inf if span.low is None else span.low
    return low, math.inf if span.high is None else span.high
