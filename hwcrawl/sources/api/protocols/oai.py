"""OAI-PMH 2.0. Every repository must offer its records in Dublin Core."""

from __future__ import annotations

from collections.abc import Sequence

from scrapy import Request
from scrapy.http import Response

from hwcrawl.sources.api.protocols.base import (
    ApiProtocol,
    with_defaults,
)
from hwcrawl.sources.pagers import Pager
from hwcrawl.sources.pagers.cursor import CursorPager
from hwcrawl.sources.payload import facts_of
from hwcrawl.sources.slots import altered

_VERB, _TOKEN = ("query", "verb"), ("query", "resumptionToken")
_NEXT_TOKEN = "ListRecords.resumptionToken"
_ARGUMENTS = tuple(("query", name) for name in ("metadataPrefix", "set", "from", "until"))


class OaiPmh(ApiProtocol):
    name = "OAI-PMH"
    counts_exactly = True
    records = "$.ListRecords.record"
    has_page_size = False

    def is_reply(self, response: Response) -> bool:
        return "responseDate" in facts_of(response) and b"OAI-PMH" in response.body[:2000]

    def prepared(self, request: Request) -> Request:
        request = altered(
            request, {_VERB: "ListRecords"}, without=[_TOKEN, ("query", "identifier")]
        )
        return with_defaults(request, {"metadataPrefix": "oai_dc"})

    def pagers(self, first: Response) -> Sequence[Pager]:
        return [CursorPager(_TOKEN, _NEXT_TOKEN, replaces=_ARGUMENTS)]

    def says_all_is_listed(self, response: Response) -> bool:
        return not facts_of(response).get(_NEXT_TOKEN)
