"""Page items: what a spider tells the pipelines about a page. They never reach a feed.

A job has already read each page in order to steer, so these carry its reading and not the page.
Another project's items carry the `Response` itself, in a field that `page_in` finds.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from itemadapter import ItemAdapter
from scrapy.http import Response

if TYPE_CHECKING:
    from hwcrawl.forms.selection import Grade
    from hwcrawl.results import Reading

PAGES_KEY = "_pages"
"""With `warc`, a feed item carries its stored pages here, by the column that is to name each."""


@dataclass(frozen=True, slots=True)
class ResultPage:
    """The reply to one submission of a form."""

    url: str
    reading: Reading = field(repr=False)


@dataclass(frozen=True, slots=True)
class CrawledPage:
    """A page that was looked through for query forms."""

    url: str
    grade: Grade


PageItem = ResultPage | CrawledPage


def page_in(item: Any, name: str) -> Response | None:
    """The response in an item's field. A site's column of that name holds text, so it is none."""
    if not isinstance(item, dict):  # Adapting a dict would cost more than the rest of a pipeline.
        item = ItemAdapter(item) if ItemAdapter.is_item(item) else {}
    value = item.get(name)
    return value if isinstance(value, Response) else None
