"""Finds a column again by its values, since a newer reader or site may name it otherwise."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

Cells = Mapping[str, Any]


def new_names(pairs: Iterable[tuple[Cells, Cells]]) -> dict[str, str]:
    """What each earlier column is called now, given records as they were and as they are.

    A column that no longer exists is left out.
    """
    filled: Counter[str] = Counter()
    agreed: Counter[tuple[str, str]] = Counter()
    present: set[str] = set()
    for was, now in pairs:
        present.update(now)
        for old, value in was.items():
            filled[old] += bool(value)
            agreed.update((old, new) for new in now if value and now[new] == value)
    names: dict[str, str] = {}
    for old, new in sorted(agreed, key=lambda pair: (-agreed[pair], pair[0] != pair[1])):
        is_free = old not in names and new not in names.values()
        if is_free and 2 * agreed[old, new] > filled[old]:
            names[old] = new
    # A column whose values have all changed is still known by its name.
    return names | {old: old for old in filled if old in present - {*names, *names.values()}}
