"""Gets past a cap by a range that takes one end only.

Such a range cannot cut a part into windows. If its results come sorted away from that end, each
query starts at the last value that the one before listed, and nothing is passed over. If they do
not, each query leaves out a quarter of the records before, which brings into view only some more.
"""

from __future__ import annotations

import numpy as np

from hwcrawl.query import Ask, Attribute, Span
from hwcrawl.strategies.harvest.account import Account
from hwcrawl.strategies.harvest.axis import FAR_DATES, FAR_SMALL, FIRST_SAFE_DATE
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.harvest.held import Part
from hwcrawl.strategies.harvest.reading import first_page, is_whole
from hwcrawl.strategies.harvest.tasks import Task
from hwcrawl.strategies.planner import Gap

_PASSED_OVER = "It has more matches than the site lists, and a range with one end passed some over."


def climb(facts: Facts, part: Part, attribute: Attribute) -> Task[Account]:
    name, sign = attribute.name, attribute.lone_end
    account, is_sorted, is_tested = Account(proved=False), attribute.sorts, False
    span: Span | None = _first_span(facts, part, attribute)
    while span is not None and not facts.is_explained(part):
        rung = part.where(name, span) if attribute.sorts or span != Span() else part
        listing = facts.listing(rung.query)
        # The order that an unsorted list is cut in has no bearing on where to go on from.
        while listing.is_open and (attribute.sorts or rung is not part or not listing.pages):
            yield Ask(rung.query, listing.pages)
            part.adopt(listing.rows)
        ticks = sign * facts.held.ranges[name].ticks(listing.rows)
        ticks = ticks[~np.isnan(ticks)]
        is_last = is_whole(facts, listing) and len(listing) < facts.limits.longest
        if is_last or not len(ticks):
            span = _far_span(attribute) if span == Span() and not is_last else None
            continue
        is_sorted &= bool((np.diff(ticks) >= 0).all())
        if is_sorted and not is_tested:
            # A site may choose the rows by another order, and only show them in this one.
            middle = part.where(name, _span_from(int(np.median(ticks)), sign))
            yield from first_page(facts, middle.query)
            new = np.setdiff1d(facts.listing(middle.query).rows, listing.rows)
            is_sorted = not (sign * facts.held.ranges[name].ticks(new) < ticks[-1]).any()
            is_tested = True
        onward = int(ticks[-1] if is_sorted else np.quantile(ticks, 0.25)) - attribute.continuous
        start = span.low if sign > 0 else span.high
        if start is not None and ticks.max() < sign * start:  # The site ignores it.
            break
        is_stuck = start is not None and onward <= sign * start
        if (not is_sorted or is_stuck) and facts.limits.overflows(listing) and not account.gaps:
            account.gaps.append(Gap(part.query, _PASSED_OVER, None))
        span = _span_from(sign * start + 1 if start is not None and is_stuck else onward, sign)
    return account


def _span_from(tick: int, sign: int) -> Span:
    return Span(tick, None) if sign > 0 else Span(None, -tick)


def _first_span(facts: Facts, part: Part, attribute: Attribute) -> Span:
    """With no end given, the list is only sorted, and has the records with no value too."""
    if isinstance(wanted := part.query.get(attribute.name), Span):
        return wanted
    return Span() if facts.accepts(part.query) else _far_span(attribute)


def _far_span(attribute: Attribute) -> Span:
    if not attribute.is_date:
        return _span_from(-FAR_SMALL, attribute.lone_end)
    return Span(FIRST_SAFE_DATE, None) if attribute.lone_end > 0 else Span(None, FAR_DATES.high)
