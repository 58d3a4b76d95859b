"""Keeps the quality pages, after Agarwal, Singhal and Sagar, and counts the others.

An item's `form_page` field holds a response. The item is dropped if that page has no form, no
query form, or only forms already seen on its site. Otherwise the new forms take its place.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response

from hwcrawl.forms import FormError, find_searches, read_forms
from hwcrawl.forms.selection import Grade, QueryForm, Selection, selection_table
from hwcrawl.items import CLICKS, FORM_PAGE, SELECTION, page_in
from hwcrawl.site import host_of


class QualityPipeline:
    crawler: Crawler

    def __init__(self) -> None:
        self.grades: Counter[Grade] = Counter()
        self._selections: defaultdict[str | None, Selection] = defaultdict(Selection)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls()
        pipeline.crawler = crawler
        return pipeline

    def process_item(self, item: Any) -> Any:
        response = page_in(item, FORM_PAGE)
        if response is None:
            return item
        fields = ItemAdapter(item)
        selection = fields.get(SELECTION) or self._selections[host_of(response.url)]
        try:
            grade, new_forms = self.grade(response, selection, fields.get(CLICKS, 0))
        except FormError as error:
            raise DropItem(f"{response.url}: {error}") from None
        self.grades[grade] += 1
        selection.count_page(grade)
        if grade is not Grade.QUALITY:
            raise DropItem(f"not a quality page: {grade}", log_level="DEBUG")
        fields[FORM_PAGE] = [form.describe() for form in new_forms]
        return item

    def grade(
        self, response: Response, selection: Selection, clicks: int
    ) -> tuple[Grade, list[QueryForm]]:
        """Put a page to the three tests. Its new forms are given, and join `selection`."""
        if not read_forms(response):
            return Grade.NO_FORM, []
        searches = find_searches(response)
        if not searches:
            return Grade.NO_QUERY_FORM, []
        new_forms = selection.add(searches, response.url, clicks)
        if not new_forms:
            return Grade.REPEAT, []
        return Grade.QUALITY, new_forms

    def close_spider(self) -> None:
        if self.grades:
            for name, pages in selection_table(self.grades).items():
                self.crawler.stats.set_value(f"hwcrawl/pages/{name}", pages)
