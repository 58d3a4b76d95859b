"""What goes into the result reader, and what comes out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from scrapy.http import Response

from hwcrawl.query import Acceptance, Total


@dataclass(frozen=True, slots=True)
class Sample:
    """A page that a probe returned. The form's own page is a sample with nothing typed."""

    response: Response
    typed: tuple[str, ...] = ()
    nonsense: bool = False
    """The probe should match nothing, though the site may have ignored or refused it."""


@dataclass(frozen=True, slots=True)
class Row:
    """One record as a page shows it."""

    cells: dict[str, str]
    url: str | None = None
    """The record's own page."""
    wanted: dict[str, str] | None = None
    """The cells of `Layout.wanted`."""

    def look(self, volatile: frozenset[str]) -> tuple[str, ...]:
        """The cells that stay the same from query to query. An address may not."""
        cells = self.cells.items()
        return tuple(text for name, text in cells if name not in volatile and "://" not in text)

    @property
    def key(self) -> str:
        return self.url or " ".join(self.cells.values())


ListedRows = tuple[Sequence[str], Sequence[Row]]
"""What a probe typed, and the rows that it listed."""


@dataclass(frozen=True, slots=True)
class Link:
    url: str


@dataclass(frozen=True, slots=True)
class Press:
    """A submit button of the document's form number `form_index`."""

    form_index: int
    name: str
    value: str
    sends: tuple[tuple[str, str], ...] = ()
    """All that a script adds to the form, if one sends it."""


@dataclass(frozen=True, slots=True)
class Postback:
    """The arguments of ASP.NET's `__doPostBack`."""

    target: str
    argument: str


@dataclass(frozen=True, slots=True)
class Click:
    """A control that only the page's own script can operate."""

    element: int | None = None
    """Its number, if a browser shows the page."""


Action = Link | Press | Postback | Click
"""What operating a control asks of the site. A pager in `hwcrawl.sources` makes a request of it."""


@dataclass(frozen=True, slots=True)
class Reading:
    """Everything that one result page says."""

    rows: tuple[Row, ...] = ()
    total: Total | None = None
    overflow: bool = False
    """More matches exist than can be listed: the site says so."""
    cap: int | None = None
    acceptance: Acceptance = Acceptance.ACCEPTED
    message: str = ""
    """The site's own words for a rejection, or for having no match."""
    next: Action | None = None
    fits: bool = True
    """False when the page seems to hold records that were not read. Never "no matches"."""
    single: bool = False
    """The page is the one match's own page, and `rows` holds its details."""
