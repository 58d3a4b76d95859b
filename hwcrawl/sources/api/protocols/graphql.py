"""GraphQL, whose paging may be written into the text of the query."""

from __future__ import annotations

import re

from scrapy import Request
from scrapy.http import Response

from hwcrawl.sources.api.protocols.base import ApiProtocol
from hwcrawl.sources.pagers.base import request_of
from hwcrawl.sources.slots import Slot, Slots, altered, slots_of

_QUERY: Slot = ("json", "query")
_OPENING = re.compile(r"\s*(?:query\b\s*(?P<name>\w*)\s*(?:\((?P<declared>[^()]*)\))?\s*)?\{")
_PAGED_FIELD = re.compile(r"\([^()]*\b(?:first|limit|take|offset|skip|page)\s*:[^()]*\)")
_LITERAL = re.compile(
    r'\b(?P<name>first|limit|take|offset|skip|page|perPage|after)\s*:\s*(?P<value>[0-9]+|"[^"\\]*")'
    r'|"(?:[^"\\]|\\.)*"'
)
"""A paging argument. Other strings are matched so that nothing is looked for inside them."""


class GraphQL(ApiProtocol):
    name = "GraphQL"

    def is_reply(self, response: Response) -> bool:
        return bool(_OPENING.match(str(slots_of(request_of(response)).get(_QUERY))))

    def prepared(self, request: Request) -> Request:
        """With the paging arguments of its first paged field as variables, which can be varied."""
        slots = slots_of(request)
        text = str(slots[_QUERY])
        opening = _OPENING.match(text)
        if not (opening and (field := _PAGED_FIELD.search(text, opening.end()))):
            return request
        values: dict[str, int | str | None] = {}

        def as_variable(found: re.Match[str]) -> str:
            name, value = found["name"], found["value"]
            if not name or f"${name}" in text or name in values:
                return found[0]
            values[name] = int(value) if value.isdecimal() else value.strip('"')
            return f"{name}: ${name}"

        arguments = _LITERAL.sub(as_variable, field[0])
        is_connection = "endCursor" in text and re.search(r"\bfirst\s*:", arguments)
        if is_connection and not re.search(r"\bafter\b", text):
            arguments, values["after"] = f"(after: $after, {arguments[1:]}", None
        added = [f"${n}: {'Int!' if isinstance(v, int) else 'String'}" for n, v in values.items()]
        declared = ", ".join(filter(None, [opening["declared"], *added]))
        body = text[opening.end() : field.start()] + arguments + text[field.end() :]
        # A variable that was left out is null, and has to be there to be paged by.
        names = re.findall(r"\b(?:after|cursor)\s*:\s*\$(\w+)", arguments)
        unset = {name: None for name in names if ("json", "variables", name) not in slots}
        changed: Slots = {("json", "variables", name): v for name, v in (unset | values).items()}
        query = f"query {opening['name'] or ''}({declared}) {{{body}" if values else text
        return altered(request, {**changed, _QUERY: query})
