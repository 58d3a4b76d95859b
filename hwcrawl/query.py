"""The vocabulary that planners, readers and the crawl share.

A site is seen as an `Interface`: attributes that can be constrained, and a page size. A planner
sends an `Ask` (one page of one `Query`) and gets an `Answer`. Nothing here is HTML: option values
are plain strings, and numbers and dates are whole *ticks* (days, cents, units).
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Match(StrEnum):
    """How an attribute compares a query's term with a record."""

    EQUAL = "equal"
    PREFIX = "prefix"
    CONTAINS = "contains"
    RANGE = "range"
    WORDS = "words"


@dataclass(frozen=True, slots=True)
class Span:
    """Ticks from `low` to `high`, both included. None leaves that end open."""

    low: int | None = None
    high: int | None = None

    def __contains__(self, tick: int) -> bool:
        return (self.low is None or self.low <= tick) and (self.high is None or tick <= self.high)

    def is_inside(self, other: Span) -> bool:
        ends = (self.low, other.low), (self.high, other.high)
        return all(limit is None if end is None else end in other for end, limit in ends)


@dataclass(frozen=True, slots=True)
class Words:
    """What goes into a keyword box: all of `words`, or any of them, each whole or as a prefix."""

    words: tuple[str, ...]
    any_of: bool = False
    prefix: bool = False


Term = str | Span | Words
"""A `Span` for RANGE, `Words` for WORDS, and a string for the other matches."""


class Query(Mapping[str, Term]):
    """A conjunction of terms by attribute name. Immutable and hashable; empty asks for all."""

    __slots__ = ("_hash", "_terms")

    def __init__(self, terms: Mapping[str, Term] | None = None) -> None:
        self._terms = dict(sorted((terms or {}).items()))
        self._hash = hash(tuple(self._terms.items()))

    def where(self, name: str, term: Term) -> Query:
        """This query with the term for `name` added or replaced."""
        return Query({**self._terms, name: term})

    def without(self, name: str) -> Query:
        return Query({other: term for other, term in self._terms.items() if other != name})

    def is_inside(self, other: Query, prefixes: Collection[str] = ()) -> bool:
        """Whether this keeps every term of `other`, or narrows its spans or its `prefixes`."""

        def narrows(name: str, outer: Term) -> bool:
            term = self._terms.get(name)
            if isinstance(term, Span) and isinstance(outer, Span):
                return term.is_inside(outer)
            if name in prefixes and isinstance(term, str) and isinstance(outer, str):
                return term.startswith(outer)
            return term == outer

        return all(narrows(name, outer) for name, outer in other.items())

    def __getitem__(self, name: str) -> Term:
        return self._terms[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Query) and self._terms == other._terms

    def __repr__(self) -> str:
        return f"Query({self._terms!r})"


EVERYTHING = Query()


class Menu(NamedTuple):
    """What a dependent list offers once the lists above it are set."""

    options: tuple[str, ...]
    is_required: bool = False
    """Whether it has no blank, so that it filters even when it is left alone."""


_NO_MENU = Menu(())


