"""The facts of one site's run, in one SQLite file.

A page, its answer and its records are committed together, so a killed run loses only the requests
in flight. Everything else (the planner, the feed) is rebuilt from these facts.
"""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from hwcrawl.outcome import Status, Stop
from hwcrawl.proof.facts import AmbiguousRepeats
from hwcrawl.query import Acceptance, Answer, Ask, Precision, Total
from hwcrawl.store.schema import FORMAT, migrate
from hwcrawl.store.serialization import dump_fact, dump_query, load_fact, load_query, to_json

Item = dict[str, Any]
_Fact = TypeVar("_Fact")
FROM_READINGS = "read: "
"""Starts the name of a note that is forgotten with the readings."""
_BATCH = 500
_IN_BUCKETS = (
    "id IN (SELECT value FROM json_each(?1)) OR bucket IN (SELECT value FROM json_each(?1))"
)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class DamagedLedger(sqlite3.DatabaseError):
    """The file is no database, or parts of it are lost."""


class StoredPage(NamedTuple):
    response: Response
    fetched_at: str


class StoredAnswer(NamedTuple):
    answer: Answer
    """Without its records."""
    ids: list[str]
    new: int


class StoredRecord(NamedTuple):
    id: str
    url: str | None
    cells: dict[str, str]
    query: str
    """The query that first showed it, as the user would write it."""
    fetched_at: str
    page: str
    """The key of the stored page that first showed it."""
    feed_cells: dict[str, str] | None = None
    """What the feed shows in place of `cells`, where the site file has columns."""
    bucket: str | None = None
    """What `Identity` looks it up by, where that is not its id."""
    links_as_given: dict[str, str] | None = None

    def as_given(self, url: str) -> str:
        """One of its links as the page had it, with any token that the site may ask for."""
        return (self.links_as_given or {}).get(url, url)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def age_of(moment: str) -> timedelta:
    return datetime.now(UTC) - datetime.fromisoformat(moment)


