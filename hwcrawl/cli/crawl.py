"""One crawl from start to exit status. As the COMMANDS_MODULE, this also serves `scrapy crawl`."""

from __future__ import annotations

import argparse
import asyncio
import gc
import logging
import sys
from collections.abc import Mapping
from typing import Any, ClassVar

from scrapy import signals
from scrapy.commands import crawl as stock
from scrapy.crawler import CrawlerProcessBase
from scrapy.extensions.feedexport import FeedSlot
from scrapy.settings import Settings, iter_default_settings

from hwcrawl.cli.exits import Exit, exit_for
from hwcrawl.feeds import SETTINGS
from hwcrawl.feeds.extension import has_failed
from hwcrawl.feeds.storage import LocalStorage
from hwcrawl.outcome import Status, Summary, UsageError
from hwcrawl.signals import site_ended

logger = logging.getLogger(__name__)


def crawl(process: CrawlerProcessBase, spider: str, arguments: Mapping[str, object]) -> Exit:
    """Raises what kept the crawl from starting, such as a UsageError."""
    if spider not in (spiders := sorted(process.spider_loader.list())):
        raise UsageError(f"There is no spider {spider!r}. Use one of: {', '.join(spiders)}")
    _check_settings(process.settings)
    crawler = process.create_crawler(spider)
    ending = _Ending()
    crawler.signals.connect(ending.site_ended, site_ended)
    crawler.signals.connect(ending.feed_closed, signals.feed_slot_closed)
    _collect_less()
    task = process.crawl(crawler, **arguments)
    process.start()
    if isinstance(task, asyncio.Task):
        if not task.done() or task.cancelled():
            return Exit.INTERRUPTED
        task.result()
    if process.bootstrap_failed or has_failed(crawler):
        return Exit.FAILED
    for line in ending.saved:
        print(line, file=sys.stderr)
    if crawler.stats.get_value("finish_reason_error"):
        return Exit.FAILED
    return exit_for(ending.statuses)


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


class _Ending:
    def __init__(self) -> None:
        self.statuses: set[Status] = set()
        self.saved: list[str] = []

    def site_ended(self, summary: Summary) -> None:
        self.statuses.add(summary.status)

    def feed_closed(self, slot: FeedSlot) -> None:
        if slot.itemcount and isinstance(slot.storage, LocalStorage):
            self.saved.append(f"Saved to {slot.storage.path}")


class Command(stock.Command):
    # Scrapy checks the formats of -O and -o before it loads any add-on.
    default_settings: ClassVar[dict[str, Any]] = {"FEED_EXPORTERS": SETTINGS["FEED_EXPORTERS"]}

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            return super().run(args, opts)
        assert self.crawler_process
        try:
            self.exitcode = crawl(self.crawler_process, args[0], opts.spargs)
        except UsageError as error:
            print(f"hwcrawl: {error}", file=sys.stderr)
            if self.crawler_process.settings["LOG_FILE"]:  # It is all that a scrapyd user sees.
                logger.error("%s", error)
            self.exitcode = Exit.USAGE
