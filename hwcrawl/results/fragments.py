"""A record as a flat sequence of texts, each with its place in the markup, its label and links."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from hwcrawl.results.blocks import Block
from hwcrawl.results.cells import (
    HIGHLIGHT,
    LINK_ATTRIBUTES,
    address_in,
    addresses_in,
    stand_in_text,
)
from hwcrawl.results.content import has_digit
from hwcrawl.results.page import BLOCKS, SPOKEN, Element, raw_text
from hwcrawl.results.shapes import lasting_classes
from hwcrawl.results.xpaths import loose_text

_STYLING = frozenset(
    {"b", "strong", "em", "i", "u", "font", "small", "big", "nobr", "code", "tt", "a"}
)
"""These tags say how a text looks, and not where it is, so they are no part of its path."""
_LABEL = re.compile(r"([^\W\d_](?:[^:：\d]|\d(?!\d)){0,39}+)(?:： ?|:(?: |$)|$)")
"""A text such as "SC99977:" names one record, so a label has no number of several digits."""
_DIVIDER = re.compile(r" [|·•] ")
_WORDED = re.compile(r"[^\W_]|[✓✔✗✘☑☒✅❌×★]")
_LISTED_TAGS = frozenset({"a", "li", "dd"})
_LONGEST_PLACE = 600
"""Bounds the recursion in a record of tags that are never closed."""


@dataclass(slots=True)
class Fragment:
    text: str
    links: list[str]
    path: str
    """The tags from the record down to the text, and a table cell's place in its row."""
    style: str
    """The classes and emphasis on the way."""
    element: Element | None
    """The innermost element around the text; None for a line's loose text."""
    is_loose: bool = False
    """It shares its element with other fragments."""
    label: str = ""

    @property
    def place(self) -> str:
        return f"{self.path} {self.style}"


@dataclass(frozen=True)
class Splitter:
    """How a site's records fall into fragments. With nothing learned, it goes by the markup."""

    apart: Mapping[str, bool] = field(default_factory=dict)
    """Whether each sort of inline element is a field, and not a part of the text around it."""
    whole: frozenset[str] = frozenset()
    """The paths of running text, which is one fragment whatever markup it holds."""
    labels: frozenset[str] = frozenset()
    label_places: frozenset[str] = frozenset()
    """The places that hold only labels, so that a rare one is known there too."""
    repeated: frozenset[str] = frozenset()
    """The places at which any number of fragments are one field, such as tags."""

    def split(self, blocks: Sequence[tuple[str, Block]]) -> list[Fragment]:
        """The fragments of some blocks, each of which comes with the start of its path."""
        fragments = self.walk(blocks).fragments
        if self.labels:
            fragments = self._attach_labels(fragments)
        return self._join_repeats(fragments) if self.repeated else fragments

    def walk(self, blocks: Sequence[tuple[str, Block]]) -> RecordWalk:
        walk = RecordWalk(self)
        for path, block in blocks:
            if block.opening is None:
                # A record's own classes tell its state, and those of a block beside it its part.
                classes = lasting_classes(block.elements[0].get("class", "")) if path else ()
                walk.element(block.elements[0], path, " ".join(classes))
            else:
                walk.contents(None, block.opening, block.elements, path, "", "")
        return walk

    def _attach_labels(self, fragments: list[Fragment]) -> list[Fragment]:
        found: list[Fragment] = []
        waiting, may_go_on = "", False
        for fragment in fragments:
            label, rest = split_label(fragment.text)
            if not self._is_label(label, rest, fragment, is_last=fragment is fragments[-1]):
                label = ""
            if label and not rest and not fragment.links:
                waiting = label
                continue
            if label:
                fragment.label, fragment.text = label, rest
            elif waiting:
                fragment.label = waiting
            elif may_go_on and _continues(found[-1], fragment):
                _join(found[-1], fragment)
                continue
            found.append(fragment)
            waiting, may_go_on = "", bool(waiting and not label)
        return found

    def _is_label(self, label: str, rest: str, fragment: Fragment, *, is_last: bool) -> bool:
        has_colon = label != fragment.text
        if not label or (fragment.links and not has_colon):
            return False
        is_at_home = label_place(fragment, has_colon=has_colon) in self.label_places
        if label in self.labels:
            return has_colon or is_at_home
        is_set_off = has_colon and not rest and bool(fragment.style)
        return (is_set_off or is_at_home) and bool(rest or not is_last)

    def _join_repeats(self, fragments: list[Fragment]) -> list[Fragment]:
        found: list[Fragment] = []
        for fragment in fragments:
            is_repeat = found and found[-1].place == fragment.place in self.repeated
            if is_repeat and not (fragment.label or found[-1].label):
                _join(found[-1], fragment)
            else:
                found.append(fragment)
        return found


def label_place(fragment: Fragment, *, has_colon: bool) -> str:
    return f"{fragment.place}:" if has_colon else fragment.place


def split_label(text: str) -> tuple[str, str]:
    """What may be a label at the start of a text, and the rest.

    >>> split_label("Year: 1999"), split_label("Year"), split_label("SC99977: Ames v Bell")
    (('Year', '1999'), ('Year', ''), ('', 'SC99977: Ames v Bell'))
    """
    found = _LABEL.match(text)
    return (found[1].rstrip(), text[found.end() :]) if found else ("", text)


def _continues(value: Fragment, fragment: Fragment) -> bool:
    """Whether a fragment is a further line or item of a labelled value."""
    element = fragment.element
    if value.place != fragment.place or element is None:
        return False
    is_item = element.tag in _LISTED_TAGS and not value.is_loose
    return is_item or (element is value.element and element.tag in ("td", "dd"))


