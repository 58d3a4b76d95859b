"""The Scrapy extension that turns the sites' signals into progress, summaries and reports."""

from __future__ import annotations

import json
import logging
import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from time import monotonic
from typing import Protocol, Self

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.log import get_scrapy_root_handler

from hwcrawl import signals
from hwcrawl.deliveries import Deliveries
from hwcrawl.drafts import replacing
from hwcrawl.outcome import Progress, Status, Summary
from hwcrawl.report import page, words
from hwcrawl.report.tracker import Tracker, progress_line

logger = logging.getLogger(__name__)

_FIGURES = tuple(f"hwcrawl/{name}" for name in ("sites/", "items", "requests", "missing", "status"))
_FEED_FAILED = (
    "A feed could not be written, and the log says why. The records are in the state folder, "
    "so once that is mended, the same command writes them."
)


class Display(Protocol):
    interval: float

    def show(self, running: Sequence[Tracker], ended: int) -> None: ...
    def say(self, line: str) -> None: ...
    def close(self) -> None: ...


class PlainDisplay:
    """A line now and then, for a pipe or a log."""

    def __init__(self, interval: float, mark: str) -> None:
        """`mark` starts each line of progress, so that a reader can tell them from the rest."""
        self.interval = interval
        self._mark = mark

    def show(self, running: Sequence[Tracker], ended: int) -> None:
        if running:
            self.say(self._mark + progress_line(running, ended))

    def say(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)
        handler = get_scrapy_root_handler()
        if isinstance(handler, logging.FileHandler):
            # Whatever LOG_LEVEL says: under scrapyd the log file is all that a user sees.
            handler.handle(logging.LogRecord("hwcrawl", logging.INFO, "", 0, line, None, None))

    def close(self) -> None:
        pass


class Reporter:
    """Stays silent in a crawl that sends none of hwcrawl's signals.

    A lone site's summary waits for the feeds to close, so that it can tell what became of them.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._deliveries = Deliveries(crawler)
        self._running: dict[str, Tracker] = {}
        self._curves: dict[str, list[tuple[int, int]]] = {}
        self._announced: set[str] = set()
        self._notes: defaultdict[str | None, list[str]] = defaultdict(list)
        self._failed_feeds: set[str | None] = set()
        self._display: Display | None = None
        self._has_estimate = False
        self._timer = create_looping_call(self._show)
        arguments = getattr(crawler.spider, "arguments", None)
        self._has_one_site = arguments is not None and not arguments.urls
        connect = crawler.signals.connect
        connect(self._site_progressed, signals.site_progressed)
        connect(self._site_ended, signals.site_ended)
        connect(self._feed_noted, signals.feed_noted)
        connect(self._feed_failed, signals.feed_failed)
        connect(self._recount, scrapy_signals.spider_closed)
        connect(self._close, scrapy_signals.engine_stopped)
        if not self._has_one_site:
            connect(self._item_scraped, scrapy_signals.item_scraped)

    def entries(self) -> list[page.ReportEntry]:
        """Each site that has ended, with what the pipelines and the feeds have done since."""
        return [
            page.ReportEntry(self._amended(summary), report, self._curves[summary.url])
            for summary, report, _ in self._deliveries.ended()
        ]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _site_progressed(self, progress: Progress) -> None:
        tracker = self._running.get(progress.url)
        is_new_source = progress.source != (tracker.progress.source if tracker else "")
        if is_new_source and self._has_one_site:
            self._open().say(words.inert(f"Using {progress.source}."))
        if tracker:
            tracker.update(progress, monotonic())
        else:
            tracker = self._running[progress.url] = Tracker(progress, monotonic())
        if not self._timer.running:
            self._timer.start(self._open().interval, now=True)
        elif not self._has_estimate and tracker.seconds_left() is not None:
            self._has_estimate = True
            self._show()

    def _site_ended(self, summary: Summary) -> None:
        tracker = self._running.pop(summary.url, None)
        end = summary.requests, summary.items
        self._curves[summary.url] = [*tracker.curve, end] if tracker else []
        self._count(summary)
        self._announce_settled()

    def _item_scraped(self, item: object) -> None:
        self._deliveries.item_scraped(item)
        self._announce_settled()

    def _feed_noted(self, note: str, source: str | None) -> None:
        if note not in self._notes[source]:
            self._notes[source].append(note)
            if not self._has_one_site:
                self._open().say(words.inert(note))

    def _feed_failed(self, source: str | None) -> None:
        self._failed_feeds.add(source)

    def _amended(self, summary: Summary) -> Summary:
        if self._failed_feeds & {summary.url, None}:
            return replace(summary, status=Status.FAILED, reason=_FEED_FAILED, coverage=None)
        shared_notes = self._notes[None] if self._has_one_site else []
        reason = " ".join([summary.reason, *self._notes[summary.url], *shared_notes])
        return replace(summary, reason=reason)

    def _announce_settled(self) -> None:
        if not self._has_one_site:
            for delivery in self._deliveries.take_settled():
                self._announce(delivery.summary)

    def _announce(self, summary: Summary) -> None:
        if summary.url not in self._announced:
            self._announced.add(summary.url)
            for line in words.summary_lines(summary):
                self._open().say(line)

    def _open(self) -> Display:
        if self._display is None:
            if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
                from hwcrawl.report.live import LiveDisplay

                self._display = LiveDisplay()
            else:
                settings = self._crawler.settings
                interval = settings.getfloat("HWCRAWL_PROGRESS_INTERVAL")
                self._display = PlainDisplay(interval, settings.get("HWCRAWL_PROGRESS_MARK", ""))
        return self._display

    def _show(self) -> None:
        self._open().show(list(self._running.values()), len(self._curves))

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

    def _recount(self) -> None:
        """Sites were counted as they ended, before the pipelines and the feeds had their say."""
        if self._curves:
            stats = self._crawler.stats
            kept = stats.get_stats().items()
            stats.set_stats({name: value for name, value in kept if not name.startswith(_FIGURES)})
            for entry in self.entries():
                self._count(entry.summary)

    def _close(self) -> None:
        if self._timer.running:
            self._timer.stop()
        entries = self.entries()
        if not (entries or self._display):
            return
        self._recount()
        display = self._open()
        try:
            for entry in entries:
                self._announce(entry.summary)
            if len(entries) > 1:
                display.say(words.totals_line([entry.summary for entry in entries]))
            folder: Path | None = getattr(self._crawler.spider, "report_folder", None)
            if folder and entries:
                write_reports(folder, entries)
                display.say(words.inert(f"Report: {folder / 'report.html'}"))
        except OSError as error:
            logger.error("The report could not be written: %s", error)
        finally:
            display.close()


def write_reports(folder: Path, entries: Sequence[page.ReportEntry]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    sites = [asdict(entry.summary) for entry in entries]
    for site in sites:
        del site["conditions"]  # They are sentences, for the report's reader.
    for site in sites:
        if site["reused_from"] is None:
            del site["reused_from"]
    summary = json.dumps({"sites": sites}, indent=2) + "\n"
    for name, text in ("summary.json", summary), ("report.html", page.render(entries)):
        with replacing(folder / name) as file:
            file.write(text.encode())
