"""The links and frames on a page that are likeliest to lead to a search form, or a better one."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from lxml.etree import _Element as Element
from scrapy.http import Response, TextResponse
from scrapy.linkextractors import IGNORED_EXTENSIONS

from hwcrawl.forms.form_words import SEARCH
from hwcrawl.languages import phrases
from hwcrawl.safety import PageLinks, Reason, caption_acts, caption_of, is_safe_link
from hwcrawl.site import host_of
from hwcrawl.urls import resolve

_ADVANCED = phrases("advanced")
_COLLECTION = phrases("collection")
_FILE_TYPES = "|".join(
    map(re.escape, [*IGNORED_EXTENSIONS, "gz", "csv", "tsv", "txt", "xml", "json", "atom", "ics"])
)
_NOT_A_PAGE = re.compile(
    rf"^\w+://[^/]*/[^?]*\.({_FILE_TYPES})(\?|$)|[?&](format|feed|export|output)=({_FILE_TYPES})\b",
    re.I,
)
_EDITOR = re.compile(r"/(?:new|add|create|insert|import|drop|truncate|clone)/?$")
"""A record's own page may be called so, but no page with a search is."""
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][a-zA-Z]{2})?")
_MOST_WORDS = 4
SPEAKS_OF_SEARCHING = 2
"""The least score of a link whose text says "search"."""


class PageLead(NamedTuple):
    url: str
    score: float
    """How strongly its words promise a search or a collection; 0 if they do not."""
    caption: str
    is_in_content: bool
    """False if it only stands in the header, a menu or the footer."""
    is_frame: bool


class Links(NamedTuple):
    """The other pages that a page links to."""

    followed: list[PageLead]
    """Those that may be visited, with their scores, best first."""
    doubtful: set[str]
    """Those that give neither a reason to visit them nor a sign that they act."""


def leads(response: Response) -> list[tuple[float, str]]:
    """Addresses that may be followed, best first. A score of 2 or more says "search"."""
    return [(score, url) for score, url in page_links(response) if score]


def page_links(response: Response) -> list[tuple[float, str]]:
    """The leads, and then every other page that may be visited, with a score of 0."""
    return [(lead.score, lead.url) for lead in read_links(response).followed]


def read_links(response: Response) -> Links:
    if not isinstance(response, TextResponse) or response.selector.type not in ("html", "xml"):
        return Links([], set())
    base = resolve(response.url, response.xpath("//base/@href").get("")) or response.url
    links = PageLinks(response.selector.root, response.url)
    scores: dict[str, float] = {}
    reasons: dict[str, Reason] = {}
    acting: set[str] = set()  # An icon may share its address with a link that says "Delete".
    doubtful: set[str] = set()
    captions: dict[str, str] = {}
    in_content: set[str] = set()
    for node in response.selector.root.iter("a", "area", "frame", "iframe"):
        is_frame = node.tag.endswith("frame")
        reference = node.get("src" if is_frame else "href")
        url = resolve(base, reference, response.encoding) if reference else ""
        if not host_of(url) or url == response.url or _NOT_A_PAGE.search(url):
            continue
        text = caption_of(node)
        if not is_safe_link(url, text, node.attrib) or _EDITOR.search(urlsplit(url).path):
            acting.add(url)
        elif reason := links.reason_to_follow(node):
            reasons[url] = min(reasons.get(url, reason), reason)
            scores[url] = max(scores.get(url, 0), _score(url, text) + is_frame)
            captions.setdefault(url, text)
            if not _is_in_boilerplate(node):
                in_content.add(url)
        elif not caption_acts(text):
            doubtful.add(url)
    ranked = sorted(scores, key=lambda url: (-scores[url], reasons[url]))
    followed = [
        PageLead(url, scores[url], captions[url], url in in_content, reasons[url] is Reason.FRAME)
        for url in ranked
        if url not in acting
    ]
    return Links(followed, doubtful - acting - scores.keys())


def is_home_page(url: str) -> bool:
    """Whether an address is that of a site's front page, or of one language's.

    >>> [is_home_page(f"http://a.test{p}") for p in ("/de/", "/wiki/Main_Page", "/law/index.html")]
    [True, True, False]
    """
    parts = urlsplit(url)
    segments = [unquote(each) for each in parts.path.split("/") if each]
    names = [each.partition(".")[0] for each in segments if not _LANGUAGE.fullmatch(each)]
    if names and phrases("wiki_home_name").equals(names[-1]):
        return True
    return not parts.query and len(names) <= 1 and all(map(phrases("home_name").equals, names))


def names_a_search(url: str) -> bool:
    """Whether an address says that its page is there for searching."""
    return _score(url, "") >= 1


def _is_in_boilerplate(node: Element) -> bool:
    names = (
        f"{each.tag!s} {each.get('role', '')} {each.get('id', '')}" for each in node.iterancestors()
    )
    return phrases("boilerplate_name").within(*names)


def _score(url: str, text: str) -> float:
    parts = urlsplit(url)
    address = unquote(f"{parts.path} {parts.query}")
    caption = text if len(text.split()) <= _MOST_WORDS else ""  # More is a record's title.
    score = 2 * SEARCH.within(caption) + 1.5 * SEARCH.within(address)
    if _ADVANCED.equals(caption) or (score and _ADVANCED.within(caption, address)):
        score += 2
    score += _COLLECTION.within(caption) + 0.5 * _COLLECTION.within(address.rsplit("/", 2)[-1])
    score += 0.75 * phrases("verify").within(caption)
    # Many parameters mean a search already made, such as a tag or a sort order.
    return score / (1 + 0.1 * parts.query.count("="))
