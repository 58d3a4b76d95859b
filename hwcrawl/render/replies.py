"""Reads the replies to a shortcut, and adds what only the rendered page showed: links and names."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, urljoin

from scrapy.http import HtmlResponse, Response, TextResponse
from w3lib.html import remove_tags, replace_entities

from hwcrawl.query import Acceptance, Precision
from hwcrawl.render.address import Place
from hwcrawl.render.paging import as_response, text_of
from hwcrawl.render.shortcut import Turn
from hwcrawl.render.tab import Snapshot
from hwcrawl.results import Reading, Row, jsonreply

_ROWS_COMPARED = 5
_MARKUP = re.compile(r"</(?:a|b|i|em|strong|span|mark|p|div)>")
_HREF = re.compile(r"""<a\s[^>]*href=["']([^"']+)""")
_NO_MORE = re.compile(r"has_?(?:more|next)\w*$", re.IGNORECASE)


def records_of(response: Response) -> list[list[str]]:
    """The texts of each record in JSON, or of each line in HTML."""
    if (data := jsonreply.load(response)) is not None:
        rows = jsonreply.read_json(data, jsonreply.record_path(data) or "", response).rows
        return [[_plain(cell) for cell in row.cells.values()] for row in rows]
    if isinstance(response, HtmlResponse):
        lines = response.xpath("//body//text()[not(parent::script or parent::style)]").getall()
        return [[_plain(line)] for line in lines if line.strip()]
    return []


def shows(snapshot: Snapshot, response: Response) -> bool:
    """Whether the page shows the records of this reply."""
    root = snapshot.tree()
    for select in root.xpath("//select | //datalist"):
        select.drop_tree()
    shown, records = text_of(root), records_of(response)[:_ROWS_COMPARED]
    found = [any(len(cell) > 2 and cell[:40] in shown for cell in record) for record in records]
    return 2 * sum(found) > len(found)


def is_whole_in(snapshot: Snapshot, response: Response) -> bool:
    """Whether scripts have added next to nothing to the page that this reply holds."""
    sent = {line for (line, *_) in records_of(response)}
    shown = [_plain(text) for text in snapshot.tree().xpath("//body//text()") if text.strip()]
    return sum(line not in sent for line in shown) <= len(shown) // 20


def facts_of(response: Response) -> dict[str, str]:
    data = jsonreply.load(response)
    return jsonreply.flatten(data) if isinstance(data, dict) else {}


@dataclass(frozen=True)
class Replies:
    """Turns each reply into a page that the result reader takes, with a link to the next."""

    snapshot: Snapshot
    records: str = ""
    """The path of the records in JSON; empty for HTML."""
    names: Mapping[str, str] = field(default_factory=dict)
    link: tuple[str, str, str] | None = None
    """A record's address: what comes before a cell, that cell's name, and what comes after."""

    @classmethod
    def learn(cls, snapshot: Snapshot, response: Response) -> Replies:
        data = jsonreply.load(response)
        if data is None:
            return cls(snapshot)
        path = jsonreply.record_path(data) or ""
        rows = jsonreply.read_json(data, path, response).rows[:_ROWS_COMPARED]
        return cls(snapshot, path, _headers(snapshot, rows), _link(snapshot, rows))

    def page(self, response: Response, place: Place, turn: Turn | None) -> Response:
        data = jsonreply.load(response)
        if self.records and data is not None:
            reading = jsonreply.read_json(data, self.records, response)
            following = _following(reading, facts_of(response), place, turn)
            body = json.dumps(self._content(reading, place, following)).encode()
            headers = {"Content-Type": "application/json"}
            return TextResponse(place.url, status=response.status, headers=headers, body=body)
        if self.records or not isinstance(response, TextResponse):
            return response.replace(url=place.url, status=max(response.status, 502))
        text = f"<table>{response.text}" if re.match(r"\s*<t[rb]", response.text) else response.text
        fragment = Snapshot(place.url, self.snapshot.base, f"<html>{text}", response.status, ())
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
        links = (found[1] for cell in row.cells.values() if (found := _HREF.search(cell)))
        url = replace_entities(next(links, ""))
        if self.link:
            before, name, after = self.link
            url = before + quote(row.cells.get(name, ""), safe="/%:?=&#") + after
        if url or row.url:
            cells["url"] = urljoin(self.snapshot.base, url) if url else str(row.url)
        return cells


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
    return " ".join((replace_entities(remove_tags(cell)) if _MARKUP.search(cell) else cell).split())


def _headers(snapshot: Snapshot, rows: Sequence[Row]) -> dict[str, str]:
    """For each field that the page shows as a table's column, that column's header."""
    names: dict[str, str] = {}
    for table in snapshot.tree().iter("table"):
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


def _link(snapshot: Snapshot, rows: Sequence[Row]) -> tuple[str, str, str] | None:
    """The pattern by which the page makes a link for each record out of one of its cells."""
    links = [urljoin(snapshot.base, href) for href in snapshot.tree().xpath("//a/@href")]
    distinct = [
        name for name in rows[0].cells if len({r.cells.get(name) for r in rows}) == len(rows)
    ]
    patterns = Counter(
        pattern for row in rows for pattern in dict.fromkeys(_patterns(row, distinct, links))
    )
    return next((p for p, count in patterns.items() if count == len(rows) > 1), None)


def _patterns(
    row: Row, names: Sequence[str], links: Sequence[str]
) -> Iterator[tuple[str, str, str]]:
    for link in links:
        for name in names:
            if cell := quote(row.cells.get(name, ""), safe="/%:?=&#"):
                before, found, after = link.rpartition(cell)
                if found:
                    yield before, name, after
