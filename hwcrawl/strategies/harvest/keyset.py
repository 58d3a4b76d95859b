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
    result, is_sorted, is_tested = PartResult(), attribute.sorts, False
    span: Span | None = _first_span(observed, part, attribute)
    while span is not None and not observed.is_explained(part):
        step = part.where(name, span) if attribute.sorts or span != Span() else part
        listing = observed.listing(step.query)
        # The order that an unsorted list is cut in has no bearing on where to go on from.
        while listing.is_open and (attribute.sorts or step is not part or not listing.pages):
            yield Ask(step.query, listing.pages)
            part.adopt(listing.rows)
        ticks = sign * observed.records.ranges[name].ticks(listing.rows)
        ticks = ticks[~np.isnan(ticks)]
        is_last = is_whole(observed, listing) and len(listing) < observed.limits.longest
        if is_last or not len(ticks):
            span = _far_span(attribute) if span == Span() and not is_last else None
            continue
        is_sorted &= bool((np.diff(ticks) >= 0).all())
        if is_sorted and not is_tested:
            # A site may choose the rows by another order, and only show them in this one.
            middle = part.where(name, _span_from(int(np.median(ticks)), sign))
            yield from first_page(observed, middle.query)
            new = np.setdiff1d(observed.listing(middle.query).rows, listing.rows)
            is_sorted = not (sign * observed.records.ranges[name].ticks(new) < ticks[-1]).any()
            is_tested = True
        onward = int(ticks[-1] if is_sorted else np.quantile(ticks, 0.25)) - attribute.continuous
        start = span.low if sign > 0 else span.high
        if start is not None and ticks.max() < sign * start:  # The site ignores it.
            break
        is_stuck = start is not None and onward <= sign * start
        if (not is_sorted or is_stuck) and observed.limits.overflows(listing) and not result.gaps:
            result.gaps.append(Gap(part.query, GapCause.CUT))
        span = _span_from(sign * start + 1 if start is not None and is_stuck else onward, sign)
    return result


def _span_from(tick: int, sign: int) -> Span:
    return Span(tick, None) if sign > 0 else Span(None, -tick)


def _first_span(observed: Observations, part: Part, attribute: Attribute) -> Span:
    """With no end given, the list is only sorted, and has the records with no value too."""
    if isinstance(wanted := part.query.get(attribute.name), Span):
        return wanted
    return Span() if observed.accepts(part.query) else _far_span(attribute)


def _far_span(attribute: Attribute) -> Span:
    if not attribute.is_date:
        return _span_from(-FAR_SMALL, attribute.lone_end)
    return Span(FIRST_SAFE_DATE, None) if attribute.lone_end > 0 else Span(None, FAR_DATES.high)
