"""The facets that an API's reply lists: for each column, its values and how often they occur."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from hwcrawl.results.reply_facts import whole_number

_FACETS = re.compile(r"facet|aggregation|^aggs$|^filters$|refine", re.IGNORECASE)
_NOT_VALUES = re.compile(r"stats|suggested|queries", re.IGNORECASE)
_VALUE_KEYS = ("key", "value", "val", "term", "name", "id", "label")
_COLUMN_KEYS = ("field_name", "field", "attribute", "name", "key", "id")
_MOST_DEPTH = 6


def facets_in(data: Any) -> dict[str, list[str]]:
    """By column, the values.

    >>> facets_in({"facets": {"town": [{"key": "Salem", "count": "2"}]}})
    {'town': ['Salem']}
    >>> facets_in({"facet_counts": {"facet_fields": {"town": ["Salem", "2", "Bend", "1"]}}})
    {'town': ['Salem', 'Bend']}
    """
    return dict(_search(data, "", False, 0))


def _search(data: Any, name: str, in_facets: bool, depth: int) -> Iterator[tuple[str, list[str]]]:
    if depth > _MOST_DEPTH or _NOT_VALUES.search(name):
        return
    is_column = in_facets and not _FACETS.search(name)
    if is_column and (values := _values(data)):
        yield name, values
    elif isinstance(data, dict):
        for key, inner in data.items():
            is_list_of_values = is_column and key in (
                "buckets",
                "items",
                "results",
                "values",
                "counts",
            )
            is_facets = in_facets or bool(_FACETS.search(key))
            yield from _search(inner, name if is_list_of_values else key, is_facets, depth + 1)
    elif in_facets and isinstance(data, list):
        for facet in data:
            if isinstance(facet, dict) and (column := _first_text(facet, _COLUMN_KEYS)):
                yield from _search(facet, column, True, depth + 1)


def _values(data: Any) -> list[str]:
    """The values of a table of counts, in any of its three usual shapes."""
    if isinstance(data, dict) and all(whole_number(count) is not None for count in data.values()):
        return list(data)
    if not isinstance(data, list):
        return []
    if all(isinstance(item, str) for item in data):
        is_pairs = len(data) % 2 == 0 and all(count.isdecimal() for count in data[1::2])
        return data[::2] if is_pairs else []
    buckets = [b for b in data if isinstance(b, dict) and any("count" in key.lower() for key in b)]
    return list(filter(None, (_first_text(bucket, _VALUE_KEYS) for bucket in buckets)))


def _first_text(data: dict[str, Any], keys: tuple[str, ...]) -> str:
    return next((data[key] for key in keys if isinstance(data.get(key), str)), "")
