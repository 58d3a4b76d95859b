"""A keyword search engine in memory: SQLite FTS5, with the limits of a real site."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from hwcrawl.query import (
    EVERYTHING,
    Acceptance,
    Answer,
    Ask,
    Attribute,
    Interface,
    Match,
    Precision,
    Query,
    Record,
    Total,
    Words,
)
from hwcrawl.strategies.planner import Strategy
from hwcrawl.text import words

BOX = "q"
_STOP_WORDS = (
    "a an and are as at be but by for if in into is it no not of on or such that the their then"
    " there these they this to was will with"
)
LUCENE_STOP_WORDS = frozenset(_STOP_WORDS.split())


@dataclass(frozen=True, slots=True)
class EngineOptions:
    """How an engine searches and what it shows."""

    page_size: int = 10
    cap: int | None = None
    counts: Literal["exact", "estimated", "capped", "absent"] = "exact"
    ranked: bool = True
    """By BM25; otherwise in the order of the documents."""
    snippet: int | None = None
    """How many words around the first match a result shows; None shows the whole document."""
    substrings: bool = False
    stemming: bool = False
    stop_words: frozenset[str] = frozenset()
    min_length: int = 0
    max_any_of: int = 1
    has_prefix: bool = False
    lists_all: bool = False
    """Whether an empty search is accepted."""


class Engine:
    """Answers asks about `documents`, whose ids are their positions."""

    def __init__(self, documents: Sequence[str], options: EngineOptions) -> None:
        self.documents, self.options = documents, options
        self._index = sqlite3.connect(":memory:")
        # The text goes in as words already, so the tokenizer only has to split at spaces.
        tokenizer = "porter ascii" if options.stemming else "ascii"
        self._index.execute(f"CREATE VIRTUAL TABLE docs USING fts5(body, tokenize='{tokenizer}')")
        self._words = [words(document) for document in documents]
        bodies = [" ".join(filter(self._is_indexed, text)) for text in self._words]
        self._index.executemany("INSERT INTO docs(rowid, body) VALUES (?, ?)", enumerate(bodies))
        self.matches = lru_cache(maxsize=256)(self._search)

    @property
    def interface(self) -> Interface:
        """What a crawler can tell from the form and a few probes; the cap is not part of it."""
        options = self.options
        box = Attribute(
            BOX,
            Match.CONTAINS if options.substrings else Match.WORDS,
            shown=False,
            max_any_of=options.max_any_of,
            has_prefix=options.has_prefix,
        )
        needed = frozenset(() if options.lists_all else (BOX,))
        return Interface((box,), options.page_size, atomic_queries=(needed,))

    def _is_indexed(self, word: str) -> bool:
        return len(word) >= self.options.min_length and word not in self.options.stop_words

    def _search(self, query: Query) -> list[int] | None:
        """Every match in rank order, or None for a query that is refused."""
        match query.get(BOX):
            case None if query == EVERYTHING and self.options.lists_all:
                return list(range(len(self.documents)))
            case str(part) if len(part) >= self.options.min_length:
                return [n for n, text in enumerate(self.documents) if part in text.lower()]
            case Words() as term if not term.any_of or len(term.words) <= self.options.max_any_of:
                return self._search_words(term)
        return None

    def _search_words(self, term: Words) -> list[int]:
        kept = [word for word in term.words if term.prefix or self._is_indexed(word)]
        phrases = ['"' + word.replace('"', '""') + '"' + "*" * term.prefix for word in kept]
        expression = (" OR " if term.any_of else " AND ").join(phrases) or '""'
        order = "rank, rowid" if self.options.ranked else "rowid"
        sql = f"SELECT rowid FROM docs WHERE docs MATCH ? ORDER BY {order}"
        return [number for (number,) in self._index.execute(sql, (expression,))]

    def answer(self, ask: Ask) -> Answer:
        matches = self.matches(ask.query)
        if matches is None:
            return Answer(ask, acceptance=Acceptance.REJECTED)
        listed, size = matches[: self.options.cap], self.options.page_size
        page = listed[ask.page * size : (ask.page + 1) * size]
        records = tuple(Record(str(n), text=self._shown(n, ask.query)) for n in page)
        return Answer(ask, records, self._total(len(matches)), (ask.page + 1) * size < len(listed))

    def _total(self, count: int) -> Total | None:
        match self.options.counts:
            case "exact":
                return Total(count)
            case "estimated":
                return Total(round(count * (0.6 + count % 9 / 10)), Precision.ABOUT)
            case "capped":
                return Total(min(count, self.options.cap or count))
        return None

    def _shown(self, number: int, query: Query) -> str:
        if self.options.snippet is None:
            return self.documents[number]
        text, term = self._words[number], query.get(BOX)
        sought = term.words if isinstance(term, Words) else ()
        first = next((place for place, word in enumerate(text) if word in sought), 0)
        start = max(0, first - self.options.snippet // 2)
        return " ".join(text[start : start + self.options.snippet])

    def run(self, strategy: Strategy) -> Iterator[Answer]:
        """Answer a strategy until it finishes, yielding each answer once it is observed."""
        while asks := strategy.propose(1):
            for answer in map(self.answer, asks):
                strategy.observe(answer)
                yield answer
