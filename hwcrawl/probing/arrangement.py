"""Chooses the page size and the order that make a harvest cheapest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, urlsplit

from hwcrawl.forms import Field, Role
from hwcrawl.probing.columns import likeness
from hwcrawl.probing.guesses import is_range
from hwcrawl.probing.prober import Probe, Prober
from hwcrawl.results import ALL, Link
from hwcrawl.results.sizes import ANY_SIZE, MOST_ROWS_AT_ONCE, size_parameter
from hwcrawl.results.urls import Address
from hwcrawl.results.words import is_page_param
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.resizing import resize_requests, sizes_of
from hwcrawl.text import words

_MOST_SIZES = 4


async def enlarge_pages(prober: Prober, context: FormValues, fields: Sequence[Field]) -> None:
    """Put the largest page size that the site honours into the base values."""
    usual = await prober.probe(context)
    paged = [hit for hit in (usual, *prober.hits) if hit.rows and hit.reading and hit.reading.next]
    sample = paged[0] if paged else usual
    is_small = (sample.count or ALL) <= MOST_ROWS_AT_ONCE and not context.values
    most = ALL if is_small else MOST_ROWS_AT_ONCE
    offers = list(_offers(fields, sample)) or list(_size_in_pager(prober, sample))
    larger = [(size, offer) for size, offer in offers if len(sample.rows) < size <= most]
    for size, offer in sorted(larger, key=lambda offer: -offer[0])[:_MOST_SIZES]:
        probe = await prober.probe(sample.form_values | offer)
        if _skips_rows(probe, size):
            prober.dismiss(probe)
        elif len(probe.rows) >= len(sample.rows) + bool(paged):
            prober.extend_base(offer)
            # A full page with no pager may offer to grow once more.
            if not paged and len(sample.rows) < len(probe.rows) == size and not _next_url(probe):
                await enlarge_pages(prober, context, fields)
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


def _next_url(probe: Probe) -> str:
    onward = probe.reading and probe.reading.next
    return onward.url if isinstance(onward, Link) else ""


def _skips_rows(probe: Probe, size: int) -> bool:
    """Whether the site cut the page short, and its next one starts as if it had not."""
    params = Address.of(_next_url(probe)).params
    offsets = {value for name, value in params.items() if is_page_param(name)}
    return len(probe.rows) < size and not offsets.isdisjoint({str(size), str(size + 1)})


def _size_in_pager(prober: Prober, probe: Probe) -> Iterator[tuple[int, FormValues]]:
    """A size that no control offers, under the name that the pager's addresses give it."""
    name = size_parameter(_next_url(probe), len(probe.rows))
    if name and name not in prober.source.hidden:
        yield ANY_SIZE, FormValues(parameters={name: str(ANY_SIZE)})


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
