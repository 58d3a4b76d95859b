"""The prefixes by which to split a part, for a box that matches the beginning of a value."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, pairwise, product
from string import ascii_letters, ascii_lowercase, digits

from hwcrawl.query import Attribute
from hwcrawl.strategies.harvest.costs import LETTERS
from hwcrawl.strategies.harvest.filters import SORTED_STEPS
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.table import Part

_NAME = re.compile(r"(?=.*[^\W\d]{4})\D{4}")
"""A value that has four letters in a row, and no digit in its first four places."""
_SAMPLE = 50
"""Enough values to tell what most of them look like."""
FRUITLESS_GUESSES = 300
"""Guessing two letters stops after so many misses in a row. Longer guesses get more tries."""
ALPHABET = 150
"""How many of the commonest characters are tried after a prefix. Chinese would have thousands."""
MOSTLY_SORTED = 0.85
"""The share of rising steps in a sorted list. Sites differ on where spaces and accents belong."""


class PrefixTerms:
    def __init__(
        self,
        observed: Observations,
        part: Part,
        attribute: Attribute,
        on_giving_up: Callable[[], None],
    ) -> None:
        self._observed, self._part, self._attribute = observed, part, attribute
        self._name = attribute.name
        self._column = observed.records.texts[attribute.name]
        self._stem = str(part.query.get(attribute.name, ""))
        """The part's own prefix, which each term lengthens."""
        self._length = max(attribute.min_length, len(self._stem) + 1)
        self._on_giving_up = on_giving_up
        self._has_given_up = False

    def terms(self) -> tuple[Iterator[str], Iterator[str]]:
        """The prefixes that are known to be needed, and then guesses, likeliest first."""
        seen = self._seen()
        # Those asked before come first, so that they are not asked again in another case.
        asked = map(str, self._observed.terms_asked(self._part.query, self._name))
        return chain(asked, seen), self._guesses(seen)

    def is_unlikely(self, prefix: str) -> bool:
        """Whether a sorted listing has passed it, or it would be odd in a name and none has it."""
        folded = prefix.casefold()
        if folded < self._listed_up_to[: len(prefix)]:
            return True
        if prefix[-1] in ascii_letters or not self._holds_names:
            return False
        values = self._part.tally(self._name)
        return not any(value.casefold().startswith(folded) for value in values)

    def _seen(self) -> list[str]:
        """The prefixes of the records held, commonest first."""
        fold, stem, length = self._column.fold, self._stem, self._length
        tally: Counter[str] = Counter()
        for value, count in self._part.tally(self._name).items():
            # Sites trim a query, so a prefix must not end in a space.
            stop = len(value) - len(value[length - 1 :].lstrip()) + 1
            if length <= stop <= len(value) and fold(value).startswith(fold(stem)):
                tally[stem + value[len(stem) : stop]] += count
        return by_frequency(tally)

    def _guesses(self, seen: list[str]) -> Iterator[str]:
        needs_several_letters = not self._stem and self._length > 1
        if needs_several_letters and self._holds_names:
            return iter(()) if self._has_given_up else self._word_beginnings()
        characters = self._characters()
        every_guess = self._spelt_with(characters, seen)
        # Where names go on with letters, every guess in letters comes before any with a digit.
        if all(prefix[len(self._stem) :].isalpha() for prefix in seen[:20]):
            letters = list(filter(str.isalpha, characters))
            return chain(self._spelt_with(letters, seen), every_guess)
        return every_guess

    def _spelt_with(self, characters: list[str], seen: list[str]) -> Iterator[str]:
        """Every prefix of these characters, first those that end differently from one seen."""
        middles = product(characters, repeat=self._length - len(self._stem) - 1)
        starts = chain(
            dict.fromkeys(prefix[:-1] for prefix in seen),
            (self._stem + "".join(middle) for middle in middles),
        )
        for start in starts:
            if start == start.lstrip():
                yield from (start + last for last in characters if last.strip())

    def _word_beginnings(self) -> Iterator[str]:
        """The likeliest beginnings of a word, until too many in a row have found nothing."""
        spelling, held, misses = self._observed.spelling, len(self._part), 0
        usual_case = self._usual_case()
        tried: set[str] = set()
        for beginning in spelling.beginnings(self._length):
            if beginning not in tried:
                tried.add(beginning)
                yield beginning if self._column.ignores_case else usual_case(beginning)
                misses = 0 if len(self._part) > held else misses + 1
                held = len(self._part)
            patience = FRUITLESS_GUESSES * (self._length - 1) ** 2
            if misses >= (patience if spelling.is_informed else LETTERS**self._length):
                self._has_given_up = True
                self._on_giving_up()
                return

    def _usual_case(self) -> Callable[[str], str]:
        starts = [value[:2] for value in self._column.values[:_SAMPLE]]
        cases = str.lower, str.capitalize, str.upper
        return max(cases, key=lambda case: sum(start == case(start) for start in starts))

    def _characters(self) -> list[str]:
        """The characters seen, then the other letters and digits, in both cases if that matters."""
        column = self._column
        characters = by_frequency(column.alphabet)[:ALPHABET]
        folded = {character.lower() for character in characters}
        characters += [usual for usual in ascii_lowercase + digits if usual not in folded]
        if self._attribute.shown and not column.ignores_case:
            characters += [character.swapcase() for character in characters]
        distinct: dict[str, str] = {}
        for character in characters:
            distinct.setdefault(column.fold(character), character)
        return list(distinct.values())

    @property
    def _holds_names(self) -> bool:
        """Whether the values are words, which begin as other words do, and not codes."""
        sample = self._column.values[:_SAMPLE]
        return sum(bool(_NAME.match(value)) for value in sample) > len(sample) / 2

    @cached_property
    def _listed_up_to(self) -> str:
        """The last value in the part's own listing, if that is sorted by them."""
        column = self._column
        codes = column.codes(self._observed.listing(self._part.query).rows).tolist()
        values = [column.values[code].casefold() for code in codes if code >= 0]
        rises = [one < other for one, other in pairwise(values) if one != other]
        is_sorted = len(rises) >= SORTED_STEPS and sum(rises) > MOSTLY_SORTED * len(rises)
        return values[-1] if is_sorted else ""


def by_frequency(tally: Counter[str]) -> list[str]:
    return sorted(tally, key=lambda value: (-tally[value], value))
