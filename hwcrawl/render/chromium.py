"""Chromium, through Playwright."""

from __future__ import annotations

import asyncio
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urldefrag

from playwright import async_api as playwright
from scrapy.crawler import Crawler
from scrapy.http import Response

from hwcrawl.render.network import ASSET, DATA, DOCUMENT, Traffic
from hwcrawl.render.tab import SETTLE_SECONDS, RenderError, Tab, find_chromium, script

_POLL = 0.03
_KINDS = {"document": DOCUMENT, "xhr": DATA, "fetch": DATA, "script": ASSET, "stylesheet": ASSET}
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (playwright.Error, TimeoutError) as error:
        cause = str(error).partition("\n")[0] or "the page does not respond"
        raise RenderError(f"Chromium failed: {cause}") from error


class Chromium:
    """One browser for the whole crawl, started when it is first needed."""

    def __init__(self, crawler: Crawler) -> None:
        self._settings = crawler.settings
        self._driver: playwright.Playwright | None = None
        self._browser: playwright.Browser | None = None
        self._starting = asyncio.Lock()

    def tab(self, traffic: Traffic) -> Tab:
        return ChromiumTab(traffic, self)

    async def new_context(self) -> playwright.BrowserContext:
        async with self._starting:
            self._driver = self._driver or await playwright.async_playwright().start()
            if not (self._browser and self._browser.is_connected()):
                self._browser = await self._driver.chromium.launch(
                    executable_path=find_chromium(self._settings),
                    args=_NO_NETWORK,
                    handle_sigint=False,
                    # Chromium will not start with its sandbox as root.
                    chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
                )
        return await self._browser.new_context(
            user_agent=self._settings["USER_AGENT"], service_workers="block", accept_downloads=False
        )

    async def close(self) -> None:
        if self._driver:
            await self._driver.stop()


class ChromiumTab(Tab):
    _page: playwright.Page

    def __init__(self, traffic: Traffic, chromium: Chromium) -> None:
        super().__init__(traffic)
        self._chromium = chromium
        self._context: playwright.BrowserContext | None = None
        self._pending = 0
        self._served = 0

    async def _load(self) -> None:
        with _explained():
            if self._context:
                with suppress(playwright.Error):
                    await self._evaluate("localStorage.clear(), sessionStorage.clear()")
                await self._page.goto("about:blank")  # Or an address with a # would not reload.
            else:
                self._context = await self._chromium.new_context()
                await self._context.add_init_script(script("driver.js"))
                await self._context.route("**/*", self._serve)
                self._page = await self._context.new_page()
            try:
                await self._page.goto(self.traffic.page, wait_until="commit", timeout=0)
            except playwright.Error as error:
                raise self.traffic.failure or error from None
            await self._settle()

    async def act(self, action: str, *arguments: object) -> None:
        with _explained():
            await self._evaluate(f"hwcrawl.act({json.dumps(action)}, {json.dumps(arguments)})")
            await self._settle()

    async def close(self) -> None:
        if self._context:
            with suppress(playwright.Error):
                await self._context.close()

    async def _read(self) -> Mapping[str, str]:
        with _explained():
            page: Mapping[str, str] = await self._evaluate("hwcrawl.snapshot()")
        return page

    async def _evaluate(self, expression: str) -> Any:
        return await asyncio.wait_for(self._page.evaluate(expression), SETTLE_SECONDS)

    async def _settle(self) -> None:
        served, polls = -1, 0
        while polls * _POLL < SETTLE_SECONDS and not self.traffic.failure:
            await asyncio.sleep(_POLL)
            if self._pending:
                continue
            polls += 1
            with suppress(playwright.Error):  # A navigation ends whatever is being evaluated.
                if await self._has_busy_worker() or served != self._served:
                    served = self._served
                    await self._evaluate("hwcrawl.stir()")
                elif await self._evaluate("hwcrawl.isSettled()") and not self._pending:
                    return

    async def _has_busy_worker(self) -> bool:
        """A worker, such as one that builds a search index, answers only between its tasks."""
        replies = [asyncio.ensure_future(worker.evaluate("0")) for worker in self._page.workers]
        if not replies:
            return False
        _, late = await asyncio.wait(replies, timeout=2 * _POLL)
        await asyncio.wait_for(asyncio.gather(*replies), SETTLE_SECONDS)
        return bool(late)

    async def _serve(self, route: playwright.Route, request: playwright.Request) -> None:
        self._pending += 1
        try:
            with suppress(playwright.Error):  # The page may have moved on, or closed.
                response = await self._fetch(request)
                await (_fulfil(route, response) if response else route.abort("aborted"))
        finally:
            self._pending -= 1
            self._served += 1

    async def _fetch(self, request: playwright.Request) -> Response | None:
        kind = _KINDS.get(request.resource_type)
        if request.resource_type == "other" and request.url.partition("?")[0].endswith(".js"):
            kind = ASSET  # What a worker imports.
        if kind is None or (kind == DOCUMENT and request.frame != self._page.main_frame):
            return None
        body = request.post_data_buffer or b""
        response = await self.traffic.fetch(
            kind, request.url, request.method, request.headers, body
        )
        if response and kind == DOCUMENT and response.url != urldefrag(request.url).url:
            # Scrapy has followed a redirect. The page must know its real address.
            self.traffic.network.keep(response.url, response)
            move = f"<script>location.replace({json.dumps(response.url)})</script>"
            return Response(request.url, headers={"Content-Type": "text/html"}, body=move.encode())
        return response


async def _fulfil(route: playwright.Route, response: Response) -> None:
    headers = {
        name.decode("latin-1"): b"\n".join(values).decode("latin-1")
        for name, values in response.headers.items()
        if name not in (b"Content-Length", b"Transfer-Encoding", b"Location")
    }
    await route.fulfill(status=response.status, headers=headers, body=response.body)
