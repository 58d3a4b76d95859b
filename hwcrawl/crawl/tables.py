"""The CSV files that a harvest leaves beside its report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from hwcrawl.feeds.csv import CsvExporter
from hwcrawl.feeds.extension import source_name
from hwcrawl.sources.context import Context


def write_table(
    context: Context, name: str, columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> Path:
    """Several sites may share the report's folder, so the file is named after this one."""
    folder = context.arguments.report or context.ledger.path.parent
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{source_name(context.site.url)}.csv"
    with path.open("wb") as file:
        CsvExporter(file).write(list(columns), (dict(zip(columns, r, strict=True)) for r in rows))
    return path
