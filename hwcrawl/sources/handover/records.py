"""Gives an API's records the column names and the links that its page shows them with."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote, urljoin

from hwcrawl.results import Row
from hwcrawl.site import host_of
from hwcrawl.sources.browser.snapshot import Snapshot, text_of
from hwcrawl.sources.handover.template import NeedsBrowser

_MOST_CELLS = 3
_ROWS_COMPARED = 8
_CELLS = "th | td"
_HEADERS = "(.//tr[th or parent::thead])[1]/*"
_ROWS = ".//tr[td][normalize-space()][not(parent::thead)]"


@dataclass(frozen=True)
class PageLabels:
    """What a page adds to the records of its API: its table's headers, and its links."""

    names: Mapping[str, str]
    link: LinkPattern | None

    @classmethod
    def learn(cls, page: Snapshot, rows: Sequence[Row]) -> PageLabels:
        """Raises `NeedsBrowser` if the rows cannot give the links that the page shows."""
        if len(rows := rows[:_ROWS_COMPARED]) < 2:
            raise NeedsBrowser("no list of records was found in the page's data")
        link, shown = LinkPattern.learn(page, rows), _own_links(page, rows)
        if all(shown) and not (link or rows[0].url in shown[0]):
            raise NeedsBrowser("the page's data does not tell the links of its records")
        return cls(_headers(page, rows), link)

    def apply(self, row: Row) -> Row:
        cells = {self.names.get(name, name): cell for name, cell in row.cells.items()}
        return replace(row, cells=cells, url=self.link.write(row) if self.link else row.url)


@dataclass(frozen=True)
class LinkPattern:
    parts: tuple[str, ...]
    """Fixed text and the names of cells, in turn."""

    @classmethod
    def learn(cls, snapshot: Snapshot, rows: Sequence[Row]) -> LinkPattern | None:
        """A pattern that gives each row a link of its own, among those that the page shows."""
        links = dict.fromkeys(url for url, _ in _links(snapshot))
        known = set(map(unquote, links))
        cells = {name: _quoted(cell) for name, cell in rows[0].cells.items() if cell}

        def fits(pattern: LinkPattern) -> bool:
            return len({unquote(pattern.write(row)) for row in rows} & known) == len(rows)

        own = _own_links(snapshot, rows)[0]
        for link in sorted(
            links, key=lambda u: (host_of(u) != host_of(snapshot.url), u not in own)
        ):
            patterns = filter(fits, map(cls, _spellings(link, cells, _MOST_CELLS)))
            # A part that these few rows happen to share may differ in others.
            if best := max(patterns, key=lambda pattern: len(pattern.parts), default=None):
                return best
        return None

    def write(self, row: Row) -> str:
        return "".join(
            _quoted(row.cells.get(part, "")) if n % 2 else part for n, part in enumerate(self.parts)
        )


def _own_links(snapshot: Snapshot, rows: Sequence[Row]) -> list[set[str]]:
    """For each row, the page's links whose text holds a cell that tells that row from the rest."""
    names = [n for n in rows[0].cells if len({row.cells.get(n) for row in rows}) == len(rows)]
    links = _links(snapshot)
    marks = ([cell for name in names if len(cell := row.cells.get(name, "")) > 3] for row in rows)
    return [{url for url, text in links if any(c in text for c in cells)} for cells in marks]


def _headers(page: Snapshot, rows: Sequence[Row]) -> dict[str, str]:
    """For each field that the page shows as a table's column, that column's header."""
    columns = {
        name: [" ".join(r.cells.get(name, "").split()) for r in rows] for name in rows[0].cells
    }
    names: dict[str, str] = {}
    headers: list[str] = []
    for table in page.view.root.iter("table"):
        # A grid that scrolls keeps its header in a table of its own, before the rows.
        headers = [text_of(th) for th in table.xpath(_HEADERS)] or headers
        shown = [[text_of(cell) for cell in tr.xpath(_CELLS)] for tr in table.xpath(_ROWS)]
        for header, column in zip(headers, zip(*shown[: len(rows)], strict=False), strict=False):
            name = next((n for n in columns if columns[n] == [*column] and n not in names), None)
            if name and header and header not in (*names.values(), *columns):
                names[name] = header
    return names


def _links(snapshot: Snapshot) -> list[tuple[str, str]]:
    anchors = snapshot.view.root.xpath("//a[@href and @href != '#']")
    links = ((urljoin(snapshot.base, a.get("href")), text_of(a)) for a in anchors)
    return [(url, text) for url, text in links if host_of(url)]


def _quoted(cell: str) -> str:
    return quote(cell, safe="/%:?=&#")


def _spellings(text: str, cells: Mapping[str, str], most: int) -> Iterator[tuple[str, ...]]:
    """The ways to write `text` with up to `most` cells."""
    text = _quoted(text)
    yield (text,)
    origin = re.match(r"https?://[^/]*", text)
    for name, cell in cells.items() if most else ():
        before, found, after = text.rpartition(cell)
        if found and not (origin and 0 < len(before) < origin.end()):
            yield from ((*start, name, after) for start in _spellings(before, cells, most - 1))
