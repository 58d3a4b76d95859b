"""The records that a selector finds on one page, with their headers, ready to be read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache
from itertools import groupby

from lxml import etree

from hwcrawl.results.blocks import Block
from hwcrawl.results.content import DATE, has_date
from hwcrawl.results.naming import numbered
from hwcrawl.results.non_records import is_pager_row
from hwcrawl.results.page import Element, Page, raw_text, squeeze
from hwcrawl.results.records import ListItem, Region, heading_level
from hwcrawl.results.tables import header_above, squared, titles
from hwcrawl.results.xpaths import compiled, select

ABOVE, AFTER = "above ", "after "
"""These open the paths in a record's headings and trailers."""
Header = tuple[str, ...]

_SPANNING = compiled("boolean(tr/*/@colspan | tr/*/@rowspan)")
TEXT_ABOVE = (
    "preceding::text()[normalize-space()][position() < 40]"
    "[not(ancestor::a or ancestor::nav or ancestor::aside or ancestor::label)]"
)
TITLE_ABOVE = f"{TEXT_ABOVE}[ancestor::h1 or ancestor::h2 or ancestor::h3 or ancestor::h4]"
_TIME = re.compile(r"\d:\d\d")
_LONGEST_DATE_LINE = 100


class ListOnPage:
    """`learned` is the header that the site's list is known to have, if it has one."""

    def __init__(self, page: Page, record: str, learned: Header, *, looks_above: bool) -> None:
        self.page = page
        self.header_of: dict[Element, Header] = {}
        self.day_of: dict[Element, str] = {}
        """The date that a row's header has in the place of one title."""
        self._squared: dict[Element, Element] = {}
        self.selected: list[Element] = []
        for _, section in groupby(select_rows(record, page.root), key=_section):
            self._add_section(list(section), learned)
        self.region = Region(self.selected, learned, looks_above=looks_above)

    def _add_section(self, rows: list[Element], learned: Header) -> None:
        for parent in {row.getparent() for row in rows}:
            if parent is not None and _SPANNING(parent):
                self._squared.update(zip(parent, squared(list(parent)), strict=True))
        if learned:
            shown = header_above(rows[0], len(self.cells(rows[0])))
            is_marked = rows[0].tag == "tr" and bool(select("ancestor::table[1]//th[2]", rows[0]))
            is_known = any(title and title in learned for title in shown)
            header = shown if shown and (is_known or is_marked) else learned
            rows = [row for row in rows if not _repeats(header, self.cells(row))]
            days = list(filter(has_date, header))
            if len(days) == 1:  # It heads the section. Several would be the titles of columns.
                self.day_of.update(dict.fromkeys(rows, days[0]))
                header = tuple("" if title in days else title for title in header)
            self.header_of.update(dict.fromkeys(rows, _distinct(header)))
        self.selected += rows

    def cells(self, row: Element) -> Element:
        """The row with one child for each column."""
        return self._squared.get(row, row)

    def parts(self, item: ListItem, compound: frozenset[str]) -> list[tuple[str, Block]]:
        """What is split into fragments: all of a record but for its plain cells under a header."""
        row = item.element
        if header := self.header_of.get(row):
            cells = self.cells(row)
            places = _split_places(header, compound, len(cells))
            parts = [(path, Block([cells[place]])) for place, path in places]
        elif row in self._squared:
            parts = [("", Block([self._squared[row]]))]
        else:
            parts = [("", item.block)]
        if item.trailers:
            parts += [(AFTER + block.tag, block) for block in item.trailers]
        return parts

    def date_above(self, texts: str) -> str:
        """The nearest of the selected `texts` that gives one date, and no time as a clock would."""
        for text in map(squeeze, reversed(compiled(texts)(self.selected[0]))):
            is_short = len(text) <= _LONGEST_DATE_LINE and not _TIME.search(text)
            if is_short and has_date(text) and len(DATE.findall(text)) == 1:
                return text
        return ""


@lru_cache(maxsize=64)
def _split_places(header: Header, compound: frozenset[str], width: int) -> list[tuple[int, str]]:
    """The place and the path of each cell that has no title, or has parts."""
    padded = enumerate((*header, *[""] * width)[:width])
    return [(n, f"/{title or n}") for n, title in padded if not title or title in compound]


def heading_parts(item: ListItem) -> list[tuple[str, Block]]:
    return [(ABOVE + heading_level(block), block) for block in item.headings]


def select_rows(record: str, root: Element) -> list[Element]:
    """What a selector finds, without pagers, and without banners across a table of columns."""
    return as_rows(select(record, root))


def as_rows(selected: Sequence[Element]) -> list[Element]:
    found = [element for element in selected if element.getparent() is not None]
    if found and found[0].tag == "tr" and 2 * sum(len(row) > 1 for row in found) >= len(found):
        found = [row for row in found if len(row) > 1]
    for end in (-1, 0):
        if len(found) > 1 and is_pager_row(found[end]):
            del found[end]
    return found


def as_one_element(item: ListItem) -> Element:
    """A record of several siblings, from the selected one on, as a user's selectors see it."""
    record = etree.Element("record")
    nodes = [element for block in (item.block, *item.trailers) for element in block.elements]
    first = item.element
    for node in (first, *first.itersiblings()):
        record.append(deepcopy(node))
        if node is nodes[-1]:
            break
    return record


def _section(row: Element) -> Element | None:
    """What holds a record and those that share its header."""
    parent = row.getparent()
    return parent.getparent() if parent is not None and parent.tag == "tbody" else parent


def _repeats(header: Sequence[str], row: Element) -> bool:
    """Whether a row is the header again. Its last cell spares most rows the full comparison."""
    is_like = len(row) == len(header) and header[-1].partition(" ")[0] in raw_text(row[-1])
    return is_like and titles(row) == header


def _distinct(header: Header) -> Header:
    names: dict[str, None] = {}
    found = []
    for title in header:
        is_title = any(map(str.isalnum, title)) or title in ("#", "№", "%")
        found.append(numbered(title.lstrip("_"), names) if is_title else "")
        names[found[-1]] = None
    return tuple(found)
