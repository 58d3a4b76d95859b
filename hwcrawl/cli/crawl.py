"""One crawl from start to exit status. As the COMMANDS_MODULE, this also serves `scrapy crawl`."""

from __future__ import annotations

import argparse
import asyncio
import gc
import logging
import os
import sys
from collections.abc import Mapping
from typing import Any, ClassVar

from scrapy import signals
from scrapy.commands import crawl as stock
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.extensions.feedexport import FeedSlot
from scrapy.settings import Settings, iter_default_settings

from hwcrawl.arguments import gather
from hwcrawl.cli.exits import Exit, exit_for
from hwcrawl.feeds import SETTINGS
from hwcrawl.feeds.extension import has_failed
from hwcrawl.feeds.storage import LocalStorage
from hwcrawl.outcome import Status, UsageError

logger = logging.getLogger(__name__)


def create_crawler(process: CrawlerProcessBase, spider: str) -> Crawler:
    if spider not in (spiders := sorted(process.spider_loader.list())):
        raise UsageError(f"There is no spider {spider!r}. Use one of: {', '.join(spiders)}")
    _check_settings(process.settings)
    return process.create_crawler(spider)


def crawl(process: CrawlerProcessBase, crawler: Crawler, arguments: Mapping[str, object]) -> Exit:
    """Raises what kept the crawl from starting, such as a UsageError."""
    saved = _SavedFeeds()
    crawler.signals.connect(saved.feed_closed, signals.feed_slot_closed)
    _collect_less()
    # Our arrays are small, and NumPy would start a thread on every core that spins as it waits.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    task = process.crawl(crawler, **arguments)
    process.start()
    if isinstance(task, asyncio.Task):
        if not task.done() or task.cancelled():
            return Exit.INTERRUPTED
        task.result()
    if process.bootstrap_failed or has_failed(crawler):
        return Exit.FAILED
    for path in saved.paths:
        print(f"Saved to {path}", file=sys.stderr)
    if crawler.stats.get_value("finish_reason_error"):
        return Exit.FAILED
    return exit_for([s for s in Status if crawler.stats.get_value(f"hwcrawl/sites/{s}")])


def _collect_less() -> None:
    """Spare the cycle collector the loaded modules, and the items that die within one page."""
    gc.freeze()
    gc.set_threshold(10_000)


def _check_settings(settings: Settings) -> None:
    """Scrapy reads a setting only when it needs it, and then does not say which one was wrong."""
    for name, default in iter_default_settings():
        if isinstance(default, int | float) and isinstance(settings[name], str):
            is_switch = isinstance(default, bool)
            try:
                (settings.getbool if is_switch else settings.getfloat)(name)
            except ValueError:
                wanted = "0 or 1" if is_switch else "a number"
                raise UsageError(f"Wrong {name} {settings[name]!r}: use {wanted}") from None


class _SavedFeeds:
    def __init__(self) -> None:
        self.paths: list[str] = []

    def feed_closed(self, slot: FeedSlot) -> None:
        if slot.itemcount and isinstance(slot.storage, LocalStorage):
            self.paths.append(slot.storage.path)


class Command(stock.Command):
    # Scrapy checks the formats of -O and -o before it loads any add-on.
    default_settings: ClassVar[dict[str, Any]] = {"FEED_EXPORTERS": SETTINGS["FEED_EXPORTERS"]}

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        # Scrapy keeps only the last value of an argument that is repeated.
        self._pairs = [(pair.partition("=")[0], pair.partition("=")[2]) for pair in opts.spargs]
        super().process_options(args, opts)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            return super().run(args, opts)
        assert self.crawler_process
        try:
            crawler = create_crawler(self.crawler_process, args[0])
            self.exitcode = crawl(self.crawler_process, crawler, gather(self._pairs))
        except UsageError as error:
            print(f"hwcrawl: {error}", file=sys.stderr)
            if self.crawler_process.settings["LOG_FILE"]:  # It is all that a scrapyd user sees.
                logger.error("%s", error)
            self.exitcode = Exit.USAGE
