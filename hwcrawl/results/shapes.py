"""How alike pieces of a page are built."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from math import sqrt

from hwcrawl.results.page import Element, tag_of
from hwcrawl.results.tables import span_of

Shape = frozenset[str]
"""The kinds of element in a piece, and for a table row where its cells begin."""

_EMPHASIS = frozenset({"b", "strong", "em", "i", "u", "mark", "br", "sup", "sub", "code"})
_STATE = re.compile(r"odd|even|alt|first|last|\d+|\s.*", re.IGNORECASE | re.DOTALL)
_CHANGING = re.compile(
    r"\d\d|(?<![a-z])(?:odd|even|alt|first|last|active|selected|open|closed|sorted|clearfix)|\d$"
)
_ENOUGH = 60
ALIKE = 0.8
"""The likeness of a block that lacks only a field or two of the usual ones."""


@lru_cache(maxsize=4096)
def lasting_classes(classes: str) -> tuple[str, ...]:
    """The classes that are unlikely to differ in another record or on another page."""
    return tuple(name for name in classes.split() if not _CHANGING.search(name.lower()))


def kind_of(element: Element) -> str:
    """The tag and the first class, without what alternates or counts."""
    name = element.get("class")
    return f"{tag_of(element)}.{_STATE.sub('', name)}" if name else tag_of(element)


def shape_of(nodes: Sequence[Element]) -> Shape:
    marks = set()
    for node in nodes:
        marks.add(tag_of(node))
        for element in islice(node.iterdescendants(), _ENOUGH):
            tag = tag_of(element)
            if tag not in _EMPHASIS:
                marks.update((tag, kind_of(element)))
        if node.tag == "tr":
            marks.update(f"{i}+{span_of(cell, 'colspan')}" for i, cell in enumerate(node[:_ENOUGH]))
    return frozenset(marks)


class MeanShape:
    """The average of some shapes."""

    def __init__(self, shapes: Iterable[Shape]) -> None:
        counts = Counter(shapes)
        self._size = counts.total()
        self._sums: dict[str, float] = {}
        for shape, count in counts.items():
            for mark in shape:
                self._sums[mark] = self._sums.get(mark, 0) + count / sqrt(len(shape) or 1)

    def likeness(self, shape: Shape, *, included: bool = False) -> float:
        """The mean cosine between `shape` and the (other) shapes, from 0 to 1."""
        if self._size <= included:
            return 1.0
        cosines = sum(self._sums.get(mark, 0) for mark in shape) / sqrt(len(shape) or 1)
        return (cosines - included) / (self._size - included)
