"""The rule that says what a site's records are known by, and how it is chosen from the probes.

A record is known by its link, else by its key column, else by its stable cells. Shape counts for
more than the size of the sample, so that a small and a grown register lead to the same rule.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b

from hwcrawl.results import Row
from hwcrawl.results.drift import is_number
from hwcrawl.results.reading import ListedRows
from hwcrawl.results.volatile import counts_rows, is_copy, usual_cells, without_highlights
from hwcrawl.store.record_links import LinkRule, SeenLink, is_named_id, learn_link_rule, row_numbers

OWN_LINK = ""
"""Stands for `Row.url` among the names of the columns of links."""
ROWS_PER_CLASH = 50
"""A key that two records share no oftener than once in so many rows has a slip, not a meaning."""

_EXAMPLES = 10
_FEW_ROWS = 3
_ENOUGH_ROWS = 2000
"""Of one list, to judge its links and keys by. Later rows are checked as later pages are."""
_DATE_OR_AMOUNT = re.compile(
    r"\d{1,4}([-./])\w{1,3}\1\d{2,4}.*|\d\d?:\d\d.*|\W*[\d ,.']*\d[,.]\d{1,3}\W*|(?:1[89]|20)\d\d"
)
_FIRST_COLUMN_CODE = re.compile(r"(?=.*\d)(?:\S+|[^a-z]+)")
_LATER_COLUMN_CODE = re.compile(r"(?=.*\d{3})(?=.*[^\W\d])\S+")
_SERIAL = re.compile(r"(?:\d[-/]?){6,}")
_ANY_LINK = LinkRule()


@dataclass(frozen=True)
class Example:
    cells: dict[str, str]
    url: str | None


@dataclass(frozen=True)
class IdentityRule:
    by_link: bool = False
    key_column: str | None = None
    columns: tuple[str, ...] = ()
    """The stable columns, for a row with neither a link nor a key."""
    numeric: frozenset[str] = frozenset()
    """Those of them that could yet turn out to be counters."""
    volatile: frozenset[str] = frozenset()
    links: dict[str, LinkRule] = field(default_factory=dict)
    links_name_places: bool = False
    """Whether a link only says "third hit of this session", and so is no record's address."""
    examples: tuple[Example, ...] = ()
    """Some rows, by which a later run can tell what is renamed and what changes."""

    def __str__(self) -> str:
        return "its link" if self.by_link else self.key_column or "all its cells"

    def link_rule(self, column: str) -> LinkRule:
        return self.links.get(column, _ANY_LINK)

    def has_link(self, row: Row) -> bool:
        return self.by_link and bool(row.url)

    def has_key(self, row: Row) -> bool:
        """Whether more than its cells tell which record this row is."""
        return self.has_link(row) or bool(row.cells.get(self.key_column or ""))

    def id_of(self, row: Row) -> str:
        """The id of the first record that has this row's link, key or cells."""
        if self.by_link and row.url:
            return hashed(self.link_rule(OWN_LINK).identifying(row.url))
        if key := row.cells.get(self.key_column or ""):
            return hashed(key)
        return hashed(*self._values(row, self.columns))

    def wider_id_of(self, row: Row) -> str:
        """The id of a further record, which differs from the first in some other cell."""
        return hashed(self.id_of(row), *self._values(row, self.stable_names(row.cells)))

    def bucket_of(self, row: Row) -> str:
        """What all the sightings of a record share, even if more changes than is yet known."""
        if self.by_link and row.url:
            return hashed(self.link_rule(OWN_LINK).essential(row.url))
        if key := row.cells.get(self.key_column or ""):
            return hashed(without_highlights(key))
        names = (name for name in self.columns if name not in self.numeric)
        texts = dict.fromkeys(self.comparable(name, row.cells).strip(".…") for name in names)
        # A text that is part of another says nothing more, and may be an excerpt of it.
        return hashed(*(text for text in texts if sum(text in other for other in texts) == 1))

    def fingerprint(self, row: Row) -> str:
        """The same for a record in any run, as long as its stable cells stay as they are."""
        texts = (self.comparable(name, row.cells) for name in self.stable_names(row.cells))
        return hashed(self.bucket_of(row), *sorted(filter(None, texts)))

    def stable_names(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self.volatile]

    def comparable(self, name: str, cells: Mapping[str, str]) -> str:
        """A cell, less what may differ between two sightings of it."""
        text = cells.get(name, "")
        return self.link_rule(name).essential(text) if is_link(name) else without_highlights(text)

    def _values(self, row: Row, names: Iterable[str]) -> list[str]:
        filled = ((name, text) for name in names if (text := row.cells.get(name)))
        return [self.link_rule(n).identifying(text) if is_link(n) else text for n, text in filled]


def hashed(*parts: str) -> str:
    # The letter keeps spreadsheets from reading an id as a number.
    return "r" + blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()


def is_link(column: str) -> bool:
    return column.endswith(" url")


def link_in(row: Row, column: str) -> str | None:
    return row.url if column == OWN_LINK else row.cells.get(column)


