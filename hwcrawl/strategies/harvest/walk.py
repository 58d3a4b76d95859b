"""One walk over the scope: read a query, and if that is not enough, split it and walk the parts.

A split by one attribute misses the records that have no value for it, or one that cannot be asked.
Where a count shows such a residue, or held records suggest one, the part is split again by another
attribute. That is cheap with counts, because a child whose count is already held costs one request.

The first round leaves out that search and every unlikely term, so that a budget buys the most.

A walk asks only what the facts lack, and prefers the splits that earlier requests paid for. So it
can be started afresh at any time, which is how a run resumes and how a wrong belief is undone.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from hwcrawl.query import Acceptance, Ask, Attribute, Match, Span
from hwcrawl.strategies.harvest import checks
from hwcrawl.strategies.harvest.account import Account, account_of, add_residue
from hwcrawl.strategies.harvest.boxes import KEYWORD_MATCHES, Boxes
from hwcrawl.strategies.harvest.choice import Chooser, Names
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.harvest.held import Part
from hwcrawl.strategies.harvest.ladder import climb
from hwcrawl.strategies.harvest.reading import Reading, first_page, read
from hwcrawl.strategies.harvest.sweep import sweep
from hwcrawl.strategies.harvest.tasks import JOIN, Task
from hwcrawl.strategies.harvest.tree import Branching, Haste
from hwcrawl.strategies.planner import Gap

SURVEY = 12
"""The most options to count in order to size a scope that cannot be asked whole."""
CROSS_CHECK = 20
"""The requests that a second split of an uncounted scope is always worth."""
KEYWORD_PATIENCE = 200
"""The requests, beyond two readings of a part, that keywords may spend on its residue."""


class Walk:
    def __init__(self, facts: Facts, boxes: Boxes, has_idle_lane: Callable[[], bool]) -> None:
        self.root = Part(facts.held, facts.scope)
        self.account: Account | None = None
        """Set when the walk has ended."""
        self.splits: list[str] = []
        """The attributes by which the whole scope was split."""
        self.sampled = 0
        """How many records were listed again by a check that found nothing new."""
        self.has_leaked = False
        """Whether an uncounted part was left with records that no split could reach."""
        self._facts, self._boxes, self._has_idle_lane = facts, boxes, has_idle_lane
        self._chooser = Chooser(facts)
        self._haste = Haste()

    def run(self) -> Task[None]:
        facts, root, answers = self._facts, self.root, self._facts.answers
        if not facts.accepts(root.query):
            yield from self._survey()
        account, values = Account(proved=False), -1
        # A text box is split by the values seen, so new values call for another round.
        while not account.proved and values < (values := facts.held.box_values):
            account = yield from self._round()
            self._haste.is_on = False
            if self._haste.has_put_off and not account.proved:
                self._haste.has_put_off = False
                account = yield from self._round()
        listing = facts.listing(root.query)
        if account.proved and listing.pages and listing.is_open and facts.answers > answers:
            # The next page states the count afresh, and so shows if the data has changed.
            yield Ask(root.query, listing.pages)
        elif not (account.proved or self.sampled or facts.count(root)) and self.splits:
            yield from self._sample()
        self.account = account

    def _round(self) -> Task[Account]:
        self.splits, self.sampled = [], 0
        return (yield from self._cover(self.root, frozenset()))

    def _survey(self) -> Task[None]:
        """Count the options of a small select, so that the costs have something to go on."""
        facts, scope = self._facts, self.root.query
        surveys = [
            [scope.where(attribute.name, option) for option in attribute.offered(scope)]
            for attribute in self._chooser.candidates(self.root, frozenset())
            if 0 < len(attribute.offered(scope)) <= SURVEY
        ]
        queries = min((each for each in surveys if facts.accepts(each[0])), key=len, default=[])
        for query in queries:
            yield first_page(facts, query)
        yield JOIN
        facts.note_size(sum(total.number for q in queries if (total := facts.listing(q).total)))

    def _sample(self) -> Task[None]:
        held = len(self.root)
        sampled = yield from checks.sample(self._facts, self.root, self.splits)
        if len(self.root) == held:
            self.sampled = sampled
        else:
            self._facts.leaky.update(self.splits)

    def _cover(self, part: Part, spent: Names) -> Task[Account]:
        """Get every match of `part`, without splitting it by the attributes in `spent`."""
        facts = self._facts
        if facts.filters.accepts(part.query):
            reading = yield from read(facts, part, halves=self._chooser.can_halve(part, spent))
            if reading is Reading.UNSURE and part is self.root:
                # Spot checks cannot use a lone bound, but climbing it may show a silent cut.
                for bound in self._bounds(part, spent)[:1]:
                    yield from climb(facts, part, bound)
                    reading = yield from read(facts, part)
            if not self._needs_splitting(part, reading):
                return account_of(facts, part, reading)
        account = yield from self._divide(part, spent)
        facts.note_divided(part)
        if account and (not account.leaks or self._haste.puts_off()):
            return account
        self.has_leaked |= account is not None and facts.count(part) is None
        reading = Reading.UNANSWERED
        if facts.accepts(part.query):
            reading = yield from read(facts, part, to_the_cap=True)
        if account is None or reading is Reading.WHOLE:
            return account_of(facts, part, reading)
        if reading is Reading.PARTIAL and facts.count(part) is None and not account.gaps:
            reason = "It has more matches than the site lists, and narrower queries may miss some."
            account.gaps.append(Gap(part.query, reason, None))
        return add_residue(facts, part, account)

    def _needs_splitting(self, part: Part, reading: Reading) -> bool:
        """A query that got no reply is split too, but its own parts are not if they get none."""
        if reading is not Reading.UNANSWERED or part.above is None:
            return reading in (Reading.PARTIAL, Reading.UNANSWERED)
        has_failed = self._facts.listing(part.query).trouble is Acceptance.FAILED
        return has_failed and self._facts.listing(part.above.query).pages > 0

    def _divide(self, part: Part, spent: Names) -> Task[Account | None]:
        """Split by one attribute after another while records may remain. None if none can."""
        first: Account | None = None
        worth = math.inf
        while attribute := self._next_split(part, spent, worth):
            held = len(part)
            account = yield from self._split(part, attribute, spent, is_first=first is None)
            first, spent = first or account, spent | {attribute.name}
            if part is self.root:
                self.splits.append(attribute.name)
            if (count := self._facts.count(part)) is not None:
                if len(part) > count:
                    self._facts.limits.doubt(count)
                if len(part) == count:
                    return Account()
                first.proved, first.leaks = False, len(part) + first.missing < count
            elif account.proved:
                return account
            elif worth < math.inf and len(part) == held:
                self.sampled, first.leaks = held, False
            else:
                first.leaks = account.leaks or self._chooser.leaks(part, attribute)
                if not first.leaks and worth == math.inf and (worth := self._cross_check(part)):
                    if self._haste.puts_off():
                        break
                    continue
            if not first.leaks or self._haste.puts_off():
                break
        return first

    def _next_split(self, part: Part, spent: Names, worth: float) -> Attribute | None:
        """A lone bound that sorts wastes no page. One that does not is the last resort."""
        bounds = self._bounds(part, spent) if worth == math.inf else []
        sorting = next((attribute for attribute in bounds if attribute.sorts), None)
        return sorting or self._chooser.choose(part, spent, worth) or next(iter(bounds), None)

    def _bounds(self, part: Part, spent: Names) -> list[Attribute]:
        interface = self._facts.interface
        return [
            attribute
            for attribute in interface.attributes
            if attribute.lone_end
            and attribute.name not in spent
            and interface.accepts(part.query.where(attribute.name, Span()))
        ]

    def _cross_check(self, part: Part) -> float:
        """The queries that a second split is worth, to see if the first missed anything."""
        limits = self._facts.limits
        pages = len(part) / limits.page_size
        is_cheap = limits.has_counts or pages < CROSS_CHECK
        return CROSS_CHECK + pages / CROSS_CHECK if part is self.root and is_cheap else 0

    def _split(
        self, part: Part, attribute: Attribute, spent: Names, is_first: bool
    ) -> Task[Account]:
        facts = self._facts

        def cover(child: Part, also_spent: Names = frozenset()) -> Task[Account]:
            return self._cover(child, spent | also_spent)

        if attribute.lone_end:
            return (yield from climb(facts, part, attribute))
        if attribute.match is Match.RANGE:
            return (yield from sweep(facts, part, attribute, cover, self._has_idle_lane))
        if attribute.match not in KEYWORD_MATCHES:
            return (yield from Branching(facts, part, attribute, cover, self._haste).run(is_first))
        most = math.inf if is_first else KEYWORD_PATIENCE + 2 * len(part) / facts.limits.page_size
        yield from self._boxes.search(part, attribute.name, most)
        return Account(proved=False)
