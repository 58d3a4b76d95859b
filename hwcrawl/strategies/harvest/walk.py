"""One walk over the scope: read a query, and if that is not enough, split it and walk the parts.

A split by one attribute misses the records that have no value for it, or one that cannot be asked.
Where a count shows such a residue, or held records suggest one, the part is split again by another
attribute. That is cheap with counts, because a child whose count is already held costs one request.

The first round leaves out that search and every unlikely term, so that a budget buys the most.
The last few records that keywords find cost the most, so further rounds share that work out.

A walk asks only what has not been observed, and prefers the splits that earlier requests paid for.
So it can be started afresh at any time, which is how a run resumes and how a wrong assumption is
undone.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from hwcrawl.proof.facts import Gap, GapCause
from hwcrawl.query import Acceptance, Attribute, Match, Span
from hwcrawl.scheduler import JOIN
from hwcrawl.strategies.harvest.choice import Names, SplitChooser
from hwcrawl.strategies.harvest.keyset import read_by_keyset
from hwcrawl.strategies.harvest.keyword_searches import KEYWORD_MATCHES, KeywordCrawls, Patience
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.part_result import PartResult, add_residue, result_of
from hwcrawl.strategies.harvest.reading import Completeness, first_page, read
from hwcrawl.strategies.harvest.spot_checks import spot_check
from hwcrawl.strategies.harvest.sweep import sweep
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.harvest.term_split import FirstRound, TermSplit
from hwcrawl.strategies.planner import Task

SURVEY = 12
"""The most options to count to size a scope that cannot be asked whole: enough for months."""
SECOND_SPLIT = 20
"""The requests that checking a split by a second one is always worth. It may also cost one request
in so many of the whole harvest."""
KEYWORD_PATIENCE = 200
"""The requests, beyond two readings of a part, that keywords may spend on what a split missed.

