"""A scripted HTTP server, and a real crawl of it in a fresh process."""

import contextlib
import logging
import multiprocessing
import os
import socket
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from logging.handlers import BufferingHandler
from typing import NamedTuple

import scrapy
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from hwcrawl.middlewares.errors import explain
from hwcrawl.site import META_KEY

FAST = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": False, "CONCURRENT_REQUESTS_PER_DOMAIN": 4}
RESET = object()
_PRELOADED = [
    __name__,
    "hwcrawl.feeds.extension",
    "hwcrawl.middlewares.politeness",
    "hwcrawl.middlewares.scope",
    "hwcrawl.middlewares.stock",
    "hwcrawl.report.extension",
]


class Reply(NamedTuple):
    status: int = 200
    headers: dict | None = None
    body: bytes = b"ok"
    seconds: float = 0
    lingers: float = 0
    """If set, the reply is HTTP/1.0, and the connection closes so many seconds after it."""


class Hit(NamedTuple):
    path: str
    time: float
    headers: dict
    body: bytes


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.reply(Hit(self.path, time.monotonic(), dict(self.headers), body))
        if reply is RESET:
            self.close_connection = True
            return
        time.sleep(reply.seconds)
        if reply.lingers:
            self.protocol_version, self.close_connection = "HTTP/1.0", True
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(reply.body), **(reply.headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body)
        time.sleep(reply.lingers)

    do_CONNECT = do_POST = do_PUT = do_DELETE = do_GET

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()
        self.server.closed_at = time.monotonic()

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """Serves `routes`: for each path a reply, or a list of them whose last one repeats."""

    def __init__(self, routes=None, tls=None, ipv6=False):
        self.address_family = socket.AF_INET6 if ipv6 else socket.AF_INET
        super().__init__(("::1" if ipv6 else "127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes = {"/robots.txt": Reply(404), **(routes or {})}
        self.hits = []
        self.host = f"{'[::1]' if ipv6 else '127.0.0.1'}:{self.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def reply(self, hit):
        self.hits.append(hit)
        route = self.routes.get(hit.path, Reply())
        if isinstance(route, list):
            return route.pop(0) if len(route) > 1 else route[0]
        return route

    @property
    def paths(self):
        return [hit.path for hit in self.hits]

    @property
    def gaps(self):
        return [b.time - a.time for a, b in zip(self.hits, self.hits[1:], strict=False)]

    def close(self):
        self.shutdown()
        self.server_close()


def redirect(location):
    return Reply(302, {"Location": location})


class End(NamedTuple):
    """How one request ended: with a status, or with the name of an exception."""

    url: str
    outcome: int | str
    message: str
    request_headers: str


class Crawl(NamedTuple):
    ends: list[End]
    requests: list[int]
    stats: dict
    warnings: list[str]

    @property
    def outcomes(self):
        return [end.outcome for end in self.ends]


class _Spider(scrapy.Spider):
    name = "wire"

    async def start(self):
        for site, url in self.asks:
            meta = {META_KEY: site} if site else {}
            yield scrapy.Request(url, self.reply, errback=self.fail, meta=meta)

    def reply(self, response):
        self.ends.append(End(response.url, response.status, "", str(response.request.headers)))
        if self.stop == "site":
            response.meta[META_KEY].stopped = True
        elif self.stop == "engine":
            raise scrapy.exceptions.CloseSpider

    def fail(self, failure):
        request = failure.request
        message = explain(failure.value, request.url)
        self.ends.append(End(request.url, failure.type.__name__, message, str(request.headers)))


def _run(asks, overrides, project, stop, environ):
    os.environ.update(environ)
    settings = Settings()
    if project:
        settings.setmodule("hwcrawl.settings", "project")
    settings.setdict({**overrides, "SPIDER_MODULES": [], "LOG_ENABLED": False}, "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(_Spider)
    ends, log = [], BufferingHandler(10_000)
    log.setLevel(logging.WARNING)
    logging.getLogger("hwcrawl").addHandler(log)
    process.crawl(crawler, asks=asks, ends=ends, stop=stop)
    process.start()
    sites = dict.fromkeys(site for site, _ in asks if site)
    warnings = [record.getMessage() for record in log.buffer]
    return Crawl(ends, [site.requests for site in sites], crawler.stats.get_stats(), warnings)


def crawl(asks, *, base=FAST, project=True, stop=None, environ=None, **settings):
    """Request each (site, url) at once. A reactor runs only once, so each crawl is forked."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_run, asks, {**base, **settings}, project, stop, environ or {}).result()


def pages(site, *paths):
    return [(site, site.url + path) for path in paths]
