"""Scrapy's HTTP/1.1 download handler, with our certificate check and no uncounted requests.

Scrapy has no setting that reaches the handler's `_pool`, and deprecates the one for its
`_contextFactory`. tests/middlewares/test_private_names.py pins both.
"""

from __future__ import annotations

from typing import Self

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from hwcrawl.middlewares.tls import VerifyingPolicy


class DownloadHandler:
    """Keeps a connection open only to a server that has answered in HTTP/1.1.

    Twisted would reuse one that an HTTP/1.0 server is about to close, and lose the next request.
    """

    lazy = False

    def __init__(self, crawler: Crawler) -> None:
        policy = VerifyingPolicy(crawler.settings)
        self._reusing = _TwistedHandler(crawler, policy, keep_alive=True)
        self._closing = _TwistedHandler(crawler, policy, keep_alive=False)
        self._protocols: dict[str, str | None] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        server = urlparse_cached(request).netloc
        keeps_alive = self._protocols.get(server) == "HTTP/1.1"
        response = await (self._reusing if keeps_alive else self._closing).download_request(request)
        self._protocols[server] = response.protocol
        return response

    async def close(self) -> None:
        await self._reusing.close()
        await self._closing.close()


class _TwistedHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler, policy: VerifyingPolicy, *, keep_alive: bool) -> None:
        super().__init__(crawler)
        self._pool.persistent = self._pool.persistent and keep_alive
        # Twisted would resend when a kept connection drops, neither paced nor counted.
        self._pool.retryAutomatically = False
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            self._contextFactory = policy  # type: ignore[assignment]
