"""A response as a tree that holds only what a visitor would read.

Before parsing, every block-level tag gets a tab in front of it, and other tabs become spaces. So
libxml2 can give an element's text in one call, with a gap between blocks and none at inline
highlighting, and splitting the page's text at tabs gives its lines.

Unseen elements are emptied, not removed, so that positions in an XPath are those of the source.
Only broken nesting (`repair`) and the inside of a `pre` (`preformatted`) are rebuilt.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy, deepcopy
from itertools import filterfalse, islice
from typing import TypeAlias

from lxml import etree
from scrapy.http import Response

from hwcrawl.results import words
from hwcrawl.results.content import has_date
from hwcrawl.results.preformatted import mark_up, writable
from hwcrawl.results.recent import RecentPages, source_of
from hwcrawl.results.repair import close_unclosed
from hwcrawl.results.urls import resolve
from hwcrawl.urls import looks_like_file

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
_JSON_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+")')
_FEW_TAGS = 5
_NEVER_TEXT = ("script", "style", "template", "svg", "select", "datalist", "textarea", "iframe")
_STRUCK = ("del", "s", "strike")
_NOTE_MARK = re.compile(r"[\d, ]+")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASS = re.compile(
    r"(?<!\S)(?:sr[-_]only|visually-?hidden|screen-?reader(?:-text)?|element-invisible|"
    r"sort-?key|hidden|hide|d-(?:(?:sm|md|lg)-)?none|(?:sm|md|lg):hidden|visible-xs\S*|"
    r"material-(?:icons|symbols)\S*)(?!\S)"
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|inline|flex|grid|table)")
_SHORTEST_CUT = 20
_SHORTEST_RECORD = 15
"""Longer than the "Next page" of a pager that has been switched off."""
_NOT_FOLDED = re.compile(
    r"modal|dialog|popup|tooltip|menu|nav|pag(?:er|in)|error|alert|template|sr[-_]only|visually|"
    r"(?:sm|md|lg)(?:-none|:hidden)|visible-xs"
)
_ASKS_FOR_TEXT = etree.XPath("boolean(.//input[contains('text password search email', @type)])")
_HOLDS_ROWS = etree.XPath("count(descendant-or-self::tr[td[2]]) > 1 or self::tr[td[3]]")
_STYLES = etree.XPath("descendant::*/@style")
_CLASSES = etree.XPath("descendant::*/@class", smart_strings=False)
_ICON_NAMES = etree.XPath("title/text() | use/@href | use/@*[name()='xlink:href']")
_HIDDEN = etree.XPath("descendant::*/@hidden/..")
_TREES: RecentPages[tuple[Element, bool]] = RecentPages()


class Page:
    """One parse of a response. Readers may take it apart, so it is never shared."""

    def __init__(self, response: Response) -> None:
        source = source_of(response)
        self.url = response.url
        self.status = response.status
        tree, self.truncated = _TREES.get_or_make(
            response, None, lambda: parse(markup_in_json(source) or source)
        )
        self.root = deepcopy(tree)
        self.forms = sorted(
            self.root.iter("form"), key=lambda f: bool(f.xpath("ancestor::noscript"))
        )
        """As `hwcrawl.forms` numbers them: <noscript> last, and hidden or taken ones counted."""
        _hide_unseen(self.root)
        base = self.root.find("head/base[@href]")
        self.base = (
            self.url if base is None else resolve(self.url, base.get("href", "")) or self.url
        )

    def copy(self) -> Page:
        """The page as it now stands, for another reader to take apart."""
        twin = copy(self)
        twin.root = deepcopy(self.root)
        copies = dict(zip(self.root.iter("form"), twin.root.iter("form"), strict=True))
        twin.forms = [copies.get(form, form) for form in self.forms]
        return twin

    def lines(self) -> list[str]:
        """The page's lines. Numbers in neighbouring elements are parted, as a pager's are."""
        text = _BETWEEN_NUMBERS.sub(" | ", "\0".join(self.root.itertext()))
        return _lines(text.replace("\0", ""))


def parse(source: str) -> tuple[Element, bool]:
    """The tree without scripts and the like, and whether the parser gave up before the end."""
    source = _MISREAD.sub(_as_read, source.replace("\t", " "))
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    marked = _BLOCK_TAG.sub("\t<", source).encode(errors="replace")
    root = etree.fromstring(marked.strip() or b"<html>", parser)
    if root is None:
        return etree.Element("html"), False
    close_unclosed(root)
    _mark_up_corrections(root)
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
    for icon in root.iter("svg"):
        for name in _ICON_NAMES(icon)[:1]:
            icon.set(SPOKEN, writable(name.rpartition("#")[2].removeprefix("icon-")))
    for element in list(root.iter(*_NEVER_TEXT)):
        _empty(element)
    return root, any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log)


def visible(markup: str) -> Element:
    """The tree of a piece of HTML, with only what a visitor would read."""
    root = parse(markup)[0]
    _hide_unseen(root)
    return root


def markup_in_json(text: str) -> str:
    """The HTML that makes up most of a reply such as `{"html": "<table>..."}`, if any does."""
    if not text.startswith("{"):
        return ""
    strings = (found[1] for found in _JSON_STRING.finditer(text))
    longest = max(strings, key=len, default="")
    if 2 * len(longest) < len(text):
        return ""
    try:
        markup: str = json.loads(longest)
    except ValueError:
        return ""
    return markup if markup.lstrip().startswith("<") and markup.count("</") > _FEW_TAGS else ""


def _as_read(misread: re.Match[str]) -> str:
    """The address of a recording is kept, on a tag that libxml2 knows to be empty."""
    name, _, attributes = misread[0].partition(" ")
    return f"<area {attributes}" if name.lower() in ("<source", "<embed") and attributes else ""


def _mark_up_corrections(root: Element) -> None:
    """Keep a footnote's mark, and a struck amount, from running into the number beside them."""
    for element in list(root.iter("sup", *_STRUCK)):
        if element.tag != "sup":
            _drop_if_corrected(element)
        elif _NOTE_MARK.fullmatch(text_of(element)):
            for inner in element.iter():
                inner.text = writable(inner.text or "").translate(_SUPERSCRIPTS)


