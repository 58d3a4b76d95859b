"""Fetches through Scrapy what a browser asks for, and decides what it may have."""

from __future__ import annotations

import re
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple
from urllib.parse import urldefrag, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK, VerboseCookie

from hwcrawl.middlewares import errors
from hwcrawl.middlewares.scope import EMBEDDED_IN
from hwcrawl.safety import address_acts
from hwcrawl.site import META_KEY, Site

DOCUMENT, DATA, ASSET = "document", "data", "asset"
"""What a browser may fetch: pages, XHR and fetch, and scripts and styles."""

_MAX_AGE = 600.0
_MOST_KEPT = 2000
_FILE = re.compile(r"[^?]*\.(?:html|json|txt)")
_OUR_HEADERS = ("accept-encoding", "content-length", "cookie", "host", "sec-", "user-agent")
_FAILING = (401, 403, 408, 429)


class Exchange(NamedTuple):
    kind: str
    request: Request
    response: Response


class Network:
    """One site's connection. It keeps what loading the page takes, so a reload is free."""

    def __init__(self, crawler: Crawler, site: Site, cookiejar: object) -> None:
        self.site = site
        self.kept: OrderedDict[str, tuple[float, Response]] = OrderedDict()
        self.sources: set[str] = set()
        """The addresses, less their queries, that have given data."""
        self._issued: set[tuple[str, str]] = set()
        """The cookies that came in replies. Scrapy's jar has the latest of them."""
        self._scripted: set[str] = set()
        self._crawler = crawler
        self._cookiejar = cookiejar

    async def send(self, request: Request, page: str | None = None) -> Response:
        """Fetch a page, or something that `page` uses, which may be on another host."""
        meta = {META_KEY: self.site, "cookiejar": self._cookiejar, EMBEDDED_IN: page}
        if (
            page
            and not self.site.contains(request.url)
            and _source(request.url) not in self.sources
        ):
            meta["max_retry_times"] = 1
        request = request.replace(meta=meta, callback=NO_CALLBACK)
        response = await self._crawler.engine.download_async(request)
        for header in response.headers.getlist("Set-Cookie"):
            self._issued.update(_cookies(header.decode("latin-1"))[:1])
        return response

    def script_cookies(self, header: str) -> list[VerboseCookie]:
        """Those of a browser's cookies that a script set. Once sent, they stay in Scrapy's jar."""
        pairs = dict(pair for pair in _cookies(header) if pair not in self._issued)
        if pairs.keys() - self._scripted:  # A page may set one and load itself again.
            self._scripted.update(pairs)
            for url in [url for url, (_, r) in self.kept.items() if isinstance(r, HtmlResponse)]:
                del self.kept[url]
        return [{"name": name, "value": value, "path": "/"} for name, value in pairs.items()]

    def count(self, event: str) -> None:
        self._crawler.stats.inc_value(f"hwcrawl/render/{event}")

    def recall(self, url: str) -> Response | None:
        stored, response = self.kept.get(url, (0.0, None))
        return response if monotonic() - stored < _MAX_AGE else None

    def keep(self, url: str, response: Response) -> None:
        self.kept[url] = monotonic(), response
        self.kept.move_to_end(url)
        if len(self.kept) > _MOST_KEPT:
            self.kept.popitem(last=False)


@dataclass
class Traffic:
    """What one tab fetches, and the failure, if any, after which its page cannot be believed."""

    network: Network
    page: str
    is_loading: bool = True
    exchanges: list[Exchange] = field(default_factory=list)
    failure: Exception | None = None
    withheld: Exception | None = None
    """Why a script or a style was refused. The page may work without it."""
    status: int = 200
    documents: int = 0
    is_worked: bool = False
    """Whether anything has been done in the page since it loaded."""

    async def fetch(
        self,
        kind: str,
        url: str,
        method: str = "GET",
        headers: Mapping[str, str] = {},
        body: bytes = b"",
    ) -> Response | None:
        """The reply for the browser, or None if it is to get none."""
        if not _may_fetch(kind, url, method) and urldefrag(url).url != urldefrag(self.page).url:
            if kind == DOCUMENT:
                self.failure = errors.UnsafeRedirect(url)
            return None
        given = {k: v for k, v in headers.items() if not k.lower().startswith(_OUR_HEADERS)}
        request = Request(urldefrag(url).url, method=method, headers=given, body=body)
        cookies = self.network.script_cookies(headers.get("cookie", ""))
        self.documents += kind == DOCUMENT
        response = self.network.recall(request.url) if method == "GET" else None
        if response is None:
            response = await self._download(kind, request.replace(cookies=cookies))
        if response is not None and kind != ASSET:
            self.exchanges.append(Exchange(kind, request, response))
        return response

    async def _download(self, kind: str, request: Request) -> Response | None:
        network, source = self.network, _source(request.url)
        # An advertiser's or a counter's failure does not matter; the site's own does.
        matters = (
            kind == DOCUMENT or network.site.contains(request.url) or source in network.sources
        )
        try:
            response = await network.send(request, None if kind == DOCUMENT else self.page)
        except Exception as error:
            if kind == ASSET and isinstance(error, errors.RobotsRefused | errors.OffSite):
                self.withheld = error
            elif matters or isinstance(error, errors.BudgetSpent | errors.Stopped):
                self.failure = self.failure or error
            return None
        status = response.status
        is_refusal = status in _FAILING and not self.is_loading
        if kind == DOCUMENT or (matters and (status >= 500 or is_refusal)):
            self.status = status
        if status < 300 and kind == DATA:
            network.sources.add(source)
        is_file = kind == ASSET or (kind == DATA and _FILE.fullmatch(request.url))
        if request.method == "GET" and self.status < 400 and (is_file or self.is_loading):
            network.keep(request.url, response)
        return response


def _cookies(header: str) -> list[tuple[str, str]]:
    pairs = (part.partition("=") for part in header.split(";"))
    return [(name.strip(), value.strip()) for name, equals, value in pairs if equals]


def _source(url: str) -> str:
    return url.partition("?")[0]


def _may_fetch(kind: str, url: str, method: str) -> bool:
    if urlsplit(url).scheme not in ("http", "https") or method not in ("GET", "POST"):
        return False
    return kind == ASSET or not address_acts(url)
