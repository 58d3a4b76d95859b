"""Scrapy's HTTP/1.1 download handler, with our certificate check and no uncounted requests.

Scrapy has no setting that reaches the handler's `_pool`, and deprecates the one for its
`_contextFactory`. tests/middlewares/test_private_names.py pins both.
"""

from __future__ import annotations

import asyncio
from collections import defaultdict
from functools import partial
from typing import Self

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from hwcrawl.middlewares.tls import VerifyingPolicy
from hwcrawl.site import META_KEY, Site


class DownloadHandler:
    """Keeps each site's connections apart, so that a long list of sites leaves none open.

    A connection is kept only to a server that has answered in HTTP/1.1. Twisted would reuse one
    that an HTTP/1.0 server is about to close, and lose the next request.
    """

    lazy = False

    def __init__(self, crawler: Crawler) -> None:
        new_handler = partial(_TwistedHandler, crawler, VerifyingPolicy(crawler.settings))
        self._closing = new_handler(keep_alive=False)
        self._keeping: dict[Site | None, _TwistedHandler]
        self._keeping = defaultdict(partial(new_handler, keep_alive=True))
        self._protocols: dict[str, str | None] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        server = urlparse_cached(request).netloc
        site: Site | None = request.meta.get(META_KEY)
        if site not in self._keeping:  # A site that is starting may take an ended one's place.
            await self._close_stopped_sites()
        keeps_alive = self._protocols.get(server) == "HTTP/1.1"
        handler = self._keeping[site] if keeps_alive else self._closing
        response = await handler.download_request(request)
        self._protocols[server] = response.protocol
        if site and site.stopped:  # It ended while this request was under way.
            await handler.close()
        return response

    async def close(self) -> None:
        await asyncio.gather(*(each.close() for each in (self._closing, *self._keeping.values())))

    async def _close_stopped_sites(self) -> None:
        stopped = [site for site in self._keeping if site and site.stopped]
        for handler in [self._keeping.pop(site) for site in stopped]:
            await handler.close()


class _TwistedHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler, policy: VerifyingPolicy, *, keep_alive: bool) -> None:
        super().__init__(crawler)
        self._pool.persistent = self._pool.persistent and keep_alive
        # Twisted would resend when a kept connection drops, neither paced nor counted.
        self._pool.retryAutomatically = False
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            self._contextFactory = policy  # type: ignore[assignment]
