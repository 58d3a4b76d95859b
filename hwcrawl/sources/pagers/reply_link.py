"""Paging by an address in an API's reply: in a `Link` header, or in its body."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from requests.utils import parse_header_links
from scrapy import Request
from scrapy.http import Response

from hwcrawl.results import Reading
from hwcrawl.results.reply_facts import next_links
from hwcrawl.results.urls import resolve
from hwcrawl.safety import address_acts
from hwcrawl.sources.pagers.base import Pager, request_of
from hwcrawl.sources.payload import HEADER, facts_of, payload_of
from hwcrawl.sources.slots import Slot, altered


@dataclass(frozen=True)
class ReplyLinkPager(Pager):
    description = "by next links"
    sees_end = True

    fact: str | None = None
    """The link's name among the reply's facts, if it is none of the usual ones."""
    repeats_body: bool = False
    """Whether the link takes the first request's method and body, and not a plain GET."""
    size: tuple[Slot, int] | None = None
    """A page size that the server's links leave out."""

    def next_request(self, response: Response, reading: Reading) -> Request | None:
        links = [facts_of(response).get(self.fact, "")] if self.fact else _next_links(response)
        url = resolve(response.url, next(iter(links), ""))
        if not url or address_acts(url):
            return None
        request = request_of(response)
        here, there = urlsplit(response.url), urlsplit(url)
        if there.path == here.path:  # A server behind a proxy may name its inner host.
            url = there._replace(scheme=here.scheme, netloc=here.netloc).geturl()
            if self.repeats_body:
                return request.replace(url=url)
        request = request.replace(url=url, method="GET", body=b"")
        return altered(request, dict([self.size])) if self.size else request


def _next_links(response: Response) -> Iterator[str]:
    if not (payload := payload_of(response)):
        return
    yield from next_links(payload.facts)
    links: list[object] = list(parse_header_links(payload.facts.get(f"{HEADER}link", "")))
    if isinstance(payload.data, dict):
        for key in "links", "_links", "link":
            listed = payload.data.get(key)
            links += listed if isinstance(listed, list) else [listed]
    for link in links:
        if isinstance(link, dict) and "next" in str(link.get("rel", link.get("relation"))).split():
            yield str(link.get("href") or link.get("url") or "")
