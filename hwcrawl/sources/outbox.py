"""The page items that wait to be handed to Scrapy.

The first probes of a site come back before anyone knows what its records look like. Their replies
are held until the layout is confirmed and then read again, so that they are labelled rightly.
"""

from __future__ import annotations

from collections import deque

from scrapy.http import Response

from hwcrawl.items import PageItem, ResultPage
from hwcrawl.results import Reading
from hwcrawl.sources.reader import Reader

_MOST_HELD = 30


class Outbox:
    def __init__(self) -> None:
        self._ready: list[PageItem] = []
        self._held: deque[tuple[Reader, Response, tuple[str, ...]]] = deque()

    def add(self, page: PageItem) -> None:
        self._ready.append(page)

    def add_reply(
        self, reader: Reader, response: Response, typed: tuple[str, ...], reading: Reading
    ) -> None:
        """Record a submission, of whose reply `reader` has made `reading`."""
        if reader.layout.confirmed:
            self.add(ResultPage(response.url, reading))
        else:
            self._held.append((reader, response, typed))

    def take(self, *, everything: bool) -> list[PageItem]:
        held = self._held
        while held and (everything or held[0][0].layout.confirmed or len(held) > _MOST_HELD):
            reader, response, typed = held.popleft()
            self.add(ResultPage(response.url, reader.layout.read(response, typed, 0)))
        ready, self._ready = self._ready, []
        return ready
