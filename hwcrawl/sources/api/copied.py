"""Whether a request that the user copied from a browser is a search.

It will be sent many times over, so the rule for every other request holds: nothing in it may say
that it acts, and a POST must give a reason to think that it only lists.
"""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from scrapy import Request

from hwcrawl.languages import phrases
from hwcrawl.safety import address_acts, parameter_acts
from hwcrawl.safety.commands import is_command
from hwcrawl.sources.api.conventions import Meaning, name_of, slots_meaning
from hwcrawl.sources.slots import slots_of

_MUTATION = re.compile(r"(?:^|\})\s*(?:#.*\s*)*(?:mutation|subscription)\b", re.MULTILINE)
_GRAPHQL_QUERY = re.compile(r"\s*(?:query\b[^{]*)?\{")
_READING_PATH = re.compile(r"(?:_m?search|multi[-_]search|queries|select|list)(?:\.\w+)?")
_SQL_WRITE = re.compile(
    r"(?:^|;)\s*(?:insert\s+into|delete\s+from|drop\s+table|update\s+\S+\s+set)"
)


def objection_to(request: Request) -> str | None:
    """Why it must not be sent, in words that follow "because"."""
    if request.method not in ("GET", "POST"):
        return f"a {request.method} request is no search"
    slots = slots_of(request)
    named = [
        (name_of(slot, slots), str(value)) for slot, value in slots.items() if slot[0] != "path"
    ]
    if address_acts(request.url):
        return "its address names a command"
    # Beside `skip`, `take` is the size of a page.
    has_offset = bool(slots_meaning(Meaning.OFFSET, request))
    for name, value in named:
        if has_offset and Meaning.SIZE.fits(name) and value.isdecimal():
            continue
        is_operation = name == "operationName" and is_command(value)
        writes = (name == "query" and _MUTATION.search(value)) or _SQL_WRITE.search(value.lower())
        if parameter_acts(name, value) or is_operation or writes:
            return f"its parameter {name!r} names a command"
    if request.method == "GET":
        return None
    segments = urlsplit(request.url).path.rstrip("/").split("/")
    if any(map(is_command, segments[-2:])):
        return "its address names a command"
    if _looks_like_search(request, segments[-1], named):
        return None
    return (
        "nothing shows that this POST only searches: it has no paging, and no search in its address"
    )


def _looks_like_search(request: Request, endpoint: str, named: list[tuple[str, str]]) -> bool:
    searching = phrases("search")
    # A POST to /searches or /filters makes one.
    is_named = searching.within(endpoint) and not endpoint.endswith("s")
    is_graphql = any(name == "query" and _GRAPHQL_QUERY.match(value) for name, value in named)
    positions = Meaning.OFFSET, Meaning.PAGE, Meaning.CURSOR
    signs = (
        any(slots_meaning(meaning, request) for meaning in positions),
        any(slots_meaning(meaning, request) for meaning in (Meaning.SIZE, Meaning.END)),
        any(name == "q" or searching.within(name) for name, _ in named)
        or bool(slots_meaning(Meaning.SORT, request)),
    )
    # One alone is too little: an order has a size, and a comment has a page.
    return bool(is_named or is_graphql or _READING_PATH.fullmatch(endpoint) or sum(signs) > 1)
