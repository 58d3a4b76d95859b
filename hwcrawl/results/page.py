"""A response as a tree that holds only what a visitor would read.

Before parsing, every block-level tag gets a tab in front of it, and other tabs become spaces. So
libxml2 can give an element's text in one call, with a gap between blocks and none at inline
highlighting, and splitting the page's text at tabs gives its lines.

Unseen elements are emptied, not removed, so that positions in an XPath are those of the source.
Only broken nesting (`repair`) and the inside of a `pre` (`preformatted`) are rebuilt.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from typing import TypeAlias

from lxml import etree
from scrapy.http import Response, TextResponse

from hwcrawl.results import words
from hwcrawl.results.preformatted import mark_up, writable
from hwcrawl.results.repair import close_unclosed
from hwcrawl.results.urls import resolve

Element: TypeAlias = etree._Element

MAX_DEPTH = 2048
"""libxml2 stops reading at this nesting. Such a page is `truncated`."""
BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details", "div",
    "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5",
    "h6", "header", "hr", "legend", "li", "main", "nav", "ol", "p", "pre", "section", "summary",
    "table", "tbody", "td", "tfoot", "th", "thead", "title", "tr", "ul",
})  # fmt: skip
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
SPOKEN = "data-spoken"
"""The attribute that keeps an emptied element's text for screen readers, such as "Next"."""
ENTERED = "data-entered"
"""The attribute that keeps what an emptied list or text area was set to."""
NEXT_OPTION = "data-next-option"
"""On a list that counts from 1, or a box as in "[2] of 9": the value after the present one."""

_BLOCK_TAG = re.compile(
    r"<(?=/?(?:t(?:[dhr]|able|itle)|d(?:iv|[dlt])|li|p|br|h[1-6r]|[ou]l|pre|nav|form|main|"
    r"a(?:rticle|side|ddress)|s(?:ection|ummary)|header|footer|c(?:aption|enter)|figcaption|"
    r"blockquote|legend)[\s/>])",
    re.IGNORECASE | re.ASCII,
)
_OF_PAGES = re.compile(rf"\s*{words.OF}\s*(\d{{1,6}})\b")
_BETWEEN_NUMBERS = re.compile(r"(?<=\d)[^\S\t]*+\0(?:\0|[^\S\t])*+(?=\d)")
# Browsers read on after the end of the body, and libxml2 does not know that the others are empty.
# It also takes the end of a doctype's own declarations for the start of the body.
_MISREAD = re.compile(
    r"<(?:(?:/body|/html|wbr|source|track|embed)\b[^<>]*|!doctype[^<>\[]*\[[^\]]{0,2000}\]\s*)>",
    re.IGNORECASE,
)
_NEVER_TEXT = ("script", "style", "template", "svg", "select", "datalist", "textarea", "iframe")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASS = re.compile(
    r"(?<!\S)(?:sr[-_]only|visually-?hidden|screen-?reader(?:-text)?|element-invisible|"
    r"hidden|hide|d-(?:(?:sm|md|lg)-)?none|(?:sm|md|lg):hidden|visible-xs\S*|"
    r"material-(?:icons|symbols)\S*)(?!\S)"
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|inline|flex|grid|table)")
_SHORTEST_CUT = 20
_STYLES = etree.XPath("descendant::*/@style")
_CLASSES = etree.XPath("descendant::*/@class", smart_strings=False)
_HIDDEN = etree.XPath("descendant::*/@hidden/..")


class Page:
    """One parse of a response. Readers may take it apart, so it is never shared."""

    def __init__(self, response: Response) -> None:
        source = response.text if isinstance(response, TextResponse) else ""
        self.url = response.url
        self.status = response.status
        self.root, self.truncated = parse(source)
        self.forms = sorted(
            self.root.iter("form"), key=lambda f: bool(f.xpath("ancestor::noscript"))
        )
        """As `hwcrawl.forms` numbers them: <noscript> last, and hidden or taken ones counted."""
        _hide_unseen(self.root)
        base = self.root.find("head/base[@href]")
        self.base = (
            self.url if base is None else resolve(self.url, base.get("href", "")) or self.url
        )

    def lines(self) -> list[str]:
        """The page's lines. Numbers in neighbouring elements are parted, as a pager's are."""
        text = _BETWEEN_NUMBERS.sub(" | ", "\0".join(self.root.itertext()))
        return _lines(text.replace("\0", ""))


