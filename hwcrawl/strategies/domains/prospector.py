"""A greedy planner: ask whatever should bring the most new values.

A candidate is a query that matches a tuple already seen (see `facets`), the next page of an open
query, or an opener. `forecast` scores them. The planner proves nothing, and stops when it has no
candidate left.

The work for one query is bounded. Only a window of recent tuples is scored. Templates are bred,
not enumerated: each turn surveys a few, drawn by their best score and sometimes mutated, and
shortlists their best groups. Shortlisted scores go stale, so the top ones are scored again before
one is asked.
"""

from __future__ import annotations

import heapq
import random
from array import array
from bisect import insort
from collections import defaultdict
from collections.abc import Collection
from itertools import count
from operator import itemgetter

import numpy as np

from hwcrawl.query import Acceptance, Answer, Ask, Interface
from hwcrawl.strategies.domains.facets import FacetWindow, Group, Template
from hwcrawl.strategies.domains.forecast import Promise, ValueForecast
from hwcrawl.strategies.domains.openers import openers

WINDOW = 1 << 16
SURVEYED_A_TURN = 12_000
"""In tuples. A survey costs those in the window, and at least `LEAST_SURVEY`."""
LEAST_SURVEY = 3_000
TEMPLATES = 64
LONGEST_TEMPLATE = 6
MUTATION = 0.3
SHORTLIST = 12
RESCORED_A_TURN = 5
SPENT_REMEMBERED = 4096
LAST_TRIES = 30
"""With every shortlist empty, this many more templates are surveyed before giving up."""


