"""Paging through files that are named for their page, such as `page-2.json` and `page/2.json`."""

from __future__ import annotations

import re
from dataclasses import dataclass

from scrapy import Request
from scrapy.http import Response

from hwcrawl.results import Reading
from hwcrawl.sources.pagers.base import Pager, request_of

_NUMBER = re.compile(r"(^[^?]*[/_.-]page[/_-]?)([0-9]{1,6})(?=\.\w+(?:\?|$))", re.IGNORECASE)


@dataclass(frozen=True)
class NumberedFilePager(Pager):
    description = "by page number"

    def next_request(self, response: Response, reading: Reading) -> Request | None:
        request = request_of(response)
        number = page_of(request)
        return None if number is None else at_page(request, number + 1)


def page_of(request: Request) -> int | None:
    found = _NUMBER.match(request.url)
    return int(found[2]) if found else None


def at_page(request: Request, number: int) -> Request:
    """Leading zeros stay."""

    def renumbered(found: re.Match[str]) -> str:
        return found[1] + str(number).zfill(len(found[2]) if found[2].startswith("0") else 0)

    return request.replace(url=_NUMBER.sub(renumbered, request.url))
