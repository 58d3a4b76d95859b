"""Keeps requests on their site, and the user's headers with it."""

from __future__ import annotations

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from hwcrawl.middlewares.errors import OffSite, UnsafeRedirect
from hwcrawl.safety import is_safe_link
from hwcrawl.site import META_KEY, Site, host_of

EMBEDDED_IN = "hwcrawl_embedded_in"
"""The meta key for the page whose script or search API this is. Those may be on another host."""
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
    """Whether the host has an address that is not public. Scrapy will connect to the same one."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return not ip_address(host).is_global
    from twisted.internet import reactor  # Importing it earlier would install the wrong reactor.

    try:
        address = await maybe_deferred_to_future(reactor.resolve(host))  # type: ignore[arg-type]
    except DNSLookupError:
        return False  # Only a proxy could reach it.
    return not ip_address(address).is_global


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
