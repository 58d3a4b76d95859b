"""Writes the pages of `siphon`'s documents to the file that its `warc` argument names.

Pages come from the ledger, so that a resumed run's file is whole. The ledger keeps a page's
status, type and decoded body, and no other header.
"""

from __future__ import annotations

from http.client import responses
from io import BytesIO
from pathlib import Path
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from hwcrawl.crawl.ledger import StoredPage
from hwcrawl.jobs.siphon import PAGE_KEY


class WarcPipeline:
    def __init__(self, path: Path, software: str) -> None:
        from warcio.warcwriter import WARCWriter  # Few runs need it.

        self._path, self._partial = path, path.with_name(f"{path.name}.part")
        self._file = self._partial.open("wb")
        self._writer = WARCWriter(self._file, gzip=path.suffix == ".gz")
        info = self._writer.create_warcinfo_record(path.name, {"software": software})
        self._writer.write_record(info)
        self._has_pages = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (path := getattr(getattr(crawler.spider, "arguments", None), "warc", None)):
            raise NotConfigured
        return cls(path, crawler.settings["USER_AGENT"])

    def process_item(self, item: Any) -> Any:
        if page := ItemAdapter(item).pop(PAGE_KEY, None):
            self._write(page)
        return item

    def _write(self, page: StoredPage) -> None:
        from warcio.statusandheaders import StatusAndHeaders

        response = page.response
        headers = [
            ("Content-Type", (response.headers.get("Content-Type") or b"").decode("latin-1")),
            ("Content-Length", str(len(response.body))),
        ]
        status = f"{response.status} {responses.get(response.status, '')}"
        record = self._writer.create_warc_record(
            response.url,
            "response",
            payload=BytesIO(response.body),
            length=len(response.body),
            http_headers=StatusAndHeaders(status, headers, protocol="HTTP/1.1"),
            warc_headers_dict={"WARC-Date": page.fetched_at.replace("+00:00", "Z")},
        )
        self._writer.write_record(record)
        self._has_pages = True

    def close_spider(self) -> None:
        """A run that got nothing leaves an earlier file as it was."""
        self._file.close()
        if self._has_pages:
            self._partial.replace(self._path)
        else:
            self._partial.unlink()
