"""Chromium, through scrapy-playwright.

Its download handler starts the browser, makes each tab's context and page, and ends them. It would
also let a page fetch for itself, past Scrapy's middlewares, so our route replaces its own.
"""

from __future__ import annotations

import asyncio
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any
from urllib.parse import urldefrag, urljoin

from playwright import async_api as playwright
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import Settings
from scrapy_playwright.handler import Config, ScrapyPlaywrightDownloadHandler

from hwcrawl.sources.browser.network import ASSET, DATA, DOCUMENT, Traffic
from hwcrawl.sources.browser.tab import SETTLE_SECONDS, RenderError, Tab, find_chromium, script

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


class Chromium(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """One browser for the whole crawl.

    It is not in `DOWNLOAD_HANDLERS`, where it would start Playwright with every crawl.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        launch = {
            "executable_path": find_chromium(crawler.settings),
            "args": [*_NO_NETWORK, "--disable-gpu"],
            "handle_sigint": False,
            # Chromium will not start with its sandbox as root.
            "chromium_sandbox": not (hasattr(os, "geteuid") and os.geteuid() == 0),
        }
        # Not the project's settings, which may name a browser that has a network.
        self.config = Config.from_settings(Settings({"PLAYWRIGHT_LAUNCH_OPTIONS": launch}))
        self._context_options = {
            "user_agent": crawler.settings["USER_AGENT"],
            "viewport": {"width": 1600, "height": 900},
            "reduced_motion": "reduce",
            "service_workers": "block",
            "accept_downloads": False,
        }
        self._numbers = count()
        self._launched = asyncio.ensure_future(self._launch())  # It has missed `engine_started`.

    def tab(self, traffic: Traffic) -> Tab:
        return ChromiumTab(traffic, self)

    async def new_page(self, url: str) -> playwright.Page:
        """An empty page, in a context of its own, with no route. Nothing is fetched.

        It is at the origin of `url`, so that going there takes no new process.
        """

        async def stay_empty(page: playwright.Page, _: Request) -> None:
            await page.route("**", lambda route: route.fulfill(body=""))

        await self._launched
        meta = {
            "playwright": True,
            "playwright_context": f"tab {next(self._numbers)}",
            "playwright_context_kwargs": self._context_options,
            "playwright_include_page": True,
            "playwright_page_init_callback": stay_empty,
        }
        request = Request(urljoin(url, "/_hwcrawl"), meta=meta)
        await self.download_request(request)
        page: playwright.Page = request.meta["playwright_page"]
        await page.unroute("**")
        return page


class ChromiumTab(Tab):
    _page: playwright.Page

    def __init__(self, traffic: Traffic, chromium: Chromium) -> None:
        super().__init__(traffic)
        self._chromium = chromium
        self._is_open = False
        self._pending = 0
        self._served = 0

    async def _load(self) -> None:
        with _explained():
            if self._is_open and not self._page.is_closed():
                with suppress(playwright.Error):
                    await self._evaluate("localStorage.clear(), sessionStorage.clear()")
                if "#" in self.traffic.page:  # Such an address would only scroll the page.
                    await self._page.goto("about:blank")
            else:
                self._page = await self._chromium.new_page(self.traffic.page)
                self._is_open = True
                await self._page.context.add_init_script(script("driver.js"))
                await self._page.context.route("**/*", self._serve)
            try:
                await self._page.goto(self.traffic.page, wait_until="commit", timeout=0)
            except playwright.Error as error:
                raise self.traffic.failure or error from None
            await self._settle()

    async def _run(self, statement: str) -> None:
        with _explained():
            await self._evaluate(statement)
            await self._settle()

    async def close(self) -> None:
        if self._is_open:
            with suppress(playwright.Error):
                await self._page.context.close()

    async def _read(self) -> Mapping[str, Any]:
        with _explained():
            page: Mapping[str, Any] = await self._evaluate("hwcrawl.snapshot()")
        return page

    async def _evaluate(self, expression: str) -> Any:
        return await asyncio.wait_for(self._page.evaluate(expression), SETTLE_SECONDS)

    async def _settle(self) -> None:
        served, polls = self._served, 0
        while polls * _POLL < SETTLE_SECONDS and not self.traffic.failure:
            await asyncio.sleep(_POLL)
            if self._page.is_closed():
                raise playwright.Error("the browser has closed")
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
        headers = request.headers if kind == ASSET else await request.all_headers()  # With cookies.
        response = await self.traffic.fetch(kind, request.url, request.method, headers, body)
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
