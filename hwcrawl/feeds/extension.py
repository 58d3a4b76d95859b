"""Scrapy's feed extension, made to check its feeds first and to offer a feed for each site."""

from __future__ import annotations

import logging
import re
from hashlib import sha256
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions import feedexport
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, StdoutFeedStorage
from scrapy.utils.defer import deferred_from_coro

from hwcrawl.arguments import SPIDERS
from hwcrawl.feeds import blocks
from hwcrawl.feeds.storage import LocalStorage
from hwcrawl.outcome import Status, UsageError

logger = logging.getLogger(__name__)

PER_SITE = "%(source)s"
FAILURES = "feedexport/failed_count/"


def source_name(url: str) -> str:
    """A safe file name that is the same in every run, and differs between addresses."""
    parts = urlsplit(url)
    words = re.findall(r"[a-z0-9]+", f"{parts.netloc.rpartition('@')[2]} {parts.path}".lower())
    return f"{'-'.join(words)[:80] or 'site'}-{sha256(url.encode()).hexdigest()[:8]}"


def has_failed(crawler: Crawler) -> bool:
    """Whether any feed of a finished crawl was not stored."""
    return any(name.startswith(FAILURES) for name in crawler.stats.get_stats())


class _Group(FeedExporter):
    """The feeds of one site, or with no `source` those that all sites share."""

    def __init__(self, crawler: Crawler, source: str | None) -> None:
        super().__init__(crawler)
        self.all_feeds = self.feeds
        self.feeds = {
            u: o for u, o in self.feeds.items() if (PER_SITE in u) == (source is not None)
        }
        self._source = source_name(source or "")
        self._broken = False

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        if self._broken:
            return
        try:
            await super().item_scraped(item, spider)
        except OSError as error:
            self._fail(error)
            self._broken = True
            deferred_from_coro(self.crawler.stop_async())

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        if self._broken:
            return
        if not slot.itemcount and _may_hold_data(slot):
            slot.store_empty = False
            if slot.batch_id == 1:
                logger.warning("No items, so %s was left as it was.", slot.uri)
        elif not slot.itemcount and isinstance(slot.storage, LocalStorage):
            # An empty file says that there is nothing, which only a finished run can say.
            status = Status(self.crawler.stats.get_value("hwcrawl/status", Status.COMPLETE))
            slot.store_empty &= status.is_finished
        try:
            await super()._close_slot(slot, spider)
        except Exception as error:  # Scrapy would let it pass unseen.
            self._fail(error)

    def _get_uri_params(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {**super()._get_uri_params(*args, **kwargs), "source": self._source}

    def _fail(self, error: Exception) -> None:
        logger.error("A feed could not be written: %s", error)
        self.crawler.stats.inc_value(f"{FAILURES}export")


class _BlockGroup(_Group):
    """A second file beside each local CSV feed, for the rows that its items nest."""

    def __init__(self, crawler: Crawler, source: str | None) -> None:
        super().__init__(crawler, source)
        feeds, self.feeds = self.feeds, {}
        for uri, options in feeds.items():
            if options["format"] == "csv" and (beside := blocks.file_beside(uri)):
                self.feeds[beside] = options | {"fields": None}
                self.filters[beside] = self._load_filter({})
                self.processors[beside] = None


class Feeds(_Group):
    def __init__(self, crawler: Crawler) -> None:
        try:
            super().__init__(crawler, None)
        except NotConfigured:
            if crawler.settings.getdict("FEEDS"):
                raise UsageError("a feed's format or storage is not available") from None
            raise
        except ValueError as error:
            raise UsageError(error) from None
        self._groups: dict[tuple[type[_Group], str | None], _Group] = {}
        feedexport.logger.addFilter(_without_traceback)
        feedexport.logger.addFilter(_without_password)
        if crawler.spider:
            for template, options in self.all_feeds.items():
                self._check(template, options, crawler.spider)

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        await super().item_scraped(item, spider)
        sources: list[str | None] = [None]
        if len(self.feeds) < len(self.all_feeds):
            sources.append(ItemAdapter(item).get("_source", ""))
            await self._group(_Group, sources[-1], spider).item_scraped(item, spider)
        for row in blocks.rows_of(item):
            for source in sources:
                await self._group(_BlockGroup, source, spider).item_scraped(row, spider)

    def _group(self, kind: type[_Group], source: str | None, spider: Spider) -> _Group:
        if (kind, source) not in self._groups:
            self._groups[kind, source] = kind(self.crawler, source)
            self._groups[kind, source].open_spider(spider)
        return self._groups[kind, source]

    async def close_spider(self, spider: Spider) -> None:
        for group in self._groups.values():
            await group.close_spider(spider)
        await super().close_spider(spider)

    def _check(self, template: str, options: dict[str, Any], spider: Spider) -> None:
        needs = getattr(self.exporters[options["format"]], "needs", None)
        if needs and not find_spec(needs[0]):
            raise UsageError(
                f"{template} needs {needs[0]}: run `pip install {needs[0]}`, "
                f"or install hwcrawl with its `{needs[1]}` extra"
            )
        try:
            params = self._get_uri_params(spider, options["uri_params"])
            uri = feedexport.apply_uri_params(template, params)
        except KeyError as name:
            raise UsageError(
                f"{template} has the unknown placeholder {name}; try source, name or time"
            ) from None
        if isinstance(storage := self._get_storage(uri, options), LocalStorage):
            storage.check(["_source"] if spider.name in SPIDERS and not options["fields"] else [])
        elif _would_spoil(template, options) and not isinstance(storage, StdoutFeedStorage):
            raise UsageError(f"cannot append to a remote {options['format']} file. Give it with -O")


def _would_spoil(template: str, options: dict[str, Any]) -> bool:
    """A remote storage appends by putting a second file's bytes after the first one's."""
    is_lines = options["format"] in ("jsonl", "jsonlines", "jl")
    return options["mode"] == "append" and not is_lines and "time)s" not in template


def _may_hold_data(slot: FeedSlot) -> bool:
    if isinstance(slot.storage, LocalStorage):
        return slot.storage.has_data
    return not isinstance(slot.storage, StdoutFeedStorage)


def _without_password(record: logging.LogRecord) -> bool:
    """Scrapy logs a remote feed's whole address."""
    record.msg, record.args = re.sub(r"(://[^/:@\s]*):\S*@", r"\1@", record.getMessage()), None
    return True


def _without_traceback(record: logging.LogRecord) -> bool:
    """A full disk or a file that cannot be appended to takes one line to explain."""
    if record.exc_info and isinstance(error := record.exc_info[1], OSError | UsageError):
        record.msg, record.args = "%s: %s", (record.getMessage(), error)
        record.exc_info = None
    return True
