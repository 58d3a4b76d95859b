"""What a reply in JSON or XML says outside its lists: a total, and whether more records follow."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from hwcrawl.query import Precision, Total
from hwcrawl.results.words import says_too_many

_THINGS = r"(?:count|size|results?|items|hits|records|elements|rows|entries|docs|objects|matches)"
_TOTALS = (
    re.compile(r"filtered(?:\w*count)?$|totaldisplayrecords$"),  # Beside a total of all rows.
    re.compile(
        rf"total(?:numberof|num)?{_THINGS}?(?:count|value)?$|contentrange$|odatacount$"
        r"|(?:numfound|nb?hits|numberof(?:records|results)|matched|completelistsize|hitcount)$"
    ),
    re.compile(r"(?:count|found|matches|hits|numresults|numitems|^records)$"),
)
_OF_OTHER_THINGS = re.compile(
    r"pagetotal|pages?count|totalpage|shard|facet|aggreg|cluster|time|param|query|request|error"
)
_IN_EACH_ROW = re.compile(r"(?:total|full)_?(?:count|rows|records|results)", re.IGNORECASE)
_PAGES = re.compile(r"(?:total|nb|num|numberof)pages$|(?:pagecount|lastpage|pages)$")
_HAS_MORE = re.compile(r"(?:has(?:more|next)\w*|more(?:results|available)?|exceededtransferlimit)$")
_FLAGS = {"true": True, "1": True, "false": False, "0": False}
_IS_LAST = re.compile(r"(?:is)?last(?:page)?|done")
_IS_CUT = re.compile(r"truncated|incompleteresults|partialresults|timedout")
_NEXT = re.compile(
    r"(?:^|[.:@_])next[_-]?(?:page|records|results)?[_-]?(?:\.?(?:url|uri|link|href|path))?$",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"https?:|[/?]|[\w./()-]+\?[^=]+=")
_MOST_DEPTH = 5


def facts_in(data: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each value outside the lists, as text, with its dotted path."""
    if isinstance(data, str | bool):
        yield path, data if isinstance(data, str) else json.dumps(data)
    elif isinstance(data, dict) and depth < _MOST_DEPTH:
        for key, inner in data.items():
            yield from facts_in(inner, f"{path}.{key}" if path else key, depth + 1)
    elif isinstance(data, list) and data and isinstance(data[0], dict) and depth < _MOST_DEPTH:
        said = data[0] if not depth and _is_envelope(data) else _said_by_rows(data)
        yield from facts_in(said, path, depth + 1)


def _is_envelope(items: list[Any]) -> bool:
    """Whether the first object speaks of the reply, as in `[{"total": 9}, [...]]`."""
    first, *rest = items
    if rest:
        return len(rest) == 1 and not isinstance(rest[0], dict)
    return any(isinstance(value, list) for value in first.values()) and any(
        map(_TOTALS[1].search, map(bare, first))
    )


def _said_by_rows(rows: list[Any]) -> dict[str, Any]:
    """The cursor of the last row, and a total that SQL has written into each."""
    first, last = rows[0], rows[-1] if isinstance(rows[-1], dict) else {}
    totals = {k: v for k, v in last.items() if _IN_EACH_ROW.fullmatch(k) and first.get(k) == v}
    return {"cursor": last.get("cursor")} | totals


def bare(name: str) -> str:
    """
    >>> bare("page[size]"), bare("$top"), bare("per_page")
    ('pagesize', 'top', 'perpage')
    """
    return re.sub(r"[\W_]", "", name.lower())


def whole_number(value: object) -> int | None:
    text = str(value)
    return int(text) if re.fullmatch(r"[0-9]{1,15}", text) else None


def next_links(facts: Mapping[str, str]) -> Iterator[str]:
    return (text for name, text in facts.items() if _NEXT.search(name) and _ADDRESS.match(text))


def has_previous_link(facts: Mapping[str, str]) -> bool:
    return any("prev" in name.lower() and _ADDRESS.match(text) for name, text in facts.items())


def total_names(facts: Mapping[str, str]) -> list[str]:
    """The facts that may be the total, the likeliest first."""
    counts = [
        name
        for name, text in facts.items()
        if _count(text) is not None and not _OF_OTHER_THINGS.search(bare(name))
    ]
    counts.sort(key=lambda name: name.count("."))
    ranked = (name for pattern in _TOTALS for name in counts if pattern.search(bare(name)))
    return list(dict.fromkeys(ranked))


def may_count_the_page(name: str) -> bool:
    """`count` is as often the number of rows on this page."""
    return not any(pattern.search(bare(name)) for pattern in _TOTALS[:-1])


def total_in(facts: Mapping[str, str], name: str) -> Total | None:
    if (number := _count(facts.get(name, ""))) is None:
        return None
    said = {(bare(key.rpartition(".")[2]), text) for key, text in facts.items()}
    if ("relation", "gte") in said or ("numfoundexact", "false") in said:
        return Total(number, Precision.AT_LEAST)
    is_estimate = said & {("totalwasestimated", "true"), ("exhaustivenbhits", "false")}
    return Total(number, Precision.ABOUT if is_estimate else Precision.STATED)


def total_at_end(facts: Mapping[str, str], first: Mapping[str, str], seen: int) -> Total | None:
    """A total under a name that we do not know, once so many rows have been `seen`.

    It has stood unchanged since the `first` page. A round number might be a status or a limit.
    """
    is_reached = any(text == str(seen) == first.get(name) for name, text in facts.items())
    return Total(seen) if is_reached and seen % 10 else None


def has_more(facts: Mapping[str, str], number: int) -> bool | None:
    """Whether a page follows page `number`, counted from 0. None if the reply does not say."""
    for name, text in facts.items():
        last_part = bare(name.rpartition(".")[2])
        if text.lower() in _FLAGS and _HAS_MORE.fullmatch(last_part):
            return _FLAGS[text.lower()]
        if text in ("true", "false") and _IS_LAST.fullmatch(last_part):
            return text == "false"
    counts = (whole_number(text) for name, text in facts.items() if _PAGES.search(bare(name)))
    pages = next(filter(None, counts), None)
    # It may be the number of the last page, counted from 0, so only a page beyond it is sure.
    return False if pages is not None and number >= pages else None


def says_it_is_cut(facts: Mapping[str, str]) -> bool:
    return any(
        _IS_CUT.fullmatch(bare(name.rpartition(".")[2])) if text == "true" else says_too_many(text)
        for name, text in facts.items()
    )


def _count(text: str) -> int | None:
    """A `Content-Range` has the total after its slash."""
    return whole_number(re.sub(r"^\w*[ =]?[\d*-]+/", "", text).removesuffix(".0"))
