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
from scrapy.signals import spider_closed

from hwcrawl.deliveries import Deliveries
from hwcrawl.drafts import partial_names
from hwcrawl.items import PAGES_KEY
from hwcrawl.signals import feed_noted
from hwcrawl.store.ledger import StoredPage


class WarcPipeline:
    def __init__(self, crawler: Crawler, path: Path) -> None:
        from warcio.warcwriter import WARCWriter  # Few runs need it.

        self._signals = crawler.signals
        self._deliveries = Deliveries(crawler)
        self._path, self._draft = path, path.with_name(f"{path.name}.part")
        self._file = self._draft.open("wb")
        self._writer = WARCWriter(self._file, gzip=path.suffix == ".gz")
        software = crawler.settings["USER_AGENT"]
        info = self._writer.create_warcinfo_record(path.name, {"software": software})
        self._writer.write_record(info)
        self._written: set[str] = set()
        # Interrupted sites end only after the pipelines have closed.
        crawler.signals.connect(self._put_in_place, spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (path := getattr(getattr(crawler.spider, "arguments", None), "warc", None)):
            raise NotConfigured
        return cls(crawler, path)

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

    def _put_in_place(self) -> None:
        """A run that got nothing, or stopped with less, leaves an earlier file as it was."""
        self._file.close()
        if not self._written:
            self._draft.unlink()
            return
        target = self._path
        names = partial_names(str(self._path))
        while not self._deliveries.is_finished() and _holds_more(target, len(self._written)):
            target = Path(next(names))
        self._draft.replace(target)
        if target != self._path:
            note = f"{self._path} holds more pages, so this unfinished run's are in {target}."
            self._signals.send_catch_log(feed_noted, note=note, source=None)


def _holds_more(path: Path, pages: int) -> bool:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    try:
        with path.open("rb") as file:
            return sum(record.rec_type == "response" for record in ArchiveIterator(file)) > pages
    except FileNotFoundError:
        return False
    except ArchiveLoadFailed:  # What cannot be counted may be worth more.
        return True


def _record_id(page: StoredPage) -> str:
    """The same in each run that uses the stored page. Searches sent by POST share an address."""
    name = f"{page.response.url} {page.fetched_at} {sha256(page.response.body).hexdigest()}"
    return f"<{uuid5(NAMESPACE_URL, name).urn}>"
