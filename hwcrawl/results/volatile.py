"""Columns that change with the query or the time, and so are no part of a record's identity.

Calling a stable column volatile could merge two records, so each rule asks for clear signs.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import combinations, pairwise
from statistics import fmean

from hwcrawl.results.reading import Row

_BY_NAME = re.compile(
    r"(?:snippet|excerpt|relevan[cz]e?|relevancy|matching|matches)(?: \d+)?", re.I
)
_SCORE = re.compile(r"score|rank|weight", re.IGNORECASE)
_ELLIPSIS = re.compile(r"^(?:\.\.\.|…)|(?:\.\.\.|…) ?\w")
_AGO = re.compile(
    r"\b(?:ago|just now|yesterday|today|geleden|temu|fa|sedan|назад|atrás)$|^(?:today|yesterday)\b|"
    r"\b(?:vor|il y a|hace|há) (?:\d|ein|un)|\d ?(?:秒|分钟?|時間|小时|日|天)前",
    re.IGNORECASE,
)
_TELLING_ROWS = 4
_COUNTER = re.compile(r"[#(\[]?(\d{1,7})[.)\]]?")


def find_volatile(pages: Sequence[Sequence[Row]]) -> frozenset[str]:
    if _links_name_places(pages):
        pages = [[Row(row.cells, None) for row in page] for page in pages]
    rows = [row for page in pages for row in page]
    names = {name for row in rows for name in row.cells}
    has_links = all(row.url for row in rows)
    return frozenset(
        name
        for name in names
        if (_was_seen_to_change(name, rows) and not _tells_rows_apart(name, pages))
        or _is_rank(name, pages)
        or _reads_volatile(name, [text for row in rows if (text := row.cells.get(name))], has_links)
    )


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


def _is_rank(name: str, pages: Sequence[Sequence[Row]]) -> bool:
    """Whether a column counts the rows. Keys may too, but not from 1 for different records."""
    rows_by_number: set[tuple[int, tuple[str, ...]]] = set()
    for page in pages:
        found = [_COUNTER.fullmatch(row.cells.get(name, "")) for row in page]
        numbers = [int(match[1]) for match in found if match]
        if len(numbers) < len(page) or any(b != a + 1 for a, b in pairwise(numbers)):
            return False
        if numbers[:1] == [1]:
            if page[0].cells[name] == "1." and len(page) > 1:
                return True
            rows_by_number.update(enumerate(tuple(row.cells.values()) for row in page))
    return len(dict(rows_by_number)) < len(rows_by_number)


def _reads_volatile(name: str, texts: Sequence[str], has_links: bool) -> bool:
    if not texts or name == "title":
        return False
    if fmean(len(text) < 80 and bool(_AGO.search(text)) for text in texts) > 0.2:
        return True
    if fmean(bool(_ELLIPSIS.search(text)) for text in texts) > 0.3:
        return True
    # Without a link to tell records apart, a name is too weak a sign.
    return has_links and bool(_BY_NAME.fullmatch(name) or _SCORE.fullmatch(name))