def choose_rule(listings: Sequence[ListedRows], volatile: frozenset[str]) -> IdentityRule:
    lists = [rows for _, rows in listings if rows]
    every = [row for rows in lists for row in rows]
    names = list(dict.fromkeys(name for row in every for name in row.cells))
    volatile |= {name for name in names if _adds_nothing(name, lists)}
    columns = [name for name in names if name not in volatile]
    linked = [OWN_LINK, *filter(is_link, names)]
    listings = [(typed, rows[:_ENOUGH_ROWS]) for typed, rows in listings]
    lists = [rows[:_ENOUGH_ROWS] for rows in lists]
    rule = IdentityRule(
        columns=tuple(columns),
        numeric=frozenset(n for n in columns if _is_numeric(_filled(n, every))),
        volatile=volatile,
        links={name: learn_link_rule(_seen_links(listings, name, volatile)) for name in linked},
        examples=tuple(Example(row.cells, row.url) for row in every[:_EXAMPLES]),
    )
    links = witness(rule, lists, OWN_LINK)
    numbering = set(row_numbers(_seen_links(listings, OWN_LINK, volatile)))
    may_name_places = bool(numbering - rule.links[OWN_LINK].tokens - rule.links[OWN_LINK].passing)
    filled = [name for name in columns if usual_cells(name, every)]
    keys = (name for name in filled if _holds_codes(name, every, is_first=name == filled[0]))
    return replace(
        rule,
        by_link=any(row.url for row in every) and _is_key(links) and not may_name_places,
        key_column=next((name for name in keys if _is_key(witness(rule, lists, name))), None),
        links_name_places=links.is_unique and links.is_reused,
    )


@dataclass(frozen=True)
class Witness:
    """What the probes show of a column, or the link, as a name for records."""

    is_unique: bool
    """Within one list, different rows have different values."""
    is_steady: bool
    """From list to list, a row keeps its value and a value keeps its row."""
    is_reused: bool
    """Other lists give the same values to other rows."""


def witness(rule: IdentityRule, lists: Sequence[Sequence[Row]], column: str) -> Witness:
    value_of = _reader_of(rule, column)
    clashes = rows_seen = 0
    verdicts: Counter[str] = Counter()
    look_by_value: dict[str, frozenset[str]] = {}
    value_by_look: dict[frozenset[str], str] = {}
    listed = (
        {(value, _look(rule, row, column)) for row in rows if (value := value_of(row))}
        for rows in lists
    )
    # The same list, fetched twice, would vouch even for links that name places.
    for pairs in dict.fromkeys(map(frozenset, listed)):
        rows_seen += len(pairs)
        fullest = dict(sorted(pairs, key=lambda pair: len(pair[1])))
        clashes += sum(not look <= fullest[value] for value, look in pairs)
        looks = Counter(look for _, look in pairs)
        for value, look in pairs:
            is_telling = looks[look] == 1 and len(look) > 1
            if earlier := look_by_value.get(value):
                verdicts["kept" if 2 * len(look & earlier) >= len(look) else "reused"] += 1
            if is_telling and value_by_look.get(look, value) != value:
                verdicts["changed"] += 1
        look_by_value |= dict(pairs)
        value_by_look |= {look: value for value, look in pairs if looks[look] == 1}
    # A few disagreements are records that look alike, or that were edited.
    allowed = max(_FEW_ROWS, verdicts["kept"])
    return Witness(
        is_unique=clashes * ROWS_PER_CLASH <= rows_seen,
        is_steady=verdicts["changed"] + verdicts["reused"] < allowed,
        is_reused=verdicts["reused"] >= allowed,
    )


def _reader_of(rule: IdentityRule, column: str) -> Callable[[Row], str | None]:
    if column == OWN_LINK:
        return lambda row: row.url and rule.link_rule(OWN_LINK).identifying(row.url)
    return lambda row: row.cells.get(column)


def _look(rule: IdentityRule, row: Row, but_for: str) -> frozenset[str]:
    names = (name for name in rule.stable_names(row.cells) if name != but_for and row.cells[name])
    return frozenset(f"{name}\0{rule.comparable(name, row.cells)}" for name in names)


def _is_key(found: Witness) -> bool:
    return found.is_unique and found.is_steady


def _filled(name: str, rows: Sequence[Row]) -> list[str]:
    return [text for row in rows if (text := row.cells.get(name))]


def _is_numeric(texts: Sequence[str]) -> bool:
    return bool(texts) and all(map(is_number, texts))


def _holds_codes(name: str, rows: Sequence[Row], *, is_first: bool) -> bool:
    """Whether a column looks like references. Any column may be unique by chance."""
    values = _filled(name, rows)
    if is_link(name) or all(map(_DATE_OR_AMOUNT.fullmatch, values)):
        return False
    if is_first:
        return all(map(_FIRST_COLUMN_CODE.fullmatch, values))
    # Counters and amounts vary in length; serial numbers seldom do.
    is_serial = len(set(map(len, values))) == 1 and all(map(_SERIAL.fullmatch, values))
    return is_serial or all(map(_LATER_COLUMN_CODE.fullmatch, values))


def _adds_nothing(name: str, lists: Sequence[Sequence[Row]]) -> bool:
    """Whether a column only numbers the rows, or only repeats a part of another."""
    filled = [row for rows in lists for row in rows if row.cells.get(name)]
    if filled and all(is_copy(name, row.cells) for row in filled):
        return not _holds_codes(name, filled, is_first=True)
    if is_named_id(name):  # A list in order of `id` counts from 1 as well.
        return False
    return any(len(rows) > 1 for rows in lists) and all(counts_rows(name, rows) for rows in lists)


def _seen_links(
    listings: Sequence[ListedRows], column: str, volatile: frozenset[str]
) -> list[list[SeenLink]]:
    return [
        [SeenLink(url, row.look(volatile), typed) for row in rows if (url := link_in(row, column))]
        for typed, rows in listings
    ]
