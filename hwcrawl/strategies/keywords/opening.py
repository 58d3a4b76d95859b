"""The cheap routes: find any record, then find the widest query that the box can say.

On a site with no cap the widest query lists nearly everything at the least possible cost. Under a
cap it still costs nothing, since the first pages of a run are new whatever the query.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from string import ascii_lowercase, digits

from hwcrawl.query import Query
from hwcrawl.strategies.keywords.account import Account
from hwcrawl.strategies.keywords.box import STAR, Box
from hwcrawl.strategies.keywords.vocabulary import Vocabulary
from hwcrawl.text import common_words, guess_language, words

_FEWEST_SCOUTS, _MOST_SCOUTS = 3, 20
_PAGES_PER_SCOUT = 20
"""The longer the sweep will be, the more single keys have their counts compared first."""
_LONGEST_OR = 64


def first_guesses(box: Box, seed_words: Iterable[str]) -> Iterator[str]:
    """Keys to try while no record has shown any: the entry page's, between common words."""
    seeds = words(" ".join(seed_words))
    common = common_words(guess_language(seeds))
    others = [*common_words(), *ascii_lowercase, *digits]
    mixed = [word for pair in zip(common, seeds, strict=False) for word in pair]
    for word in [*mixed, *seeds, *common, *others]:
        keys = box.keys(word)
        yield from keys[:1] + keys[-1:]


def wide_queries(box: Box, vocabulary: Vocabulary, account: Account) -> Iterator[Query]:
    """Candidates for the widest query. Each is answered before the next is drawn."""
    width = min(box.attribute.max_any_of, _LONGEST_OR)
    if width > 1:
        if any(len(each.keys) > width // 2 + 1 and each.ids for each in account.trails.values()):
            return
        for keys in _unions(box, vocabulary, width):
            yield (query := box.query(keys))
            if account.trails[query].ids:
                return
    tried: set[str] = set()
    found = pages = 0
    while found < max(_FEWEST_SCOUTS, pages / _PAGES_PER_SCOUT) and len(tried) < _MOST_SCOUTS:
        # Each scout's snippets change which key looks commonest.
        if not (untried := [key for key in vocabulary.commonest(_MOST_SCOUTS) if key not in tried]):
            return
        tried.add(untried[0])
        yield (query := box.query(untried[:1]))
        found += bool(account.trails[query].ids)
        pages = max(pages, account.trails[query].matches // account.page_size)


def _unions(box: Box, vocabulary: Vocabulary, width: int) -> Iterator[list[str]]:
    """The commonest initials, the commonest words, and those without likely stop words."""
    commonest = vocabulary.commonest(50 * _LONGEST_OR)
    initials = [key for key in commonest if key.endswith(STAR) and len(key) == box.shortest + 1]
    whole = [key for key in commonest if not key.endswith(STAR)]
    common = box.keys(" ".join(common_words(guess_language(whole[:50]))[: width // 2]))
    common = [key for key in common if not key.endswith(STAR)]
    mixed = list(dict.fromkeys(whole[: width // 2] + common + whole))
    plain = [key for key in whole if len(key) > 4 and key not in common]
    return (keys[:width] for keys in (initials, mixed, plain) if len(keys) > 1)
