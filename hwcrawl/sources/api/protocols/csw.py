"""The OGC's Catalogue Service for the Web, whose `GetRecords` counts its positions from 1."""

from __future__ import annotations

from scrapy.http import Response

from hwcrawl.sources.api.protocols.base import ApiProtocol
from hwcrawl.sources.payload import facts_of


class Csw(ApiProtocol):
    name = "CSW"
    counts_exactly = True
    size_name, offset_name = "maxRecords", "startPosition"

    def is_reply(self, response: Response) -> bool:
        return "SearchResults.numberOfRecordsMatched" in facts_of(response)
