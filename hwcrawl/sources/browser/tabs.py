"""One site's tabs. A new one is costly, so each is used again."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from scrapy.http import HtmlResponse, Response

from hwcrawl.sources.browser.network import DOCUMENT, Network, Traffic
from hwcrawl.sources.browser.paging import as_response
from hwcrawl.sources.browser.tab import Browser, Tab


class Tabs:
    def __init__(self, browser: Browser, network: Network) -> None:
        self.network = network
        self._browser = browser
        self._all: set[Tab] = set()
        self._spare: list[Tab] = []

    def take(self) -> Tab:
        if self._spare:
            return self._spare.pop()
        self._all.add(tab := self._browser.tab(Traffic(self.network, "")))
        return tab

    @asynccontextmanager
    async def closed_on_error(self, tab: Tab) -> AsyncIterator[None]:
        try:
            yield
        except BaseException:
            await self._close(tab)
            raise

    @asynccontextmanager
    async def lend(self) -> AsyncIterator[Tab]:
        async with self.closed_on_error(tab := self.take()):
            yield tab
        self._spare.append(tab)

    async def show(self, url: str) -> Response:
        """A page as the browser shows it; a file or an error as it came."""
        traffic = Traffic(self.network, url)
        plain = await traffic.fetch(DOCUMENT, url)
        if plain is None:
            assert traffic.failure
            raise traffic.failure
        if plain.status >= 400 or not isinstance(plain, HtmlResponse):
            return plain.replace(request=None)
        async with self.lend() as tab:
            await tab.load(url)
            snapshot = await tab.snapshot()
        return as_response(snapshot.tree(), snapshot, snapshot.url)

    async def close_spare(self) -> None:
        while self._spare:
            await self._close(self._spare.pop())

    async def close(self) -> None:
        for tab in list(self._all):
            await self._close(tab)

    async def _close(self, tab: Tab) -> None:
        self._all.discard(tab)
        await tab.close()