@dataclass(frozen=True, slots=True)
class Attribute:
    """Something that a query can constrain."""

    name: str
    match: Match
    options: tuple[str, ...] = ()
    """The values that the form lists. Records may hold others, or none. Empty for a text box."""
    shown: bool = True
    """Whether results show the value, so that `Record.values` holds it."""
    min_length: int = 0
    """The fewest characters that a text or a word may have."""

    bounds: Span = Span()
    """RANGE: the ticks that the form takes."""
    open_ended: bool = True
    """RANGE: whether a span may leave one end open."""
    max_width: int | None = None
    """RANGE: the most ticks that one span may cover."""
    continuous: bool = False
    """RANGE: values may lie between ticks, so neighbouring spans must share an end."""
    present: int | None = None
    """RANGE: the tick of today, where ticks are days or years."""
    lone_end: int = 0
    """RANGE: 1 if a span can have only a low end, and -1 if only a high one."""
    sorts: bool = False
    """RANGE: with such a span, even one with no end, the results are sorted away from its end."""
    is_date: bool = False
    """RANGE: a tick is a day, numbered as by `date.toordinal`."""

    max_any_of: int = 1
    """WORDS: the most words that one query may join by OR."""
    has_prefix: bool = False
    """WORDS: whether `Words.prefix` can be said."""

    parents: tuple[str, ...] = ()
    """The lists whose values decide which of `options` this one offers, from the top down."""
    menus: Mapping[tuple[str, ...], Menu] = field(default_factory=dict, hash=False)
    """By those values. A parent that is left blank has an empty one."""

    exhaustive: bool = False
    """EQUAL: every record is under some option, as with tabs or letters. Options may overlap."""

    def span_from(self, tick: int) -> Span:
        """For a range with one end, the span that starts at `tick`."""
        return Span(tick, None) if self.lone_end > 0 else Span(None, tick)

    def is_disregarded(self, term: Term, values: Sequence[str | int | None]) -> bool:
        """Whether the records listed for `term` show, by their `values`, that it had no effect."""
        if isinstance(term, Span):
            # Rounding and time zones move a value by a tick.
            ticks = [value for value in values if isinstance(value, int)]
            strays = sum(all(tick + slip not in term for slip in (-1, 0, 1)) for tick in ticks)
            return strays > len(values) / 2
        is_unlisted = bool(self.options) and term not in self.options
        return is_unlisted and sum(value in self.options for value in values) > len(values) / 5

    def offered(self, query: Query) -> tuple[str, ...]:
        """The options that may be added to `query`."""
        return self._menu(query).options if self.parents else self.options

    def is_lacking(self, query: Query) -> bool:
        """Whether the form would add a term of its own for this list to `query`."""
        return bool(self.parents) and self.name not in query and self._menu(query).is_required

    def _menu(self, query: Query) -> Menu:
        return self.menus.get(tuple(str(query.get(name, "")) for name in self.parents), _NO_MENU)


@dataclass(frozen=True, slots=True)
class Interface:
    """What a form can ask, and how the site answers."""

    attributes: tuple[Attribute, ...]
    page_size: int
    """The most records seen on one page."""
    cap: int | None = None
    """The most records that one query lists over all its pages, where that is already known."""
    atomic_queries: tuple[frozenset[str], ...] = (frozenset(),)
    """The smallest sets of attributes that the site accepts; by default it accepts any."""
    largest_total: int = 0
    """The largest total that the site stated for a query outside the part that is wanted."""

    def __getitem__(self, name: str) -> Attribute:
        for attribute in self.attributes:
            if attribute.name == name:
                return attribute
        raise KeyError(name)

    def accepts(self, query: Query) -> bool:
        return any(atom <= query.keys() for atom in self.atomic_queries)


@dataclass(frozen=True, slots=True)
class Record:
    """A record as a planner sees it."""

    id: str
    """The same in every answer. Identical rows of one query have different ids."""
    values: Mapping[str, str | int | None] = field(default_factory=dict)
    """By attribute name: a tick for RANGE, else a string; None is NULL; absent is not shown."""
    text: str = ""
    """The text that the result shows, for choosing keywords. It may vary with the query."""


class Precision(StrEnum):
    """What a site says of its own count. A stated count is a claim until it is checked."""

    STATED = "stated"
    ABOUT = "about"
    AT_LEAST = "at least"


ESTIMATE_ERROR = 1.5
"""The factor by which a count that is not exact is taken to be out, at most."""


class Total(NamedTuple):
    """The number of matches that a result page reports."""

    number: int
    precision: Precision = Precision.STATED


def stated(total: Total | None) -> int | None:
    """The number of a total that the site gives as a fact, and not as a guess or a lower bound."""
    return total.number if total and total.precision is Precision.STATED else None


class Acceptance(StrEnum):
    ACCEPTED = "accepted"
    """The site ran the query, with or without matches."""
    REJECTED = "rejected"
    """The site refused the query as put; that says nothing of its matches."""
    FAILED = "failed"
    """No usable reply came, even after retries."""


class Ask(NamedTuple):
    """One page of one query. Pages count from 0, and go in order unless `Answer.can_skip`."""

    query: Query
    page: int = 0


@dataclass(frozen=True, slots=True)
class Answer:
    """What the site replied to an `Ask`."""

    ask: Ask
    records: tuple[Record, ...] = ()
    total: Total | None = None
    more: bool = False
    """Whether the page leads to a next one."""
    overflow: bool = False
    """Whether the site says that it will not list every match. Silence proves nothing."""
    cap: int | None = None
    """How many matches the site says that it will list, as in "showing the first 200"."""
    acceptance: Acceptance = Acceptance.ACCEPTED
    can_skip: bool = False
    """Whether any later page of a query can be asked for directly, at the cost of one request."""
