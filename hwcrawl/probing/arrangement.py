"""Chooses the page size and the order that make a harvest cheapest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, urlsplit

from hwcrawl.forms import Field, Role
from hwcrawl.probing.columns import likeness
from hwcrawl.probing.guesses import is_range
from hwcrawl.probing.prober import Probe, Prober
from hwcrawl.results import ALL
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.resizing import resize_requests, sizes_of
from hwcrawl.text import words

_MOST_SIZES = 4
# Asking a site for more than this in one page could harm it.
_MOST_ROWS_AT_ONCE = 5000


async def enlarge_pages(prober: Prober, context: FormValues, fields: Sequence[Field]) -> None:
    """Put the largest page size that the site honours into the base values."""
    usual = await prober.probe(context)
    paged = [hit for hit in (usual, *prober.hits) if hit.rows and hit.reading and hit.reading.next]
    sample = paged[0] if paged else usual
    is_small = (sample.count or ALL) <= _MOST_ROWS_AT_ONCE and not context.values
    most = ALL if is_small else _MOST_ROWS_AT_ONCE
    offers = [offer for offer in _offers(fields, sample) if len(sample.rows) < offer[0] <= most]
    for _, offer in sorted(offers, key=lambda offer: -offer[0])[:_MOST_SIZES]:
        probe = await prober.probe(sample.form_values | offer)
        if len(probe.rows) >= len(sample.rows) + bool(paged):
            prober.extend_base(offer)
            return


async def sort_by_a_range(prober: Prober, context: FormValues, fields: Sequence[Field]) -> None:
    """Under a cap, a list sorted by a range field tells the planner where to go on from."""
    usual = await prober.probe(context)
    is_capped = usual.reading and usual.reading.overflow
    order = next(_orders_by_a_range(fields), None) if is_capped else None
    if order and (await prober.probe(context | order)).count == usual.count:
        prober.extend_base(order)


def _orders_by_a_range(fields: Sequence[Field]) -> Iterator[FormValues]:
    ranges = [text for field in fields if is_range(field) for text in (field.label, field.name)]
    for field in fields:
        for option in field.options if field.role is Role.SORT else ():
            names = (word for word in words(option.label) if len(word) > 3)
            if any(likeness(name, *ranges) == 1 for name in names):
                yield FormValues({field.name: option.value})


def _offers(fields: Sequence[Field], probe: Probe) -> Iterator[tuple[int, FormValues]]:
    """Each page size on offer with the ways to ask for it, the cheapest way first."""
    for field in fields:
        if field.role is Role.PAGE_SIZE and not field.is_hidden:
            yield from ((size, FormValues({field.name: v})) for size, v in sizes_of(field).items())
    if probe.page:
        response = probe.page.response
        current = set(parse_qsl(urlsplit(response.url).query))
        for size, request in resize_requests(response, len(probe.rows)).items():
            new = dict(
                pair for pair in parse_qsl(urlsplit(request.url).query) if pair not in current
            )
            if named := {name: v for name, v in new.items() if v == str(size)} or new:
                yield size, FormValues(parameters=named)
            # Where a query fills many pages, one more request to enlarge them soon pays.
            if size > 2 * len(probe.rows):
                yield size, FormValues(resize=size)
