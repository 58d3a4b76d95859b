"""Reading the records of a page with learned selectors."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import groupby

from lxml import etree

from hwcrawl.results import records, words
from hwcrawl.results.columns import URL_SUFFIX, address, cell_at
from hwcrawl.results.fields import is_highlight
from hwcrawl.results.naming import numbered
from hwcrawl.results.page import ENTERED, Element, Page, text_of
from hwcrawl.results.reading import Row
from hwcrawl.results.tables import header_above, titles
from hwcrawl.results.urls import without_way_back
from hwcrawl.results.xpaths import compiled, select, value

_HREFS = compiled("descendant::a/@href")
_STANDS_FOR_TEXT = (
    f"(.//img[not(ancestor::a)]/@alt | .//@{ENTERED}"
    " | .//input[contains('text number date email url tel', @type)]/@value)[1]"
)
_SUM = re.compile(
    r"(?:(?:grand|page|sub) ?)?(?:totals?|totale?|summe|gesamt|итого|合計|合计):?", re.I
)
_WORD = re.compile(r"\w")
_CELL = re.compile(r"(?<![\w/:\]])\*\[(\d+)\]")


def take_rows(
    page: Page,
    record: str,
    span: int,
    columns: Mapping[str, str],
    link: str,
    headers: tuple[str, ...],
    wanted: Mapping[str, str],
) -> tuple[list[Row], bool]:
    """Read the records and empty them. Also says whether none seems to have been missed."""
    starts = select(record, page.root)
    rows, taken, further = [], [], _Reader(page, wanted, "")
    for _, group in groupby(starts, key=_section):
        section = list(group)
        elements = records.as_elements(section, span)
        shown = headers and _header_shown(section[0], elements[0], headers)
        reader = _Reader(page, *_follow(columns, link, headers, shown))
        for start, element in zip(section, elements, strict=True):
            row = reader.read(element, shown)
            if row and not (start in (section[0], section[-1]) and _is_frame(start, row)):
                rows.append(Row(row.cells, row.url, further.cells(element)) if wanted else row)
                taken.append(start)
    if len(rows) == 1 and not rows[0].url and _is_message(taken[0], rows[0]):
        return [], True
    whole = (
        span > 1 or not taken or not any(_is_missed(e, headers) for e in records.left_out(starts))
    )
    records.remove(taken, span)
    return rows, whole


def _section(start: Element) -> Element | None:
    """What holds a record and those that share its header."""
    parent = start.getparent()
    return parent.getparent() if parent is not None and parent.tag == "tbody" else parent


def count_links(page: Page, mark: str) -> int:
    """How many links that are left on the page lead to a record's page."""
    hrefs = _HREFS(page.root) if mark else ()
    return sum(bears_mark(href, mark) for href in hrefs)


def bears_mark(address: str, mark: str) -> bool:
    """A facet's or an export's address may share the records' folder, but it has parameters."""
    return mark in address and ("?" in mark or "?" not in address)


def _is_frame(element: Element, row: Row) -> bool:
    """Whether the first or last item is a sum, or a pager, which one page could not show."""
    opening = next(filter(None, row.cells.values()), "")
    if not (row.url or all(row.cells.values())) and _SUM.fullmatch(opening):
        return True
    if element.tag == "tr" and element.find("*[@colspan]") is None:
        return False
    links = [text_of(link) for link in element.iter("a")]
    turns = all(words.PAGER_TEXT.fullmatch(text) or len(text) < 3 for text in links)
    return turns and (len(links) > 2 or not row.url) and sum(map(bool, links)) > 1


def _is_message(element: Element, row: Row) -> bool:
    """Whether the list's only item says that there are none."""
    return sum(map(bool, row.cells.values())) < 3 and words.says_no_match(text_of(element)[:60])


def _is_missed(element: Element, headers: tuple[str, ...]) -> bool:
    return len(element) > 0 and bool(text_of(element)) and titles(element) != headers


def _header_shown(start: Element, first: Element, learned: tuple[str, ...]) -> tuple[str, ...]:
    """This section's header. A row above that shares no title with the learned one is not it."""
    shown = header_above(start, len(first))
    return shown if any(title and title in learned for title in shown) else learned


def _follow(
    columns: Mapping[str, str], link: str, learned: Sequence[str], shown: Sequence[str]
) -> tuple[Mapping[str, str], str]:
    """The selectors for a table whose columns have moved: some sites drop the filtered one."""
    if shown == learned:
        return columns, link

    def moved(xpath: str) -> str:
        found = _CELL.search(xpath)
        if not found or int(found[1]) > len(learned):
            return xpath
        title = learned[int(found[1]) - 1]
        return _CELL.sub(cell_at(shown.index(title)), xpath, 1) if title in shown else ""

    followed = {name: new for name, xpath in columns.items() if (new := moved(xpath))}
    for place, title in enumerate(shown):
        if title and title not in learned:
            followed[numbered(title.lstrip("_"), followed)] = cell_at(place)
    return followed, moved(link)


class _Reader:
    def __init__(self, page: Page, columns: Mapping[str, str], link: str) -> None:
        self._page, self._link = page, link
        self._columns = [
            (name, xpath, _whole_cell(xpath), name.endswith(URL_SUFFIX) and "@" in xpath)
            for name, xpath in columns.items()
        ]

    def cells(self, record: Element) -> dict[str, str]:
        children = list(record)
        cells = {}
        for name, xpath, place, is_url in self._columns:
            if place is not None:
                cells[name] = _cell_text(children[place]) if place < len(children) else ""
            elif is_url:
                cells[name] = self._address(xpath, record) or ""
            else:
                cells[name] = value(xpath, record)
        return cells

    def read(self, record: Element, header: tuple[str, ...]) -> Row | None:
        """The record's row; None for a repeated header, a spacer or a message."""
        url = self._address(self._link, record) if self._link else None
        if self._link and not url and _drop_highlights(record):
            url = self._address(self._link, record)
        children, cells = list(record), self.cells(record)
        if header and _repeats(header, children) and titles(record) == header:
            return None
        if not url and not any(map(_WORD.search, cells.values())):
            return None
        is_banner = len(children) > 1 and children[0].get("colspan") == str(len(children))
        return None if is_banner else Row(cells, url)

    def _address(self, xpath: str, record: Element) -> str | None:
        url = address(xpath, record, self._page.base)
        return url and without_way_back(url, self._page.url)


def _drop_highlights(record: Element) -> bool:
    """Some sites highlight even their own text, such as a rank, and so shift the fields."""
    highlights = list(filter(is_highlight, record.iterdescendants()))
    for element in highlights:
        element.tag = "mark"
    etree.strip_tags(record, "mark")
    return bool(highlights)


def _cell_text(cell: Element) -> str:
    """A cell's text, or what its icon stands for, or the value in its box."""
    text = text_of(cell)
    if text.endswith(("...", "…")):  # A tooltip may hold the whole of it.
        whole = value("(descendant-or-self::*/@title)[1]", cell)
        return whole if whole.startswith(text.rstrip(".… ") or text) else text
    return text if text or not len(cell) else value(_STANDS_FOR_TEXT, cell)


def _repeats(header: tuple[str, ...], cells: Sequence[Element]) -> bool:
    """A quick test that spares most rows the full comparison."""
    return len(cells) == len(header) and header[-1] in text_of(cells[-1])


def _whole_cell(xpath: str) -> int | None:
    """The index of the child that a selector such as `*[3]` names, which needs no XPath."""
    found = _CELL.fullmatch(xpath)
    return int(found[1]) - 1 if found and int(found[1]) else None
