"""How many new records a page should bring: the first of a new query, or the next of an open one.

Three small regressions, learned during the run, stand in for everything that a site does not
tell: its ranking, its stemming, its stop words, its shortest word, and how little of a record a
snippet shows.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, log

import numpy as np

from hwcrawl.query import Acceptance
from hwcrawl.strategies.keywords.keyword_query import KeywordQuery
from hwcrawl.strategies.keywords.odds import Floats, Odds, logit
from hwcrawl.strategies.keywords.results import KeywordPage, KeywordResults
from hwcrawl.strategies.keywords.vocabulary import Indexes, Vocabulary

_KNOTS = np.arange(0.0, 13.0, 1.5)
"""Where the curve over log2(records that show a key) may bend."""
_SELDOM_SEEN = [(-1.0, 0.4), (-0.4, 0.4), *[(0.0, 0.4)] * (len(_KNOTS) - 2)]
"""The curve's prior. A key seen once or twice is rarer than that makes it look."""
_TRIALS = 30
"""A page's records are alike, so a long page counts as no more independent trials than this."""
_OPTIMISM = 0.2


class YieldForecast:
    def __init__(self, vocabulary: Vocabulary, results: KeywordResults) -> None:
        self.vocabulary = vocabulary
        self._page_size, self._recent_yield = results.page_size, results.recent_yield
        self._log_reach: float = 0.5
        """The logarithm of a key's matches over the held records that show it."""
        self._too_many = inf
        """The matches, as forecast, from which the site refuses to list any."""
        # Each prior is a weight's mean and deviation, in the order of the features below.
        self._works = Odds([(3, 1), *[(0, 2)] * 8], drift=0.001)
        self._first = Odds(
            [(0, 1.5), (1, 0.1), (0.7, 0.3), (-0.3, 0.4), (0, 0.5), *_SELDOM_SEEN],
            drift=0.003,
        )
        self._next = Odds(
            [(0, 0.5), (0.7, 0.2), (0.3, 0.2), (0.5, 0.2), (0, 0.2), (0, 0.5)], drift=0.003
        )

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

    def next_pages(self, queries: Sequence[KeywordQuery]) -> Floats:
        """The new records that each trail's next page should bring."""
        page = self._page_size
        sizes = [min(page, self._unlisted(asked)) for asked in queries]
        return self._next.chance(np.array([self._progress(each) for each in queries])) * sizes

    def learn(self, page: KeywordPage) -> None:
        """Learn from a page, before its records are counted anywhere."""
        asked, listed, number = page.asked, len(page.records), page.answer.ask.page
        if number == 0 and asked.keys and page.answer.acceptance is not Acceptance.FAILED:
            self._learn_first(self.vocabulary.rows(asked.keys), page)
        elif listed and number == asked.listing.pages > 0:
            row = np.array(self._progress(asked))
            self._next.learn(row, page.new / listed, min(listed, _TRIALS))
        if len(asked.keys) == 1:
            self._note_key(page)

    def _note_key(self, page: KeywordPage) -> None:
        """Measure how many of a key's held matches are missed by counting those that show it."""
        asked, (row,) = page.asked, self.vocabulary.rows(page.asked.keys)
        if not asked.ids:
            asked.shown_by = self.vocabulary.table["records"][row]
        asked.known += len(page.records) - page.new
        asked.known_with_key += sum(self.vocabulary.shows(each.id, row) for each in page.records)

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
        if total or not page.answer.more or matches > expected.sum():
            # Below zero would only reflect keys from around the results, such as dates and sizes.
            self._log_reach = max(0, self._log_reach + 0.25 * log(matches / expected.sum()))

    def _spelling(self, rows: Indexes) -> Floats:
        """What makes a site ignore a key: being short, of a certain kind, or too common."""
        keys = self.vocabulary.table[rows]
        share = keys["records"] / (len(self.vocabulary.held) + 10)
        is_word = ~keys["is_prefix"]
        short = [keys["letters"] <= letters for letters in (1, 2, 3)]
        kinds = [keys["is_prefix"], keys["is_common"], keys["is_number"]]
        frequent = [is_word * np.sqrt(share), keys["records"] < 2]
        return np.column_stack([np.ones(len(rows)), *short, *kinds, *frequent])

    def _statistics(self, rows: Indexes) -> Floats:
        """How rare, how long and how many the held records with each key are."""
        vocabulary = self.vocabulary
        keys = vocabulary.table[rows]
        records, usual = keys["records"], vocabulary.mean_rarity
        rarity = (np.maximum(keys["rarity"], 0) + 2 * usual) / (records + 2) / usual
        size = (keys["log_size"] - records * vocabulary.mean_log_size) / (records + 1)
        frequency = np.log2(np.maximum(records, 1))
        curve = np.maximum(0, 1 - abs(np.minimum(frequency, _KNOTS[-1])[:, None] - _KNOTS) / 1.5)
        ones = np.ones(len(rows))
        novelty = ones * logit(self._recent_yield.novelty)
        return np.column_stack([ones, novelty, np.log(rarity), size, keys["is_prefix"], curve])

    def _unlisted(self, asked: KeywordQuery) -> int:
        """The matches that a query has yet to list, taking a page's worth where none is told."""
        left = asked.matches - len(asked.ids)
        return left if left > 0 else self._page_size

    def _progress(self, asked: KeywordQuery) -> list[float]:
        """A query's own recent yield, the run's, what its count leaves unseen, and its depth."""
        now = self._recent_yield.novelty
        then = (asked.recent_new + 4 * asked.novelty_then) / (asked.recent_listed + 4)
        recent = then * min(1.0, now / asked.novelty_then)
        counted = recent
        if asked.listing.stated is not None and len(asked.keys) == 1:
            seen = self.vocabulary.table["records"][self.vocabulary.rows(asked.keys)[0]]
            scaled = asked.shown_by * (asked.known + 1) / (asked.known_with_key + 1)
            if seen >= len(asked.ids):  # Otherwise the site matches more than the key itself.
                counted = (asked.matches - max(seen, scaled)) / self._unlisted(asked)
        own, overall, unseen = map(logit, (recent, now, counted))
        depth = min(1, (len(asked.ids) + self._page_size) / max(1, asked.matches))
        return [1.0, own, overall, unseen - own, log(asked.listing.pages), depth - 0.5]
