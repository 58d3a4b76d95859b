"""How many new records a page should bring: the first of a new query, or the next of an open one.

Three small regressions, learned during the run, stand in for everything that a site does not
tell: its ranking, its stemming, its stop words, its shortest word, and how little of a record a
snippet shows.

    works    whether the site searches for a key at all, from how the key is spelt
    first    the share of a first page that is new, from the held records that show its keys
    next     the share of a next page that is new, from the query's earlier pages
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, log

import numpy as np

from hwcrawl.query import Acceptance
from hwcrawl.strategies.keywords.regression import Floats, OnlineLogistic, logit
from hwcrawl.strategies.keywords.results import KeywordPage, KeywordResults
from hwcrawl.strategies.keywords.search import KeywordSearch
from hwcrawl.strategies.keywords.stems import Stem
from hwcrawl.strategies.keywords.vocabulary import Indexes, Vocabulary

_KNOTS = np.arange(0.0, 13.0, 1.5)
"""Where the curve over log2(records that show a key) may bend."""
_SELDOM_SEEN = [(-1.0, 0.4), (-0.4, 0.4), *[(0.0, 0.4)] * (len(_KNOTS) - 2)]
"""The curve's prior. A key seen once or twice is rarer than that makes it look. It must not favour
the commonest keys, which all begin with the same records where results come in a fixed order."""
_USUAL_RECORDS = 8
"""A key's records are averaged with so many usual ones. Otherwise one short record would make
each of its words look promising, though they say nothing of any other record."""
_USUAL_LETTERS = 5
_TRIALS = 30
"""A page's records are alike, so a long page counts as no more independent trials than this."""
_OPTIMISM = 0.2
"""Deviations added to the forecast of a first page, so that uncertain kinds of key get tried."""


