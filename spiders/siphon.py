"""Downloads the documents behind a keyword box.

A result shows a few words of its document, and the document shows them all. So each answer is
held back until its documents are in, and the planner then reads it with their whole text.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from math import ceil

from hwcrawl.crawl.account import account_of
from hwcrawl.crawl.documents import Documents, address_of, open_keyword_box
from hwcrawl.crawl.job import Job
from hwcrawl.crawl.searcher import Searcher
from hwcrawl.items import PAGES_KEY
from hwcrawl.proof.facts import Delivered, Fact
from hwcrawl.query import EVERYTHING, Answer, Ask, Query, Record
from hwcrawl.report.contents import SiteReport
from hwcrawl.sources.context import Context
from hwcrawl.store.ledger import Item, StoredRecord
from hwcrawl.strategies.planner import Planner
from hwcrawl.tasks import Task

from .base import SiteSpider

_TEXT_FOR_PLANNING = 20_000
_PATIENCE = 3
"""Result pages cost little beside the downloads, so the last documents get a longer search."""


class Downloading:
    """A `Strategy` that stands between the searcher and a planner."""

    def __init__(self, context: Context, planner: Planner, documents: Documents) -> None:
        self.planner = planner
        self.fetched: dict[str, str | None] = {}
        """Each address's item, or None where the download failed."""
        self._ledger, self._documents = context.ledger, documents
        self._queue: deque[StoredRecord] = deque()
        self._addresses: dict[str, str] = {}
        self._wanted: set[str] = set()
        self._held_back: deque[Answer] = deque()

    @property
    def listed(self) -> int:
        """How many addresses the results have named."""
        return len(self._wanted)

    @property
    def identities(self) -> list[str]:
        """The item of each address that was fetched. Several may be the same."""
        return [identity for identity in self.fetched.values() if identity]

    def observe(self, answer: Answer) -> None:
        new = [record.id for record in answer.records if record.id not in self._addresses]
        for record in self._ledger.records(new).values():
            address = self._addresses[record.id] = address_of(record)
            if address not in self._wanted:
                self._wanted.add(address)
                self._queue.append(record)
        self._held_back.append(answer)

    def propose(self, n: int) -> list[Ask]:
        while self._held_back:
            answer = self._held_back[0]
            if any(self._addresses[each.id] not in self.fetched for each in answer.records):
                return []
            records = tuple(map(self._with_text, self._held_back.popleft().records))
            self.planner.observe(replace(answer, records=records))
        return self.planner.propose(n)

    def next_download(self) -> Task | None:
        return self._download(self._queue.popleft()) if self._queue else None

    async def _download(self, record: StoredRecord) -> None:
        identity = None
        if found := await self._documents.get(record):
            identity, document = found
            page = self._documents.stored(record.url) if record.url else None
            item = {
                "_url": record.url,
                "title": document.title,
                "text": document.text,
                "_query": record.query,
                "_fetched_at": (page or record).fetched_at,
            }
            self._ledger.add_item(identity, item)
        self.fetched[address_of(record)] = identity

    def _with_text(self, record: Record) -> Record:
        identity = self.fetched[self._addresses[record.id]]
        item = self._ledger.item(identity) if identity else None
        if not (item and item["text"]):
            return record
        return replace(record, text=f"{item['title']}\n{item['text'][:_TEXT_FOR_PLANNING]}")


class Siphon(Job):
    name = "siphon"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._documents = Documents(context)
        self._searcher: Searcher | None = None
        self._downloading: Downloading | None = None

    async def work(self) -> None:
        # Scrapy loads every spider, so NumPy is imported only by the one that runs.
        from hwcrawl.strategies.harvest import plan
        from hwcrawl.strategies.keywords import KeywordPlanner
        from hwcrawl.strategies.keywords.published import Published

        self.phase = "learning the site"
        searcher, box = await open_keyword_box(self.context)
        arguments, model = self.context.arguments, searcher.model
        self._documents.learn_frame(model)
        interface = replace(model.interface, attributes=(box,))
        planner: Planner
        if name := arguments.strategy:
            planner = Published(name, interface, box.name, arguments.seed, model.seed_words)
        elif interface.accepts(EVERYTHING):
            planner = plan(interface, seed=arguments.seed, seed_words=model.seed_words)
        else:
            planner = KeywordPlanner(
                interface, box.name, EVERYTHING, arguments.seed, model.seed_words, _PATIENCE
            )
        downloading = Downloading(self.context, planner, self._documents)
        self._searcher, self._downloading = searcher, downloading
        self.feed_is_ready, self.phase = True, "downloading"
        await searcher.drive(downloading, first=downloading.next_download)
        if searcher.has_whole_list(planner):
            await searcher.check_for_shifts()

    def evidence(self) -> Iterator[Fact]:
        if not (self._searcher and self._downloading):
            return
        downloading = self._downloading
        yield from self._searcher.evidence(downloading.planner)
        yield from self._documents.missing
        yield Delivered(len(downloading.identities), downloading.listed)

    def spell(self, query: Query) -> str:
        assert self._searcher
        return self._searcher.model.show(query)

    def explain(self, reason: str) -> str:
        identities = self._downloading.identities if self._downloading else []
        if repeats := len(identities) - len(set(identities)):
            return f"{reason} {repeats:,} of the addresses repeated a document."
        return reason

    @property
    def may_get_more(self) -> bool:
        if not (self._searcher and self._downloading):
            return False
        return bool(self._documents.missing) or self._searcher.may_get_more(
            self._downloading.planner
        )

    def items_after(self, count: int, limit: int) -> list[Item]:
        items = super().items_after(count, limit)
        for item in items if self.context.arguments.warc else ():
            page = self._documents.stored(item["_url"]) if item["_url"] else None
            item[PAGES_KEY] = {"_warc_record": page}
        return items

    def expected(self) -> tuple[int | None, int | None]:
        if not (self._searcher and self._downloading):
            return None, None
        if not (total := self._downloading.planner.expected_records()):
            return None, None
        left = max(0, total - len(self._downloading.fetched))
        return total, left + ceil(left / self._searcher.model.page_size)

    def account(self) -> SiteReport | None:
        if not self._searcher:
            return None
        ledger = self.context.ledger
        samples = [item | {"text": item["text"][:300]} for item in ledger.items_after(0, 10)]
        return account_of(self._searcher, ledger, samples)


class SiphonSpider(SiteSpider):
    """Downloads every document that a keyword box can find, and gives its main text."""

    name = "siphon"
    job = Siphon
