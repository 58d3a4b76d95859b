"""Sends variations of one API request, and compares what they list."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from scrapy import Request
from scrapy.http import Response

from hwcrawl.query import Acceptance
from hwcrawl.results import Reading, Row
from hwcrawl.sources.api.client import try_request
from hwcrawl.sources.api.protocols import ApiProtocol
from hwcrawl.sources.pagers.base import request_of
from hwcrawl.sources.slots import Slot, altered, slots_of
from hwcrawl.store.ledger import Ledger
from hwcrawl.tasks import Unanswered

_ROWS_COMPARED = 5
_ALIKE = 0.7
"""The share of telling cells that a run of rows keeps. It leaves room for one in four to vary."""


@dataclass(frozen=True)
class Attempt:
    """One variation, and what came of it."""

    response: Response
    reading: Reading

    @property
    def request(self) -> Request:
        return request_of(self.response)

    @property
    def rows(self) -> tuple[Row, ...]:
        return self.reading.rows

    @property
    def is_refused(self) -> bool:
        """A 404 is rather a page past the end."""
        return self.reading.acceptance is not Acceptance.ACCEPTED and not self.is_not_found

    @property
    def is_not_found(self) -> bool:
        """A server of stored files has none under any other query, so no name is worth trying."""
        return self.response.status == 404

    @cached_property
    def _cells(self) -> list[frozenset[tuple[str, str]]]:
        return [frozenset(row.cells.items()) for row in self.rows]

    def shift_from(self, other: Attempt) -> int | None:
        """The place in `other` at which this one's rows begin; None if they begin elsewhere.

        A rank, a clock or a signed link may differ between replies, so rows are compared by the
        cells that are left once those are set aside: the closest run of rows wins.
        """
        ours, theirs = self._cells[:_ROWS_COMPARED], other._cells
        common = frozenset.intersection(*theirs) if len(theirs) > 1 else frozenset()

        def likeness(shift: int) -> float:
            pairs = list(zip(ours, theirs[shift : shift + len(ours)], strict=False))
            shared = sum(len((a & b) - common) for a, b in pairs)
            return shared / max(1, sum(len(b - common) for _, b in pairs))

        best = max(range(len(theirs)), key=likeness, default=None)
        if best is None or not ours:
            return None
        # Near the end only a row or two overlap, and neighbours in a sorted list are much alike.
        is_long_run = len(theirs) - best >= len(ours)
        return best if likeness(best) > (_ALIKE if is_long_run else 0.99) else None

    def reshuffles(self, other: Attempt) -> bool:
        """Whether it lists some rows of `other` in another order.

        A shift moves them all equally far, and a new record moves some of them one place more.
        """
        places = {cells: place for place, cells in enumerate(other._cells)}
        if len(places) < len(other.rows):  # Identical rows have no one place.
            return False
        moves = {places[cells] - n for n, cells in enumerate(self._cells) if cells in places}
        return len(moves) > 2

    def follows(self, other: Attempt) -> bool:
        """Whether this lists other records than `other` does, but perhaps for its last."""
        return bool(self.rows) and self.shift_from(other) in (None, len(other.rows) - 1 or None)


class Experiments:
    def __init__(self, ledger: Ledger, protocol: ApiProtocol, path: str) -> None:
        self.protocol = protocol
        self.attempts: list[Attempt] = []
        self._ledger, self._path = ledger, path

    def read(self, response: Response) -> Attempt:
        self.attempts.append(Attempt(response, self.protocol.records_in(response, self._path)))
        return self.attempts[-1]

    async def send(self, request: Request) -> Attempt:
        try:
            return self.read(await try_request(self._ledger, request))
        except Unanswered as failure:  # Such as a timeout, or a rule in robots.txt.
            reading = Reading(acceptance=Acceptance.FAILED, message=failure.reason)
            self.attempts.append(Attempt(Response(request.url, 504, request=request), reading))
            return self.attempts[-1]

    async def vary(self, base: Attempt, values: Mapping[Slot, Any]) -> Attempt:
        held = slots_of(base.request)
        if all(str(held.get(slot)) == str(value) for slot, value in values.items()):
            return base
        return await self.send(altered(base.request, values))


def in_house_style(
    families: Sequence[Sequence[str]], seen: Iterable[Request]
) -> list[Sequence[str]]:
    """The families of names, first those that are marked as some parameter in `seen` is."""
    names = [str(slot[-1]) for request in seen for slot in slots_of(request) if slot[0] != "path"]
    marks = {name[:1] for name in names} & {"_", "$"} | {"[" for name in names if "[" in name}
    return sorted(families, key=lambda family: not any(_mark(name) in marks for name in family))


def _mark(name: str) -> str:
    return "[" if "[" in name else name[0]
