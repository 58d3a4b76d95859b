"""Runs the feed extension as a crawl would, without the crawl."""

import asyncio
import csv
from pathlib import Path
from unittest import mock

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.statscollectors import MemoryStatsCollector

from hwcrawl import signals
from hwcrawl.feeds import SETTINGS
from hwcrawl.feeds.extension import Feeds, has_failed
from hwcrawl.outcome import Summary

SOURCE = "https://example.org/search"


def record(number, **cells):
    ours = {"_id": f"r{number}", "_fetched_at": "2024-05-01T10:00:00Z", "_source": SOURCE}
    return {**ours, **cells}


def open_feeds(path, mode="overwrite", **options):
    crawler = Crawler(Spider, {**SETTINGS, "FEEDS": {str(path): {"mode": mode, **options}}})
    crawler.stats = MemoryStatsCollector(crawler)
    crawler.spider = Spider("harvest")
    crawler.stop_async = mock.AsyncMock()
    return Feeds(crawler)


def export(path, items, mode="overwrite", status=None, notes=None, report=None, **options):
    """Whether every feed was stored. With `status`, the site's run ends so. `notes` is filled."""
    feeds = open_feeds(path, mode, **options)
    spider, bus = feeds.crawler.spider, feeds.crawler.signals
    notes = [] if notes is None else notes

    def noted(note):
        notes.append(note)

    async def crawl():
        bus.connect(noted, signals.feed_noted)
        feeds.open_spider(spider)
        for item in items:
            await feeds.item_scraped(item, spider)
        if status:
            summary = Summary(SOURCE, status, "Because.", len(items), 1)
            bus.send_catch_log(signals.site_ended, summary=summary, account=report)
        await feeds.close_spider(spider)

    asyncio.run(crawl())
    return not has_failed(feeds.crawler)


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
