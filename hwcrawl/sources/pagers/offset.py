"""Paging by the number of rows to pass over, or by a start and an end."""

from __future__ import annotations

from dataclasses import dataclass

from scrapy import Request
from scrapy.http import Response

from hwcrawl.results import Reading
from hwcrawl.sources.pagers.base import Pager, request_of
from hwcrawl.sources.slots import Slot, altered, slots_of


@dataclass(frozen=True)
class OffsetPager(Pager):
    description = "by offset"

    slot: Slot
    first: int = 0
    end_slot: Slot | None = None
    """Set where a request names the end of its page, and not the size."""

    @property
    def slots(self) -> tuple[Slot, ...]:
        return (self.slot, self.end_slot) if self.end_slot else (self.slot,)

    def next_request(self, response: Response, reading: Reading) -> Request:
        return self.moved(request_of(response), len(reading.rows))

    def skip_to(self, first: Response, reading: Reading, number: int) -> Request:
        return self.moved(request_of(first), number * len(reading.rows))

    def resized(self, request: Request, size_slot: Slot, size: int) -> Request:
        start = int(slots_of(request).get(self.slot, self.first)) if self.end_slot else 0
        return altered(request, {size_slot: start + size})

    def moved(self, request: Request, rows: int) -> Request:
        slots = slots_of(request)
        moves = {self.slot: int(slots.get(self.slot, self.first)) + rows}
        if self.end_slot:
            moves[self.end_slot] = int(slots[self.end_slot]) + rows
        return altered(request, moves)
