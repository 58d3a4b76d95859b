"""Splits a part by the values of a select or a text box, or by longer prefixes.

Terms are taken with the likeliest first, and no further once the part's count is held. A value that
is rare all over is asked with fewer predicates, as widely as should fit on one page, and then
needs no asking in any other part.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, pairwise, product
from string import ascii_letters, ascii_lowercase, digits

from hwcrawl.proof.facts import Gap, GapCause
from hwcrawl.query import Acceptance, Attribute, Match, Query
from hwcrawl.scheduler import JOIN
from hwcrawl.strategies.harvest.costs import LETTERS
from hwcrawl.strategies.harvest.filters import SORTED_STEPS
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.part_result import Cover, PartResult
from hwcrawl.strategies.harvest.reading import Completeness, first_page, is_whole, read
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.planner import Task

MOST_GUESSES = 1500
"""Terms that no record of the part suggests, to be tried in search of a few missing records."""
_NAME = re.compile(r"(?=.*[^\W\d]{4})\D{4}")
FRUITLESS_GUESSES = 300
"""For two letters. Longer beginnings hit more rarely, and get more."""
ALPHABET = 150
"""The commonest characters seen, which are tried after every prefix."""
WIDE_FILL = 0.9
"""How much of a page a wider query may be expected to fill."""
SAMPLE, LONG_LIST = 50, 30
"""Once so many records of a part are held, an option of a long list that none has is unlikely."""
PRIOR = 0.5
"""The records that each value is credited with before any is seen."""


@dataclass(slots=True)
class FirstRound:
    """A first round asks only what is likely to bring records, in case the budget runs out."""

    is_on: bool = True
    has_put_off: bool = False

    def puts_off(self) -> bool:
        self.has_put_off |= self.is_on
        return self.is_on


class Branching:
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
        self._has_given_up = False
        is_widened = attribute.match is Match.EQUAL and attribute.shown and not attribute.parents
        is_widened &= not attribute.exhaustive
        self._wider = list(part.ancestors()) if is_widened else []

    def run(self, is_only_way: bool) -> Task[PartResult]:
        if self._observed.filters.is_untested(self._name):
            # Two siblings tell if the site ignores the attribute, before work is done under one.
            for term in islice(dict.fromkeys(islice(self._terms(is_only_way), 50)), 2):
                yield from first_page(self._observed, self._query(self._part, term))
        asked: set[str] = set()
        before = -1
        # The records found may show values that were not known when the terms were drawn up.
        while before < (before := len(asked)) and not self._is_explained:
            for term in self._terms(is_only_way):
                if self._column.fold(term) not in asked:
                    if (
                        self._first_round.is_on
                        and self._is_long_shot(term)
                        and self._first_round.puts_off()
                    ):
                        continue
                    asked.add(self._column.fold(term))
                    if not any(self._is_read(above, term) for above in self._wider):
                        yield self._visit(term)
                        if self._is_explained:
                            break
            yield JOIN
        return self._result

    def _query(self, part: Part, term: str) -> Query:
        return part.query.where(self._name, term)

    @property
    def _is_explained(self) -> bool:
        return self._observed.is_explained(self._part, self._result.missing)

    def _is_long_shot(self, term: str) -> bool:
        part, name = self._part, self._name
        is_due = part.above is None or self._attribute.exhaustive
        if is_due or self._observed.known(self._query(part, term)) is not None:
            return False
        if self._attribute.match is not Match.PREFIX:
            is_sampled = self._observed.count(part) is None and len(part) > SAMPLE
            is_long = len(self._attribute.options) > LONG_LIST
            return is_sampled and is_long and term not in part.tally(name)
        if term.casefold() < self._listed_up_to[: len(term)]:
            return True
        is_usual = term[-1] in ascii_letters or not self._holds_names
        return not is_usual and not any(
            v.casefold().startswith(term.casefold()) for v in part.tally(name)
        )

    @cached_property
    def _listed_up_to(self) -> str:
        """The last value in the part's own listing, if that is sorted by them."""
        column = self._column
        codes = column.codes(self._observed.listing(self._part.query).rows).tolist()
        values = [column.values[code].casefold() for code in codes if code >= 0]
        steps = [one < other for one, other in pairwise(values) if one != other]
        # Sites differ on where spaces and accents belong.
        is_sorted = len(steps) >= SORTED_STEPS and sum(steps) > 0.85 * len(steps)
        return values[-1] if is_sorted else ""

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
            fits = share * observed.size(above) < few and not observed.limits.overflows(
                observed.listing(query)
            )
            if fits and observed.accepts(query):
                return above
        return None

    def _terms(self, is_only_way: bool) -> Iterator[str]:
        """Terms that the records suggest, and then guesses. Some come more than once."""
        is_prefix = self._attribute.match is Match.PREFIX
        seen, guesses = self._prefixes() if is_prefix else self._values()
        terms = chain(seen, islice(guesses, None if is_only_way else MOST_GUESSES))
        return (term for term in terms if len(term) >= self._attribute.min_length)

    def _values(self) -> tuple[Iterator[str], Iterator[str]]:
        name, options, filters = self._name, self._attribute.options, self._observed.filters
        here = _by_frequency(self._part.tally(name))
        nearby = chain.from_iterable(_by_frequency(above.tally(name)) for above in self._wider)
        if self._attribute.exhaustive:
            return iter(options), iter(())
        if not options:
            return iter(here), nearby
        if self._attribute.parents:
            offered = self._attribute.offered(self._part.query)
            return chain((value for value in here if value in offered), offered), iter(())
        listed = (value for value in chain(here, nearby) if not filters.is_unlisted(name, value))
        return chain(listed, options), iter([] if name in filters.closed else here)

    def _prefixes(self) -> tuple[Iterator[str], Iterator[str]]:
        fold, stem = self._column.fold, str(self._part.query.get(self._name, ""))
        length = max(self._attribute.min_length, len(stem) + 1)
        tally: Counter[str] = Counter()
        for value, count in self._part.tally(self._name).items():
            # Sites trim a query, so a prefix must not end in a space.
            stop = len(value) - len(value[length - 1 :].lstrip()) + 1
            if length <= stop <= len(value) and fold(value).startswith(fold(stem)):
                tally[stem + value[len(stem) : stop]] += count
        seen, letters = _by_frequency(tally), self._letters()

        def spelt_with(letters: list[str]) -> Iterator[str]:
            stems = chain(
                dict.fromkeys(prefix[:-1] for prefix in seen),
                (stem + "".join(more) for more in product(letters, repeat=length - len(stem) - 1)),
            )
            return (s + end for s in stems if s == s.lstrip() for end in letters if end.strip())

        # Where names start with letters, every guess in letters goes before any with a digit.
        is_wordy = all(prefix[len(stem) :].isalpha() for prefix in seen[:20])
        likely = [letter for letter in letters if letter.isalpha() or not is_wordy]
        guesses: Iterator[str] = chain(spelt_with(likely), spelt_with(letters) if is_wordy else ())
        if not stem and length > 1 and self._holds_names:
            guesses = iter(()) if self._has_given_up else self._beginnings(length)
        # Those asked before come first, so that they are not asked again in another case.
        asked = map(str, self._observed.terms_asked(self._part.query, self._name))
        return chain(asked, seen), guesses

    @property
    def _holds_names(self) -> bool:
        """Whether the values are words, which begin as other words do, and not codes."""
        some = self._column.values[:50]
        return 2 * sum(bool(_NAME.match(value)) for value in some) > len(some)

    def _beginnings(self, length: int) -> Iterator[str]:
        """The likeliest beginnings of a word, until so many in a row have found nothing."""
        column, held, fruitless = self._column, len(self._part), 0
        tried: set[str] = set()
        cases = str.lower, str.capitalize, str.upper
        usual = max(cases, key=lambda case: sum(v[:2] == case(v[:2]) for v in column.values[:50]))
        for beginning in self._observed.spelling.beginnings(length):
            if beginning not in tried:
                tried.add(beginning)
                yield beginning if column.ignores_case else usual(beginning)
                fruitless = 0 if held < (held := len(self._part)) else fruitless + 1
            few = FRUITLESS_GUESSES * (length - 1) ** 2
            if fruitless >= (few if self._observed.spelling.is_informed else LETTERS**length):
                self._has_given_up = True
                self._result.leaks = True
                self._result.gaps.append(Gap(self._part.query, GapCause.UNTRIED_PREFIXES))
                return

    def _letters(self) -> list[str]:
        """The characters seen, then the other letters and digits, in both cases if that matters."""
        column = self._column
        letters = _by_frequency(column.alphabet)[:ALPHABET]
        folded = {letter.lower() for letter in letters}
        letters += [letter for letter in ascii_lowercase + digits if letter not in folded]
        if self._attribute.shown and not column.ignores_case:
            letters += [letter.swapcase() for letter in letters]
        distinct: dict[str, str] = {}
        for letter in letters:
            distinct.setdefault(column.fold(letter), letter)
        return list(distinct.values())


def _by_frequency(tally: Counter[str]) -> list[str]:
    return sorted(tally, key=lambda value: (-tally[value], value))