class Ledger:
    """Holds its file locked while open. Nothing is durable until `commit`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._db = sqlite3.connect(path, timeout=0)
        try:
            self._prepare(path)
        except BaseException as error:
            self._db.close()
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                raise DamagedLedger(str(error)) from None
            raise

    def _prepare(self, path: Path) -> None:
        try:
            self._db.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
                # Ids are random, so each commit touches index pages all over: merge them seldom.
                "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 8000;"
                "BEGIN EXCLUSIVE; COMMIT;"
            )
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            reason = f"Another run is using {path.parent}. Wait for it, or name another state."
            raise Stop(Status.FAILED, reason) from None
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise Stop(Status.FAILED, f"{path} was written by a newer hwcrawl. Upgrade to read it.")
        # Damage that came to light only in mid-run would stop every later run as well.
        if self._db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise DamagedLedger("it fails SQLite's integrity check")
        migrate(self._db, version)

    def commit(self) -> None:
        self._db.commit()

    def close(self) -> None:
        self._db.close()

    def copy_to(self, path: Path) -> None:
        self.commit()
        with closing(sqlite3.connect(path)) as copy:
            self._db.backup(copy)

    def clear(self) -> None:
        for table in "notes", "facts", "pages", "answers", "records", "items":
            self._db.execute(f"DELETE FROM {table}")

    def note(self, name: str) -> Any:
        """A JSON value that a job stored, or None."""
        row = self._db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return row and json.loads(row[0])

    def set_note(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO notes VALUES (?, ?)", (name, to_json(value)))

    def add_fact(self, fact: object) -> None:
        """Store a fact from `hwcrawl.proof.facts`, unless an equal one is stored."""
        self._db.execute("INSERT OR IGNORE INTO facts VALUES (?, ?)", dump_fact(fact))

    def facts(self) -> list[Any]:
        """Every stored fact, the oldest first."""
        rows = self._db.execute("SELECT kind, fields FROM facts ORDER BY rowid")
        return [load_fact(*row) for row in rows]

    def facts_of(self, kind: type[_Fact]) -> list[_Fact]:
        select = "SELECT kind, fields FROM facts WHERE kind = ? ORDER BY rowid"
        return [load_fact(*row) for row in self._db.execute(select, (kind.__name__,))]

    def replace_facts(self, kinds: Iterable[type], facts: Iterable[object]) -> None:
        """Store `facts` in place of all the stored facts of these classes."""
        rows = [dump_fact(fact) for fact in facts]  # If one is refused, nothing has changed.
        self._db.executemany("DELETE FROM facts WHERE kind = ?", ((k.__name__,) for k in kinds))
        self._db.executemany("INSERT OR IGNORE INTO facts VALUES (?, ?)", rows)

    def page(self, key: str) -> StoredPage | None:
        row = self._db.execute("SELECT * FROM pages WHERE key = ?", (key,)).fetchone()
        if not row:
            return None
        _, url, status, content_type, sets_cookie, fetched_at, packed = row
        try:
            body = zlib.decompress(packed)
        except zlib.error:  # SQLite does not check contents. A damaged page is fetched again.
            return None
        headers = Headers({"Content-Type": content_type})
        if sets_cookie:  # That the site sets cookies is a fact to keep; their values are secrets.
            headers["Set-Cookie"] = ""
        kind = responsetypes.from_args(headers=headers, url=url, body=body)
        return StoredPage(kind(url, status=status, headers=headers, body=body), fetched_at)

    def add_page(self, key: str, response: Response) -> None:
        content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
        facts = response.url, response.status, content_type, "Set-Cookie" in response.headers
        self._db.execute(
            "REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)",
            (key, *facts, now(), zlib.compress(response.body, 1)),
        )

    def url_of(self, key: str) -> str | None:
        """The address of a stored page."""
        row = self._db.execute("SELECT url FROM pages WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row else None

    def fetched_at(self, key: str) -> str | None:
        row = self._db.execute("SELECT fetched_at FROM pages WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row else None

    def last_fetch(self) -> str | None:
        row = self._db.execute("SELECT fetched_at FROM pages ORDER BY rowid DESC").fetchone()
        return str(row[0]) if row else None

    def forget_empty(self, keys: Iterable[str]) -> None:
        """Drop these pages, and each answer without records: its page, if kept, gives it again."""
        self._db.executemany("DELETE FROM pages WHERE key = ?", ((key,) for key in keys))
        self._db.execute("DELETE FROM answers WHERE ids = '[]'")

    def add_answer(self, answer: Answer, new: int) -> None:
        """`new` is how many of its records were not yet stored."""
        self._db.execute(
            "REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                dump_query(answer.ask.query),
                answer.ask.page,
                *(answer.total or (None, None)),
                answer.more,
                answer.overflow,
                answer.cap,
                answer.acceptance,
                to_json([record.id for record in answer.records]),
                new,
            ),
        )

    def answers(self) -> Iterator[StoredAnswer]:
        rows = self._db.execute("SELECT * FROM answers ORDER BY rowid")
        for query, page, number, precision, more, overflow, cap, acceptance, ids, new in rows:
            total = Total(number, Precision(precision)) if precision else None
            facts = total, bool(more), bool(overflow), cap, Acceptance(acceptance)
            answer = Answer(Ask(load_query(query), page), (), *facts)
            yield StoredAnswer(answer, json.loads(ids), new)

    def ids(self, ask: Ask) -> list[str] | None:
        """The ids of the records on a page, if it was answered."""
        row = self._db.execute(
            "SELECT ids FROM answers WHERE query = ? AND page = ?",
            (dump_query(ask.query), ask.page),
        ).fetchone()
        return json.loads(row[0]) if row else None

    def forget_answers(self) -> None:
        """Keep the records, and drop which pages listed them."""
        self._db.execute("DELETE FROM answers")

    def forget_readings(self) -> None:
        """Drop what was read from the pages, so that they can be read again."""
        for table in "answers", "records", "items":
            self._db.execute(f"DELETE FROM {table}")
        self._db.execute("DELETE FROM notes WHERE name LIKE ? || '%'", (FROM_READINGS,))
        self.replace_facts([AmbiguousRepeats], [])

    def add_records(self, records: Iterable[StoredRecord]) -> int:
        """Store the records whose ids are new, and give their number."""
        rows = (
            (id_, url, to_json(cells), query, at, page, _packed(feed), bucket, _packed(links))
            for id_, url, cells, query, at, page, feed, bucket, links in records
        )
        insert = "INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        return self._db.executemany(insert, rows).rowcount

    def records(self, ids: Sequence[str]) -> dict[str, StoredRecord]:
        where = "id IN (SELECT value FROM json_each(?))"
        return {record.id: record for record in self._records(where, to_json(ids))}

    def records_in(self, buckets: Sequence[str]) -> list[StoredRecord]:
        return self._records(_IN_BUCKETS, to_json(buckets))

    def buckets_among(self, buckets: Sequence[str]) -> set[str]:
        """The buckets of `records_in`, without the cost of loading their cells."""
        select = f"SELECT coalesce(bucket, id) FROM records WHERE {_IN_BUCKETS}"
        return {bucket for (bucket,) in self._db.execute(select, (to_json(buckets),))}

    def records_after(self, count: int, limit: int) -> list[StoredRecord]:
        """Up to `limit` records, in the order found, skipping the first `count`."""
        return self._records("rowid > ? ORDER BY rowid LIMIT ?", count, limit)

    def all_records(self) -> Iterator[StoredRecord]:
        for start in range(0, self.record_count(), _BATCH):
            yield from self.records_after(start, _BATCH)

    def record_count(self) -> int:
        return int(self._db.execute("SELECT max(rowid) FROM records").fetchone()[0] or 0)

    def _records(self, where: str, *values: object) -> list[StoredRecord]:
        rows = self._db.execute(f"SELECT * FROM records WHERE {where}", values)
        return [
            StoredRecord(
                id_, url, json.loads(cells), query, at, page, _loaded(feed), bucket, _loaded(links)
            )
            for id_, url, cells, query, at, page, feed, bucket, links in rows
        ]

    def add_item(self, id_: str, item: Item) -> bool:
        """Store a feed item unless one has this id. Gives whether it was new."""
        insert = "INSERT OR IGNORE INTO items VALUES (?, ?)"
        return self._db.execute(insert, (id_, to_json(item))).rowcount > 0

    def forget_items(self) -> None:
        self._db.execute("DELETE FROM items")

    def item(self, id_: str) -> Item | None:
        row = self._db.execute("SELECT item FROM items WHERE id = ?", (id_,)).fetchone()
        return json.loads(row[0]) if row else None

    def has_item(self, id_: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM items WHERE id = ?", (id_,)).fetchone())

    def item_count(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(rowid), 0) FROM items").fetchone()[0])

    def items_after(self, count: int, limit: int) -> list[Item]:
        """Up to `limit` items, in the order stored, skipping the first `count`."""
        select = "SELECT item FROM items WHERE rowid > ? ORDER BY rowid LIMIT ?"
        return [json.loads(item) for (item,) in self._db.execute(select, (count, limit))]


def _packed(table: dict[str, str] | None) -> str | None:
    return to_json(table) if table else None


def _loaded(text: str | None) -> dict[str, str] | None:
    return json.loads(text) if text else None
