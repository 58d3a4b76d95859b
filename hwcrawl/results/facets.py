"""Links that narrow or sort a list by adding to its address."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from scrapy.http import Response

from hwcrawl.results.page import Page, text_of
from hwcrawl.results.reading import Row
from hwcrawl.results.siblings import Listed, link_families
from hwcrawl.results.urls import Address, resolve
from hwcrawl.safety import is_safe_link

_OTHER_WAY = {"asc": "desc", "desc": "asc", "ASC": "DESC", "DESC": "ASC"}


def facets(response: Response, rows: Sequence[Row]) -> dict[str, dict[str, str]]:
    """The label of each value by parameter, first those whose labels the `rows` show too."""
    cells = {cell for row in rows for cell in row.cells.values()}
    shown, marked = {}, {}
    for family in link_families(response, Listed(response.url, {}, None, rows)):
        labels = {
            member.parameters[family.name]: member.label
            for member in family.members
            if member.may_follow and member.parameters.get(family.name)
        }
        if len(labels) > 1 and not cells.isdisjoint(labels.values()):
            shown[family.name] = labels
        elif len(labels) > 1 and (family.is_among_filters or family.is_series or family.current):
            marked[family.name] = labels
    return shown | marked


def sort_links(response: Response, column: str) -> Iterator[dict[str, str]]:
    """The parameters that the link in a column's title sets, and then those of the other way."""
    page = Page(response)
    here = Address.of(page.url)
    for link in page.root.xpath("//th//a[@href]"):
        url = resolve(page.base, link.get("href", "")) if text_of(link).startswith(column) else None
        if url and (there := Address.of(url))[:2] == here[:2] and is_safe_link(url):
            added = dict(sorted(there.params.items() - here.params.items()))
            yield added
            flipped = {name: _OTHER_WAY.get(value, value) for name, value in added.items()}
            yield flipped if flipped != added else {n: f"-{value}" for n, value in added.items()}
