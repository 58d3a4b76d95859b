"""Writing, compiling and evaluating the selectors of a layout."""

from __future__ import annotations

import re
from collections.abc import Callable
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
_SEPARATORS = re.compile(r"^(?:[,;:|·•–—»›] ?|[-/] )+|(?: ?[,;|·•–—»›(\[]| [-/]){1,3}$")
_IN_LINK = re.compile(r"(?:^|/)a\[[^/]*/node\(\)")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


@lru_cache(maxsize=2048)
def compiled(xpath: str) -> Callable[[Element], Any]:
    return etree.XPath(xpath, smart_strings=False, regexp=False)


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
    text = _SEPARATORS.sub("", text)
    return inner[1] if (inner := _BRACKETED.fullmatch(text)) else text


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
    return f"contains(concat(' ',normalize-space(@class),' '),{literal(f' {name} ')})"
