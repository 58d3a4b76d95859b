"""Which records are new, changed or gone since the last finished run of the same harvest.

A run that is not proved complete may simply have missed a record. So a record is called new only
if the earlier run was complete, and gone only if this one is.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import count, takewhile
from typing import Any

from hwcrawl.crawl.tables import write_table
from hwcrawl.outcome import Status
from hwcrawl.report.words import local_time
from hwcrawl.sources.context import Context
from hwcrawl.store.ledger import Item, Ledger, StoredRecord
from hwcrawl.store.state import FINISHED, earlier_ledgers

_COLUMNS = ("change", "_id", "_url", "column", "was", "now")
_BATCH = 500
_Differences = list[tuple[str, Any, Any]]


def report_changes(context: Context, is_complete: bool, ignored: Collection[str]) -> str:
    """Write the table of changes, and give a sentence on it; nothing on a first run."""
    for path in earlier_ledgers(context.ledger.path.parent):
        with closing(Ledger(path)) as earlier:
            if finished := earlier.note(FINISHED):
                new = "new" if finished["status"] == Status.COMPLETE else "first seen"
                gone = "gone" if is_complete else "not seen"
                counts = Counter({new: 0, "changed": 0, gone: 0})
                changes = _changes(earlier, context.ledger, new, gone, ignored)
                table = write_table(context, "changes", _COLUMNS, _rows(changes, counts))
                figures = ", ".join(f"{number:,} {change}" for change, number in counts.items())
                return f" Since {local_time(finished['at'])}: {figures} ({table})."
    return ""


def _rows(
    changes: Iterator[tuple[str, StoredRecord, _Differences]], counts: Counter[str]
) -> Iterator[tuple[Any, ...]]:
    for change, record, differences in changes:
        counts[change] += 1
        yield from ((change, record.id, record.url, *each) for each in differences)


def _changes(
    earlier: Ledger, later: Ledger, new: str, gone: str, ignored: Collection[str]
) -> Iterator[tuple[str, StoredRecord, _Differences]]:
    for record, before in _paired(later, earlier):
        if before is None:
            yield new, record, [("", "", _gist(record))]
            continue
        was: Item = before.feed_cells or before.cells
        now: Item = record.feed_cells or record.cells
        old_item, new_item = earlier.item(record.id), later.item(record.id)
        if old_item and new_item and _parts(old_item) == _parts(new_item):
            was, now = old_item, new_item
        names = (n for n in was | now if n not in ignored and (n[:1] != "_" or n == "_files"))
        cells = ((name, was.get(name) or "", now.get(name) or "") for name in names)
        if differences := [cell for cell in cells if cell[1] != cell[2]]:
            yield "changed", record, differences
    for record, after in _paired(earlier, later):
        if after is None:
            yield gone, record, [("", _gist(record), "")]


def _paired(one: Ledger, other: Ledger) -> Iterator[tuple[StoredRecord, StoredRecord | None]]:
    """Each record of one ledger, with the same record in the other."""
    for batch in takewhile(bool, (one.records_after(n, _BATCH) for n in count(0, _BATCH))):
        same = other.records([record.id for record in batch])
        yield from ((record, same.get(record.id)) for record in batch)


def _parts(item: Item) -> set[str]:
    """Whether it has its own page and its files. A part that was not fetched has not changed."""
    return item.keys() & {"text", "_files"}


def _gist(record: StoredRecord) -> str:
    return " | ".join(filter(None, (record.feed_cells or record.cells).values()))
