"""Names for columns that no header or label names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import count, islice
from statistics import fmean

from hwcrawl.results.content import has_date, kind_of_text
from hwcrawl.results.fragments import Fragment
from hwcrawl.results.page import Element, classes_of

_STYLING = re.compile(
    r"(?:col|row|cell|text|font|bg|btn|d|[mp][trblxyse]?|[wh]|flex|grid|float|pull|align|is|has|js|"
    r"fa[srb]?|fw|fs|leading|tracking|rounded|border|items|justify|gap|space|inline|line|badge|list|ui)"
    r"(?:-.*)?|.*[\d:].*"
)
_FILLER = frozenset({
    "search", "searchresult", "result", "results", "item", "list", "field", "fields", "views",
    "card", "entry", "post", "product", "mw", "value", "content", "inner", "wrapper", "wrap",
    "container", "body", "block", "link", "small", "muted", "bold", "left", "right", "center",
    "clearfix", "odd", "even", "first", "last", "lead", "truncate", "italic", "underline", "group",
    "hidden", "wp",
})  # fmt: skip
_SNIPPET_LENGTH = 50


def name_for(fragments: Sequence[Fragment], *, is_title: bool) -> str:
    """By the author's name for the field, or else by what it holds."""
    texts = [fragment.text for fragment in fragments if fragment.text]
    if is_title:
        return "title"
    if fragments[0].path.startswith("above ") and texts and all(map(has_date, texts)):
        return "date"
    elements = [f.element for f in fragments if f.element is not None and not f.is_loose]
    if (name := next(_markup_names(elements), "")) and "head" not in name:
        return name
    if not texts:
        return "link"
    kind, count = Counter(map(kind_of_text, texts)).most_common(1)[0]
    if kind not in ("text", "prose") and count > 0.7 * len(texts):
        return kind
    if fragments[0].path.startswith("above "):
        return "heading"
    if fmean(map(len, texts)) > _SNIPPET_LENGTH:
        return "snippet"
    has_few_values = len(texts) >= 6 and 3 * len(set(texts)) <= len(texts)
    return "category" if has_few_values else "text"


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
