"""A browser tab as a task sees it. Each step is a request, which the middleware performs."""

from __future__ import annotations

from dataclasses import dataclass

from scrapy import Request
from scrapy.http import Response

from hwcrawl.sources.browser.snapshot import Exchange, Snapshot
from hwcrawl.tasks import fetch

STEP_KEY = "hwcrawl_browser_step"
"""The key of `Request.meta` that holds a `Step`."""

Action = tuple[object, ...]
"""The name of one of the actions in driver.js, and its arguments."""


@dataclass(frozen=True)
class Step:
    tab: Tab
    loads: bool = False
    """Whether to open the request's address afresh, before any action."""
    is_uncached: bool = False
    """Whether to fetch even what was kept from an earlier load."""
    actions: tuple[Action, ...] = ()
    stand_in: Exchange | None = None
    """Makes the actions a dry run: what the page asks is only noted, and this is its answer."""
    closes: bool = False


class SnapshotResponse(Response):
    def __init__(self, url: str, snapshot: Snapshot) -> None:
        super().__init__(url)
        self.snapshot = snapshot


class Tab:
    """Its methods raise `Unanswered`, after which it must load a page again."""

    def __init__(self, url: str, jar: int = 0) -> None:
        self._url, self._jar = url, jar

    async def load(self, url: str, *, is_uncached: bool = False) -> Snapshot:
        self._url = url
        return await perform(self._request(Step(self, loads=True, is_uncached=is_uncached)))

    async def act(self, *actions: Action, stand_in: Exchange | None = None) -> Snapshot:
        return await perform(self._request(Step(self, actions=actions, stand_in=stand_in)))

    async def close(self) -> None:
        await fetch(self._request(Step(self, closes=True)))

    def click_request(self, element: int) -> Request:
        return self._request(Step(self, actions=(("click", element),)))

    def _request(self, step: Step) -> Request:
        return Request(self._url, meta={STEP_KEY: step, "cookiejar": self._jar})


async def perform(request: Request) -> Snapshot:
    response = await fetch(request)
    assert isinstance(response, SnapshotResponse)
    return response.snapshot
