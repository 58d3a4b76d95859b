"""Writing, compiling and evaluating the selectors of a layout."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from cssselect import SelectorError
from lxml import etree
from parsel.csstranslator import css2xpath

from hwcrawl.outcome import UsageError
from hwcrawl.results.page import Element, raw_text, squeeze, tag_of, text_of
from hwcrawl.results.preformatted import writable

_XML_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_ONLY_XPATH = re.compile(r"^\.?\.?/|^\.$|^\(|@|^[\w*]+\[\d|^[a-z-]+\(")
_OPENING = re.compile(r"(?:[,;:|·•–—»›)\]] ?|[-/] )+")
_CLOSING = re.compile(r"(?: ?[,;|·•–—»›(\[]| [-/]){1,3}$")
_HAS_CLASS = re.compile(r"""has-class\((['"])([^'"\s]+)\1\)""")
_IN_LINK = re.compile(r"(?:^|/)a\[[^/]*/node\(\)")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


@lru_cache(maxsize=2048)
def compiled(xpath: str) -> Callable[[Element], Any]:
    """`has-class('name')` may be used as in Scrapy. It is spelled out, to be tested in C."""
    spelled_out = _HAS_CLASS.sub(r"contains(concat(' ',normalize-space(@class),' '),' \2 ')", xpath)
    return etree.XPath(spelled_out, smart_strings=False, regexp=False)


def select(xpath: str, context: Element) -> list[Element]:
    found = compiled(xpath)(context)
    return [node for node in found if etree.iselement(node)] if isinstance(found, list) else []


def value(xpath: str, context: Element) -> str:
    """The text that a selector finds.

    Several elements are a repeated field. Text that lies loose between elements loses the
    punctuation that only parts it from its neighbours, but a link's text stays whole.
    """
    found = compiled(xpath)(context)
    if not isinstance(found, list):
        return squeeze(str(found))
    if not found:
        return ""
    if len(found) == 1 and not isinstance(found[0], str):
        return text_of(found[0])
    if not any(isinstance(node, str) for node in found):
        return "; ".join(filter(None, map(text_of, found)))
    text = squeeze("".join(node if isinstance(node, str) else raw_text(node) for node in found))
    if ("text()" not in xpath and "node()" not in xpath) or _IN_LINK.search(xpath):
        return text
    return loose_text(text)


def from_user(key: str, selector: object) -> str:
    """A user's XPath or CSS selector (with parsel's `::text` and `::attr()`) as XPath."""
    if not isinstance(selector, str):
        raise UsageError(f"{key} must be an XPath or CSS selector, not {selector!r}")
    try:
        xpath = selector if _ONLY_XPATH.search(selector) else _css_or_xpath(selector)
        compiled(xpath)(etree.Element("html"))
    except (etree.XPathError, ValueError) as error:
        raise UsageError(f"{key}: {selector!r} is neither XPath nor CSS ({error})") from None
    return xpath


def _css_or_xpath(selector: str) -> str:
    try:
        return css2xpath(selector)
    except SelectorError:
        return selector


def literal(text: str) -> str:
    text = writable(text)
    if "'" not in text:
        return f"'{text}'"
    return "concat('" + "', \"'\", '".join(text.split("'")) + "')"


def name_test(element: Element) -> str:
    """A step for elements with this tag, which in broken HTML may be no XML name."""
    tag = tag_of(element)
    return tag if _XML_NAME.fullmatch(tag) else f"*[name()={literal(tag)}]"


def has_class(name: str) -> str:
    test = f"has-class({literal(name)})"
    return test if _HAS_CLASS.fullmatch(test) else f"contains(@class,{literal(name)})"


def loose_text(text: str) -> str:
    """Text from between elements, without the punctuation that only parts it from them."""
    text = _CLOSING.sub("", text) if text[-1:] in ",;|·•–—»›([-/" else text
    text = text[opening.end() :] if (opening := _OPENING.match(text)) else text
    return inner[1] if (inner := _BRACKETED.fullmatch(text)) else text


def path_to(element: Element | None, tops: Sequence[Element], text: str, *, is_run: bool) -> str:
    """A short XPath from a record to an element in it, or to the loose `text` in that.

    The record is the first of `tops`, or with `is_run` an element around them all.
    """
    steps = []
    if text:
        nodes = [top.tail for top in tops] if element is None else select_texts(element)
        found = [squeeze(node) for node in nodes if squeeze(node)]
        place = next((n for n, node in enumerate(found, 1) if text[:10] in node), 1)
        steps.append(f"text()[normalize-space()][{place}]")
    while element is not None and (is_run or element is not tops[0]):
        parent = element.getparent()
        siblings = tops if element in tops or parent is None else list(parent)
        step = _step(element, siblings)
        steps.append(step)
        if "has-class" in step and siblings is not tops and _is_only(step, tops):
            return ".//" + "/".join(reversed(steps))
        if siblings is tops:
            steps[-1] = step if is_run else f"following-sibling::{step}"
            break
        element = parent
    return "/".join(reversed(steps)) or "."


def select_texts(element: Element) -> list[str | None]:
    return [element.text, *(child.tail for child in element)]


def _step(element: Element, siblings: Sequence[Element]) -> str:
    if element.tag in ("td", "th") and element in siblings:
        return f"*[{siblings.index(element) + 1}]"
    alike = [each for each in siblings if each.tag == element.tag]
    for name in element.get("class", "").split():
        is_own = sum(name in each.get("class", "").split() for each in alike) == 1
        if is_own and not any(map(str.isdigit, name)):
            return f"{name_test(element)}[{has_class(name)}]"
    place = alike.index(element) + 1 if element in alike else 1
    return name_test(element) + (f"[{place}]" if len(alike) > 1 else "")


def _is_only(step: str, tops: Sequence[Element]) -> bool:
    return sum(len(select(f".//{step}", top)) for top in tops) == 1
