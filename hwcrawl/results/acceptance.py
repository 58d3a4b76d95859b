"""Whether the site ran a query or refused it.

A page with no records is read by what is new on it: the lines that neither the form's page nor
the pages with records show. Those lines are compared with the site's own no-match page, with the
markup that form libraries give to errors, and last with word lists.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import NamedTuple

from lxml import etree

from hwcrawl.results import words
from hwcrawl.results.page import Element, Page, lines_of, squeeze

_LONGEST_MESSAGE = 300
_ERROR_NAME = re.compile(
    r"(?<!no-)(?<!no_)error|invalid|danger|(?<![a-z])err(?![a-z])|validat|fehler|erreur", re.I
)
_FIELD_ERROR = re.compile(r"errorlist|field|invalid|validat|form", re.IGNORECASE)
_RED = re.compile(r"(?:^|(?<!-)color: ?)(?:red|#f00\b|#[c-f][0-9a-f]0000)", re.IGNORECASE)
_MARKS = etree.XPath("descendant::*/@class | descendant::*/@id | descendant::*/@style | //@color")
_INVALID_CONTROL = etree.XPath("boolean(descendant::*/@aria-invalid[. = 'true'])")
_DIGITS = re.compile(r"\d+")


class Kind(Enum):
    NO_MATCH = auto()
    TOO_MANY = auto()
    REFUSED = auto()
    UNCHANGED = auto()
    """The page shows nothing new: it is the bare form, or an empty list."""
    UNKNOWN = auto()


class Verdict(NamedTuple):
    kind: Kind
    message: str = ""


def gist(line: str, typed: Sequence[str] = ()) -> str:
    """A line without what changes from query to query."""
    text = without(line[:_LONGEST_MESSAGE], typed)
    return _DIGITS.sub(lambda number: "0" if number[0] == "0" else "9", text)


def without(line: str, typed: Sequence[str]) -> str:
    """A line in lower case, without its echoes of the query."""
    text = line.lower()
    for term in filter(None, typed):
        if term.lower() in text:
            text = squeeze(re.sub(rf"(?<![a-z\d]){re.escape(term.lower())}(?![a-z\d])", "", text))
    return text


def new_lines(lines: Sequence[str], typed: Sequence[str], usual: Collection[str]) -> list[str]:
    return [line for line in lines if gist(line) not in usual and gist(line, typed) not in usual]


def judge(
    page: Page, new: Sequence[str], typed: Sequence[str], no_match: Collection[str]
) -> Verdict:
    """What the `new` lines of a page without records mean."""
    said = {line: gist(line, typed) for line in new if len(line) <= _LONGEST_MESSAGE}
    for line, text in said.items():
        if words.says_too_many(text):
            return Verdict(Kind.TOO_MANY, line)
    # An error outranks "no results", which many sites print under a refused form as well.
    for line in marked_errors(page.root, said):
        if said[line] not in no_match and not words.says_no_match(said[line]):
            return Verdict(Kind.REFUSED, line)
    nothing = next((line for line, text in said.items() if words.says_no_match(text)), "")
    for line, text in said.items():
        if text not in no_match and is_refusal(text, beside_no_match=bool(nothing)):
            return Verdict(Kind.REFUSED, line)
    if nothing:
        return Verdict(Kind.NO_MATCH, nothing)
    other = [line for line in new if said.get(line) not in no_match]
    if _INVALID_CONTROL(page.root):
        return Verdict(Kind.REFUSED, other[0] if other else "")
    if no_match and set(no_match) <= set(said.values()) and len(other) < 3:
        return Verdict(Kind.NO_MATCH, max(said, key=len))
    return Verdict(Kind.UNKNOWN, max(other, key=len)) if other else Verdict(Kind.UNCHANGED)


def is_refusal(text: str, *, beside_no_match: bool) -> bool:
    """Advice under "no results", such as "please enter other words", is no refusal."""
    if not words.REFUSAL.search(text) or words.says_no_match(text):
        return False
    return not (beside_no_match and words.RETRY.search(text))


def marked_errors(root: Element, new: Collection[str], *, fields_only: bool = False) -> list[str]:
    """The new lines that the page marks up as errors."""
    found = []
    for mark in _MARKS(root):
        is_style = mark.attrname in ("style", "color")
        if (_RED if is_style else _ERROR_NAME).search(mark):
            element = mark.getparent()
            if element.tag != "body" and (not fields_only or _FIELD_ERROR.search(mark)):
                found += [text for text in lines_of(element)[:5] if any(map(str.isalpha, text))]
    return [line for text in dict.fromkeys(found[:50]) for line in new if text in line]
