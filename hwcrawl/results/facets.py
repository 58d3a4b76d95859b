"""Links that narrow or sort a list by adding to its address."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scrapy.http import Response

from hwcrawl.results import words
from hwcrawl.results.page import Element, Page, is_only_child, names_of, text_of
from hwcrawl.results.reading import Row
from hwcrawl.results.urls import Address, resolve
from hwcrawl.safety import is_safe_link

_ARRANGES = re.compile(r"sort|order|^(?:dir|view|format|lang\w*|locale|display)$", re.IGNORECASE)
_OTHER_WAY = {"asc": "desc", "desc": "asc", "ASC": "DESC", "DESC": "ASC"}
_NARROWS = re.compile(r"facet|filter|refine")
_ROUTES = re.compile(r"title|action|do|cmd|module|controller|route|r|option|task|theme|skin")
_CHOSEN = re.compile(r"(?<![a-z])(?:active|current|selected|on)(?![a-z])")
_EVERY = re.compile(r"\W*(?:all|any|every|alle|tou[st]|tod[oa]s|tutt[ie]|все|すべて|全)", re.I)
_INCLUDES = re.compile(r"(?:include|including|also (?:show|search)|show (?:also|hidden))\b", re.I)
_MOST_TABS = 60
_COUNT = re.compile(r"\(?\d[\d,. ]*\)?")


class _Choice(NamedTuple):
    """A link that sets one parameter of the page's own address."""

    name: str
    value: str
    link: Element


def facets(response: Response, rows: Sequence[Row]) -> dict[str, dict[str, str]]:
    """The label of each value by parameter, first those whose labels the `rows` show too."""
    cells = {cell for row in rows for cell in row.cells.values()}
    labels: dict[str, dict[str, str]] = defaultdict(dict)
    marked = set()
    for name, value, link in _choices(response):
        labels[name].setdefault(value, text_of(link))
        if _stands_among_filters(link) or _is_tab(link):
            marked.add(name)
    shown = [name for name in labels if not cells.isdisjoint(labels[name].values())]
    names = dict.fromkeys([*shown, *(name for name in labels if name in marked)])
    return {name: labels[name] for name in names if len(labels[name]) > 1}


def other_views(response: Response) -> dict[str, str]:
    """By parameter, a value that may list further records: another tab, or "include..."."""
    return {
        name: value
        for name, value, link in _choices(response)
        if _is_tab(link) or _INCLUDES.match(text_of(link))
    }


def _choices(response: Response) -> Iterator[_Choice]:
    page = Page(response)
    here = Address.of(page.url)
    for link in page.root.xpath("//a[contains(@href, '?')][not(ancestor::th)]"):
        url, text = resolve(page.base, link.get("href", "")), text_of(link)
        if not (url and text) or (there := Address.of(url))[:2] != here[:2]:
            continue
        changed = [p for p in there.params.items() - here.params.items() if _may_filter(p[0])]
        # From ?list=oaks, ?describe=oaks does something else with the same thing.
        dropped = {value for name, value in here.params.items() if name not in there.params}
        is_choice = len(changed) == 1 and (changed[0][1] not in dropped or changed[0][1].isdigit())
        if is_choice and is_safe_link(url, text, link.attrib):
            yield _Choice(*changed[0], link)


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
    is_record = words.RECORD_PARAM.match(name) or _ROUTES.fullmatch(name)
    return not (
        is_record or any(p.search(name) for p in (words.PAGE_PARAM, words.SIZE_PARAM, _ARRANGES))
    )


def _is_tab(link: Element) -> bool:
    """Whether it stands in a row of which another member, not "All", is marked as chosen."""
    item = link.getparent() if is_only_child(link) else link
    row = None if item is None else item.getparent()
    if row is None or not 1 < len(row) <= _MOST_TABS:
        return False
    chosen = [m for m in row if any(_CHOSEN.search(names_of(e)) for e in (m, *m[:1]))]
    return len(chosen) == 1 and chosen[0] is not item and not _EVERY.match(text_of(chosen[0]))


def _stands_among_filters(link: Element) -> bool:
    if len(link) > 1 and _COUNT.fullmatch(text_of(link[-1])):
        return True
    around = [link, *link.iterancestors()][:6]
    return any(_NARROWS.search(names_of(element)) for element in around)
