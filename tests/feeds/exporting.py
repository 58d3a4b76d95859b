"""Runs the feed extension as a crawl would, without the crawl."""

import asyncio
import csv
from pathlib import Path
from unittest import mock

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.statscollectors import MemoryStatsCollector

from hwcrawl.feeds import SETTINGS
from hwcrawl.feeds.extension import Feeds, has_failed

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


def export(path, items, mode="overwrite", **options):
    """Whether every feed was stored."""
    feeds = open_feeds(path, mode, **options)
    spider = feeds.crawler.spider

    async def crawl():
        feeds.open_spider(spider)
        for item in items:
            await feeds.item_scraped(item, spider)
        await feeds.close_spider(spider)

    asyncio.run(crawl())
    return not has_failed(feeds.crawler)


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
