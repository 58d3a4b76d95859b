"""The keyword planner: always fetch the page that should bring the most new records.

A run has three parts. It *opens* with the cheap routes (`opening`), and *sweeps* the widest query
found to its end. Then it *gleans*: every query stays resumable, and the next page of each open
one competes with the first page of each unasked key (`forecast`), until the pages stop paying
(`tally`). Only a shortlist of each kind competes, so the work for an answer stays constant.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from hwcrawl.query import EVERYTHING, Answer, Ask, Interface, Query
from hwcrawl.strategies.keywords.account import Account
from hwcrawl.strategies.keywords.box import Box
from hwcrawl.strategies.keywords.forecast import Forecast
from hwcrawl.strategies.keywords.listing import Listing
from hwcrawl.strategies.keywords.opening import first_guesses, wide_queries
from hwcrawl.strategies.keywords.vocabulary import Indexes, Vocabulary
from hwcrawl.strategies.planner import Verdict

_SHORTLIST_KEYS = 300
_FRESH_KEYS = 300
_SHORTLIST_LISTINGS = 16
_MOST_BLANKS = 120
"""Pages in a row without a record, after which the box is taken to find nothing more."""


class KeywordPlanner:
    """Gets the records of `scope` through a box that matches words or substrings.

    `seed_words` are tried while no record is held; the form page's words serve well.
    """

    def __init__(
        self,
        interface: Interface,
        attribute_name: str,
        scope: Query = EVERYTHING,
        seed: int = 0,
        seed_words: Iterable[str] = (),
    ) -> None:
        self._box = Box(interface[attribute_name], scope)
        self._random = np.random.default_rng(seed)
        self._vocabulary = Vocabulary()
        self._account = Account(interface, self._box)
        self._listings, self._tally = self._account.listings, self._account.tally
        self._forecast = Forecast(self._vocabulary, self._listings, self._tally)
        self._pending: set[Ask] = set()
        self._shortlist: list[Indexes] = []
        self._open: dict[Listing, None] = {}
        self._guesses = first_guesses(self._box, seed_words)
        self._opening: Iterator[Ask] | None = self._open_and_sweep(interface.accepts(scope))

    def propose(self, n: int) -> list[Ask]:
        asks: list[Ask] = []
        while len(asks) < n and (ask := self._choose()):
            self._pending.add(ask)
            self._vocabulary_mark(self._box.keys_in(ask.query))
            asks.append(ask)
        return asks

    def observe(self, answer: Answer) -> None:
        self._pending.discard(answer.ask)
        if not (page := self._account.read(answer)):
            return
        listing = page.listing
        self._vocabulary_mark(listing.keys)
        self._forecast.learn(page)
        for record in page.records:
            text = self._box.text_of(record) if self._vocabulary.wants_text(record.id) else ""
            self._shortlist.append(self._vocabulary.capture(record.id, self._box.keys(text)))
        self._account.add(page)
        if listing.is_open and (listing.keys or listing.query == self._box.scope):
            self._open[listing] = None

    def verdict(self) -> Verdict:
        return self._account.verdict()

    def expected_records(self) -> int | None:
        return self._account.expected_records()

    def _vocabulary_mark(self, keys: Iterable[str]) -> Indexes:
        rows = self._vocabulary.rows(keys)
        if len(rows) == 1 or self._opening is None:
            self._vocabulary.table["asked"][rows] = True
        return rows

    def _choose(self) -> Ask | None:
        if self._tally.blank_streak >= _MOST_BLANKS or self._account.is_proved:
            return None
        if self._opening:
            if self._pending:
                return None
            if ask := next(self._opening, None):
                return ask
            self._opening = None
        if self._tally.is_dry(patience=3 if self._account.known_missing else 1):
            return None
        _, ask = max(self._best_next_page(), self._best_first_page(), key=lambda best: best[0])
        return ask or self._guess()

    def _open_and_sweep(self, accepts_scope: bool) -> Iterator[Ask]:
        """The start of a run. Each ask is answered before the next is drawn."""
        asked = self._listings.by_query
        scope = self._box.scope
        if accepts_scope and scope not in asked:
            yield Ask(scope)
        if scope in asked:
            yield from self._sweep(asked[scope])
        while not self._vocabulary.held and (guess := self._guess()):
            yield guess
        for query in wide_queries(self._box, self._vocabulary, self._listings):
            if query not in asked:
                yield Ask(query)
        if self._open:
            yield from self._sweep(max(self._open, key=lambda listing: listing.matches))

    def _sweep(self, listing: Listing) -> Iterator[Ask]:
        """The rest of a listing, unless most of what it shows turns out to be held."""
        while listing.is_open and (
            listing.next_page < 4 or listing.recent_new > listing.recent_listed / 4
        ):
            yield listing.next_ask

    def _guess(self) -> Ask | None:
        asks = (Ask(self._box.query([key])) for key in self._guesses)
        asked = self._listings.by_query
        return next((a for a in asks if a.query not in asked and a not in self._pending), None)

    def _best_next_page(self) -> tuple[float, Ask | None]:
        ready = [each for each in self._open if each.is_open and each.next_ask not in self._pending]
        if not ready:
            self._open.clear()
            return 0.0, None
        gains = self._forecast.next_pages(ready)
        best = np.argsort(-gains, kind="stable")[:_SHORTLIST_LISTINGS]
        self._open = dict.fromkeys(ready[index] for index in best)
        return gains[best[0]], ready[best[0]].next_ask

    def _best_first_page(self) -> tuple[float, Ask | None]:
        table, known = self._vocabulary.table, len(self._vocabulary.keys)
        fresh = self._random.choice(known, min(known, _FRESH_KEYS), replace=False)
        rows = np.unique(np.concatenate([*self._shortlist, fresh]))
        rows = rows[~table["asked"][rows]]
        if not len(rows):
            return 0.0, None
        page = self._listings.page_size
        matches = self._forecast.matches(rows)
        novelty = self._forecast.novelty(rows) * self._forecast.works(rows)
        width = min(self._box.attribute.max_any_of, 16)
        gains = novelty * page * np.tanh(matches * width / page)
        order = np.argsort(-gains, kind="stable")[:_SHORTLIST_KEYS]
        self._shortlist = [rows[order]]
        # Where one key would leave its page part empty, others of its kind fill it.
        alike = order[table["is_prefix"][rows[order]] == table["is_prefix"][rows[order[0]]]]
        chosen = alike[: min(width, 1 + np.searchsorted(np.cumsum(matches[alike]), page))]
        query = self._box.query([self._vocabulary.keys[row] for row in rows[chosen]])
        if query in self._listings.by_query:
            table["asked"][rows[chosen]] = True
            return self._best_first_page()
        return gains[order[0]], Ask(query)
