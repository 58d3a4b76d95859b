"""Answers the addresses of `hwcrawl.render`'s facades, which are never sent to a site."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from hwcrawl.middlewares.errors import OffSite
from hwcrawl.render.address import Place
from hwcrawl.render.network import Network
from hwcrawl.render.tab import Browser, NoRenderer, choose_renderer
from hwcrawl.site import META_KEY, Site

if TYPE_CHECKING:
    from hwcrawl.render.facade import Facade


class RenderMiddleware:
    """The renderer is the one that a request's `Site.render` names."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._browsers: dict[str, Browser] = {}
        self._facades: dict[tuple[Site, str], Facade] = {}
        crawler.signals.connect(self._close, scrapy_signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> Response | None:
        site: Site | None = request.meta.get(META_KEY)
        place = Place.of(request.url)
        if site is None or place is None or site.render == "never":
            return None
        if not site.contains(place.page):
            raise OffSite(place.page)
        # What the facade sends has been redirected and retried already.
        request.meta.update(dont_redirect=True, dont_retry=True, dont_merge_cookies=True)
        await self._forget_ended_sites()
        return await self._facade(site, place.page, request.meta.get("cookiejar")).answer(place)

    def _facade(self, site: Site, page: str, cookiejar: object) -> Facade:
        # Imported late, as is each browser: most crawls need none of them.
        from hwcrawl.render.facade import Facade

        if (site, page) not in self._facades:
            network = Network(self._crawler, site, cookiejar)
            may_drop = self._crawler.settings.getbool("HWCRAWL_DROP_BROWSER")
            self._facades[site, page] = Facade(page, self._browser(site.render), network, may_drop)
        return self._facades[site, page]

    def _browser(self, wanted: str) -> Browser:
        name = choose_renderer(wanted, self._crawler.settings)
        if name is None:
            raise NoRenderer(wanted)
        if name not in self._browsers and name == "splash":
            from hwcrawl.render.splash import Splash

            self._browsers[name] = Splash(self._crawler)
        elif name not in self._browsers:
            from hwcrawl.render.chromium import Chromium

            self._browsers[name] = Chromium(self._crawler)
        return self._browsers[name]

    async def _forget_ended_sites(self) -> None:
        ended = [self._facades.pop(key) for key in list(self._facades) if key[0].stopped]
        for facade in ended:
            await facade.close()

    async def _close(self) -> None:
        for browser in self._browsers.values():
            await browser.close()
