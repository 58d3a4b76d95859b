"""Keyset pagination: gets past a cap by a range that takes one end only.

Such a range cannot cut a part into windows. If its results come sorted away from that end, each
query starts at the last value that the one before listed, and nothing is passed over. If they do
not, each query leaves out a quarter of the records before, which brings into view only some more.
"""

from __future__ import annotations

import numpy as np

from hwcrawl.proof.facts import Gap, GapCause
from hwcrawl.query import Ask, Attribute, Span
from hwcrawl.strategies.harvest.axis import FAR_DATES, FAR_SMALL, FIRST_SAFE_DATE
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.part_result import PartResult
from hwcrawl.strategies.harvest.reading import first_page, is_whole
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.planner import Task


def read_by_keyset(observed: Observations, part: Part, attribute: Attribute) -> Task[PartResult]:
    name, sign = attribute.name, attribute.lone_end
    column = observed.records.ranges[name]
    result, is_sorted, is_tested = PartResult(), attribute.sorts, False
    span: Span | None = _first_span(observed, part, attribute)
    # Ticks are multiplied by `sign`, so that they rise from one query to the next.
    while span is not None and not observed.is_explained(part):
        has_term = attribute.sorts or span != Span()
        step = part.where(name, span) if has_term else part
        listing = observed.listing(step.query)
        # Of the part's own unsorted listing, one page is enough to choose a first bound by.
        while listing.is_open and (has_term or not listing.pages):
            yield Ask(step.query, listing.pages)
            part.adopt(listing.rows)
        ticks = sign * column.ticks(listing.rows)
        ticks = ticks[~np.isnan(ticks)]
        if is_whole(observed, listing) and len(listing) < observed.limits.longest:
            break
        if not len(ticks):  # Records with no value may fill the list until a bound is set.
            span = _far_span(attribute) if span == Span() else None
            continue
        is_rising = bool((np.diff(ticks) >= 0).all())
        if is_sorted and not is_rising and span == Span():
            # A database may sort only under a bound, which makes it read the column's index.
            # Any bound leaves out the records with no value.
            if observed.limits.overflows(listing):
                result.gaps.append(Gap(part.query, GapCause.CUT))
            span = _far_span(attribute)
            continue
        is_sorted &= is_rising
        if is_sorted and not is_tested:
            # A site may choose the rows by another order, and only show them in this one.
            middle = part.where(name, _span_from(int(np.median(ticks)), sign))
            yield from first_page(observed, middle.query)
            new = np.setdiff1d(observed.listing(middle.query).rows, listing.rows)
            is_sorted = not (sign * column.ticks(new) < ticks[-1]).any()
            is_tested = True
        onward = int(ticks[-1] if is_sorted else np.quantile(ticks, 0.25)) - attribute.continuous
        skips_records = not is_sorted
        if (start := span.low if sign > 0 else span.high) is not None:
            if ticks.max() < sign * start:  # The site ignores the bound.
                break
            if onward <= sign * start:  # One value fills the list, so step past it.
                onward, skips_records = sign * start + 1, True
        if skips_records and observed.limits.overflows(listing) and not result.gaps:
            result.gaps.append(Gap(part.query, GapCause.CUT))
        span = _span_from(onward, sign)
    return result


def _span_from(tick: int, sign: int) -> Span:
    return Span(tick, None) if sign > 0 else Span(None, -tick)


def _first_span(observed: Observations, part: Part, attribute: Attribute) -> Span:
    """A span with no end only sorts the list, which then has the records with no value too."""
    if isinstance(wanted := part.query.get(attribute.name), Span):
        return wanted
    return Span() if observed.accepts(part.query) else _far_span(attribute)


def _far_span(attribute: Attribute) -> Span:
    if not attribute.is_date:
        return _span_from(-FAR_SMALL, attribute.lone_end)
    return Span(FIRST_SAFE_DATE, None) if attribute.lone_end > 0 else Span(None, FAR_DATES.high)