def _join(fragment: Fragment, further: Fragment) -> None:
    is_item = not further.is_loose and further.element is not None and further.element.tag != "p"
    fragment.text = ("; " if is_item else " ").join(filter(None, (fragment.text, further.text)))
    fragment.links += further.links


@lru_cache(maxsize=4096)
def _step(
    path: str, style: str, parent: str, tag: str, classes: str | None
) -> tuple[str, str, str]:
    """A child's path and style, and its sort: what `Splitter.apart` knows it by."""
    classes = classes or ""
    names = lasting_classes(classes)
    is_styling = tag in _STYLING
    inner_style = " ".join([style, *([tag] if is_styling else []), *names]).strip()
    sort = f"{path} {parent}/{tag}.{names[0] if names else ''}"
    if tag in ("mark", "sub", "sup") or (tag != "a" and HIGHLIGHT.search(classes)):
        sort = ""
    return path if is_styling else f"{path}/{tag}", inner_style, sort


class RecordWalk:
    """Gathers fragments in reading order."""

    def __init__(self, splitter: Splitter) -> None:
        self.fragments: list[Fragment] = []
        self.inline: list[tuple[str, Element]] = []
        """Each inline element that was met, with its sort."""
        self.containers: list[tuple[str, Element]] = []
        """Each element with children that was met, with its path."""
        self._apart, self._whole = splitter.apart, splitter.whole

    def element(self, element: Element, path: str, style: str, link: str = "") -> None:
        """`link` is that of an element around this one."""
        if not LINK_ATTRIBUTES.isdisjoint(element.keys()):
            link = address_in(element) or link
        count, links = len(self.fragments), [link] if link else []
        if not len(element):
            self._add(element.text or "", links, path, style, element, False)
        elif path in self._whole or len(path) + len(style) > _LONGEST_PLACE:
            self._add(
                raw_text(element), addresses_in(element) or links, path, style, element, False
            )
        else:
            self.containers.append((path, element))
            self.contents(element, element.text or "", element, path, style, link)
        if len(self.fragments) == count:
            text = "" if link or _is_prompt(element) else stand_in_text(element)
            if link or _WORDED.search(text):
                self.fragments.append(Fragment(text, links, path, style, element))

    def contents(
        self,
        parent: Element | None,
        text: str,
        children: Iterable[Element],
        path: str,
        style: str,
        link: str,
    ) -> None:
        """Walk through the `text` that opens an element or a line, and then its children."""
        links, is_loose = [link] if link else [], parent is None
        around = "" if parent is None else str(parent.tag)
        for place, child in enumerate(children, 1):
            tag = str(child.tag)
            step = f"td{place}" if around == "tr" else tag
            inner_path, inner_style, sort = _step(path, style, around, step, child.get("class"))
            if around == "a" and _is_tooltip(child):
                text += raw_text(child) + (child.tail or "")
            elif tag in BLOCKS or self._apart.get(sort) or (sort and self._is_apart(child, sort)):
                is_loose = True
                if text and not text.isspace():
                    self._add(text, links, path, style, parent, is_loose)
                    links = [link] if link else []
                text = child.tail or ""
                if tag != "br":
                    self.element(child, inner_path, inner_style, link)
            else:
                text += raw_text(child) + (child.tail or "")
                if len(child) or child.keys():
                    links += addresses_in(child)
        if text and not text.isspace():
            self._add(text, links, path, style, parent, is_loose)

    def _is_apart(self, child: Element, sort: str) -> bool:
        """Whether an inline element that is not known to be a field is one all the same."""
        if len(child) and next(child.iter(*BLOCKS), None) is not None:
            return True
        if (child.text or "").rstrip().endswith(":") or _is_before_colon(child):
            return True
        if sort in self._apart:
            return False
        self.inline.append((sort, child))
        # Highlighting may turn up anywhere, and must not split a text.
        return not sort.endswith(".") or child.tag in ("a", "time", "button")

    def _add(
        self,
        text: str,
        links: list[str],
        path: str,
        style: str,
        element: Element | None,
        is_loose: bool,
    ) -> None:
        if not _WORDED.search(text):
            return
        text = " ".join(text.split()).removeprefix(", ")
        if element is None or (is_loose and element.tag != "a"):
            text = loose_text(text)
        elif not is_loose and _is_before_colon(element):
            text += ":"  # as in <b>Year</b>: 1999
        parts = _DIVIDER.split(text) if text.count(": ") > 1 else ()
        if parts and sum(": " in part for part in parts) > 1:  # as in "Year: 1999 | Shelf: B"
            *others, text = parts
            self.fragments += (Fragment(part, [], path, style, element, True) for part in others)
        self.fragments.append(Fragment(text, links, path, style, element, is_loose))


def _is_before_colon(element: Element) -> bool:
    tail = element.tail
    return bool(tail and tail[0] == ":" and element.tag != "a") and not has_digit(
        element.text or "0"
    )


def _is_prompt(element: Element) -> bool:
    """A hidden block after a control is what a script shows on a click, and no icon's name."""
    before = element.getprevious() if element.tag in ("div", "p") else None
    return SPOKEN in element.attrib and before is not None and before.tag in ("a", "button")


def _is_tooltip(element: Element) -> bool:
    """Whether this only wraps a shortened text, which other records show with no wrapper."""
    is_plain_span = element.tag == "span" and element.keys() == ["title"]
    return is_plain_span and raw_text(element).rstrip().endswith(("...", "…"))
