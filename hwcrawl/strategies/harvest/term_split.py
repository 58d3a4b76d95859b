"""Splits a part by the values of a select or a text box, or by longer prefixes.

Terms are taken with the likeliest first, and no further once the part's count is held. A value that
is rare all over is asked with fewer predicates, as widely as should fit on one page, and then
needs no asking in any other part.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from hwcrawl.proof.facts import Gap, GapCause
from hwcrawl.query import Acceptance, Attribute, Match, Query
from hwcrawl.scheduler import JOIN
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.part_result import Cover, PartResult
from hwcrawl.strategies.harvest.prefixes import PrefixTerms, by_frequency
from hwcrawl.strategies.harvest.reading import Completeness, first_page, is_whole, read
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.planner import Task

MOST_GUESSES = 1500
"""The most terms that no record of the part suggests, to try in search of a few missing records.

It is enough for every pair of letters and digits.
"""
WIDE_FILL = 0.9
"""How much of a page a wider query may be expected to fill. Tuned."""
SAMPLE, LONG_LIST = 50, 30
"""Once so many records of a part are held, an option of a long list that none has is unlikely."""
PRIOR = 0.5
"""The records that each value is credited with before any is seen (Jeffreys' prior)."""


class FirstRound:
    """A first round asks only what is likely to bring records, in case the budget runs out."""

    def __init__(self) -> None:
        self.is_on = True
        self._has_put_off = False

    def put_off(self) -> bool:
        """Leave some work to the second round. Returns False if this is no longer the first."""
        self._has_put_off |= self.is_on
        return self.is_on

    def end(self) -> bool:
        """Returns whether work was put off until now."""
        has_work_left = self.is_on and self._has_put_off
        self.is_on = False
        return has_work_left


class TermSplit:
    def __init__(
        self,
        observed: Observations,
        part: Part,
        attribute: Attribute,
        cover: Cover,
        first_round: FirstRound,
    ) -> None:
        self._first_round = first_round
        self._observed, self._part, self._attribute, self._cover = observed, part, attribute, cover
        self._name = attribute.name
        self._column = observed.records.texts[attribute.name]
        self._result = PartResult(attribute.exhaustive, is_whole_partition=attribute.exhaustive)
        self._prefixes = PrefixTerms(observed, part, attribute, self._give_up_guessing)
        is_shown_value = attribute.match is Match.EQUAL and attribute.shown
        can_widen = is_shown_value and not attribute.parents and not attribute.exhaustive
        self._wider = list(part.ancestors()) if can_widen else []
        """The parts above, nearest first, in which a value may be asked instead."""

    def run(self, is_only_way: bool) -> Task[PartResult]:
        """`is_only_way` says that no other split came before, so that guesses are not limited."""
        if self._observed.filters.is_untested(self._name):
            # Two siblings tell if the site ignores the attribute, before work is done under one.
            first_terms = dict.fromkeys(islice(self._terms(is_only_way), 50))
            for term in islice(first_terms, 2):
                yield from first_page(self._observed, self._query(self._part, term))
        asked: set[str] = set()
        # The records found may show values that were not known when the terms were drawn up.
        while not self._is_explained:
            asked_before = len(asked)
            yield from self._visit_new_terms(asked, is_only_way)
            if len(asked) == asked_before:
                break
        return self._result

    def _visit_new_terms(self, asked: set[str], is_only_way: bool) -> Task[None]:
        for term in self._terms(is_only_way):
            if self._column.fold(term) in asked:
                continue
            if self._first_round.is_on and self._is_unlikely(term):
                self._first_round.put_off()
                continue
            asked.add(self._column.fold(term))
            if not any(self._is_read(above, term) for above in self._wider):
                yield self._visit(term)
                if self._is_explained:
                    break
        yield JOIN

    def _query(self, part: Part, term: str) -> Query:
        return part.query.where(self._name, term)

    @property
    def _is_explained(self) -> bool:
        return self._observed.is_explained(self._part, self._result.missing)

    def _give_up_guessing(self) -> None:
        self._result.missed_some = True
        self._result.gaps.append(Gap(self._part.query, GapCause.UNTRIED_PREFIXES))

    def _is_unlikely(self, term: str) -> bool:
        """Whether `term` will probably match nothing new, and so can wait."""
        part, name = self._part, self._name
        is_due = part.above is None or self._attribute.exhaustive
        if is_due or self._observed.known(self._query(part, term)) is not None:
            return False
        if self._attribute.match is Match.PREFIX:
            return self._prefixes.is_unlikely(term)
        is_sampled = self._observed.count(part) is None and len(part) > SAMPLE
        is_long = len(self._attribute.options) > LONG_LIST
        return is_sampled and is_long and term not in part.tally(name)

    def _is_read(self, above: Part, term: str) -> bool:
        listing = self._observed.known(self._query(above, term))
        return listing is not None and is_whole(self._observed, listing)

    def _visit(self, term: str) -> Task[None]:
        observed = self._observed
        if (wider := self._widest(term)) is not None:
            reading = yield from read(observed, wider.where(self._name, term))
            if reading is Completeness.WHOLE:
                return
        child = self._part.where(self._name, term)
        result = yield from self._cover(child)
        if child.has_adopted and self._attribute.match is Match.EQUAL:
            # Records may have several values, and then two gaps can count the same one.
            result.missing = 0
        # A value that the form does not list was only a guess, so its refusal hides nothing.
        is_refused = observed.listing(child.query).trouble is Acceptance.REJECTED
        if not is_refused or term in self._attribute.options:
            self._result.add(result)

    def _widest(self, term: str) -> Part | None:
        """The widest part above this one whose matches for `term` should be few."""
        observed = self._observed
        few = WIDE_FILL * min(observed.limits.room, observed.limits.page_size)
        values = len(self._attribute.options) or len(self._column.values)
        if observed.known(self._query(self._part, term)) is not None:
            return None
        for above in reversed(self._wider):
            share = (above.tally(self._name)[term] + PRIOR) / (len(above) + PRIOR * values)
            query = self._query(above, term)
            should_fit = share * observed.size(above) < few
            has_overflowed = observed.limits.overflows(observed.listing(query))
            if should_fit and not has_overflowed and observed.accepts(query):
                return above
        return None

    def _terms(self, is_only_way: bool) -> Iterator[str]:
        """Terms that the records suggest, and then guesses. Some come more than once."""
        is_prefix = self._attribute.match is Match.PREFIX
        seen, guesses = self._prefixes.terms() if is_prefix else self._values()
        terms = chain(seen, islice(guesses, None if is_only_way else MOST_GUESSES))
        return (term for term in terms if len(term) >= self._attribute.min_length)

    def _values(self) -> tuple[Iterator[str], Iterator[str]]:
        """The values that must be asked, commonest first, and those that are only guesses."""
        name, options, filters = self._name, self._attribute.options, self._observed.filters
        here = by_frequency(self._part.tally(name))
        nearby = chain.from_iterable(by_frequency(above.tally(name)) for above in self._wider)
        if self._attribute.exhaustive:
            return iter(options), iter(())
        if not options:
            return iter(here), nearby
        if self._attribute.parents:
            offered = self._attribute.offered(self._part.query)
            return chain((value for value in here if value in offered), offered), iter(())
        listed = (value for value in chain(here, nearby) if not filters.is_unlisted(name, value))
        return chain(listed, options), iter([] if name in filters.closed else here)
