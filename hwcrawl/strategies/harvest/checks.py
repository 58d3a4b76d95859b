"""Spot checks: narrower queries that would list a record which a wider one left out.

A cap drops the end of the ranking, so the first check goes where the last listed record lies. With
counts a check costs one page however wide it is, and the checks halve the records; without counts
each must be read to its end, so they are small unless there is cause for suspicion.
"""

from __future__ import annotations

import random
from collections.abc import Collection
from itertools import pairwise
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

import numpy as np

from hwcrawl.query import Ask, Attribute, Match, Term, Words
from hwcrawl.strategies.harvest.axis import Axis, Window
from hwcrawl.strategies.harvest.boxes import KEYWORD_MATCHES
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.harvest.held import Part
from hwcrawl.strategies.harvest.tasks import Task
from hwcrawl.strategies.limits import is_common_limit
from hwcrawl.strategies.listing import Listing, Rows
from hwcrawl.text import words

COUNTED_PAGES = 2
UNCOUNTED_PAGES = 6
SUSPECT_PAGES = 20
"""For a listing whose length looks like a limit. A short one is read all over again."""
MOST_CHECKS = 64
FEW_CHECKS = 4


class Check(NamedTuple):
    name: str
    term: Term
    expected: int
    """How many of the records in hand are known to match."""


