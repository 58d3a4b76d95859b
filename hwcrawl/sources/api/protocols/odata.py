"""OData, versions 2 to 4. `$top` ends the whole list, so next links come second to `$skip`."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import Response

from hwcrawl.sources.api.protocols.base import (
    ApiProtocol,
    with_defaults,
)
from hwcrawl.sources.payload import facts_of, payload_of


class OData(ApiProtocol):
    name = "OData"
    counts_exactly = True
    size_name, offset_name = "$top", "$skip"

    def is_reply(self, response: Response) -> bool:
        has_header = "OData-Version" in response.headers
        return has_header or any(name.startswith("@odata.") for name in facts_of(response))

    def prepared(self, request: Request) -> Request:
        return with_defaults(request, {"$count": "true"})


class EarlyOData(OData):
    def is_reply(self, response: Response) -> bool:
        payload = payload_of(response)
        is_wrapped = payload and isinstance(payload.data, dict) and payload.data.keys() == {"d"}
        has_header = "DataServiceVersion" in response.headers
        return bool(is_wrapped) or has_header or "odata.metadata" in facts_of(response)

    def prepared(self, request: Request) -> Request:
        return with_defaults(request, {"$inlinecount": "allpages", "$format": "json"})
