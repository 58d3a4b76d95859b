"""Reads one query for as long as that pays, and judges whether its matches are all held."""

from __future__ import annotations

from enum import Enum, auto

from hwcrawl.proof.facts import SpotCheck
from hwcrawl.proof.rules import clears
from hwcrawl.query import Ask, Query
from hwcrawl.strategies.harvest.cross_check import CrossChecker
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.spot_checks import spot_check
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.listing import Listing
from hwcrawl.strategies.planner import Task

REQUESTS_TO_LOCATE_ONE = 5
"""What it costs to find one unseen record among held ones by the counts of narrower queries."""


class Completeness(Enum):
    WHOLE = auto()
    """Every match is held."""
    UNSURE = auto()
    """Nothing shows that every match is held, and narrower queries would not help."""
    PARTIAL = auto()
    """Narrower queries are needed."""
    UNANSWERED = auto()


def read(
    observed: Observations, part: Part, *, to_the_cap: bool = False, halves: bool = False
) -> Task[Completeness]:
    """Page through `part`, but not if it overflows, unless `to_the_cap`.

    `halves` says that the caller can find a few unseen records more cheaply than paging would.
    """
    listing, limits, adopted = observed.listing(part.query), observed.limits, 0
    if listing.is_open and not listing.pages:
        yield Ask(part.query)
    if not listing.pages:
        return Completeness.UNANSWERED
    was_checked = False
    while True:
        part.adopt(listing.rows_from(adopted))
        adopted, count = len(listing), limits.firm_count(listing)
        is_count_held = len(listing) < len(part) == limits.count(listing) and not listing.moved
        if is_count_held and not was_checked:
            was_checked = True
            # The largest count may be where the site stops counting, so it has to be checked.
            if count is not None or (yield from _passes_cross_check(observed, part)):
                return Completeness.WHOLE
            continue
        if not listing.is_open:
            return (yield from _judge(observed, part, listing))
        if not to_the_cap and _is_hopeless(observed, part, listing):
            return Completeness.PARTIAL
        if (
            halves
            and count
            and is_cheaper_to_count(observed, count - len(part), count - listing.size)
        ):
            return Completeness.PARTIAL
        yield Ask(part.query, listing.pages)


def first_page(observed: Observations, query: Query) -> Task[None]:
    if observed.accepts(query) and not observed.listing(query).has(0):
        yield Ask(query)


def is_cheaper_to_count(observed: Observations, unseen: float, among: float) -> bool:
    """Whether counting is a cheaper way to the unseen records than listing them all."""
    return 0 < unseen * REQUESTS_TO_LOCATE_ONE < among / observed.limits.page_size


def is_whole(observed: Observations, listing: Listing) -> bool:
    """Whether a listing shows by itself that it holds every match."""
    limits = observed.limits
    return (
        listing.ended
        and limits.is_steady(listing)
        and not (listing.moved or limits.overflows(listing))
        and not limits.may_be_cut(listing, len(observed.records.promoted))
        and (listing.stated or 0) <= len(listing)
    )


def _is_hopeless(observed: Observations, part: Part, listing: Listing) -> bool:
    """Whether the rest of a listing cannot bring every match, or cannot show that it has."""
    limits = observed.limits
    if limits.overflows(listing):
        return True
    is_over = limits.cap is not None and len(part) > limits.cap
    return limits.count(listing) is None and (is_over or not listing.steady)


def _judge(observed: Observations, part: Part, listing: Listing) -> Task[Completeness]:
    """What a listing with no more pages is worth. What it shows of the site goes to `limits`."""
    limits, stated, promoted = observed.limits, listing.stated, len(observed.records.promoted)
    if not listing.moved and len(part) == limits.firm_count(listing):
        return Completeness.WHOLE
    if listing.trouble or listing.moved or limits.overflows(listing):
        return Completeness.PARTIAL
    if not limits.is_steady(listing) and len(part) != stated:
        return Completeness.PARTIAL
    is_sound = True
    if limits.may_be_cut(listing, promoted):
        # A held record that matches, yet was not listed, shows the cut. Checks look for one.
        is_sound = len(part) > len(listing) or (yield from _is_under_cap(observed, part))
        if len(part) > len(listing) and (listing.steady or len(part) != stated):
            limits.note_cut(listing)
            return Completeness.PARTIAL
    if stated is not None and not len(listing) - promoted <= stated <= max(len(listing), len(part)):
        limits.distrust_totals()
        is_sound &= stated < len(listing)
    if len(part) > max(len(listing), limits.count(listing) or 0):
        # In a narrower part this may only mean that the site matches values in its own way.
        return Completeness.PARTIAL if part.above is None else Completeness.UNSURE
    return Completeness.WHOLE if is_sound else Completeness.UNSURE


def _passes_cross_check(observed: Observations, part: Part) -> Task[bool]:
    check = yield from CrossChecker(observed, part).run()
    if check and part.above is None:
        observed.note_cap_check(check)
    return clears(check, len(part))


def _is_under_cap(observed: Observations, part: Part) -> Task[bool]:
    """Where that cannot be shown, a spot check may still show the opposite."""
    held = len(part)
    if (yield from _passes_cross_check(observed, part)):
        return True
    if len(part) > held:
        return False
    listed_again = yield from spot_check(observed, part)
    if listed_again and len(part) == held and part.above is None:
        observed.note_cap_check(SpotCheck(listed_again))
    return False
