"""The interface of a pager."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

from scrapy import Request
from scrapy.http import Response

from hwcrawl.results import Reading
from hwcrawl.sources.slots import Slot


class Pager(ABC):
    """One way to ask for the next page. It keeps no position, so it serves every query at once."""

    description: ClassVar[str]
    """Completes "The results are paged ...", for the user."""
    sees_end: ClassVar[bool] = False
    """Whether a reply itself shows it that no page follows. Else an empty page has to."""

    @property
    def slots(self) -> tuple[Slot, ...]:
        """The places in a request that it writes."""
        return ()

    @abstractmethod
    def next_request(self, response: Response, reading: Reading) -> Request | None:
        """The request for the page after this one; None if this pager sees no way on.

        Raises `FormError` if there is a next page, and its request cannot be made.
        """

    def skip_to(self, first: Response, reading: Reading, number: int) -> Request | None:
        """The request for page `number`, counted from 0, if the first page is enough to tell."""
        return None

    def resized(self, request: Request, size_slot: Slot, size: int) -> Request:
        """A next-page request with fewer rows, or as it is if that would move its first row."""
        return request


def request_of(response: Response) -> Request:
    assert response.request is not None
    return response.request
