"""The difference between two requests, as edits that can be made to a third.

Each control of a page makes its own edits. Where two meet in one place, such as a list of filters
or a filter expression, both are kept.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import deepcopy
from enum import Enum, auto
from typing import Any, NamedTuple

from scrapy import Request

from hwcrawl.sources.slots import Parts, Slot, parts_of, with_parts


class Change(Enum):
    SET = auto()
    APPEND = auto()
    REMOVE = auto()


class Edit(NamedTuple):
    change: Change
    slot: Slot
    content: Any = None


def edits_between(before: Any, after: Any, slot: Slot = ()) -> Iterator[Edit]:
    """The edits that make one request's parts into another's."""
    if isinstance(before, dict) and isinstance(after, dict):
        yield from (Edit(Change.REMOVE, (*slot, key)) for key in before if key not in after)
        for key, inner in after.items():
            if key in before:
                yield from edits_between(before[key], inner, (*slot, key))
            else:
                yield Edit(Change.SET, (*slot, key), inner)
    elif isinstance(before, list) and isinstance(after, list) and len(before) <= len(after):
        has_grown = len(before) < len(after)
        gone = [n for n, item in enumerate(before) if not (has_grown and item in after)]
        new = [item for item in after if not (has_grown and item in before)]
        for index, item in zip(gone, new, strict=False):
            yield from edits_between(before[index], item, (*slot, index))
        yield from (Edit(Change.APPEND, slot, item) for item in new[len(gone) :])
    elif before != after:
        yield Edit(Change.SET, slot, after)


def edited(parts: Parts, edits: Iterable[Edit], conjunction: str | None = None) -> Parts:
    """`conjunction` joins two texts that are set in one slot. Without one, they make a list."""
    result = deepcopy(parts)
    replaced: dict[Slot, Any] = {}
    for change, slot, content in deepcopy(list(edits)):
        holder: Any = result
        for key in slot[:-1]:
            holder = holder.setdefault(key, {}) if isinstance(holder, dict) else holder[key]
        key = slot[-1]
        if change is Change.REMOVE:
            holder.pop(key, None)
        elif change is Change.APPEND:
            holder[key].append(content)
        elif slot in replaced:
            holder[key] = _merged(holder.get(key), content, replaced[slot], conjunction)
        else:
            replaced[slot] = holder.get(key) if isinstance(holder, dict) else holder[key]
            holder[key] = content
    return result


def parameters_of(request: Request) -> dict[str, Any]:
    """What a request sends by name, in its address and in its body alike."""
    return {name: value for part in _named_parts(parts_of(request)) for name, value in part.items()}


def carry_over(
    request: Request, before: Mapping[str, Any], after: Mapping[str, Any], but: Collection[str] = ()
) -> Request:
    """`request`, with each parameter that has changed from `before` to `after` changed likewise."""
    parts = parts_of(request)
    named = _named_parts(parts)
    for name in dict.fromkeys([*before, *after]):
        if before.get(name) != after.get(name) and name not in but:
            part = next((part for part in named if name in part), named[-1])
            part.pop(name, None)
            part.update({name: after[name]} if name in after else {})
    return with_parts(request, parts)


def _named_parts(parts: Parts) -> list[dict[str, Any]]:
    return [parts[key] for key in ("query", "form", "json") if isinstance(parts.get(key), dict)]


def is_within(part: Any, whole: Any) -> bool:
    """Whether `whole` says all that `part` does, with its lists and clauses in any order."""
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(key in whole and is_within(inner, whole[key]) for key, inner in part.items())
    if isinstance(part, list) and isinstance(whole, list):
        return all(any(is_within(item, other) for other in whole) for item in part)
    if isinstance(part, str) and isinstance(whole, str):
        return sorted(part) == sorted(whole)
    return bool(part == whole)


def _merged(ours: Any, theirs: Any, original: Any, conjunction: str | None) -> Any:
    if ours is None or ours == theirs:
        return theirs
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours | {k: _merged(ours.get(k), v, None, conjunction) for k, v in theirs.items()}
    if isinstance(ours, str) and isinstance(theirs, str):
        if isinstance(original, str) and original and theirs.startswith(original):
            return ours + theirs.removeprefix(original)
        if conjunction is not None:
            return ours + conjunction + theirs
    ours, theirs = (each if isinstance(each, list) else [each] for each in (ours, theirs))
    return ours + [item for item in theirs if item not in ours]
