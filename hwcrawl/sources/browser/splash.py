"""Splash, through scrapy-splash.

Splash keeps no page between calls, and cannot wait for us in the middle of one. So each call
replays the tab from its start, with every reply fetched so far, and ends early when the page asks
for something new. Scrapy fetches that, and the call is made again.
"""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import scrapy.utils.url
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from w3lib.url import canonicalize_url

from hwcrawl.middlewares.errors import explain
from hwcrawl.site import host_of
from hwcrawl.sources.browser.snapshot import ASSET, DATA, DOCUMENT
from hwcrawl.sources.browser.window import SETTLE_SECONDS, BrowserWindow, RenderError, script

# scrapy-splash imports this from where Scrapy no longer has it.
scrapy.utils.url.canonicalize_url = canonicalize_url  # type: ignore[attr-defined]
from scrapy_splash import SlotPolicy, SplashMiddleware, SplashRequest  # noqa: E402

_MOST_ROUNDS = 30
_TIMEOUT = 90
"""The longest call that Splash allows by default."""


class Splash:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._middleware = SplashMiddleware.from_crawler(crawler)

    def window(self) -> BrowserWindow:
        return SplashWindow(self)

    async def close(self) -> None:
        pass

    async def replay(self, **arguments: object) -> dict[str, Any]:
        """Run replay.lua. The call goes straight to Splash: it is no request to the site."""
        arguments |= {
            "lua_source": script("replay.lua"),
            "scripts": script("replay.js") + script("driver.js"),
            "patience": SETTLE_SECONDS,
            "timeout": _TIMEOUT,
        }
        request = self._middleware.process_request(
            SplashRequest(
                endpoint="execute",
                args=arguments,
                slot_policy=SlotPolicy.SCRAPY_DEFAULT,
                meta={"download_timeout": _TIMEOUT},
            ),
            self._crawler.spider,
        )
        try:
            response = await self._crawler.engine.downloader.handlers.download_request_async(
                request
            )
        except Exception as error:
            raise RenderError(f"Splash failed. {explain(error, request.url)}") from error
        if response.status != 200:
            raise RenderError(f"Splash failed: {response.body[:400].decode(errors='replace')}")
        outcome: dict[str, Any] = json.loads(response.body)
        return outcome


class SplashWindow(BrowserWindow):
    def __init__(self, splash: Splash) -> None:
        self._splash = splash
        self._document: tuple[str, str] = ("", "")
        self._actions: list[str] = []
        self._assets: dict[str, str] = {}
        self._replies: dict[str, object] = {}
        self._page: Mapping[str, Any] = {}

    async def _load(self) -> None:
        await self._go(self.traffic.page)
        await self._replay()

    async def _run(self, statement: str) -> None:
        self._actions.append(statement)
        await self._replay()

    async def _read(self) -> Mapping[str, Any]:
        return self._page

    async def _go(self, url: str, method: str = "GET", body: str = "", cookie: str = "") -> None:
        headers = {"Content-Type": "application/x-www-form-urlencoded"} if body else {}
        if host_of(url) == host_of(self._document[0]):
            headers["cookie"] = cookie
        response = await self.traffic.fetch(DOCUMENT, url, method, headers, body.encode())
        if response:
            address = url if url.partition("#")[0] == response.url else response.url
            self._document, self._actions, self._replies = (address, _text(response)), [], {}
        else:  # The page stays, so the action that would have left it must not be replayed.
            del self._actions[-1:]

    async def _replay(self) -> None:
        for _ in range(_MOST_ROUNDS):
            if self.traffic.failure:
                return
            url, html = self._document
            outcome = await self._splash.replay(
                url=url,
                html=html,
                actions=self._actions,
                assets=self._assets,
                replies=json.dumps(self._replies),
            )
            if "page" in outcome:
                self._page = outcome["page"]
                return
            await self._supply(outcome)
        raise RenderError(f"Under Splash, {self.traffic.page} does not stop making requests.")

    async def _supply(self, wanted: Mapping[str, Any]) -> None:
        if "assets" in wanted:
            for url in wanted["assets"]:
                self._assets[url] = _data_url(await self.traffic.fetch(ASSET, url))
        elif "navigation" in wanted:
            await self._go(**wanted["navigation"])
        else:
            for key, call in json.loads(wanted["calls"]).items():
                body = call.pop("body").encode()
                response = await self.traffic.fetch(DATA, body=body, **call)
                self._replies[key] = response and {
                    "status": response.status,
                    "type": _content_type(response),
                    "text": _text(response),
                }


def _text(response: Response) -> str:
    return response.text if isinstance(response, TextResponse) else ""


def _content_type(response: Response) -> str:
    return (response.headers.get("Content-Type") or b"").decode("latin-1")


def _data_url(response: Response | None) -> str:
    if response is None or response.status != 200:
        return "data:,"
    kind = _content_type(response).replace(" ", "")
    return f"data:{kind};base64,{b64encode(response.body).decode()}"
