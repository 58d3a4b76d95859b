"""Spot checks: a few small queries that would list a record which a wider one left out.

They find a cap that hides many records, where a cross-check would cost too much. Finding nothing
proves nothing. A cap drops the end of the ranking, so the first goes where the last record lies.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Collection
from itertools import chain, zip_longest

import numpy as np

from hwcrawl.query import Ask, Attribute, Match, Query, Term, Words
from hwcrawl.strategies.harvest.axis import Axis
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.planner import Task
from hwcrawl.text import words

_PAGES = 6
"""With some 100 records listed again, a cap that hides 3% of them is found 19 times in 20."""
_FURTHER_PAGES = 0.01
"""A share of the pages that the part fills."""
_MOST_WINDOWS = 10**6
"""The most to choose from, which bounds the memory used."""
_PREFIX_STEP = 3
"""So many further letters leave a slice of about one page."""
_RARE_WORD = 3
"""A word that so many recent records show finds a page or two on a site of any size."""


def spot_check(observed: Observations, part: Part, other_than: Collection[str] = ()) -> Task[int]:
    """Read small slices of `part` until one lists a new record. Gives the records listed again."""
    limits, held = observed.limits, len(part)
    pages = _PAGES + int(_FURTHER_PAGES * held / limits.page_size)
    attributes = [a for a in observed.free_attributes(part.query) if a.name not in other_than]
    attributes.sort(key=lambda a: (not a.shown, a.match is not Match.RANGE))
    series = [_slices(observed, part, attribute) for attribute in attributes]
    listed: set[int] = set()
    for query in filter(None, chain.from_iterable(zip_longest(*series))):
        listing = observed.listing(query)
        # Only a listing that is read to its end shows what the ranking puts last.
        known_pages = _held_matches(part, query) / limits.page_size
        if known_pages > pages and (listed or len(series) > 1):
            continue
        while listing.is_open and listing.pages < pages + known_pages and len(part) == held:
            if limits.overflows(listing) or not observed.accepts(query):
                break
            yield Ask(query, listing.pages)
            part.adopt(listing.rows)
        if limits.is_read_through(listing) and len(listing) < held:
            listed.update(listing.rows.tolist())
        pages -= max(1, listing.pages)
        if pages <= 0 or len(part) > held:
            break
    return len(listed)


def _held_matches(part: Part, query: Query) -> int:
    [name] = (name for name, term in query.items() if part.query.get(name) != term)
    return len(part.where(name, query[name]))


def _slices(observed: Observations, part: Part, attribute: Attribute) -> list[Query]:
    terms: list[Term]
    if attribute.match is Match.RANGE:
        terms = _windows(observed, part, attribute)
    elif attribute.match in (Match.EQUAL, Match.PREFIX):
        terms = _values(observed, part, attribute)
    else:
        terms = _words(observed, part, attribute)
    narrower = (term for term in terms[:_PAGES] if term != part.query.get(attribute.name))
    return [part.query.where(attribute.name, term) for term in narrower]


def _windows(observed: Observations, part: Part, attribute: Attribute) -> list[Term]:
    axis = Axis(observed, part, attribute)
    ticks = axis.sorted_ticks(part.rows)
    size = observed.limits.page_size * 2 // 3  # With room on the page for a few more.
    cuts = np.unique(ticks[size :: size + 1]).tolist()
    if len(ticks) and not (cuts and cuts[-1] > ticks[0]):
        cuts = [ticks[0], ticks[0] + 1]
    windows = axis.windows(ticks, cuts, axis.whole, _MOST_WINDOWS)
    last = axis.ticks(observed.listing(part.query).rows[-1:])
    around_last = [
        window for window in windows for tick in last if window.start <= tick < window.stop
    ]
    others = random.Random(0).sample(windows, min(len(windows), _PAGES))
    chosen = dict.fromkeys([*around_last, *windows[:1], *windows[-1:], *others])
    return [axis.span(window) for window in chosen if window != axis.whole]


def _values(observed: Observations, part: Part, attribute: Attribute) -> list[Term]:
    name, page_size = attribute.name, observed.limits.page_size
    length = None
    if attribute.match is Match.PREFIX:
        length = max(attribute.min_length, len(str(part.query.get(name, ""))) + _PREFIX_STEP)
    sizes = Counter(dict.fromkeys(attribute.offered(part.query), 0))
    for value, count in part.tally(name).items():
        if not observed.filters.is_unlisted(name, value) and len(value) >= (length or 0):
            sizes[value[:length]] += count
    last_row = observed.listing(part.query).rows[-1:]
    last = {value[:length] for value in observed.records.texts[name].tally(last_row)}

    def rank(value: str) -> tuple[bool, int, int, str]:
        pages, on_last_page = divmod(sizes[value], page_size)
        is_telling = value in last and pages < _PAGES // 2
        return not is_telling, pages, -on_last_page, value

    fitting = [value for value in sizes if sizes[value] < observed.limits.room]
    fitting.sort(key=rank)
    return list(fitting)


def _words(observed: Observations, part: Part, attribute: Attribute) -> list[Term]:
    """Those that were asked already, and then rare words of the last records."""
    name = attribute.name
    records = [record for answer in observed.recent for record in answer.records]
    texts = [str(record.values.get(name) or record.text) for record in reversed(records)]
    tally = Counter(word for text in texts for word in dict.fromkeys(words(text)))
    usable = [word for word in tally if len(word) >= attribute.min_length]
    usable.sort(key=lambda word: (not word.isalpha(), abs(tally[word] - _RARE_WORD)))
    asked = observed.terms_asked(part.query, name)
    listings = {term: observed.listing(part.query.where(name, term)) for term in asked}
    terms = [term for term, listing in listings.items() if listing.ended and len(listing)]
    terms += [Words((word,)) if attribute.match is Match.WORDS else word for word in usable]
    return list(dict.fromkeys(terms))
