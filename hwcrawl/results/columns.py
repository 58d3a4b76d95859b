"""From fields to columns: which are worth keeping, what they are called, and which is the link."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from statistics import fmean
from urllib.parse import urlsplit

from hwcrawl.results.controls import SCRIPTED_LINK
from hwcrawl.results.fields import Field, split
from hwcrawl.results.naming import name_for, numbered
from hwcrawl.results.page import HEADINGS, Element, lines_of, names_of, tag_of, text_of
from hwcrawl.results.records import RUN, section_sizes
from hwcrawl.results.urls import resolve
from hwcrawl.results.xpaths import select, value
from hwcrawl.safety import RowLink, is_safe_link, may_open_rows
from hwcrawl.urls import looks_like_file

URL_SUFFIX = " url"
_OTHER_PAGE = re.compile(
    r"(?<![a-z])(?:authors?|users?|members?|memberlist|profile|categor(?:y|ies)|tags?|owner|"
    r"viewforum|comments?|download|cart|basket|share|reply|history|diff|cached?|similar|print|"
    r"brand)(?![a-z])"
)
_TITLE_NAME = re.compile(r"title|subject|summary|name|heading|bookmark")
_JOINING = re.compile(r".*:|by|in|on|at|of|from|von|am|par|le|de|por|en|di|door", re.IGNORECASE)
_RECORD_LINKS = (
    "(ancestor-or-self::a/@href)[1]",
    "@data-href",
    "@data-url",
    "@onclick",
    "(.//form[not(@method) or translate(@method,'GET','get')='get'][not(.//@name)]/@action)[1]",
)
_MOST_COLUMNS = 120
_MOST_ICONS = 6


@dataclass(frozen=True, slots=True)
class Listing:
    """The records of one sample."""

    base: str
    records: Sequence[Element]


@dataclass(slots=True)
class Column:
    field: Field
    values: list[str]
    name: str = ""
    link: str = ""
    urls: Sequence[str | None] = ()

    @property
    def is_constant(self) -> bool:
        filled = list(filter(None, self.values))
        return len(set(filled)) == 1 and len(filled) > 1


def address(xpath: str, record: Element, base: str) -> str | None:
    """The absolute address that a link selector finds."""
    href = value(xpath, record)
    if xpath.endswith("@onclick"):
        href = found[1] if (found := SCRIPTED_LINK.search(href)) else ""
    return resolve(base, href)


def link_in(xpath: str) -> str:
    return f"({xpath}/descendant-or-self::a/@href)[1]"


def cell_at(place: int) -> str:
    return f"*[{place + 1}]"


def learn_columns(
    listings: Sequence[Listing], headers: Sequence[str], stems: frozenset[str]
) -> tuple[dict[str, str], str]:
    """Column selectors by name, and the selector of the record's own link."""
    records = [record for listing in listings for record in listing.records]
    if records[0].tag == RUN:  # the header names the cells of each record's first row
        named = _headed([record[0] for record in records], headers, stems, "tr[1]/")
        fields = chain(named, split(records, ".", stems))
    else:
        fields = chain(
            _headed(records, headers, stems, "") if headers else split(records, ".", stems)
        )
    columns = [_column(found, listings) for found in list(fields)[:_MOST_COLUMNS]]
    columns = [column for column in columns if not (headers and _is_button(column))]
    own = _own_link([*columns, *_record_links(columns, listings)], listings)
    if own and not headers and (other := _stand_in(own, columns)):
        columns[columns.index(own)] = own = _either(own, other, listings)
        columns.remove(other)
    kept = _distinct([column for column in columns if _is_data(column, headers)])
    title = _title(kept, own)
    for column in kept:
        column.name = name_for(column.field, column.values, is_title=column is title)
    selectors: dict[str, str] = {}
    seen = [own.urls] if own else []
    for column in columns:
        if column.name:
            column.name = numbered(column.name, selectors)
            selectors[column.name] = column.field.xpath
        if _is_further_link(column, seen):
            seen.append(column.urls)
            name = column.name or next(filter(str.isalpha, column.values), "link").lower()[:30]
            selectors[numbered(name, selectors, URL_SUFFIX)] = column.link
    return selectors | _image(records), own.link if own else ""


def _headed(
    records: Sequence[Element], headers: Sequence[str], stems: frozenset[str], prefix: str
) -> Iterator[Field]:
    """Each cell whole, and also its parts if it holds several lines or a link among others."""
    for place, header in enumerate(headers):
        cells = [record[place] for record in records if len(record) > place]
        yield Field(prefix + cell_at(place), cells, header)
        if cells and (fmean(map(_is_compound, cells)) > 0.3 or any(map(_has_badge, cells))):
            yield from split(cells, prefix + cell_at(place), stems)


