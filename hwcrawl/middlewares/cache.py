"""The cache, for hwcrawl's own requests and for those of another project's spiders.

An own request brings its `CacheRule`, and is kept in its run's ledger. Any other is kept in the
folder `HWCRAWL_CACHE`, if there is one, and is known by what it asks: its method, address and
fields, in any order, without session ids and anti-forgery tokens. View state stays in the key,
since it may be all that tells one press of "Next" from another.
"""

from __future__ import annotations

import math
import re
from functools import partial
from pathlib import Path
from typing import Self
from urllib.parse import parse_qsl, urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.statscollectors import StatsCollector

from hwcrawl.middlewares.cache_rule import CACHED, RULE_KEY, CacheRule, is_worth_keeping
from hwcrawl.site import META_KEY
from hwcrawl.store.ledger import Ledger, age_of
from hwcrawl.store.state import digest, open_or_start_anew
from hwcrawl.urls import without_session

_TOKEN = re.compile(r"csrf|xsrf|nonce|authenticity|verificationtoken|^_token$|^form_token$", re.I)


class CacheMiddleware:
    """Stands outside all others, so it stores the final, plain page, and a hit sends nothing."""

    def __init__(
        self, stats: StatsCollector, shared: Ledger | None = None, max_age: float = math.inf
    ) -> None:
        """`shared` keeps other spiders' pages, for `max_age` seconds. A run ages its own."""
        self._stats, self._shared, self._max_age = stats, shared, max_age

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (name := crawler.settings["HWCRAWL_CACHE"]):
            return cls(crawler.stats)
        (folder := Path(name).expanduser()).mkdir(parents=True, exist_ok=True)
        shared = open_or_start_anew(folder / "cache.sqlite")
        crawler.signals.connect(shared.close, signals.engine_stopped)
        return cls(crawler.stats, shared, crawler.settings.getfloat("HWCRAWL_CACHE_MAX_AGE"))

    def process_request(self, request: Request) -> Response | None:
        # A redirect or a retry keeps the rule of the first request.
        rule = request.meta.get(RULE_KEY) or self._shared_rule(request)
        if rule is None:
            return None
        stored, is_shared = rule.ledger.page(rule.key), rule.ledger is self._shared
        if not stored or (is_shared and age_of(stored.fetched_at).total_seconds() > self._max_age):
            rule.apply_to(request)
            return None
        request.meta.pop(RULE_KEY, None)
        self._stats.inc_value("hwcrawl/cache/hit")
        if is_shared:  # Only a source knows that an empty one stands for a cookie that was set.
            stored.response.headers.pop("Set-Cookie", None)
        return stored.response.replace(flags=[CACHED])

    def process_exception(self, request: Request, exception: Exception) -> None:
        request.meta.pop(RULE_KEY, None)

    def process_response(self, request: Request, response: Response) -> Response:
        rule: CacheRule | None = request.meta.pop(RULE_KEY, None)
        if rule is None:
            return response
        is_shared = rule.ledger is self._shared
        if not is_shared and "Cookie" in request.headers:  # An earlier reply set it.
            response.headers.setdefault("Set-Cookie", "")
        if rule.is_fit(response):
            rule.ledger.add_page(rule.key, response)
            self._stats.inc_value("hwcrawl/cache/store")
            if is_shared:  # A run commits its pages together with what it read from them.
                rule.ledger.commit()
        return response

    def _shared_rule(self, request: Request) -> CacheRule | None:
        if not self._shared or META_KEY in request.meta or request.meta.get("dont_cache"):
            return None
        return CacheRule(self._shared, meaning_of(request), partial(_is_answer, request))


def meaning_of(request: Request) -> str:
    address = urlsplit(without_session(request.url))
    body: object = request.body.decode("latin-1")
    if b"x-www-form-urlencoded" in (request.headers.get("Content-Type") or b""):
        body = _fields(without_session(f"?{body}")[1:])
    return digest(request.method, address[:3], _fields(address.query), body)


def _fields(query: str) -> list[tuple[str, str]]:
    pairs = parse_qsl(query, keep_blank_values=True, encoding="latin-1")
    return sorted((pair for pair in pairs if not _TOKEN.search(pair[0])), key=lambda pair: pair[0])


def _is_answer(request: Request, response: Response) -> bool:
    is_page = 200 <= response.status < 300 and is_worth_keeping(response)
    return is_page and not _hands_out_token(request, response)


def _hands_out_token(request: Request, response: Response) -> bool:
    """Whether this is a form's own page, whose token would not serve a later run's cookies."""
    if request.method != "GET" or not isinstance(response, TextResponse):
        return False
    names = response.xpath("//input[@type='hidden']/@name") if b"<form" in response.body else []
    return any(_TOKEN.search(name.get()) for name in names)
