"""Labels result pages, and reports Raghavan and Garcia-Molina's submission efficiency.

An item's `result_page` field holds the reply to a search, and is replaced by the page's label.
hwcrawl's spiders go by that label: a rejected page is no answer to its query, and a failed one is
not stored either, so that it is asked for again.

Strict efficiency is the share of submissions that found a match. Lenient efficiency is the share
that the site accepted, with or without matches.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from enum import StrEnum
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.http import Response

from hwcrawl.items import IS_SUBMISSION, READING, RESULT_PAGE, page_in
from hwcrawl.query import Acceptance, Total
from hwcrawl.results import Layout, Reading, Sample, learn_messages, wall
from hwcrawl.site import host_of


class Label(StrEnum):
    WITH_MATCHES = "with_matches"
    WITHOUT_MATCHES = "without_matches"
    REJECTED = "rejected"
    FAILED = "failed"
    """A server error or a block, which says nothing of the query."""

    @property
    def acceptance(self) -> Acceptance:
        is_accepted = self in (Label.WITH_MATCHES, Label.WITHOUT_MATCHES)
        return Acceptance.ACCEPTED if is_accepted else Acceptance(self.value)


class AcceptancePipeline:
    crawler: Crawler

    def __init__(self) -> None:
        self._submitted: list[int] = []
        self._labels: dict[int, Label] = {}
        self._layouts: dict[str | None, Layout] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls()
        pipeline.crawler = crawler
        return pipeline

    def process_item(self, item: Any) -> Any:
        response = page_in(item, RESULT_PAGE)
        if response is None:
            return item
        fields = ItemAdapter(item)
        reading = fields.get(READING) or self._read(response, fields.get("matches"))
        label = self.label(response, reading)
        fields[RESULT_PAGE] = label.value
        if READING in fields and reading.acceptance is not label.acceptance:
            fields[READING] = replace(reading, acceptance=label.acceptance)
        page = hash((response.url, response.status, response.body))
        is_submission = fields.get(IS_SUBMISSION, True)
        if is_submission:
            self._submitted.append(page)
        # A site's first pages come again once its layout is learned, and are then read better.
        if is_submission or page in self._labels:
            self._labels[page] = label
        return item

    @property
    def submissions(self) -> Counter[Label]:
        return Counter(self._labels[page] for page in self._submitted)

    def label(self, response: Response, reading: Reading) -> Label:
        """The label that a page's reading calls for. Override it to correct a site's odd pages."""
        if reading.acceptance is not Acceptance.ACCEPTED:
            return Label(reading.acceptance)
        counts_matches = reading.total is not None and reading.total.number > 0
        has_unread_matches = reading.overflow or not reading.fits
        if reading.rows or counts_matches or has_unread_matches:
            return Label.WITH_MATCHES
        return Label.WITHOUT_MATCHES

    def _read(self, response: Response, matches: int | None) -> Reading:
        """Read a page for a spider that gives no reading, but perhaps its count of records."""
        host = host_of(response.url)
        if matches:
            # What a page of matches says, such as the form's help text, is no error message.
            if host not in self._layouts:
                self._layouts[host] = learn_messages([Sample(response)])
            return Reading(total=Total(matches))
        if wall(response):
            return Reading(acceptance=Acceptance.FAILED)
        reading = self._layouts.get(host, Layout()).read(response)
        # Sites are likelier to mention that nothing matched, so a silent page may hold records.
        may_hold_records = matches is None and reading.total is None
        return replace(reading, fits=not may_hold_records)

    def close_spider(self) -> None:
        """Each of hwcrawl's spiders reports, even with no submission; others only with one."""
        counts = self.submissions
        total = counts.total()
        if not (total or hasattr(self.crawler.spider, "job_name")):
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
            self.crawler.stats.set_value(f"hwcrawl/{name}", figure)