def check_listing(facts: Facts, part: Part, listing: Listing) -> Task[bool]:
    """Look for a match that an ended listing left out. Returns whether the search was enough."""
    counted = listing.stated == len(listing)
    suspect = _is_suspect(facts, listing, counted)
    coarse = counted or (suspect and listing.pages <= SUSPECT_PAGES * 3 // 4)
    series = _series(facts, part, listing.rows, coarse)
    pages = COUNTED_PAGES if counted else UNCOUNTED_PAGES
    if suspect and series:
        is_words = facts.interface[series[0][0].name].match in KEYWORD_MATCHES
        most = SUSPECT_PAGES + coarse * len(series[0])
        pages = (UNCOUNTED_PAGES if is_words else most) + listing.pages // 10
    passed, covered = 0, False
    for checks in series[:2]:
        if covered and (not counted or len(checks) > FEW_CHECKS):
            break
        if suspect and counted and _is_blind_split(facts, checks):
            stated = yield from _count(facts, part, checks, len(listing))
            if stated is None or stated <= len(listing):
                covered |= stated == len(listing)
                continue
            pages += 2 * listing.pages  # They count more than was listed, so read them all.
        sizes = []
        for check in checks:
            if pages > 0 and len(part) == len(listing):
                result = yield from _ask(facts, part, check, counted)
                pages -= max(1, result.pages)
                passed += len(result) > 0
                if result.pages and not result.trouble and len(result) < len(listing):
                    sizes.append(max(check.expected, len(result)))
        covered |= _covers(facts, checks, sizes, len(listing))
    # A sample cannot tell a round number of records from a few more than a cap.
    if suspect:
        return covered
    return passed > 0 or (
        counted and bool(listing.size % 10) and not facts.limits.is_round(listing.size)
    )


def _covers(facts: Facts, checks: list[Check], sizes: list[int], listed: int) -> bool:
    """Whether answered checks of these sizes left no place for a further record."""
    attribute = facts.interface[checks[0].name]
    is_split = attribute.match not in KEYWORD_MATCHES and attribute.name not in facts.leaky
    return is_split and len(sizes) == len(checks) < MOST_CHECKS and sum(sizes) >= listed


def _is_blind_split(facts: Facts, checks: list[Check]) -> bool:
    attribute = facts.interface[checks[0].name]
    return not attribute.shown and attribute.match not in KEYWORD_MATCHES


def _count(facts: Facts, part: Part, checks: list[Check], listed: int) -> Task[int | None]:
    """The sum of the checks' totals; None if one has none, or has one that may be cut too."""
    total = 0
    for check in checks:
        query = part.query.where(check.name, check.term)
        if not facts.listing(query).has(0):
            yield Ask(query)
        stated = facts.listing(query).stated
        if stated is None or stated >= listed:
            return None
        total += stated
    return total if len(checks) < MOST_CHECKS else None


def _is_suspect(facts: Facts, listing: Listing, counted: bool) -> bool:
    if counted:
        return is_common_limit(listing.size)
    is_short = listing.total is not None and listing.total.number > len(listing)
    stops_abruptly = listing.ends_blank and not listing.size % facts.limits.page_size
    # A site may withhold some rows only after it has cut the list.
    is_round = facts.limits.is_round(listing.size) or is_common_limit(listing.unthinned_size or 0)
    return is_round or is_short or listing.repeats or stops_abruptly


def sample(facts: Facts, part: Part, other_than: Collection[str]) -> Task[int]:
    """Read a few small slices of `part`. Returns how many records they listed."""
    pages, listed = UNCOUNTED_PAGES + len(part) // facts.limits.page_size // 100, 0
    series = _series(facts, part, part.rows, coarse=False)
    checks = [(turn, c) for cs in series for turn, c in enumerate(cs) if c.name not in other_than]
    for _, check in sorted(checks, key=lambda pair: pair[0]):
        if pages > 0 and check.expected < facts.limits.room:
            result = yield from _ask(facts, part, check, counted=False)
            pages -= max(1, result.pages)
            listed += len(result) if result.ended and not facts.limits.overflows(result) else 0
    return listed


def _ask(facts: Facts, part: Part, check: Check, counted: bool) -> Task[Listing]:
    query = part.query.where(check.name, check.term)
    listing, held = facts.listing(query), len(part)
    while listing.is_open and len(part) == held and not listing.overflow:
        if counted and listing.stated is not None and listing.stated <= check.expected:
            break
        if (
            listing.pages >= UNCOUNTED_PAGES
            and facts.interface[check.name].match in KEYWORD_MATCHES
        ):
            break  # A word that seemed rare may match most of the site.
        yield Ask(query, listing.pages)
        part.adopt(listing.rows)
    return listing


def _series(facts: Facts, part: Part, rows: Rows, coarse: bool) -> list[list[Check]]:
    """For each usable attribute its checks, with the most telling attribute first."""
    found = []
    for attribute in facts.free_attributes(part.query):
        if attribute.match is Match.RANGE:
            checks = _windows(facts, part, attribute, rows, coarse)
        elif attribute.match in (Match.EQUAL, Match.PREFIX):
            checks = _values(facts, part, attribute, rows, coarse)
        else:
            checks = _words(facts, part, attribute)
        checks = [
            check
            for check in checks[:MOST_CHECKS]
            if check.expected < len(rows)
            and facts.accepts(part.query.where(check.name, check.term))
        ]
        if checks:
            is_partial = attribute.match is not Match.RANGE and not attribute.options
            is_blind = is_partial or not attribute.shown
            cost = len(checks) if coarse else checks[0].expected // facts.limits.page_size
            found.append(((is_blind, attribute.name in facts.leaky, cost), checks))
    return [checks for _, checks in sorted(found, key=lambda pair: pair[0])]


def _windows(
    facts: Facts, part: Part, attribute: Attribute, rows: Rows, coarse: bool
) -> list[Check]:
    axis = Axis(facts, part, attribute)
    ticks, (start, stop) = axis.sorted_ticks(rows), axis.whole
    if not len(ticks):
        cuts = [axis.middle(axis.whole)]
    elif stop - start > axis.widest:
        start, stop = max(start, ticks[0] - axis.widest), min(stop, ticks[-1] + axis.widest + 1)
        cuts = np.arange(start, stop, max(axis.widest, (stop - start) // 10**6)).tolist()
    else:
        size = len(ticks) // 2 if coarse else facts.limits.page_size * 2 // 3
        cuts = np.unique(ticks[size :: size + 1]).tolist()
        cuts = cuts if cuts and cuts[-1] > ticks[0] else [ticks[0], ticks[0] + 1]
    windows = [
        Window(*pair) for pair in pairwise([start, *(c for c in cuts if start < c < stop), stop])
    ]
    first = [w for last in axis.ticks(rows[-1:]) for w in windows if w.start <= last < w.stop]
    rest = random.Random(0).sample(windows, min(len(windows), MOST_CHECKS))

    def expected(window: Window) -> int:
        return int(
            ticks.searchsorted(window.stop + attribute.continuous)
            - ticks.searchsorted(window.start)
        )

    order = dict.fromkeys([*first, windows[0], windows[-1], *rest])
    return [Check(attribute.name, axis.span(w), expected(w)) for w in order if w != axis.whole]


def _values(
    facts: Facts, part: Part, attribute: Attribute, rows: Rows, coarse: bool
) -> list[Check]:
    column = facts.held.texts[attribute.name]
    length = None
    if attribute.match is Match.PREFIX:
        given = len(str(part.query.get(attribute.name, "")))
        length = max(attribute.min_length, given + (1 if coarse else 3))
    tally = dict.fromkeys(attribute.offered(part.query), 0)
    for value, count in column.tally(rows).items():
        if not facts.filters.is_unlisted(attribute.name, value) and len(value) >= (length or 0):
            tally[value[:length]] = tally.get(value[:length], 0) + count
    if coarse and length == 1:  # In the order of names, a cut hides the letters not yet seen.
        letters = ascii_uppercase if "".join(tally).isupper() else ascii_lowercase
        tally |= {letter: 0 for letter in letters if not {letter, letter.upper()} & tally.keys()}
    last = {value[:length] for value in column.tally(rows[-1:])}
    page = facts.limits.page_size

    def promise(value: str) -> tuple[bool, int, str]:
        size = tally[value]
        if coarse:
            return value not in last, -size, value
        return value not in last or size > 3 * page, size // page * page - size % page, value

    return [Check(attribute.name, value, tally[value]) for value in sorted(tally, key=promise)]


def _words(facts: Facts, part: Part, attribute: Attribute) -> list[Check]:
    """Words that few of the last records share, after those that were read already."""
    name = attribute.name
    records = [record for answer in facts.recent for record in answer.records]
    texts = [str(record.values.get(name) or record.text) for record in reversed(records)]
    tally: dict[str, int] = {}
    for text in texts:
        for word in dict.fromkeys(words(text)):
            tally[word] = tally.get(word, 0) + 1
    usable = [word for word in tally if len(word) >= attribute.min_length]
    usable.sort(key=lambda word: (not word.isalpha(), abs(tally[word] - 3)))
    asked = facts.terms_asked(part.query, name)
    terms = [term for term in asked if facts.listing(part.query.where(name, term)).ended]
    terms = [term for term in terms if len(facts.listing(part.query.where(name, term)))]
    terms += [Words((word,)) if attribute.match is Match.WORDS else word for word in usable]
    return [Check(name, term, 0) for term in dict.fromkeys(terms)]
