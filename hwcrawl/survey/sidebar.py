"""The filters that a page keeps outside its search form: in further forms, and as links.

They all add parameters to one address, so they can be sent together with the form's own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from scrapy.http import Response

from hwcrawl.forms import Field, FormError, Option, Role, Search, find_searches
from hwcrawl.results import Row, facets


def side_fields(search: Search, response: Response, rows: Sequence[Row]) -> list[Field]:
    """The further fields of `search` on a page that lists `rows`. None is sent while blank."""
    if search.method != "GET":
        return []
    taken = {control.name for control in search.form.controls}
    found = []
    for field in [*_in_other_forms(search, response), *_in_links(response, rows)]:
        if taken.isdisjoint((field.name, *field.names)):
            taken.update(field.names)
            found.append(replace(field, blank={}))
    return found


def _in_other_forms(search: Search, response: Response) -> Iterator[Field]:
    with suppress(FormError):
        for other in find_searches(response):
            if other.method == "GET" and urlsplit(other.action)[:3] == urlsplit(search.action)[:3]:
                yield from other.filters


def _in_links(response: Response, rows: Sequence[Row]) -> Iterator[Field]:
    for name, labels in facets(response, rows).items():
        options = tuple(Option(value, label) for value, label in labels.items())
        yield Field(name, name, Role.CHOICE, default={name: ""}, blank={}, options=options)
