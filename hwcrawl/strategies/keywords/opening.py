"""How a run opens: it finds any record, and then the widest query that the box can express.

On a site with no cap the widest query lists nearly everything at the least possible cost. Under a
cap it wastes nothing, since the first pages of a run are new whatever the query. Reading such a
query to its end is called a *sweep*, and keys joined by OR are a *union*.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from string import ascii_lowercase, digits

from hwcrawl.query import Query
from hwcrawl.strategies.keywords.box import STAR, Box
from hwcrawl.strategies.keywords.results import KeywordResults
from hwcrawl.strategies.keywords.vocabulary import Vocabulary
from hwcrawl.text import common_words, guess_language, words

_FEWEST_SINGLES, _MOST_SINGLES = 3, 20
"""How many common keys are asked alone, to compare their counts."""
_PAGES_PER_SINGLE = 20
"""One more is asked for each so many pages that the sweep will take, so they add 5% to its cost."""
_SAMPLE = 50
"""The records to hold before trusting them to tell which keys are common."""
_LONGEST_OR = 64
"""Further words add little, and make an address longer than some servers take."""


def first_guesses(box: Box, seed_words: Iterable[str]) -> Iterator[str]:
    """Keys to try while no record is held: the form page's words, in turn with common words."""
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
    if any(
        len(search.keys) >= max(width, 3) and search.ids for search in results.searches.values()
    ):
        return  # A resumed run has its union already.
    yield from _single_keys(box, vocabulary, results)
    if width == 1:
        return
    for most in width, max(2, width // 3):  # A site may limit the length of a query.
        for keys in _unions(box, vocabulary, results, most):
            yield (query := box.query(keys[:most]))
            if results.searches[query].ids:
                return


def _single_keys(box: Box, vocabulary: Vocabulary, results: KeywordResults) -> Iterator[Query]:
    """The commonest keys, one by one. Their pages enlarge the sample that ranks the next."""
    tried: set[str] = set()
    found = pages = refused = repeats = 0
    while len(tried) < _MOST_SINGLES and refused < _FEWEST_SINGLES:
        # Where results are not ranked, common keys all begin with the same records.
        has_sample = len(results.held) >= _SAMPLE or repeats >= _FEWEST_SINGLES - 1
        if found >= max(_FEWEST_SINGLES, pages / _PAGES_PER_SINGLE) and has_sample:
            return
        if not (
            untried := [key for key in vocabulary.commonest(_MOST_SINGLES) if key not in tried]
        ):
            return
        tried.add(untried[0])
        yield (query := box.query(untried[:1]))
        search = results.searches[query]
        found += bool(search.ids)
        is_mostly_held = search.recent_new < search.recent_listed / 4
        repeats += search.listing.is_open and is_mostly_held
        refused += search.listing.overflow and not search.ids
        pages = max(pages, search.matches // results.page_size)


def _unions(
    box: Box, vocabulary: Vocabulary, results: KeywordResults, width: int
) -> Iterator[list[str]]:
    """Keys to join by OR, best first: initials, then words, then only words that no site refuses.

    Many engines drop a language's commonest words from a union in silence, even if they search for
    one alone. So those words get only some of the places.
    """
    singles = [search for search in results.searches.values() if len(search.keys) == 1]
    # A word that every result shows, such as a date's month, may be in few of the documents.
    widest = max((search.matches for search in singles), default=0)
    ignored = {search.keys[0] for search in singles if search.matches <= widest / 8}
    commonest = vocabulary.commonest(50 * _LONGEST_OR, among_rare=True)
    commonest = [key for key in commonest if key not in ignored]
    initials = [key for key in commonest if key.endswith(STAR) and len(key) == box.shortest + 1]
    whole = [key for key in commonest if not key.endswith(STAR)]
    listed = common_words(guess_language(whole[:50]))
    ignores_stop_words = not ignored.isdisjoint(listed[:5])
    common = [] if ignores_stop_words else [key for key in whole if key in listed]
    plain = [key for key in whole if key not in listed]
    mixed = common[: width // 4 + 1] + plain
    choices = initials, mixed, [key for key in plain if len(key) > 4]
    return (keys for keys in choices if len(keys) > 1)
