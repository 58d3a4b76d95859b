"""Appending without repeats.

Every run emits all that its ledger holds, so most of an appended run is already in the file. Each
old row stays where it is and cancels one new row of the same identity, from which it takes the
cells that it lacks. The new rows wait in a temporary database, so memory stays flat.
"""

from __future__ import annotations

import pickle
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from hashlib import blake2b

from hwcrawl.feeds.exporter import Row, Unreadable

KEY = ("_source", "_id")
CIRCUMSTANCES = ("_fetched_at", "_query")
"""These tell when and how an item was found, and not what it is."""
BLANK = (None, "")

_TAKE = "SELECT rowid, row FROM new WHERE identity = ? LIMIT 1"


def merged(old: Iterable[Row], new: Iterable[Row]) -> Iterator[Row]:
    new_names: set[str] = set()
    old_names: set[str] = set()
    with closing(sqlite3.connect("")) as waiting:
        waiting.execute("CREATE TABLE new (identity, row)")
        for row in new:
            new_names.update(row)
            waiting.execute(
                "INSERT INTO new VALUES (?, ?)", (_identity(row, row), pickle.dumps(row))
            )
        waiting.execute("CREATE INDEX identities ON new (identity)")
        for row in old:
            old_names.update(row)
            if twin := waiting.execute(_TAKE, [_identity(row, new_names)]).fetchone():
                waiting.execute("DELETE FROM new WHERE rowid = ?", twin[:1])
                row = _filled(row, pickle.loads(twin[1]))
            yield row
        require_key(old_names, new_names)
        for (stored,) in waiting.execute("SELECT row FROM new ORDER BY rowid"):
            yield pickle.loads(stored)


def require_key(old_names: Collection[str], new_names: Collection[str]) -> None:
    for name in KEY:
        if old_names and name in new_names and name not in old_names:
            raise Unreadable(f"it has no {name} column, by which repeats are recognised")


def _identity(row: Row, names: Collection[str]) -> bytes:
    """The key, or else the cells under `names`, which leaves out columns that a user added."""
    if row.get("_id") not in BLANK:
        names = KEY
    # As text, because a column's type may differ between the old file and the new one.
    cells = sorted(
        (name, str(value).removesuffix(".0") if isinstance(value, float) else str(value))
        for name in names
        if name not in CIRCUMSTANCES and (value := row.get(name)) not in BLANK
    )
    return blake2b(ascii(cells).encode(), digest_size=16).digest()


def _filled(row: Row, twin: Row) -> Row:
    return row | {name: value for name, value in twin.items() if row.get(name) in BLANK}
