"""Small corrections to Scrapy's own components."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from http.cookiejar import Cookie
from typing import Self

from scrapy import Request, exceptions, logformatter
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies, redirect, retry
from scrapy.http import Response
from scrapy.http.cookies import CookieJar, WrappedRequest
from scrapy.settings import BaseSettings
from scrapy.spidermiddlewares import urllength
from scrapy.utils.httpobj import urlparse_cached
from tldextract import TLDExtract

from hwcrawl.middlewares.errors import ProxyLoginNeeded, Throttled, is_proxy_login
from hwcrawl.middlewares.tls import tls_fault
from hwcrawl.site import META_KEY, PROBE_KEY, host_of

logger = logging.getLogger(__name__)

_split_domain = TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
_NO_CONTACT = (
    exceptions.CannotResolveHostError,
    exceptions.DownloadConnectionRefusedError,
    exceptions.DownloadTimeoutError,
)


class RetryMiddleware(retry.RetryMiddleware):
    """Gives up early on a host that has never answered, and takes a lasting 429 as a refusal.

    The wait before a retry is the whole host's, and is kept by `PolitenessMiddleware`.
    """

    def __init__(self, settings: BaseSettings) -> None:
        super().__init__(settings)
        self._answered: set[str | None] = set()

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        self._answered.add(host_of(request.url))
        if response.status == 407 and request.meta.get(META_KEY):
            raise ProxyLoginNeeded
        # A probe's odd query is the likely cause of a 500 that comes twice.
        is_retried_probe = request.meta.get(PROBE_KEY) and request.meta.get("retry_times")
        if response.status == 500 and is_retried_probe:
            return response
        result: Request | Response = super().process_response(request, response)
        if result is response and response.status == 429 and not request.meta.get("dont_retry"):
            raise Throttled(
                f"{host_of(request.url)} keeps answering 429, too many requests. The same "
                "command goes on later; add -s DOWNLOAD_DELAY=10 to go more slowly."
            )
        return result

    def process_exception(  # type: ignore[override]
        self, request: Request, exception: Exception
    ) -> Request | Response | None:
        if is_proxy_login(exception) and request.meta.get(META_KEY):
            raise ProxyLoginNeeded from exception
        host = host_of(request.url)
        if host not in self._answered:
            is_dead = isinstance(exception, _NO_CONTACT) and request.meta.get("retry_times")
            if is_dead or tls_fault(exception):
                return None
        result: Request | Response | None = super().process_exception(request, exception)
        if result and isinstance(exception, exceptions.DownloadTimeoutError):
            logger.warning("No reply came from %s in time. Trying again.", host)
        return result


class _KeepReferer(redirect.BaseRedirectMiddleware):
    """Leaves a redirect's Referer as it was, as a browser does, with no spider middleware."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(crawler.settings)
        middleware.crawler = crawler
        return middleware

    def handle_referer(self, request: Request, response: Response) -> None:
        pass


class RedirectMiddleware(_KeepReferer, redirect.RedirectMiddleware):
    pass


class MetaRefreshMiddleware(_KeepReferer, redirect.MetaRefreshMiddleware):
    pass


class CookiesMiddleware(cookies.CookiesMiddleware):
    """Checks our requests' cookies against the public suffix list that tldextract bundles.

    Scrapy's own check downloads that list, and a crawl must contact only its site. There is no
    setting for it; tests/middlewares/test_private_names.py pins the method that is overridden.
    """

    def process_request(self, request: Request) -> None:  # type: ignore[override]
        super().process_request(request)
        meta = request.meta
        is_ipv6 = urlparse_cached(request).netloc.startswith("[")
        if is_ipv6 and meta.get(META_KEY) and not meta.get("dont_merge_cookies"):
            # Scrapy looks for the address without the brackets that Python's jar files it under.
            jar = self.jars[meta.get("cookiejar")].jar
            jar.add_cookie_header(WrappedRequest(request))  # type: ignore[arg-type]

    def _process_cookies(
        self, cookies: Iterable[Cookie], *, jar: CookieJar, request: Request
    ) -> None:
        if not request.meta.get(META_KEY):
            super()._process_cookies(cookies, jar=jar, request=request)
            return
        host = urlparse_cached(request).hostname
        for cookie in cookies:
            domain = cookie.domain.removeprefix(".")
            # Only the host of that very name may set one for a public suffix (RFC 6265, 5.3).
            is_public_suffix = bool(domain) and not _split_domain(domain).domain
            if is_public_suffix and domain != host:
                continue
            if is_public_suffix:
                cookie.domain = domain
            jar.set_cookie_if_ok(cookie, request)


class UrlLengthMiddleware(urllength.UrlLengthMiddleware):
    """Lets our requests through. One that is dropped reaches no errback, so its run would hang."""

    def get_processed_request(self, request: Request, response: Response | None) -> Request | None:
        if request.meta.get(META_KEY):
            return request
        return super().get_processed_request(request, response)


class LogFormatter(logformatter.LogFormatter):
    """Logs no line for each item: Scrapy builds that record even when no handler wants it."""

    def scraped(self, *args: object, **kwargs: object) -> None:  # type: ignore[override]
        return None
