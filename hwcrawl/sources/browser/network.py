"""Fetches through Scrapy what a browser asks for, and decides what it may have."""

from __future__ import annotations

import re
from collections import Counter, OrderedDict
from collections.abc import Mapping
from math import inf
from time import monotonic
from urllib.parse import urldefrag, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK, VerboseCookie

from hwcrawl.middlewares import errors
from hwcrawl.middlewares.scope import EMBEDDED_IN
from hwcrawl.safety import address_acts
from hwcrawl.site import META_KEY, Site
from hwcrawl.sources.browser.snapshot import ASSET, DATA, DOCUMENT, Exchange

_KEPT_SECONDS = 600
"""For what may hold a token. A file from the server's disk is kept for the whole run."""
_MOST_KEPT_BYTES = 200_000_000
_BYTES_BESIDE_BODY = 4000
"""About what a reply's objects and headers take."""
_MOST_REPEATS = 3
"""A page that sends one request more often than this, with nothing done in it, is polling."""
_TIME_STAMP = re.compile(r"\d{10,}")
_STATIC_FILE = re.compile(r"[^?]*\.(?:html|json|txt)")
_OUR_HEADERS = ("accept-encoding", "content-length", "cookie", "host", "sec-", "user-agent")
_REFUSALS = (401, 403, 408, 429)


class Network:
    """One site's connection. It keeps what loading the page takes, so a reload is free."""

    def __init__(self, crawler: Crawler, site: Site) -> None:
        self._crawler, self._site = crawler, site
        self._kept: OrderedDict[tuple[str, bytes], tuple[float, Response]] = OrderedDict()
        """Replies, each with the time at which it lapses. The longest unused comes first."""
        self._kept_bytes = 0
        self._endpoints: set[str] = set()
        """The addresses, less their queries, that have given data."""
        self._issued: set[tuple[str, str]] = set()
        """The cookies that came in replies. Scrapy's jar has the latest of them."""
        self._scripted: set[str] = set()

    def matters(self, url: str) -> bool:
        """An advertiser's or a counter's failure does not matter; the site's own does."""
        return self._site.contains(url) or endpoint(url) in self._endpoints

    async def send(self, kind: str, request: Request, jar: object) -> Response:
        meta = {**request.meta, META_KEY: self._site, "cookiejar": jar}
        if not self.matters(request.url):
            meta["max_retry_times"] = 1
        request = request.replace(meta=meta, callback=NO_CALLBACK)
        response = await self._crawler.engine.download_async(request)
        for header in response.headers.getlist("Set-Cookie"):
            self._issued.update(_cookies(header.decode("latin-1"))[:1])
        if kind == DATA and response.status < 300:
            self._endpoints.add(endpoint(request.url))
        return response

    def script_cookies(self, header: str) -> list[VerboseCookie]:
        """Those of a browser's cookies that a script set."""
        pairs = dict(pair for pair in _cookies(header) if pair not in self._issued)
        if pairs.keys() - self._scripted:  # A page may set one and load itself again.
            self._scripted.update(pairs)
            for key, (_, response) in list(self._kept.items()):
                if isinstance(response, HtmlResponse):
                    self._drop(key)
        return [{"name": name, "value": value, "path": "/"} for name, value in pairs.items()]

    def count(self, event: str) -> None:
        self._crawler.stats.inc_value(f"hwcrawl/render/{event}")

    def recall(self, request: Request) -> Response | None:
        key = request.url, request.body
        lapses, response = self._kept.get(key, (-inf, None))
        if monotonic() > lapses:
            return None
        self._kept.move_to_end(key)
        return response

    def keep(self, kind: str, request: Request, response: Response, is_loading: bool) -> None:
        is_file = kind == ASSET or (kind == DATA and _is_static(request.url, response))
        # Where the site has a session, loading the page may be what starts it or renews a token.
        is_sessionless = not (self._issued or "Cookie" in (response.request or request).headers)
        if not ((is_file and request.method == "GET") or (is_loading and is_sessionless)):
            return
        self._drop(key := (request.url, request.body))
        is_lasting = is_file and _is_from_disk(response)
        self._kept[key] = inf if is_lasting else monotonic() + _KEPT_SECONDS, response
        self._kept_bytes += _weight(response)
        while self._kept_bytes > _MOST_KEPT_BYTES:
            self._drop(next(iter(self._kept)))

    def forget(self) -> None:
        self._kept.clear()
        self._kept_bytes = 0

    def _drop(self, key: tuple[str, bytes]) -> None:
        if key in self._kept:
            self._kept_bytes -= _weight(self._kept.pop(key)[1])


