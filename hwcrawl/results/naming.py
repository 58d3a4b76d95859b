"""Names for columns that no header or label names."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from itertools import count, islice
from statistics import fmean

from hwcrawl.results.fields import Field
from hwcrawl.results.page import Element, classes_of

_STYLING = re.compile(
    r"(?:col|row|cell|text|font|bg|btn|d|[mp][trblxyse]?|[wh]|flex|grid|float|pull|align|is|has|js|"
    r"fa|fw|fs|leading|tracking|rounded|border|items|justify|gap|space|inline|line|badge|list|ui)"
    r"(?:-.*)?|.*[\d:].*"
)
_FILLER = frozenset({
    "search", "searchresult", "result", "results", "item", "list", "field", "fields", "views",
    "card", "entry", "post", "product", "mw", "value", "content", "inner", "wrapper", "wrap",
    "container", "body", "block", "link", "small", "muted", "bold", "left", "right", "center",
    "clearfix", "odd", "even", "first", "last", "lead", "truncate", "italic", "underline", "group",
    "hidden", "wp",
})  # fmt: skip
_KINDS = {
    "date": re.compile(
        r"\d{4}-\d\d-\d\d.{0,16}|\d\d?[./-]\d\d?[./-]\d{2,4}.{0,12}|"
        r"(?:\d\d?\.? [^\W\d]{3,10}\.?|[^\W\d]{3,10}\.? \d\d?,) \d{4}.{0,12}"
    ),
    "year": re.compile(r"(?:1[5-9]|20)\d\d"),
    "price": re.compile(r"[$€£¥] ?[\d.,]+|[\d., ]+[$€£¥]"),
    "score": re.compile(r"[\d.]+ ?%"),
    "number": re.compile(r"[-#]?[\d.,]+"),
    "address": re.compile(r"(?:https?:/)?/\S+"),
}


def name_for(field: Field, values: Sequence[str], *, is_title: bool) -> str:
    if field.label:
        return field.label.lstrip("_") or "field"  # a leading underscore marks our own keys
    if is_title:
        return "title"
    filled = [text for text in values if text]
    if name := next(_markup_names(field.elements), ""):
        return name
    for kind, pattern in _KINDS.items():
        if filled and fmean(bool(pattern.fullmatch(text)) for text in filled) > 0.8:
            return kind
    return "snippet" if filled and fmean(map(len, filled)) > 50 else "text"


def _markup_names(elements: Sequence[Element]) -> Iterator[str]:
    """Names that the field's element, or a wrapper around it alone, has in every record."""
    for _ in range(3):
        if not elements:
            return
        first = elements[0]
        yield from filter(None, map(first.get, ("data-label", "itemprop")))
        for name in classes_of(first):
            if not _STYLING.fullmatch(name) and all(name in classes_of(e) for e in elements):
                parts = re.findall(r"[A-Z]?[a-z]+", name)
                if telling := [part.lower() for part in parts if part.lower() not in _FILLER]:
                    yield " ".join(telling[-2:])
        parents = (element.getparent() for element in islice(elements, 20))
        elements = [parent for parent in parents if parent is not None and len(parent) == 1]


def numbered(name: str, taken: Container[str], suffix: str = "") -> str:
    """`name`, or "name 2" and so on if that is taken."""
    names = (f"{name}{f' {n}' if n > 1 else ''}{suffix}" for n in count(1))
    return next(candidate for candidate in names if candidate not in taken)