Without a limit, one record that no word finds would cost every word of the vocabulary.
"""


class Walk:
    def __init__(
        self,
        observed: Observations,
        keywords: KeywordCrawls,
        has_spare_request: Callable[[], bool],
        may_split: bool,
    ) -> None:
        self.root = Part(observed.records, observed.scope)
        self.result: PartResult | None = None
        """Set when the walk has ended."""
        self.splits: list[str] = []
        """The attributes by which the whole scope was split."""
        self._observed, self._keywords, self._has_spare_request = (
            observed,
            keywords,
            has_spare_request,
        )
        self._may_split = may_split
        self._chooser = SplitChooser(observed)
        self._first_round = FirstRound()
        self._patience = Patience()
        self._was_split_twice = False

    def run(self) -> Task[None]:
        observed, root = self._observed, self.root
        observed.forget_cap_checks()
        result = yield from self._rounds()
        is_checked = result.is_whole or self._was_split_twice or observed.count(root)
        if self.splits and not is_checked:
            yield from self._spot_check_split()
        self.result = result

    def _rounds(self) -> Task[PartResult]:
        observed = self._observed
        if not observed.accepts(observed.scope):
            yield from self._survey()
        while True:
            known_values = observed.records.box_values
            result = yield from self._round()
            while (self._first_round.end() or self._patience.extend()) and not result.is_whole:
                result = yield from self._round()
            # A text box is split by the values seen, so new values call for another round.
            if result.is_whole or observed.records.box_values == known_values:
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
        accepted = (survey for survey in surveys if observed.accepts(survey[0]))
        queries = min(accepted, key=len, default=[])
        for query in queries:
            yield first_page(observed, query)
        yield JOIN
        totals = (observed.listing(query).total for query in queries)
        observed.note_size(sum(total.number for total in totals if total))

    def _spot_check_split(self) -> Task[None]:
        """Without a count, a few queries on other attributes show if the split missed records."""
        held = len(self.root)
        yield from spot_check(self._observed, self.root, other_than=self.splits)
        if len(self.root) > held:
            self._observed.note_incomplete(self.splits)

    def _cover(self, part: Part, used: Names) -> Task[PartResult]:
        """Get every match of `part`, without splitting it by the attributes in `used`."""
        observed = self._observed
        if observed.filters.accepts(part.query):
            can_halve = self._chooser.can_halve(part, used)
            completeness = yield from read(observed, part, halves=can_halve)
            is_scope_unsure = part is self.root and completeness is Completeness.UNSURE
            if is_scope_unsure and self._may_split:
                # Spot checks cannot use a range with one end, but stepping along it may show a cut.
                for bound in self._bounds(part, used)[:1]:
                    yield from read_by_keyset(observed, part, bound)
                    completeness = yield from read(observed, part)
            if not (self._may_split and self._needs_splitting(part, completeness)):
                return result_of(observed, part, completeness)
        result = yield from self._divide(part, used)
        observed.note_divided(part)
        if result and not self._should_search_on(result):
            return result
        # No split reaches the rest, so take what the part's own listing shows, up to the cap.
        completeness = Completeness.UNANSWERED
        if observed.accepts(part.query):
            completeness = yield from read(observed, part, to_the_cap=True)
        if result is None or completeness is Completeness.WHOLE:
            return result_of(observed, part, completeness)
        is_loss_unrecorded = observed.count(part) is None and not result.gaps
        if completeness is Completeness.PARTIAL and is_loss_unrecorded:
            result.gaps.append(Gap(part.query, GapCause.CUT))
        return add_residue(observed, part, result)

    def _should_search_on(self, result: PartResult) -> bool:
        """Whether to look now for records that a split missed. A first round puts that off."""
        return result.missed_some and not self._first_round.put_off()

    def _needs_splitting(self, part: Part, completeness: Completeness) -> bool:
        """A query that got no reply is split too, but its own parts are not if they get none."""
        if completeness is not Completeness.UNANSWERED or part.above is None:
            return completeness in (Completeness.PARTIAL, Completeness.UNANSWERED)
        has_failed = self._observed.listing(part.query).trouble is Acceptance.FAILED
        return has_failed and self._observed.listing(part.above.query).pages > 0

    def _divide(self, part: Part, used: Names) -> Task[PartResult | None]:
        """Split by one attribute after another while records may remain. None if none can."""
        first: PartResult | None = None
        worth = math.inf
        """The most requests for the next split. Finite once it is only a check of the first."""
        while attribute := self._next_split(part, used, worth):
            held, is_check = len(part), worth < math.inf
            result = yield from self._split(part, attribute, used, is_first=first is None)
            first, used = first or result, used | {attribute.name}
            if part is self.root:
                self.splits.append(attribute.name)
            if (count := self._observed.count(part)) is not None:
                if len(part) > count:
                    self._observed.limits.note_exceeded(count)
                if len(part) == count:
                    return PartResult(is_whole=True)
                first.is_whole = first.is_whole_partition = False
                first.missed_some = len(part) + first.missing < count
            elif result.is_whole:
                return result
            elif is_check and len(part) == held:
                self._was_split_twice, first.missed_some = True, False
            else:
                first.missed_some = result.missed_some or self._chooser.may_miss_records(
                    part, attribute
                )
                needs_check = not first.missed_some and not is_check
                if needs_check and (worth := self._second_split_worth(part)):
                    if self._first_round.put_off():
                        break
                    continue
            # Another split would have to list the same records again before it found any new.
            is_unfinished = (part.query, attribute.name) in self._patience.waiting
            if is_unfinished or not self._should_search_on(first):
                break
        return first

    def _next_split(self, part: Part, used: Names, worth: float) -> Attribute | None:
        """A one-ended range comes first if it sorts, as it then wastes no page, and else last."""
        bounds = self._bounds(part, used) if worth == math.inf else []
        sorting = next((attribute for attribute in bounds if attribute.sorts), None)
        if self._patience.waiting:  # Even slow keywords find more than such boxes do.
            used |= self._chooser.fruitless_boxes()
        return sorting or self._chooser.choose(part, used, worth) or next(iter(bounds), None)

    def _bounds(self, part: Part, used: Names) -> list[Attribute]:
        """The ranges that take one end only, and that could be added to the part's query."""
        interface = self._observed.interface
        return [
            attribute
            for attribute in interface.attributes
            if attribute.lone_end
            and attribute.name not in used
            and interface.accepts(part.query.where(attribute.name, Span()))
        ]

    def _second_split_worth(self, part: Part) -> float:
        """The queries that a second split is worth, to see if the first missed anything."""
        limits = self._observed.limits
        pages = len(part) / limits.page_size
        is_cheap = limits.has_counts or pages < SECOND_SPLIT
        return SECOND_SPLIT + pages / SECOND_SPLIT if part is self.root and is_cheap else 0

    def _split(
        self, part: Part, attribute: Attribute, used: Names, is_first: bool
    ) -> Task[PartResult]:
        observed = self._observed

        def cover(child: Part, also_used: Names = frozenset()) -> Task[PartResult]:
            return self._cover(child, used | also_used)

        if attribute.lone_end:
            return (yield from read_by_keyset(observed, part, attribute))
        if attribute.match is Match.RANGE:
            return (yield from sweep(observed, part, attribute, cover, self._has_spare_request))
        if attribute.match not in KEYWORD_MATCHES:
            split = TermSplit(observed, part, attribute, cover, self._first_round)
            return (yield from split.run(is_only_way=is_first))
        two_readings = 2 * len(part) / observed.limits.page_size
        most = math.inf if is_first else KEYWORD_PATIENCE + two_readings
        yield from self._keywords.search(part, attribute.name, most, self._patience)
        return PartResult()
