"""Links that narrow a list, each by giving one more parameter a value."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from scrapy.http import Response

from hwcrawl.links import is_safe_link
from hwcrawl.results import words
from hwcrawl.results.page import Element, Page, names_of, text_of
from hwcrawl.results.reading import Row
from hwcrawl.results.urls import Address, resolve

_ARRANGES = re.compile(r"sort|order|^(?:dir|view|format|lang\w*|locale|display)$", re.IGNORECASE)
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


def _may_filter(name: str) -> bool:
    is_record = words.RECORD_PARAM.match(name)
    return not (
        is_record or any(p.search(name) for p in (words.PAGE_PARAM, words.SIZE_PARAM, _ARRANGES))
    )


def _stands_among_filters(link: Element) -> bool:
    around = [link, *link.iterancestors()][:6]
    return any(_NARROWS.search(names_of(element)) for element in around)
