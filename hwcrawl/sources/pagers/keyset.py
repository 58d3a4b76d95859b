"""Keyset pagination: each request names the key of the last row that has been seen."""

from __future__ import annotations

from dataclasses import dataclass

from scrapy import Request
from scrapy.http import Response

from hwcrawl.results import Reading
from hwcrawl.sources.pagers.base import Pager, request_of
from hwcrawl.sources.slots import Slot, altered


@dataclass(frozen=True)
class KeysetPager(Pager):
    description = "by the last row's key"

    slot: Slot
    column: str
    before: str = ""
    """What stands before the key in the slot, as in `id > `."""

    @property
    def slots(self) -> tuple[Slot, ...]:
        return (self.slot,)

    def next_request(self, response: Response, reading: Reading) -> Request | None:
        if not (reading.rows and (key := reading.rows[-1].cells.get(self.column))):
            return None
        return altered(request_of(response), {self.slot: self.before + key})

    def resized(self, request: Request, size_slot: Slot, size: int) -> Request:
        return altered(request, {size_slot: size})
