"""The children of an element as a reader sees them: blocks, and the lines between them."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

from hwcrawl.results import words
from hwcrawl.results.content import has_date
from hwcrawl.results.page import BLOCKS, HEADINGS, Element, raw_text, squeeze, text_of
from hwcrawl.results.shapes import lasting_classes
from hwcrawl.results.xpaths import compiled

_LONGEST_HEADING = 200
_LONGEST_PAGER = 400
_TITLE_TAGS = HEADINGS | {"caption", "dt", "legend", "summary"}
_TITLE_NAME = re.compile(r"head|group|categor")
_IS_PLAIN = compiled(
    "boolean(.//text()[normalize-space()][not(ancestor::*[position() < 5]"
    "[contains(' b strong th h1 h2 h3 h4 h5 h6 ', concat(' ', name(), ' '))])])"
)


@dataclass(eq=False)
class Block:
    """One block-level element, or one line of text and inline elements."""

    elements: list[Element]
    opening: str | None = None
    """A line's text before its first element. None for a block-level element."""
    selected: Element | None = None
    """The element in it that is a record, or that holds records."""
    follows_break: bool = False
    """A rule, or for a line also a blank line, parts it from what comes before."""

    @property
    def is_line(self) -> bool:
        return self.opening is not None

    @cached_property
    def text(self) -> str:
        if self.opening is None:
            return text_of(self.elements[0])
        parts = (raw_text(element) + (element.tail or "") for element in self.elements)
        return squeeze(self.opening + "".join(parts))

    @cached_property
    def links(self) -> list[Element]:
        return [a for element in self.elements for a in element.iter("a") if "href" in a.attrib]

    @property
    def is_blank(self) -> bool:
        return not any(map(str.isalnum, self.text)) and not self.links

    @property
    def is_short(self) -> bool:
        return len(self.text) <= _LONGEST_HEADING

    @property
    def tag(self) -> str:
        return "line" if self.is_line else str(self.elements[0].tag)

    @cached_property
    def is_dated(self) -> bool:
        return self.is_short and has_date(self.text)

    @cached_property
    def is_title(self) -> bool:
        """Whether it is set off as a heading is: by its tag, its class, or bold type."""
        if not (self.is_short and self.elements and self.text):
            return False
        if self.is_line:
            loose = [self.opening, *(element.tail for element in self.elements)]
            return not any(map(squeeze, loose)) and not any(map(_IS_PLAIN, self.elements))
        first = self.elements[0]
        is_named = first.tag in _TITLE_TAGS or _TITLE_NAME.search(first.get("class", "").lower())
        return bool(is_named) or not _IS_PLAIN(first)

    @cached_property
    def is_pager(self) -> bool:
        """Whether its links only turn pages."""
        if not self.links or len(self.text) > _LONGEST_PAGER:
            return False
        texts = [text_of(link) for link in self.links]
        are_turns = all(map(_may_turn_page, texts))
        return are_turns and any(texts) and (len(texts) > 1 or len(self.text) < 40)

    @cached_property
    def kind(self) -> str:
        """The same for blocks that play the same part in a list."""
        traits = [self.tag]
        if not self.is_line:
            element = self.elements[0]
            traits += lasting_classes(element.get("class", ""))[:1]
            if element.tag == "tr":
                blank_cells = next((n for n, cell in enumerate(element) if text_of(cell)), 0)
                traits.append(f"{blank_cells}/{len(element)}")
        if self.is_dated:
            traits.append("dated")
        if self.is_title:
            traits.append("title")
        elif self.follows_break and not self.is_dated:
            traits.append("parted")
        return " ".join(traits)


def _may_turn_page(link_text: str) -> bool:
    is_sign = len(link_text) < 3 or not any(map(str.isalnum, link_text))
    return is_sign or bool(words.PAGER_TEXT.fullmatch(link_text))


def blocks_of(parent: Element, selected: Container[Element]) -> list[Block]:
    """The blocks in `parent` that are not blank. Each has at most one `selected` element."""
    found: list[Block] = []
    line = Block([], parent.text or "", follows_break=True)
    after_rule = False
    for child in parent:
        is_selected = child in selected
        if child.tag == "br":
            is_after_blank = not _add(line, found) and bool(line.elements or line.follows_break)
            line = Block([child], "", follows_break=is_after_blank)
        elif child.tag in BLOCKS:
            if line.elements or line.opening:
                after_rule &= not _add(line, found)
            is_kept = _add(Block([child], None, child if is_selected else None, after_rule), found)
            after_rule = child.tag == "hr" or (after_rule and not is_kept)
            line = Block([], (child.tail or "").strip() and child.tail, follows_break=True)
        else:
            if is_selected and line.selected is not None:
                found.append(line)
                line = Block([], "")
            line.elements.append(child)
            if is_selected:
                line.selected = child
    _add(line, found)
    return found


def _add(block: Block, found: list[Block]) -> bool:
    is_kept = block.selected is not None or not block.is_blank
    if is_kept:
        found.append(block)
    return is_kept
