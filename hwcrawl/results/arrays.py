"""Finding the records in nested data, by a path such as `$.days[*].cases`.

`[*]` stands for each item of an array, and `.*` for each value of an object whose keys are ids or
dates. `.*[?@.no]` keeps to the records there that have the key `no`. The records of a group get the
group's own values as further columns.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import fmean
from typing import Any

from hwcrawl.query import Total
from hwcrawl.results.content import has_date, has_digit
from hwcrawl.results.reply_facts import facts_in, total_in, total_names
from hwcrawl.results.table_lines import are_like_columns

PREFIX = "$"
_MOST_DEPTH = 8
_RECORDS = re.compile(
    r"result|item|record|row|doc|hit|data|entr|object|feature(?!d)|^\$$", re.IGNORECASE
)
_NOT_RECORDS = re.compile(r"facet|aggreg|column|link|error|suggest|filter(?!ed)|field|header", re.I)
_MOST_GROUP_VALUES = 4
"""An object with more values of its own is a record, and the arrays in it are its details."""
_DAY = re.compile(r"date|day", re.IGNORECASE)
_OF_THE_REPLY = re.compile(
    r"generat|updat|modif|request|expir|start|end|from|to(?:_|d)|m(?:in|ax)", re.I
)
_CLOCK = re.compile(r"[T ](?!00:00)\d\d?:\d\d")
_COUNT = re.compile(r"(?:^|_)(?:count|total|size)$|(?:Count|Total)$")
_OF_AN_EVENT = re.compile(r"publi|releas|issue|file[d_]|filing|deci|hearing|meeting", re.IGNORECASE)
_ENOUGH = 30
_SHORTEST_PAGE = 10
_HAVING = "[?@."
_STEP = re.compile(r"[.[]")
_FEWEST_ALIKE = 5
"""Fewer like objects may be the parts of one record, such as its addresses."""

_Groups = dict[str, list[dict[str, Any]]]
_Found = tuple[str, Any, tuple[dict[str, Any], ...]]
"""A path, what is there, and the objects around it."""


def record_path(data: Any, endpoint: str = "") -> str | None:
    """The path of the array that most looks like the records. An `endpoint` may be named for it."""
    facts = dict(facts_in(data))
    total = next((total_in(facts, name) for name in total_names(facts)), None)
    arrays = _arrays(data, total)
    paths = [path for path in arrays if not _NOT_RECORDS.search(_split(path)[0])]
    outer = [path for path in paths if not any(_is_inside(path, other) for other in arrays)]
    if not outer:
        return None

    def rank(path: str) -> tuple[bool, float]:
        is_named = _RECORDS.search(_split(path)[0]) or path.endswith(f".{endpoint}")
        return bool(is_named), _values(arrays[path])

    best = max(outer, key=rank)
    inner = [path for path in paths if _is_inside(path, best)]
    richest = max(inner, key=lambda path: _values(arrays[path]), default=best)
    own, theirs = (_values(arrays[path]) / len(arrays[path]) for path in (best, richest))
    are_groups = (
        own <= _MOST_GROUP_VALUES
        and theirs > own
        and _values(arrays[richest]) > 2 * _values(arrays[best])
    )
    # Whatever a list is counted and paged by is its records, however much each of them holds.
    count = len(arrays[best])
    is_page = total is not None and count % 5 == 0 and total.number > count
    is_counted = total == Total(count) or (is_page and total != Total(len(arrays[richest])))
    return richest if are_groups and not (is_counted and count >= _SHORTEST_PAGE) else best


def _arrays(data: Any, total: Total | None) -> dict[str, list[Any]]:
    """By path, the items of each place that may hold the records."""
    arrays: dict[str, list[Any]] = {}
    joined: set[str] = set()
    for path, found, _ in _walk(data, PREFIX, (), None):
        if path in joined or any(path[: step.start()] in joined for step in _STEP.finditer(path)):
            continue
        if isinstance(found, list) and any(isinstance(item, dict | list) for item in found):
            arrays.setdefault(path, []).extend(found)
        elif isinstance(found, dict) and path.endswith(".*"):
            arrays.setdefault(path, []).append(found)
        elif len(rows := _transposed(found)) >= _FEWEST_ALIKE:
            arrays.setdefault(path, []).extend(rows)
        elif isinstance(found, dict) and "*" not in path:
            groups = _like_groups(found, total)
            if groups and (mark := _mark(found, groups)):
                arrays[f"{path}.*{_HAVING}{mark}]"] = list(chain(*groups.values()))
                joined.update(f"{path}.{name}" for name in groups)
    return arrays


def _groups(data: dict[str, Any]) -> _Groups:
    """By key, the objects in each array, or the one object."""
    listed = {name: value if isinstance(value, list) else [value] for name, value in data.items()}
    return {n: items for n, items in listed.items() if {type(item) for item in items} == {dict}}


def _like_groups(data: dict[str, Any], total: Total | None) -> _Groups:
    """Like records under several names, as in `{"open": [...], "closed": [...]}`."""
    if _is_keyed(data) or not (groups := _groups(data)):
        return {}
    shapes = Counter(tuple(item) for group in groups.values() for item in group)
    commonest = set(shapes.most_common(1)[0][0])
    alike = {
        name: group for name, group in groups.items() if are_like_columns(commonest, set(group[0]))
    }
    if not any(isinstance(data[name], list) for name in alike):
        return alike if len(alike) >= _FEWEST_ALIKE else {}
    # Beside the results, or a page of a counted list, a like array is a selection from that list.
    is_page = total is not None and total.number != sum(map(len, alike.values()))
    is_one_named = sum(bool(_RECORDS.search(name)) for name in alike) == 1
    longest = max(alike.values(), key=len)
    listed = set(map(repr, longest))
    repeats = any(repr(group[0]) in listed for group in alike.values() if group is not longest)
    has_selection = repeats or is_one_named or (is_page and len(alike) == 2 < len(data))
    return alike if len(alike) > 1 and not has_selection else {}


def _mark(data: dict[str, Any], groups: _Groups) -> str | None:
    """A key that all the records in these groups have, and nothing beside them in `data` has."""
    items = [item for group in groups.values() for item in group]
    others = (group[0] for name, group in _groups(data).items() if name not in groups)
    return min(set(items[0]).intersection(*items).difference(*others), default=None)


def _transposed(data: Any) -> list[dict[str, Any]]:
    """The rows of a table that is given column by column.

    >>> _transposed({"no": ["7", "8"], "town": {"0": "Ely", "1": "Ayr"}})
    [{'no': '7', 'town': 'Ely'}, {'no': '8', 'town': 'Ayr'}]
    """
    if not isinstance(data, dict):
        return []
    columns = {}
    for name, cells in data.items():
        is_numbered = isinstance(cells, dict) and all(k == str(n) for n, k in enumerate(cells))
        if not (is_numbered or isinstance(cells, list)):
            return []
        columns[name] = list(cells.values()) if is_numbered else cells
    is_table = len(columns) > 1 and len({len(cells) for cells in columns.values()}) == 1
    if not is_table or any(isinstance(c, dict | list) for each in columns.values() for c in each):
        return []
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _split(path: str) -> tuple[str, str]:
    """A path without its filter, and the key that the filter asks for."""
    place, _, key = path.partition(_HAVING)
    return place, key.removesuffix("]")


def array_at(data: Any, path: str, *, is_xml: bool) -> list[Any] | None:
    """None if the reply has no such place. XML cannot tell a list of one from its only item."""
    items: list[Any] | None = None
    path, mark = _split(path)
    for place, found, around in _walk(data, PREFIX, (), path):
        if place != path:
            continue
        is_item = isinstance(found, dict) and (is_xml or path.endswith(".*"))
        group = _transposed(found) or ([found] if is_item else found)
        if not isinstance(group, list):
            continue
        group = [item for item in group if item is not None]
        if mark:
            group = [item for item in group if isinstance(item, dict) and mark in item]
        elif items and group and not _are_alike(items[0], group[0]):
            continue  # One search may answer with a table of records and a table of facets.
        outside = (
            path.partition("*")[0].removesuffix(".").count(".") if "*" in path else len(around)
        )
        shared = _group_values(around, group, outside)
        items = items or []
        items += (_with(item, shared) for item in group) if shared else group
    return items


def _walk(
    data: Any, path: str, around: tuple[dict[str, Any], ...], goal: str | None
) -> Iterator[_Found]:
    """Every place on the way to `goal`; with none, those in the first items of each array."""
    yield path, data, around
    if path == goal or len(around) >= _MOST_DEPTH or path.count("[*]") >= _MOST_DEPTH:
        return
    steps: Iterator[tuple[str, Any, tuple[dict[str, Any], ...]]]
    if isinstance(data, list):
        steps = ((f"{path}[*]", item, around) for item in (data if goal else data[:_ENOUGH]))
    elif not isinstance(data, dict):
        return
    elif goal.startswith(f"{path}.*") if goal else _is_keyed(data):
        steps = ((f"{path}.*", inner, (*around, {"key": key})) for key, inner in data.items())
    else:
        steps = ((f"{path}.{key}", inner, (*around, data)) for key, inner in data.items())
    for inner_path, inner, objects in steps:
        if isinstance(inner, dict | list) and (goal is None or goal.startswith(inner_path)):
            yield from _walk(inner, inner_path, objects, goal)


def _is_keyed(data: dict[str, Any]) -> bool:
    """Whether an object's keys are data, such as ids or dates, and not the names of fields."""
    return len(data) > 1 and all(
        has_digit(k) and isinstance(v, dict | list) for k, v in data.items()
    )


