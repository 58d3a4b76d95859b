"""Column headers, and cells that span columns or rows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from copy import deepcopy

from lxml import etree

from hwcrawl.results.content import has_date
from hwcrawl.results.page import SPOKEN, Element, names_of, text_of
from hwcrawl.results.preformatted import writable

_MAX_SPAN = {"colspan": 50, "rowspan": 1000}
_SORT_MARKS = re.compile(r"^[▲▼△▽▴▾↑↓⇅↕⬆⬇^ ]+|(?: ?[▲▼△▽▴▾↑↓⇅↕⬆⬇^:]){1,4}$")
_LONGEST_TITLE = 60
_HEADER_NAME = re.compile(r"head|hdr|categor|caption")
_DIGIT = re.compile(r"\d")
_ROWS_ABOVE = etree.XPath(
    "ancestor::table[1]/thead/tr | ../preceding-sibling::tbody[last()]/tr[1]"
    " | ../preceding-sibling::tr | preceding-sibling::*[position() < 5]"
)
_ROWS_APART = etree.XPath(
    "ancestor::table[1][not(.//th)]/preceding::table[1][not(.//td[normalize-space()])]//tr[th]"
)
"""A grid that scrolls keeps its header in a table of its own, just before the rows."""
_SORT_LINK = etree.XPath(
    ".//a/@href[contains(translate(., 'S', 's'), 'sort') or contains(., 'order')]"
)
_PLAIN_TEXT = etree.XPath(
    "boolean(.//text()[normalize-space()][not(ancestor::b or ancestor::strong or ancestor::th)])"
)


def span_of(cell: Element, attribute: str) -> int:
    span = cell.get(attribute, "")
    return min(int(span), _MAX_SPAN[attribute]) or 1 if span.isdecimal() and len(span) < 5 else 1


def squared(rows: Sequence[Element]) -> list[Element]:
    """The rows with one child for each column. A cell that spans rows is repeated in each."""
    result = []
    above: dict[int, tuple[Element, int]] = {}
    for row in rows:
        if row.tag != "tr" or not (above or any(_spans(cell) for cell in row)):
            result.append(row)
            continue
        square = etree.Element("tr", {"class": writable(row.get("class", ""))})
        cells, inherited, above = list(reversed(row)), above, {}
        while cells or len(square) in inherited:
            if len(square) in inherited:
                cell, left = inherited[len(square)]
            else:
                cell = cells.pop()
                left = span_of(cell, "rowspan")
            if left > 1:
                above[len(square)] = cell, left - 1
            square.append(deepcopy(cell))
            square.extend(etree.Element("td") for _ in range(span_of(cell, "colspan") - 1))
        result.append(square)
    return result


def _spans(cell: Element) -> bool:
    return cell.get("colspan", "1") != "1" or cell.get("rowspan", "1") != "1"


def titles(row: Element) -> tuple[str, ...]:
    """A header row's texts, without sort arrows."""
    return tuple(_SORT_MARKS.sub("", text_of(cell) or _described(cell)) for cell in row)


def _described(cell: Element) -> str:
    for element in cell.iter():
        if text := element.get(SPOKEN) or element.get("alt"):
            return text
    return ""


def header_above(row: Element, width: int) -> tuple[str, ...]:
    """The titles of the nearest header row above `row` that has `width` columns."""
    above = [other for other in _ROWS_APART(row) + _ROWS_ABOVE(row) if other.tag == row.tag]
    above = [other for other in above if len(other) > 1 or width == 1]  # not a group's name
    for header in reversed(squared(above)):
        names = titles(header)  # Blank cells may stand over columns that this list leaves out.
        is_as_wide = len(names) == width or (len(names) > width > 2 and not any(names[width:]))
        if is_as_wide and any(names) and _is_header(header, row):
            return names[:width]
    # The last column, of buttons, often has no head at all.
    short = (h for h in squared(above) if len(h) == width - 1 > 1 and {c.tag for c in h} == {"th"})
    return next(((*titles(header), "") for header in short), ())


def _is_header(header: Element, row: Element) -> bool:
    if row.tag == "tr":
        are_titles = all(
            len(name) <= _LONGEST_TITLE and not has_date(name) for name in titles(header)
        )
        is_marked = header.find("th") is not None or _is_called_header(header)
        return (is_marked or are_titles) and header.find(".//input[@type='text']") is None
    return len(row) > 2 and bool(_HEADER_NAME.search(names_of(header)))


def _is_called_header(row: Element) -> bool:
    """By its own class, or by most cells' classes or sort links."""
    cells = (_HEADER_NAME.search(names_of(cell)) or _SORT_LINK(cell) for cell in row)
    return bool(_HEADER_NAME.search(names_of(row))) or 2 * sum(map(bool, cells)) > len(row)


def heads_the_rest(rows: Sequence[Element]) -> bool:
    """Whether the first of these like rows is their header, though not marked up as one."""
    first, names = rows[0], titles(rows[0])
    rest = [row for row in rows[1:20] if len(row) > 1 and titles(row) != names]
    if not rest or len(names) < 2:
        return False
    if _is_called_header(first) and not _is_called_header(rest[0]):
        return True
    is_line = first.tag == "tr" or next(first.iterancestors("pre"), None) is not None
    if not is_line or any(_DIGIT.search(name) for name in names):
        return False
    if not _PLAIN_TEXT(first) and all(map(_PLAIN_TEXT, rest)):
        return True
    columns = zip(names, *map(titles, rest), strict=False)
    return any(name.replace(" ", "").isalpha() and _are_numbers(below) for name, *below in columns)


def _are_numbers(cells: Sequence[str]) -> bool:
    """Amounts, dates, or several codes of one pattern, such as CV-0012."""
    patterns = {re.sub(r"\d+", "0", cell) for cell in cells}
    are_codes = len(cells) > 2 and len(patterns) == 1 and "0" in patterns.pop()
    return are_codes or all(map(_DIGIT.match, cells))
