"""The private names of Scrapy's that we rest on, for want of a public way."""

import inspect

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.downloadermiddlewares import cookies
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.http import Response
from scrapy.settings import Settings

from hwcrawl.addon import Addon
from hwcrawl.middlewares.stock import CookiesMiddleware
from hwcrawl.site import META_KEY, Site


def test_the_download_handler_sends_with_its_pool_and_context_factory():
    source = inspect.getsource(HTTP11DownloadHandler.download_request)
    assert "pool=self._pool" in source
    assert "contextFactory=self._contextFactory" in source


def test_a_proxy_from_the_environment_is_marked(monkeypatch):
    monkeypatch.setenv("http_proxy", "http://proxy.test:1")
    monkeypatch.setenv("no_proxy", "")
    request = Request("http://site.test/")
    HttpProxyMiddleware().process_request(request)
    assert "_scheme_proxy" in request.meta


def test_our_cookies_are_checked_without_scrapys_suffix_list(monkeypatch):
    monkeypatch.setattr(cookies, "_split_domain", None)
    Addon().update_settings(Settings())
    assert cookies._split_domain is None
    middleware, url = CookiesMiddleware(), "http://a.site.co.uk/"
    first, second = (Request(url, meta={META_KEY: Site(url, 1)}) for _ in range(2))
    headers = {"Set-Cookie": ["own=1; Domain=site.co.uk", "wide=1; Domain=co.uk"]}
    middleware.process_response(first, Response(url, headers=headers))
    middleware.process_request(second)
    assert second.headers["Cookie"] == b"own=1"
