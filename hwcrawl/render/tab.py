"""What both browsers offer, and the choice between them."""

from __future__ import annotations

import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from importlib.util import find_spec
from typing import Protocol

from lxml import html
from lxml.html import HtmlElement
from scrapy.settings import BaseSettings

from hwcrawl.middlewares.errors import Refusal
from hwcrawl.outcome import Status
from hwcrawl.render.network import Exchange, Traffic

SETTLE_SECONDS = 20
"""The longest wait for a page that never comes to rest, besides the time for its requests."""
_PARSER = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
_CHROMIUMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_INSTALL = {
    "playwright": "install Chromium and run pip install 'hwcrawl[playwright]'",
    "splash": "start Splash (docker run -p 8050:8050 scrapinghub/splash) and add "
    "-s SPLASH_URL=http://localhost:8050",
}


class RenderError(Refusal):
    """The browser could not show the page."""

    status = Status.FAILED
    ends_run = False


class NoRenderer(RenderError):
    def __init__(self, wanted: str) -> None:
        ways = ", or ".join(way for name, way in _INSTALL.items() if wanted in (name, "auto"))
        super().__init__(f"If the page needs JavaScript, {ways}.")


def script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


@dataclass(frozen=True)
class Snapshot:
    """A page at rest, and what it fetched since the snapshot before."""

    url: str
    base: str
    html: str
    status: int
    exchanges: tuple[Exchange, ...]

    def tree(self) -> HtmlElement:
        source = self.html.encode(errors="replace")
        return html.document_fromstring(source, parser=_PARSER)


class Tab(ABC):
    """One page in a browser, with a session of its own."""

    def __init__(self, traffic: Traffic) -> None:
        self.traffic = traffic

    async def load(self) -> None:
        """Open the page afresh, so that no earlier search can show through."""
        self.traffic = traffic = Traffic(self.traffic.network, self.traffic.page)
        await self._load()
        traffic.is_loading = False
        traffic.network.count("page_loads")
        if traffic.failure:
            raise traffic.failure

    @abstractmethod
    async def _load(self) -> None:
        """Go to `traffic.page`, and wait until it settles."""

    @abstractmethod
    async def act(self, action: str, *arguments: object) -> None:
        """Do one of the actions in driver.js, and wait until the page settles."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def _read(self) -> Mapping[str, str]:
        """What `hwcrawl.snapshot()` in driver.js gives."""

    async def snapshot(self) -> Snapshot:
        traffic = self.traffic
        if traffic.failure:
            raise traffic.failure
        page = await self._read()
        exchanges, traffic.exchanges = tuple(traffic.exchanges), []
        return Snapshot(page["url"], page["base"], page["html"], traffic.status, exchanges)


class Browser(Protocol):
    def tab(self, traffic: Traffic) -> Tab: ...
    async def close(self) -> None: ...


def find_chromium(settings: BaseSettings) -> str | None:
    named = settings["HWCRAWL_CHROMIUM"]
    return next(filter(None, map(shutil.which, [named] if named else _CHROMIUMS)), None)


def choose_renderer(wanted: str, settings: BaseSettings) -> str | None:
    """The renderer to use for the `render` argument, or None if there is none."""
    available = {
        "playwright": find_spec("playwright") and find_chromium(settings),
        "splash": settings["SPLASH_URL"],
    }
    return next((name for name in available if available[name] and wanted in (name, "auto")), None)
