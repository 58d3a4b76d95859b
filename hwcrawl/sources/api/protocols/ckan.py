"""CKAN's action API: the rows of a table in its DataStore, and its catalogue of data sets."""

from __future__ import annotations

from urllib.parse import urlsplit

from scrapy import Request

from hwcrawl.sources.api.protocols.base import (
    ApiProtocol,
    part_of,
    with_defaults,
)


class CkanDataStore(ApiProtocol):
    name = "CKAN"
    counts_exactly = True
    records = "$.result.records"
    size_name, offset_name = "limit", "offset"

    def is_address(self, url: str) -> bool:
        return urlsplit(url).path.endswith("/action/datastore_search")


class CkanCatalogue(ApiProtocol):
    name = "CKAN"
    counts_exactly = True
    records = "$.result.results"
    size_name, offset_name = "rows", "start"

    def is_address(self, url: str) -> bool:
        return urlsplit(url).path.endswith("/action/package_search")

    def prepared(self, request: Request) -> Request:
        # By default it sorts by the time of the last change, so an edit moves a data set.
        return with_defaults(request, {"sort": "name asc"}, part_of(request))
