"""Keeps the quality pages, and reports the page-selection table in the stats.

In any project, an item's `form_page` field may hold a response. The item is dropped unless that
page shows a query form not yet seen on its host. If it does, the field is replaced by those forms.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from hwcrawl.forms import FormLimitError
from hwcrawl.forms.selection import Grade, Selection, selection_table
from hwcrawl.items import CrawledPage, page_in
from hwcrawl.site import host_of

FIELD = "form_page"


class QualityPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._grades: Counter[Grade] = Counter()
        self._selections: defaultdict[str | None, Selection] = defaultdict(Selection)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, CrawledPage):
            self._grades[item.grade] += 1
            raise DropItem(f"counted as {item.grade}", log_level="DEBUG")
        if not (response := page_in(item, FIELD)):
            return item
        try:
            grade, new = self._selections[host_of(response.url)].add(response)
        except FormLimitError as error:
            raise DropItem(f"{response.url}: {error}") from None
        self._grades[grade] += 1
        if not new:
            raise DropItem(f"not a quality page: {grade}", log_level="DEBUG")
        ItemAdapter(item)[FIELD] = [form.describe() for form in new]
        return item

    def close_spider(self) -> None:
        for name, pages in selection_table(self._grades).items() if self._grades else ():
            self._crawler.stats.set_value(f"hwcrawl/pages/{name}", pages)
