"""What became of each site's items on their way through the item pipelines.

A run counts the items that it hands to Scrapy, and may end while some are still in a pipeline. A
site is *settled* once each of them was scraped, dropped or lost to an error. Only then is its
summary final, and only then may its feed be closed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from itemadapter import ItemAdapter
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler

from hwcrawl import signals
from hwcrawl.outcome import Missing, Status, Summary
from hwcrawl.report.contents import SiteReport
from hwcrawl.report.words import counted


class Delivery(NamedTuple):
    """A site's ending, with only the items that left the pipelines counted."""

    summary: Summary
    report: SiteReport
    is_finished: bool


class Deliveries:
    """Follows the crawl's signals. Its owner passes on scraped items, once it is done with them."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._ended: dict[str, tuple[Summary, SiteReport]] = {}
        self._unsettled: dict[str, Summary] = {}
        self._scraped: Counter[str | None] = Counter()
        self._dropped: Counter[str | None] = Counter()
        self._lost: Counter[str | None] = Counter()
        self._closing_reason = ""
        crawler.signals.connect(self._spider_closed, scrapy_signals.spider_closed)
        crawler.signals.connect(self._site_ended, signals.site_ended)
        crawler.signals.connect(self._item_dropped, scrapy_signals.item_dropped)
        crawler.signals.connect(self._item_error, scrapy_signals.item_error)

    def item_scraped(self, item: Any) -> None:
        self._scraped[self._source_of(item)] += 1

    def take_settled(self) -> Iterator[Delivery]:
        """The sites that have settled since the last call."""
        for url, summary in list(self._unsettled.items()):
            if self._scraped[url] + self._dropped[url] + self._lost[url] >= summary.items:
                del self._unsettled[url]
                yield self._delivery(url)

    def ended(self, url: str | None = None) -> list[Delivery]:
        """Every site that has ended, or only the one at `url`."""
        urls = self._ended if url is None else self._ended.keys() & {url}
        return [self._delivery(each) for each in urls]

    def is_finished(self, url: str | None = None) -> bool:
        return all(delivery.is_finished for delivery in self.ended(url))

    def _site_ended(self, summary: Summary, account: SiteReport | None = None) -> None:
        self._ended[summary.url] = summary, account or SiteReport()
        # Scrapy tells why it interrupts a run only when it has closed.
        if summary.status is not Status.INTERRUPTED:
            self._unsettled[summary.url] = summary

    def _spider_closed(self, reason: str) -> None:
        self._closing_reason = reason

    def _item_dropped(self, item: Any) -> None:
        self._dropped[self._source_of(item)] += 1

    def _item_error(self, item: Any) -> None:
        self._lost[self._source_of(item)] += 1

    def _source_of(self, item: Any) -> str | None:
        # A pipeline may take `_source` out, so it is not relied on where there is one site.
        source: str | None = self._argument("url")
        if source is None and ItemAdapter.is_item(item):
            source = ItemAdapter(item).get("_source")
        return source

    def _argument(self, name: str) -> Any:
        """None for another project's spider, which has no such arguments."""
        return getattr(getattr(self._crawler.spider, "arguments", None), name, None)

    def _delivery(self, url: str) -> Delivery:
        summary, report = self._ended[url]
        is_finished = has_finished(summary, self._argument("limit")) and not self._lost[url]
        if summary.status is Status.INTERRUPTED and self._closing_reason.startswith("closespider_"):
            # The user set this limit, and Scrapy names the reason after its setting.
            reason = f"Stopped by {self._closing_reason.upper()}. Run the same command to go on."
            summary = replace(summary, status=Status.BUDGET, reason=reason)
        summary = _less_lost(summary, self._lost[url])
        return Delivery(_less_dropped(summary, self._dropped[url]), report, is_finished)


def has_finished(summary: Summary, limit: int | None) -> bool:
    """Whether the run got all that it could or was asked to."""
    reached_limit = limit is not None and summary.items >= limit
    return summary.status.is_finished or (summary.status is Status.BUDGET and reached_limit)


def _less_lost(summary: Summary, lost: int) -> Summary:
    if not lost:
        return summary
    kept = summary.items - lost
    coverage = summary.coverage
    if coverage:
        share = kept / summary.items
        coverage = coverage[0] * share, coverage[1] * share
    reason = (
        f"An item pipeline raised an error for {counted(lost, 'item')}, which no feed got. "
        "The log has the error. Mend it, and the same command delivers them."
    )
    return replace(
        summary,
        status=Status.FAILED,
        reason=reason,
        items=kept,
        coverage=coverage,
        missing=(*summary.missing, Missing("", "an item pipeline raised an error", lost)),
    )


def _less_dropped(summary: Summary, dropped: int) -> Summary:
    """The user meant to drop these, so the status and the coverage still describe the harvest."""
    if not dropped:
        return summary
    note = f"An item pipeline then dropped {counted(dropped, 'item')}."
    return replace(summary, reason=f"{summary.reason} {note}", items=summary.items - dropped)
