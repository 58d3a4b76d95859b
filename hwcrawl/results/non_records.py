"""Rows that stand in a list and are no records: headers, pagers, sums, messages and adverts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from hwcrawl.languages import pattern
from hwcrawl.results import words
from hwcrawl.results.blocks import Block
from hwcrawl.results.content import has_digit
from hwcrawl.results.page import Element, text_of
from hwcrawl.results.reading import Row
from hwcrawl.results.tables import titles

_SUM = re.compile(rf"{pattern('sum')}:?", re.IGNORECASE)
_ADVERT = re.compile(rf"\W*{pattern('advert')}(?:\W*$| ?[:|·–—\])-] )", re.IGNORECASE)
_ADVERT_NAME = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|adsbygoogle|sponsor(?:ed)?|promo(?:ted|tion)?)(?![a-z])"
)
_PROMOTED_NAME = re.compile(r"(?<![a-z])(?:featured|pinned|premium|promoted|sticky)(?![a-z])")
_ROWS_TO_COMPARE = 4
"""Among fewer, one row that differs from the rest is nothing odd."""
_NO_DIGITS = str.maketrans("", "", "0123456789")
_MOST_ODD = 0.25


def is_header_row(block: Block, header: Sequence[str] = ()) -> bool:
    """Whether it holds the titles of several columns: by its markup, or as `header` does."""
    if block.is_line:
        return False
    element = block.elements[0]
    row = element[0] if element.tag in ("thead", "tbody") and len(element) == 1 else element
    if header and len(row) > 1 and set(titles(row)) <= {*header, ""}:
        return True
    if element.tag not in ("tr", "thead"):
        return False
    marked = [cell for cell in element.iter("th") if text_of(cell)]
    return len(marked) > 1 and not any(map(text_of, element.iter("td")))


def is_advert(block: Block) -> bool:
    """Whether a block between records says that it is one."""
    if block.is_line:
        return False
    element = block.elements[0]
    opening = next(filter(str.strip, map(str, element.itertext())), "")
    return is_named_advert(element) or bool(_ADVERT.match(opening.strip()))


def is_named_advert(element: Element) -> bool:
    if _ADVERT_NAME.search(element.get("class", "").lower()):
        return True
    return any("sponsored" in link.get("rel", "") for link in element.iter("a"))


def is_pager_row(element: Element) -> bool:
    """Whether the first or last of the selected elements only turns pages."""
    if element.tag == "tr" and element.find("*[@colspan]") is None:
        return False
    block = Block([element])
    return block.is_pager and len(block.links) > 1 and len({text_of(a) for a in block.links}) > 1


def is_sum(row: Row) -> bool:
    opening = next(filter(None, row.cells.values()), "")
    has_gaps = not (row.url or all(row.cells.values()))
    return has_gaps and bool(_SUM.fullmatch(opening))


def is_message(block: Block, row: Row) -> bool:
    """Whether a list's only row says that there are none."""
    has_few_cells = not row.url and sum(map(bool, row.cells.values())) < 3
    return has_few_cells and words.says_no_match(block.text[:60])


def find_adverts(rows: Sequence[Row], blocks: Sequence[Block]) -> set[int]:
    """The places of the adverts that are dressed as records.

    A word or a class is not enough, since a true match may be promoted and "Ad" may be a value.
    The row must also lack what the others have: their kind of reference, a page on their site,
    or most of their cells.
    """

    def marks(place: int) -> tuple[bool, bool]:
        has_class = any(map(is_named_advert, blocks[place].elements))
        texts = blocks[place].text, *rows[place].cells.values()
        return has_class, any(map(_ADVERT.match, texts))

    if len(rows) < _ROWS_TO_COMPARE:
        return {place for place in range(len(rows)) if all(marks(place))}
    without_reference, elsewhere = _without_reference(rows), _leading_elsewhere(rows)
    odd = without_reference | elsewhere | _half_blank(rows)
    adverts = {place for place in odd if any(marks(place))}
    for place in without_reference & elsewhere:  # In a language whose word we lack.
        if rows[place].url and not has_digit(next(iter(rows[place].cells.values()))):
            adverts.add(place)
    return adverts


def without_promotion(rows: Sequence[Row], first: Block) -> list[Row | None]:
    """The rows, with a promoted first one as the list itself shows it, or None if it is there."""
    top, *others = rows
    is_promoted = any(_PROMOTED_NAME.search(e.get("class", "").lower()) for e in first.elements)
    if not (is_promoted and others):
        return list(rows)
    if top.url:
        return [None if any(row.url == top.url for row in others) else top, *others]
    # With no link, its badge would make another record of it.
    usual = {name for row in others for name, text in row.cells.items() if text}
    if len(others) >= _ROWS_TO_COMPARE:
        top = replace(top, cells={n: text * (n in usual) for n, text in top.cells.items()})
    is_repeat = any(all(row.cells.get(n) == top.cells.get(n) for n in usual) for row in others)
    return [None if is_repeat else top, *others]


def _half_blank(rows: Sequence[Row]) -> set[int]:
    """The rows that lack half or more of the cells that nearly all the others have."""
    filled = [{name for name, text in row.cells.items() if text} for row in rows]
    counts = Counter(name for names in filled for name in names)
    usual = {name for name, count in counts.items() if count >= (1 - _MOST_ODD) * len(rows)}
    return {place for place, names in enumerate(filled) if 2 * len(usual - names) >= len(usual) > 0}


def _without_reference(rows: Sequence[Row]) -> set[int]:
    """The few rows that break the pattern of an early column of distinct numbers or codes."""
    for name in list(rows[0].cells)[:3]:
        values = [row.cells.get(name, "") for row in rows]
        if not any(map(has_digit, values[:_ROWS_TO_COMPARE])):
            continue
        forms = [text.translate(_NO_DIGITS) if has_digit(text) else None for text in values]
        usual, count = Counter(forms).most_common(1)[0]
        if usual is not None and len(set(values)) >= count >= (1 - _MOST_ODD) * len(rows):
            return {place for place, form in enumerate(forms) if form != usual}
    return set()


def _leading_elsewhere(rows: Sequence[Row]) -> set[int]:
    """The few rows whose link leaves the site on which all the others have their pages."""
    hosts = [_first_link(row).partition("//")[2].partition("/")[0] for row in rows]
    usual, count = Counter(hosts).most_common(1)[0]
    if count < (1 - _MOST_ODD) * len(rows):
        return set()
    return {place for place, host in enumerate(hosts) if host != usual}


def _first_link(row: Row) -> str:
    return row.url or next((url for name, url in row.cells.items() if name.endswith(" url")), "")
