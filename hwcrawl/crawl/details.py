"""Turns records into feed items, with their own pages and files where the user wants those.

A plain harvest's items are a view of its records. Otherwise an item is stored once the record's
page and then its files are in. Records that share a file wait for the one download.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, TypeVar

from scrapy.http import Response

from hwcrawl.crawl.detail_cells import ListCopies
from hwcrawl.crawl.files import Files, is_file
from hwcrawl.crawl.fresh_links import FreshLinks, ListAgain
from hwcrawl.items import PAGES_KEY
from hwcrawl.outcome import Status
from hwcrawl.proof.facts import Unfetched
from hwcrawl.results import wall
from hwcrawl.results.apologies import UsualRecordPage
from hwcrawl.results.record_page import RecordPage, read_record_page
from hwcrawl.results.record_tabs import further_tabs, with_tab
from hwcrawl.safety import is_safe_link
from hwcrawl.sources.context import Context
from hwcrawl.sources.own_pages import own_page
from hwcrawl.sources.referrer import follow
from hwcrawl.sources.visits import Barred, check_for_wall
from hwcrawl.store.identity import Identity
from hwcrawl.store.ledger import Item, StoredRecord
from hwcrawl.tasks import Task, Unanswered, fetch
from hwcrawl.urls import looks_like_file, without_session

LOOKED_UP = "looked up"
"""The ledger's note that each record's reply is a page about it alone."""
_BATCH = 200
_TRIES = 3
"""How often a record's page is asked for while it looks like an apology, as for an HTTP error."""
_PAGES_TO_FIND_COPIES = 5
"""The first items wait for so many pages, by when a chance likeness of two cells has ended."""
_MOST_TABS = 30
_MADE_WITH = "items made with"
"""The ledger's note of the arguments behind its items; None once one of them lacks something."""
_T = TypeVar("_T")
OUR_KEYS = ("_id", "_url", "_query", "_fetched_at", "_source")


def item_of(record: StoredRecord, *further: Mapping[str, Any]) -> Item:
    """`further` cells join the record's own; one that disagrees with its namesake is renamed."""
    cells: Item = dict(record.feed_cells or record.cells)
    for more in further:
        for name, value in more.items():
            cells[name if cells.get(name, value) in (value, "") else f"{name} (detail)"] = value
    # A site's own "_id" or "_source" column must not pass for ours.
    item = {f"{name} (site)" if name in OUR_KEYS else name: value for name, value in cells.items()}
    return item | {
        "_id": record.id,
        "_url": record.url,
        "_query": record.query,
        "_fetched_at": record.fetched_at,
    }


@dataclass(eq=False)
class _Draft:
    record: StoredRecord
    item: Item
    files: dict[str, str]
    """By its address, each file's link as the record has it."""
    awaited: set[str] = field(default_factory=set)


