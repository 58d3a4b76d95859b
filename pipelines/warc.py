"""Writes the pages behind the items to the `warc` file, and names their WARC records in each item.

Pages come from the ledger, so that a resumed run's file is whole. The ledger keeps a page's
status, type and decoded body, and no other header.
"""

from __future__ import annotations

from hashlib import sha256
from http.client import responses
from io import BytesIO
from pathlib import Path
from typing import Any, Self
from uuid import NAMESPACE_URL, uuid5

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from hwcrawl.items import PAGES_KEY
from hwcrawl.store.ledger import StoredPage


class WarcPipeline:
    def __init__(self, path: Path, software: str) -> None:
        from warcio.warcwriter import WARCWriter  # Few runs need it.

        self._path, self._partial = path, path.with_name(f"{path.name}.part")
        self._file = self._partial.open("wb")
        self._writer = WARCWriter(self._file, gzip=path.suffix == ".gz")
        info = self._writer.create_warcinfo_record(path.name, {"software": software})
        self._writer.write_record(info)
        self._written: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (path := getattr(getattr(crawler.spider, "arguments", None), "warc", None)):
            raise NotConfigured
        return cls(path, crawler.settings["USER_AGENT"])

    def process_item(self, item: Any) -> Any:
        cells = ItemAdapter(item)
        for column, page in cells.pop(PAGES_KEY, {}).items():
            cells[column] = page and _record_id(page)
            if page and cells[column] not in self._written:
                self._write(page, cells[column])
        return item

    def _write(self, page: StoredPage, record_id: str) -> None:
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
            warc_headers_dict={
                "WARC-Record-ID": record_id,
                "WARC-Date": page.fetched_at.replace("+00:00", "Z"),
            },
        )
        self._writer.write_record(record)
        self._written.add(record_id)

    def close_spider(self) -> None:
        """A run that got nothing leaves an earlier file as it was."""
        self._file.close()
        if self._written:
            self._partial.replace(self._path)
        else:
            self._partial.unlink()


def _record_id(page: StoredPage) -> str:
    """The same in each run that uses the stored page. Searches sent by POST share an address."""
    name = f"{page.response.url} {page.fetched_at} {sha256(page.response.body).hexdigest()}"
    return f"<{uuid5(NAMESPACE_URL, name).urn}>"
