"""Chromium, Chrome or Edge, through Playwright.

Playwright starts a subprocess, which the event loop that Scrapy uses on Windows cannot do. So it
runs in a thread with a loop of its own, on every system. Each request of a page crosses back to
Scrapy's loop to be fetched there.
"""

from __future__ import annotations

import asyncio
import json
import logging
import os
import sys
from collections.abc import Awaitable, Coroutine, Mapping
from contextlib import AsyncExitStack, suppress
from threading import Thread
from time import monotonic
from typing import Any, TypeVar
from urllib.parse import urldefrag

from playwright import async_api as playwright
from scrapy.http import Response
from scrapy.settings import BaseSettings

from hwcrawl.sources.browser.installed import find_chromium
from hwcrawl.sources.browser.snapshot import ASSET, DATA, DOCUMENT
from hwcrawl.sources.browser.window import SETTLE_SECONDS, BrowserWindow, RenderError, script

logger = logging.getLogger(__name__)
T = TypeVar("T")

_POLL_SECONDS = 0.03
_KINDS = {"document": DOCUMENT, "xhr": DATA, "fetch": DATA, "script": ASSET, "stylesheet": ASSET}
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_SPENT_HEADERS = (b"Content-Length", b"Transfer-Encoding", b"Location")
"""Scrapy has acted on these already."""


class Chromium:
    """One browser for the whole crawl, started when its first page is wanted."""

    def __init__(self, settings: BaseSettings) -> None:
        self._settings = settings
        if sys.platform == "win32":
            self._loop = asyncio.ProactorEventLoop()
        else:
            self._loop = asyncio.new_event_loop()
        Thread(target=self._loop.run_forever, name="playwright", daemon=True).start()
        self._launch: asyncio.Task[playwright.Browser] | None = None
        self._started = AsyncExitStack()

    def window(self) -> BrowserWindow:
        return ChromiumWindow(self)

    async def call(self, work: Coroutine[Any, Any, T]) -> T:
        """Do `work` in Playwright's thread."""
        try:
            return await _run_on(self._loop, work)
        except (playwright.Error, TimeoutError) as error:
            cause = str(error).partition("\n")[0] or "the page does not respond"
            raise RenderError(f"Chromium failed: {cause}") from error

    async def close(self) -> None:
        with suppress(RenderError):
            await self.call(_promptly(self._started.aclose()))
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def new_context(self) -> playwright.BrowserContext:
        self._launch = self._launch or asyncio.create_task(self._start())
        return await (await self._launch).new_context(
            user_agent=self._settings["USER_AGENT"],
            viewport={"width": 1600, "height": 900},
            timezone_id="UTC",  # So that a day is the same time stamp to a script as to us.
            reduced_motion="reduce",
            service_workers="block",
            accept_downloads=False,
        )

    async def _start(self) -> playwright.Browser:
        driver = await self._started.enter_async_context(playwright.async_playwright())
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        browser = await driver.chromium.launch(
            executable_path=find_chromium(self._settings),
            args=[*_NO_NETWORK, "--disable-gpu"],
            handle_sigint=False,
            chromium_sandbox=not is_root,  # Chromium will not start with its sandbox as root.
        )
        return await self._started.enter_async_context(browser)


