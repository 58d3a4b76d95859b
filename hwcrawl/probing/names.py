"""Finds the field that a user means."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hwcrawl.forms import Field
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.filters import plain


def field_named(name: str, fields: Sequence[Field]) -> Field:
    """By a control's name or a label. Stops the run, with the valid ones, if none is meant."""
    found = [field for field in fields if name == field.name]
    found = found or [field for field in fields if is_called(field, name)]
    if len(found) != 1:
        known = ", ".join(f'{field.name} ("{field.label}")' for field in fields)
        problem = "several fields" if found else "no field"
        raise Stop(Status.FAILED, f"The form has {problem} called {name!r}. It has: {known}.")
    return found[0]


def is_called(field: Field, name: str) -> bool:
    return plain(name) in _spoken_names(field)


def _spoken_names(field: Field) -> set[str]:
    """Its label, and `date` for a range of the controls `date_after` and `date_before`."""
    names = {field.label, field.name}
    if field.low and field.high:
        low, high = (re.findall(r"[^\W_]+", bound.name) for bound in (field.low, field.high))
        names.add("_".join(word for word in low if word in high))
    return set(map(plain, names))
