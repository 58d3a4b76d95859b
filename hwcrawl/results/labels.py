"""Fields that a record introduces with a label, and that are selected by it and not by place.

Three ways of writing them are known: `<p>Year: 1999</p>` (the label may have its own element),
`<dt>Year</dt><dd>1999</dd>` (or `<b>Year:</b> 1999<br>`), and `Year: 1999<br>` as loose text.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from hwcrawl.results.page import (
    BLOCKS,
    HEADINGS,
    Element,
    lines_of,
    loose_texts,
    names_of,
    squeeze,
    text_of,
)
from hwcrawl.results.shapes import kind_of
from hwcrawl.results.xpaths import literal, name_test

_LEADING_LABEL = re.compile(r"[^\W\d][^:：]{0,30}(?:：|:(?=\s|$))")
_LABEL_NAME = re.compile(r"(?<![a-z])(?:label|key|lbl)(?![a-z])")
_TEXT = "normalize-space(translate(.,'\xa0',' '))"


@dataclass(frozen=True, slots=True)
class Pair:
    label: str
    step: str
    strip: str = ""
    """The text before the value, when `step` selects both."""
    elements: list[Element] = field(default_factory=list)

    def value(self, prefix: str) -> str:
        if not self.strip:
            return prefix + self.step
        return f"substring-after({prefix}{self.step},{literal(self.strip)})"


@dataclass(slots=True)
class Pairs:
    found: dict[str, Pair] = field(default_factory=dict)
    covers_text: bool = False
    """The loose text between the children belongs to these pairs."""

    def __bool__(self) -> bool:
        return bool(self.found)

    def add(self, label: str, step: str, strip: str, elements: Sequence[Element]) -> None:
        pair = self.found.setdefault(step, Pair(label.rstrip(":： "), step, strip))
        pair.elements.extend(elements)


def labelled(group: Sequence[Element]) -> tuple[Pairs, dict[Element, str]]:
    """The labelled fields directly in `group`, and for each child that they use a test for it."""
    pairs = Pairs()
    taken: dict[Element, str] = {}
    children = [child for element in group for child in element]
    for child, label in _recurring({c: label_text(c) for c in children}, len(group)):
        values, loose = _values_after(child)
        stops = f"self::{name_test(child)}" + (" or self::br" if loose else "")
        after = f"preceding-sibling::*[{stops}][1][{_TEXT}={literal(label)}]"
        if loose:
            pairs.covers_text = True
            step = f"node()[self::text() or not({stops} or self::div or self::p)][{after}]"
        else:
            step = f"{name_test(values[0])}[{after}]"
            if values[0].tag == child.tag:
                step = f"{name_test(child)}[{_TEXT}={literal(label)}]/following-sibling::*[1]"
        pairs.add(label, step, "", values)
        taken |= {child: f"{_TEXT}={literal(label)}"} | dict.fromkeys(values, after)
    wrappers = {child: opening_label(child) for child in children if child not in taken}
    for child, label in _recurring(wrappers, len(group)):
        taken[child] = f"starts-with({_TEXT},{literal(label)})"
        step = f"{name_test(child)}[{taken[child]}]"
        pairs.add(label, step, label.split()[-1] if label[-1] not in ":：" else label[-1], [child])
    if not pairs.covers_text and any(map(_is_divider, children)):
        _add_loose(group, pairs)
    return pairs, taken


def _is_divider(element: Element) -> bool:
    return element.tag == "br" or text_of(element) in ("|", "·", "•", "/", "-", "–", "—")


def _recurring(labels: dict[Element, str], records: int) -> Iterator[tuple[Element, str]]:
    """A label comes again in other records. A title with a colon in it does not."""
    counts = Counter(filter(None, labels.values()))
    kinds = Counter(map(kind_of, labels))
    sure = {
        label
        for child, label in labels.items()
        if counts[label] > records / 3 or counts[label] == kinds[kind_of(child)] > 2
    }
    mostly_labels = sum(counts[label] for label in sure) > counts.total() / 2
    for child, label in labels.items():
        if label in sure or (label and mostly_labels and (counts[label] > 1 or _is_set(child))):
            yield child, label


def _is_set(child: Element) -> bool:
    """Whether markup, and not only a colon, sets the label apart."""
    return bool(label_text(child) or (len(child) and label_text(child[0])))


def label_text(element: Element) -> str:
    """The text of an element that is only a label for what follows it."""
    if element.tag == "a" or element.find(".//a") is not None:
        return ""
    text = text_of(element)
    if not 0 < len(text) <= 40 or not any(map(str.isalpha, text)):
        return ""
    marked = element.tag in ("dt", "th", "label") or (
        _LABEL_NAME.search(names_of(element)) and element.getprevious() is None
    )
    if not (marked or text[-1] in ":：" or squeeze(element.tail)[:1] == ":"):
        return ""
    after = element.getnext()
    return text if squeeze(element.tail) or (after is not None and after.tag != "br") else ""


def _values_after(label: Element) -> tuple[list[Element], bool]:
    """The elements that hold a label's value, and whether loose text is part of it."""
    first = label.getnext()
    if first is not None and not squeeze(label.tail) and first.tag in BLOCKS:
        values = [first]
        while first.tag == "dd" and (more := values[-1].getnext()) is not None and more.tag == "dd":
            values.append(more)
        return values, False
    if first is not None and not squeeze(label.tail) and first.tag == label.tag:
        return [first], False
    values = []
    for sibling in label.itersiblings():
        if sibling.tag == label.tag or sibling.tag in BLOCKS:
            break
        values.append(sibling)
    return values, True


def opening_label(element: Element) -> str:
    """The label that opens an element which holds just that label and its value."""
    if element.tag == "a" or element.tag in HEADINGS:
        return ""
    if len(element) and not squeeze(element.text):
        label = label_text(element[0])
        if not label or any(map(label_text, element[1:])):
            return ""
        one_line = len(element) == 2 or len(lines_of(element)) == 1
        return label + ":" * (squeeze(element[0].tail)[:1] == ":") if one_line else ""
    found = _LEADING_LABEL.match(squeeze(element.text))
    labels = sum(bool(_LEADING_LABEL.match(text)) for text in loose_texts(element))
    return found[0] if found and labels == 1 and len(lines_of(element)) <= 2 else ""


def _add_loose(group: Sequence[Element], pairs: Pairs) -> None:
    texts = [text for element in group for text in loose_texts(element)]
    labels = Counter(found[0] for text in texts if (found := _LEADING_LABEL.match(text)))
    for label, count in labels.items():
        if count > 1 and max(labels.values()) > len(group) / 3 and label not in texts:
            pairs.add(label, f"text()[starts-with({_TEXT},{literal(label)})]", label[-1], [])
    pairs.covers_text = (
        bool(pairs) and labels.total() >= 0.9 * len(texts) and not (labels.keys() & texts)
    )
