"""Labels result pages, and reports Raghavan and Garcia-Molina's submission efficiency.

Strict efficiency is the share of submissions that found a match. Lenient efficiency is the share
that the site accepted, with or without matches.

In any project, an item's `result_page` field may hold the response to a search. It is replaced by
the page's label. A `matches` field, the number of records that the spider read there, helps.
"""

from __future__ import annotations

from collections import Counter
from enum import StrEnum
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response

from hwcrawl.items import ResultPage, page_in
from hwcrawl.query import Acceptance
from hwcrawl.results import Layout, Reading, Sample, learn_messages, wall
from hwcrawl.site import host_of

FIELD = "result_page"


class Label(StrEnum):
    WITH_MATCHES = "with_matches"
    WITHOUT_MATCHES = "without_matches"
    REJECTED = "rejected"
    FAILED = "failed"
    """A server error or a block, which says nothing of the query."""


def label_of(reading: Reading) -> Label:
    if reading.acceptance is not Acceptance.ACCEPTED:
        return Label(reading.acceptance)
    counted = reading.total and reading.total.number
    has_matches = reading.rows or counted or reading.overflow or not reading.fits
    return Label.WITH_MATCHES if has_matches else Label.WITHOUT_MATCHES


class AcceptancePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._counts: Counter[Label] = Counter()
        self._layouts: dict[str | None, Layout] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, ResultPage):
            label = label_of(item.reading)
            self._counts[label] += 1
            raise DropItem(f"counted as {label}", log_level="DEBUG")
        if response := page_in(item, FIELD):
            fields = ItemAdapter(item)
            label = self._label(response, fields.get("matches"))
            self._counts[label] += 1
            fields[FIELD] = label.value
        return item

    def _label(self, response: Response, matches: int | None) -> Label:
        host = host_of(response.url)
        if matches:
            # What a page of matches says, such as the form's help text, is no error message.
            if host not in self._layouts:
                self._layouts[host] = learn_messages([Sample(response)])
            return Label.WITH_MATCHES
        if wall(response):
            return Label.FAILED
        reading = self._layouts.get(host, Layout()).read(response)
        if reading.acceptance is Acceptance.ACCEPTED and not (reading.total or reading.overflow):
            # The page does not say. Sites are likelier to mention that nothing matched.
            return Label.WITH_MATCHES if matches is None else Label.WITHOUT_MATCHES
        return label_of(reading)

    def close_spider(self) -> None:
        """Each of hwcrawl's spiders reports, even with no submission; others only with one."""
        counts, total = self._counts, self._counts.total()
        if not (total or hasattr(self._crawler.spider, "job")):
            return
        strict = counts[Label.WITH_MATCHES]
        lenient = strict + counts[Label.WITHOUT_MATCHES]
        figures = {
            "submissions": total,
            **{f"submissions/{label}": counts[label] for label in Label},
            "submission_efficiency/strict": strict / total if total else None,
            "submission_efficiency/lenient": lenient / total if total else None,
        }
        for name, figure in figures.items():
            self._crawler.stats.set_value(f"hwcrawl/{name}", figure)
