"""Reads one query for as long as that pays, and judges whether its matches are all held."""

from __future__ import annotations

from enum import Enum, auto

from hwcrawl.query import Ask, Query
from hwcrawl.strategies.harvest.checks import check_listing
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.harvest.held import Part
from hwcrawl.strategies.harvest.tasks import Task
from hwcrawl.strategies.listing import Listing

PAGES_A_NEEDLE = 5
"""What it costs to find one unseen record among held ones by the counts of narrower queries."""


class Reading(Enum):
    WHOLE = auto()
    """Every match is held."""
    UNSURE = auto()
    """Nothing shows that every match is held, and narrower queries would not help."""
    PARTIAL = auto()
    """Narrower queries are needed."""
    UNANSWERED = auto()


def read(
    facts: Facts, part: Part, *, to_the_cap: bool = False, halves: bool = False
) -> Task[Reading]:
    """Page through `part`, but not if it overflows, unless `to_the_cap`.

    `halves` says that the caller can find a few unseen records more cheaply than paging would.
    """
    listing, limits, adopted = facts.listing(part.query), facts.limits, 0
    if listing.is_open and not listing.pages:
        yield Ask(part.query)
    if not listing.pages:
        return Reading.UNANSWERED
    while True:
        part.adopt(listing.rows_from(adopted))
        adopted, count = len(listing), limits.firm_count(listing)
        if not listing.is_open:
            return (yield from _judge(facts, part, listing))
        if len(listing) < len(part) == count and not listing.moved:
            return Reading.WHOLE
        if not to_the_cap and _is_hopeless(facts, part, listing):
            return Reading.PARTIAL
        if halves and count and is_needle(facts, count - len(part), count - listing.size):
            return Reading.PARTIAL
        yield Ask(part.query, listing.pages)


def first_page(facts: Facts, query: Query) -> Task[None]:
    if facts.accepts(query) and not facts.listing(query).has(0):
        yield Ask(query)


def is_needle(facts: Facts, unseen: float, among: float) -> bool:
    """Whether counting is a cheaper way to the unseen records than listing them all."""
    return 0 < unseen * PAGES_A_NEEDLE < among / facts.limits.page_size


def is_whole(facts: Facts, listing: Listing) -> bool:
    """Whether a listing shows by itself that it holds every match."""
    limits = facts.limits
    return (
        listing.ended
        and limits.is_steady(listing)
        and not (listing.moved or limits.overflows(listing))
        and not limits.may_be_cut(listing, len(facts.held.promoted))
        and (listing.stated or 0) <= len(listing)
    )


def _is_hopeless(facts: Facts, part: Part, listing: Listing) -> bool:
    """Whether the rest of a listing cannot bring every match, or cannot show that it has."""
    limits = facts.limits
    if limits.overflows(listing):
        return True
    is_over = limits.cap is not None and len(part) > limits.cap
    return limits.count(listing) is None and (is_over or not listing.steady)


def _judge(facts: Facts, part: Part, listing: Listing) -> Task[Reading]:
    """What a listing with no more pages is worth. What it shows of the site goes to `limits`."""
    limits, stated, promoted = facts.limits, listing.stated, len(facts.held.promoted)
    if not listing.moved and len(part) == limits.firm_count(listing):
        return Reading.WHOLE
    if listing.trouble or listing.moved or limits.overflows(listing):
        return Reading.PARTIAL
    if not limits.is_steady(listing) and len(part) != stated:
        return Reading.PARTIAL
    is_sound = True
    if limits.may_be_cut(listing, promoted):
        # A held record that matches, yet was not listed, shows the cut. Checks look for one.
        is_sound = len(part) > len(listing) or (yield from check_listing(facts, part, listing))
        if len(part) > len(listing) and (listing.steady or len(part) != stated):
            limits.note_cut(listing)
            return Reading.PARTIAL
    if stated is not None and not len(listing) - promoted <= stated <= max(len(listing), len(part)):
        limits.exact = False
        is_sound &= stated < len(listing)
    if len(part) > max(len(listing), limits.count(listing) or 0):
        # In a narrower part this may only mean that the site matches values in its own way.
        return Reading.PARTIAL if part.above is None else Reading.UNSURE
    return Reading.WHOLE if is_sound else Reading.UNSURE
