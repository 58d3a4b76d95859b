"""Items that carry a page to the acceptance and quality pipelines.

Another project's spider yields such items. hwcrawl's own spiders need the verdict before they can
choose their next request, so they hand the same items to the two pipelines through `PagePipelines`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem
from scrapy.http import Response

from hwcrawl.outcome import UsageError

if TYPE_CHECKING:
    from hwcrawl.forms.selection import Selection
    from hwcrawl.results import Reading

RESULT_PAGE = "result_page"
"""The field for the reply to a search. The acceptance pipeline replaces it by its label."""
READING = "_reading"
"""Beside `RESULT_PAGE`: what the spider has read there, so that no page is parsed twice."""
IS_SUBMISSION = "_is_submission"
"""Beside `RESULT_PAGE`: false for a page that is to be labelled but not counted."""

FORM_PAGE = "form_page"
"""The field for a page that may hold query forms. The quality pipeline keeps the new ones."""
SELECTION = "_selection"
"""Beside `FORM_PAGE`: the forms seen so far on its site. By default each host is one site."""
CLICKS = "_clicks"
"""Beside `FORM_PAGE`: how many links lead to it from the start page."""

PAGES_KEY = "_pages"
"""With `warc`, a feed item carries its stored pages here, by the column that is to name each."""


class Pipeline(Protocol):
    def process_item(self, item: Any) -> Any: ...


@dataclass(frozen=True)
class PagePipelines:
    """The crawl's acceptance and quality pipelines. One that is turned off is None."""

    acceptance: Pipeline | None = None
    quality: Pipeline | None = None

    def label(self, response: Response, reading: Reading) -> Reading:
        """`reading`, marked as accepted, rejected or failed by the acceptance pipeline."""
        if self.acceptance is None:
            return reading
        item = {RESULT_PAGE: response, READING: reading, IS_SUBMISSION: False}
        labelled: Reading = self.acceptance.process_item(item)[READING]
        return labelled

    def report_submission(self, response: Response, reading: Reading) -> None:
        """Count the reply to a search that was just sent towards the submission efficiency."""
        if self.acceptance is not None:
            self.acceptance.process_item({RESULT_PAGE: response, READING: reading})

    def new_forms(
        self, response: Response, selection: Selection, clicks: int
    ) -> list[dict[str, Any]]:
        """The query forms that the quality pipeline keeps from a page, and adds to `selection`."""
        if self.quality is None:
            raise UsageError("Finding forms needs QualityPipeline. Turn it on in ITEM_PIPELINES.")
        item = {FORM_PAGE: response, SELECTION: selection, CLICKS: clicks}
        try:
            forms: list[dict[str, Any]] = self.quality.process_item(item)[FORM_PAGE]
        except DropItem:
            return []
        return forms


def page_in(item: Any, name: str) -> Response | None:
    """The response in an item's field. A site's column of that name holds text, so it is none."""
    if not isinstance(item, dict):  # Adapting a dict would cost more than the rest of a pipeline.
        item = ItemAdapter(item) if ItemAdapter.is_item(item) else {}
    value = item.get(name)
    return value if isinstance(value, Response) else None
