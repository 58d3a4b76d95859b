"""Keeps requests on their site, and the user's headers with it."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response
from twisted.internet.address import IPv4Address, IPv6Address

from hwcrawl.middlewares.errors import OffSite, UnsafeRedirect
from hwcrawl.safety import is_safe_link
from hwcrawl.site import META_KEY, Site, host_of

EMBEDDED_IN = "hwcrawl_embedded_in"
"""The meta key for the page whose script, search API or robots.txt this is.

Those may be on another host, though not on a private network if the page is public.
"""
_OWN_HEADERS = "_hwcrawl_own_headers"


class ScopeMiddleware:
    """Refuses a request that leaves its site, and a redirect to an address that is not safe."""

    async def process_request(self, request: Request) -> None:
        site: Site | None = request.meta.get(META_KEY)
        if site is None:
            return
        earlier = request.meta.get("redirect_urls")
        if earlier and _page(request.url) != _page(earlier[-1]) and not is_safe_link(request.url):
            raise UnsafeRedirect(request.url)
        if site.contains(request.url):
            return
        page = request.meta.get(EMBEDDED_IN)
        if not (page and host_of(request.url)):
            raise OffSite(request.url)
        if await is_private(request.url) and not await is_private(page):
            raise OffSite(request.url)


async def is_private(url: str) -> bool:
    """Whether the host has an address that is not public.

    The reactor's resolver keeps its answer, so Scrapy will connect to the same addresses. A name
    with none can be reached only by a proxy.
    """
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return not ip_address(host).is_global
    from twisted.internet import reactor  # Importing it earlier would install the wrong reactor.

    lookup = _Lookup()
    reactor.nameResolver.resolveHostName(lookup, host)
    await lookup.is_done.wait()
    return any(not ip_address(address).is_global for address in lookup.addresses)


class _Lookup:
    """Collects a name's IPv4 and IPv6 addresses, as Twisted's `IResolutionReceiver`."""

    def __init__(self) -> None:
        self.addresses: list[str] = []
        self.is_done = asyncio.Event()

    def resolutionBegan(self, resolution: object) -> None:
        pass

    def addressResolved(self, address: IPv4Address | IPv6Address) -> None:
        self.addresses.append(address.host)

    def resolutionComplete(self) -> None:
        self.is_done.set()


def _page(url: str) -> tuple[str, str]:
    """What a redirect to https, to `www.` or to a closing slash leaves unchanged."""
    parts = urlsplit(url)
    return parts.path.rstrip("/"), parts.query


class UserHeadersMiddleware:
    """Adds the user's headers for the download alone.

    They are taken off again at once, so that no redirect, cache, archive or log can copy them.
    """

    def process_request(self, request: Request) -> None:
        site: Site | None = request.meta.get(META_KEY)
        if site is None or not site.headers:
            return
        request.meta[_OWN_HEADERS] = request.headers
        request.headers = headers = request.headers.copy()
        for name, value in site.headers_for(request.url).items():
            if name.lower() == "cookie":
                headers[name] = _merge_cookies(value.encode(), headers.get(name) or b"")
            else:
                headers[name] = value

    def process_response(self, request: Request, response: Response) -> Response:
        self._restore(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._restore(request)

    def _restore(self, request: Request) -> None:
        if _OWN_HEADERS in request.meta:
            request.headers = request.meta.pop(_OWN_HEADERS)


def _merge_cookies(users: bytes, sites: bytes) -> bytes:
    """Join two Cookie headers. A cookie that the site has set since replaces the user's."""
    pairs = filter(None, map(bytes.strip, (users + b";" + sites).split(b";")))
    return b"; ".join({pair.partition(b"=")[0]: pair for pair in pairs}.values())
