"""Runs a whole job against a WSGI application, with no reactor and no socket."""

import io
import random
from collections import defaultdict
from dataclasses import dataclass
from http.cookies import SimpleCookie
from unittest.mock import Mock
from urllib.parse import unquote, urlsplit
from wsgiref.util import setup_testing_defaults

from hwcrawl.pipelines.acceptance import AcceptancePipeline
from hwcrawl.pipelines.quality import QualityPipeline
from hwcrawl.spiders.harvest import Harvest
from scrapy import Request
from scrapy.http import Headers
from scrapy.responsetypes import responsetypes
from twisted.python.failure import Failure

from hwcrawl.arguments import check_arguments
from hwcrawl.crawl.run import SiteRun
from hwcrawl.items import PagePipelines
from hwcrawl.middlewares.cache import CacheMiddleware
from hwcrawl.middlewares.errors import BudgetSpent
from hwcrawl.outcome import Summary
from hwcrawl.report.contents import SiteReport
from hwcrawl.sitefile import SiteFile, read_site_file

ROOT = "http://example.test"


@dataclass
class Outcome:
    summary: Summary
    items: list
    account: SiteReport | None
    pipelines: PagePipelines

    def column(self, name):
        return sorted(item.get(name) for item in self.items)


def crawl(
    app, state, path="/search", *, job=Harvest, width=1, kill_after=None, pipelines=None, **given
):
    """Replies come in a shuffled order. `kill_after` drops the run after so many, as SIGKILL would.

    The application may raise ConnectionError to leave a request unanswered.
    """
    address = {} if "curl" in given else {"url": ROOT + path}
    given = {**address, "state": state, "render": "never", **given}
    arguments = check_arguments(job.name, given)
    corrections = read_site_file(arguments.site) if arguments.site else SiteFile()
    signals = {}
    run = SiteRun(job, arguments.url, arguments, corrections, lambda _, **s: signals.update(s))
    jars, dice, pending, items = defaultdict(dict), random.Random(0), [], []

    def take(outputs):
        for output in outputs:
            (pending if isinstance(output, Request) else items).append(output)

    pipelines = pipelines or PagePipelines(AcceptancePipeline(), QualityPipeline())
    cache = CacheMiddleware(stats=Mock())
    take(run.start(width, pipelines))
    while pending:
        if kill_after is not None and run.site.requests >= kill_after:
            run.interrupt()
            break
        request = pending.pop(dice.randrange(len(pending)))
        try:
            if response := cache.process_request(request):
                response.request = request
            else:
                response = _download(app, request, jars[request.meta["cookiejar"]], run.site)
                response = cache.process_response(response.request, response)
        except (BudgetSpent, ConnectionError):
            failure = Failure()
            failure.request = request
            take(request.errback(failure))
        else:
            take(request.callback(response))
    assert "fault in hwcrawl" not in run.summary.reason
    return Outcome(run.summary, items, signals["account"], pipelines)


def _download(app, request, jar, site):
    while True:
        if site.requests >= site.budget:
            raise BudgetSpent(site.budget)
        site.requests += 1
        if jar:
            request.headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in jar.items())
        response = _call(app, request, site)
        for header in response.headers.getlist("Set-Cookie"):
            jar.update({name: c.value for name, c in SimpleCookie(header.decode()).items()})
        if "Location" not in response.headers:
            return response
        target = response.urljoin(response.headers["Location"].decode())
        request = request.replace(url=target, method="GET", body=b"")


def _call(app, request, site):
    url, started = urlsplit(request.url), []
    environ = {
        "REQUEST_METHOD": request.method,
        "PATH_INFO": unquote(url.path),
        "QUERY_STRING": url.query,
        "HTTP_HOST": url.netloc,
        "CONTENT_TYPE": (request.headers.get("Content-Type") or b"").decode(),
        "CONTENT_LENGTH": str(len(request.body)),
        "wsgi.input": io.BytesIO(request.body),
    }
    sent = {**dict(request.headers.to_tuple_list()), **site.headers_for(request.url)}
    environ |= {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in sent.items()}
    setup_testing_defaults(environ)
    body = b"".join(app(environ, lambda *arguments: started.extend(arguments)))
    headers = Headers({"Content-Type": "text/html"})
    for name, value in started[1]:
        (headers.appendlist if name == "Set-Cookie" else headers.__setitem__)(name, value)
    kind = responsetypes.from_args(headers=headers, url=request.url, body=body)
    return kind(request.url, int(started[0][:3]), headers, body, request=request)
