"""The lists of rows that a record nests, laid flat for a spreadsheet."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from hwcrawl.feeds.exporter import Row


def file_beside(uri: str) -> str | None:
    """Where the blocks of a local `.csv` file go; None for any other feed."""
    is_local = len(scheme := urlsplit(uri).scheme) <= 1 or scheme == "file"
    return f"{uri[:-4]}-blocks.csv" if is_local and uri.lower().endswith(".csv") else None


def rows_of(item: Any) -> Iterator[Row]:
    """Each nested row of one of our records, with `_record` to join it by."""
    if type(item) is not dict or "_id" not in item or "_source" not in item:
        return
    for name, value in item.items():
        if type(value) is list and all(type(row) is dict for row in value):
            for number, row in enumerate(value, 1):
                yield row | {
                    "_record": item["_id"],
                    "_block": name,
                    "_id": f"{item['_id']}/{name}/{number}",
                    "_source": item["_source"],
                }
