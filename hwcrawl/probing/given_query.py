"""The search that the user's address already holds, as that of a page of results does."""

from __future__ import annotations

from collections.abc import Sequence
from urllib.parse import parse_qs, urlsplit

from hwcrawl.forms import Field
from hwcrawl.sources.form_values import FormValues


def query_in_address(url: str, fields: Sequence[Field]) -> dict[str, FormValues]:
    """By field, the values that the address gives it, just as the site spells them."""
    parameters = parse_qs(urlsplit(url).query)
    found = {}
    for field in fields:
        given = {name: parameters[name] for name in field.names if name in parameters}
        blank = {name: _as_list(value) for name, value in (field.blank or {}).items()}
        # An operator or a subject filters nothing without a value beside it.
        is_filled = any(given[name] != blank.get(name) for name in field.default if name in given)
        if field.role.filters and is_filled:
            values = {name: each[0] if len(each) == 1 else each for name, each in given.items()}
            typed = tuple(text for name in field.default for text in given.get(name, ()))
            found[field.name] = FormValues(values, typed)
    return found


def _as_list(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)
