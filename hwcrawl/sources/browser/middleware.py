"""Answers the addresses of the facades, which are never sent to a site."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from hwcrawl.middlewares.errors import OffSite
from hwcrawl.site import META_KEY, Site
from hwcrawl.sources.browser.address import SHOWN, Place
from hwcrawl.sources.browser.installed import choose_renderer
from hwcrawl.sources.browser.network import Network
from hwcrawl.sources.browser.tab import Browser, NoRenderer
from hwcrawl.sources.browser.tabs import Tabs

if TYPE_CHECKING:
    from hwcrawl.sources.browser.facade import Facade


class RenderMiddleware:
    """The renderer is the one that a request's `Site.render` names."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._browsers: dict[str, Browser] = {}
        self._tabs: dict[Site, Tabs] = {}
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
        if site not in self._tabs:
            network = Network(self._crawler, site, request.meta.get("cookiejar"))
            self._tabs[site] = Tabs(self._browser(site.render), network)
        if place.route == SHOWN:
            return await self._tabs[site].show(place.page)
        return await self._facade(site, place.page).answer(place)

    def _facade(self, site: Site, page: str) -> Facade:
        # Imported late, as is each browser: most crawls need none of them.
        from hwcrawl.sources.browser.facade import Facade

        if (site, page) not in self._facades:
            may_drop = self._crawler.settings.getbool("HWCRAWL_DROP_BROWSER")
            self._facades[site, page] = Facade(page, self._tabs[site], may_drop)
        return self._facades[site, page]

    def _browser(self, wanted: str) -> Browser:
        name = choose_renderer(wanted, self._crawler.settings)
        if name is None:
            raise NoRenderer(wanted)
        if name not in self._browsers and name == "splash":
            from hwcrawl.sources.browser.splash import Splash

            self._browsers[name] = Splash(self._crawler)
        elif name not in self._browsers:
            from hwcrawl.sources.browser.chromium import Chromium

            self._browsers[name] = Chromium(self._crawler.settings)
        return self._browsers[name]

    async def _forget_ended_sites(self) -> None:
        ended = [self._tabs.pop(site) for site in list(self._tabs) if site.stopped]
        if ended:
            self._facades = {key: f for key, f in self._facades.items() if not key[0].stopped}
        for tabs in ended:
            await tabs.close()

    async def _close(self) -> None:
        for browser in self._browsers.values():
            await browser.close()
