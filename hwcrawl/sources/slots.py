"""A request as a flat table of the places in it that can hold a value."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlencode, urlsplit

from scrapy import Request

Slot = tuple[str | int, ...]
"""Such as ("path", 2), ("query", "q"), ("form", "q") or ("json", "filters", 0, "value")."""
Slots = dict[Slot, Any]
Parts = dict[str, Any]

# GraphQL over GET keeps its variables as JSON in a parameter, and Algolia keeps its parameters as
# a query string in JSON. Such a text is opened, under one of these keys.
_AS_JSON, _AS_QUERY = "(json)", "(query)"
_LIKE_THOSE = re.compile(r"\(+(?:json|query)\)+")
"""A key of the site's own that looks so is kept in one more pair of brackets."""
_QUERY_STRING = re.compile(r"\w+=[^&\s]*(?:&\w+=[^&\s]*)+")


def parts_of(request: Request) -> Parts:
    """A request as nested data, under "path", "query", and "form" or "json"."""
    url = urlsplit(request.url)
    path = [unquote(part) for part in url.path.split("/")]
    parts: Parts = {"path": path, "query": _parameters(url.query)}
    body = request.body.decode(errors="replace").strip()
    if (data := _json_in(body)) is not None:
        parts["json"] = _opened(data)
    elif b"urlencoded" in (request.headers.get("Content-Type") or b""):
        parts["form"] = _parameters(body)
    return parts


def with_parts(request: Request, parts: Parts) -> Request:
    """`request` with these parts in place of its own."""
    path = "/".join(quote(str(part), safe=":@,;=") for part in parts["path"])
    query = _encoded(parts.get("query", {}))
    url = urlsplit(request.url)._replace(path=path, query=query).geturl()
    if "json" in parts:
        return request.replace(url=url, body=json.dumps(_closed(parts["json"])))
    body = _encoded(parts["form"]) if "form" in parts else request.body
    return request.replace(url=url, body=body)


def slots_of(request: Request) -> Slots:
    parts = parts_of(request)
    slots: Slots = {("path", n): part for n, part in enumerate(parts.pop("path"))}
    for name, part in parts.items():
        if part or name == "json":
            slots.update(_leaves((name,), part))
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
    return with_parts(request, _with_lists(parts))


def altered(
    request: Request, values: Mapping[Slot, Any], without: Collection[Slot] = ()
) -> Request:
    """`request` with these slots set, and those left out. A number stays text where it was."""
    if not (values or without):
        return request.copy()
    slots = slots_of(request)
    for slot, value in values.items():
        is_text = isinstance(slots.get(slot), str) and isinstance(value, int)
        slots[slot] = str(value) if is_text else value
    return with_slots(request, {slot: v for slot, v in slots.items() if slot not in without})


def changes(before: Slots, after: Slots) -> Slots:
    """The slots that `after` adds or alters."""
    return {slot: new for slot, new in after.items() if slot not in before or before[slot] != new}


def _parameters(text: str) -> dict[str, Any]:
    listed = parse_qs(text, keep_blank_values=True)
    return {name: texts if texts[1:] else _opened(texts[0]) for name, texts in listed.items()}


def _encoded(parameters: Mapping[str, Any]) -> str:
    texts = {name: _closed(value) for name, value in parameters.items()}
    # OData servers may take neither + for a space nor %24 for the $ of an option.
    return urlencode(texts, doseq=True, safe="$", quote_via=quote)


def _json_in(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text) if text.startswith(("{", "[")) else None
    return None


def _opened(data: Any) -> Any:
    """Data in which each text that is itself JSON or a query string has become data too."""
    if isinstance(data, dict):
        return {_escaped(key): _opened(inner) for key, inner in data.items()}
    if isinstance(data, list):
        return [_opened(inner) for inner in data]
    if isinstance(data, str) and (inner := _json_in(data)) is not None:
        return {_AS_JSON: _opened(inner)}
    if isinstance(data, str) and _QUERY_STRING.fullmatch(data):
        return {_AS_QUERY: _parameters(data)}
    return data


def _closed(data: Any) -> Any:
    if isinstance(data, list):
        return [_closed(inner) for inner in data]
    if not isinstance(data, dict):
        return data
    if _AS_JSON in data:
        return json.dumps(_closed(data[_AS_JSON]), separators=(",", ":"), ensure_ascii=False)
    if _AS_QUERY in data:
        return _encoded(data[_AS_QUERY])
    return {_unescaped(key): _closed(inner) for key, inner in data.items()}


def _escaped(key: str) -> str:
    return f"({key})" if _LIKE_THOSE.fullmatch(key) else key


def _unescaped(key: str) -> str:
    return key[1:-1] if _LIKE_THOSE.fullmatch(str(key)) else key


def _leaves(slot: Slot, data: Any) -> Iterator[tuple[Slot, Any]]:
    is_range = slot[-2:] == ("range", _AS_JSON)  # As in range=[0,24], whose ends move apart.
    if isinstance(data, dict) and data:
        for key, inner in data.items():
            yield from _leaves((*slot, key), inner)
    elif isinstance(data, list) and (is_range or any(isinstance(i, dict | list) for i in data)):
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
