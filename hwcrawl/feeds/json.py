"""JSON and JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import IO, Any

from scrapy.utils.serialize import ScrapyJSONEncoder

from hwcrawl.feeds.exporter import Row, RowExporter, Unreadable


class JsonLinesExporter(RowExporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self._encoder = ScrapyJSONEncoder(**{"ensure_ascii": False, **self._kwargs})

    def export_item(self, item: Any) -> None:
        self.file.write(_encoded(self._encoder.encode(self.row(item)) + "\n"))

    def read(self, file: IO[bytes]) -> Iterator[Row]:
        for number, line in enumerate(file, 1):
            if line.strip():
                try:
                    yield _object(json.loads(line))
                except ValueError:
                    raise Unreadable(f"line {number} is not a JSON object") from None


class JsonExporter(RowExporter):
    def start_exporting(self) -> None:
        options = {"ensure_ascii": False, "indent": self.indent or None, **self._kwargs}
        self._encoder = ScrapyJSONEncoder(**options)
        self._separator = "\n"
        self.file.write(b"[")

    def export_item(self, item: Any) -> None:
        self.file.write(_encoded(self._separator + self._encoder.encode(self.row(item))))
        self._separator = ",\n"

    def finish_exporting(self) -> None:
        self.file.write(b"\n]\n")

    def read(self, file: IO[bytes]) -> Iterator[Row]:
        items = json.load(file)
        if not isinstance(items, list):
            raise Unreadable("it does not hold a JSON array")
        return map(_object, items)


def _encoded(text: str) -> bytes:
    """JSON is always UTF-8 (RFC 8259). A lone surrogate becomes its own JSON escape."""
    return text.encode("utf-8", "backslashreplace")


def _object(item: Any) -> Row:
    if not isinstance(item, dict):
        raise Unreadable(f"{json.dumps(item)[:40]} is not a JSON object")
    return item