class Prospector:
    """Seeks new values of the attributes named in `targets`; with none, seeks new records."""

    def __init__(self, interface: Interface, targets: Collection[str], seed: int = 0) -> None:
        self._interface = interface
        self._random = random.Random(seed)
        self._window = FacetWindow(interface, WINDOW)
        self._forecast = ValueForecast(self._window, targets, interface.page_size)
        self._taken: set[Ask] = set()
        self._promises: dict[Ask, Promise] = {}
        self._openers = [Ask(query) for query in openers(interface)]
        self._random.shuffle(self._openers)
        self._opening: set[Ask] = set()
        self._opener_score = float(interface.page_size)
        self._pages: list[tuple[float, int, Ask, Promise]] = []
        self._page_order = count()
        self._shortlists: dict[Template, list[tuple[float, Group]]] = {}
        self._fitness: dict[Template, float] = {}
        self._spent: dict[Template, array[int]] = defaultdict(lambda: array("q"))
        """The number of one tuple from each group that has been asked."""
        self._credit = 0

    def propose(self, n: int) -> list[Ask]:
        asks: list[Ask] = []
        while len(asks) < n and (ask := self._choose()) is not None:
            if ask not in self._taken:
                self._taken.add(ask)
                asks.append(ask)
        return asks

    def observe(self, answer: Answer) -> None:
        ask, window = answer.ask, self._window
        self._taken.add(ask)
        new, found = self._forecast.add(answer)
        if promise := self._promises.pop(ask, None):
            self._forecast.settle(promise, found)
        if ask in self._opening:
            self._opener_score = (self._opener_score + found) / 2
        if answer.acceptance is not Acceptance.ACCEPTED:
            return
        if answer.more and answer.records:
            promise = self._forecast.next_page(new, found, ask.page + 1)
            entry = -promise.score, next(self._page_order), Ask(ask.query, ask.page + 1), promise
            heapq.heappush(self._pages, entry)
        numbers = [self._forecast.tally.numbers[record.id] for record in answer.records]
        group = window.locate(ask.query)
        rows = window.matching(group) if group else window.rows_of(numbers)
        if group and numbers:
            self._spent[group.template].append(max(numbers))
        if self._is_last_of_all(answer):
            self._forecast.close(rows)
        else:
            self._forecast.reweigh(rows, new, len(numbers) - new)

    def _is_last_of_all(self, answer: Answer) -> bool:
        """Whether the page seems to end the query's matches. A mistake costs only requests."""
        page_size = self._interface.page_size
        if answer.more or answer.overflow:
            return False
        if answer.total:
            return answer.total.number <= answer.ask.page * page_size + len(answer.records)
        return len(answer.records) < page_size

    def _choose(self) -> Ask | None:
        self._breed()
        best = self._best_group()
        for _ in range(LAST_TRIES):
            if best or self._pages or self._openers or not self._fitness:
                break
            self._survey(self._mutate(self._random.choice(list(self._fitness))))
            best = self._best_group()
        group_score = best[0].score if best else -1
        page_score = -self._pages[0][0] if self._pages else -1
        if self._openers and self._opener_score >= max(group_score, page_score):
            self._opening.add(self._openers[-1])
            return self._openers.pop()
        if page_score > group_score:
            _, _, ask, promise = heapq.heappop(self._pages)
        elif best:
            promise, group = best
            self._shortlists[group.template].remove((promise.score, group))
            ask = Ask(self._window.query(group))
        else:
            return None
        if ask not in self._taken:
            self._promises[ask] = promise
        return ask

    def _best_group(self) -> tuple[Promise, Group] | None:
        fresh: dict[Group, Promise] = {}
        while len(fresh) < RESCORED_A_TURN:
            shortlist = max(
                filter(None, self._shortlists.values()), key=itemgetter(-1), default=None
            )
            if shortlist is None or shortlist[-1][1] in fresh:
                break
            _, group = shortlist.pop()
            if (promise := self._forecast.first_page(group)).score > 0:
                fresh[group] = promise
                insort(shortlist, (promise.score, group))
        return max(((promise, group) for group, promise in fresh.items()), default=None)

    def _breed(self) -> None:
        if not len(self._window):
            return
        if not self._fitness:
            for index in range(len(self._window.facets)):
                self._survey(self._accepted((index,)))
        self._credit += SURVEYED_A_TURN
        while self._credit > 0 and self._fitness:
            self._credit -= max(len(self._window), LEAST_SURVEY)
            weights = [score**3 + 1e-12 for score in self._fitness.values()]
            (template,) = self._random.choices(list(self._fitness), weights)
            self._survey(self._mutate(template) if self._random.random() < MUTATION else template)

    def _mutate(self, template: Template) -> Template:
        """With a facet or two added or dropped."""
        facets = set(template)
        for _ in range(self._random.choice((1, 1, 2))):
            facets ^= {self._random.randrange(len(self._window.facets))}
        return self._accepted(facets) if len(facets) <= LONGEST_TEMPLATE else template

    def _accepted(self, facets: Collection[int]) -> Template:
        """One of `facets` for each attribute, completed by an atomic query. Empty if none can."""
        window = self._window
        shuffled = self._random.sample(range(len(window.facets)), len(window.facets))
        spare = dict(zip(window.names(tuple(shuffled)), shuffled, strict=True))
        # A facet that is the same for every tuple would only disguise a query as a new one.
        telling = (i for i in shuffled if i in facets and len(window.facets[i].codes) > 1)
        chosen = {window.facets[i].attribute.name: i for i in telling}
        atoms = [atom for atom in self._interface.atomic_queries if atom <= spare.keys()]
        if not atoms:
            return ()
        atom = min(atoms, key=lambda atom: (len(atom - chosen.keys()), self._random.random()))
        return tuple(sorted(({name: spare[name] for name in atom} | chosen).values()))

    def _survey(self, template: Template) -> None:
        if not template:
            return
        spent = self._window.rows_of(self._spent[template][-SPENT_REMEMBERED:])
        rows, scores = self._forecast.survey(template, spent)
        top = np.argpartition(-scores, min(SHORTLIST, len(rows) - 1))[:SHORTLIST]
        groups = [(float(scores[i]), self._window.group_of(template, rows[i])) for i in top]
        self._shortlists[template] = shortlist = sorted(
            entry for entry in groups if Ask(self._window.query(entry[1])) not in self._taken
        )
        self._fitness[template] = shortlist[-1][0] if shortlist else 0
        if len(self._fitness) > TEMPLATES:
            weakest = min(self._fitness, key=self._fitness.__getitem__)
            del self._fitness[weakest], self._shortlists[weakest]
