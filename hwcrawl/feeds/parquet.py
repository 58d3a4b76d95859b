"""Parquet, through pyarrow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO

from hwcrawl.feeds.columns import TypedExporter, with_currencies
from hwcrawl.feeds.evidence import CellType
from hwcrawl.feeds.exporter import Row

GROUP_ROWS = 20_000
TYPES = {
    CellType.TEXT: "string",
    CellType.INTEGER: "int64",
    CellType.DECIMAL: "float64",
    CellType.DATE: "date32",
    CellType.DATETIME: "timestamp[us]",
    CellType.BOOLEAN: "bool",
}


class ParquetExporter(TypedExporter):
    needs = ("pyarrow", "parquet")

    def write(self, names: list[str], rows: Iterable[Row]) -> None:
        import pyarrow.parquet  # type: ignore[import-untyped]

        columns = with_currencies(self.columns(names, rows))
        schema = pyarrow.schema([(column.name, TYPES[column.format.type]) for column in columns])
        values = ([column.value(row) for column in columns] for row in rows)
        with pyarrow.parquet.ParquetWriter(self.file, schema) as writer:
            while group := list(islice(values, GROUP_ROWS)):
                writer.write(pyarrow.table(list(zip(*group, strict=True)), schema=schema))

    def read(self, file: IO[bytes]) -> Iterator[Row]:
        import pyarrow.parquet

        for batch in pyarrow.parquet.ParquetFile(file).iter_batches(GROUP_ROWS):
            yield from batch.to_pylist()
