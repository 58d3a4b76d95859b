"""Paging in a rendered page: what to click, and what the click added."""

from __future__ import annotations

import re
from collections import Counter

from lxml import html
from lxml.html import HtmlElement
from lxml.html.builder import E
from scrapy.http import HtmlResponse

from hwcrawl.render.tab import Snapshot
from hwcrawl.results import words

_INDEX = "data-hwcrawl-n"
_ONWARD = re.compile(rf"\W*(?:go to (?:the )?)?(?:{words.NEXT}|more\b)(?:\W+\w+){{0,3}}\W*|[>›→❯»]")
_ONWARD_NAME = re.compile(r"(?<![a-z])(?:next|(?:load|show)[-_]?more)(?![a-z])", re.IGNORECASE)
_DISABLED = (
    "(. | ..)[@disabled or @aria-disabled='true' or "
    "contains(concat(@class, ' '), 'disabled ')] | ancestor-or-self::*[@hidden]"
)
_CLICKABLE = "//a | //button | //input[@type='button' or @type='submit'] | //li | //span | //div"
_MOST_TWINS = 2
"""A pager may stand above and below the results; more twins than that belong to the records."""


def text_of(element: HtmlElement) -> str:
    return " ".join(" ".join(element.itertext()).split())


def is_onward(element: HtmlElement) -> bool:
    """Whether a control says that it leads to more results."""
    text = (text_of(element) or element.get("value", "")).lower()
    spoken = (element.get("aria-label") or element.get("title") or "").lower()
    if words.NOT_NEXT.search(f"{text} {spoken}"):
        return False
    names = " ".join(element.get(name, "") for name in ("class", "id", "rel"))
    is_named = not any(map(str.isalnum, text)) and _ONWARD_NAME.search(names)
    return bool(_ONWARD.fullmatch(text) or _ONWARD.fullmatch(spoken) or is_named)


def next_control(root: HtmlElement, number: int) -> int | None:
    """The index of the element that leads on from page `number`, counted from 0."""
    controls = [e for e in root.xpath(_CLICKABLE) if _is_control(e)]
    onward = list(filter(is_onward, controls))
    twins = Counter(map(text_of, onward))
    onward = [e for e in onward if twins[text_of(e)] <= _MOST_TWINS]
    onward.sort(key=lambda e: text_of(e) == "»")  # Beside a single arrow, it leads to the end.
    found = onward or [e for e in controls if _is_page_number(e, number + 2)]
    return int(found[0].get(_INDEX)) if found and not found[0].xpath(_DISABLED) else None


def _is_control(element: HtmlElement) -> bool:
    """Whether a click may do something. A link to another path goes to another page of the site."""
    if element.tag in ("li", "span", "div"):
        return len(element) == 0 and not element.xpath("ancestor::a | ancestor::button")
    target = element.get("href", "#")
    return (
        target.startswith(("#", "?", "javascript:"))
        or bool(re.search(r"[?/]\D*\d", target))
        or not target
    )


def _is_page_number(element: HtmlElement, number: int) -> bool:
    if text_of(element) != str(number):
        return False
    pager = element.xpath("ancestor::*[count(*) > 1][1][not(self::tr)]")
    return (
        bool(pager)
        and f"{number - 1} {number}" in text_of(pager[0])
        and all(len(text_of(part)) < 12 for part in pager[0])
    )


def drop_earlier(root: HtmlElement, earlier: HtmlElement) -> bool:
    """If a list has only grown since `earlier`, take out what it held then, and say so."""
    tree = earlier.getroottree()
    best: list[HtmlElement] = []
    for before in earlier.iter(
        "tbody", "table", "ul", "ol", "dl", "div", "section", "main", "body"
    ):
        if len(before) < max(len(best), 2):
            continue
        for after in root.xpath(tree.getpath(before)):
            same = [a for a, b in zip(after, before, strict=False) if text_of(a) == text_of(b)]
            # The list may end in its own button or spinner, which moves down as the list grows.
            has_grown = len(after) > len(before) and len(same) >= len(before) - 2
            if has_grown and len(same) > len(best):
                best = same
    for element in best:
        element.drop_tree()
    return bool(best)


def as_response(
    root: HtmlElement, snapshot: Snapshot, url: str, next_url: str | None = None
) -> HtmlResponse:
    for element in root.xpath(f"//*[@{_INDEX}]"):
        del element.attrib[_INDEX]
    for element in root.xpath("//base | //link | //meta[@charset or @http-equiv]"):
        element.drop_tree()
    head = root.find("head")
    if head is None:
        root.insert(0, head := E.head())
    head.insert(0, E.base(href=snapshot.base))
    if next_url:
        head.append(E.link(rel="next", href=next_url))
    return HtmlResponse(
        url,
        status=snapshot.status,
        headers={"Content-Type": "text/html; charset=utf-8"},
        body=html.tostring(root, encoding="utf-8"),
    )
