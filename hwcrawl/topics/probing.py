"""Counts a probe's matches at a site, where a probe of several words means all of them.

Sites say "all of them" in different ways, and some cannot. A spelling is trusted once two words of
a known record find something, and no longer do when a nonsense word joins them. If no spelling
passes, each word's results are listed and the lists are intersected.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from hwcrawl.query import Acceptance, Ask, Attribute, Match, Query, Record, Words
from hwcrawl.strategies.planner import Steps, read_all
from hwcrawl.text import words
from hwcrawl.topics.hierarchy import Probe

SAMPLED = 4
"""How many of each probe's top documents go into the content summaries."""
_PAIRS_TRIED = 3
"""A pair may find nothing because one word is not indexed, so a few are tried."""
_NONSENSE = "ewrwdwewdwddasd"

Spelling = Callable[[Sequence[str]], str]
_SPELLINGS: tuple[Spelling, ...] = (
    " ".join,
    " AND ".join,
    lambda probe: " ".join(f"+{word}" for word in probe),
    " & ".join,
)


@dataclass(frozen=True, slots=True)
class Probed:
    """What one probe found. `matches` is None if the site did not run it."""

    matches: int | None
    top: tuple[Record, ...] = ()


@dataclass(slots=True)
class KeywordProber:
    box: Attribute
    all_of: Spelling | None = " ".join

    def learn_all_of(self, shown: Iterable[str]) -> Steps[None]:
        """Find out how to say AND, from the text of results that the site has listed."""
        pairs = list(islice(_pairs(shown), _PAIRS_TRIED))
        for spelling in _SPELLINGS:
            for pair in pairs:
                if not (yield Ask(self._query(spelling(pair)))).records:
                    continue
                if not (yield Ask(self._query(spelling([*pair, _NONSENSE])))).records:
                    self.all_of = spelling
                    return
                break
        self.all_of = None

    def send(self, probe: Probe) -> Steps[Probed]:
        if len(probe) == 1:
            return self._count(self._query(probe[0]))
        if self.all_of:
            return self._count(self._query(self.all_of(probe)))
        return self._intersect(probe)

    def _query(self, text: str) -> Query:
        is_words = self.box.match is Match.WORDS
        return Query({self.box.name: Words(tuple(text.split())) if is_words else text})

    def _count(self, query: Query) -> Steps[Probed]:
        """The site's own count, or else the number of results over all pages."""
        first = yield Ask(query)
        if first.acceptance is not Acceptance.ACCEPTED:
            return Probed(None)
        if first.total:
            top = tuple({record.id: record for record in first.records}.values())
            return Probed(first.total.number, top[:SAMPLED])
        records = yield from read_all(query)
        return Probed(len(records), tuple(records[:SAMPLED]))

    def _intersect(self, probe: Probe) -> Steps[Probed]:
        common: list[Record] | None = None
        for query in map(self._query, probe):
            if (yield Ask(query)).acceptance is not Acceptance.ACCEPTED:
                return Probed(None)
            listed = yield from read_all(query)
            ids = {record.id for record in listed}
            common = listed if common is None else [kept for kept in common if kept.id in ids]
            if not common:
                return Probed(0)
        assert common
        return Probed(len(common), tuple(common[:SAMPLED]))


def _pairs(shown: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Two words of each record, out of their order so that they are not a phrase.

    The rarest are taken, since a word that every result shows may not be part of any document.
    """
    texts = [list(dict.fromkeys(words(text))) for text in dict.fromkeys(shown)]
    frequency = Counter(word for text in texts for word in text)

    def is_usable(word: str) -> bool:
        is_long_enough = len(word) > 3 or not word.isascii()
        is_in_every_result = frequency[word] == len(texts) > 1
        return word.isalpha() and is_long_enough and not is_in_every_result

    for text in texts:
        rarest = sorted(filter(is_usable, text), key=frequency.__getitem__)[:2]
        if len(rarest) == 2:
            first, second = sorted(rarest, key=text.index)
            yield second, first
