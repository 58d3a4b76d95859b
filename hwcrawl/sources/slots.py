"""A request as a flat table of the places in it that can hold a value."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlencode, urlsplit

from scrapy import Request

Slot = tuple[str | int, ...]
"""Such as ("path", 2), ("query", "q"), ("form", "q") or ("json", "filters", 0, "value")."""
Slots = dict[Slot, Any]


def slots_of(request: Request) -> Slots:
    url = urlsplit(request.url)
    slots: Slots = {("path", n): unquote(part) for n, part in enumerate(url.path.split("/"))}
    slots.update(_parameters("query", url.query))
    body = request.body.decode(errors="replace")
    if body.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            slots.update(_leaves(("json",), json.loads(body)))
    elif b"urlencoded" in (request.headers.get("Content-Type") or b""):
        slots.update(_parameters("form", body))
    return slots


def with_slots(request: Request, slots: Mapping[Slot, Any]) -> Request:
    """`request` with these slots in place of its own."""
    parts: dict[str | int, Any] = {}
    for slot, value in slots.items():
        branch = parts
        for key in slot[:-1]:
            if not isinstance(branch.get(key), dict):
                branch[key] = {}
            branch = branch[key]
        branch[slot[-1]] = value
    path = "/".join(quote(str(part), safe=":@,;=") for part in _with_lists(parts["path"]))
    query = urlencode(parts.get("query", {}), doseq=True)
    url = urlsplit(request.url)._replace(path=path, query=query).geturl()
    if "json" in parts:
        return request.replace(url=url, body=json.dumps(_with_lists(parts["json"])))
    body = urlencode(parts["form"], doseq=True) if "form" in parts else request.body
    return request.replace(url=url, body=body)


def changes(before: Slots, after: Slots) -> Slots:
    """The slots that `after` adds or alters."""
    return {slot: new for slot, new in after.items() if slot not in before or before[slot] != new}


def _parameters(part: str, text: str) -> Iterator[tuple[Slot, Any]]:
    for name, values in parse_qs(text, keep_blank_values=True).items():
        yield (part, name), values if values[1:] else values[0]


def _leaves(slot: Slot, data: Any) -> Iterator[tuple[Slot, Any]]:
    if isinstance(data, dict) and data:
        for key, inner in data.items():
            yield from _leaves((*slot, key), inner)
    elif isinstance(data, list) and any(isinstance(inner, dict | list) for inner in data):
        for index, inner in enumerate(data):
            yield from _leaves((*slot, index), inner)
    else:
        yield slot, data


def _with_lists(tree: Any) -> Any:
    if not (isinstance(tree, dict) and tree):
        return tree
    if all(isinstance(key, int) for key in tree):
        return [_with_lists(tree[index]) for index in sorted(tree)]
    return {key: _with_lists(inner) for key, inner in tree.items()}
