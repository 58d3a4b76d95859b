"""Paging in a rendered page: what to click, and what the click added."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import urljoin, urlsplit

from lxml import etree, html
from lxml.html import HtmlElement
from lxml.html.builder import E
from scrapy.http import HtmlResponse

from hwcrawl.results import words
from hwcrawl.sources.browser.tab import Snapshot, text_of

_INDEX = "data-hwcrawl-n"
_ONWARD = re.compile(rf"\W*(?:go to (?:the )?)?(?:{words.NEXT}|more\b)(?:\W+\w+){{0,3}}\W*|[>›→❯»]")
_ONWARD_NAME = re.compile(
    r"(?!.*prev(?:ious)?\b).*(?<![a-z])(?:next|(?:load|show)[-_]?more)(?![a-z])", re.IGNORECASE
)
_SEE_ALL = re.compile(rf"(?:\w+ )?{words.ALL.pattern}\b")
_DISABLED = (
    "(. | ..)[@disabled or @aria-disabled='true' or "
    "contains(concat(@class, ' '), 'disabled ')] | ancestor-or-self::*[@hidden]"
)
_CLICKABLE = (
    "//*[self::a or self::button or self::input[@type='button' or @type='submit'] or "
    "(self::li or self::span or self::div) and (@role='button' or not(*))"
    " and not(ancestor::a or ancestor::button)]"
    "[not(@data-hwcrawl-unseen or @aria-haspopup or contains(@class, 'dropdown-toggle'))]"
    "[string-length(normalize-space()) < 50]"
)
_UNWANTED = "//base | //link | //meta[@charset or @http-equiv] | //mark[not(node())]"
_WINDOW = "//*[@data-hwcrawl-window][*]"
_PAGE_IN_PATH = re.compile(rf"/(?:(?:p|{words.PAGE})[/=_-]?)?\d+(?:\.html?)?/?$")
_SURE_LIST = 4
"""So many rows that stay make a list, whatever is added to them."""
_MOST_TWINS = 2
"""A pager may stand above and below the results; more twins than that belong to the records."""


def is_onward(element: HtmlElement) -> bool:
    """Whether a control says that it leads to more results."""
    text = (text_of(element) or element.get("value", "")).lower()
    spoken = (element.get("aria-label") or element.get("title") or "").lower()
    if words.NOT_NEXT.search(f"{text} {spoken}"):
        return False
    names = " ".join(element.get(name, "") for name in ("class", "id", "rel"))
    is_named = not any(map(str.isalnum, text)) and _ONWARD_NAME.match(names)
    return bool(_ONWARD.fullmatch(text) or _ONWARD.fullmatch(spoken) or is_named)


def shows_all(link: HtmlElement) -> bool:
    return bool(_SEE_ALL.match(text_of(link).lower())) or is_onward(link)


def next_control(snapshot: Snapshot, number: int) -> int | None:
    """The index of the element that leads on from page `number`, counted from 0."""
    controls = snapshot.view.root.xpath(_CLICKABLE)
    onward = [e for e in controls if is_onward(e) and _stays_in_list(e, snapshot)]
    twins = Counter(map(text_of, onward))
    onward = [e for e in onward if twins[text_of(e)] <= _MOST_TWINS]
    onward.sort(key=lambda e: text_of(e) == "»")  # Beside a single arrow, it leads to the end.
    numbers = (e for e in controls if _is_page_number(e, number + 2))
    found = onward or [e for e in numbers if _stays_in_list(e, snapshot)]
    return int(found[0].get(_INDEX)) if found and not found[0].xpath(_DISABLED) else None


def _stays_in_list(control: HtmlElement, snapshot: Snapshot) -> bool:
    """A link to another path, such as a manual's next chapter, leaves the results."""
    target = control.get("href", "")
    if target.startswith("javascript:"):
        return True
    here, there = (urlsplit(url) for url in (snapshot.url, urljoin(snapshot.base, target)))
    listing = _PAGE_IN_PATH.sub("", here.path).rstrip("/")
    return target[:1] in "#" or _PAGE_IN_PATH.sub("", there.path).rstrip("/") == listing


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
    best = max(_kept_rows(earlier, root), key=len, default=[])
    for element in best:
        element.drop_tree()
    return bool(best)


def _kept_rows(before: HtmlElement, after: HtmlElement) -> Iterator[list[HtmlElement]]:
    """For each list that has gained rows, those that it had."""
    if len(after) > len(before):
        same = [a for a, b in zip(after, before, strict=False) if text_of(a) == text_of(b) != ""]
        kinds = {(row.tag, row.get("class")) for row in same}
        added = [row for row in after if text_of(row)][len(same) :]
        # The list may end in its own button or spinner, which moves down as the list grows.
        is_kept = len(same) >= sum(map(bool, map(text_of, before))) - 2
        is_alike = any((row.tag, row.get("class")) in kinds for row in added)
        if is_kept and (is_alike or (added and len(same) >= _SURE_LIST)):
            yield same
    for tag in {str(child.tag) for child in before if len(child)}:
        for pair in zip(before.iterchildren(tag), after.iterchildren(tag), strict=False):
            yield from _kept_rows(*pair)


def drop_overlap(root: HtmlElement, earlier: HtmlElement) -> bool:
    """Take out of a sliding list the rows that it drew `earlier` too. Say whether any are left."""
    seen = Counter(text_of(row) for rows in earlier.xpath(_WINDOW)[:1] for row in rows)
    for rows in root.xpath(_WINDOW)[:1]:
        for row in list(rows):
            seen[text := text_of(row)] -= 1
            if seen[text] >= 0 or not text:
                row.drop_tree()
        return len(rows) > 0
    return False


def as_response(
    root: HtmlElement, snapshot: Snapshot, url: str, next_url: str | None = None
) -> HtmlResponse:
    etree.strip_attributes(root, _INDEX)
    # Elsewhere a bare fragment leads nowhere; an application may keep its pages there.
    for link in root.xpath("//a[starts-with(@href, '#/') or starts-with(@href, '#!')]"):
        link.set("href", urljoin(snapshot.base, link.get("href")))
    for element in root.xpath(_UNWANTED):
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