def parse(source: str) -> tuple[Element, bool]:
    """The tree without scripts and the like, and whether the parser gave up before the end."""
    source = _MISREAD.sub("", source.replace("\t", " "))
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    marked = _BLOCK_TAG.sub("\t<", source).encode(errors="replace")
    root = etree.fromstring(marked.strip() or b"<html>", parser)
    if root is None:
        return etree.Element("html"), False
    close_unclosed(root)
    for element in list(root.iter("pre")):
        mark_up(element)
    for element in root.iter("select"):
        _note_next_option(element)
        for chosen in element.xpath(".//option[@selected][@value != '' or not(@value)]")[:1]:
            element.set(ENTERED, writable(text_of(chosen)))
    for element in root.iter("textarea"):
        element.set(ENTERED, writable(text_of(element)))
    for element in root.iter("input"):
        _note_next_number(element)
    for element in list(root.iter(*_NEVER_TEXT)):
        _empty(element)
    return root, any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log)


def _note_next_option(menu: Element) -> None:
    options = list(menu.iter("option"))
    if all(re.findall(r"\d+", text_of(o))[:1] == [str(n)] for n, o in enumerate(options, 1)):
        chosen = next((n for n, o in enumerate(options, 1) if "selected" in o.attrib), 1)
        for option in options[chosen : chosen + 1]:
            menu.set(NEXT_OPTION, writable(option.get("value", text_of(option))))


def _note_next_number(box: Element) -> None:
    number, last = box.get("value", ""), _OF_PAGES.match(box.tail or "")
    is_typed = box.get("type", "text") in ("text", "number") and re.fullmatch(r"\d{1,6}", number)
    if is_typed and last and int(number) < int(last[1]):
        box.set(NEXT_OPTION, str(int(number) + 1))


def _hide_unseen(root: Element) -> None:
    for element in list(_unseen(root)):
        if _is_full_text(element):
            for stand_in in element.xpath("preceding-sibling::*[1] | following-sibling::a[1]"):
                _empty(stand_in)
        elif not _is_revealed_by_script(element):
            element.set(SPOKEN, writable(text_of(element)[:80]))
            _empty(element)


def _unseen(root: Element) -> Iterator[Element]:
    yield from _HIDDEN(root)
    yield from (style.getparent() for style in _STYLES(root) if _HIDING_STYLE.search(style))
    hiding = {name for name in set(_CLASSES(root)) if _HIDING_CLASS.search(name)}
    if hiding := set(filterfalse(_SHOWN_WHEN_WIDE.search, hiding)):
        yield from (element for element in root.iter() if element.get("class") in hiding)


def _is_full_text(element: Element) -> bool:
    """Whether this is the whole of a text that is shown cut short, beside a link for more."""
    before = element.getprevious()
    if before is None or len(before) or element.xpath("following-sibling::a[1][@href != '#']"):
        return False
    cut, whole = text_of(before).rstrip(".… "), text_of(element)
    return _SHORTEST_CUT <= len(cut) < len(whole) and whole.startswith(cut)


def _is_revealed_by_script(element: Element) -> bool:
    """Whether this is a hidden page, result list or further row, which must not be lost."""
    if element.tag == "body" or "result" in names_of(element):
        return len(element) > 0 and element.find(".//a[@href]") is not None
    before = element.getprevious()
    return element.tag == "tr" and before is not None and len(before) == len(element) > 2


def _empty(element: Element) -> None:
    element.text = None
    del element[:]


def squeeze(text: str | None) -> str:
    return " ".join(text.split()) if text else ""


def raw_text(element: Element) -> str:
    if len(element):
        return etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    return element.text or ""


def text_of(element: Element) -> str:
    return " ".join(raw_text(element).split())


def lines_of(element: Element) -> list[str]:
    return _lines(raw_text(element))


def _lines(text: str) -> list[str]:
    return [" ".join(parts) for line in text.split("\t") if (parts := line.split())]


def is_only_child(element: Element) -> bool:
    return element.getprevious() is None and element.getnext() is None


def tag_of(element: Element) -> str:
    return str(element.tag)


def classes_of(element: Element) -> list[str]:
    return element.get("class", "").split()


def names_of(element: Element) -> str:
    """What the page's author calls an element, in lower case."""
    return f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}".lower()


def loose_texts(element: Element) -> Iterable[str]:
    """The texts that lie directly in `element`, between its children."""
    return filter(None, map(squeeze, (element.text, *(child.tail for child in element))))
