"""The cheap routes: find any record, then find the widest query that the box can say.

On a site with no cap the widest query lists nearly everything at the least possible cost. Under a
cap it still costs nothing, since the first pages of a run are new whatever the query.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from string import ascii_lowercase, digits

from hwcrawl.query import Query
from hwcrawl.strategies.keywords.box import STAR, Box
from hwcrawl.strategies.keywords.results import KeywordResults
from hwcrawl.strategies.keywords.vocabulary import Vocabulary
from hwcrawl.text import common_words, guess_language, words

_FEWEST_SCOUTS, _MOST_SCOUTS = 3, 20
_PAGES_PER_SCOUT = 20
"""The longer the sweep will be, the more single keys have their counts compared first."""
_SAMPLE = 50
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


def wide_queries(box: Box, vocabulary: Vocabulary, results: KeywordResults) -> Iterator[Query]:
    """Candidates for the widest query. Each is answered before the next is drawn."""
    width = min(box.attribute.max_any_of, _LONGEST_OR)
    if any(len(asked.keys) >= max(width, 3) and asked.ids for asked in results.queries.values()):
        return  # A resumed run has its union already.
    yield from _scouts(box, vocabulary, results)
    if width == 1:
        return
    for most in width, max(2, width // 3):  # A site may limit the length of a query.
        for keys in _unions(box, vocabulary, results, most):
            yield (query := box.query(keys[:most]))
            if results.queries[query].ids:
                return


def _scouts(box: Box, vocabulary: Vocabulary, results: KeywordResults) -> Iterator[Query]:
    """The commonest keys, one by one. Their pages also make the sample that tells which are."""
    tried: set[str] = set()
    found = pages = refused = repeats = 0
    while len(tried) < _MOST_SCOUTS and refused < _FEWEST_SCOUTS:
        # Where results are not ranked, common keys all begin with the same records.
        has_sample = len(results.held) >= _SAMPLE or repeats >= _FEWEST_SCOUTS - 1
        if found >= max(_FEWEST_SCOUTS, pages / _PAGES_PER_SCOUT) and has_sample:
            return
        if not (untried := [key for key in vocabulary.commonest(_MOST_SCOUTS) if key not in tried]):
            return
        tried.add(untried[0])
        yield (query := box.query(untried[:1]))
        asked = results.queries[query]
        found += bool(asked.ids)
        repeats += asked.listing.is_open and 4 * asked.recent_new < asked.recent_listed
        refused += asked.listing.overflow and not asked.ids
        pages = max(pages, asked.matches // results.page_size)


def _unions(
    box: Box, vocabulary: Vocabulary, results: KeywordResults, width: int
) -> Iterator[list[str]]:
    """Keys to join by OR, best first: initials, then words, then only words that no site refuses.

    Many engines drop a language's commonest words from a union in silence, even if they search for
    one alone. So those words get only some of the places.
    """
    singles = [asked for asked in results.queries.values() if len(asked.keys) == 1]
    # A word that every result shows, such as a date's month, may be in few of the documents.
    widest = max((asked.matches for asked in singles), default=0)
    ignored = {asked.keys[0] for asked in singles if asked.matches <= widest / 8}
    commonest = vocabulary.commonest(50 * _LONGEST_OR, among_rare=True)
    commonest = [key for key in commonest if key not in ignored]
    initials = [key for key in commonest if key.endswith(STAR) and len(key) == box.shortest + 1]
    whole = [key for key in commonest if not key.endswith(STAR)]
    listed = common_words(guess_language(whole[:50]))
    common = [key for key in whole if key in listed and ignored.isdisjoint(listed[:5])]
    plain = [key for key in whole if key not in listed]
    mixed = common[: width // 4 + 1] + plain
    choices = initials, mixed, [key for key in plain if len(key) > 4]
    return (keys for keys in choices if len(keys) > 1)
