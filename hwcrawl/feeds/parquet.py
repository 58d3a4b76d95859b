"""Parquet, through pyarrow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO

from hwcrawl.feeds.columns import Kind, infer, typed
from hwcrawl.feeds.exporter import Row, TableExporter

GROUP_ROWS = 20_000
TYPES = {
    Kind.TEXT: "string",
    Kind.INTEGER: "int64",
    Kind.DECIMAL: "float64",
    Kind.DATE: "date32",
    Kind.BOOLEAN: "bool",
}


class ParquetExporter(TableExporter):
    needs = ("pyarrow", "parquet")

    def write(self, names: list[str], rows: Iterable[Row]) -> None:
        import pyarrow.parquet  # type: ignore[import-untyped]

        columns = infer(names, rows)
        schema = pyarrow.schema([(column.name, TYPES[column.kind]) for column in columns])
        values = typed(columns, rows)
        with pyarrow.parquet.ParquetWriter(self.file, schema) as writer:
            while group := list(islice(values, GROUP_ROWS)):
                writer.write(pyarrow.table(list(zip(*group, strict=True)), schema=schema))

    def read(self, file: IO[bytes]) -> Iterator[Row]:
        import pyarrow.parquet

        for batch in pyarrow.parquet.ParquetFile(file).iter_batches(GROUP_ROWS):
            yield from batch.to_pylist()
