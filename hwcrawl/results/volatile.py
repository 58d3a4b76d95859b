"""Cells that change with the query or the time, and so are no part of a record's identity.

Calling a stable column volatile could merge two records, so each rule asks for clear evidence.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, filterfalse, pairwise
from statistics import fmean

from hwcrawl.languages import pattern
from hwcrawl.results.drift import (
    Change,
    drifting_columns,
    is_number,
    is_time_ago,
    suits_the_query,
)
from hwcrawl.results.reading import ListedRows, Row

_SEARCH_ENGINE_COLUMN = re.compile(rf"{pattern('search_engine_column')}(?: \d+)?")
_ELLIPSIS = re.compile(r"^(?:\.\.\.|…)|(?:\.\.\.|…) ?\w")
_HIGHLIGHT = re.compile(r"</?(?:b|em|i|mark|span|strong|u)\b[^<>]*>|\*\*|[\[\]]|\s")
_ROW_NUMBER = re.compile(r"[#(\[]?(\d{1,7})[.)\]]?")
_TELLING_ROWS = 4


def find_volatile(listings: Sequence[ListedRows]) -> frozenset[str]:
    pages = [rows for _, rows in listings]
    if _links_name_places(pages):
        listings = [(typed, [Row(row.cells) for row in rows]) for typed, rows in listings]
    rows = [row for _, page in listings for row in page]
    has_links = all(row.url for row in rows)
    volatile = frozenset(
        name
        for name in {name for row in rows for name in row.cells}
        if _is_rank(name, pages)
        or _reads_volatile(name, [text for row in rows if (text := row.cells.get(name))], has_links)
    )
    return volatile | (_seen_to_change(listings, volatile) - _telling_apart(listings, volatile))


@lru_cache(maxsize=1024)  # A row is compared with several others, which also come again.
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


def _seen_to_change(listings: Sequence[ListedRows], volatile: frozenset[str]) -> set[str]:
    """The columns that changed by themselves, or with the query, in rows that came again."""
    reworded: Counter[str] = Counter()
    changes: dict[bool, list[Change]] = {True: [], False: []}
    first_seen: dict[Hashable, tuple[Sequence[str], Row]] = {}
    for typed, rows in listings:
        for key, (row, *others) in _by_record(rows, volatile).items():
            asked, known = first_seen.setdefault(key, (typed, row))
            if others or known is row:
                continue
            change = change_between(known, row, volatile)
            changes[bool(row.url)].append(change)
            has_other_words = asked != typed and any(map(str.isalpha, "".join([*asked, *typed])))
            if row.url and has_other_words and _is_rewording(change, row, (typed, rows)):
                reworded.update(change.keys())
            else:
                reworded.subtract(change.keys())
    drifting = (drifting_columns(each, has_key=has_link) for has_link, each in changes.items())
    return set(+reworded).union(*drifting)


def _is_rewording(change: Change, row: Row, listing: ListedRows) -> bool:
    typed, rows = listing
    columns = {name: [other.cells.get(name, "") for other in rows] for name in change}
    if len(change) == 1 and any(_echoes(column, typed) for column in columns.values()):
        return True
    return all(
        is_copy(name, row.cells) or suits_the_query(readings, columns[name])
        for name, readings in change.items()
    )


def _echoes(column: Sequence[str], typed: Sequence[str]) -> bool:
    return len(set(column)) == 1 < len(column) and any(text in column[0] for text in typed)


def _telling_apart(listings: Sequence[ListedRows], volatile: frozenset[str]) -> set[str]:
    """The columns that differ within one page too, as where a case has a row for each party."""
    groups = (group for _, rows in listings for group in _by_record(rows, volatile).values())
    return {
        name for row, *others in groups for o in others for name in change_between(row, o, volatile)
    }


def _by_record(rows: Sequence[Row], volatile: frozenset[str]) -> dict[Hashable, list[Row]]:
    """Rows that may be one record: they have the same link or, with none, the same texts."""
    groups: dict[Hashable, list[Row]] = defaultdict(list)
    for row in rows:
        groups[row.url or tuple(filterfalse(is_number, row.look(volatile)))].append(row)
    return groups


def change_between(known: Row, row: Row, volatile: Collection[str] = ()) -> Change:
    if known.cells == row.cells:
        return {}
    shared = (known.cells.keys() & row.cells.keys()).difference(volatile)
    readings = {name: (known.cells[name], row.cells[name]) for name in shared}
    return {name: (was, now) for name, (was, now) in readings.items() if was != now}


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


def _reads_volatile(name: str, texts: Sequence[str], has_links: bool) -> bool:
    if not texts or name == "title":
        return False
    # Only recent records say "ago", and only long texts are cut, so a share of the rows suffices.
    if fmean(map(is_time_ago, texts)) > 0.2:
        return True
    if fmean(bool(_ELLIPSIS.search(text)) for text in texts) > 0.3:
        return True
    # Without a link to tell records apart, a name is too weak a reason.
    return has_links and bool(_SEARCH_ENGINE_COLUMN.fullmatch(name.lower()))
