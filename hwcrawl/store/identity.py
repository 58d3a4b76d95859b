"""Decides which rows are the same record.

A record is known by its link, if that stays the same from list to list, else by a key column, else
by all its stable cells. None of these is trusted for good: a row that has a known key but other
stable cells gets a wider id of its own.
Rows with no link can be identical, so they are numbered within their query's listing.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import takewhile

from hwcrawl.proof.facts import AmbiguousRepeats
from hwcrawl.query import Ask, Query
from hwcrawl.results import Row
from hwcrawl.store.ledger import Ledger
from hwcrawl.store.record_links import Listed, RecordLinks

_ROWS_TO_SHOW_A_KEY = 20
_REMEMBERED_LISTINGS = 32
_TWIN = "-"


@dataclass
class _Earlier:
    """The ids on the pages of a listing that come before the one in hand."""

    pages: int = 0
    first: Sequence[str] = ()
    last: Sequence[str] = ()
    counts: Counter[str] = field(default_factory=Counter)
    """How many records with each plain id they listed."""

    def add(self, ids: Sequence[str]) -> None:
        self.first, self.last = self.first if self.pages else ids, ids
        self.pages += 1
        for id_ in ids:
            plain, _, rank = id_.partition(_TWIN)
            self.counts[plain] = max(self.counts[plain], int(rank or 1))

    def repeats(self, ids: Sequence[str]) -> dict[int, str]:
        """By place, the earlier ids of a page that came before, or of rows that head every page."""
        if max(Counter(ids).values()) > len(ids) // 2 > 0:
            return {}  # Among so many twins, the same row in the same place shows nothing.
        first, last = ([id_.partition(_TWIN)[0] for id_ in p] for p in (self.first, self.last))
        if ids in (first, last):
            return dict(enumerate(self.first if ids == first else self.last))
        alike = takewhile(lambda three: len(set(three)) == 1, zip(ids, first, last, strict=False))
        return dict(enumerate(self.first[: len(list(alike))]))


class Identity:
    """Gives each row its `_id`. `listings` are the probes' results."""

    def __init__(
        self, ledger: Ledger, listings: Sequence[Listed], volatile: frozenset[str]
    ) -> None:
        self.links = RecordLinks(listings, volatile)
        self.key_column = _key_column([rows for _, rows in listings], volatile)
        self.cells_follow_query = False
        """Set for keyword searches, whose snippets and scores make cells a poor witness."""
        self._ledger = ledger
        self._volatile = volatile
        self._shares_links = any(self._shares(rows) for _, rows in listings)
        self._has_twins = bool(ledger.note("twins"))
        self._listings: dict[Query, _Earlier] = {}

    @property
    def doubt(self) -> str | None:
        """Why the number of records may be wrong."""
        if self._ledger.facts_of(AmbiguousRepeats):
            return (
                "some rows came on two pages, and nothing tells a repeat from an identical record"
            )
        return None

    def clean(self, row: Row) -> Row:
        wanted = row.wanted and self._clean(row.wanted)
        return Row(self._clean(row.cells), row.url and self.links.own(row.url), wanted)

    def _clean(self, cells: dict[str, str]) -> dict[str, str]:
        further = {n: self.links.clean(url) for n, url in cells.items() if n.endswith(" url")}
        return cells | further if further else cells

    def key(self, row: Row) -> str:
        """The id of the first record that looks like this clean row."""
        if row.url and self.links.identify:
            return _hash(row.url)
        if key := row.cells.get(self.key_column or ""):
            return _hash(key)
        return _hash(*self._stable(row.cells).values())

    def ids(self, ask: Ask, rows: Sequence[Row]) -> list[str]:
        """An id for each clean row of a page."""
        if not self.links.identify:
            rows = [Row(row.cells, None) for row in rows]
        keys = [self.key(row) for row in rows]
        first: dict[str, Mapping[str, str]] = {}
        stored = self._ledger.records(keys)
        ids = []
        for key, row in zip(keys, rows, strict=True):
            known = stored[key].cells if key in stored else first.setdefault(key, row.cells)
            if known is not row.cells and self._differ(known, row):
                key = _hash(key, *self._stable(row.cells).values())
            ids.append(key)
        if all(row.url for row in rows) or (len(set(ids)) == len(ids) and not stored):
            return ids
        return self._number_twins(ask, ids, rows)

    def _differ(self, known: Mapping[str, str], row: Row) -> bool:
        if known == row.cells:
            return False
        # A record's own page, or a relearned layout, names its cells otherwise.
        is_comparable = known.keys() == row.cells.keys()
        if row.url and not (is_comparable and (self._shares_links or not self.cells_follow_query)):
            return False
        return self._stable(known) != self._stable(row.cells)

    def _stable(self, cells: Mapping[str, str]) -> dict[str, str]:
        return {name: text for name, text in cells.items() if text and name not in self._volatile}

    def _shares(self, rows: Sequence[Row]) -> bool:
        """Whether rows with different titles have one link, so that it is not their own."""
        linked = [self.clean(row) for row in rows if row.url]
        looks = {(row.url, *self._stable(row.cells).values()) for row in linked}
        return len(looks) > len({row.url for row in linked})

    def _number_twins(self, ask: Ask, ids: list[str], rows: Sequence[Row]) -> list[str]:
        on_page = Counter(id_ for id_, row in zip(ids, rows, strict=True) if not row.url)
        if not self._has_twins and max(on_page.values()) > 1:
            self._has_twins = True
            self._ledger.set_note("twins", True)
            self._ledger.replace_facts([AmbiguousRepeats], [])
        is_counted = self._has_twins or not self.key_column
        earlier = self._earlier_pages(ask) if is_counted else _Earlier()
        repeats = earlier.repeats(ids)
        if self._has_twins and 0 < len(repeats) < len(ids):
            self._ledger.add_fact(AmbiguousRepeats())
        seen: Counter[str] = Counter()
        numbered = []
        for place, id_ in enumerate(ids):
            if id_ not in on_page or place in repeats:
                numbered.append(repeats.get(place, id_))
                continue
            if earlier.counts[id_] and not self._has_twins:
                self._ledger.add_fact(AmbiguousRepeats())
            seen[id_] += 1
            rank = earlier.counts[id_] + seen[id_]
            numbered.append(id_ if rank == 1 else f"{id_}{_TWIN}{rank}")
        return numbered

    def _earlier_pages(self, ask: Ask) -> _Earlier:
        """Kept from one page to the next, so that a long listing is not read again each time."""
        earlier = self._listings.pop(ask.query, None)
        if earlier is None or earlier.pages > ask.page:
            earlier = _Earlier()
        for page in range(earlier.pages, ask.page):
            earlier.add(self._ledger.ids(Ask(ask.query, page)) or [])
        if ask.page:
            self._listings[ask.query] = earlier
        if len(self._listings) > _REMEMBERED_LISTINGS:
            del self._listings[next(iter(self._listings))]
        return earlier


def _hash(*parts: str) -> str:
    # The letter keeps spreadsheets from reading an id as a number.
    return "r" + blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()


def _key_column(lists: Sequence[Sequence[Row]], volatile: frozenset[str]) -> str | None:
    """The first column of codes in which no two different rows agree."""
    rows = [row.cells for rows in lists for row in rows]
    distinct = {
        tuple(text for name, text in cells.items() if name not in volatile) for cells in rows
    }
    if len(distinct) < _ROWS_TO_SHOW_A_KEY:
        return None
    for name in rows[0]:
        values = {cells.get(name, "") for cells in rows}
        is_code = all(value and " " not in value for value in values)
        if name not in volatile and is_code and len(values) == len(distinct):
            return name
    return None
