"""Which records are new, changed or gone since the last finished run of the same harvest.

A run that is not proved complete may simply have missed a record. So a record is called new only
if the earlier run was complete, and gone only if this one is. Only what the site says can change:
columns are compared as they were read, before the site file's corrections, and only where both runs
read them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count, islice, takewhile
from typing import Any, NamedTuple

from hwcrawl.crawl.details import item_of
from hwcrawl.crawl.tables import write_table
from hwcrawl.outcome import Status
from hwcrawl.report.words import local_time
from hwcrawl.sources.context import Context
from hwcrawl.store.identity_rule import IdentityRule
from hwcrawl.store.ledger import Item, Ledger, StoredRecord
from hwcrawl.store.renaming import new_names
from hwcrawl.store.state import FINISHED, earlier_ledgers
from hwcrawl.store.stored_rule import stored_rule

_BATCH = 500
_RECORDS_TO_MATCH_COLUMNS = 500


class _Difference(NamedTuple):
    column: str
    was: Any
    now: Any


_Change = tuple[str, StoredRecord, list[_Difference]]


def report_changes(context: Context, is_complete: bool) -> str:
    """Write the table of changes, and give a sentence on it; nothing on a first run."""
    for earlier in earlier_ledgers(context.ledger.path.parent):
        if finished := earlier.note(FINISHED):
            was_complete = finished["status"] == Status.COMPLETE
            return compare_runs(context, earlier, was_complete, is_complete)
    return " There is no earlier run, so no changes were written." * bool(context.arguments.changes)


def compare_runs(context: Context, earlier: Ledger, knows_new: bool, knows_gone: bool) -> str:
    new, gone = "new" if knows_new else "first seen", "gone" if knows_gone else "not seen"
    counts = Counter({new: 0, "changed": 0, gone: 0})
    rule = stored_rule(context.ledger) or IdentityRule()
    changes = _Comparison(earlier, context.ledger, rule).changes(new, gone)

    def rows() -> Iterator[Item]:
        for change, record, differences in changes:
            counts[change] += 1
            item = (earlier if change == gone else context.ledger).item(record.id)
            before = {f"{each.column} (was)": each.was for each in differences}
            columns = ", ".join(each.column for each in differences)
            ours = {"_change": change, "_changed": columns, "_source": context.site.url}
            yield (item or item_of(record)) | before | ours

    table = write_table(context, "changes", rows(), context.arguments.changes)
    figures = ", ".join(f"{number:,} {change}" for change, number in counts.items())
    ended = (earlier.note(FINISHED) or {}).get("at") or earlier.last_fetch()
    return f" Since {local_time(str(ended))}: {figures} ({table})."


class _Comparison:
    def __init__(self, earlier: Ledger, later: Ledger, rule: IdentityRule) -> None:
        self._earlier, self._later = earlier, later
        self._rule = rule
        both = ((before, after) for after, before in _paired(later, earlier) if before)
        sample = list(islice(both, _RECORDS_TO_MATCH_COLUMNS))
        self._listed_names = new_names((before.cells, after.cells) for before, after in sample)
        self._further_names = new_names(filter(None, (self._further(*pair) for pair in sample)))

    def changes(self, new: str, gone: str) -> Iterator[_Change]:
        for record, before in _paired(self._later, self._earlier):
            if before is None:
                yield new, record, []
            elif differences := list(self._differences(before, record)):
                yield "changed", record, differences
        for record, after in _paired(self._earlier, self._later):
            if after is None:
                yield gone, record, []

    def _differences(self, before: StoredRecord, after: StoredRecord) -> Iterator[_Difference]:
        rule = self._rule
        for found in _differing(before.cells, after.cells, self._listed_names):
            was, now = (rule.comparable(found.column, {found.column: text}) for text in found[1:])
            if found.column not in rule.volatile and was != now:
                yield found
        if further := self._further(before, after):
            yield from _differing(*further, self._further_names)

    def _further(self, before: StoredRecord, after: StoredRecord) -> tuple[Item, Item] | None:
        """What its own page and files added in each run. What was not fetched has not changed."""
        was, now = self._earlier.item(before.id), self._later.item(after.id)
        if not (was and now):
            return None
        was, now = _beyond_list(was, before), _beyond_list(now, after)
        return (was, now) if _parts(was) == _parts(now) else None


def _differing(was: Item, now: Item, names: Mapping[str, str]) -> Iterator[_Difference]:
    cells = (_Difference(new, was.get(old) or "", now.get(new) or "") for old, new in names.items())
    return (found for found in cells if found.was != found.now)


def _paired(one: Ledger, other: Ledger) -> Iterator[tuple[StoredRecord, StoredRecord | None]]:
    """Each record of one ledger, with the same record in the other."""
    for batch in takewhile(bool, (one.records_after(n, _BATCH) for n in count(0, _BATCH))):
        same = other.records([record.id for record in batch])
        yield from ((record, same.get(record.id)) for record in batch)


def _parts(further: Item) -> tuple[bool, bool]:
    """Whether its own page was read, and whether its files were."""
    return bool(further.keys() - {"_files"}), "_files" in further


def _beyond_list(item: Item, record: StoredRecord) -> Item:
    listed = record.feed_cells or record.cells
    names = (name for name in item if name not in listed and (name[:1] != "_" or name == "_files"))
    return {name: item[name] for name in names}
