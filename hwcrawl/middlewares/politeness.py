"""Holds each request until its host's pace allows it, and charges it to its site's budget.

Requests wait here, in one queue for each host, rather than in Scrapy's download slots, from which
nothing can be called back. So a pause holds requests that are already queued, a stopped site sends
nothing more, and the budget is charged only for what is really sent. A request leaves the queue
when its slot is free and the slot's delay, which AutoThrottle adjusts, has passed.
"""

from __future__ import annotations

import asyncio
import logging
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from time import monotonic
from typing import Self

from scrapy import Request, signals
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from hwcrawl.middlewares.allowance import DailyQuota, Hours
from hwcrawl.middlewares.errors import BudgetSpent, Stopped, Throttled
from hwcrawl.middlewares.pace import Pace, retry_after
from hwcrawl.middlewares.pauses import pause_left, save_pause
from hwcrawl.middlewares.robots import has_our_group, robots_agents
from hwcrawl.site import META_KEY, WAIT_KEY, Site, host_of

logger = logging.getLogger(__name__)

_POLL = 0.25
"""Seconds between a waiting request's looks at whether the run has stopped."""
_LONG_WAIT = 10.0
"""Seconds after which a user may think that the run hangs, and so is told why it waits."""
_DEFAULT_PAUSE = 1.0
"""Seconds to wait, times the host's backoff, after a 429 that names no time."""


@dataclass(slots=True)
class _Host:
    pace: Pace = field(default_factory=Pace)
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    replied: asyncio.Event = field(default_factory=asyncio.Event)
    in_flight: int = 0
    has_told_pace: bool = False
    """Whether the user has been told that every gap is long."""


class PolitenessMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._delay = settings.getfloat("DOWNLOAD_DELAY")
        self._concurrency = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._max_pause = settings.getfloat("HWCRAWL_MAX_PAUSE")
        self._hours = Hours.parse(text) if (text := settings["HWCRAWL_HOURS"]) else None
        self._quota: DailyQuota | None = None
        if quota := settings.getint("HWCRAWL_DAILY_QUOTA"):
            self._quota = DailyQuota(Path(settings["HWCRAWL_QUOTA_FILE"]).expanduser(), quota)
            crawler.signals.connect(self._quota.close, signals.engine_stopped)
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._recalled: set[tuple[Path, str]] = set()
        """The state folders and hosts for which an earlier run's pause has been looked up."""
        self._sent: dict[Request, str] = {}
        crawler.signals.connect(self._take_crawl_delay, signals.robots_parsed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        name = host_of(request.url)
        if name is None:
            return
        request.meta["download_slot"] = name
        site: Site | None = request.meta.get(META_KEY)
        host = self._hosts[name]
        if site and site.folder and (site.folder, name) not in self._recalled:
            self._recalled.add((site.folder, name))
            host.pace.pause(monotonic(), pause_left(site.folder, name))
        if seconds := request.meta.pop(WAIT_KEY, 0):
            host.pace.pause(monotonic(), seconds)
        async with host.queue:
            await self._wait_until_due(name, site)
            if self._quota:
                self._quota.spend(name, date.today())
            if site:
                site.requests += 1
            host.pace.last = monotonic()
            host.in_flight += 1
            self._sent[request] = name

    def process_response(self, request: Request, response: Response) -> Response:
        failed = response.status in (408, 429) or response.status >= 500
        name = self._finish(request, failed=failed)
        if name and response.status in (429, 503):
            self._pause(name, response, request.meta.get(META_KEY))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._finish(request, failed=not isinstance(exception, IgnoreRequest))

    async def _wait_until_due(self, name: str, site: Site | None) -> None:
        host = self._hosts[name]
        if self._hours and self._hours.wait(datetime.now()):
            logger.warning("Waiting for the hours in HWCRAWL_HOURS to go on with %s.", name)
        is_explained = False
        while True:
            self._check_may_send(site)
            delay, concurrency = self._limits(name)
            if host.in_flight >= concurrency:
                host.replied.clear()
                await host.replied.wait()
                continue
            wait = host.pace.wait(monotonic(), delay)
            if wait > max(self._max_pause, delay):
                raise Throttled(
                    f"{name} asks for a pause of {wait:,.0f} s, which is more than "
                    "HWCRAWL_MAX_PAUSE. Run the same command after that time, and it goes on."
                )
            if wait > _LONG_WAIT and not is_explained:
                self._explain_wait(name, wait)
                is_explained = True
            if self._hours:
                wait = max(wait, self._hours.wait(datetime.now()))
            if not wait:
                return
            await asyncio.sleep(min(wait, _POLL))

    def _explain_wait(self, name: str, wait: float) -> None:
        host = self._hosts[name]
        if host.pace.paused_until > monotonic():
            logger.warning("Waiting %.0f s, as %s asks.", wait, name)
        elif host.pace.backoff:
            logger.warning("Waiting %.0f s, since requests to %s have failed.", wait, name)
        elif not host.has_told_pace:
            host.has_told_pace = True
            is_asked = host.pace.crawl_delay >= wait
            cause = "its robots.txt asks" if is_asked else "DOWNLOAD_DELAY or AutoThrottle sets"
            logger.warning("Waiting %.0f s between requests to %s, as %s.", wait, name, cause)

    def _check_may_send(self, site: Site | None) -> None:
        if self._crawler.engine.state is EngineState.SPIDER_CLOSING or (site and site.stopped):
            raise Stopped
        if site and site.requests >= site.budget:
            raise BudgetSpent(site.budget)

    def _limits(self, name: str) -> tuple[float, int]:
        """The host's delay and concurrency, from its download slot once it has one."""
        slot = self._crawler.engine.downloader.slots.get(name)
        return (slot.delay, slot.concurrency) if slot else (self._delay, self._concurrency)

    def _finish(self, request: Request, *, failed: bool) -> str | None:
        """Note that `request` is over. Return its host, or None if it was never sent."""
        name = self._sent.pop(request, None)
        if name is None:
            return None
        host = self._hosts[name]
        host.in_flight -= 1
        host.replied.set()
        if failed:
            host.pace.fail(monotonic())
        else:
            host.pace.succeed()
        if self._limits(name)[1] == 1:
            # Counted from the reply, the gap holds at the server however long connecting took.
            host.pace.last = monotonic()
        return name

    def _pause(self, name: str, response: Response, site: Site | None) -> None:
        pace = self._hosts[name].pace
        value, sent = (response.headers.get(key) or b"" for key in ("Retry-After", "Date"))
        seconds = retry_after(value.decode("latin-1"), sent.decode("latin-1"), datetime.now(UTC))
        if seconds is None:
            seconds = _DEFAULT_PAUSE * pace.backoff if response.status == 429 else 0.0
        elif seconds and site and site.folder:
            save_pause(site.folder, name, seconds)
        pace.pause(monotonic(), seconds)

    def _take_crawl_delay(
        self, robotparser: RobotParser, request: Request, response: Response
    ) -> None:
        names_us = bool(request.meta.get(META_KEY)) and has_our_group(response.body)
        agents = robots_agents(self._crawler.settings, names_us=names_us)
        delay = max(robotparser.crawl_delay(agent) or 0.0 for agent in agents)
        if delay and (name := host_of(request.url)):
            self._hosts[name].pace.crawl_delay = delay
