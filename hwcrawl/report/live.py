"""The live display for a terminal. Importing this module loads rich."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from logging import FileHandler, StreamHandler

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text
from scrapy.utils.log import get_scrapy_root_handler

from hwcrawl.report.tracker import Tracker, progress_line
from hwcrawl.report.words import inert

_SITES_SHOWN = 5


class LiveDisplay:
    """Redraws the running sites at the foot of the terminal. Other output scrolls above it."""

    interval = 0.25

    def __init__(self) -> None:
        self._live = Live(
            console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
        )
        self._live.start()
        _follow_stderr()

    def show(self, running: Sequence[Tracker], ended: int) -> None:
        parts = [part for site in running[:_SITES_SHOWN] for part in _draw(site)]
        if len(running) > 1:
            parts.append(Text(progress_line(running, ended)))
        self._live.update(Group(*parts), refresh=True)

    def say(self, line: str) -> None:
        self._live.console.print(Text(line), soft_wrap=True)

    def close(self) -> None:
        self._live.stop()
        _follow_stderr()


def _draw(site: Tracker) -> list[RenderableType]:
    progress = site.progress
    phase, url = inert(progress.phase), inert(progress.url)
    return [
        Text.assemble((phase, "bold"), "  ", (url, "cyan"), no_wrap=True, overflow="ellipsis"),
        ProgressBar(total=progress.expected_items or None, completed=progress.items, width=30),
        Text(f"  {site.items()}\n{site.requests()}, {site.pace()}"),
    ]


def _follow_stderr() -> None:
    """Point the log at `sys.stderr`, which rich replaces while the display is up."""
    handler = get_scrapy_root_handler()
    if isinstance(handler, StreamHandler) and not isinstance(handler, FileHandler):
        handler.setStream(sys.stderr)
