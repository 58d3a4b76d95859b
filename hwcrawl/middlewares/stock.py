"""Small corrections to Scrapy's own components."""

from __future__ import annotations

from typing import Any, Self

from scrapy import Request, exceptions, logformatter
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies, redirect, retry
from scrapy.http import Response
from scrapy.settings import BaseSettings
from tldextract import TLDExtract

from hwcrawl.middlewares.errors import Throttled, is_tls_failure
from hwcrawl.site import PROBE_KEY, host_of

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
        if (
            response.status == 500
            and request.meta.get(PROBE_KEY)
            and request.meta.get("retry_times")
        ):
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
        if host_of(request.url) not in self._answered:
            is_dead = isinstance(exception, _NO_CONTACT) and request.meta.get("retry_times")
            if is_dead or is_tls_failure(exception):
                return None
        result: Request | Response | None = super().process_exception(request, exception)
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


class DownloadHandler(HTTP11DownloadHandler):
    """Never resends on its own, as Twisted does when a kept connection drops: that would be a
    request that is neither paced nor counted."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool.retryAutomatically = False
        self._keep = self._pool._putConnection
        self._pool._putConnection = self._keep_if_open  # type: ignore[method-assign]

    def _keep_if_open(self, key: object, connection: Any) -> None:
        """Twisted would reuse a connection that an HTTP/1.0 server is about to close."""
        if connection._parser.response.version[1:] >= (1, 1):
            self._keep(key, connection)  # type: ignore[no-untyped-call]
        else:
            connection.transport.loseConnection()


class LogFormatter(logformatter.LogFormatter):
    """Logs no line for each item: Scrapy builds that record even when no handler wants it."""

    def scraped(self, *args: object, **kwargs: object) -> None:  # type: ignore[override]
        return None


def use_bundled_suffix_list() -> None:
    """Stop the cookie middleware from downloading the public suffix list. It has no setting."""
    cookies._split_domain = TLDExtract(
        cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True
    )
