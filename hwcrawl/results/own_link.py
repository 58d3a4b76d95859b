"""Choosing, among the links of a record, the one that leads to its own page."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import fmean
from urllib.parse import urlsplit

from hwcrawl.results.cells import address_in
from hwcrawl.results.fragments import Fragment
from hwcrawl.results.page import HEADINGS, names_of, text_of
from hwcrawl.results.records import ListItem
from hwcrawl.safety import RowLink, is_safe_link, may_open_rows
from hwcrawl.urls import looks_like_file

_OTHER_PAGE = re.compile(
    r"(?<![a-z])(?:authors?|users?|members?|memberlist|profile|categor(?:y|ies)|tags?|owner|"
    r"viewforum|comments?|download|cart|basket|share|reply|history|diff|cached?|similar|print|"
    r"brand)(?![a-z])"
)
_TITLE_NAME = re.compile(r"title|subject|summary|name|heading|bookmark")
_MOST_SECTIONS = 3
"""A record may stand in each of a few sections, such as matches by title and by text."""
_ENOUGH = 20


@dataclass(eq=False)
class LinkColumn:
    """The first, second or later link of one field, by the number of the record."""

    urls: Mapping[int, str]
    fragments: Mapping[int, Fragment]
    label: str
    place: int
    constant_text: str

    @cached_property
    def links(self) -> list[RowLink]:
        """Enough of the links to judge them by, each with its own text."""
        found = []
        for number, url in islice(self.urls.items(), _ENOUGH):
            fragment = self.fragments[number]
            written = list(dict.fromkeys(fragment.links))[self.place]
            inside = [] if fragment.element is None else fragment.element.iter()
            anchor = next((each for each in inside if address_in(each) == written), None)
            found.append(RowLink(url, text_of(anchor) if anchor is not None else fragment.text))
        return found

    @cached_property
    def is_safe(self) -> bool:
        """A title may read "Delete", so only a text that never changes counts against a link."""
        texts = {link.text for link in self.links}
        text = texts.pop() if len(texts) == 1 < len(self.links) else ""
        return not self.links or fmean(is_safe_link(link.url, text) for link in self.links) > 0.5

    @property
    def _first(self) -> Fragment:
        return self.fragments[next(iter(self.urls or self.fragments))]

    @property
    def names(self) -> str:
        """What the header and the markup call it."""
        element = self._first.element
        around = [] if element is None else [element, *islice(element.iterancestors(), 1)]
        return " ".join([self.label.lower(), *map(names_of, around)])

    @property
    def is_title(self) -> bool:
        return is_in_heading(self._first) or bool(_TITLE_NAME.search(self.names))


def is_in_heading(fragment: Fragment) -> bool:
    element = fragment.element
    around = [] if element is None else [element, *islice(element.iterancestors(), 2)]
    return any(each.tag in HEADINGS for each in around)


def choose_own_link(
    columns: Sequence[LinkColumn], items: Sequence[ListItem], base: str
) -> LinkColumn | None:
    sections = _sections(items)
    echoes = Counter(frozenset(column.urls.items()) for column in columns)
    best, best_score = None, 0.0
    for place, column in enumerate(each for each in columns if each.urls):
        present = len(column.urls) / len(items)
        unique = len({(sections[n], url) for n, url in column.urls.items()}) / len(column.urls)
        if present < 0.4 or unique < 0.8 or not may_open_rows(column.links, base):
            continue
        urls = list(islice(column.urls.values(), _ENOUGH))
        names = column.names
        is_elsewhere = fmean(bool(_OTHER_PAGE.search(f"{_folder(u)} {names}")) for u in urls) > 0.8
        if is_elsewhere and unique < 0.9:
            continue
        is_echoed = echoes[frozenset(column.urls.items())] > 1
        is_on_site = urlsplit(urls[0]).netloc == urlsplit(base).netloc
        is_attachment = not column.is_title and all(map(looks_like_file, urls))
        length = fmean(len(column.fragments[number].text) for number in column.urls)
        wordiness = 0 if column.constant_text or column.place else min(length, 30) / 30
        merits = column.is_title + is_echoed / 2 + is_on_site + wordiness
        score = 6 * present * unique**2 + merits - 1.5 * is_elsewhere - 2 * is_attachment
        if (score := score - place / 20) > best_score:
            best, best_score = column, score
    return best


def _sections(items: Sequence[ListItem]) -> list[object]:
    """For each record, the part of its page within which its link must be the only one."""
    parents = [item.block.elements[0].getparent() for item in items]
    roots = [None if parent is None else parent.getroottree().getroot() for parent in parents]
    counts = Counter(root for root, _ in set(zip(roots, parents, strict=True)))
    return [
        parent if counts[root] <= _MOST_SECTIONS else root
        for root, parent in zip(roots, parents, strict=True)
    ]


def _folder(url: str) -> str:
    """An address without the part that may be a record's title."""
    parts = urlsplit(url.lower())
    return parts.path if parts.query else parts.path.rstrip("/").rpartition("/")[0]
