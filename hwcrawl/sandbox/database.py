"""A hidden database in memory: rows behind an `Interface`, answering as a site would.

Rows are put in rank order once, so a set of matches is a sorted array of positions and a listing is
its first `cap` entries. `run` plays any strategy against it, with no network.
"""

from __future__ import annotations

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

from hwcrawl.query import (
    Acceptance,
    Answer,
    Ask,
    Attribute,
    Interface,
    Match,
    Precision,
    Query,
    Record,
    Span,
    Term,
    Total,
    Words,
)
from hwcrawl.strategies.planner import Strategy

Cell = str | float | tuple[str, ...] | None
"""Text, ticks (a fraction lies between two), several values of which the first shows, or NULL."""
Row = Mapping[str, Cell]
Positions = NDArray[np.intp]


class Counts(StrEnum):
    """What a result page says of the number of matches."""

    EXACT = "exact"
    ESTIMATED = "estimated"
    """Up to 30% out, and called "about"."""
    MISSTATED = "misstated"
    """Up to 30% out, and stated as a fact."""
    CAPPED = "capped"
    """Stops at the cap, and stated as a fact."""
    AT_LEAST = "at least"
    """Stops at the cap, as in "1000+"."""
    ABSENT = "absent"


class Overflow(StrEnum):
    """What happens to a query with more matches than the cap."""

    NUMBERED = "numbered"
    """Cut, with "showing the first 200"."""
    ANNOUNCED = "announced"
    """Cut, with "too many results"."""
    SILENT = "silent"
    NO_ROWS = "no rows"
    """Says "too many results" and lists none."""


@dataclass(frozen=True, slots=True)
class Behaviour:
    """What a site does that its `Interface` does not tell."""

    cap: int | None = None
    counts: Counts = Counts.EXACT
    overflow: Overflow = Overflow.ANNOUNCED
    sorted_by: str | None = None
    """The column that ranks the rows, with NULLs last. None gives one fixed random ranking."""
    descending: bool = False
    keyed: bool = True
    """Whether rows have keys. If not, an id is the shown cells, numbered among identical rows."""
    ignored: frozenset[str] = frozenset()
    """Attributes whose terms have no effect."""
    can_skip: bool = True
    """Whether pages are numbered, so that any of them can be asked for directly."""
    seed: int = 0


class HiddenDatabase:
    """`rows` map attribute names, and any other column names, to cells."""

    def __init__(
        self, rows: Iterable[Row], interface: Interface, behaviour: Behaviour | None = None
    ) -> None:
        self.interface = interface
        self.behaviour = behaviour or Behaviour(cap=interface.cap)
        self.rows = _ranked(rows, self.behaviour)
        self.matches = lru_cache(maxsize=64)(self._matches)
        self.record = cache(self._record)
        self._index = cache(self._build_index)

    def answer(self, ask: Ask) -> Answer:
        if not self.accepts(ask.query):
            return Answer(ask, acceptance=Acceptance.REJECTED)
        matches = self.matches(ask.query)
        cap, style = self.behaviour.cap, self.behaviour.overflow
        cut = cap is not None and len(matches) > cap
        listed = matches[: 0 if cut and style is Overflow.NO_ROWS else cap]
        start = ask.page * self.interface.page_size
        stop = start + self.interface.page_size
        return Answer(
            ask,
            records=self._page(listed, start, stop),
            total=self._total(len(matches)),
            more=stop < len(listed),
            overflow=cut and style is not Overflow.SILENT,
            cap=cap if cut and style is Overflow.NUMBERED else None,
            can_skip=self.behaviour.can_skip,
        )

    def accepts(self, query: Query) -> bool:
        return self.interface.accepts(query) and all(
            _is_allowed(self.interface[name], term) for name, term in query.items()
        )

    def _matches(self, query: Query) -> Positions:
        """The places in `rows` of every match, cap or no cap, best first."""
        names = query.keys() - self.behaviour.ignored
        hits = [self._index(name)(query[name]) for name in names]
        if not hits:
            return np.arange(len(self.rows))
        return reduce(_intersect, sorted(hits, key=len))

    def _build_index(self, name: str) -> Callable[[Term], Positions]:
        cells = [row.get(name) for row in self.rows]
        match = self.interface[name].match
        index = _RangeIndex(cells) if match is Match.RANGE else _TextIndex(cells, match)
        return lru_cache(maxsize=32)(index.find)

    def _record(self, position: int) -> Record:
        """The row at `position` as a planner sees it, with the position for its id."""
        row = self.rows[position]
        shown = [a for a in self.interface.attributes if a.shown]
        values = {a.name: _shown(row.get(a.name)) for a in shown if a.match is not Match.WORDS}
        text = " ".join(str(row.get(a.name) or "") for a in shown if a.match is Match.WORDS)
        return Record(str(position), values, text)

    def _page(self, listed: Positions, start: int, stop: int) -> tuple[Record, ...]:
        if self.behaviour.keyed:
            return tuple(map(self.record, listed[start:stop].tolist()))
        occurrences: Counter[str] = Counter()
        records = []
        for record in map(self.record, listed[:stop].tolist()):
            cells = repr((*record.values.values(), record.text))
            occurrences[cells] += 1
            records.append(Record(f"{cells}#{occurrences[cells]}", record.values, record.text))
        return tuple(records[start:])

    def _total(self, number: int) -> Total | None:
        counts, cap = self.behaviour.counts, self.behaviour.cap
        if counts is Counts.ABSENT:
            return None
        if counts in (Counts.ESTIMATED, Counts.MISSTATED):
            if number > self.interface.page_size:
                error = random.Random(number + self.behaviour.seed).uniform(0.7, 1.3)
                number = round(number * error)
            return Total(number, Precision.ABOUT) if counts is Counts.ESTIMATED else Total(number)
        if counts is Counts.EXACT or cap is None or number <= cap:
            return Total(number)
        return Total(cap, Precision.AT_LEAST) if counts is Counts.AT_LEAST else Total(cap)