class Details:
    """The feed of a harvest."""

    def __init__(self, context: Context) -> None:
        arguments, ledger = context.arguments, context.ledger
        self.missing: list[Unfetched] = []
        self._context = context
        self._files = Files(arguments.files, ledger) if arguments.files else None
        self._queue: deque[StoredRecord] = deque()
        self._taken = 0
        self._usual = UsualRecordPage()
        self._copies = ListCopies()
        self._under_way = 0
        self._fetched: deque[tuple[StoredRecord, RecordPage | None, RecordPage | None]] = deque()
        self._downloads: deque[str] = deque()
        self._drafts: dict[str, list[_Draft]] = {}
        """The items that wait for each file."""
        self._given_up: set[str] = set()
        self._fresh_links: FreshLinks | None = None
        made_with = [arguments.details, arguments.files and str(arguments.files)]
        if ledger.note(_MADE_WITH) != made_with:  # Items are made again, from stored pages.
            ledger.forget_items()
            ledger.set_note(_MADE_WITH, made_with)

    def renew_links_by(self, identity: Identity, list_again: ListAgain) -> None:
        self._fresh_links = FreshLinks(self._context.ledger, identity, list_again)

    @property
    def is_wanted(self) -> bool:
        """Whether items hold more than the records do."""
        is_asked = self._context.arguments.details or self._files
        return bool(is_asked or self._context.ledger.note(LOOKED_UP))

    def items(self, count: int, limit: int) -> list[Item]:
        """Up to `limit` items, skipping the first `count`."""
        if self.is_wanted:
            return self._context.ledger.items_after(count, limit)
        return [item_of(record) for record in self._context.ledger.records_after(count, limit)]

    def with_pages(self, items: list[Item]) -> list[Item]:
        """With `warc`, add the pages behind the items, for the pipeline to take."""
        ledger = self._context.ledger
        if self._context.arguments.warc:
            records, stored = ledger.records([item["_id"] for item in items]), cache(ledger.page)
            for item in items:
                record = records[item["_id"]]
                pages = item[PAGES_KEY] = {"_warc_record": stored(record.page)}
                if self._context.arguments.details:
                    pages["_warc_detail"] = ledger.page(record.url) if record.url else None
        return items

    def next_task(self) -> Task | None:
        ledger, limit = self._context.ledger, self._context.arguments.limit
        if self._downloads:
            return self._download(self._downloads.popleft())
        while not self._queue:
            room = _BATCH if limit is None else min(_BATCH, limit - self._taken)
            if not (self.is_wanted and (records := ledger.records_after(self._taken, room))):
                return None
            self._taken += len(records)
            self._queue.extend(record for record in records if not ledger.has_item(record.id))
        return self._complete(self._queue.popleft())

    async def _complete(self, record: StoredRecord) -> None:
        reply = self._context.ledger.note(LOOKED_UP) and self._context.ledger.page(record.page)
        url, page = record.url, None
        is_read = url and (
            looks_like_file(url) or (reply and url == without_session(reply.response.url))
        )
        self._under_way += 1
        if self._context.arguments.details and url and not is_read:
            try:
                page = await self._by_live_link(record, url, partial(self._own_page, url, record))
                page = await self._with_tabs(url, page)
                self._copies.add(page, record.feed_cells or record.cells)
            except Unanswered as failure:
                self._miss(url, failure)
        self._under_way -= 1
        self._fetched.append((record, read_record_page(reply.response) if reply else None, page))
        more_will_come = self._queue or self._under_way
        if not (page and more_will_come and self._copies.pages < _PAGES_TO_FIND_COPIES):
            while self._fetched:
                self._make_item(*self._fetched.popleft())

    def _make_item(
        self, record: StoredRecord, reply: RecordPage | None, page: RecordPage | None
    ) -> None:
        """`reply` is the answer to a look-up of this record, and `page` its own."""
        links = [record.url, *(url for name, url in record.cells.items() if name.endswith(" url"))]
        files = [url for url in links if url and looks_like_file(url)]
        if page:
            listed = record.feed_cells or record.cells
            page = page._replace(cells=self._copies.new_cells(page, listed))
        pages = list(filter(None, (reply, page)))
        item = item_of(record, *(part for each in pages for part in (each.cells, each.blocks)))
        files += [url for each in pages for url in each.files]
        self._await_files(_Draft(record, item, {_address(url): url for url in files}))

    async def _with_tabs(self, url: str, page: RecordPage) -> RecordPage:
        """A tab may have tabs of its own. If one does not come, the rest are kept."""
        ledger = self._context.ledger
        if not (page.cells and (first := ledger.page(url))):
            return page
        own_url = first.response.url
        tabs, seen = deque(further_tabs(first.response, own_url)), {url, _address(own_url)}
        while tabs:
            label, link = tabs.popleft()
            if (address := _address(link)) in seen:
                continue
            seen.add(address)
            try:
                if len(seen) > _MOST_TABS:
                    tabs.clear()
                    raise Unanswered(Status.FAILED, f"The record has over {_MOST_TABS} tabs.")
                # A record's tabs are fetched anew whenever its first page is.
                response = await self._tab(f"{first.fetched_at} {address}", link, own_url)
            except Unanswered as failure:
                self._miss(address, failure)
            else:
                page = with_tab(page, label, read_record_page(response))
                tabs.extend(further_tabs(response, own_url))
        return page

    async def _tab(self, key: str, link: str, referrer: str) -> Response:
        if stored := self._context.ledger.page(key):
            return stored.response
        response = await own_page(self._context, link, (), referrer)
        _check_reply(response)
        if found := wall(response):  # The record itself is public, so the harvest goes on.
            raise Unanswered(Status.BLOCKED, f"At this tab, {found.reason}.")
        self._context.ledger.add_page(key, response)
        return response

    async def _by_live_link(
        self, record: StoredRecord, url: str, use: Callable[[str], Awaitable[_T]]
    ) -> _T:
        """Use one of a record's links as its list gave it, or anew if that has lapsed."""
        _check_link(url)
        links = self._fresh_links
        link = links.latest(record, url) if links else record.as_given(url)
        try:
            return await use(link)
        except (Unanswered, Barred) as failure:
            # A lapsed token is often answered as a stranger would be: with a login or a 403.
            was_answered = failure.__cause__ is None
            fresh = await links.renew(record, url, link) if links and was_answered else None
            if not fresh:
                raise
        return await use(fresh)

    async def _own_page(self, url: str, record: StoredRecord, link: str) -> RecordPage:
        ledger, listed = self._context.ledger, record.cells.values()
        stored, referrer = ledger.page(url), ledger.url_of(record.page)
        for tries_left in reversed(range(_TRIES)):
            response = (
                stored.response if stored else await own_page(self._context, link, listed, referrer)
            )
            page = self._read(url, response)
            is_file_alone = not page.cells
            if stored or is_file_alone or not self._usual.doubts(page, listed):
                break
            if not tries_left and self._usual.rejects(page, listed):
                raise Unanswered(Status.FAILED, "The site sent a notice in place of the record.")
        if page.cells:
            self._usual.add(page, listed)
        if not stored:
            ledger.add_page(url, response)
        return page

    def _read(self, url: str, response: Response) -> RecordPage:
        check_for_wall(response)
        _check_reply(response)
        if self._files and is_file(response):
            self._files.save(_address(url), response)
            return RecordPage({}, {}, [url])
        return read_record_page(response)

    def _await_files(self, draft: _Draft) -> None:
        for url in draft.files:
            if self._files and url not in self._given_up and not self._files.entry(url):
                if url not in self._drafts:
                    self._downloads.append(url)
                self._drafts.setdefault(url, []).append(draft)
                draft.awaited.add(url)
        self._store_if_ready(draft)

    async def _download(self, url: str) -> None:
        first = self._drafts[url][0]
        try:
            await self._by_live_link(first.record, first.files[url], partial(self._save, url))
        except Unanswered as failure:
            self._given_up.add(url)
            self._miss(url, failure)
        for draft in self._drafts.pop(url):
            draft.awaited.remove(url)
            self._store_if_ready(draft)

    async def _save(self, url: str, link: str) -> None:
        assert self._files
        record = self._drafts[url][0].record
        response = await fetch(follow(self._context.ledger.url_of(record.page), link))
        _check_reply(response)
        self._files.save(url, response)

    def _store_if_ready(self, draft: _Draft) -> None:
        if draft.awaited:
            return
        if self._files:
            draft.item["_files"] = list(filter(None, map(self._files.entry, draft.files)))
        self._context.ledger.add_item(draft.item["_id"], draft.item)

    def _miss(self, url: str, failure: Unanswered) -> None:
        self.missing.append(Unfetched(url, failure.reason))
        self._context.ledger.set_note(_MADE_WITH, None)


def _address(url: str) -> str:
    return without_session(url.partition("#")[0])


def _check_link(url: str) -> None:
    if not is_safe_link(url):
        raise Unanswered(Status.FAILED, "The link looks as if it changes something.")


def _check_reply(response: Response) -> None:
    if response.status >= 400:
        raise Unanswered(Status.FAILED, f"The site answered HTTP {response.status}.")
