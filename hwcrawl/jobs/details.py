"""Turns records into feed items, with their own pages where the user wants those."""

from __future__ import annotations

from collections import deque

from hwcrawl.crawl.entrance import check_for_wall, visit
from hwcrawl.crawl.errands import Errand, Unanswered
from hwcrawl.crawl.job import Context
from hwcrawl.crawl.ledger import Item, StoredRecord
from hwcrawl.links import is_safe_link
from hwcrawl.outcome import Missing, Status
from hwcrawl.results import details

_BATCH = 200
_SOME_FAILED = "some details failed"


def item_of(record: StoredRecord, further: dict[str, str] | None = None) -> Item:
    """`further` cells join the record's own; one that disagrees with its namesake is renamed."""
    cells = dict(record.feed_cells or record.cells)
    for name, text in (further or {}).items():
        cells[name if cells.get(name, text) in (text, "") else f"{name} (detail)"] = text
    ours = {
        "_id": record.id,
        "_url": record.url,
        "_query": record.query,
        "_fetched_at": record.fetched_at,
    }
    # A site's own "_id" or "_source" column must not pass for ours.
    taken = {*ours, "_source"}
    return {
        f"{name} (site)" if name in taken else name: text for name, text in cells.items()
    } | ours


class Details:
    """Fetches the page of each stored record that has no item yet, and stores the item."""

    def __init__(self, context: Context) -> None:
        self.missing: list[Missing] = []
        self._context = context
        self._queue: deque[StoredRecord] = deque()
        self._taken = 0
        if context.ledger.note(
            _SOME_FAILED
        ):  # Items are made again, from stored pages where it can.
            context.ledger.forget_items()
            context.ledger.set_note(_SOME_FAILED, False)

    def next_errand(self) -> Errand | None:
        ledger, limit = self._context.ledger, self._context.arguments.limit
        while not self._queue:
            room = _BATCH if limit is None else min(_BATCH, limit - self._taken)
            if not (records := ledger.records_after(self._taken, room)):
                return None
            self._taken += len(records)
            self._queue.extend(record for record in records if not ledger.has_item(record.id))
        return self._complete(self._queue.popleft())

    async def _complete(self, record: StoredRecord) -> None:
        further = {}
        if record.url:
            try:
                further = await self._read(record.url)
            except Unanswered as failure:
                self.missing.append(Missing(record.url, failure.reason))
                self._context.ledger.set_note(_SOME_FAILED, True)
        self._context.ledger.add_item(record.id, item_of(record, further))

    async def _read(self, url: str) -> dict[str, str]:
        if not is_safe_link(url):
            raise Unanswered(Status.FAILED, "The link looks as if it changes something.")
        response, _ = await visit(self._context, url)
        check_for_wall(response)
        if response.status >= 400:
            raise Unanswered(Status.FAILED, f"The site answered HTTP {response.status}.")
        return details(response)
