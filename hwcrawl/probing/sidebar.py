"""The filters that a page keeps outside its search form: in further forms, and as links.

They all add parameters to one address, so they can be sent together with the form's own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from scrapy.http import Response

from hwcrawl.forms import Field, FormError, Option, Role, Search, find_searches, read_forms, screen
from hwcrawl.forms.candidates import candidates_of
from hwcrawl.forms.hazards import find_hazard
from hwcrawl.probing.filters import plain
from hwcrawl.results import Row, facets


def side_fields(search: Search, response: Response, rows: Sequence[Row]) -> list[Field]:
    """The further fields of `search` on a page that lists `rows`. None is sent while blank."""
    if search.method != "GET":
        return []
    taken = {control.name for control in search.form.controls if control.kind != "hidden"}
    taken |= search.addressed
    found = []
    for field in [*in_other_forms(search, response), *_in_links(response, rows)]:
        if taken.isdisjoint((field.name, *field.names)):
            taken.update(field.names)
            found.append(replace(field, blank={}))
    return found


def preset_filters(search: Search, response: Response, rows: Sequence[Row]) -> Iterator[Field]:
    """The lists and ticked boxes outside `search` that seem to narrow it, and cannot be set."""
    own = {control.name for control in search.form.controls}
    own |= {field.name for field in in_other_forms(search, response)}
    in_every_row = set.intersection(*(set(map(plain, row.cells.values())) for row in rows))
    with suppress(FormError):
        for form in read_forms(response):
            candidate = candidates_of(form)[0]
            for field in () if find_hazard(candidate) else candidate.filters:
                chosen = field.default.get(field.name) or ()
                values = {chosen} if isinstance(chosen, str) else set(chosen)
                labels = {plain(o.label) for o in field.options if o.value in values}
                is_telling = labels & in_every_row or (labels and not search.has_form)
                if is_telling and field.name not in own:
                    yield field


def in_other_forms(search: Search, response: Response) -> Iterator[Field]:
    """The filters of other forms that add to the same address, if they may be changed."""
    shown = {control.name for control in search.form.controls if control.kind != "hidden"}
    # A list is taken as it stands only after the forms that are sent to it have proved useless.
    may_combine = search.has_form and search.method == "GET"
    with suppress(FormError):
        for other in find_searches(response) if may_combine else ():
            if other.method == "GET" and urlsplit(other.action)[:3] == urlsplit(search.action)[:3]:
                yield from (f for f in screen(other.filters).allowed if f.name not in shown)


def _in_links(response: Response, rows: Sequence[Row]) -> Iterator[Field]:
    for name, labels in facets(response, rows).items():
        options = tuple(Option(value, label) for value, label in labels.items())
        yield Field(name, name, Role.CHOICE, default={name: ""}, blank={}, options=options)
