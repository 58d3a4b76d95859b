"""A page as a browser showed it at one moment."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urljoin

from lxml import html
from lxml.html import HtmlElement
from lxml.html.builder import E
from scrapy import Request
from scrapy.http import HtmlResponse, Response

from hwcrawl.middlewares.errors import RequestRefused

DOCUMENT, DATA, ASSET = "document", "data", "asset"
"""What a browser may fetch: pages, XHR and fetch, and scripts and styles."""

PARSER = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
_UNWANTED = "//base | //link | //meta[@charset or @http-equiv] | //mark[not(node())]"


class Exchange(NamedTuple):
    kind: str
    request: Request
    response: Response


@dataclass(frozen=True)
class View:
    """What a page shows. Snapshots share one while the page stays the same."""

    html: str
    slides: bool = False
    """Whether a list in it has further rows that it draws only when they are scrolled to."""

    @cached_property
    def root(self) -> HtmlElement:
        """Shared, so only to be read."""
        return html.document_fromstring(self.html.encode(errors="replace"), parser=PARSER)

    @cached_property
    def text(self) -> str:
        return text_of(self.root)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.text.split())


@dataclass(frozen=True)
class Snapshot:
    url: str
    base: str
    view: View
    status: int = 200
    exchanges: tuple[Exchange, ...] = ()
    """What the page fetched in the step that led here."""
    has_navigated: bool = False
    """Whether the tab has gone on to another document than the one it was told to load."""
    is_settled: bool = True
    """False if the page was still changing when the wait for it ran out."""
    missed: str = ""
    """A value that was to be chosen, and that the page did not offer."""
    may_leave_browser: bool = True
    """False if the user wants every page rendered."""
    withheld: RequestRefused | None = None
    """Why a script or a style was refused. The page may work without it."""

    def tree(self) -> HtmlElement:
        """A copy that may be changed."""
        return deepcopy(self.view.root)

    def response(self, root: HtmlElement | None = None) -> HtmlResponse:
        """The page, or a changed copy of its tree, for the readers of forms and results."""
        return as_response(self.tree() if root is None else root, self.url, self.base, self.status)


def as_response(root: HtmlElement, url: str, base: str, status: int) -> HtmlResponse:
    # Elsewhere a bare fragment leads nowhere; an application may keep its pages there.
    for link in root.xpath("//a[starts-with(@href, '#/') or starts-with(@href, '#!')]"):
        link.set("href", urljoin(base, link.get("href")))
    for element in root.xpath(_UNWANTED):
        element.drop_tree()
    head = root.find("head")
    if head is None:
        root.insert(0, head := E.head())
    head.insert(0, E.base(href=base))
    headers = {"Content-Type": "text/html; charset=utf-8"}
    return HtmlResponse(url, status, headers, html.tostring(root, encoding="utf-8"))


def text_of(element: HtmlElement) -> str:
    return " ".join(" ".join(element.itertext()).split())
