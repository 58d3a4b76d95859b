"""Writes content summaries, `Category-host.txt`, to the report folder.

`qprober` gives a sample for each category that it visited. What `siphon` and `harvest` collect is
summarised whole, under `Root`.
"""

from __future__ import annotations

import logging
import re
from collections import Counter, defaultdict
from typing import Any, Self
from urllib.parse import urlsplit

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from hwcrawl.feeds.extension import source_name
from hwcrawl.outcome import UsageError
from hwcrawl.topics.hierarchy import ROOT
from hwcrawl.topics.summary import SAMPLES_KEY, Summariser

logger = logging.getLogger(__name__)
_IS_ENGLISH = {"auto": None, "english": True, "unicode": False}
_SUMMARISED = ("harvest", "siphon", "qprober")


class SummaryPipeline:
    def __init__(self, spider: Any, english: bool | None) -> None:
        self._spider = spider
        self._summarisers: defaultdict[tuple[str, str], Summariser] = defaultdict(
            lambda: Summariser(english)
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if getattr(crawler.spider, "job_name", None) not in _SUMMARISED:
            raise NotConfigured
        rule = crawler.settings.get("HWCRAWL_SUMMARY_WORDS", "auto")
        if rule not in _IS_ENGLISH:
            raise UsageError(f"Wrong HWCRAWL_SUMMARY_WORDS {rule!r}: use {', '.join(_IS_ENGLISH)}")
        return cls(crawler.spider, _IS_ENGLISH[rule])

    def process_item(self, item: Any) -> Any:
        cells = item if isinstance(item, dict) else ItemAdapter(item)
        source = cells["_source"]
        if SAMPLES_KEY in cells:
            for category, sample in cells.pop(SAMPLES_KEY).items():
                summariser = self._summarisers[source, category]
                summariser.matches.update(sample["matches"])
                for text in sample["texts"]:
                    summariser.add(text)
        else:
            texts = [cell for name, cell in cells.items() if _is_content(name, cell)]
            self._summarisers[source, ROOT].add("\n".join(texts))
        return item

    def close_spider(self) -> None:
        folder = self._spider.report_folder
        hosts = {source: _host(source) for source, _ in self._summarisers}
        sites = Counter(hosts.values())
        try:
            for (source, category), summariser in self._summarisers.items():
                host = hosts[source] if sites[hosts[source]] == 1 else source_name(source)
                folder.mkdir(parents=True, exist_ok=True)
                summariser.summary().write(folder / f"{category}-{host}.txt")
        except OSError as error:
            logger.error("Cannot write the content summaries to %s: %s", folder, error.strerror)


def _is_content(name: str, cell: object) -> bool:
    """A repeated block is left out, since its words are in the page's `text`."""
    return isinstance(cell, str) and not name.startswith("_") and not name.endswith(" url")


def _host(url: str) -> str:
    return re.sub(r"[^\w.-]", "_", urlsplit(url).hostname or "")
