"""robots.txt by RFC 9309.

Scrapy's own middleware allows everything when the file cannot be had. Here a 4xx allows everything,
a 5xx allows nothing, and a host that does not answer is reported as just that. The file is fetched
like any other request of the site, so it is paced, retried and charged to the budget.
"""

from __future__ import annotations

import asyncio
import re
from collections import defaultdict
from time import monotonic
from typing import Self
from urllib.parse import urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.settings import BaseSettings
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import build_from_crawler, load_object

from hwcrawl.middlewares import errors
from hwcrawl.middlewares.scope import EMBEDDED_IN
from hwcrawl.site import META_KEY

_PATH = "/robots.txt"
_TOKEN = "hwcrawl"
_OUR_GROUP = re.compile(rb"user[ -]?agent[ \t:]+hwcrawl(?![\w-])", re.IGNORECASE)
_MAX_AGE = 24 * 3600.0
_RETRY_AGE = 60.0
"""Seconds for which a failure to get the file is remembered."""
_MAX_BYTES = 512 * 1024
"""RFC 9309 asks that at least 500 KiB be read, and that a copy be kept for a day at most."""


def robots_agents(settings: BaseSettings, *, names_us: bool) -> list[str]:
    """The agents whose groups are all obeyed.

    A group for `hwcrawl` binds our requests whatever the user's own agent is, and a group for that
    agent binds them too. Given both names, the parser takes the longer that has a group.
    """
    agent = str(settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"])
    return [_TOKEN, f"{agent} {_TOKEN}"] if names_us else [agent]


def has_our_group(robots_txt: bytes) -> bool:
    return bool(_OUR_GROUP.search(robots_txt[:_MAX_BYTES]))


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        self._crawler = crawler
        self._rules: dict[str, RobotParser] = {}
        self._names_us: dict[str, bool] = {}
        self._failures: dict[str, errors.RequestRefused] = {}
        self._expires: dict[str, float] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        parts = urlparse_cached(request)
        if request.meta.get("dont_obey_robotstxt") or parts.scheme not in ("http", "https"):
            return
        url = f"{parts.scheme}://{parts.netloc}{_PATH}"
        async with self._locks[url]:
            if monotonic() >= self._expires.get(url, float("-inf")):
                await self._refresh(url, request)
        if url not in self._rules:
            raise self._failures[url].with_traceback(None)
        names_us = self._names_us[url] and bool(request.meta.get(META_KEY))
        agents = robots_agents(self._crawler.settings, names_us=names_us)
        if not all(self._rules[url].allowed(request.url, agent) for agent in agents):
            self._crawler.stats.inc_value("robotstxt/forbidden")
            raise errors.RobotsRefused(request.url)

    async def _refresh(self, url: str, request: Request) -> None:
        """Read the rules at `url`. If that fails, any earlier rules stay in force."""
        try:
            response = await self._fetch(url, request)
        except (errors.Unreachable, errors.RobotsUnavailable) as failure:
            self._failures[url] = failure
            self._expires[url] = monotonic() + _RETRY_AGE
            return
        body = response.body[:_MAX_BYTES] if 200 <= response.status < 300 else b""
        parser = load_object(self._crawler.settings["ROBOTSTXT_PARSER"])
        rules: RobotParser = build_from_crawler(parser, self._crawler, body)
        # A file that we were redirected to may also be its own host's.
        is_shared = urlsplit(response.url).path == _PATH
        for address in {url, response.url} if is_shared else {url}:
            self._rules[address] = rules
            self._names_us[address] = has_our_group(body)
            self._expires[address] = monotonic() + _MAX_AGE
            await self._crawler.signals.send_catch_log_async(
                signals.robots_parsed,
                robotparser=rules,
                request=Request(address, meta={META_KEY: request.meta.get(META_KEY)}),
                response=response,
            )

    async def _fetch(self, url: str, request: Request) -> Response:
        meta = {
            META_KEY: request.meta.get(META_KEY),
            # So that a redirect to another host is followed (RFC 9309, section 2.3.1.2).
            EMBEDDED_IN: request.meta.get(EMBEDDED_IN) or url,
            "allow_offsite": True,
            "dont_obey_robotstxt": True,
            "download_timeout": self._crawler.settings.getfloat("HWCRAWL_ROBOTS_TIMEOUT"),
            "max_retry_times": 3,
        }
        # A proxy that Scrapy took from the environment has lost its password, and is found again.
        if request.meta.get("proxy") and "_scheme_proxy" not in request.meta:
            meta["proxy"] = request.meta["proxy"]
        try:
            response = await self._crawler.engine.download_async(
                Request(url, meta=meta, callback=NO_CALLBACK)
            )
        except IgnoreRequest as refusal:
            if not _means_no_file(refusal):
                raise
            return Response(url, status=404)
        except Exception as failure:
            raise errors.Unreachable(errors.explain(failure, url)) from failure
        if response.status >= 500:
            raise errors.RobotsUnavailable(url, response.status)
        return response


def _means_no_file(refusal: IgnoreRequest) -> bool:
    """Whether robots.txt redirected without end, or to a page such as a login.

    A redirect from a public site to a robots.txt on a private network is different: there are
    rules, which cannot be read until the user allows that host.
    """
    if isinstance(refusal, errors.OffSite | errors.UnsafeRedirect):
        return not urlsplit(refusal.url).path.endswith(_PATH)
    return not isinstance(refusal, errors.RequestRefused)
