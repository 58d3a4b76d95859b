"""What both browsers offer."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from importlib.resources import files
from typing import Any, Protocol

from hwcrawl.middlewares.errors import RequestRefused
from hwcrawl.outcome import Status
from hwcrawl.sources.browser.network import Traffic
from hwcrawl.sources.browser.snapshot import Snapshot, View
from hwcrawl.sources.browser.tab import Step

SETTLE_SECONDS = 20
"""The longest wait for a page that never comes to rest, besides the time for its requests."""


class RenderError(RequestRefused):
    """The browser could not show the page."""

    status = Status.FAILED
    ends_run = False


class NoRenderer(RenderError):
    """None is installed. The message says what to install."""


def script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


class BrowserWindow(ABC):
    """One page in a browser. A new one is costly, so it serves one tab after another."""

    traffic: Traffic
    _view = View("")

    async def load(self, traffic: Traffic) -> None:
        """Open `traffic.page` afresh, so that no earlier search can show through."""
        self.traffic = traffic
        await self._load()

    async def act(self, step: Step) -> None:
        for name, *arguments in step.actions:
            self.traffic.begin_action(step.stand_in)
            await self._run(f"hwcrawl.act({json.dumps(name)}, {json.dumps(arguments)})")

    async def snapshot(self) -> Snapshot:
        traffic = self.traffic
        if traffic.failure:
            raise traffic.failure
        page = await self._read()
        if "html" in page:
            self._view = View(page["html"], page["slides"])
        return Snapshot(
            page["url"],
            page["base"],
            self._view,
            traffic.status,
            traffic.take_exchanges(),
            has_navigated=traffic.has_navigated,
            is_settled=page["settled"],
            missed=page["missed"],
            withheld=traffic.withheld,
        )

    async def clear(self) -> None:  # noqa: B027
        """End the page's scripts, and forget its cookies."""

    async def close(self) -> None:  # noqa: B027
        """Free what it holds in the browser."""

    @abstractmethod
    async def _load(self) -> None:
        """Go to `traffic.page`, and wait until it settles."""

    @abstractmethod
    async def _run(self, statement: str) -> None:
        """Run JavaScript, and wait until the page settles."""

    @abstractmethod
    async def _read(self) -> Mapping[str, Any]:
        """What `hwcrawl.snapshot()` in driver.js gives."""


class Browser(Protocol):
    def window(self) -> BrowserWindow: ...
    async def close(self) -> None: ...