def _has_badge(cell: Element) -> bool:
    """Whether a link has a label such as "New" beside it, as only a few rows may."""
    return bool(select("a/../*[not(self::a)][@class][normalize-space()]", cell))


def _is_compound(cell: Element) -> bool:
    link = cell.find(".//a")
    if link is None:
        return len(lines_of(cell)) > 1 and any(child.tag != "br" for child in cell)
    return text_of(link) != text_of(cell)


def _column(found: Field, listings: Sequence[Listing], link: str = "") -> Column:
    pairs = [(record, listing.base) for listing in listings for record in listing.records]
    column = Column(found, [value(found.xpath, record) for record, _ in pairs])
    if link := link or _link_of(found):
        column.link = link
        column.urls = [address(link, record, base) for record, base in pairs]
    return column


def _link_of(found: Field) -> str:
    """The selector of the link in a field, or of the one around it and its neighbours."""
    node = found.node or found.xpath
    if any(next(element.iter("a"), None) is not None for element in found.elements):
        return link_in(node)
    is_wrapped = any(select("ancestor::a[@href]", element) for element in found.elements[:1])
    return f"({node}/ancestor::a/@href)[1]" if is_wrapped else ""


def _record_links(columns: Sequence[Column], listings: Sequence[Listing]) -> Iterator[Column]:
    """Links that belong to no one field: around the record, in its attributes, or buttons."""
    for link in (*_RECORD_LINKS, *(link for column in columns for link in _later_links(column))):
        yield _column(Field("''"), listings, link)


def _later_links(column: Column) -> Iterator[str]:
    """The links after a field's first that are only icons, and so are no fields themselves."""
    node = column.field.node or column.field.xpath
    for element in column.field.elements[:1]:
        for place, link in enumerate(select(".//a[@href]", element)[1:_MOST_ICONS], 2):
            if not text_of(link):
                yield f"({node}//a/@href)[{place}]"


def _own_link(columns: Sequence[Column], listings: Sequence[Listing]) -> Column | None:
    linked = [column for column in columns if any(column.urls)]
    scores = [_ownership(column, linked, listings) - i / 20 for i, column in enumerate(linked)]
    if not scores or max(scores) <= 0:
        return None
    return linked[scores.index(max(scores))]


def _stand_in(own: Column, columns: Sequence[Column]) -> Column | None:
    """The link that takes the place of `own` in just the records that are written another way."""
    lacking = [url is None for url in own.urls]
    if own in columns and any(lacking):
        for column in columns:
            if column.link and [url is not None for url in column.urls] == lacking:
                return column if _is_safe(column) else None
    return None


def _either(one: Column, other: Column, listings: Sequence[Listing]) -> Column:
    xpath = f"({one.field.node or one.field.xpath} | {other.field.node or other.field.xpath})[1]"
    return _column(Field(xpath, one.field.elements), listings)


def _ownership(column: Column, linked: Sequence[Column], listings: Sequence[Listing]) -> float:
    """How likely a link is to lead to the record's own page. Not at all, if 0 or less."""
    rest = iter(column.urls)
    sections = (size for listing in listings for size in section_sizes(listing.records))
    distinct = sum(len(set(islice(rest, size)) - {None}) for size in sections)
    found = [(url, text) for url, text in zip(column.urls, column.values, strict=True) if url]
    present, unique = len(found) / len(column.urls), distinct / len(found)
    links = [RowLink(url, text) for url, text in found]
    if present < 0.4 or unique < 0.8 or not may_open_rows(links, listings[0].base):
        return -1
    first = column.field.elements[0] if column.field.elements else None
    around = [] if first is None else [first, *first.iterancestors()][:3]
    names = " ".join([column.field.label.lower(), *map(names_of, around[:2])])
    is_title = any(tag_of(e) in HEADINGS for e in around) or bool(_TITLE_NAME.search(names))
    elsewhere = fmean(bool(_OTHER_PAGE.search(f"{_place(url)} {names}")) for url, _ in found) > 0.8
    if elsewhere and unique < 0.9:
        return -1
    echoes = sum(other.urls == column.urls for other in linked) > 1
    on_site = urlsplit(found[0][0]).netloc == urlsplit(listings[0].base).netloc
    length = 0 if column.is_constant else min(fmean(len(text) for _, text in found), 30) / 30
    is_attachment = not is_title and all(looks_like_file(url) for url, _ in found[:20])
    merits = is_title + echoes / 2 + on_site + length - 1.5 * elsewhere - 2 * is_attachment
    return 6 * present * unique**2 + merits


