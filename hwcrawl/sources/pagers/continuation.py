"""Paging by an object or an array that each reply hands out, to be sent back as it is."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from scrapy import Request
from scrapy.http import Response

from hwcrawl.results import Reading
from hwcrawl.safety import address_acts
from hwcrawl.sources.pagers.base import Pager, request_of
from hwcrawl.sources.slots import Slot, altered


@dataclass(frozen=True)
class ContinuationPager(Pager):
    description = "by cursor"
    sees_end = True

    keys: tuple[str, ...]
    """Where a reply has it."""
    slot: Slot
    """Its place in a JSON body. In a query, each of its values is a parameter beside this one."""

    def next_request(self, response: Response, reading: Reading) -> Request | None:
        if not (state := self._state_in(response)):
            return None
        if self.slot[0] == "json":
            return altered(request_of(response), {self.slot: state})
        if not isinstance(state, dict):
            return None
        values = {(*self.slot[:-1], name): v for name, v in state.items() if v is not None}
        request = altered(request_of(response), values)
        return None if address_acts(request.url) else request

    def _state_in(self, response: Response) -> Any:
        """The reply is parsed anew, since its numbers have to go back as numbers."""
        try:
            data = json.loads(response.body)
        except (ValueError, RecursionError):
            return None
        for key in self.keys:
            data = data.get(key) if isinstance(data, dict) else None
        return data
