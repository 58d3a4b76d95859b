"""JSON and JSON Lines."""

from __future__ import annotations

import codecs
import json
from collections.abc import Iterator
from io import TextIOWrapper
from typing import IO, Any

from scrapy.utils.serialize import ScrapyJSONEncoder

from hwcrawl.feeds.exporter import Row, RowExporter, Unreadable, with_mark


class _JsonWriter(RowExporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        # A legacy encoding lacks most characters, and JSON's own escapes lose none of them.
        is_unicode = codecs.lookup(self.encoding).name.startswith("utf")
        self._options = {"ensure_ascii": not is_unicode, **self._kwargs}
        # This error handler turns a lone surrogate into its own JSON escape.
        self._stream = codecs.getwriter(self.encoding)(file, "backslashreplace")

    def _text_of(self, file: IO[bytes]) -> IO[str]:
        return TextIOWrapper(file, with_mark(self.encoding))


class JsonLinesExporter(_JsonWriter):
    def start_exporting(self) -> None:
        self._encoder = ScrapyJSONEncoder(**self._options)

    def export_item(self, item: Any) -> None:
        self._stream.write(self._encoder.encode(self.row(item)) + "\n")

    def read(self, file: IO[bytes]) -> Iterator[Row]:
        for number, line in enumerate(self._text_of(file), 1):
            if line.strip():
                try:
                    yield _object(json.loads(line))
                except ValueError:
                    raise Unreadable(f"line {number} is not a JSON object") from None


class JsonExporter(_JsonWriter):
    def start_exporting(self) -> None:
        self._encoder = ScrapyJSONEncoder(**{"indent": self.indent or None, **self._options})
        self._separator = "\n"
        self._stream.write("[")

    def export_item(self, item: Any) -> None:
        self._stream.write(self._separator + self._encoder.encode(self.row(item)))
        self._separator = ",\n"

    def finish_exporting(self) -> None:
        self._stream.write("\n]\n")

    def read(self, file: IO[bytes]) -> Iterator[Row]:
        items = json.load(self._text_of(file))
        if not isinstance(items, list):
            raise Unreadable("it does not hold a JSON array")
        return map(_object, items)


def _object(item: Any) -> Row:
    if not isinstance(item, dict):
        raise Unreadable(f"{json.dumps(item)[:40]} is not a JSON object")
    return item
