"""One walk over the scope: read a query, and if that is not enough, split it and walk the parts.

A split by one attribute misses the records that have no value for it, or one that cannot be asked.
Where a count shows such a residue, or held records suggest one, the part is split again by another
attribute. That is cheap with counts, because a child whose count is already held costs one request.

A walk asks only what the facts lack, and prefers the splits that earlier requests paid for. So it
can be started afresh at any time, which is how a run resumes and how a wrong belief is undone.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from hwcrawl.query import Acceptance, Ask, Attribute, Match, Query
from hwcrawl.strategies.harvest import checks
from hwcrawl.strategies.harvest.account import Account, account_of, overlaps
from hwcrawl.strategies.harvest.boxes import KEYWORD_MATCHES, Boxes
from hwcrawl.strategies.harvest.costs import Costs
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.harvest.held import Part
from hwcrawl.strategies.harvest.reading import Reading, read
from hwcrawl.strategies.harvest.sweep import sweep
from hwcrawl.strategies.harvest.tasks import JOIN, Task
from hwcrawl.strategies.harvest.terms import terms
from hwcrawl.strategies.planner import Gap

Names = frozenset[str]
SURVEY = 12
"""The most options to count in order to size a scope that cannot be asked whole."""
MORE_THAN_PROBES = 6
CROSS_CHECK = 20
"""The requests that a second set of counts is always worth."""


class Walk:
    def __init__(self, facts: Facts, boxes: Boxes, width: Callable[[], int]) -> None:
        self.root = Part(facts.held, facts.scope)
        self.account: Account | None = None
        """Set when the walk has ended."""
        self.splits: list[str] = []
        """The attributes by which the whole scope was split."""
        self.sampled = 0
        """How many records were listed again by a check that found nothing new."""
        self._facts, self._boxes, self._width = facts, boxes, width
        self._costs = Costs(facts)

    def run(self) -> Task[None]:
        facts, root = self._facts, self.root
        answers = facts.answers
        if not facts.accepts(root.query):
            yield from self._survey()
        account = yield from self._cover(root, frozenset())
        listing = facts.listing(root.query)
        if account.proved and listing.pages and listing.is_open and facts.answers > answers:
            # The next page states the count afresh, and so shows if the data has changed.
            yield Ask(root.query, listing.pages)
            account.proved = len(root) == (facts.limits.count(listing) or len(root))
        elif not account.proved and self.splits and self._count(root) is None and not self.sampled:
            yield from self._sample()
        self.account = account

    def _survey(self) -> Task[None]:
        """Count the options of a small select, so that the costs have something to go on."""
        root = self.root
        selects = [
            a
            for a in self._candidates(root, frozenset())
            if 0 < len(a.options) <= SURVEY
            and self._facts.accepts(root.query.where(a.name, a.options[0]))
        ]
        if selects:
            select = min(selects, key=lambda a: len(a.options))
            queries = [root.query.where(select.name, option) for option in select.options]
            for query in queries:
                yield self._first_page(query)
            yield JOIN
            totals = (self._facts.listing(query).total for query in queries)
            self._facts.note_size(sum(total.number for total in totals if total))

    def _first_page(self, query: Query) -> Task[None]:
        if not self._facts.listing(query).has(0):
            yield Ask(query)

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
            halves = any(a.match is Match.RANGE for a in self._candidates(part, spent))
            reading = yield from read(facts, part, halves=halves)
            if reading is not Reading.PARTIAL and (reading is not Reading.UNANSWERED or part.above):
                return account_of(facts, part, reading)
        account = yield from self._divide(part, spent)
        if account and account.proved:
            return account
        count = self._count(part)
        if account and (
            not account.leaks if count is None else len(part) + account.missing >= count
        ):
            return account
        reading = Reading.UNANSWERED
        if facts.accepts(part.query):
            reading = yield from read(facts, part, to_the_cap=True)
        if account is None or reading is Reading.WHOLE:
            return account_of(facts, part, reading)
        return self._with_residue(part, account)

    def _with_residue(self, part: Part, account: Account) -> Account:
        residue = (self._count(part) or 0) - len(part)
        if residue == 0 and self._count(part):
            return Account()
        explained = sum(gap.count or 0 for gap in account.gaps)
        if residue > explained and all(gap.count for gap in account.gaps):
            reason = "It counts records that no narrower query lists: they lack the form's values."
            account.gaps.append(Gap(part.query, reason, residue - explained))
        account.missing = max(account.missing, residue // overlaps(self._facts, part))
        return account

    def _divide(self, part: Part, spent: Names) -> Task[Account | None]:
        """Split by one attribute after another, while records may remain. None if there is none."""
        first: Account | None = None
        is_cross_check = False
        while attribute := self._choose(part, spent, is_cross_check):
            held = len(part)
            account = yield from self._split(part, attribute, spent, is_first=first is None)
            first = first or account
            spent |= {attribute.name}
            if part is self.root:
                self.splits.append(attribute.name)
            if (count := self._count(part)) is not None:
                if len(part) > count:
                    self._facts.limits.doubt(count)
                if len(part) + first.missing >= count:
                    return (
                        Account()
                        if len(part) == count
                        else Account(False, first.gaps, first.missing)
                    )
                first.proved = False
            elif account.proved:
                return account
            elif is_cross_check and len(part) == held:
                self.sampled, first.leaks = held, False
                break
            elif self._leaks(part, attribute):
                first.leaks = True
            else:
                first.leaks = False
                is_small = len(part) < CROSS_CHECK * self._facts.limits.page_size
                is_cheap = is_small or self._facts.limits.has_counts
                if is_cross_check or part is not self.root or not is_cheap:
                    break
                is_cross_check = True
        return first

    def _count(self, part: Part) -> int | None:
        return self._facts.limits.count(self._facts.listing(part.query))

    def _leaks(self, part: Part, attribute: Attribute) -> bool:
        """Whether there is reason to think that a split by `attribute` missed some of `part`."""
        facts, name = self._facts, attribute.name
        if attribute.match is Match.RANGE:
            return name in facts.leaky and name not in part.query
        if attribute.match in KEYWORD_MATCHES:
            return True
        values = facts.held.texts[name].tally(part.rows)
        if attribute.match is Match.PREFIX:
            length = max(attribute.min_length, len(str(part.query.get(name, ""))) + 1)
            is_short = any(len(value) < length for value in values)
            return is_short or (name in facts.leaky and name not in part.query)
        return name in facts.leaky or name in facts.filters.closed or not attribute.options

    def _candidates(self, part: Part, spent: Names) -> list[Attribute]:
        facts = self._facts
        free = [a for a in facts.free_attributes(part.query) if a.name not in spent]
        if facts.filters.accepts(part.query):
            return [
                a for a in free if frozenset({*part.query, a.name}) not in facts.filters.refused
            ]
        unsayable = [
            a for a in free if a.name in part.query and not facts.filters.can_say(a, part.query)
        ]
        if unsayable:
            return unsayable
        # Head for an atomic query. Spans and keywords come last, since they steer by answers.
        names = {a.name for a in free}
        steps: set[str] = set()
        for atom in facts.interface.atomic_queries:
            lacking = atom - part.query.keys()
            if lacking <= names and frozenset({*part.query, *atom}) not in facts.filters.refused:
                ranks = {name: _RANKS[facts.interface[name].match] for name in lacking}
                steps |= {name for name in ranks if ranks[name] == min(ranks.values())} or names
        return [a for a in free if a.name in steps]

    def _choose(self, part: Part, spent: Names, is_cross_check: bool) -> Attribute | None:
        facts, candidates = self._facts, self._candidates(part, spent)
        if is_cross_check:
            worth = CROSS_CHECK + len(part) / facts.limits.page_size / 20
            candidates = [a for a in candidates if self._costs.to_count(part, a) <= worth]
        if len(candidates) < 2:
            return next(iter(candidates), None)
        others = [a for a in facts.free_attributes(part.query) if a.name not in spent]
        size = facts.size(part)

        paid = {a.name: self._paid(part.query, a.name) for a in candidates}
        begun = max(*paid.values(), 1 if part.above else MORE_THAN_PROBES)

        def cost(attribute: Attribute) -> float:
            whole = self._costs.split(part, size, attribute, others)
            return whole / (3 if paid[attribute.name] == begun else 1) - 2 * paid[attribute.name]

        return min(candidates, key=cost)

    def _paid(self, query: Query, name: str) -> int:
        """The queries already asked in splitting `query` by `name`, and its parts by others."""
        facts, paid = self._facts, 0
        for term in facts.terms_asked(query, name):
            child = query.where(name, term)
            listing = facts.listing(child)
            paid += 1
            if not listing.ended or facts.limits.overflows(listing):
                others = (
                    a
                    for a in facts.free_attributes(child)
                    if a.name != name or a.match is Match.PREFIX
                )
                paid += max((self._paid(child, other.name) for other in others), default=0)
        return paid

    def _split(
        self, part: Part, attribute: Attribute, spent: Names, is_first: bool
    ) -> Task[Account]:
        cover = partial(self._cover, spent=spent)
        if attribute.match is Match.RANGE:
            return (yield from sweep(self._facts, part, attribute, cover, self._width()))
        listing = self._facts.listing(part.query)
        account = Account(proved=False)

        def is_explained() -> bool:
            count = self._facts.limits.firm_count(listing) if part.above else None
            return len(part) + account.missing == count

        if attribute.match in KEYWORD_MATCHES:
            patience = math.inf if is_first else 200 + 2 * len(part) / self._facts.limits.page_size
            yield from self._boxes.search(
                part, attribute.name, lambda n: n > patience or is_explained()
            )
            return account

        def visit(term: str) -> Task[None]:
            child = part.where(attribute.name, term)
            result = yield from cover(child)
            is_guess = attribute.match is Match.PREFIX or term not in attribute.options
            if self._facts.listing(child.query).trouble is not Acceptance.REJECTED or not is_guess:
                account.add(result)

        fold, asked, before = self._facts.held.texts[attribute.name].fold, set(), -1
        # The records found may show values that were not known when the terms were drawn up.
        while len(asked) > before and not is_explained():
            before = len(asked)
            for term in terms(self._facts, part, attribute, is_only_way=is_first):
                if is_explained():
                    break
                if fold(term) not in asked:
                    asked.add(fold(term))
                    yield visit(term)
            yield JOIN
        return account


_RANKS = {Match.EQUAL: 0, Match.PREFIX: 0, Match.RANGE: 1, Match.CONTAINS: 2, Match.WORDS: 2}
