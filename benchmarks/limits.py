"""Harvests sites that pass each limit, under a cap on memory and time; then tests for linearity.

python -m benchmarks.limits
"""

from __future__ import annotations

import gzip
import json
import os
import resource
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import parse_qs
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from hwcrawl.sandbox.site import serve

MEMORY = 2 * 1024**3
CPU_SECONDS = 60
MEBIBYTE = b" " * 1024**2


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    ending: str


def form(inside: str = "") -> str:
    return f'<form><input name="q" type="search">{inside}<button>Search</button></form>'


def fixed(
    body: Callable[[], Iterable[bytes]], status: str = "200 OK", **headers: str
) -> WSGIApplication:
    def app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] == "/robots.txt":
            start_response("404 Not Found", [])
            return []
        named = [(name.replace("_", "-"), value) for name, value in headers.items()]
        start_response(status, [("Content-Type", "text/html"), *named])
        return body()

    return app


def page(html: str) -> WSGIApplication:
    return fixed(lambda: [html.encode()])


def listing(rows: int = 25, pages: int = 4, options: int = 20, depth: int = 5) -> WSGIApplication:
    total = rows * pages - 3  # A round total would call for checks.

    def app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        asked = parse_qs(environ["QUERY_STRING"], keep_blank_values=True)
        choices = "".join(f"<option>kind {n}" for n in range(options))
        html = form(f'<select name="kind"><option value="">All{choices}</select>')
        if asked and not any(asked["q"] + asked["kind"]):
            number = int(asked.get("page", ["1"])[0])
            shown = range((number - 1) * rows, min(number * rows, total))
            lines = "".join(f'<tr><td><a href="/r/{n}">R{n}</a><td>Deed {n % 97}' for n in shown)
            html += f"<p>{total} results</p><table><tr><th>Number<th>Title{lines}</table>"
            html += f'<a href="?q=&amp;kind=&amp;page={number + 1}">Next</a>' * (number < pages)
        elif asked:
            html += "<p>No results found.</p>"
        start_response("200 OK", [("Content-Type", "text/html")])
        return [f"<html><body>{'<div>' * depth}{html}</html>".encode()]

    return app


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def harvest(app: WSGIApplication) -> Cost:
    with serve(app) as root, TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "hwcrawl", "harvest", root, "--render", "never"]
        command += ["--report", ".", "-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0"]
        environment = {**os.environ, "no_proxy": "127.0.0.1"}
        crawler = subprocess.Popen(
            command, cwd=folder, env=environment, stderr=subprocess.DEVNULL, preexec_fn=_cap
        )
        _, crawler.returncode, usage = os.wait4(crawler.pid, 0)
        (summary,) = json.loads(Path(folder, "summary.json").read_text())["sites"]
    ending = f"{summary['status']}: {summary['reason']}"
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, ending)


def main() -> None:
    past_limits = {
        "body of 4 GiB": fixed(lambda: [MEBIBYTE] * 4096),
        "4 GiB, compressed": fixed(
            lambda: [gzip.compress(MEBIBYTE)] * 4096, Content_Encoding="gzip"
        ),
        "endless redirects": fixed(list, "302 Found", Location="/again"),
        "100,000 levels": page("<div>" * 100_000 + form()),
        "200,000 controls": page(form("<input name=a>" * 200_000)),
        "1,000,000 options": page(form(f"<select name=a>{'<option>1' * 1_000_000}</select>")),
    }
    for name, app in past_limits.items():
        cost = harvest(app)
        print(
            f"{name:20} {cost.seconds:5.1f} s {cost.megabytes:5.0f} MB  {cost.ending}", flush=True
        )
    base = harvest(listing())
    print(f"{'a small site':20} {base.seconds:5.1f} s {base.megabytes:5.0f} MB")
    for name, usual in {"rows": 500, "pages": 200, "options": 2000, "depth": 90}.items():
        # On a few pages, nesting costs less than the noise of starting.
        beside = {"pages": 1000} if name == "depth" else {}
        base = harvest(listing(**beside)) if beside else base
        for size in usual, 10 * usual:
            cost = harvest(listing(**{name: size}, **beside))
            extra = (
                f"{cost.seconds - base.seconds:+5.1f} s {cost.megabytes - base.megabytes:+5.0f} MB"
            )
            print(f"{f'{size:,} {name}':20} {extra}  {cost.ending}", flush=True)


if __name__ == "__main__":
    main()
