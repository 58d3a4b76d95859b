"""The keyword planner.

A run opens with the cheap routes (`opening`), and reads the widest query found to its end. Then it
always fetches the page that should bring the most new records (`picking`, `forecast`), until the
pages stop bringing any (`recent_yield`, `resweep`). `results` keeps the evidence.

The priors and thresholds of this package, where no other reason is given, were tuned by counting
pages on FOLDOC, WordNet, the Jargon File and fortune files (`benchmarks/keywords.py`).
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hwcrawl.proof.facts import Fact
from hwcrawl.query import EVERYTHING, Answer, Ask, Interface, Match, Query
from hwcrawl.strategies.keywords.box import Box
from hwcrawl.strategies.keywords.opening import first_guesses, wide_queries
from hwcrawl.strategies.keywords.picking import PagePicker
from hwcrawl.strategies.keywords.results import KeywordResults
from hwcrawl.strategies.keywords.resweep import Resweep
from hwcrawl.strategies.keywords.search import KeywordSearch
from hwcrawl.strategies.keywords.stems import two_forms
from hwcrawl.strategies.planner import Planner

_BLANKS_AT_FIRST, _BLANKS_LATER = 150, 40
"""Pages in a row without a record, after which the box is taken to find nothing more."""
_PATIENCE_WITH_A_COUNT = 3
"""How much longer a dry spell must last while a count shows that records are missing."""


class KeywordPlanner(Planner):
    """Gets the records of `scope` through a box that matches words or substrings.

    `seed_words` are tried while no record is held; the form page's words serve well. `patience`
    multiplies the dry spell that ends the run.
    """

    def __init__(
        self,
        interface: Interface,
        attribute_name: str,
        scope: Query = EVERYTHING,
        seed: int = 0,
        seed_words: Iterable[str] = (),
        patience: float = 1,
    ) -> None:
        self._box = Box(interface[attribute_name], scope)
        self._results = KeywordResults(interface, self._box)
        self._picker = PagePicker(self._box, self._results, seed)
        self._patience = patience
        self._resweep: Resweep | None = None
        self._pending: set[Ask] = set()
        self._has_ended = False
        self._guesses = first_guesses(self._box, seed_words)
        self._opening: Iterator[Ask] | None = self._open(interface.accepts(scope))

    def propose(self, n: int) -> list[Ask]:
        asks: list[Ask] = []
        while len(asks) < n and (ask := self._choose()):
            self._pending.add(ask)
            self._picker.vocabulary.note_asked(self._box.keys_in(ask.query))
            asks.append(ask)
        self._has_ended = len(asks) < n
        return asks

    def observe(self, answer: Answer) -> None:
        self._pending.discard(answer.ask)
        if page := self._results.read(answer):
            self._picker.learn(page)
            self._results.add(page)
            if self._results.has_all_of(page.search):
                self._picker.note_exhausted(page.search)

    def evidence(self) -> Iterator[Fact]:
        return self._results.evidence(is_finished=self._has_ended and not self._pending)

    def evidence_of_rest(self) -> Iterator[Fact]:
        return self._results.evidence_of_rest()

    def expected_records(self) -> int | None:
        return self._results.expected_records()

    def _is_done(self) -> bool:
        results, recent_yield = self._results, self._results.recent_yield
        most_blanks = _BLANKS_LATER if results.held else _BLANKS_AT_FIRST
        patience = _PATIENCE_WITH_A_COUNT if results.is_short else self._patience
        return recent_yield.blank_streak >= most_blanks or recent_yield.is_dry(patience)

    def _choose(self) -> Ask | None:
        resweeping = self._resweep.advance() if self._resweep else None
        if not resweeping and self._is_done():
            return None
        if self._opening:
            if self._pending:
                return None
            if ask := next(self._opening, None):
                return ask
            self._opening = None
        if resweeping:
            return None if resweeping.next_ask in self._pending else resweeping.next_ask
        return self._picker.best(self._pending) or self._guess()

    def _guess(self) -> Ask | None:
        return next(self._unasked(self._box.query([key]) for key in self._guesses), None)

    def _unasked(self, queries: Iterable[Query]) -> Iterator[Ask]:
        for query in queries:
            if query not in self._results.searches and Ask(query) not in self._pending:
                yield Ask(query)

    def _open(self, accepts_scope: bool) -> Iterator[Ask]:
        """The start of a run. Each ask is answered before the next is drawn."""
        box, results = self._box, self._results
        if accepts_scope:
            yield from self._unasked([box.scope])
            yield from _sweep(results.searches[box.scope])
        while not self._results.held and (guess := self._guess()):
            yield guess
        yield from self._unasked(wide_queries(box, self._picker.vocabulary, results))
        unread = [search for search in results.searches.values() if search.listing.is_open]
        if unread := [search for search in unread if search.keys]:
            yield from _sweep(widest := max(unread, key=self._breadth))
            if results.has_all_of(widest):
                self._resweep = Resweep(results, self._picker, widest)
        if box.attribute.match is Match.WORDS and not self._picker.vocabulary.stem:
            forms = two_forms(self._picker.vocabulary.commonest(2000))
            yield from self._unasked(box.query([word]) for word in forms)

    def _breadth(self, search: KeywordSearch) -> tuple[float, float]:
        """How wide a search is: by its matches, and then by how many held records show its keys.

        Where counts are rough, a union is taken to be a little wider than it says.
        """
        is_rough_union = len(search.keys) > 2 and search.listing.stated is None
        vocabulary = self._picker.vocabulary
        shown_by = vocabulary.table["records"][vocabulary.rows(search.keys)].sum()
        matches = search.matches
        if not search.listing.total:
            alone = (self._results.searches.get(self._box.query([key])) for key in search.keys)
            counts = (single.matches for single in alone if single and single.listing.total)
            matches = max(counts, default=self._results.page_size)
        return matches * (1.25 if is_rough_union else 1), shown_by


def _sweep(search: KeywordSearch) -> Iterator[Ask]:
    """The rest of a listing, unless after four pages three quarters of it turn out to be held."""
    while search.listing.is_open:
        is_mostly_held = search.recent_new <= search.recent_listed / 4
        if search.listing.pages >= 4 and is_mostly_held:
            return
        yield search.next_ask
