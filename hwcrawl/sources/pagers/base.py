"""The interface of a pager."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

from scrapy import Request
from scrapy.http import Response

from hwcrawl.results import Reading


class Pager(ABC):
    """One way to ask for the next page. It keeps no position, so it serves every query at once."""

    description: ClassVar[str]
    """Completes "The results are paged ...", for the user."""

    @abstractmethod
    def next_request(self, response: Response, reading: Reading) -> Request | None:
        """The request for the page after this one; None if this pager sees no way on.

        Raises `FormError` if there is a next page, and its request cannot be made.
        """