class ChromiumWindow(BrowserWindow):
    _page: playwright.Page

    def __init__(self, chromium: Chromium) -> None:
        self._chromium = chromium
        self._scrapy_loop = asyncio.get_running_loop()
        self._is_open = False
        self._pending = 0
        self._served = 0

    async def _load(self) -> None:
        await self._chromium.call(self._go())

    async def _run(self, statement: str) -> None:
        await self._chromium.call(self._evaluate(statement))
        await self._chromium.call(self._settle())

    async def _read(self) -> Mapping[str, Any]:
        page: Mapping[str, Any] = await self._chromium.call(self._evaluate("hwcrawl.snapshot()"))
        return page

    async def clear(self) -> None:
        with suppress(RenderError):
            await self._chromium.call(self._leave())
            await self._chromium.call(self._page.context.clear_cookies())

    async def close(self) -> None:
        if self._is_open:
            with suppress(RenderError):
                await self._chromium.call(self._page.context.close())

    # The methods below run in Playwright's thread.

    async def _leave(self) -> None:
        with suppress(playwright.Error):
            await self._evaluate("localStorage.clear(), sessionStorage.clear()")
        await self._page.goto("about:blank")

    async def _go(self) -> None:
        if self._is_open and not self._page.is_closed():
            await self._leave()
        else:
            context = await self._chromium.new_context()
            await context.add_init_script(script("driver.js"))
            await context.route("**/*", self._serve)
            self._page, self._is_open = await context.new_page(), True
        try:  # Scrapy's own time limits bound this wait.
            await self._page.goto(self.traffic.page, wait_until="commit", timeout=0)
        except playwright.Error as error:
            raise self.traffic.failure or error from None
        await self._settle()

    async def _evaluate(self, expression: str) -> Any:
        return await _promptly(self._page.evaluate(expression))

    async def _settle(self) -> None:
        """Wait until the page is at rest, or has stopped growing without coming to rest."""
        size = 0
        while not await self._comes_to_rest(SETTLE_SECONDS / 2):
            earlier, size = size, await self._evaluate("document.querySelectorAll('*').length")
            if size <= earlier:
                logger.warning("%s never comes to rest, and is read as it is.", self._page.url)
                return

    async def _comes_to_rest(self, seconds: float) -> bool:
        """Time spent on the page's requests does not count against it."""
        served = self._served
        while seconds > 0 and not self.traffic.failure:
            began = monotonic()
            await asyncio.sleep(_POLL_SECONDS)
            if self._page.is_closed():
                raise playwright.Error("the browser has closed")
            if self._pending:
                continue
            with suppress(playwright.Error):  # A navigation ends whatever is being evaluated.
                if await self._has_busy_worker() or served != self._served:
                    served = self._served
                    await self._evaluate("hwcrawl.stir()")
                elif await self._evaluate("hwcrawl.isSettled()") and not self._pending:
                    return True
            seconds -= monotonic() - began
        return self.traffic.failure is not None

    async def _has_busy_worker(self) -> bool:
        """A worker, such as one that builds a search index, answers only between its tasks."""
        replies = [asyncio.ensure_future(worker.evaluate("0")) for worker in self._page.workers]
        if not replies:
            return False
        _, late = await asyncio.wait(replies, timeout=2 * _POLL_SECONDS)
        await _promptly(asyncio.gather(*replies))
        return bool(late)

    async def _serve(self, route: playwright.Route, request: playwright.Request) -> None:
        self._pending += 1
        try:
            response = await self._fetch(request)
            await _promptly(_fulfil(route, response) if response else route.abort("aborted"))
        except (playwright.Error, TimeoutError) as error:
            logger.debug("The browser did not take the reply to %s: %s", request.url, error)
            with suppress(playwright.Error, TimeoutError):  # The page may have moved on, or closed.
                await _promptly(route.abort())  # Otherwise it would wait for ever.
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
        # Only `all_headers` has the cookies.
        headers = request.headers if kind == ASSET else await _promptly(request.all_headers())
        fetching = self.traffic.fetch(kind, request.url, request.method, headers, body)
        response = await _run_on(self._scrapy_loop, fetching)
        if response and kind == DOCUMENT and response.url != urldefrag(request.url).url:
            # Scrapy has followed a redirect. The page must know its real address.
            move = f"<script>location.replace({json.dumps(response.url)})</script>"
            return Response(request.url, headers={"Content-Type": "text/html"}, body=move.encode())
        return response


async def _promptly(call: Awaitable[T]) -> T:
    """Many of Playwright's calls have no time limit, and a page may stop answering."""
    return await asyncio.wait_for(call, SETTLE_SECONDS)


async def _run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


async def _fulfil(route: playwright.Route, response: Response) -> None:
    headers = {}
    for name, values in response.headers.items():
        # Playwright parts cookies at line breaks. Other repeats join with commas (RFC 9110, 5.3).
        separator = b"\n" if name == b"Set-Cookie" else b", "
        if name not in _SPENT_HEADERS:
            headers[name.decode("latin-1")] = separator.join(values).decode("latin-1")
    await route.fulfill(status=response.status, headers=headers, body=response.body)
