"""Paging by a token that each reply hands out for the next."""

from __future__ import annotations

from dataclasses import dataclass

from scrapy import Request
from scrapy.http import Response

from hwcrawl.results import Reading
from hwcrawl.sources.pagers.base import Pager, request_of
from hwcrawl.sources.payload import facts_of
from hwcrawl.sources.slots import Slot, altered, slots_of


@dataclass(frozen=True)
class CursorPager(Pager):
    description = "by cursor"
    sees_end = True

    slot: Slot
    fact: str
    """The name of the token among the reply's facts."""
    replaces: tuple[Slot, ...] = ()
    """The slots that must not be sent beside it."""

    @property
    def slots(self) -> tuple[Slot, ...]:
        return (self.slot,)

    def next_request(self, response: Response, reading: Reading) -> Request | None:
        request, cursor = request_of(response), facts_of(response).get(self.fact, "")
        # Solr marks the end by giving the same cursor back.
        if cursor in ("", "false", str(slots_of(request).get(self.slot))):
            return None
        return altered(request, {self.slot: cursor}, without=self.replaces)

    def resized(self, request: Request, size_slot: Slot, size: int) -> Request:
        return altered(request, {size_slot: size})
