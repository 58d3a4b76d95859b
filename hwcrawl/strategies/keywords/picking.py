"""Picks the page that should bring the most new records.

Every query stays resumable, so the next page of each open query competes with the first page of
each unasked key. Only a shortlist of each kind competes, topped up with what was just seen and
with a few others in turn, so that the work for an answer does not grow with the run.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Container

import numpy as np

from hwcrawl.query import Ask, Match
from hwcrawl.strategies.keywords.box import Box
from hwcrawl.strategies.keywords.forecast import YieldForecast
from hwcrawl.strategies.keywords.results import KeywordPage, KeywordResults
from hwcrawl.strategies.keywords.search import KeywordSearch
from hwcrawl.strategies.keywords.stems import stemmer_for
from hwcrawl.strategies.keywords.vocabulary import Indexes, Vocabulary

_SHORTLIST_KEYS = 300
_SHORTLIST_QUERIES = 12
"""How many unasked keys and open queries compete for each request. These bound the CPU time."""
_LONGEST_OR = 16
"""The most rare keys that are joined to fill one page."""
_FAILED_UNIONS = 2
"""After so many in a row find too little, unions are halved. One alone may be chance."""
_SHOWN_PER_FOUND = 1.1
"""A key counts as fully searched if no more records show it than this many for each it found."""

Choice = tuple[float, Ask]
"""The new records that a page should bring, and the page."""


class PagePicker:
    def __init__(self, box: Box, results: KeywordResults, seed: int) -> None:
        self._box, self._page_size = box, results.page_size
        self._forecast = YieldForecast(Vocabulary(), results)
        self._random = np.random.default_rng(seed)
        self._keys: list[Indexes] = []
        self._open: dict[KeywordSearch, None] = {}
        self._shelved: deque[KeywordSearch] = deque()
        self._width = min(box.attribute.max_any_of, _LONGEST_OR)
        self._failed_unions: list[tuple[str, ...]] = []
        self._exhausted: set[str] = set()
        """The keys whose every match is held."""
        self._word_by_page: dict[int, str] = {}

    @property
    def vocabulary(self) -> Vocabulary:
        return self._forecast.vocabulary

    def learn(self, page: KeywordPage) -> None:
        """Take in a page, before `KeywordResults` adds its records to those held."""
        vocabulary, search = self.vocabulary, page.search
        vocabulary.note_asked(search.keys)
        if len(search.keys) > 1 and page.answer.ask.page == 0:
            self._check_union(page)
        self._forecast.learn(page)
        for record in page.records:
            if vocabulary.is_rare(record.id):
                keys = self._box.keys(self._box.text_of(record))
                self._keys.append(vocabulary.capture(record.id, keys))
        if search.keys or search.query == self._box.scope:
            self._open[search] = None
        if not vocabulary.stem and self._box.attribute.match is Match.WORDS:
            self._notice_stemming(page)

    def note_exhausted(self, search: KeywordSearch) -> None:
        """Note a query that listed every match. After "th", "the" and "with" can bring nothing."""
        shown_by = self.vocabulary.table["records"][self.vocabulary.rows(search.keys)]
        # More records may show a key than it found, if the site matches in some other way.
        if len(shown_by) and shown_by.max() <= _SHOWN_PER_FOUND * len(search.ids):
            self._exhausted.update(search.keys)

    def may_bring_more(self, search: KeywordSearch) -> bool:
        """Whether a search has further pages, and they may have records that are not held."""
        is_covered = bool(search.keys) and all(map(self._is_exhausted, search.keys))
        return search.listing.is_open and not is_covered

    def _is_exhausted(self, key: str) -> bool:
        return not self._exhausted.isdisjoint(self._box.wider_keys(key))

    def _check_union(self, page: KeywordPage) -> None:
        """Halve unions, down to single keys, while they miss records that they should match."""
        keys, answer, vocabulary = page.search.keys, page.answer, self.vocabulary
        due = vocabulary.table["records"][vocabulary.rows(keys)].max()
        matches = answer.total.number if answer.total and page.records else len(page.records)
        is_uncounted_and_long = answer.more and not answer.total
        if is_uncounted_and_long or matches > min(due, self._page_size) / 2:
            self._failed_unions.clear()
            return
        self._failed_unions.append(keys)
        if len(self._failed_unions) == _FAILED_UNIONS:
            self._width = max(1, min(self._width, *map(len, self._failed_unions)) // 2)
            while self._failed_unions:
                vocabulary.forget_union(self._failed_unions.pop())

    def _notice_stemming(self, page: KeywordPage) -> None:
        """If two forms of a word bring the same results, the site searches for stems."""
        keys, answer = page.search.keys, page.answer
        if len(keys) != 1 or answer.ask.page or len(page.records) < 3:
            return
        results = hash((answer.total, *(record.id for record in page.records)))
        if (other := self._word_by_page.setdefault(results, keys[0])) != keys[0]:
            stem = stemmer_for(self.vocabulary.commonest(_SHORTLIST_KEYS))
            if stem(other) == stem(keys[0]):
                self._forecast.use_stems(stem)
                self._keys = [np.arange(len(self.vocabulary.keys))]

    def best(self, pending: Container[Ask]) -> Ask | None:
        choices = filter(None, (self._best_next_page(pending), self._best_first_page()))
        return max(choices, key=lambda choice: choice[0], default=(0, None))[1]

    def _best_next_page(self, pending: Container[Ask]) -> Choice | None:
        def is_ready(search: KeywordSearch) -> bool:
            return self.may_bring_more(search) and search.next_ask not in pending

        ready = list(filter(is_ready, self._open))
        while self._shelved and len(ready) <= _SHORTLIST_QUERIES:
            if is_ready(search := self._shelved.popleft()) and search not in ready:
                ready.append(search)
        if not ready:
            self._open.clear()
            return None
        gains = self._forecast.next_pages(ready)
        ranked = [ready[index] for index in np.argsort(-gains, kind="stable")]
        self._open = dict.fromkeys(ranked[:_SHORTLIST_QUERIES])
        self._shelved.extend(ranked[_SHORTLIST_QUERIES:])
        return gains.max(), ranked[0].next_ask

    def _best_first_page(self) -> Choice | None:
        table, known = self.vocabulary.table, len(self.vocabulary.keys)
        others = self._random.choice(known, min(known, _SHORTLIST_KEYS), replace=False)
        rows = np.unique(np.concatenate([*self._keys, others]))
        rows = rows[table["asked"][rows] < 1]
        if not len(rows):
            return None
        forecast, page = self._forecast, self._page_size
        listed = page * np.tanh(forecast.matches(rows) * self._width / page)
        gains = forecast.works(rows) * listed * forecast.novelty(rows) * (1 - table["asked"][rows])
        order = np.argsort(-gains, kind="stable")
        while len(order) and self._is_exhausted(best := self.vocabulary.keys[rows[order[0]]]):
            self.vocabulary.note_asked([best])
            order = order[1:]
        if not len(order):
            return None
        ranked = rows[order[:_SHORTLIST_KEYS]]
        self._keys = [ranked]
        keys = [self.vocabulary.keys[row] for row in self._fill_page(ranked)[: self._width]]
        return gains[order[0]], Ask(self._box.query(keys))

    def _fill_page(self, ranked: Indexes) -> Indexes:
        """The best key, and as many more of its kind as a full page takes."""
        keys = self.vocabulary.table[ranked]
        if keys["asked"][0]:
            return ranked[:1]
        alike: Indexes = ranked[(keys["is_prefix"] == keys["is_prefix"][0]) & (keys["asked"] == 0)]
        matches = np.cumsum(self._forecast.matches(alike))
        return alike[: 1 + int(np.searchsorted(matches, self._page_size))]
