"""What a site's answers have shown of its attributes, and of the order of its results."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from hwcrawl.query import Acceptance, Answer, Attribute, Interface, Match, Query, Span, Term
from hwcrawl.strategies.listing import Listing

PATIENCE = 8
"""A set of attributes counts as refused after so many queries on it failed and none was answered.

Fewer could all be bad values, or a passing fault.
"""
SORTED_STEPS = 12
"""So many steps in one direction, and none in the other, show that results are sorted."""


class FilterBehaviour:
    def __init__(self, interface: Interface, known: Callable[[Query], Listing | None]) -> None:
        self.ignored: set[str] = set()
        """Attributes whose terms have no effect on the results."""
        self.closed: set[str] = set()
        """Selects that give nothing for a value that they do not list."""
        self.caseless: set[str] = set()
        """Prefix boxes that ignore case."""
        self.refused: set[frozenset[str]] = set()
        """Sets of attributes that the site does not take together."""
        self.tested_orders: set[str] = set()
        """Range attributes whose order a narrower query has been sent to test."""
        self._interface = interface
        self._known = known
        self._options = {a.name: frozenset(a.options) for a in interface.attributes}
        self._emptied: set[str] = set()
        """Attributes that may have narrowed a query to nothing, and so may well work."""
        self._answered: set[frozenset[str]] = set()
        self._unanswered: Counter[frozenset[str]] = Counter()
        # Tabs and letters may overlap and so start alike, which would look like being ignored.
        self._untested: dict[str, dict[Query, tuple[Term, int]]] = {
            a.name: {} for a in interface.attributes if not a.exhaustive
        }
        """By attribute and by the rest of a query: the last term, and the hash of its results."""
        self._steps = {
            a.name: Counter[int]() for a in interface.attributes if a.match is Match.RANGE
        }
        """For each range that may be the sort order, how often it rose (1) and fell (-1)."""

    def learn(self, answer: Answer) -> None:
        if answer.ask.page == 0:
            self._learn_acceptance(answer)
            for attribute, term in constraints(self._interface, answer.ask.query):
                self._learn_term(answer, attribute, term)
        for name, steps in list(self._steps.items()):
            ticks = [
                t for record in answer.records if isinstance(t := record.values.get(name), int)
            ]
            steps.update((a < b) - (a > b) for a, b in pairwise(ticks))
            if steps[1] and steps[-1]:
                self.note_unsorted(name)

    def accepts(self, query: Query) -> bool:
        return (
            self._interface.accepts(query)
            and frozenset(query) not in self.refused
            and all(self.can_express(attribute, query) for attribute in self._interface.attributes)
        )

    @staticmethod
    def can_express(attribute: Attribute, query: Query) -> bool:
        """Whether the form's controls can express the term that `query` has for `attribute`."""
        term = query.get(attribute.name)
        if attribute.parents:
            return term in attribute.offered(query) if term else not attribute.is_lacking(query)
        if not isinstance(term, Span):
            return True
        if term.low is None or term.high is None:
            may_be_open = attribute.open_ended and attribute.max_width is None
            return may_be_open and term != Span()
        return attribute.max_width is None or term.high - term.low < attribute.max_width

    def is_untested(self, name: str) -> bool:
        """Whether no two terms for the attribute have yet given different results."""
        return name in self._untested

    def is_unlisted(self, name: str, value: Term) -> bool:
        return bool(self._options[name]) and value not in self._options[name]

    @property
    def orders(self) -> dict[str, int]:
        """The range attributes by which results come sorted: 1 if rising, -1 if falling."""
        return {
            name: 1 if steps[1] else -1
            for name, steps in self._steps.items()
            if steps[1] + steps[-1] >= SORTED_STEPS
        }

    def note_order_tested(self, name: str) -> None:
        self.tested_orders.add(name)

    def note_unsorted(self, name: str) -> None:
        self._steps.pop(name, None)

    def _learn_acceptance(self, answer: Answer) -> None:
        names = frozenset(answer.ask.query)
        if answer.acceptance is Acceptance.ACCEPTED:
            self._answered.add(names)
            self.refused.discard(names)
        elif names not in self._answered:
            self._unanswered[names] += 1
            if self._unanswered[names] >= PATIENCE:
                self.refused.add(names)

    def _learn_term(self, answer: Answer, attribute: Attribute, term: Term) -> None:
        name = attribute.name
        if attribute.match is Match.PREFIX and isinstance(term, str):
            starts = {str(record.values.get(name))[: len(term)] for record in answer.records}
            if any(start != term and start.casefold() == term.casefold() for start in starts):
                self.caseless.add(name)
        if answer.acceptance is Acceptance.REJECTED and self.is_unlisted(name, term):
            self.closed.add(name)
        if name in self._untested and (answer.records or answer.overflow):
            self._test_effect(answer, name, term)
        elif answer.acceptance is Acceptance.ACCEPTED:
            self._emptied.add(name)

    def _test_effect(self, answer: Answer, name: str, term: Term) -> None:
        """An attribute is ignored if terms that exclude each other list the same long result."""
        result = hash((tuple(record.id for record in answer.records), answer.total))
        rest, earlier = answer.ask.query.without(name), self._untested[name]
        other, other_result = earlier.get(rest, (term, result))
        earlier[rest] = term, result
        above = self._known(rest)
        has_same_count = (
            above is not None and above.stated is not None and above.total == answer.total
        )
        # With no rows to compare, equal counts may only be where the site stops counting.
        is_alike = answer.records or (has_same_count and name not in self._emptied)
        is_long = is_alike and (answer.more or answer.overflow)
        if result != other_result:
            del self._untested[name]
            self.ignored.discard(name)
        elif is_long and _exclude_each_other(self._interface[name], term, other):
            self.ignored.add(name)


def constraints(interface: Interface, query: Query) -> list[tuple[Attribute, Term]]:
    """A query's terms, less any for an attribute that an earlier run had and this one lacks."""
    return [(a, query[a.name]) for a in interface.attributes if a.name in query]


def _exclude_each_other(attribute: Attribute, one: Term, other: Term) -> bool:
    if isinstance(one, Span) and isinstance(other, Span):
        pairs = ((one.high, other.low), (other.high, one.low))
        shared = int(attribute.continuous)
        return any(
            high is not None and low is not None and high < low + shared for high, low in pairs
        )
    if attribute.match is Match.PREFIX:
        shorter, longer = sorted((str(one).casefold(), str(other).casefold()), key=len)
        return not longer.startswith(shorter)
    return attribute.match is Match.EQUAL and one != other
