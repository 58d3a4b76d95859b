"""Performs the steps of browser tabs. Such a request is never sent to the site itself."""

from __future__ import annotations

import asyncio
import logging
from dataclasses import replace
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from hwcrawl.middlewares.errors import OffSite
from hwcrawl.site import META_KEY, Site
from hwcrawl.sources.browser.installed import choose_renderer, install_advice
from hwcrawl.sources.browser.network import Network, Traffic
from hwcrawl.sources.browser.tab import STEP_KEY, SnapshotResponse, Step, Tab
from hwcrawl.sources.browser.window import Browser, BrowserWindow, NoRenderer, RenderError

logger = logging.getLogger(__name__)
_MOST_MINUTES = 10
"""For one step. At the default pace, that is a page with 600 scripts and styles."""


class RenderMiddleware:
    """The renderer is the one that a request's `Site.render` names."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._browsers: dict[str, Browser] = {}
        self._sites: dict[Site, _SiteWindows] = {}
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> Response | None:
        if STEP_KEY not in request.meta:
            return None
        site: Site = request.meta[META_KEY]
        if not site.contains(request.url):
            raise OffSite(request.url)
        # What the page itself sends is redirected and retried.
        request.meta.update(dont_redirect=True, dont_retry=True, dont_merge_cookies=True)
        for ended in [self._sites.pop(each) for each in list(self._sites) if each.stopped]:
            await ended.close()
        if site not in self._sites:
            network = Network(self._crawler, site)
            may_leave = self._crawler.settings.getbool("HWCRAWL_DROP_BROWSER")
            self._sites[site] = _SiteWindows(self._browser(site.render), network, may_leave)
        step = asyncio.ensure_future(self._sites[site].perform(request))
        for minutes in range(1, _MOST_MINUTES + 1):
            await asyncio.wait([step], timeout=60)
            if step.done():
                return step.result()
            logger.warning("The browser has waited %d min for %s.", minutes, request.url)
        step.cancel()
        raise RenderError(f"{request.url} did not finish loading in {_MOST_MINUTES} minutes.")

    def _browser(self, wanted: str) -> Browser:
        name = choose_renderer(wanted, self._crawler.settings)
        if name is None:
            raise NoRenderer(f"If the page needs JavaScript, {install_advice(wanted)}.")
        # Imported late: most crawls need no browser, and Playwright is optional.
        if name not in self._browsers and name == "splash":
            from hwcrawl.sources.browser.splash import Splash

            self._browsers[name] = Splash(self._crawler)
        elif name not in self._browsers:
            from hwcrawl.sources.browser.chromium import Chromium

            self._browsers[name] = Chromium(self._crawler.settings)
        return self._browsers[name]

    async def _close(self) -> None:
        for browser in self._browsers.values():
            await browser.close()


class _SiteWindows:
    def __init__(self, browser: Browser, network: Network, may_leave: bool) -> None:
        self._browser, self._network, self._may_leave = browser, network, may_leave
        self._open: dict[Tab, BrowserWindow] = {}
        self._spare: list[BrowserWindow] = []

    async def perform(self, request: Request) -> Response:
        step: Step = request.meta[STEP_KEY]
        window = self._open.pop(step.tab, None)
        if step.closes:
            if window:
                await window.clear()
                self._spare.append(window)
            return Response(request.url)
        if window is None and not step.loads:
            raise RenderError(f"The browser has lost {request.url}.")
        window = window or (self._spare.pop() if self._spare else self._browser.window())
        if step.is_uncached:
            self._network.forget()
        try:
            if step.loads:
                self._network.count("page_loads")
                await window.load(Traffic(self._network, request.url, request.meta["cookiejar"]))
            await window.act(step)
            snapshot = await window.snapshot()
        except BaseException:
            await window.close()
            raise
        self._open[step.tab] = window
        return SnapshotResponse(request.url, replace(snapshot, may_leave_browser=self._may_leave))

    async def close(self) -> None:
        for window in [*self._open.values(), *self._spare]:
            await window.close()
