"""How a source tells the cache middleware what a request means, and which replies to keep."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms import find_searches
from hwcrawl.results import wall
from hwcrawl.store.ledger import Ledger

RULE_KEY = "hwcrawl_cache_rule"
CACHED = "cached"
"""The flag of a reply that came from the cache."""


@dataclass(frozen=True)
class CacheRule:
    ledger: Ledger
    key: str
    is_fit: Callable[[Response], bool]

    def apply_to(self, request: Request) -> Request:
        request.meta[RULE_KEY] = self
        return request


def is_worth_keeping(response: Response) -> bool:
    """Whether a page is neither an error nor a wall."""
    return response.status < 400 and (not wall(response) or bool(find_searches(response)))
