"""Spans as pairs of floats, with infinity for an open end, so that they can be computed with."""

from __future__ import annotations

import math
from datetime import date

from hwcrawl.query import Attribute, Query, Span

FAR_DATES = date(1753, 1, 1).toordinal(), date(2999, 12, 31).toordinal()
FAR_NUMBERS = -(2**31) + 1, 2**31 - 1
"""What stands for an open end where a form wants both: values that most databases take."""


def ends(span: Span) -> tuple[float, float]:
    low = -math.inf if span.low is None else span.low
    return low, math.inf if span.high is None else span.high


def to_span(low: float, high: float) -> Span:
    return Span(None if math.isinf(low) else int(low), None if math.isinf(high) else int(high))


def wanted(attribute: Attribute, query: Query) -> tuple[float, float]:
    """The ticks that `query` allows."""
    span = query.get(attribute.name)
    return ends(span if isinstance(span, Span) else Span())


def reach(attribute: Attribute, query: Query) -> tuple[float, float]:
    """The ticks that `query` allows and that the form can ask for."""
    low, high = wanted(attribute, query)
    least, most = ends(attribute.bounds)
    if attribute.open_ended and attribute.max_width is None:
        # An end that is left open also reaches the values beyond the form's bounds.
        least, most = least if low > -math.inf else low, most if high < math.inf else high
    elif attribute.max_width is None:
        far = FAR_DATES if attribute.is_date else FAR_NUMBERS
        least = least if math.isfinite(least) or math.isfinite(low) else far[0]
        most = most if math.isfinite(most) or math.isfinite(high) else far[1]
    return max(low, least), min(high, most)


def step(attribute: Attribute) -> int:
    """How far after one span's high end the next span starts."""
    return 0 if attribute.continuous else 1


def can_narrow(attribute: Attribute, query: Query) -> bool:
    low, high = wanted(attribute, query)
    least, most = ends(attribute.bounds)
    return min(high, most) - max(low, least) + step(attribute) > 1
