"""A cache for other projects' spiders, on the storage that hwcrawl's own runs use.

A request is known by what it asks: its method, address and fields, in any order, without session
ids and anti-forgery tokens. View state stays in the key, since it may be all that tells one press
of "Next" from another.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Self
from urllib.parse import parse_qsl, urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response, TextResponse

from hwcrawl.site import META_KEY
from hwcrawl.sources.visits import is_worth_keeping
from hwcrawl.store.ledger import age_of
from hwcrawl.store.state import digest, open_or_start_anew
from hwcrawl.urls import without_session

_KEY = "_hwcrawl_cache_key"
_TOKEN = re.compile(r"csrf|xsrf|nonce|authenticity|verificationtoken|^_token$|^form_token$", re.I)


class CacheMiddleware:
    """Stands outside retries, redirects and decompression, so it stores the final, plain page."""

    def __init__(self, crawler: Crawler, folder: Path, max_age: float) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._ledger = open_or_start_anew(folder / "cache.sqlite")
        self._max_age = max_age
        self._stats = crawler.stats
        crawler.signals.connect(self._ledger.close, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (folder := crawler.settings["HWCRAWL_CACHE"]):
            raise NotConfigured
        max_age = crawler.settings.getfloat("HWCRAWL_CACHE_MAX_AGE")
        return cls(crawler, Path(folder).expanduser(), max_age)

    def process_request(self, request: Request) -> Response | None:
        meta = request.meta
        if META_KEY in meta or meta.get("dont_cache"):
            return None
        key = meta.get(_KEY) or meaning_of(request)  # A redirect or a retry keeps the first key.
        stored = self._ledger.page(key)
        if not stored or age_of(stored.fetched_at).total_seconds() > self._max_age:
            meta[_KEY] = key
            return None
        meta.pop(_KEY, None)
        self._stats.inc_value("hwcrawl/cache/hit")
        stored.response.headers.pop("Set-Cookie", None)
        return stored.response.replace(flags=["cached"])

    def process_exception(self, request: Request, exception: Exception) -> None:
        request.meta.pop(_KEY, None)

    def process_response(self, request: Request, response: Response) -> Response:
        key = request.meta.pop(_KEY, None)
        is_wanted = key and 200 <= response.status < 300
        if is_wanted and is_worth_keeping(response) and not _hands_out_token(request, response):
            self._ledger.add_page(key, response)
            self._ledger.commit()
            self._stats.inc_value("hwcrawl/cache/store")
        return response


def meaning_of(request: Request) -> str:
    address = urlsplit(without_session(request.url))
    body: object = request.body.decode("latin-1")
    if b"x-www-form-urlencoded" in (request.headers.get("Content-Type") or b""):
        body = _fields(without_session(f"?{body}")[1:])
    return digest(request.method, address[:3], _fields(address.query), body)


def _fields(query: str) -> list[tuple[str, str]]:
    pairs = parse_qsl(query, keep_blank_values=True, encoding="latin-1")
    return sorted((pair for pair in pairs if not _TOKEN.search(pair[0])), key=lambda pair: pair[0])


def _hands_out_token(request: Request, response: Response) -> bool:
    """Whether this is a form's own page, whose token would not serve a later run's cookies."""
    if request.method != "GET" or not isinstance(response, TextResponse):
        return False
    names = response.xpath("//input[@type='hidden']/@name") if b"<form" in response.body else []
    return any(_TOKEN.search(name.get()) for name in names)
