"""Which of a site's pages to look at next for a form.

Addresses are grouped into kinds, such as `/ticket/*`. Pages of one kind come from one template, so
each that shows nothing new sends the rest of its kind further back, and no kind is starved.
A link that says "search" goes to the front. A series that differs only in its numbers, such as a
calendar, is given up after a while, and a page is not read again in another sort order.
"""

from __future__ import annotations

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import count
from typing import NamedTuple

from hwcrawl.results.urls import Address
from hwcrawl.site import host_of
from hwcrawl.urls import without_session

_SAME_PAGE = re.compile(
    r"_?(sort|order)_?(by|dir|desc|order|field|key)?|desc|asc|utm_\w+",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+")
_LAST_NAME = re.compile(r"[^/:=]*/?$")
_PAGES_A_POINT = 3
"""How many barren pages of its kind it takes to outweigh one point of a link's score."""


class Lead(NamedTuple):
    url: str
    clicks: int


class Frontier:
    """`series_patience` is how many barren pages in a row end a series."""

    def __init__(self, series_patience: int) -> None:
        self._series_patience = series_patience
        self._linked: set[Hashable] = set()
        self._read: set[Hashable] = set()
        self._queues: defaultdict[str, list[tuple[float, int, Lead]]] = defaultdict(list)
        self._barren_kinds: Counter[str] = Counter()
        self._barren_series: Counter[str] = Counter()
        self._given_up: Counter[str] = Counter()
        self._order = count()

    def add(self, lead: Lead, score: float) -> None:
        if (page := _page(lead.url)) not in self._linked:
            self._linked.add(page)
            distance = lead.clicks + lead.url.count("=") - _PAGES_A_POINT * score
            heapq.heappush(self._queues[_kind(lead.url)], (distance, next(self._order), lead))

    def arrive(self, lead: Lead, url: str) -> bool:
        """Note that `lead` ended at `url`, and say whether that page is read for the first time."""
        is_new = _page(url) not in self._read
        self._read |= {_page(lead.url), _page(url)}
        self._linked |= {_page(lead.url), _page(url)}
        return is_new

    def pop(self) -> Lead | None:
        while self._queues:
            kind = min(self._queues, key=lambda k: self._queues[k][0][0] + self._barren_kinds[k])
            lead = heapq.heappop(self._queues[kind])[-1]
            if not self._queues[kind]:
                del self._queues[kind]
            if _page(lead.url) in self._read:
                continue
            if self._barren_series[_series(lead.url)] < self._series_patience:
                return lead
            self._given_up[kind] += 1
        return None

    def observe(self, lead: Lead, *, fruitful: bool) -> None:
        kind, series = _kind(lead.url), _series(lead.url)
        self._barren_kinds[kind] = 0 if fruitful else self._barren_kinds[kind] + 1
        self._barren_series[series] = 0 if fruitful else self._barren_series[series] + 1

    def unread(self) -> Counter[str]:
        """How many linked pages of each kind were not read."""
        return self._given_up + Counter({kind: len(leads) for kind, leads in self._queues.items()})


def _page(url: str) -> Hashable:
    """The same for each address of a page, whatever its sort order and session."""
    _, path, params = Address.of(without_session(url))
    telling = frozenset(pair for pair in params.items() if not _SAME_PAGE.fullmatch(pair[0]))
    return host_of(url), path or "/", telling


def _kind(url: str) -> str:
    """The address up to its last name: `/wiki/Special:*`, or `/index.php?title=*`."""
    _, path, params = Address.of(url)
    if params and path.count("/") > 1:
        path = _LAST_NAME.sub("*", path, count=1)
    start = "{}?{}={}".format(path, *next(iter(params.items()))) if params else path
    return _NUMBER.sub("0", _LAST_NAME.sub("*", start, count=1))


def _series(url: str) -> str:
    return _NUMBER.sub("0", url)
