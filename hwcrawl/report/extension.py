"""The Scrapy extension that turns the sites' signals into progress, summaries and reports."""

from __future__ import annotations

import json
import logging
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from time import monotonic
from typing import Protocol, Self

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.log import get_scrapy_root_handler

from hwcrawl import signals
from hwcrawl.drafts import replacing
from hwcrawl.outcome import Progress, Status, Summary
from hwcrawl.report import page, words
from hwcrawl.report.contents import SiteReport
from hwcrawl.report.tracker import Tracker, progress_line

logger = logging.getLogger(__name__)


class Display(Protocol):
    interval: float

    def show(self, running: Sequence[Tracker], ended: int) -> None: ...
    def say(self, line: str) -> None: ...
    def close(self) -> None: ...


class PlainDisplay:
    """A line now and then, for a pipe or a log."""

    def __init__(self, interval: float) -> None:
        self.interval = interval

    def show(self, running: Sequence[Tracker], ended: int) -> None:
        if running:
            self.say(progress_line(running, ended))

    def say(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)
        handler = get_scrapy_root_handler()
        if isinstance(handler, logging.FileHandler):
            # Whatever LOG_LEVEL says: under scrapyd the log file is all that a user sees.
            handler.handle(logging.LogRecord("hwcrawl", logging.INFO, "", 0, line, None, None))

    def close(self) -> None:
        pass


class Reporter:
    """Stays silent in a crawl that sends none of hwcrawl's signals."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._running: dict[str, Tracker] = {}
        self._ended: list[page.Entry] = []
        self._display: Display | None = None
        self._has_estimate = False
        self._timer = create_looping_call(self._show)
        crawler.signals.connect(self._site_progressed, signals.site_progressed)
        crawler.signals.connect(self._site_ended, signals.site_ended)
        crawler.signals.connect(self._close, scrapy_signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _site_progressed(self, progress: Progress) -> None:
        if tracker := self._running.get(progress.url):
            tracker.update(progress, monotonic())
        else:
            tracker = self._running[progress.url] = Tracker(progress, monotonic())
        if not self._timer.running:
            self._timer.start(self._open().interval, now=True)
        elif not self._has_estimate and tracker.seconds_left() is not None:
            self._has_estimate = True
            self._show()

    def _site_ended(self, summary: Summary, account: SiteReport | None = None) -> None:
        tracker = self._running.pop(summary.url, None)
        curve = [*tracker.curve, (summary.requests, summary.items)] if tracker else []
        self._ended.append(page.Entry(summary, account or SiteReport(), curve))
        self._count(summary)
        for line in words.summary_lines(summary):
            self._open().say(line)

    def _open(self) -> Display:
        if self._display is None:
            if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
                from hwcrawl.report.live import LiveDisplay

                self._display = LiveDisplay()
            else:
                interval = self._crawler.settings.getfloat("HWCRAWL_PROGRESS_INTERVAL")
                self._display = PlainDisplay(interval)
        return self._display

    def _show(self) -> None:
        self._open().show(list(self._running.values()), len(self._ended))

    def _count(self, summary: Summary) -> None:
        """Add up the figures. The status, its reason and the coverage are the worst site's."""
        stats = self._crawler.stats
        stats.inc_value(f"hwcrawl/sites/{summary.status}")
        stats.inc_value("hwcrawl/items", summary.items)
        stats.inc_value("hwcrawl/requests", summary.requests)
        stats.inc_value("hwcrawl/missing", len(summary.missing))
        order = list(Status)
        if order.index(summary.status) >= order.index(stats.get_value("hwcrawl/status", order[0])):
            stats.set_value("hwcrawl/status", summary.status.value)
            stats.set_value("hwcrawl/reason", summary.reason)
            stats.set_value("hwcrawl/coverage", summary.coverage)

    def _close(self) -> None:
        if self._display is None:
            return
        if self._timer.running:
            self._timer.stop()
        try:
            if len(self._ended) > 1:
                self._display.say(words.totals_line([entry.summary for entry in self._ended]))
            folder: Path | None = getattr(self._crawler.spider, "report_folder", None)
            if folder and self._ended:
                write_reports(folder, self._ended)
                self._display.say(words.inert(f"Report: {folder / 'report.html'}"))
        except OSError as error:
            logger.error("The report could not be written: %s", error)
        finally:
            self._display.close()


def write_reports(folder: Path, entries: Sequence[page.Entry]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    sites = [asdict(entry.summary) for entry in entries]
    for site in sites:
        if site["reused_from"] is None:
            del site["reused_from"]
    summary = json.dumps({"sites": sites}, indent=2) + "\n"
    for name, text in ("summary.json", summary), ("report.html", page.render(entries)):
        with replacing(folder / name) as file:
            file.write(text.encode())