def _drop_if_corrected(struck: Element) -> None:
    """A struck text that nothing replaces, such as a withdrawn title, stays."""
    parent = struck.getparent()
    if parent is not None and struck.find(".//a") is None:
        rest = text_of(parent).replace(text_of(struck), "", 1)
        if any(map(str.isdigit, rest)) or parent.find("ins") is not None:
            _empty(struck)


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
    folded = []
    for element in dict.fromkeys(_unseen(root)):
        if _is_full_text(element):
            for stand_in in element.xpath("preceding-sibling::*[1] | following-sibling::a[1]"):
                _empty(stand_in)
        elif _is_folded(element):
            folded.append(element)
        else:
            _hide(element)
    # A second copy of the list, for phones or for print, must not double the records.
    shown = Counter(lines_of(root)) if folded else Counter()
    for element in folded:
        own = Counter(lines_of(element))
        if own and element.tag not in ("td", "th") and all(shown[x] > n for x, n in own.items()):
            shown -= own
            _hide(element)


def _hide(element: Element) -> None:
    element.set(SPOKEN, writable(text_of(element)[:80]))
    _empty(element)


def _unseen(root: Element) -> Iterator[Element]:
    yield from _HIDDEN(root)
    for style in _STYLES(root):
        if _HIDING_STYLE.search(style):
            yield style.getparent()
        elif "line-through" in style and style.getparent().tag not in BLOCKS:
            _drop_if_corrected(style.getparent())
    hiding = {name for name in set(_CLASSES(root)) if _HIDING_CLASS.search(name)}
    if hiding := set(filterfalse(_SHOWN_WHEN_WIDE.search, hiding)):
        yield from (element for element in root.iter() if element.get("class") in hiding)


def _is_full_text(element: Element) -> bool:
    """Whether this is the whole of a text that is shown cut short, beside a link for more."""
    before = element.getprevious()
    if before is None or len(before) or len(before.text or "") < _SHORTEST_CUT:
        return False
    cut, whole = text_of(before).rstrip(".… "), text_of(element)
    is_cut = _SHORTEST_CUT <= len(cut) < len(whole) and whole.startswith(cut)
    return is_cut and not element.xpath("following-sibling::a[1][@href != '#']")


def _is_folded(element: Element) -> bool:
    """Whether a script shows this on a click: further rows, a tab, or a row's details."""
    if element.tag not in BLOCKS and not len(element):
        return False
    names = names_of(element)
    if element.tag == "body" or "result" in names:
        return len(element) > 0 and element.find(".//a[@href]") is not None
    if _NOT_FOLDED.search(names):
        return False
    lines = lines_of(element)
    if element.tag in ("td", "th"):
        return len(lines) > 1 or element.find(".//a[@href]") is not None
    text = " ".join(lines)
    if len(text) < _SHORTEST_RECORD or "{{" in text or _ASKS_FOR_TEXT(element):
        return False
    has_parts = len(lines) > 1 or element.find(".//a[@href]") is not None
    has_file = any(
        looks_like_file(resolve("http://host/", link.get("href", "")) or "")
        for link in element.iter("a")
    )
    return has_parts and (
        has_date(text) or has_file or _HOLDS_ROWS(element) or _is_like_neighbours(element)
    )


def _is_like_neighbours(element: Element) -> bool:
    """Whether an element, or the first in it, is built like what comes before it."""
    before = element.getprevious()
    if before is None:
        return False
    earlier = [before, *islice(before.itersiblings(preceding=True), 2), *before[-1:]]
    return not {*map(_outline, earlier)}.isdisjoint(map(_outline, [element, *element[:1]]))


def _outline(element: Element) -> object:
    tags = tuple(inner.tag for inner in islice(element.iter(), 8))
    return tags if len(tags) > 1 else element  # A bare element is like no other.


def _empty(element: Element) -> None:
    element.text = None
    if len(element):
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
