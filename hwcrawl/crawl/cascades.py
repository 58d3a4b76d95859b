"""Finds the options of lists that the site fills only once another list is chosen from."""

from __future__ import annotations

import re
from dataclasses import replace

from hwcrawl.crawl.entrance import Cascade, Entrance
from hwcrawl.crawl.job import Context
from hwcrawl.crawl.lanes import Lanes
from hwcrawl.forms import Field, Role, Search

_SENDS_FORM = re.compile(r"__doPostBack|submit\(")
MOST_CHOICES = 300
"""Each option of the first list costs a request."""


async def with_cascades(context: Context, entrance: Entrance) -> Entrance:
    """The entrance, with each such list given every option that it was seen to get."""
    search = entrance.search
    empty = {c.name for c in search.form.controls if c.kind == "select" and len(c.options) < 2}
    fields, cascades = {field.name: field for field in search.fields}, []
    for parent in _parents(search) if empty else ():
        shown = await _lists_after(context, entrance, parent)
        for name in sorted(empty):
            if filled := {value: lists[name] for value, lists in shown.items() if name in lists}:
                options = {o.value: o for field in filled.values() for o in field.options}
                fields[name] = replace(next(iter(filled.values())), options=tuple(options.values()))
                offers = {v: frozenset(o.value for o in f.options) for v, f in filled.items()}
                cascades.append(Cascade(parent.name, name, offers))
    search = replace(search, fields=tuple(fields.values()))
    return replace(entrance, search=search, cascades=tuple(cascades))


def _parents(search: Search) -> list[Field]:
    sending = {c.name for c in search.form.controls if _SENDS_FORM.search(c.node.get("onchange"))}
    return [
        field
        for field in search.filters
        if field.name in sending and field.role is Role.CHOICE
        if len(field.options) <= MOST_CHOICES
    ]


async def _lists_after(
    context: Context, entrance: Entrance, parent: Field
) -> dict[str, dict[str, Field]]:
    """For each option of `parent`, the lists that the form then has, by name."""
    lanes, shown = Lanes(context, entrance), {}
    for option in parent.options:
        key = f"{entrance.search.signature} {parent.name}={option.value}"
        if stored := context.ledger.page(key):
            search = lanes.search_on(stored.response)
        else:
            with lanes.lend() as lane:
                response = await lanes.choose(lane, parent.name, option.value)
            search = lanes.search_on(response)
            context.ledger.add_page(key, response)
        shown[option.value] = {field.name: field for field in search.filters if field.options}
    return shown
