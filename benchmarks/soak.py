"""Harvests a site that fails a tenth of its requests, while the crawler is killed again and again.

python -m benchmarks.soak [RECORDS [KILLS]]
"""

from __future__ import annotations

import json
import os
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock
from time import sleep
from wsgiref.types import StartResponse, WSGIEnvironment

from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, Overflow
from hwcrawl.sandbox.site import DatabaseSite, serve

PAGE_SIZE = 100
CAP = 1000
IN_FLIGHT = 4
FAILURE_RATE = 0.1
KINDS = ("birth", "death", "marriage", "will")
FAULTS: tuple[tuple[str, list[tuple[str, str]]], ...] = (
    ("500 Internal Server Error", []),
    ("503 Service Unavailable", []),
    ("200 OK", [("Content-Length", "9999")]),  # The connection closes in mid-body.
)


def register(records: int) -> DatabaseSite:
    dice = random.Random(0)
    rows: list[dict[str, str | int]] = [
        {"kind": dice.choice(KINDS), "folio": dice.randrange(50_000), "name": f"entry n{number}"}
        for number in range(records)
    ]
    attributes = (
        Attribute("kind", Match.EQUAL, options=KINDS),
        Attribute("folio", Match.RANGE),
        Attribute("name", Match.CONTAINS),
    )
    behaviour = Behaviour(cap=CAP, overflow=Overflow.NUMBERED)
    return DatabaseSite(HiddenDatabase(rows, Interface(attributes, PAGE_SIZE), behaviour))


class Unreliable:
    """Fails some requests, and sets `is_due` once it has answered `due_at` different ones."""

    def __init__(self, site: DatabaseSite) -> None:
        self.answered: Counter[str] = Counter()
        self.failed = 0
        self.due_at = 0
        self.is_due = Event()
        self._site, self._dice, self._lock = site, random.Random(1), Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with self._lock:
            if self._dice.random() < FAILURE_RATE:
                self.failed += 1
                status, headers = self._dice.choice(FAULTS)
                start_response(status, list(headers))
                return [b"<html><body>"]
            if environ["PATH_INFO"] != "/robots.txt":
                self.answered[environ["QUERY_STRING"]] += 1
            if len(self.answered) >= self.due_at:
                self.is_due.set()
            return self._site(environ, start_response)


def start(root: str, folder: Path) -> subprocess.Popen[bytes]:
    settings = f"DOWNLOAD_DELAY=0 AUTOTHROTTLE_ENABLED=0 CONCURRENT_REQUESTS_PER_DOMAIN={IN_FLIGHT}"
    command = [sys.executable, "-m", "hwcrawl", "harvest", f"{root}search", "-O", "out.jsonl"]
    command += ["--report", "report", *(w for pair in settings.split() for w in ("-s", pair))]
    environment = {**os.environ, "no_proxy": "127.0.0.1"}
    return subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)


def main(records: int = 100_000, kills: int = 20) -> int:
    site, dice, killed = Unreliable(register(records)), random.Random(2), 0
    with serve(site) as root, TemporaryDirectory() as name:
        folder = Path(name)
        # The first kill falls among the probes, and the others all over the crawl.
        for due_at in [5, *sorted(dice.sample(range(6, records // PAGE_SIZE), kills - 1))]:
            site.due_at = due_at
            site.is_due.clear()
            with start(root, folder) as crawler:
                while crawler.poll() is None and not site.is_due.wait(0.1):
                    pass
                sleep(dice.uniform(0, 0.05))
                crawler.kill()
            killed += crawler.returncode < 0
        start(root, folder).wait()
        (summary,) = json.loads((folder / "report/summary.json").read_text())["sites"]
        with (folder / "out.jsonl").open() as feed:
            held = Counter(int(json.loads(line)["Record"]) for line in feed)
    repeated = site.answered.total() - len(site.answered)
    print(f"status            {summary['status']}")
    print(f"records           {len(held):,} of {records:,}, {held.total() - len(held)} twice")
    print(f"kills             {killed}")
    print(f"answered          {len(site.answered):,} different requests")
    print(f"failed            {site.failed:,}")
    print(f"answered again    {repeated} (at most {killed * IN_FLIGHT} were in flight)")
    is_whole = held == Counter(range(1, records + 1)) and summary["status"] == "complete"
    return 0 if is_whole and killed == kills and repeated <= killed * IN_FLIGHT else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
