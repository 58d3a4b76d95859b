"""The search that the user's address already holds, as that of a page of results does."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from urllib.parse import parse_qs, urlsplit

from hwcrawl.forms import Field
from hwcrawl.probing.filters import plain
from hwcrawl.probing.names import is_called
from hwcrawl.results import Row
from hwcrawl.sources.context import Context
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.source import Source

logger = logging.getLogger(__name__)


def query_in_address(
    context: Context, source: Source, fields: Sequence[Field]
) -> dict[str, FormValues]:
    """By field, the values that the address gives it, just as the site spells them.

    A field that `where` names too is left out, so that `where` wins.
    """
    address = urlsplit(context.site.url)
    if address.path != urlsplit(source.url).path:
        return {}
    parameters = parse_qs(address.query)
    in_where = [condition.field for condition in context.arguments.where]
    found = {}
    for field in fields:
        given = {name: parameters[name] for name in field.names if name in parameters}
        blank = {name: _as_list(value) for name, value in (field.blank or {}).items()}
        # An operator or a subject filters nothing without a value beside it.
        is_filled = any(given[name] != blank.get(name) for name in field.default if name in given)
        if field.role.filters and is_filled and not any(is_called(field, n) for n in in_where):
            values = {name: each[0] if len(each) == 1 else each for name, each in given.items()}
            typed = tuple(text for name in field.default for text in given.get(name, ()))
            found[field.name] = FormValues(values, typed)
    return found


def columns_in_address(source: Source, rows: Sequence[Row]) -> list[str]:
    """For a list or an API, the parameters in its address that are named after a column."""
    columns = {plain(name) for row in rows[:1] for name in row.cells}
    parameters = () if source.search.has_form else parse_qs(urlsplit(source.url).query)
    return [name for name in parameters if plain(name) in columns]


def announce(names: Sequence[str]) -> None:
    """Names only, as an API's address may hold a key."""
    if names:
        logger.warning(
            "Getting only the records that the address asks for, by %s. "
            "To get everything, take that out of the address.",
            ", ".join(dict.fromkeys(names)),
        )


def _as_list(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)
