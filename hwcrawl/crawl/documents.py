"""What the jobs on text share: the site's keyword box, and the documents that its results name."""

from __future__ import annotations

from scrapy.http import HtmlResponse, Response

from hwcrawl.crawl.searcher import Searcher
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.model import SiteModel
from hwcrawl.probing.prober import NONSENSE
from hwcrawl.probing.seed import text_boxes
from hwcrawl.probing.survey import Survey
from hwcrawl.proof.facts import Unfetched
from hwcrawl.query import Attribute, Match, Query
from hwcrawl.results import wall
from hwcrawl.results.documents import Document, Frame, best_title, frame_of, read_document
from hwcrawl.safety import is_safe_link
from hwcrawl.sources.context import Context
from hwcrawl.sources.own_pages import own_page, page_address
from hwcrawl.store.ledger import StoredPage, StoredRecord
from hwcrawl.store.state import digest
from hwcrawl.tasks import Unanswered

_MOST_BOXES = 3
_MOST_FAILURES_IN_A_ROW = 25
_TELLING_LENGTH = 200
"""Texts this long are not equal by chance, so their titles need not agree as well."""


async def open_keyword_box(context: Context) -> tuple[Searcher, Attribute]:
    """A searcher for the site's form, and the box in it that finds words."""
    survey = await Survey.open(context)
    model = survey.model
    searcher = Searcher(context, survey.source, model)
    boxes = sorted(text_boxes(model.fields), key=lambda field: not field.is_keywords)
    for field in boxes[:_MOST_BOXES]:
        model = await survey.learn([field])
        box = found.attribute if (found := model.filters.get(field.name)) else None
        finds_words = box and box.match in (Match.WORDS, Match.CONTAINS)
        if box and finds_words and model.accepts(Query({box.name: ""})):
            searcher.catch_up(model)
            return searcher, box
    reason = f"The form at {model.url} has no box that finds words on its own."
    raise Stop(Status.FAILED, f"{reason} The harvest spider can use its other fields.")


def address_of(record: StoredRecord) -> str:
    """What a record's document is fetched by. A result without a link is its own document."""
    return page_address(record.url) if record.url else record.id


class Documents:
    """Downloads each address once, and knows a document again under another."""

    def __init__(self, context: Context) -> None:
        self.missing: list[Unfetched] = []
        self._context, self._ledger = context, context.ledger
        self._has_any = False
        self._failures_in_a_row = 0
        self._frame: Frame = {}

    def learn_frame(self, model: SiteModel) -> None:
        """From now on, leave out of each text what the site shows even when nothing matches."""
        for probe in model.probes:
            is_empty = not (probe.rows or model.layout.suggests)
            if probe.page and probe.form_values.typed == (NONSENSE,) and is_empty:
                self._frame = frame_of(probe.page.response)

    def stored(self, url: str) -> StoredPage | None:
        return self._ledger.page(f"document {page_address(url)}")

    async def get(self, record: StoredRecord) -> tuple[str, Document] | None:
        """The document's identity and content, or None if it went into `missing`."""
        shown = [cell for name, cell in record.cells.items() if cell and not name.endswith(" url")]
        listed = Document(record.cells.get("title") or next(iter(shown), ""), "\n".join(shown))
        if not record.url:
            return record.id, listed
        try:
            response = await self._download(record, listed.title, shown)
        except Unanswered as failure:
            self._fail(record.url, failure)
            return None
        self._has_any, self._failures_in_a_row = True, 0
        document = read_document(response, self._frame)
        identity = self._identify(document, response)
        return identity, document._replace(title=best_title(document, listed.title))

    async def _download(
        self, record: StoredRecord, listed_title: str, cells: list[str]
    ) -> Response:
        url = address_of(record)
        if page := self.stored(url):
            return page.response
        if not is_safe_link(url):
            raise Unanswered(Status.FAILED, "The link looks as if it changes something.")
        referrer = self._ledger.url_of(record.page)
        response = await own_page(self._context, record.as_given(url), cells, referrer)
        if response.status >= 400:
            raise Unanswered(Status.FAILED, f"The site answered HTTP {response.status}.")
        # A document may be about logins or blocks; then it has the title that the result gave.
        found = wall(response) if isinstance(response, HtmlResponse) else None
        if found and not (listed_title and listed_title in read_document(response).title):
            raise Unanswered(Status.BLOCKED, found.reason)
        self._ledger.add_page(f"document {url}", response)
        return response

    def _fail(self, url: str, failure: Unanswered) -> None:
        self.missing.append(Unfetched(url, failure.reason, 1))
        self._failures_in_a_row += 1
        is_hopeless = failure.status is Status.BLOCKED or not self._has_any
        if is_hopeless and self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
            reason = f"{self._failures_in_a_row} documents in a row could not be fetched."
            raise Stop(failure.status, f"{reason} The last, {url}: {failure.reason}")

    def _identify(self, document: Document, response: Response) -> str:
        """The identity of the first document with the same content or the same final address."""
        title, text = document.title, " ".join(document.text.split())
        content = text if len(text) >= _TELLING_LENGTH else (title, text or response.body.hex())
        marks = [digest(content), digest(page_address(response.url))]
        if document.canonical:  # Some sites give every page the same one, so it is not enough.
            marks.append(digest(document.canonical, title, text[:_TELLING_LENGTH]))
        known = (self._ledger.note(f"same as {mark}") for mark in marks)
        identity: str = next(filter(None, known), marks[0])
        for mark in marks:
            self._ledger.set_note(f"same as {mark}", identity)
        return identity
