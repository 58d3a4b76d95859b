"""Paging by the number of the page."""

from __future__ import annotations

from dataclasses import dataclass

from scrapy import Request
from scrapy.http import Response

from hwcrawl.results import Reading
from hwcrawl.sources.pagers.base import Pager, request_of
from hwcrawl.sources.slots import Slot, altered, slots_of


@dataclass(frozen=True)
class PageNumberPager(Pager):
    description = "by page number"

    slot: Slot
    first: int = 1

    @property
    def slots(self) -> tuple[Slot, ...]:
        return (self.slot,)

    def next_request(self, response: Response, reading: Reading) -> Request:
        request = request_of(response)
        return altered(request, {self.slot: int(slots_of(request).get(self.slot, self.first)) + 1})

    def skip_to(self, first: Response, reading: Reading, number: int) -> Request:
        return altered(request_of(first), {self.slot: self.first + number})