class YieldForecast:
    def __init__(self, vocabulary: Vocabulary, results: KeywordResults) -> None:
        self.vocabulary = vocabulary
        self._page_size, self._recent_yield = results.page_size, results.recent_yield
        self._log_reach: float = 0.5
        """The logarithm of a key's matches over the held records that show it."""
        self._too_many = inf
        """The matches, as forecast, from which the site refuses to list any."""
        # Each prior is a weight's mean and deviation, in the order of the features below.
        self._works = OnlineLogistic([(3, 1), *[(0, 2)] * 8], drift=0.001)
        self._first = OnlineLogistic(
            [(0, 1.5), (1, 0.1), (0.7, 0.3), (0, 0.5), (-0.4, 0.2), (-1, 0.3), *_SELDOM_SEEN],
            drift=0.003,
        )
        self._next = OnlineLogistic(
            [(0, 0.5), (0.7, 0.2), (0.3, 0.2), (0.5, 0.2), (0, 0.2), (0, 0.5)], drift=0.003
        )

    def use_stems(self, stem: Stem) -> None:
        self.vocabulary = self.vocabulary.stemmed(stem)

    def matches(self, rows: Indexes) -> Floats:
        """How many records each key should match."""
        records = self.vocabulary.table["records"][rows]
        return np.asarray(np.maximum(records, 0.5) * np.exp(self._log_reach))

    def works(self, rows: Indexes) -> Floats:
        """The chance that the site searches for each key at all."""
        fits = 1 / (1 + (self.matches(rows) / self._too_many) ** 4)
        return self._works.chance(self._spelling(rows)) * fits

    def novelty(self, rows: Indexes) -> Floats:
        """The share of each key's first page that should be new."""
        return self._first.chance(self._statistics(rows), _OPTIMISM)

    def next_pages(self, searches: Sequence[KeywordSearch]) -> Floats:
        """The new records that the next page of each of these searches should bring."""
        sizes = [min(self._page_size, self._unlisted(search)) for search in searches]
        features = np.array([self._progress(search) for search in searches])
        return self._next.chance(features) * sizes

    def learn(self, page: KeywordPage) -> None:
        """Learn from a page, before its records are counted anywhere."""
        search, listed, number = page.search, len(page.records), page.answer.ask.page
        has_failed = page.answer.acceptance is Acceptance.FAILED
        is_next_page = number == search.listing.pages > 0
        if number == 0 and search.keys and not has_failed:
            self._learn_first(self.vocabulary.rows(search.keys), page)
        elif listed and is_next_page:
            row = np.array(self._progress(search))
            self._next.learn(row, page.new / listed, min(listed, _TRIALS))
        if len(search.keys) == 1:
            self._note_key(page)

    def _note_key(self, page: KeywordPage) -> None:
        """A snippet may not show the key that found it. Count how often a held record's does."""
        (row,) = self.vocabulary.rows(page.search.keys)
        page.search.note_repeats(
            shown_by=self.vocabulary.table["records"][row],
            repeats=len(page.records) - page.new,
            with_key=sum(self.vocabulary.shows(record.id, row) for record in page.records),
        )

    def _learn_first(self, rows: Indexes, page: KeywordPage) -> None:
        listed, total = len(page.records), page.answer.total
        if len(rows) == 1 and self.vocabulary.table["records"][rows[0]]:
            if page.answer.overflow and not listed:
                self._too_many = min(self._too_many, max(self.matches(rows)[0], self._page_size))
            else:
                self._works.learn(self._spelling(rows)[0], listed > 0)
        if not listed:
            return
        expected = self.matches(rows)
        row = np.average(self._statistics(rows), axis=0, weights=expected)
        self._first.learn(row, page.new / listed, min(listed, _TRIALS))
        matches = max(total.number if total else 0, listed * (1 + page.answer.more))
        if len(rows) == 1:
            self._too_many = max(self._too_many, matches)
        tells_reach = total or not page.answer.more or matches > expected.sum()
        if tells_reach:
            # Below zero would only reflect keys from around the results, such as dates and sizes.
            self._log_reach = max(0, self._log_reach + 0.25 * log(matches / expected.sum()))

    def _spelling(self, rows: Indexes) -> Floats:
        """The features that make a site ignore a key: being short, of some kinds, or too common."""
        keys = self.vocabulary.table[rows]
        share = keys["records"] / (len(self.vocabulary.held) + 10)
        is_word = ~keys["is_prefix"]
        short = [keys["letters"] <= letters for letters in (1, 2, 3)]
        kinds = [keys["is_prefix"], keys["is_common"], keys["is_number"]]
        frequent = [is_word * np.sqrt(share), keys["records"] < 2]
        return np.column_stack([np.ones(len(rows)), *short, *kinds, *frequent])

    def _statistics(self, rows: Indexes) -> Floats:
        """The features of a first page: the held records with a key, and how it is spelt."""
        keys = self.vocabulary.table[rows]
        records, summed = keys["records"], np.maximum(keys["rarity"], 0)
        rarity = (summed / self.vocabulary.mean_rarity + _USUAL_RECORDS) / (
            records + _USUAL_RECORDS
        )
        frequency = np.log2(np.maximum(records, 1))
        curve = np.maximum(0, 1 - abs(np.minimum(frequency, _KNOTS[-1])[:, None] - _KNOTS) / 1.5)
        ones = np.ones(len(rows))
        novelty = ones * logit(self._recent_yield.novelty)
        # A long word, or a code that few records show, is seldom in any other record.
        length = np.log(np.maximum(keys["letters"] / _USUAL_LETTERS, 1))
        spelling = [keys["is_prefix"], length, keys["has_digit"] / np.maximum(records, 1)]
        return np.column_stack([ones, novelty, np.log(rarity), *spelling, curve])

    def _unlisted(self, search: KeywordSearch) -> int:
        """The matches that a query has yet to list, taking a page's worth where none is told."""
        left = search.matches - len(search.ids)
        return left if left > 0 else self._page_size

    def _progress(self, search: KeywordSearch) -> list[float]:
        """The features of a next page: the query's yield, the run's, its count, and its depth."""
        now = self._recent_yield.novelty
        then = (search.recent_new + 4 * search.novelty_then) / (search.recent_listed + 4)
        recent = then * min(1.0, now / search.novelty_then)
        counted = recent
        if search.listing.stated is not None and len(search.keys) == 1:
            seen = self.vocabulary.table["records"][self.vocabulary.rows(search.keys)[0]]
            if seen >= len(search.ids):  # Otherwise the site matches more than the key itself.
                held = max(seen, search.held_at_first)
                counted = (search.matches - held) / self._unlisted(search)
        own, overall, unseen = map(logit, (recent, now, counted))
        depth = min(1, (len(search.ids) + self._page_size) / max(1, search.matches))
        return [1.0, own, overall, unseen - own, log(search.listing.pages), depth - 0.5]
