"""Cells that change with the query or the time, and so are no part of a record's identity.

Calling a stable column volatile could merge two records, so each rule asks for clear evidence.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from statistics import fmean

from hwcrawl.languages import pattern
from hwcrawl.results.reading import Row

_SEARCH_ENGINE_COLUMN = re.compile(rf"{pattern('search_engine_column')}(?: \d+)?")
_AGO = re.compile(pattern("time_ago"))
_ELLIPSIS = re.compile(r"^(?:\.\.\.|…)|(?:\.\.\.|…) ?\w")
_HIGHLIGHT = re.compile(r"</?(?:b|em|i|mark|span|strong|u)\b[^<>]*>|\*\*|[\[\]]|\s")
_ROW_NUMBER = re.compile(r"[#(\[]?(\d{1,7})[.)\]]?")
_WHOLE_NUMBER = re.compile(r"(\D*)(\d{1,3}(?:[ ,.'\xa0\u202f]\d{3})+|\d+)(\D*)")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_NUMBER = re.compile(r"\D{0,12}\d[\d\W]*\D{0,20}")
_WIDEST = 100
"""The search for a counter takes time by the square of the number of columns."""
_TELLING_ROWS = 4
_LARGEST_STEP = 100
"""How far a counter may rise between two requests. Amounts that differ mostly differ by more."""


def find_volatile(pages: Sequence[Sequence[Row]]) -> frozenset[str]:
    if _links_name_places(pages):
        pages = [[Row(row.cells, None) for row in page] for page in pages]
    rows = [row for page in pages for row in page]
    names = {name for row in rows for name in row.cells}
    has_links = all(row.url for row in rows)
    volatile = frozenset(
        name
        for name in names
        if (_was_seen_to_change(name, rows) and not _tells_rows_apart(name, pages))
        or _is_rank(name, pages)
        or _reads_volatile(name, [text for row in rows if (text := row.cells.get(name))], has_links)
    )
    if len(names) > _WIDEST:
        return volatile
    return volatile | {name for name in names - volatile if _is_counter(name, pages, volatile)}


def is_number(text: str) -> bool:
    """Whether a cell is an amount, a count or a date, with a word or so around it."""
    return bool(_NUMBER.fullmatch(text))


def is_count_step(one: str, other: str) -> bool:
    """Whether two cells could be one counter or clock, read at two moments.

    >>> is_count_step("1,209 views", "1,211 views"), is_count_step("2019", "2020")
    (True, False)
    """
    if _is_time_ago(one) and _is_time_ago(other):
        return True
    first, second = _WHOLE_NUMBER.fullmatch(one), _WHOLE_NUMBER.fullmatch(other)
    if not (first and second) or first.group(1, 3) != second.group(1, 3):
        return False
    is_code = first[1][-1:].isalpha() or first[1].endswith("-") or first[2].startswith("00")
    low, high = sorted(re.sub(r"\D", "", found[2])[:18].zfill(18) for found in (first, second))
    return not (is_code or _YEAR.fullmatch(first[2])) and int(high) - int(low) <= _LARGEST_STEP


def without_highlights(text: str) -> str:
    """A cell less the marks around matched words, and less the spaces that those leave."""
    return _HIGHLIGHT.sub("", text)


def is_copy(name: str, cells: Mapping[str, str]) -> bool:
    """Whether a cell only repeats another, or a part of it, with highlights or an ellipsis."""
    text = cells[name]
    core = without_highlights(text).strip(".…")
    if not any(map(str.isalpha, core)) or core == "".join(text.split()):
        return False
    return any(core in without_highlights(cells[other]) for other in cells if other != name)


def counts_rows(name: str, first_page: Sequence[Row]) -> bool:
    """Whether a column runs 1, 2, 3 down the first page of a list."""
    return _consecutive(name, first_page)[:1] == [1]


def usual_cells(name: str, rows: Sequence[Row]) -> list[str]:
    """A column's texts, if nearly all rows have one. A promoted row or an advert may lack it."""
    texts = [text for row in rows if (text := row.cells.get(name))]
    return texts if len(rows) - len(texts) <= max(1, len(rows) // 5) else []


def _consecutive(name: str, page: Sequence[Row]) -> list[int]:
    """A column's numbers, if each row has the next one."""
    texts = usual_cells(name, page)
    found = map(_ROW_NUMBER.fullmatch, texts)
    numbers = [int(match[1]) for match in found if match]
    has_gaps = len(numbers) < len(texts) or any(b != a + 1 for a, b in pairwise(numbers))
    return [] if has_gaps else numbers


def _links_name_places(pages: Sequence[Sequence[Row]]) -> bool:
    """Whether two lists have the same links, such as `?hit=3`, on rows with other titles."""
    for one, other in combinations(pages, 2):
        pairs = list(zip(one, other, strict=False))
        if len(pairs) >= _TELLING_ROWS and all(a.url and a.url == b.url for a, b in pairs):
            keys = [name for name in _keys(one) if not _is_rank(name, pages)]
            alike = (fmean(a.cells.get(n) == b.cells.get(n) for a, b in pairs) for n in keys)
            if max(alike, default=1) < 0.5:
                return True
    return False


def _keys(page: Sequence[Row]) -> list[str]:
    """The columns in which most rows differ."""
    names = page[0].cells
    return [n for n in names if 2 * len({row.cells.get(n) for row in page}) > len(page)]


def _was_seen_to_change(name: str, rows: Sequence[Row]) -> bool:
    seen: dict[object, str] = {}
    for row in rows:
        text = row.cells.get(name)
        if row.url and text is not None and seen.setdefault(row.url, text) != text:
            return True
    return False


def _tells_rows_apart(name: str, pages: Sequence[Sequence[Row]]) -> bool:
    """Whether it differs within one page too, as where a case has a row for each party."""
    return any(_was_seen_to_change(name, page) for page in pages)


def _is_counter(name: str, pages: Sequence[Sequence[Row]], volatile: frozenset[str]) -> bool:
    """Whether it rises a little in most of the rows that are otherwise seen again."""
    if not any(row.cells.get(name) and is_number(row.cells[name]) for p in pages for row in p[:1]):
        return False
    readings: dict[object, list[str]] = defaultdict(list)
    for page in pages:
        looks = [row.look(volatile | {name}) for row in page]
        if max(Counter(looks).values(), default=1) > 1:
            return False
        for look, row in zip(looks, page, strict=True):
            readings[look].append(row.cells.get(name, ""))
    again = [(texts[0], texts[-1]) for texts in readings.values() if len(texts) > 1]
    steps = sum(first != last and is_count_step(first, last) for first, last in again)
    return steps >= _TELLING_ROWS and 2 * steps > len(again)


def _is_rank(name: str, pages: Sequence[Sequence[Row]]) -> bool:
    """Whether a column counts the rows. Keys may too, but not from 1 for different records."""
    rows_by_number: set[tuple[int, tuple[str, ...]]] = set()
    for page in filter(None, pages):
        if not (numbers := _consecutive(name, page)):
            return False
        if numbers[0] == 1:
            if usual_cells(name, page)[0] == "1." and len(page) > 1:
                return True
            rows_by_number.update(enumerate(tuple(row.cells.values()) for row in page))
    return len(dict(rows_by_number)) < len(rows_by_number)


def _is_time_ago(text: str) -> bool:
    # A longer text is prose that happens to end so.
    return len(text) < 80 and bool(_AGO.search(text.lower()))


def _reads_volatile(name: str, texts: Sequence[str], has_links: bool) -> bool:
    if not texts or name == "title":
        return False
    # Only recent records say "ago", and only long texts are cut, so a share of the rows suffices.
    if fmean(map(_is_time_ago, texts)) > 0.2:
        return True
    if fmean(bool(_ELLIPSIS.search(text)) for text in texts) > 0.3:
        return True
    # Without a link to tell records apart, a name is too weak a reason.
    return has_links and bool(_SEARCH_ENGINE_COLUMN.fullmatch(name.lower()))
