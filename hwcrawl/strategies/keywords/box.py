"""What can be typed into one text box: a text's keys, and the query that asks for some keys.

A *key* is a word, a word's beginning followed by `*`, or, for a box that matches substrings, a
few characters. Treating all three alike lets one planner serve every kind of box.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from hwcrawl.query import Attribute, Match, Query, Record, Words
from hwcrawl.text import grams, words

STAR = "*"
_LONGEST_WORD = 30
"""Longer runs of letters are hashes and addresses, which find only the record that shows them."""
_PART_LENGTHS = 3
"""How many lengths of prefix or substring are keys, from the shortest that the box takes."""


@dataclass(frozen=True, slots=True)
class Box:
    attribute: Attribute
    scope: Query

    @property
    def shortest(self) -> int:
        return max(1, self.attribute.min_length)

    def text_of(self, record: Record) -> str:
        """The part of a record that this box is known to search."""
        value = record.values.get(self.attribute.name)
        return value if isinstance(value, str) else record.text

    def keys(self, text: str) -> list[str]:
        """The distinct keys that would find `text`."""
        shortest = self.shortest
        lengths = range(shortest, shortest + _PART_LENGTHS)
        if self.attribute.match is Match.CONTAINS:
            whole = dict.fromkeys(words(text, gram=lengths[-1]))
            parts = [part for length in lengths for word in whole for part in grams(word, length)]
        else:
            whole = dict.fromkeys(words(text, gram=max(2, shortest)))
            parts = [
                word[:length] + STAR
                for length in (lengths if self.attribute.has_prefix else ())
                for word in whole
                if len(word) >= length
            ]
        usable = [word for word in whole if shortest <= len(word) <= _LONGEST_WORD]
        return list(dict.fromkeys(parts + usable))

    def wider_keys(self, key: str) -> list[str]:
        """The keys that find all that this one does: its parts, or its beginnings."""
        bare = key.removesuffix(STAR)
        if self.attribute.match is Match.CONTAINS:
            return [part for length in range(1, len(bare)) for part in grams(bare, length)]
        return [bare[:length] + STAR for length in range(1, len(bare) + (key == bare))]

    def query(self, keys: Sequence[str]) -> Query:
        """The query for records with any of `keys`, which are all prefixes or all not."""
        if self.attribute.match is Match.CONTAINS:
            return self.scope.where(self.attribute.name, keys[0])
        bare = tuple(key.removesuffix(STAR) for key in keys)
        term = Words(bare, any_of=len(keys) > 1, prefix=keys[0].endswith(STAR))
        return self.scope.where(self.attribute.name, term)

    def keys_in(self, query: Query) -> tuple[str, ...]:
        """The inverse of `query`; empty for a query of any other shape."""
        name = self.attribute.name
        if query.without(name) == self.scope:
            match query.get(name):
                case str(part):
                    return (part.lower(),)
                case Words(given, any_of, prefix) if any_of or len(given) == 1:
                    return tuple(word.lower() + STAR * prefix for word in given)
        return ()

    def in_scope(self, query: Query) -> bool:
        return self.scope.items() <= query.items()