class Traffic:
    """What one loading of a page fetches."""

    def __init__(self, network: Network, page: str, jar: object) -> None:
        self.page = page
        self.status = 200
        self.failure: Exception | None = None
        """After this, the page cannot be believed."""
        self.withheld: errors.RequestRefused | None = None
        self.has_navigated = False
        self._network, self._jar = network, jar
        self._is_loading = True
        self._stand_in: Exchange | None = None
        self._redirected: Response | None = None
        self._exchanges: list[Exchange] = []
        self._sent: Counter[tuple[str, bytes]] = Counter()

    def begin_action(self, stand_in: Exchange | None) -> None:
        self._is_loading, self._stand_in = False, stand_in
        self._sent.clear()

    def take_exchanges(self) -> tuple[Exchange, ...]:
        taken, self._exchanges = self._exchanges, []
        return tuple(taken)

    async def fetch(
        self,
        kind: str,
        url: str,
        method: str = "GET",
        headers: Mapping[str, str] = {},
        body: bytes = b"",
    ) -> Response | None:
        """The reply for the browser, or None if it is to get none."""
        url = urldefrag(url).url
        if kind == DOCUMENT and self._redirected and url == self._redirected.url:
            arrived, self._redirected = self._redirected, None
            return arrived
        if not _may_fetch(kind, url, method) and url != urldefrag(self.page).url:
            if kind == DOCUMENT and not self._stand_in:
                self.failure = errors.UnsafeRedirect(url)
            return None
        self._sent[asked := (_TIME_STAMP.sub("", url), body)] += 1
        if self._sent[asked] > _MOST_REPEATS and kind != ASSET:
            return None
        request = Request(
            url,
            method=method,
            headers={k: v for k, v in headers.items() if not k.lower().startswith(_OUR_HEADERS)},
            body=body,
            cookies=self._network.script_cookies(headers.get("cookie", "")),
            meta={} if kind == DOCUMENT else {EMBEDDED_IN: self.page},
        )
        if self._stand_in and kind != ASSET:
            reply = self._stand_in.response
            self._exchanges.append(Exchange(kind, request, reply))
            is_alike = endpoint(url) == endpoint(self._stand_in.request.url)
            return reply if kind == DATA and is_alike else None
        response = self._network.recall(request) or await self._download(kind, request)
        if response and kind != ASSET:
            self._exchanges.append(Exchange(kind, request, response))
        if response and kind == DOCUMENT:
            self.has_navigated |= not self._is_loading
            self._redirected = response if response.url != request.url else None
        return response

    async def _download(self, kind: str, request: Request) -> Response | None:
        matters = kind == DOCUMENT or self._network.matters(request.url)
        try:
            response = await self._network.send(kind, request, self._jar)
        except Exception as error:
            if kind == ASSET and isinstance(error, errors.RobotsRefused | errors.OffSite):
                self.withheld = error
            elif matters or isinstance(error, errors.BudgetSpent | errors.Stopped):
                self.failure = self.failure or error
            return None
        status = response.status
        is_refusal = status in _REFUSALS and not self._is_loading
        if kind == DOCUMENT or (matters and (status >= 500 or is_refusal)):
            self.status = status
        if self.status < 400:
            self._network.keep(kind, request, response, self._is_loading)
        return response


def endpoint(url: str) -> str:
    return url.partition("?")[0]


def _is_static(url: str, response: Response) -> bool:
    """Whether data is a file as it lies on the server, such as a part of a search index."""
    has_file_name = "." in urlsplit(url).path.rpartition("/")[2] and "?" not in url
    return (has_file_name and _is_from_disk(response)) or bool(_STATIC_FILE.fullmatch(url))


def _is_from_disk(response: Response) -> bool:
    """A program may date its replies too, but it hardly offers ranges of their bytes."""
    return "Last-Modified" in response.headers and response.headers.get("Accept-Ranges") == b"bytes"


def _weight(response: Response) -> int:
    return len(response.body) + _BYTES_BESIDE_BODY


def _cookies(header: str) -> list[tuple[str, str]]:
    pairs = (part.partition("=") for part in header.split(";"))
    return [(name.strip(), value.strip()) for name, equals, value in pairs if equals]


def _may_fetch(kind: str, url: str, method: str) -> bool:
    if urlsplit(url).scheme not in ("http", "https") or method not in ("GET", "POST"):
        return False
    return kind == ASSET or not address_acts(url)
