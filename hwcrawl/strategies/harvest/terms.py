"""The values and prefixes by which a part can be split, with the likeliest first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, product
from string import ascii_lowercase, digits

from hwcrawl.query import Attribute, Match
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.harvest.held import Part

MOST_GUESSES = 1500
"""Terms that no record of the part suggests, to be tried in search of a few missing records."""
ALPHABET = 150
"""The commonest characters seen, which are tried after every prefix."""


def terms(facts: Facts, part: Part, attribute: Attribute, is_only_way: bool) -> Iterator[str]:
    """Terms that the part's records suggest, and then guesses. Repeats are the caller's to drop."""
    if attribute.match is Match.PREFIX:
        seen, guesses = _prefixes(facts, part, attribute)
        # Those asked before come first, so that they are not asked again in another case.
        seen = [*map(str, facts.terms_asked(part.query, attribute.name)), *seen]
    else:
        seen, guesses = _values(facts, part, attribute)
    usable = (term for term in chain(seen, islice(guesses, None if is_only_way else MOST_GUESSES)))
    return (term for term in usable if len(term) >= attribute.min_length)


def _by_frequency(tally: Counter[str]) -> list[str]:
    return sorted(tally, key=lambda value: (-tally[value], value))


def _values(facts: Facts, part: Part, attribute: Attribute) -> tuple[list[str], Iterator[str]]:
    name = attribute.name
    column = facts.held.texts[name]
    seen = _by_frequency(column.tally(part.rows))
    if not attribute.options:
        return seen, iter(column.values)
    listed = [value for value in seen if not facts.filters.is_unlisted(name, value)]
    unlisted = [] if name in facts.filters.closed else seen
    return [*listed, *attribute.options], iter(unlisted)


def _prefixes(facts: Facts, part: Part, attribute: Attribute) -> tuple[list[str], Iterator[str]]:
    column = facts.held.texts[attribute.name]
    stem = str(part.query.get(attribute.name, ""))
    length = max(attribute.min_length, len(stem) + 1)
    tally: Counter[str] = Counter()
    for value, count in column.tally(part.rows).items():
        # Sites trim a query, so a prefix must not end in a space.
        stop = len(value) - len(value[length - 1 :].lstrip()) + 1
        if length <= stop <= len(value) and column.fold(value).startswith(column.fold(stem)):
            tally[stem + value[len(stem) : stop]] += count
    seen = _by_frequency(tally)
    letters = _by_frequency(column.alphabet)[:ALPHABET]
    folded = {letter.lower() for letter in letters}
    letters += [letter for letter in ascii_lowercase + digits if letter not in folded]
    if attribute.shown:
        letters += [letter.swapcase() for letter in letters if not column.ignores_case]
    letters = list({column.fold(letter): letter for letter in reversed(letters)}.values())[::-1]
    stems = chain(
        dict.fromkeys(prefix[:-1] for prefix in seen),
        (stem + "".join(more) for more in product(letters, repeat=length - len(stem) - 1)),
    )
    return seen, (
        s + letter for s in stems if s == s.lstrip() for letter in letters if letter.strip()
    )
