"""Writes what was understood of a site as a `site` file.

Each guess is a line that is commented out, so that it goes on being learned until the user takes
it over. The user's own corrections are kept as they are, but never their cookies and headers.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import tomli_w

from hwcrawl.forms import Role
from hwcrawl.report.contents import FieldNote
from hwcrawl.report.words import inert
from hwcrawl.results import Layout
from hwcrawl.results.arrays import PREFIX
from hwcrawl.sitefile import FORMAT, SiteFile
from hwcrawl.sources.source import Source

_PRIVATE = """
## Your own cookies and headers go to this host only. They are never copied into this file.
[cookies]
## sessionid = "..."

[headers]
## Authorization = "Bearer ..."
"""


def draft(source: Source, fields: Sequence[FieldNote], layout: Layout, given: SiteFile) -> str:
    search = source.search
    button = search.button and (search.button.name or search.button.label)
    lines = [
        f"## What hwcrawl understood of {inert(source.url)}",
        '## To correct a guess, remove its "# " and change it. The rest is still learned.',
        f"version = {FORMAT}",
        "\n## The form's place on its page, from 0, and its button's name or text.",
        "[form]",
        *_setting("index", search.form.index if search.has_form else None, given.form),
        *_setting("button", button, given.button),
        f"\n## Roles: {', '.join(role.name.lower() for role in Role)}.",
        '## To give a value that is known to have matches, add: sample = "..."',
        *(line for field in fields for line in _field(field, given)),
        *_results(layout, given.results),
    ]
    return "\n".join(lines) + "\n" + _PRIVATE


def _field(field: FieldNote, given: SiteFile) -> Iterator[str]:
    yield f"\n## {inert(field.label, 80)}{f': {inert(field.finding)}' if field.finding else ''}"
    yield tomli_w.dumps({"fields": {field.name: {}}}).rstrip("\n")
    role = given.roles.get(field.name)
    yield from _setting("role", Role(field.role).name.lower(), role and role.name.lower())
    yield from _setting("sample", None, given.samples.get(field.name))


def _results(layout: Layout, given: Mapping[str, object]) -> Iterator[str]:
    if layout.record.startswith(PREFIX):
        yield "\n## The path to the records in the data. Selectors do not apply.\n[results]"
        yield from _setting("record", layout.record, given.get("record"))
        yield '\n## To drop a column, add: NAME = ""\n[results.columns]'
        dropped = given.get("columns")
        for name in dropped if isinstance(dropped, Mapping) else ():
            yield from _setting(name, None, "")
        return
    yield "\n## XPath or CSS: each record, and from there the link to its own page. The total and"
    yield '## the next page are found by their words, unless you add: count = "..." or next = "..."'
    yield "[results]"
    for key, guess in {
        "record": layout.record,
        "link": layout.link,
        "count": "",
        "next": "",
    }.items():
        yield from _setting(key, guess or None, given.get(key))
    yield '\n## From the record. Change a name to rename a column, set "" to drop it, or add one.'
    yield "[results.columns]"
    columns = given.get("columns")
    own = columns if isinstance(columns, Mapping) else {}
    for name in {**layout.columns, **own}:
        yield from _setting(name, layout.columns.get(name), own.get(name))


def _setting(key: str, guess: object, given: object) -> Iterator[str]:
    value = guess if given is None else given
    if value is not None:
        line = tomli_w.dumps({key: value}).rstrip("\n")
        yield f"# {line}" if given is None else line
