"""How a page makes each record's link out of its data."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote, urljoin

from hwcrawl.results import Row
from hwcrawl.site import host_of
from hwcrawl.sources.browser.tab import Snapshot, text_of

_MOST_CELLS = 3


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

        own = own_links(snapshot, rows)[0]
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


def own_links(snapshot: Snapshot, rows: Sequence[Row]) -> list[set[str]]:
    """For each row, the page's links whose text holds a cell that tells that row from the rest."""
    names = [n for n in rows[0].cells if len({row.cells.get(n) for row in rows}) == len(rows)]
    links = _links(snapshot)
    marks = ([cell for name in names if len(cell := row.cells.get(name, "")) > 3] for row in rows)
    return [{url for url, text in links if any(c in text for c in cells)} for cells in marks]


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
