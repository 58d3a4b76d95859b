"""What both browsers offer."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Any, Protocol

from lxml import html
from lxml.html import HtmlElement

from hwcrawl.middlewares.errors import RequestRefused
from hwcrawl.outcome import Status
from hwcrawl.sources.browser.installed import install_advice
from hwcrawl.sources.browser.network import Exchange, Traffic

SETTLE_SECONDS = 20
"""The longest wait for a page that never comes to rest, besides the time for its requests."""
_PARSER = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)


class RenderError(RequestRefused):
    """The browser could not show the page."""

    status = Status.FAILED
    ends_run = False


class NoRenderer(RenderError):
    def __init__(self, wanted: str) -> None:
        super().__init__(f"If the page needs JavaScript, {install_advice(wanted)}.")


def script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def text_of(element: HtmlElement) -> str:
    return " ".join(" ".join(element.itertext()).split())


@dataclass(frozen=True)
class View:
    """What a page shows. Snapshots share one while the page stays the same."""

    html: str
    slides: bool = False
    """Whether a list in it has further rows that it draws only when they are scrolled to."""

    @cached_property
    def root(self) -> HtmlElement:
        """Shared, so only to be read."""
        return html.document_fromstring(self.html.encode(errors="replace"), parser=_PARSER)

    @cached_property
    def text(self) -> str:
        return text_of(self.root)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.text.split())


@dataclass(frozen=True)
class Snapshot:
    """A page at rest, and what it fetched since the snapshot before."""

    url: str
    base: str
    view: View
    status: int = 200
    exchanges: tuple[Exchange, ...] = ()

    def tree(self) -> HtmlElement:
        """A copy that may be changed."""
        return deepcopy(self.view.root)


class Tab(ABC):
    """One page in a browser."""

    def __init__(self, traffic: Traffic) -> None:
        self.traffic = traffic
        self._view = View("")

    async def load(self, page: str) -> None:
        """Open a page afresh, so that no earlier search can show through."""
        self.traffic = traffic = Traffic(self.traffic.network, page)
        await self._load()
        traffic.is_loading = False
        traffic.network.count("page_loads")
        if traffic.failure:
            raise traffic.failure

    @abstractmethod
    async def _load(self) -> None:
        """Go to `traffic.page`, and wait until it settles."""

    async def act(self, action: str, *arguments: object) -> None:
        """Do one of the actions in driver.js."""
        self.traffic.is_worked = True
        await self._run(f"hwcrawl.act({json.dumps(action)}, {json.dumps(arguments)})")

    @abstractmethod
    async def _run(self, statement: str) -> None:
        """Run JavaScript, and wait until the page settles."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def _read(self) -> Mapping[str, Any]:
        """What `hwcrawl.snapshot()` in driver.js gives."""

    async def snapshot(self) -> Snapshot:
        traffic = self.traffic
        if traffic.failure:
            raise traffic.failure
        page = await self._read()
        exchanges, traffic.exchanges = tuple(traffic.exchanges), []
        if "html" in page:
            self._view = View(page["html"], page["slides"])
        return Snapshot(page["url"], page["base"], self._view, traffic.status, exchanges)


class Browser(Protocol):
    def tab(self, traffic: Traffic) -> Tab: ...
    async def close(self) -> None: ...
