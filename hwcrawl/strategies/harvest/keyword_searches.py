"""Hands a part to the keyword planner, when a keyword box is the way left to split it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from hwcrawl.query import Acceptance, Answer, Ask, Match, Query
from hwcrawl.scheduler import JOIN
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.keywords import KeywordPlanner
from hwcrawl.strategies.planner import Task

KEYWORD_MATCHES = (Match.WORDS, Match.CONTAINS)
SLOW_PAGE = 20
"""A crawl that asks more than this for a page of new records is down to the last few.
It takes about five while it goes well."""


class Patience:
    """How long a round stays with a slow crawl. Other parts may have records to give for less."""

    def __init__(self) -> None:
        self._asks = SLOW_PAGE
        self.waiting: set[tuple[Query, str]] = set()
        """The part and the box of each crawl that this round has left."""

    def put_off(self, query: Query, name: str, crawl: KeywordCrawl) -> bool:
        """Leave the crawl to a later round if it is too slow for this one."""
        if is_slow := crawl.asks_since_page >= self._asks:
            self.waiting.add((query, name))
        return is_slow

    def extend(self) -> bool:
        """Returns whether a crawl waits for the next round, which is twice as patient."""
        has_work_left, self.waiting = bool(self.waiting), set()
        if has_work_left:
            self._asks *= 2
        return has_work_left


class KeywordCrawl:
    """One keyword planner, with the asks that it waits for."""

    def __init__(self, planner: KeywordPlanner) -> None:
        self.planner = planner
        self.pending: dict[Ask, None] = {}
        self.answers = 0
        self.asks_since_page = 0
        """The asks sent since its part last gained a page's worth of records."""
        self._pages_held = 0

    def note_ask(self, ask: Ask, pages_held: int) -> None:
        self.pending[ask] = None
        self.asks_since_page = 0 if pages_held > self._pages_held else self.asks_since_page + 1
        self._pages_held = max(pages_held, self._pages_held)

    def observe(self, answer: Answer) -> None:
        self.pending.pop(answer.ask, None)
        self.answers += 1
        self.planner.observe(answer)


class KeywordCrawls:
    """The keyword crawls of a harvest, by part and box. They outlast the walks that use them."""

    def __init__(self, observed: Observations, seed: int, seed_words: Sequence[str]) -> None:
        self.crawls: dict[tuple[Query, str], KeywordCrawl] = {}
        self._observed = observed
        self._seed = seed
        self._seed_words = seed_words
        self._names = [a.name for a in observed.interface.attributes if a.match in KEYWORD_MATCHES]
        self._backlog: defaultdict[tuple[Query, str], list[Answer]] = defaultdict(list)
        """The answers that a crawl will be shown if it is ever begun."""

    def observe(self, answer: Answer) -> None:
        query = answer.ask.query
        for name in self._names:
            key = query.without(name), name
            if key in self.crawls:
                self.crawls[key].observe(answer)
                continue
            is_of_use = name in query or answer.ask.page == 0
            if is_of_use and name not in self._observed.scope:
                self._backlog[key].append(answer)

    def search(self, part: Part, name: str, most: float, patience: Patience) -> Task[None]:
        """Ask what the keyword planner wants, up to `most` in all, until the part is held."""
        crawl = self._start(part.query, name)
        for ask in list(crawl.pending):
            yield self._fetch(part, ask)
        while crawl.answers < most and not self._observed.is_explained(part):
            has_siblings = part.above is not None
            if has_siblings and patience.put_off(part.query, name, crawl):
                break
            asks = crawl.planner.propose(1)
            if not asks and not crawl.pending:
                break
            if not asks:
                yield next(iter(crawl.pending))
            for ask in asks:
                if self._observed.listing(ask.query).has(ask.page):
                    # A page of the bare part, read before there was a crawl to show it to.
                    crawl.observe(Answer(ask, acceptance=Acceptance.FAILED))
                else:
                    crawl.note_ask(ask, len(part) // self._observed.limits.page_size)
                    yield self._fetch(part, ask)
        yield JOIN

    def _fetch(self, part: Part, ask: Ask) -> Task[None]:
        listing = self._observed.listing(ask.query)
        known = len(listing)
        if not listing.has(ask.page):
            yield ask
        part.adopt(listing.rows_from(known))

    def _start(self, query: Query, name: str) -> KeywordCrawl:
        if (query, name) not in self.crawls:
            observed = self._observed
            planner = KeywordPlanner(observed.interface, name, query, self._seed, self._seed_words)
            crawl = self.crawls[query, name] = KeywordCrawl(planner)
            answers = {a.ask: a for a in observed.recent if a.ask.query.is_inside(query)}
            answers |= {a.ask: a for a in self._backlog.pop((query, name), ())}
            for answer in answers.values():
                crawl.observe(answer)
        return self.crawls[query, name]