def _ranked(rows: Iterable[Row], behaviour: Behaviour) -> list[Row]:
    ranked = list(rows)
    random.Random(behaviour.seed).shuffle(ranked)
    if (column := behaviour.sorted_by) is None:
        return ranked
    filled = [row for row in ranked if row.get(column) is not None]
    filled.sort(key=lambda row: row[column], reverse=behaviour.descending)  # type: ignore[arg-type,return-value]
    return filled + [row for row in ranked if row.get(column) is None]


def _shown(cell: Cell) -> str | int | None:
    if isinstance(cell, tuple):
        return cell[0] if cell else None
    return int(cell // 1) if isinstance(cell, float) else cell


def _is_allowed(attribute: Attribute, term: Term) -> bool:
    if isinstance(term, str):
        return len(term) >= attribute.min_length
    if isinstance(term, Words):
        return (
            all(len(word) >= attribute.min_length for word in term.words)
            and (attribute.has_prefix or not term.prefix)
            and (not term.any_of or len(term.words) <= attribute.max_any_of)
        )
    if any(end is not None and end not in attribute.bounds for end in (term.low, term.high)):
        return False
    if term.low is None or term.high is None:
        return attribute.open_ended and attribute.max_width is None and term != Span()
    return attribute.max_width is None or term.high - term.low < attribute.max_width


def _intersect(few: Positions, many: Positions) -> Positions:
    if not len(many):
        return many
    return np.compress(many.take(many.searchsorted(few), mode="clip") == few, few)


def _union(parts: Sequence[Positions]) -> Positions:
    if len(parts) == 1:
        return parts[0]
    return np.unique(np.concatenate([np.empty(0, np.intp), *parts]))


class _RangeIndex:
    def __init__(self, cells: Sequence[Cell]) -> None:
        ticks = np.array(cells, dtype=float)
        self._order = np.argsort(ticks)[: np.count_nonzero(~np.isnan(ticks))]
        self._ticks = ticks[self._order]

    def find(self, span: Term) -> Positions:
        assert isinstance(span, Span)
        start = 0 if span.low is None else self._ticks.searchsorted(span.low)
        stop = None if span.high is None else self._ticks.searchsorted(span.high, "right")
        return np.sort(self._order[start:stop])


class _TextIndex:
    """Positions by value or word. Only EQUAL minds case."""

    def __init__(self, cells: Sequence[Cell], match: Match) -> None:
        self._match = match
        postings = defaultdict(list)
        for position, cell in enumerate(cells):
            for key in self._keys(cell):
                postings[key].append(position)
        self._postings = {key: np.array(found, np.intp) for key, found in postings.items()}

    def find(self, term: Term) -> Positions:
        if isinstance(term, Words):
            match = Match.PREFIX if term.prefix else Match.EQUAL
            hits = [self._lookup(word.lower(), match) for word in term.words]
            return _union(hits) if term.any_of or not hits else reduce(_intersect, hits)
        assert isinstance(term, str)
        return self._lookup(term if self._match is Match.EQUAL else term.lower(), self._match)

    def _keys(self, cell: Cell) -> set[str]:
        if cell is None:
            return set()
        values = cell if isinstance(cell, tuple) else (str(cell),)
        if self._match is Match.WORDS:
            return {word for value in values for word in re.findall(r"\w+", value.lower())}
        return set(values if self._match is Match.EQUAL else map(str.lower, values))

    def _lookup(self, text: str, match: Match) -> Positions:
        if match is Match.EQUAL:
            return self._postings.get(text, np.empty(0, np.intp))
        fits = str.startswith if match is Match.PREFIX else str.__contains__
        return _union([found for key, found in self._postings.items() if fits(key, text)])


@dataclass(slots=True)
class Run:
    """What a strategy asked and got."""

    answers: list[Answer] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)
    growth: list[int] = field(default_factory=list)
    """The number of distinct records held after each answer."""
    finished: bool = False
    """Whether the strategy had nothing more to ask."""

    @property
    def asks(self) -> int:
        return len(self.answers)


def run(
    strategy: Strategy,
    database: HiddenDatabase,
    budget: int | None = None,
    concurrency: int = 1,
    seed: int = 0,
) -> Run:
    """Play `strategy` with up to `concurrency` asks in flight, answered in a seeded order."""
    shuffle, result = random.Random(seed), Run()
    pending: list[Ask] = []
    asked: set[Ask] = set()
    while budget is None or result.asks < budget:
        for ask in strategy.propose(concurrency - len(pending)):
            if ask in asked:
                raise ValueError(f"The strategy proposed {ask} twice.")
            asked.add(ask)
            pending.append(ask)
        if not pending:
            result.finished = True
            break
        answer = database.answer(pending.pop(shuffle.randrange(len(pending))))
        strategy.observe(answer)
        result.answers.append(answer)
        result.ids.update(record.id for record in answer.records)
        result.growth.append(len(result.ids))
    return result
