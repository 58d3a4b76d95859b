"""Decides which rows are the same record.

The site's rule (`identity_rule`) sorts each row into a bucket: its link, its key or its text. No
rule is trusted for good, so the row is then compared with the records already in that bucket:

- It is the record from which it differs only in cells that change with the query or the time.
- If one listing shows both, any other difference makes two records: the key is not unique.
- Between two listings, while keys have been unique, a counter may have risen or a cell been edited.
  A column that changes so in most of a page's rows is volatile from then on.
- Otherwise it is a further record, and gets an id of its own.

Whatever could be either one record or two is reported as `AmbiguousRepeats`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from hwcrawl.query import Ask, Words
from hwcrawl.results import Row
from hwcrawl.results.volatile import counts_rows, is_copy, is_count_step, is_number
from hwcrawl.store.identity_rule import OWN_LINK, ROWS_PER_CLASH, Listing, is_link, link_in
from hwcrawl.store.ledger import FROM_READINGS, Ledger, StoredRecord
from hwcrawl.store.state import digest
from hwcrawl.store.stored_rule import earlier_ids, rule_for, store_rule
from hwcrawl.store.twins import Twins

_CLASHES = FROM_READINGS + "key clashes"
_FULL_BUCKET = 8
"""Further records of a bucket are found only by their exact cells, so that time stays linear."""
_ROWS_TO_SHOW_A_CHANGE = 3


class Identified(NamedTuple):
    id: str
    row: Row
    """With its links as the feed shows them."""
    bucket: str | None = None
    """What to store it under, beside its id."""
    links_as_given: dict[str, str] | None = None
    """By the link that the feed shows, the one to fetch, where they differ."""

    def stored(
        self, query: str, fetched_at: str, page: str, feed_cells: dict[str, str] | None
    ) -> StoredRecord:
        content = self.id, self.row.url, self.row.cells
        lookup = self.bucket, self.links_as_given
        return StoredRecord(*content, query, fetched_at, page, feed_cells, *lookup)


_Buckets = dict[str, list[Identified]]


class Identity:
    """Gives each row its `_id`. `listings` are the probes' results.

    Unless the source `may_repeat` a record, equal rows are all kept, even if they have a key.
    """

    def __init__(
        self,
        ledger: Ledger,
        listings: Sequence[Listing],
        volatile: frozenset[str],
        may_repeat: bool = True,
    ) -> None:
        self._may_repeat = may_repeat
        self.rule = rule_for(ledger, listings, volatile)
        self._ledger = ledger
        self._earlier_ids = earlier_ids(ledger, self.rule)
        self._twins = Twins(ledger)
        self._is_rule_stored = False

    @property
    def signature(self) -> str:
        """Changes if the stored records must be identified anew."""
        rule = self.rule
        return digest(rule.by_link, rule.key_column, rule.columns)

    def identify(
        self, ask: Ask, rows: Sequence[Row], typed: Sequence[str] = ()
    ) -> list[Identified]:
        """The records that a page's rows are. Store them before the next page is identified."""
        if rows and not self._is_rule_stored:
            self._is_rule_stored = True
            store_rule(self._ledger, self.rule)
        clean = self._cleaned(rows, typed, ask.page)
        names = [self.rule.bucket_of(row) for row in clean]
        buckets = self._stored_buckets(names)
        self._notice_changes(ask, clean, [buckets[name] for name in names])
        page: list[Identified] = []
        on_page: set[str] = set()
        for given, row, name in zip(rows, clean, names, strict=True):
            found = self._find(ask, row, buckets[name], on_page) or self._add(row, name, buckets)
            on_page.add(found.id)
            page.append(Identified(found.id, row, found.bucket, _links_as_given(given, row)))
        keyless = {
            found.id for found in page if not (self._may_repeat and self.rule.has_key(found.row))
        }
        if not keyless:
            return page
        ids = self._twins.numbered(ask, [found.id for found in page], keyless)
        return [
            found if id_ == found.id else found._replace(id=id_, bucket=None)
            for id_, found in zip(ids, page, strict=True)
        ]

    def keys_of(self, rows: Sequence[Row], typed: Sequence[str] = ()) -> set[str]:
        """Something to recognise these rows by on another page. Nothing is stored."""
        return {self.rule.bucket_of(row) for row in self._cleaned(rows, typed, 0)}

    def count_unknown(self, listings: Iterable[Listing]) -> int:
        """How many records these probes showed that are not stored."""
        names = {name for typed, rows in listings for name in self.keys_of(rows, typed)}
        return sum(not bucket for bucket in self._stored_buckets(names).values())

    def _cleaned(self, rows: Sequence[Row], typed: Sequence[str], page: int) -> list[Row]:
        addresses: dict[str, dict[str, str]] = {}
        for column in {OWN_LINK, *(name for row in rows for name in row.cells if is_link(name))}:
            rule = self.rule.link_rule(column)
            given = [url for row in rows if (url := link_in(row, column))]
            plain = map(rule.address, rule.without_echoes(given, typed, page))
            addresses[column] = dict(zip(given, plain, strict=True))
        own = addresses.pop(OWN_LINK)

        def clean(cells: dict[str, str]) -> dict[str, str]:
            if not addresses:
                return cells
            return {name: addresses.get(name, {}).get(text, text) for name, text in cells.items()}

        return [
            Row(
                clean(row.cells),
                own[row.url] if row.url and not self.rule.links_name_places else None,
                row.wanted and clean(row.wanted),
            )
            for row in rows
        ]

    def _stored_buckets(self, names: Iterable[str]) -> _Buckets:
        buckets: _Buckets = {name: [] for name in names}
        for record in self._ledger.records_in(list(buckets)):
            found = Identified(record.id, Row(record.cells, record.url), record.bucket)
            buckets.get(record.bucket or record.id, []).append(found)
        return buckets

    def _notice_changes(
        self, ask: Ask, rows: Sequence[Row], buckets: Sequence[list[Identified]]
    ) -> None:
        """Call a column volatile if it has changed in most of the rows that come again."""
        again = [(row, b[0]) for row, b in zip(rows, buckets, strict=True) if len(b) == 1]
        if not (again and self._keys_are_unique()):
            return
        changes: Counter[str] = Counter()
        for row, known in again:
            names = self._differences(known.row, row)
            is_mostly_alike = 2 * len(names) <= len(row.cells)
            if names and is_mostly_alike and not self._was_listed(ask, known.id):
                changes.update(name for name in names if self._may_drift(name, known.row, row))
                # Row numbers give themselves away in one row: every list starts them anew.
                restarted = (n for n in names if not ask.page and counts_rows(n, rows))
                changes.update(dict.fromkeys(restarted, len(again) + _ROWS_TO_SHOW_A_CHANGE))
        least = max(_ROWS_TO_SHOW_A_CHANGE, len(again) // 2 + 1)
        if volatile := {name for name, count in changes.items() if count >= least}:
            self.rule = replace(self.rule, volatile=self.rule.volatile | volatile)
            store_rule(self._ledger, self.rule)

    def _may_drift(self, name: str, known: Row, row: Row) -> bool:
        """Whether a cell may have changed by itself. Years and amounts rather tell rows apart."""
        was, now = known.cells.get(name, ""), row.cells.get(name, "")
        return is_count_step(was, now) or (self.rule.has_key(row) and not is_number(now))

    def _find(
        self, ask: Ask, row: Row, bucket: list[Identified], on_page: set[str]
    ) -> Identified | None:
        """The record of its bucket that this row is, if any."""
        alike = [known for known in bucket if not self._differences(known.row, row)]
        for known in alike:
            if self._same_link(known.row, row):
                return known
        for known in alike or bucket[:1]:
            is_listed = known.id in on_page or self._was_listed(ask, known.id)
            if alike and not is_listed:  # Its link holds an echo that no probe showed.
                return known
            if not is_listed and len(bucket) == 1 and self._is_updated(ask, known.row, row):
                return known
        if (
            len(bucket) == 1
            and bucket[0].id not in on_page
            and self._is_unclear(bucket[0].row, row)
        ):
            self._twins.doubt()
        return None

    def _is_updated(self, ask: Ask, known: Row, row: Row) -> bool:
        """Whether a row is a known record with some other cells, as its link or key says."""
        if not (self.rule.has_key(row) and self._keys_are_unique() and self._same_link(known, row)):
            return False
        # A search engine words the title and the excerpt to suit the query.
        if self.rule.has_link(row) and any(isinstance(term, Words) for term in ask.query.values()):
            return True
        edits = self._edits(known, row)
        if len(edits) == 1 and self._may_drift(edits[0], known, row):
            self._twins.doubt()
            return True
        return not edits

    def _is_unclear(self, known: Row, row: Row) -> bool:
        """Whether a row that is kept as a further record may yet be the known one."""
        most_edits = 1 if self.rule.has_key(row) else 0
        return self._keys_are_unique() and len(self._edits(known, row)) <= most_edits

    def _add(self, row: Row, name: str, buckets: _Buckets) -> Identified:
        bucket, id_ = buckets[name], self.rule.id_of(row)
        if self._earlier_ids and self.rule.has_link(row):
            id_ = self._earlier_ids.get(self.rule.fingerprint(row), id_)
        if bucket:
            self._ledger.set_note(_CLASHES, self._clashes + 1)
        if any(known.id == id_ for known in bucket):
            id_ = self.rule.wider_id_of(row)
        has_room = len(bucket) < _FULL_BUCKET
        found = Identified(id_, row, name if has_room and name != id_ else None)
        if has_room:
            bucket.append(found)
        return found

    def _differences(self, known: Row, row: Row) -> list[str]:
        """The stable columns in which two rows differ."""
        if known.cells == row.cells:
            return []
        names = known.cells.keys() | row.cells.keys()
        if self.rule.has_key(row):
            # A lone match may get a page of its own, which names its cells otherwise.
            names = known.cells.keys() & row.cells.keys()
            # And one sighting may say more than another, as a promoted row has a badge.
            ours, theirs = ({name for name in names if r.cells[name]} for r in (known, row))
            if ours <= theirs or theirs <= ours:
                names = ours & theirs
        return [
            name
            for name in self.rule.stable_names(sorted(names))
            if self.rule.comparable(name, known.cells) != self.rule.comparable(name, row.cells)
            and not all(is_copy(name, r.cells) for r in (known, row) if r.cells.get(name))
        ]

    def _edits(self, known: Row, row: Row) -> list[str]:
        """The differences that no counter explains."""
        names = self._differences(known, row)
        return [n for n in names if not is_count_step(known.cells.get(n, ""), row.cells.get(n, ""))]

    def _same_link(self, known: Row, row: Row) -> bool:
        is_as_stored = not self.rule.has_link(row) or known.url == row.url
        return is_as_stored or self.rule.id_of(known) == self.rule.id_of(row)

    def _was_listed(self, ask: Ask, id_: str) -> bool:
        return id_ in self._twins.earlier_pages(ask).counts

    @property
    def _clashes(self) -> int:
        """How many records share their bucket with an earlier one."""
        return int(self._ledger.note(_CLASHES) or 0)

    def _keys_are_unique(self) -> bool:
        return self._clashes * ROWS_PER_CLASH <= self._ledger.record_count()


def _links_as_given(given: Row, clean: Row) -> dict[str, str] | None:
    if given.url == clean.url and given.cells is clean.cells:
        return None
    columns = (OWN_LINK, *filter(is_link, given.cells))
    pairs = ((link_in(clean, column), link_in(given, column)) for column in columns)
    return {ours: theirs for ours, theirs in pairs if ours and theirs and ours != theirs} or None
