"""A CSV, Excel, JSON or XML file as a source."""

from __future__ import annotations

from hwcrawl.sources.api.source import ApiSource


class FileSource(ApiSource):
    """It has one page, no fields, and a record in each row."""

    kind = "file"

    @property
    def may_repeat_records(self) -> bool:
        return False
