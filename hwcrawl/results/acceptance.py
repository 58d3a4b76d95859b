"""Whether the site ran a query or refused it.

A page with no records is read by what is new on it: the lines that neither the form's page nor
the pages with records show. Those lines are compared with the site's own no-match page, with the
markup that form libraries give to errors, and last with word lists.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import chain, filterfalse, islice
from typing import NamedTuple

from lxml import etree

from hwcrawl.results import words
from hwcrawl.results.page import Element, Page, lines_of, squeeze
from hwcrawl.results.urls import Address, resolve

SUGGESTION = "\N{OBJECT REPLACEMENT CHARACTER}"
_LONGEST_MESSAGE = 300
_ERROR_NAME = re.compile(
    r"(?<!no-)(?<!no_)error|invalid|danger|(?<![a-z])err(?![a-z])|validat|fehler|erreur", re.I
)
_FIELD_ERROR = re.compile(r"errorlist|field|invalid|validat|form", re.IGNORECASE)
_RED = re.compile(r"(?:^|(?<!-)color: ?)(?:red|#f00\b|#[c-f][0-9a-f]0000)", re.IGNORECASE)
_MARKS = etree.XPath("descendant::*/@class | descendant::*/@id | descendant::*/@style | //@color")
_INVALID_CONTROL = etree.XPath("boolean(descendant::*/@aria-invalid[. = 'true'])")
_BOXES = etree.XPath(".//select | .//input[contains('text search number date', @type)]")
_MOST_BOXES = 200
_DIGITS = re.compile(r"\d+")


class MessageKind(Enum):
    NO_MATCH = auto()
    TOO_MANY = auto()
    REFUSED = auto()
    UNCHANGED = auto()
    """The page shows nothing new: it is the bare form, or an empty list."""
    UNKNOWN = auto()


class Judgement(NamedTuple):
    kind: MessageKind
    message: str = ""


def gist(line: str, typed: Sequence[str] = ()) -> str:
    """A line without what changes from query to query."""
    return _without_numbers(without(line[:_LONGEST_MESSAGE], typed))


@lru_cache(maxsize=4096)  # Every page of a site has the same menus.
def _without_numbers(text: str) -> str:
    return _DIGITS.sub(lambda number: "0" if number[0] == "0" else "9", text)


def without(line: str, typed: Sequence[str]) -> str:
    """A line in lower case, without its echoes of the query."""
    text = line.lower()
    for term in filter(None, typed):
        if term.lower() in text:
            text = squeeze(re.sub(rf"(?<![a-z\d]){re.escape(term.lower())}(?![a-z\d])", "", text))
    return text


def mask_suggestions(page: Page, typed: Sequence[str]) -> None:
    """Put one sign for the text of each link that asks another query, as in "did you mean"."""
    asked = {name: text for name, text in Address.of(page.url).params.items() if text in typed}
    for link in list(page.root.iter("a")) if asked else ():
        params = Address.of(resolve(page.base, link.get("href", "")) or "").params
        if any(params.get(name, text) != text for name, text in asked.items()):
            link.clear(keep_tail=True)
            link.text = SUGGESTION


def new_lines(lines: Sequence[str], typed: Sequence[str], usual: Collection[str]) -> list[str]:
    worded = (line for line in lines if any(map(str.isalnum, line)))
    return [line for line in worded if gist(line) not in usual and gist(line, typed) not in usual]


def judge(
    page: Page, new: Sequence[str], typed: Sequence[str], no_match: Collection[str]
) -> Judgement:
    """What the `new` lines of a page without records mean."""
    said = {line: gist(line, typed) for line in new if len(line) <= _LONGEST_MESSAGE}
    for line, text in said.items():
        if words.says_too_many(text):
            return Judgement(MessageKind.TOO_MANY, line)
    known = {line for line, text in said.items() if any(_alike(text, each) for each in no_match)}
    nothing = next(filter(words.says_no_match, said), "")
    unknown = (line for line in new if line not in known and SUGGESTION not in line)
    other = list(filterfalse(words.says_no_match, unknown))
    # An error outranks "no results", which many sites print under a refused form as well.
    worded = (x for x in other if _is_refusal(said.get(x, ""), beside_no_match=bool(nothing)))
    errors = chain(marked_errors(page.root, other), worded, _beside_fields(page.root, set(other)))
    if error := next(errors, ""):
        return Judgement(MessageKind.REFUSED, error)
    if nothing:
        return Judgement(MessageKind.NO_MATCH, nothing.replace(SUGGESTION, "…"))
    if _INVALID_CONTROL(page.root):
        return Judgement(MessageKind.REFUSED, other[0] if other else "")
    if no_match and 2 * len(known) >= len(no_match) and len(new) < len(no_match) + 3:
        return Judgement(MessageKind.NO_MATCH, next(line for line in new if line in known))
    return (
        Judgement(MessageKind.UNKNOWN, max(other, key=len))
        if other
        else Judgement(MessageKind.UNCHANGED)
    )


def _alike(one: str, other: str) -> bool:
    """Whether two gists are one sentence about different things. "0" and "9" are not alike."""
    if one == other:
        return True
    ours, theirs = ({text[i : i + 3] for i in range(len(text) - 2)} for text in (one, other))
    return ("0" in one) == ("0" in other) and len(ours & theirs) > 0.4 * len(ours | theirs)


def _beside_fields(root: Element, new: Collection[str]) -> Iterator[str]:
    """The new lines that stand in a wrapper with one control of a form of several."""
    boxes = _BOXES(root) if new else []
    for box in boxes if 1 < len(boxes) < _MOST_BOXES else []:
        for wrapper in islice(box.iterancestors(), 3):
            if wrapper.tag in ("form", "body") or len(_BOXES(wrapper)) > 1:
                break
            lines = lines_of(wrapper)
            if len(lines) <= 4 and wrapper.find(".//a") is None:
                yield from (line for line in lines if line in new)


def _is_refusal(text: str, *, beside_no_match: bool) -> bool:
    """Advice under "no results", such as "please enter other words", is no refusal."""
    if not words.REFUSAL.search(text):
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