def _is_inside(path: str, other: str) -> bool:
    return path.startswith((f"{other}[*]", f"{other}.")) and path != other


def _values(items: Sequence[Any]) -> float:
    """How many plain values some items hold, apart from those in further arrays of objects."""

    def count(data: Any, depth: int) -> int:
        if isinstance(data, dict):
            return sum(count(inner, depth + 1) for inner in data.values()) if depth < 4 else 1
        if isinstance(data, list):
            plain = sum(not isinstance(item, dict | list) for item in data)
            return min(plain, 1) if depth else plain
        return 1

    return len(items) * fmean(count(item, 0) for item in items[:_ENOUGH])


def _are_alike(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return 2 * len(one.keys() & other.keys()) >= min(len(one), len(other))
    return type(one) is type(other)


def _group_values(
    around: Sequence[dict[str, Any]], group: Sequence[Any], outside: int
) -> dict[str, str]:
    """What the objects around some records say of them.

    The first `outside` objects are the reply's own, whose values vary with the query. Of those only
    a day is taken, and only for records that have none.
    """
    plain = [{k: v for k, v in each.items() if isinstance(v, str)} for each in around]
    shared: dict[str, str] = {}
    for values in plain[outside:]:
        if len(values) <= _MOST_GROUP_VALUES:
            shared |= {key: text for key, text in values.items() if not _COUNT.search(key)}
    days = {k: v for values in plain for k, v in values.items() if _is_day(k, v)}
    return shared | days if days and not has_date(str(group[:3])) else shared


def _is_day(key: str, value: str) -> bool:
    may_be_now = _CLOCK.search(value) and not _OF_AN_EVENT.search(key)
    is_of_the_reply = _OF_THE_REPLY.search(key) or may_be_now
    return bool(_DAY.search(key)) and not is_of_the_reply and has_date(value)


def _with(item: Any, shared: dict[str, str]) -> Any:
    if not isinstance(item, dict):
        return item
    return item | {f"group.{key}" if key in item else key: text for key, text in shared.items()}
