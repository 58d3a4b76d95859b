"""A greedy planner: ask whatever should bring the most new values.

A candidate is a query that matches a tuple already seen (see `facets`), the next page of an open
query, or a starting query (see `openers`). `forecast` scores them. The planner proves nothing, and
stops when it has no candidate left.

The work for one query is bounded. Only a window of recent tuples is scored. There are too many
templates to try them all, so each turn *surveys* a few: it scores their groups and shortlists the
best. Templates are drawn by their best score, and sometimes mutated, as in a genetic algorithm.
Shortlisted scores go stale, so the top ones are scored again before one is asked.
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
from hwcrawl.strategies.domains.forecast import ValueForecast, YieldPrediction
from hwcrawl.strategies.domains.openers import openers

# These sizes bound the time and memory for one query.
WINDOW = 1 << 16
"""How many of the latest tuples are kept."""
SURVEYED_A_TURN, LEAST_SURVEY = 12_000, 3_000
"""The tuples to survey for each query. A survey counts as those in the window, or the least."""
TEMPLATES, LONGEST_TEMPLATE = 64, 6
"""How many templates are kept, and the most facets in one."""
SHORTLIST, RESCORED_A_TURN = 12, 5
"""How many groups are kept for each template, and how many of the best are scored again."""
ASKED_REMEMBERED = 4096
"""How many of a template's asked groups a survey leaves out. Older ones are dropped later."""

MUTATION = 0.3
"""The chance that a template is changed before it is surveyed."""
LAST_TRIES = 30
"""With every shortlist empty, this many more templates are surveyed before giving up."""


class GreedySearch:
    """Seeks new values of the attributes named in `targets`; with none, seeks new records."""

    def __init__(self, interface: Interface, targets: Collection[str], seed: int = 0) -> None:
        self._interface = interface
        self._random = random.Random(seed)
        self._window = FacetWindow(interface, WINDOW)
        self._forecast = ValueForecast(self._window, targets, interface.page_size)
        self._taken: set[Ask] = set()
        self._predictions: dict[Ask, YieldPrediction] = {}
        self._openers = [Ask(query) for query in openers(interface)]
        self._random.shuffle(self._openers)
        self._opening: set[Ask] = set()
        self._opener_score = float(interface.page_size)
        self._pages: list[tuple[float, int, Ask, YieldPrediction]] = []
        self._page_order = count()
        self._shortlists: dict[Template, list[tuple[float, Group]]] = {}
        self._fitness: dict[Template, float] = {}
        self._asked: dict[Template, array[int]] = defaultdict(lambda: array("q"))
        """The number of one tuple from each group that has been asked."""
        self._survey_allowance = 0
        """How many more tuples may be surveyed. A large survey borrows from later turns."""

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
        if prediction := self._predictions.pop(ask, None):
            self._forecast.learn(prediction, found)
        if ask in self._opening:
            self._opener_score = (self._opener_score + found) / 2
        if answer.acceptance is not Acceptance.ACCEPTED:
            return
        if answer.more and answer.records:
            prediction = self._forecast.next_page(new, found, ask.page + 1)
            entry = (
                -prediction.score,
                next(self._page_order),
                Ask(ask.query, ask.page + 1),
                prediction,
            )
            heapq.heappush(self._pages, entry)
        numbers = [self._forecast.tally.numbers[record.id] for record in answer.records]
        group = window.locate(ask.query)
        rows = window.matching(group) if group else window.rows_of(numbers)
        if group and numbers:
            self._asked[group.template].append(max(numbers))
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
        self._survey_some()
        best = self._best_group()
        for _ in range(LAST_TRIES):
            has_candidate = best or self._pages or self._openers
            if has_candidate or not self._fitness:
                break
            self._survey(self._mutate(self._random.choice(list(self._fitness))))
            best = self._best_group()
        group_score = best[0].score if best else -1
        page_score = -self._pages[0][0] if self._pages else -1
        if self._openers and self._opener_score >= max(group_score, page_score):
            self._opening.add(self._openers[-1])
            return self._openers.pop()
        if page_score > group_score:
            _, _, ask, prediction = heapq.heappop(self._pages)
        elif best:
            prediction, group = best
            self._shortlists[group.template].remove((prediction.score, group))
            ask = Ask(self._window.query(group))
        else:
            return None
        if ask not in self._taken:
            self._predictions[ask] = prediction
        return ask

    def _best_group(self) -> tuple[YieldPrediction, Group] | None:
        fresh: dict[Group, YieldPrediction] = {}
        while len(fresh) < RESCORED_A_TURN:
            shortlist = max(
                filter(None, self._shortlists.values()), key=itemgetter(-1), default=None
            )
            if shortlist is None or shortlist[-1][1] in fresh:
                break
            _, group = shortlist.pop()
            if (prediction := self._forecast.first_page(group)).score > 0:
                fresh[group] = prediction
                insort(shortlist, (prediction.score, group))
        return max(((prediction, group) for group, prediction in fresh.items()), default=None)

    def _survey_some(self) -> None:
        """Survey as many templates as one turn allows, favouring those that have scored well."""
        if not len(self._window):
            return
        if not self._fitness:
            for index in range(len(self._window.facets)):
                self._survey(self._accepted((index,)))
        self._survey_allowance += SURVEYED_A_TURN
        while self._survey_allowance > 0 and self._fitness:
            self._survey_allowance -= max(len(self._window), LEAST_SURVEY)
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
        asked = self._window.rows_of(self._asked[template][-ASKED_REMEMBERED:])
        rows, scores = self._forecast.survey(template, asked)
        top = np.argpartition(-scores, min(SHORTLIST, len(rows) - 1))[:SHORTLIST]
        groups = [(float(scores[i]), self._window.group_of(template, rows[i])) for i in top]
        self._shortlists[template] = shortlist = sorted(
            entry for entry in groups if Ask(self._window.query(entry[1])) not in self._taken
        )
        self._fitness[template] = shortlist[-1][0] if shortlist else 0
        if len(self._fitness) > TEMPLATES:
            weakest = min(self._fitness, key=self._fitness.__getitem__)
            del self._fitness[weakest], self._shortlists[weakest]
