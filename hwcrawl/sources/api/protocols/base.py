"""The interface of a protocol, which is also the protocol of an API that follows none."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple

from scrapy import Request
from scrapy.http import Response

from hwcrawl.results import Reading
from hwcrawl.sources.api.records import read_records
from hwcrawl.sources.pagers import Pager
from hwcrawl.sources.slots import Slot, altered, slots_of


class Constraint(NamedTuple):
    column: str
    operator: Literal["=", ">=", "<="]
    value: str


class ApiProtocol:
    """What a published protocol says of its requests. It spares experiments, and replaces none."""

    name: ClassVar[str] = ""
    records: ClassVar[str | None] = None
    """The path of the records in a reply."""
    size_name: ClassVar[str | None] = None
    offset_name: ClassVar[str | None] = None
    counts_exactly: ClassVar[bool] = False
    """Whether it defines the total as the number of all matches, however many can be listed."""
    has_page_size: ClassVar[bool] = True
    """False if the server alone decides how long a page is."""
    has_filters: ClassVar[bool] = False
    """Whether `narrowed` can ask for any column's value or range."""

    def is_address(self, url: str) -> bool:
        """Whether the address alone shows it, though a browser would be given a web page there."""
        return False

    def is_reply(self, response: Response) -> bool:
        return False

    def prepared(self, request: Request) -> Request:
        """The request as it must be to list records as data, in a stable order."""
        return request

    def pagers(self, first: Response) -> Sequence[Pager]:
        """Ways of paging of its own, to be tried before the usual ones."""
        return ()

    def count_request(self, request: Request) -> Request | None:
        """The request for the total, where a page of records does not state it."""
        return None

    def says_all_is_listed(self, response: Response) -> bool:
        """Whether the protocol defines this page as the one that completes the list."""
        return False

    def narrowed(self, request: Request, constraints: Sequence[Constraint]) -> Request:
        return request

    def records_in(self, response: Response, path: str) -> Reading:
        return read_records(response, path)


def with_defaults(request: Request, defaults: dict[str, object], part: str = "query") -> Request:
    """`request` with each of these parameters that it lacks or leaves blank."""
    slots = slots_of(request)
    lacking: dict[Slot, object] = {
        (part, name): value for name, value in defaults.items() if not slots.get((part, name))
    }
    return altered(request, lacking)


def part_of(request: Request) -> str:
    """Where a request has its parameters."""
    kinds = {slot[0] for slot in slots_of(request)}
    return next((kind for kind in ("json", "form") if kind in kinds), "query")


def with_path_end(request: Request, end: str) -> Request:
    address, mark, query = request.url.partition("?")
    if address.rstrip("/").endswith(end):
        return request
    return request.replace(url=f"{address.rstrip('/')}{end}{mark}{query}")
