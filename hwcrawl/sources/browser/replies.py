"""Reads the replies to a shortcut, and adds what only the rendered page showed: links and names."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urljoin

from scrapy.http import HtmlResponse, Response, TextResponse
from w3lib.html import replace_entities

from hwcrawl.query import Acceptance, Precision, Total
from hwcrawl.results import Reading, Row, jsonreply
from hwcrawl.results.arrays import record_path
from hwcrawl.results.urls import resolve
from hwcrawl.sources.browser.address import Place
from hwcrawl.sources.browser.links import LinkPattern, own_links
from hwcrawl.sources.browser.paging import as_response
from hwcrawl.sources.browser.shortcut import NoShortcut, Turn
from hwcrawl.sources.browser.tab import Snapshot, View, text_of

_ROWS_COMPARED = 8
_SHOWN = "//text()[not(parent::option)]"
_MARKUP = re.compile(r"</(?:a|b|i|em|strong|span|mark|p|div)>")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_HREF = re.compile(r"""<a\s[^>]*href=["']([^"']+)""")
_TOTAL_HEADERS = ("X-Total-Count", "X-Total", "X-WP-Total", "Content-Range")
_NO_MORE = re.compile(r"has_?(?:more|next)\w*$", re.IGNORECASE)


def _load(response: Response) -> Any:
    """The reply's JSON. Search engines answer a batch of queries, of which the first lists."""
    data = jsonreply.load(response)
    batch = data.get("results", data.get("responses")) if isinstance(data, dict) else None
    first = batch[0] if isinstance(batch, list) and batch else None
    return first if isinstance(first, dict) and isinstance(first.get("hits"), list | dict) else data


def records_of(response: Response) -> list[list[str]]:
    """The texts of each record in JSON, or of each line in HTML."""
    if (data := _load(response)) is not None:
        rows = jsonreply.read_json(data, record_path(data) or "", response).rows
        return [[_plain(cell) for cell in row.cells.values()] for row in rows]
    if isinstance(response, HtmlResponse):
        lines = response.xpath("//body//text()[not(parent::script or parent::style)]").getall()
        return [[_plain(line)] for line in lines if line.strip()]
    return []


def shows(snapshot: Snapshot, response: Response) -> bool:
    """Whether the page shows the records of this reply."""
    if not (records := records_of(response)[:_ROWS_COMPARED]):
        return False
    shown = " ".join(" ".join(snapshot.view.root.xpath(_SHOWN)).split())
    found = [any(len(cell) > 2 and cell[:40] in shown for cell in record) for record in records]
    return 2 * sum(found) > len(found)


def is_whole_in(snapshot: Snapshot, response: Response) -> bool:
    """Whether scripts have added next to nothing to the page that this reply holds."""
    sent = {line for (line, *_) in records_of(response)}
    shown = [_plain(text) for text in snapshot.view.root.xpath("//body//text()") if text.strip()]
    return sum(line not in sent for line in shown) <= len(shown) // 20


def facts_of(response: Response) -> dict[str, str]:
    """What a reply says beside its records."""
    return _facts(_load(response))


def _facts(data: Any) -> dict[str, str]:
    if not isinstance(data, dict):
        return {}
    return jsonreply.flatten({k: v for k, v in data.items() if not isinstance(v, list)})


@dataclass(frozen=True)
class Replies:
    """Turns each reply into a page that the result reader takes, with a link to the next."""

    snapshot: Snapshot
    records: str = ""
    """The path of the records in JSON; empty for HTML."""
    names: Mapping[str, str] = field(default_factory=dict)
    link: LinkPattern | None = None

    @classmethod
    def learn(cls, snapshot: Snapshot, response: Response) -> Replies:
        """Raises `NoShortcut` if the reply cannot give what the page shows."""
        data = _load(response)
        if data is None:
            return cls(snapshot)
        path = record_path(data) or ""
        rows = jsonreply.read_json(data, path, response).rows[:_ROWS_COMPARED]
        if len(rows) < 2:
            raise NoShortcut("no list of records was found in the page's data")
        replies = cls(snapshot, path, _headers(snapshot, rows), LinkPattern.learn(snapshot, rows))
        shown = own_links(snapshot, rows)
        if all(shown) and not (replies.link or replies._url(rows[0]) in shown[0]):
            raise NoShortcut("the page's data does not tell the links of its records")
        return replies

    def page(self, response: Response, place: Place, turn: Turn | None) -> Response:
        data = _load(response)
        if self.records and data is not None:
            reading = jsonreply.read_json(data, self.records, response)
            reading = replace(reading, total=reading.total or _total_in_headers(response))
            following = _following(reading, _facts(data), place, turn)
            body = json.dumps(self._content(reading, place, following)).encode()
            headers = {"Content-Type": "application/json"}
            return TextResponse(
                place.url, status=response.status, headers=headers, body=body, encoding="utf-8"
            )
        if self.records or not isinstance(response, TextResponse):
            return response.replace(url=place.url, status=max(response.status, 502))
        text = f"<table>{response.text}" if re.match(r"\s*<t[rb]", response.text) else response.text
        fragment = Snapshot(place.url, self.snapshot.base, View(f"<html>{text}"), response.status)
        next_url = place.next().url if turn else None
        return as_response(fragment.tree(), fragment, place.url, next_url)

    def _content(self, reading: Reading, place: Place, following: Place | None) -> object:
        if reading.acceptance is Acceptance.REJECTED:
            return {"error": reading.message}
        content: dict[str, object] = {"results": [self._record(row) for row in reading.rows]}
        if reading.total and (reading.rows or not place.number):
            is_exact = reading.total.precision is Precision.STATED
            content |= {"total": reading.total.number, "relation": "eq" if is_exact else "gte"}
        return content | {"truncated": reading.overflow, "next": following and following.url}

    def _record(self, row: Row) -> dict[str, str]:
        cells = {self.names.get(name, name): _plain(cell) for name, cell in row.cells.items()}
        return cells | {"url": url} if (url := self._url(row)) else cells

    def _url(self, row: Row) -> str | None:
        if self.link:
            return self.link.write(row)
        for cell in row.cells.values():
            if "<" in cell and (found := _HREF.search(cell)):
                href = replace_entities(found[1])
                return resolve(self.snapshot.base, href) or urljoin(self.snapshot.base, href)
        return row.url


def _total_in_headers(response: Response) -> Total | None:
    texts = (response.headers.get(name) or b"" for name in _TOTAL_HEADERS)
    numbers = (text.rpartition(b"/")[2] for text in texts)
    return next((Total(int(number)) for number in numbers if number.isdigit()), None)


def _following(
    reading: Reading, facts: Mapping[str, str], place: Place, turn: Turn | None
) -> Place | None:
    if not (turn and reading.rows):
        return None
    if any(_NO_MORE.search(name) and fact == "false" for name, fact in facts.items()):
        return None
    following = place.next(len(reading.rows), facts.get(turn.cursor, ""))
    if turn.cursor:
        return following if following.cursor else None
    total = reading.total
    is_all = total and total.precision is Precision.STATED and following.seen >= total.number
    return None if is_all else following


def _plain(cell: str) -> str:
    is_marked = "</" in cell and _MARKUP.search(cell)
    return " ".join((replace_entities(_TAG.sub("", cell)) if is_marked else cell).split())


def _headers(snapshot: Snapshot, rows: Sequence[Row]) -> dict[str, str]:
    """For each field that the page shows as a table's column, that column's header."""
    names: dict[str, str] = {}
    for table in snapshot.view.root.iter("table"):
        headers = [text_of(th) for th in table.xpath("(.//tr[th])[1]/th")]
        shown = [[text_of(td) for td in tr.findall("td")] for tr in table.xpath(".//tr[td]")]
        for header, column in zip(headers, zip(*shown[: len(rows)], strict=False), strict=False):
            for name in rows[0].cells:
                is_free = name not in names and header not in (*names.values(), *rows[0].cells)
                if (
                    header
                    and is_free
                    and [_plain(r.cells.get(name, "")) for r in rows] == [*column]
                ):
                    names[name] = header
    return names
