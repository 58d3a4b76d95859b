"""Lists that a request spells as numbered parameters, such as `filter[0][field]=year`.

A control that is tried alone always takes number 0. Seen as items of a list, the parameters of
several controls can be put together, and are numbered when the request is written.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from scrapy import Request

from hwcrawl.sources.slots import Parts, parts_of, with_parts

Parameters = dict[str, Any]
_NUMBERED = re.compile(r"(.+?)\[(0|[1-9]\d{0,3})\](.*)")
_LIST = "[(number)]"
"""Ends the name under which a list is kept."""


def listed_parts(request: Request) -> Parts:
    """As `parts_of`, with each family of numbered parameters as one list."""
    return _converted(parts_of(request), _as_lists)


def with_listed_parts(request: Request, parts: Parts) -> Request:
    return with_parts(request, _converted(parts, _as_numbered))


def _converted(parts: Parts, convert: Callable[[Parameters], Parameters]) -> Parts:
    return parts | {key: convert(parts[key]) for key in ("query", "form") if key in parts}


def _as_lists(parameters: Parameters) -> Parameters:
    families: dict[str, dict[int, Parameters]] = {}
    for name, value in parameters.items():
        if found := _NUMBERED.fullmatch(name):
            stem, number, key = found.groups()
            families.setdefault(stem, {}).setdefault(int(number), {})[key] = value
    # Numbers that do not run from 0 are keys, as in `attribute[17]=red`.
    lists = {stem: items for stem, items in families.items() if max(items) == len(items) - 1}
    converted: Parameters = {}
    for name, value in parameters.items():
        found = _NUMBERED.fullmatch(name)
        if not (found and (items := lists.get(found[1]))):
            converted[name] = value
        elif found[1] + _LIST not in converted:
            converted[found[1] + _LIST] = [items[number] for number in sorted(items)]
    return converted


def _as_numbered(parameters: Parameters) -> Parameters:
    converted: Parameters = {}
    for name, value in parameters.items():
        if name.endswith(_LIST):
            stem = name.removesuffix(_LIST)
            for number, item in enumerate(value):
                converted |= {f"{stem}[{number}]{key}": inner for key, inner in item.items()}
        else:
            converted[name] = value
    return converted
