"""Markup for text that is laid out with spaces and line ends.

In a `pre`, each run of lines between blank ones becomes a `p`, each line a `div`, and each column
of a line a `span`. Lists in plain text are then found like any other.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from lxml import etree
from lxml.etree import _Element as Element

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_GAP = re.compile(r"(?<=\S)(?= {2,}\S)")
_Line = list[str | Element]


def writable(text: str) -> str:
    """`text` without the control characters that lxml parses but refuses to be given."""
    return _NOT_XML.sub(" ", text)


def mark_up(pre: Element) -> None:
    lines = list(_lines(pre))
    pre.text = None
    for is_blank, run in groupby(lines, key=_is_blank):
        if not is_blank:
            block = etree.SubElement(pre, "p")
            block.extend(map(_as_element, run))


def _lines(pre: Element) -> Iterator[_Line]:
    line: _Line = []
    for child in [None, *pre]:
        text = pre.text if child is None else child.tail
        if child is not None:
            child.tail = None
            line.append(child)
        first, *rest = writable(text or "").split("\n")
        line.append(first)
        for opening in rest:
            yield line
            line = [opening]
    yield line


def _is_blank(line: _Line) -> bool:
    return all(isinstance(part, str) and not part.strip() for part in line)


def _as_element(line: _Line) -> Element:
    div = etree.Element("div")
    div.tail = "\t"
    for part in line:
        if not isinstance(part, str):
            div.append(part)
        elif len(columns := _GAP.split(part)) > 1:
            for column in columns:
                etree.SubElement(div, "span").text = column
        elif len(div):
            div[-1].tail = part
        else:
            div.text = part
    return div
