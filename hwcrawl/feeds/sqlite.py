"""A SQLite database with one table, `items`."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO

from hwcrawl.feeds.columns import TypedExporter, with_currencies
from hwcrawl.feeds.evidence import CellType
from hwcrawl.feeds.exporter import Row, Unreadable

TYPES = {
    CellType.TEXT: "TEXT",
    CellType.INTEGER: "INTEGER",
    CellType.DECIMAL: "REAL",
    CellType.DATE: "DATE",
    CellType.DATETIME: "DATETIME",
    CellType.BOOLEAN: "BOOLEAN",
}


class SqliteExporter(TypedExporter):
    """SQLite works on named files and feeds are streams, so both ways go through a copy."""

    def write(self, names: list[str], rows: Iterable[Row]) -> None:
        if not names:
            return  # An empty file is an empty database.
        columns = with_currencies(self.columns(names, rows))
        names = [column.name for column in columns]
        types = (TYPES[column.format.type] for column in columns)
        schema = ", ".join(map(" ".join, zip(_identifiers(names), types, strict=True)))
        values = ([_storable(column.value(row)) for column in columns] for row in rows)
        with TemporaryDirectory() as folder:
            path = Path(folder, "feed")
            with closing(sqlite3.connect(path)) as database, database:
                database.execute(f"CREATE TABLE items ({schema})")
                database.executemany(
                    f"INSERT INTO items VALUES ({','.join('?' * len(names))})", values
                )
            with path.open("rb") as finished:
                copyfileobj(finished, self.file)

    def read(self, file: IO[bytes]) -> Iterator[Row]:
        with TemporaryDirectory() as folder:
            path = Path(folder, "feed")
            with path.open("wb") as copy:
                copyfileobj(file, copy)
            try:
                with closing(sqlite3.connect(path)) as database:
                    yield from _rows(database)
            except sqlite3.Error as error:
                raise Unreadable(error) from None


def _storable(value: object) -> object:
    """SQLite keeps dates as ISO 8601 text, which sorts and which its date functions read."""
    return str(value) if isinstance(value, date) else value


def _rows(database: sqlite3.Connection) -> Iterator[Row]:
    for kind, name in database.execute("SELECT type, name FROM sqlite_master"):
        if name != "items":
            raise Unreadable(f"its {kind} {name!r} would be lost")
    cursor = database.execute("SELECT * FROM items")
    names = [description[0] for description in cursor.description]
    for values in cursor:
        yield dict(zip(names, values, strict=True))


def _identifiers(names: list[str]) -> Iterator[str]:
    """Quoted names, numbered where they differ only in case, which SQLite ignores."""
    taken = set()
    for name in names:
        unique, number = name, 1
        while unique.lower() in taken:
            number += 1
            unique = f"{name} ({number})"
        taken.add(unique.lower())
        yield '"' + unique.replace('"', '""') + '"'
