"""Scrapy's feed extension, made to check its feeds first and to offer a feed for each site."""

from __future__ import annotations

import logging
import re
from functools import partial
from hashlib import sha256
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions import feedexport
from scrapy.extensions.feedexport import (
    BlockingFeedStorage,
    FeedExporter,
    FeedSlot,
    StdoutFeedStorage,
)
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import Deferred

from hwcrawl import signals
from hwcrawl.arguments import SPIDERS
from hwcrawl.deliveries import Deliveries
from hwcrawl.drafts import partial_names
from hwcrawl.feeds import blocks
from hwcrawl.feeds.columns import TypedExporter
from hwcrawl.feeds.storage import LocalStorage
from hwcrawl.outcome import UsageError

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
    return _failures(crawler) > 0


def _failures(crawler: Crawler) -> int:
    stats = crawler.stats.get_stats()
    return sum(count for name, count in stats.items() if name.startswith(FAILURES))


class _FeedGroup(FeedExporter):
    """The feeds of one site, or with no `source` those that all sites share."""

    def __init__(self, crawler: Crawler, deliveries: Deliveries, source: str | None) -> None:
        super().__init__(crawler)
        self.all_feeds = self.feeds
        self.feeds = {
            template: options
            for template, options in self.all_feeds.items()
            if (PER_SITE in template) == (source is not None)
        }
        self._deliveries = deliveries
        self._source = source
        self._is_broken = False
        self._lacks_items = False
        run_details = {"sites": partial(deliveries.ended, source), "note": self._note}
        for options in self.feeds.values():
            exporter = self.exporters[options["format"]]
            if isinstance(exporter, type) and issubclass(exporter, TypedExporter):
                options["item_export_kwargs"] = options["item_export_kwargs"] | run_details

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        if self._is_broken:
            return
        try:
            await super().item_scraped(item, spider)
        except Exception as error:  # Scrapy would go on as if the feed were whole.
            self._fail(error)
            self._lacks_items = True
            self.crawler.signals.send_catch_log(signals.feed_failed, source=self._source)
            if isinstance(error, OSError):  # The file may end in half an item.
                self._is_broken = True
                deferred_from_coro(self.crawler.stop_async())

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        if self._is_broken:
            return
        is_finished = self._deliveries.is_finished(self._source) and not self._lacks_items
        if slot.itemcount:
            if not is_finished and _would_lose_rows(slot.storage, slot):
                self._redirect(slot)
        elif _may_hold_data(slot):
            slot.store_empty = False
            if slot.batch_id == 1:
                logger.warning("No items, so %s was left as it was.", slot.uri)
        elif isinstance(slot.storage, LocalStorage):
            # An empty file says that there is nothing, which only a finished run can say.
            slot.store_empty &= is_finished
        earlier_failures = _failures(self.crawler)
        try:
            await super()._close_slot(slot, spider)
        except Exception as error:  # Scrapy would let it pass unseen.
            self._fail(error)
        if _failures(self.crawler) > earlier_failures:
            self.crawler.signals.send_catch_log(signals.feed_failed, source=self._source)

    def _redirect(self, slot: FeedSlot) -> None:
        """Store an unfinished run's rows beside the feed's file."""
        kept = slot.uri
        for uri in partial_names(kept):
            slot.uri, slot.storage = uri, self._get_storage(uri, slot.feed_options)
            is_remote = not isinstance(slot.storage, LocalStorage)
            if is_remote or not _would_lose_rows(slot.storage, slot):
                break
        self._note(
            f"The run did not finish, so {kept} was left as it was, "
            f"and this run's rows are in {slot.uri}."
        )

    def _note(self, note: str) -> None:
        note = _hide_passwords(note)
        self.crawler.signals.send_catch_log(signals.feed_noted, note=note, source=self._source)

    def _get_uri_params(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        params = super()._get_uri_params(*args, **kwargs)
        return {**params, "source": source_name(self._source or "")}

    def _fail(self, error: Exception) -> None:
        trace = None if isinstance(error, OSError | UnicodeError) else error
        logger.error("A feed could not be written: %s", error, exc_info=trace)
        self.crawler.stats.inc_value(f"{FAILURES}export")


class _BlockGroup(_FeedGroup):
    """A second file beside each local CSV feed, for the rows that its items nest."""

    def __init__(self, crawler: Crawler, deliveries: Deliveries, source: str | None) -> None:
        super().__init__(crawler, deliveries, source)
        feeds, self.feeds = self.feeds, {}
        for uri, options in feeds.items():
            if options["format"] == "csv" and (beside := blocks.file_beside(uri)):
                self.feeds[beside] = options | {"fields": None}
                self.filters[beside] = self._load_filter({})
                self.processors[beside] = None


class Feeds(_FeedGroup):
    """The shared feeds, and the groups for each site, which are closed as the sites end."""

    def __init__(self, crawler: Crawler) -> None:
        try:
            super().__init__(crawler, Deliveries(crawler), None)
        except NotConfigured:
            if crawler.settings.getdict("FEEDS"):
                raise UsageError("a feed's format or storage is not available") from None
            raise
        except ValueError as error:
            raise UsageError(error) from None
        self._has_site_feeds = len(self.feeds) < len(self.all_feeds)
        self._groups: dict[tuple[type[_FeedGroup], str | None], _FeedGroup] = {}
        self._closing: list[Deferred[None]] = []
        feedexport.logger.addFilter(_without_traceback)
        feedexport.logger.addFilter(_without_password)
        if self._has_site_feeds:
            crawler.signals.connect(self._site_ended, signals.site_ended)
        if crawler.spider:
            for template, options in self.all_feeds.items():
                self._check(template, options, crawler.spider)

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        await super().item_scraped(item, spider)
        sources: list[str | None] = [None]
        if self._has_site_feeds:
            sources.append(ItemAdapter(item).get("_source", ""))
            await self._group(_FeedGroup, sources[-1], spider).item_scraped(item, spider)
        for row in blocks.rows_of(item):
            for source in sources:
                await self._group(_BlockGroup, source, spider).item_scraped(row, spider)
        if self._has_site_feeds:
            self._deliveries.item_scraped(item)
            self._close_settled(spider)

    def _site_ended(self) -> None:
        assert self.crawler.spider
        self._close_settled(self.crawler.spider)

    def _close_settled(self, spider: Spider) -> None:
        """A long list of sites would otherwise run out of open files."""
        for delivery in self._deliveries.take_settled():
            for kind in _FeedGroup, _BlockGroup:
                if group := self._groups.pop((kind, delivery.summary.url), None):
                    self._closing.append(deferred_from_coro(group.close_spider(spider)))

    def _group(self, kind: type[_FeedGroup], source: str | None, spider: Spider) -> _FeedGroup:
        if (kind, source) not in self._groups:
            self._groups[kind, source] = kind(self.crawler, self._deliveries, source)
            self._groups[kind, source].open_spider(spider)
        return self._groups[kind, source]

    async def close_spider(self, spider: Spider) -> None:
        for closing in self._closing:
            await maybe_deferred_to_future(closing)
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


def _would_lose_rows(storage: object, slot: FeedSlot) -> bool:
    if isinstance(storage, LocalStorage):
        return storage.would_lose_rows(slot.itemcount)
    # Scrapy's remote storages cannot tell what a file holds. A name with the time is a new one.
    replaces = slot.feed_options["mode"] == "overwrite" and "time)s" not in slot.uri_template
    return replaces and isinstance(storage, BlockingFeedStorage)


def _may_hold_data(slot: FeedSlot) -> bool:
    if isinstance(slot.storage, LocalStorage):
        return slot.storage.has_data
    return not isinstance(slot.storage, StdoutFeedStorage)


def _hide_passwords(text: str) -> str:
    return re.sub(r"(://[^/:@\s]*):\S*@", r"\1@", text)


def _without_password(record: logging.LogRecord) -> bool:
    """Scrapy logs a remote feed's whole address."""
    record.msg, record.args = _hide_passwords(record.getMessage()), None
    return True


def _without_traceback(record: logging.LogRecord) -> bool:
    """A full disk or a file that cannot be appended to takes one line to explain."""
    if record.exc_info and isinstance(error := record.exc_info[1], OSError | UsageError):
        record.msg, record.args = "%s: %s", (record.getMessage(), error)
        record.exc_info = None
    return True
