"""Links that narrow or sort a list by adding to its address."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from scrapy.http import Response

from hwcrawl.links import is_safe_link
from hwcrawl.results import words
from hwcrawl.results.page import Element, Page, names_of, text_of
from hwcrawl.results.reading import Row
from hwcrawl.results.urls import Address, resolve

_ARRANGES = re.compile(r"sort|order|^(?:dir|view|format|lang\w*|locale|display)$", re.IGNORECASE)
_OTHER_WAY = {"asc": "desc", "desc": "asc", "ASC": "DESC", "DESC": "ASC"}
_NARROWS = re.compile(r"facet|filter|refine")


def facets(response: Response, rows: Sequence[Row]) -> dict[str, dict[str, str]]:
    """The label of each value by parameter, first those whose labels the `rows` show too."""
    page = Page(response)
    here = Address.of(page.url)
    cells = {cell for row in rows for cell in row.cells.values()}
    labels: dict[str, dict[str, str]] = defaultdict(dict)
    marked = set()
    for link in page.root.xpath("//a[contains(@href, '?')][not(ancestor::th)]"):
        url, text = resolve(page.base, link.get("href", "")), text_of(link)
        if not (url and text) or (there := Address.of(url))[:2] != here[:2]:
            continue
        added = [pair for pair in there.params.items() if pair[0] not in here.params]
        if len(added) == 1 and _may_filter(added[0][0]) and is_safe_link(url, text, link.attrib):
            name, value = added[0]
            labels[name].setdefault(value, text)
            if _stands_among_filters(link):
                marked.add(name)
    shown = [name for name in labels if not cells.isdisjoint(labels[name].values())]
    names = dict.fromkeys([*shown, *(name for name in labels if name in marked)])
    return {name: labels[name] for name in names if len(labels[name]) > 1}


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


def _may_filter(name: str) -> bool:
    is_record = words.RECORD_PARAM.match(name)
    return not (
        is_record or any(p.search(name) for p in (words.PAGE_PARAM, words.SIZE_PARAM, _ARRANGES))
    )


def _stands_among_filters(link: Element) -> bool:
    around = [link, *link.iterancestors()][:6]
    return any(_NARROWS.search(names_of(element)) for element in around)
