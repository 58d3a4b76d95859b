"""Decides which rows are the same record.

The site's rule (`identity_rule`) sorts each row into a bucket: its link, its key or its text. No
rule is trusted for good, so the row is then compared with the records already in that bucket:

- It is the record from which it differs only in cells that change with the query or the time.
- If one listing shows both, any other difference makes two records: the key is not unique.
- So does a difference in a column that the query filters by.
- Between two listings, while keys have been unique, a counter may have risen or a cell been edited.
  If most of a page's rows have changed, either a column drifts (`results.drift`), and is volatile
  from then on, or the key names several rows.
- Otherwise it is a further record, and gets an id of its own.

Whatever could be either one record or two is reported as `AmbiguousRepeats`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hwcrawl.query import Ask, Words
from hwcrawl.results import Row
from hwcrawl.results.drift import (
    Change,
    count_step,
    drifting_columns,
    is_clock,
    is_excerpt,
    is_varied,
    is_wording,
    telling_majority,
)
from hwcrawl.results.reading import ListedRows
from hwcrawl.results.volatile import counts_rows, is_copy
from hwcrawl.store.identity_rule import OWN_LINK, ROWS_PER_CLASH, is_link, link_in
from hwcrawl.store.ledger import FROM_READINGS, Ledger, StoredRecord
from hwcrawl.store.record_links import differ_by_page, echoes_query
from hwcrawl.store.state import digest
from hwcrawl.store.stored_rule import earlier_ids, rule_for, store_rule
from hwcrawl.store.twins import Twins

_CLASHES = FROM_READINGS + "key clashes"
_FULL_BUCKET = 8
"""Further records of a bucket are found only by their exact cells, so that time stays linear."""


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


@dataclass
class _PageInHand:
    ask: Ask
    rows: Sequence[Row]
    typed: Sequence[str]
    filtered: Collection[str]
    """The columns that its query filters by."""
    is_by_keywords: bool
    bucket_sizes: Counter[str]
    ids: set[str] = field(default_factory=set)
    """Of the rows that have been identified so far."""
    has_further_records: bool = False
    """Whether most of its rows with a known key differ in ways that no drift explains."""

    def differs_by_its_echo(self, known: Row, row: Row) -> bool:
        links = [each.url for each in self.rows if each.url]
        return differ_by_page(known.url or "", row.url or "", links)

    def column(self, name: str) -> list[str]:
        return [row.cells.get(name, "") for row in self.rows]


class Identity:
    """Gives each row its `_id`. `listings` are the probes' results.

    Unless the source `may_repeat` a record, equal rows are all kept, even if they have a key.
    """

    def __init__(
        self,
        ledger: Ledger,
        listings: Sequence[ListedRows],
        volatile: frozenset[str],
        may_repeat: bool = True,
    ) -> None:
        self._may_repeat = may_repeat
        self.rule = rule_for(ledger, listings, volatile)
        self._ledger = ledger
        self._earlier_ids = earlier_ids(ledger, self.rule)
        self._twins = Twins(ledger)
        self._is_rule_stored = False
        self._clashes = 0
        """How many records share their bucket with an earlier one."""

    @property
    def signature(self) -> str:
        """Changes if the stored records must be identified anew."""
        rule = self.rule
        return digest(rule.by_link, rule.key_column, rule.columns)

    def identify(
        self,
        ask: Ask,
        rows: Sequence[Row],
        typed: Sequence[str] = (),
        filtered: Collection[str] = (),
        keyword_boxes: Collection[str] = (),
    ) -> list[Identified]:
        """The records that a page's rows are. Store them before the next page is identified.

        `filtered` are the columns that its query is known to filter by. `keyword_boxes` name the
        attributes that search whole records, whether for words or for any part of one.
        """
        if rows and not self._is_rule_stored:
            self._is_rule_stored = True
            store_rule(self._ledger, self.rule)
        self._clashes = earlier_clashes = int(self._ledger.note(_CLASHES) or 0)
        clean = self._cleaned(rows, typed, ask.page)
        names = [self.rule.bucket_of(row) for row in clean]
        buckets = self._stored_buckets(names)
        is_by_keywords = any(
            isinstance(term, Words) or (name in keyword_boxes and _has_excerpts(rows, str(term)))
            for name, term in ask.query.items()
        )
        in_hand = _PageInHand(ask, clean, typed, filtered, is_by_keywords, Counter(names))
        if not in_hand.is_by_keywords:  # Keywords may be found in an excerpt.
            self._set_volatile(self.rule.volatile.difference(filtered))
        self._notice_changes(in_hand, names, buckets)
        page: list[Identified] = []
        for given, row, name in zip(rows, clean, names, strict=True):
            found = self._find(in_hand, row, name, buckets[name]) or self._add(row, name, buckets)
            in_hand.ids.add(found.id)
            page.append(Identified(found.id, row, found.bucket, _links_as_given(given, row)))
        if self._clashes > earlier_clashes:
            self._ledger.set_note(_CLASHES, self._clashes)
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

    def count_unknown(self, listings: Iterable[ListedRows]) -> int:
        """How many records these probes showed that are not stored."""
        names = {name for typed, rows in listings for name in self.keys_of(rows, typed)}
        return len(names - self._ledger.buckets_among(list(names)))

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

    def _notice_changes(self, page: _PageInHand, names: Sequence[str], buckets: _Buckets) -> None:
        """Judge the rows that come again together, since one alone says little."""
        again = [
            (buckets[name][0], row)
            for row, name in zip(page.rows, names, strict=True)
            if len(buckets[name]) == 1 == page.bucket_sizes[name]
        ]
        if not (again and self._keys_are_unique()):
            return
        pairs = [(known.row, row) for known, row in again if not self._was_listed(page, known.id)]
        changes = [self._change(known, row) for known, row in pairs]
        changed = {name for change in changes for name in change}
        has_key = all(self.rule.has_key(row) for _, row in pairs)
        volatile = drifting_columns(changes, has_key=has_key).difference(page.filtered)
        if not page.ask.page:  # Row numbers give themselves away at once: a list starts them anew.
            volatile.update(name for name in changed if counts_rows(name, page.rows))
        self._set_volatile(self.rule.volatile | volatile)
        unexplained = sum(bool(change.keys() - volatile) for change in changes)
        page.has_further_records = unexplained >= telling_majority(changes)

    def _set_volatile(self, volatile: frozenset[str]) -> None:
        if volatile != self.rule.volatile:
            self.rule = replace(self.rule, volatile=volatile)
            store_rule(self._ledger, self.rule)

    def _find(
        self, page: _PageInHand, row: Row, name: str, bucket: list[Identified]
    ) -> Identified | None:
        """The record of its bucket that this row is, if any."""
        alike = [known for known in bucket if self._are_alike(known.row, row)]
        for known in alike:
            if self._same_link(known.row, row):
                return known
        for known in alike:
            if known.id not in page.ids and self._has_other_echo(page, known, row):
                return known
        if len(bucket) == 1 and self._only_searches_differ(page, bucket[0].row, row):
            return bucket[0]
        if len(bucket) != 1 or bucket[0].id in page.ids or not self._keys_are_unique():
            return None
        known = bucket[0]
        is_alone = page.bucket_sizes[name] == 1 and not self._was_listed(page, known.id)
        if is_alone and not alike and self._is_updated(page, known.row, row):
            return known
        if self._is_unclear(page, known.row, row):
            self._twins.doubt()
        return None

    def _has_other_echo(self, page: _PageInHand, known: Identified, row: Row) -> bool:
        """Whether a row's link differs from the record's by an echo that no probe showed."""
        return not self._was_listed(page, known.id) or page.differs_by_its_echo(known.row, row)

    def _only_searches_differ(self, page: _PageInHand, known: Row, row: Row) -> bool:
        """Whether a record's row differs only in links that narrow the present search."""
        if not (page.typed and self.rule.has_link(row) and known.url == row.url):
            return False
        change = self._change(known, row).items()
        return all(
            is_link(name) and echoes_query(now.partition("?")[2], page.typed)
            for name, (_, now) in change
        )

    def _is_updated(self, page: _PageInHand, known: Row, row: Row) -> bool:
        """Whether a row is a known record with some other cells, as its link or key says."""
        is_linked_alike = self._same_link(known, row) or page.differs_by_its_echo(known, row)
        is_named_alike = self.rule.has_key(row) and is_linked_alike
        if not is_named_alike or self._is_filtered_apart(page, known, row):
            return False
        # A search engine words the title and the excerpt to suit the query.
        if self.rule.has_link(row) and page.is_by_keywords:
            return True
        if page.has_further_records:
            return False
        edits = self._edits(page, known, row)
        if len(edits) == 1 and is_wording(row.cells.get(edits[0], "")):
            self._twins.doubt()
            return True
        return not edits

    def _is_unclear(self, page: _PageInHand, known: Row, row: Row) -> bool:
        """Whether a row that is kept as a further record may yet be the known one."""
        if page.has_further_records or self._is_filtered_apart(page, known, row):
            return False
        most_edits = 1 if self.rule.has_key(row) else 0
        return len(self._edits(page, known, row)) <= most_edits

    def _is_filtered_apart(self, page: _PageInHand, known: Row, row: Row) -> bool:
        change = self._change(known, row)
        cells = (change[name] for name in page.filtered if name in change)
        return any(not (page.is_by_keywords and any(map(is_excerpt, each))) for each in cells)

    def _add(self, row: Row, name: str, buckets: _Buckets) -> Identified:
        bucket, id_ = buckets[name], self.rule.id_of(row)
        if self._earlier_ids and self.rule.has_link(row):
            id_ = self._earlier_ids.get(self.rule.fingerprint(row), id_)
        if bucket:
            self._clashes += 1
        if any(known.id == id_ for known in bucket):
            id_ = self.rule.wider_id_of(row)
        has_room = len(bucket) < _FULL_BUCKET
        found = Identified(id_, row, name if has_room and name != id_ else None)
        if has_room:
            bucket.append(found)
        return found

    def _change(self, known: Row, row: Row) -> Change:
        """The stable cells in which two rows differ."""
        names = self._differences(known, row)
        return {name: (known.cells.get(name, ""), row.cells.get(name, "")) for name in names}

    def _are_alike(self, known: Row, row: Row) -> bool:
        return next(self._differences(known, row), None) is None

    def _differences(self, known: Row, row: Row) -> Iterator[str]:
        if known.cells == row.cells:
            return
        names = known.cells.keys() | row.cells.keys()
        if self.rule.has_key(row):
            # A lone match may get a page of its own, which names its cells otherwise.
            names = known.cells.keys() & row.cells.keys()
            # And one sighting may say more than another, as a promoted row has a badge.
            ours, theirs = ({name for name in names if r.cells[name]} for r in (known, row))
            if ours <= theirs or theirs <= ours:
                names = ours & theirs
        for name in self.rule.stable_names(sorted(names)):
            if self.rule.comparable(name, known.cells) == self.rule.comparable(name, row.cells):
                continue
            if not all(is_copy(name, r.cells) for r in (known, row) if r.cells.get(name)):
                yield name

    def _edits(self, page: _PageInHand, known: Row, row: Row) -> list[str]:
        """The columns of the differences that no counter or clock explains."""
        return [
            name
            for name, readings in self._change(known, row).items()
            if not (is_clock(readings) or (count_step(readings) and is_varied(page.column(name))))
        ]

    def _same_link(self, known: Row, row: Row) -> bool:
        is_as_stored = not self.rule.has_link(row) or known.url == row.url
        return is_as_stored or self.rule.id_of(known) == self.rule.id_of(row)

    def _was_listed(self, page: _PageInHand, id_: str) -> bool:
        return id_ in self._twins.earlier_pages(page.ask).counts

    def _keys_are_unique(self) -> bool:
        return self._clashes * ROWS_PER_CLASH <= self._ledger.record_count()


def _has_excerpts(rows: Sequence[Row], text: str) -> bool:
    """Whether rows quote the passages that matched. A register's box searches mere names."""
    cells = (cell for row in rows for cell in row.cells.values())
    return any(text.casefold() in cell.casefold() and is_excerpt(cell) for cell in cells)


def _links_as_given(given: Row, clean: Row) -> dict[str, str] | None:
    if given.url == clean.url and given.cells is clean.cells:
        return None
    columns = (OWN_LINK, *filter(is_link, given.cells))
    pairs = ((link_in(clean, column), link_in(given, column)) for column in columns)
    return {ours: theirs for ours, theirs in pairs if ours and theirs and ours != theirs} or None