def _place(url: str) -> str:
    """An address without the part that may be a record's title."""
    parts = urlsplit(url.lower())
    return parts.path if parts.query else parts.path.rstrip("/").rpartition("/")[0]


def _is_safe(column: Column) -> bool:
    label = next(filter(None, column.values), "") if column.is_constant else ""
    return fmean(is_safe_link(url, label) for url in [*filter(None, column.urls)][:20]) > 0.5


def _is_button(column: Column) -> bool:
    """Whether an untitled cell is one link in every row: a script tells which record it is for."""
    is_one_link = any(column.urls) and len(set(column.urls)) == 1
    return is_one_link and column.is_constant and not column.field.label


def _is_data(column: Column, headers: Sequence[str]) -> bool:
    """Whether a column holds the record's text, and not the template's or an action's."""
    found = column.field
    is_action = column.is_constant and len(set(column.urls) - {None}) > 1
    if found.label and found.label in headers:
        is_spacer = not any(column.values) and not any(map(str.isalnum, found.label[:1]))
        return not is_spacer and not (is_action and not _is_safe(column))
    if is_action or not any(char.isalnum() for text in column.values for char in text):
        return False
    if column.is_constant and not found.label:
        scripted = bool(column.link) and not any(column.urls)
        return bool(found.elements) and not scripted and not _JOINING.fullmatch(max(column.values))
    return True


def _distinct(columns: Sequence[Column]) -> list[Column]:
    """Without the unlabelled columns that only repeat an earlier one."""
    seen: set[tuple[str, ...]] = set()
    kept = []
    for column in columns:
        if column.field.label or column.is_constant or tuple(column.values) not in seen:
            kept.append(column)
        seen.add(tuple(column.values))
    return kept


def _title(columns: Sequence[Column], own: Column | None) -> Column | None:
    def rank(column: Column) -> tuple[bool, bool, bool]:
        around = [e for first in column.field.elements[:1] for e in (first, *first.iterancestors())]
        heading = any(tag_of(element) in HEADINGS for element in around[:3])
        is_own = bool(own and column.urls == own.urls)
        # A cell with more than the link in it has its header's name, and the link is the title.
        return is_own, heading, is_own and bool(around) and around[0].tag == "a"

    worded = [c for c in columns if any(char.isalpha() for text in c.values for char in text)]
    best = max(worded, key=rank, default=None)
    return best if best and (any(rank(best)) or (own and not own.field.elements)) else None


def _is_further_link(column: Column, seen: Sequence[Sequence[str | None]]) -> bool:
    def repeats(urls: Sequence[str | None]) -> bool:
        return all(
            url is None or url.partition("#")[0] == (other or "").partition("#")[0]
            for url, other in zip(column.urls, urls, strict=True)
        )

    return any(column.urls) and not any(map(repeats, seen)) and _is_safe(column)


def _image(records: Sequence[Element]) -> dict[str, str]:
    """The record's picture, if the records have different ones: an icon is not worth a column."""
    for xpath in ("(.//img/@data-src)[1]", "(.//img/@src)[1]"):
        if len({value(xpath, record) for record in records}) > max(2, len(records) / 2):
            return {f"image{URL_SUFFIX}": xpath}
    return {}


def keep_names(
    columns: Mapping[str, str], earlier: Mapping[str, str], records: Sequence[Element]
) -> dict[str, str]:
    """Give each column the name of the earlier column that reads the same, so feeds stay even."""

    def read(xpath: str) -> list[str]:
        return [value(xpath, record) for record in records]

    before = {name: read(xpath) for name, xpath in earlier.items()}
    renamed: dict[str, str] = {}
    for name, xpath in columns.items():
        now = read(xpath)
        agreement = Counter(
            {
                old: sum(a == b != "" for a, b in zip(now, was, strict=True))
                for old, was in before.items()
            }
        )
        old = max(agreement, key=lambda old: (agreement[old], old == name), default=name)
        if agreement[old] > sum(map(bool, now)) / 2:
            renamed[name] = old
            del before[old]
    result: dict[str, str] = {}
    for name, xpath in columns.items():
        suffix = URL_SUFFIX if name.endswith(URL_SUFFIX) else ""
        taken = {*result, *renamed.values()}
        result[renamed.get(name) or numbered(name.removesuffix(suffix), taken, suffix)] = xpath
    return result


def as_link(xpath: str, records: Sequence[Element]) -> str:
    """A user's link selector, which may name the link or its address."""
    return link_in(f"({xpath})") if any(select(xpath, record) for record in records) else xpath
