"""The keyword planner.

A run *opens* with the cheap routes (`opening`) and *sweeps* the widest query found to its end.
Then it *gleans*, always fetching the page that should bring the most new records (`gleaning`,
`forecast`), until the pages stop paying (`tally`, `resweep`). `account` says what that amounts to.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hwcrawl.query import EVERYTHING, Answer, Ask, Interface, Match, Query
from hwcrawl.strategies.keywords.account import Account
from hwcrawl.strategies.keywords.box import Box
from hwcrawl.strategies.keywords.gleaning import Gleaner
from hwcrawl.strategies.keywords.opening import first_guesses, wide_queries
from hwcrawl.strategies.keywords.resweep import Resweep
from hwcrawl.strategies.keywords.stems import two_forms
from hwcrawl.strategies.keywords.trail import Trail
from hwcrawl.strategies.planner import Verdict

_BLANKS_AT_FIRST, _BLANKS_LATER = 150, 40
"""Pages in a row without a record, after which the box is taken to find nothing more."""
_PATIENCE_WITH_A_COUNT = 3
"""How much longer a dry spell must last while a count shows that records are missing."""


class KeywordPlanner:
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
        self._account = Account(interface, self._box)
        self._gleaner = Gleaner(self._box, self._account, seed)
        self._patience = patience
        self._resweep: Resweep | None = None
        self._pending: set[Ask] = set()
        self._guesses = first_guesses(self._box, seed_words)
        self._opening: Iterator[Ask] | None = self._open(interface.accepts(scope))

    def propose(self, n: int) -> list[Ask]:
        asks: list[Ask] = []
        while len(asks) < n and not self._is_done() and (ask := self._choose()):
            self._pending.add(ask)
            self._gleaner.vocabulary.spend(self._box.keys_in(ask.query))
            asks.append(ask)
        return asks

    def observe(self, answer: Answer) -> None:
        self._pending.discard(answer.ask)
        if page := self._account.read(answer):
            self._gleaner.learn(page)
            self._account.add(page)
            if self._account.has_all_of(page.trail):
                self._gleaner.drain(page.trail)

    def verdict(self) -> Verdict:
        return self._account.verdict()

    def expected_records(self) -> int | None:
        return self._account.expected_records()

    def _is_done(self) -> bool:
        account, tally = self._account, self._account.tally
        if self._resweep and self._resweep.is_due:
            return account.is_proved
        return (
            account.is_proved
            or tally.blank_streak >= (_BLANKS_LATER if account.held else _BLANKS_AT_FIRST)
            or tally.is_dry(_PATIENCE_WITH_A_COUNT if account.is_short else self._patience)
        )

    def _choose(self) -> Ask | None:
        if self._opening:
            if self._pending:
                return None
            if ask := next(self._opening, None):
                return ask
            self._opening = None
        if self._resweep and self._resweep.is_due:
            return self._resweep.ask(self._pending)
        return self._gleaner.best(self._pending) or self._guess()

    def _guess(self) -> Ask | None:
        return next(self._unasked(self._box.query([key]) for key in self._guesses), None)

    def _unasked(self, queries: Iterable[Query]) -> Iterator[Ask]:
        for query in queries:
            if query not in self._account.trails and Ask(query) not in self._pending:
                yield Ask(query)

    def _open(self, accepts_scope: bool) -> Iterator[Ask]:
        """The start of a run. Each ask is answered before the next is drawn."""
        box, account = self._box, self._account
        if accepts_scope:
            yield from self._unasked([box.scope])
            yield from _sweep(account.trails[box.scope])
        while not self._account.held and (guess := self._guess()):
            yield guess
        yield from self._unasked(wide_queries(box, self._gleaner.vocabulary, account))
        if unread := [
            each for each in account.trails.values() if each.keys and each.listing.is_open
        ]:
            yield from _sweep(widest := max(unread, key=self._breadth))
            if account.has_all_of(widest):
                self._resweep = Resweep(account, self._gleaner, widest)
        if box.attribute.match is Match.WORDS and not self._gleaner.vocabulary.stem:
            forms = two_forms(self._gleaner.vocabulary.commonest(2000))
            yield from self._unasked(box.query([word]) for word in forms)

    def _breadth(self, trail: Trail) -> tuple[float, float]:
        """A listing's matches, and for want of a count, how many records show its keys.

        Between rough counts, a union gets the benefit of the doubt.
        """
        is_rough_union = len(trail.keys) > 2 and trail.listing.stated is None
        vocabulary = self._gleaner.vocabulary
        shown_by = vocabulary.table["records"][vocabulary.rows(trail.keys)].sum()
        matches = trail.matches
        if not trail.listing.total:
            alone = (self._account.trails.get(self._box.query([key])) for key in trail.keys)
            counts = (each.matches for each in alone if each and each.listing.total)
            matches = max(counts, default=self._account.page_size)
        return matches * (1.25 if is_rough_union else 1), shown_by


def _sweep(trail: Trail) -> Iterator[Ask]:
    """The rest of a listing, unless most of what it shows turns out to be held."""
    while trail.listing.is_open and (
        trail.listing.pages < 4 or trail.recent_new > trail.recent_listed / 4
    ):
        yield trail.next_ask
