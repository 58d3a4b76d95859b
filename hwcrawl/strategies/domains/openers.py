"""Where to start on a site that refuses the empty query."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod

from hwcrawl.query import Attribute, Interface, Match, Query, Span, Term


def openers(interface: Interface) -> list[Query]:
    """Queries to start from: each combination of listed values, for the cheapest atomic query.

    That is the empty query alone where the site accepts it, and none where every atom has a text
    box with no known value.
    """
    choices = [
        {name: _terms(interface[name]) for name in sorted(atom)}
        for atom in interface.atomic_queries
    ]
    cheapest = min(
        (terms for terms in choices if all(terms.values())),
        key=lambda terms: prod(map(len, terms.values())),
        default=None,
    )
    if cheapest is None:
        return []
    return [Query(dict(zip(cheapest, row, strict=True))) for row in product(*cheapest.values())]


def _terms(attribute: Attribute) -> Sequence[Term]:
    low, high = attribute.bounds.low, attribute.bounds.high
    if attribute.match is not Match.RANGE or low is None or high is None:
        return attribute.options
    width = attribute.max_width or high - low + 1
    return [Span(start, min(start + width - 1, high)) for start in range(low, high + 1, width)]
