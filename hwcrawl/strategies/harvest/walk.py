"""One walk over the scope: read a query, and if that is not enough, split it and walk the parts.

A split by one attribute misses the records that have no value for it, or one that cannot be asked.
Where a count shows such a residue, or held records suggest one, the part is split again by another
attribute. That is cheap with counts, because a child whose count is already held costs one request.

The first round leaves out that search and every unlikely term, so that a budget buys the most.

A walk asks only what has not been observed, and prefers the splits that earlier requests paid for.
So it can be started afresh at any time, which is how a run resumes and how a wrong belief is
undone.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from hwcrawl.proof.facts import Gap, GapCause
from hwcrawl.query import Acceptance, Attribute, Match, Span
from hwcrawl.scheduler import JOIN
from hwcrawl.strategies.harvest.choice import Chooser, Names
from hwcrawl.strategies.harvest.keyset import read_by_keyset
from hwcrawl.strategies.harvest.keyword_searches import KEYWORD_MATCHES, Boxes
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.part_result import PartResult, add_residue, result_of
from hwcrawl.strategies.harvest.reading import Completeness, first_page, read
from hwcrawl.strategies.harvest.spot_checks import spot_check
from hwcrawl.strategies.harvest.sweep import sweep
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.harvest.tree import Branching, FirstRound
from hwcrawl.strategies.planner import Task

SURVEY = 12
"""The most options to count in order to size a scope that cannot be asked whole."""
SECOND_SPLIT = 20
"""The requests that a second split of an uncounted scope is always worth."""
KEYWORD_PATIENCE = 200
"""The requests, beyond two readings of a part, that keywords may spend on its residue."""


class Walk:
    def __init__(
        self,
        observed: Observations,
        boxes: Boxes,
        has_spare_request: Callable[[], bool],
        may_split: bool,
    ) -> None:
        self.root = Part(observed.records, observed.scope)
        self.result: PartResult | None = None
        """Set when the walk has ended."""
        self.splits: list[str] = []
        """The attributes by which the whole scope was split."""
        self._observed, self._boxes, self._has_spare_request = observed, boxes, has_spare_request
        self._may_split = may_split
        self._chooser = Chooser(observed)
        self._first_round = FirstRound()
        self._was_split_twice = False

    def run(self) -> Task[None]:
        observed, root = self._observed, self.root
        observed.cap_checks.clear()
        result = yield from self._rounds()
        is_unchecked = not (result.is_whole or self._was_split_twice or observed.count(root))
        if self.splits and is_unchecked:
            yield from self._look_for_leaks()
        self.result = result

    def _rounds(self) -> Task[PartResult]:
        observed = self._observed
        if not observed.accepts(observed.scope):
            yield from self._survey()
        result, values = PartResult(), -1
        # A text box is split by the values seen, so new values call for another round.
        while not result.is_whole and values < (values := observed.records.box_values):
            result = yield from self._round()
            self._first_round.is_on = False
            if self._first_round.has_put_off and not result.is_whole:
                self._first_round.has_put_off = False
                result = yield from self._round()
        return result

    def _round(self) -> Task[PartResult]:
        self.splits, self._was_split_twice = [], False
        return (yield from self._cover(self.root, frozenset()))

    def _survey(self) -> Task[None]:
        """Count the options of a small select, so that the costs have something to go on."""
        observed, scope = self._observed, self.root.query
        surveys = [
            [scope.where(attribute.name, option) for option in attribute.offered(scope)]
            for attribute in self._chooser.candidates(self.root, frozenset())
            if 0 < len(attribute.offered(scope)) <= SURVEY
        ]
        queries = min((each for each in surveys if observed.accepts(each[0])), key=len, default=[])
        for query in queries:
            yield first_page(observed, query)
        yield JOIN
        observed.note_size(
            sum(total.number for q in queries if (total := observed.listing(q).total))
        )

    def _look_for_leaks(self) -> Task[None]:
        """With no count to tell, a few slices by other attributes show if the split missed any."""
        held = len(self.root)
        yield from spot_check(self._observed, self.root, other_than=self.splits)
        if len(self.root) > held:
            self._observed.leaky.update(self.splits)

    def _cover(self, part: Part, spent: Names) -> Task[PartResult]:
        """Get every match of `part`, without splitting it by the attributes in `spent`."""
        observed = self._observed
        if observed.filters.accepts(part.query):
            completeness = yield from read(
                observed, part, halves=self._chooser.can_halve(part, spent)
            )
            if completeness is Completeness.UNSURE and part is self.root and self._may_split:
                # Spot checks cannot use a range with one end, but stepping along it may show a cut.
                for bound in self._bounds(part, spent)[:1]:
                    yield from read_by_keyset(observed, part, bound)
                    completeness = yield from read(observed, part)
            if not (self._may_split and self._needs_splitting(part, completeness)):
                return result_of(observed, part, completeness)
        result = yield from self._divide(part, spent)
        observed.note_divided(part)
        if result and (not result.leaks or self._first_round.puts_off()):
            return result
        completeness = Completeness.UNANSWERED
        if observed.accepts(part.query):
            completeness = yield from read(observed, part, to_the_cap=True)
        if result is None or completeness is Completeness.WHOLE:
            return result_of(observed, part, completeness)
        if (
            completeness is Completeness.PARTIAL
            and observed.count(part) is None
            and not result.gaps
        ):
            result.gaps.append(Gap(part.query, GapCause.CUT))
        return add_residue(observed, part, result)

    def _needs_splitting(self, part: Part, completeness: Completeness) -> bool:
        """A query that got no reply is split too, but its own parts are not if they get none."""
        if completeness is not Completeness.UNANSWERED or part.above is None:
            return completeness in (Completeness.PARTIAL, Completeness.UNANSWERED)
        has_failed = self._observed.listing(part.query).trouble is Acceptance.FAILED
        return has_failed and self._observed.listing(part.above.query).pages > 0

    def _divide(self, part: Part, spent: Names) -> Task[PartResult | None]:
        """Split by one attribute after another while records may remain. None if none can."""
        first: PartResult | None = None
        worth = math.inf
        while attribute := self._next_split(part, spent, worth):
            held = len(part)
            result = yield from self._split(part, attribute, spent, is_first=first is None)
            first, spent = first or result, spent | {attribute.name}
            if part is self.root:
                self.splits.append(attribute.name)
            if (count := self._observed.count(part)) is not None:
                if len(part) > count:
                    self._observed.limits.doubt(count)
                if len(part) == count:
                    return PartResult(is_whole=True)
                first.is_whole = first.is_whole_partition = False
                first.leaks = len(part) + first.missing < count
            elif result.is_whole:
                return result
            elif worth < math.inf and len(part) == held:
                self._was_split_twice, first.leaks = True, False
            else:
                first.leaks = result.leaks or self._chooser.leaks(part, attribute)
                if (
                    not first.leaks
                    and worth == math.inf
                    and (worth := self._second_split_worth(part))
                ):
                    if self._first_round.puts_off():
                        break
                    continue
            if not first.leaks or self._first_round.puts_off():
                break
        return first

    def _next_split(self, part: Part, spent: Names, worth: float) -> Attribute | None:
        """A lone bound that sorts wastes no page. One that does not is the last resort."""
        bounds = self._bounds(part, spent) if worth == math.inf else []
        sorting = next((attribute for attribute in bounds if attribute.sorts), None)
        return sorting or self._chooser.choose(part, spent, worth) or next(iter(bounds), None)

    def _bounds(self, part: Part, spent: Names) -> list[Attribute]:
        interface = self._observed.interface
        return [
            attribute
            for attribute in interface.attributes
            if attribute.lone_end
            and attribute.name not in spent
            and interface.accepts(part.query.where(attribute.name, Span()))
        ]

    def _second_split_worth(self, part: Part) -> float:
        """The queries that a second split is worth, to see if the first missed anything."""
        limits = self._observed.limits
        pages = len(part) / limits.page_size
        is_cheap = limits.has_counts or pages < SECOND_SPLIT
        return SECOND_SPLIT + pages / SECOND_SPLIT if part is self.root and is_cheap else 0

    def _split(
        self, part: Part, attribute: Attribute, spent: Names, is_first: bool
    ) -> Task[PartResult]:
        observed = self._observed

        def cover(child: Part, also_spent: Names = frozenset()) -> Task[PartResult]:
            return self._cover(child, spent | also_spent)

        if attribute.lone_end:
            return (yield from read_by_keyset(observed, part, attribute))
        if attribute.match is Match.RANGE:
            return (yield from sweep(observed, part, attribute, cover, self._has_spare_request))
        if attribute.match not in KEYWORD_MATCHES:
            return (
                yield from Branching(observed, part, attribute, cover, self._first_round).run(
                    is_first
                )
            )
        most = (
            math.inf if is_first else KEYWORD_PATIENCE + 2 * len(part) / observed.limits.page_size
        )
        yield from self._boxes.search(part, attribute.name, most)
        return PartResult()
