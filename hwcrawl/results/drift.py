"""Whether rows that come again with other cells are the same records, or further ones.

A link or a key need not name one row: a station has a row for each month, and a case one for each
party. Taking such rows for one record loses data, which is worse than a repeat. So a change is
put down to drift only if each cell that differs is of a kind that changes by itself.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from hwcrawl.languages import pattern
from hwcrawl.results.content import has_date, kind_of_text

Readings = tuple[str, str]
"""A cell as it was first seen, and as it is now."""
Change = Mapping[str, Readings]
"""The cells in which a row differs from an earlier one that may be the same record."""

FEWEST_CHANGES = 3
"""Fewer rows may have changed alike by chance."""

_AGO = re.compile(pattern("time_ago"))
_SHORT_AGE = re.compile(pattern("short_age"))
_TIME_WITH_SECONDS = re.compile(r"\d\d?:\d\d:\d\d(?:\.\d+)?")
_WHOLE_NUMBER = re.compile(r"(\D*)(\d{1,3}(?:[ ,.'\xa0\u202f]\d{3})+|\d+)(\D*)")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_NUMBER = re.compile(r"\D{0,12}\d[\d\W]*\D{0,20}")
_LARGEST_STEP = 100
"""How far a counter may rise between two requests. Amounts that differ mostly differ by more."""
_ONE_WAY = 0.8
"""A counter only rises, but a few of its readings may have been taken in the other order."""
_SHORTEST_EXCERPT = 6
"""In words. A shorter text is rather a name."""


def drifting_columns(changes: Sequence[Change], *, has_key: bool) -> set[str]:
    """The columns that changed by themselves in most of the rows that came again.

    >>> views = [{"Views": (f"{n}0", f"{n}1")} for n in range(1, 5)]
    >>> months = [{"Month": ("1", "2"), **change} for change in views]
    >>> drifting_columns(views, has_key=True), drifting_columns(months, has_key=True)
    ({'Views'}, set())
    """
    columns: dict[str, list[Readings]] = defaultdict(list)
    for change in changes:
        for name, readings in change.items():
            columns[name].append(readings)
    likely = {
        name
        for name, column in columns.items()
        if all(map(is_clock, column)) or _is_counter(column) or (has_key and _is_noise(column))
    }
    counts = Counter(name for change in changes if change.keys() <= likely for name in change)
    least = telling_majority(changes)
    return {name for name, count in counts.items() if count >= least}


def telling_majority(changes: Sequence[Change]) -> int:
    """How many of the rows that came again must have changed for that to say something."""
    return max(FEWEST_CHANGES, len(changes) // 2 + 1)


def suits_the_query(readings: Readings, column: Collection[str]) -> bool:
    """Whether a search engine may have worded a cell for each query: an excerpt or a score."""
    if not all(readings) or is_clock(readings) or any(map(is_excerpt, readings)):
        return True
    kind = kind_of_text(readings[1])
    return kind in ("score", "path") or (kind == "number" and is_varied(column))


def is_excerpt(text: str) -> bool:
    return len(text.split()) >= _SHORTEST_EXCERPT or kind_of_text(text) == "prose"


def is_clock(readings: Readings) -> bool:
    """Whether only the passing of time may have changed a cell. An age need not say "ago".

    >>> is_clock(("119 seconds", "2 minutes")), is_clock(("2 years", "3 years"))
    (True, False)
    """
    was, now = readings
    if all(is_time_ago(text) or _SHORT_AGE.fullmatch(text) for text in readings):
        return True
    return _TIME_WITH_SECONDS.sub(":", was) == _TIME_WITH_SECONDS.sub(":", now)


def is_time_ago(text: str) -> bool:
    # A longer text is prose that happens to end so.
    return len(text) < 80 and bool(_AGO.search(text.lower()))


def is_number(text: str) -> bool:
    """Whether a cell is an amount, a count or a date, with a word or so around it."""
    return bool(_NUMBER.fullmatch(text))


def is_wording(text: str) -> bool:
    """Whether a cell is of a kind that gets edited. Dates and amounts rather tell rows apart."""
    return not (is_number(text) or has_date(text))


def is_varied(cells: Collection[str]) -> bool:
    """A counter differs from row to row. A month or a category is shared by many."""
    return 2 * len(set(cells)) > len(cells)


def count_step(readings: Readings) -> int:
    """How far a cell has risen, if it may be a counter, and otherwise 0.

    >>> count_step(("1,209 views", "1,211 views")), count_step(("2019", "2020"))
    (2, 0)
    """
    first, second = map(_WHOLE_NUMBER.fullmatch, readings)
    if not (first and second) or first.group(1, 3) != second.group(1, 3):
        return 0
    is_code = first[1][-1:].isalpha() or first[1].endswith("-") or first[2].startswith("00")
    was, now = (int(re.sub(r"\D", "", found[2])[:18]) for found in (first, second))
    is_count = not (is_code or _YEAR.fullmatch(first[2])) and abs(now - was) <= _LARGEST_STEP
    return now - was if is_count else 0


def _is_counter(column: Sequence[Readings]) -> bool:
    steps = [count_step(readings) for readings in column]
    one_way = max(sum(step > 0 for step in steps), sum(step < 0 for step in steps))
    return one_way >= _ONE_WAY * len(steps) and is_varied([now for _, now in column])


def _is_noise(column: Sequence[Readings]) -> bool:
    """Whether it is a text that is made anew for each page, such as an excerpt or a token."""
    texts = [max(readings, key=len) for readings in column]
    return all(map(is_wording, texts)) and is_varied(texts)
