"""What the formats share: items as plain rows, and a spool for those that need every column."""

from __future__ import annotations

import codecs
import pickle
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import IO, Any, ClassVar, Protocol, runtime_checkable

from scrapy.exporters import BaseItemExporter

Row = dict[str, Any]

BATCH_ROWS = 500
SPOOL_MEMORY = 2**20


class Unreadable(ValueError):
    """An existing feed that could not be written again without loss."""


@runtime_checkable
class Appendable(Protocol):
    """An exporter that can read its format back, as appending without repeats needs."""

    def read(self, file: IO[bytes]) -> Iterator[Row]:
        """Raises ValueError, naming the place, at anything that a row cannot hold."""


@runtime_checkable
class Countable(Protocol):
    """An exporter that cannot read its format back, but can tell how many rows a file has."""

    def count(self, file: IO[bytes]) -> int: ...


def ours_last(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: name.startswith("_"))


def with_mark(encoding: str) -> str:
    """The same encoding, but that UTF-8 is written with a byte order mark, and read past one."""
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


class RowExporter(BaseItemExporter):
    needs: ClassVar[tuple[str, str] | None] = None
    """The module that the format needs, and the extra that installs it."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self.file = file
        self.encoding: str = self.encoding or "utf-8"

    def row(self, item: Any) -> Row:
        # A plain dict has no field serializers, and looking for them costs more than the export.
        if type(item) is dict and self.fields_to_export is None:
            return item.copy()
        return dict(self.get_serialized_fields(item))


class Table:
    """Rows spooled to disk, so that memory stays flat until the last column is known."""

    def __init__(self) -> None:
        self.names: dict[str, Any] = {}
        self._batch: list[Row] = []
        self._spooled = 0
        self._spool = SpooledTemporaryFile(SPOOL_MEMORY)  # noqa: SIM115

    def add(self, row: Row) -> None:
        self.names.update(row)
        self._batch.append(row)
        if len(self._batch) == BATCH_ROWS:
            pickle.dump(self._batch, self._spool)
            self._batch, self._spooled = [], self._spooled + 1

    def __iter__(self) -> Iterator[Row]:
        self._spool.seek(0)
        for _ in range(self._spooled):
            yield from pickle.load(self._spool)
        yield from self._batch

    def close(self) -> None:
        self._spool.close()


class TableExporter(RowExporter):
    """Writes its file when the run closes: the site's columns as first seen, then ours."""

    def start_exporting(self) -> None:
        self.export_empty_fields = True
        self._table = Table()

    def export_item(self, item: Any) -> None:
        self._table.add(self.row(item))

    def finish_exporting(self) -> None:
        names = list(self._table.names)
        if self.fields_to_export is None:
            names = ours_last(names)
        try:
            self.write(names, self._table)
        finally:
            self._table.close()

    @abstractmethod
    def write(self, names: list[str], rows: Iterable[Row]) -> None:
        """`rows` may be read more than once."""
