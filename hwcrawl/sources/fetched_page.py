"""One page of results, as a source hands it over."""

from __future__ import annotations

from dataclasses import dataclass

from scrapy.http import Response

from hwcrawl.query import Acceptance, Total
from hwcrawl.results import Reading


@dataclass(frozen=True)
class FetchedPage:
    response: Response
    reading: Reading
    fetched_at: str
    key: str
    """What the ledger keeps it under."""
    can_skip: bool = False
    """Set on a query's first page if any later one can be had in a single request."""

    @property
    def is_answer(self) -> bool:
        """Whether the site ran the query, and we could read the outcome."""
        return self.reading.acceptance is Acceptance.ACCEPTED and self.is_readable

    @property
    def is_readable(self) -> bool:
        """A page that may hold further records is still worth the several that it gave."""
        return self.reading.fits or len(self.reading.rows) > 1

    @property
    def shows_matches(self) -> bool:
        return bool(self.reading.rows or self.reading.overflow)

    @property
    def says_no_match(self) -> bool:
        return self.is_answer and self.reading.total == Total(0)

    def __str__(self) -> str:
        reading = self.reading
        outcome = reading.acceptance if reading.fits else "unreadable"
        total = reading.total.number if reading.total else "?"
        more = ", more" if reading.next else ""
        return f"{outcome}, {len(reading.rows)} rows of {total}{more} {reading.message}"
