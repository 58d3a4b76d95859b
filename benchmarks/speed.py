"""Whole runs beside a hand-written spider: CPU, time, memory and start-up.

Usage: python -m benchmarks.speed [start] [cpu] [time] [spiders] [sites] [million]

Each run is a process of its own, against a sandbox site that this process serves. `spiders`
needs the `deploy` and `test` extras.
"""

import json
import os
import random
import subprocess
import sys
import time
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, Overflow
from hwcrawl.sandbox.site import DatabaseSite, serve
from tests.project.test_scrapyd import Scrapyd

BIN = Path(sys.executable).parent
HANDWRITTEN = Path(__file__).with_name("handwritten.py")
SCRAPY_CRAWL = ["env", "SCRAPY_SETTINGS_MODULE=hwcrawl.settings", BIN / "scrapy", "crawl"]
HIGHEST = 10**7
FULL_SPEED = [
    *("-s", "DOWNLOAD_DELAY=0"),
    *("-s", "AUTOTHROTTLE_ENABLED=0"),
    *("-s", "CONCURRENT_REQUESTS_PER_DOMAIN=4"),
]
ATTRIBUTES = (
    Attribute("title", Match.PREFIX),
    Attribute("office", Match.EQUAL, options=tuple(f"Office {n}" for n in range(12))),
    Attribute("filed", Match.RANGE, is_date=True),
    Attribute("value", Match.RANGE),
)
# A child's peak memory starts from its parent's, so this small process stands between.
MEASURE = """
import pathlib, resource, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=sys.stderr)
pathlib.Path("pid").write_text(str(child.pid))
if child.wait():
    sys.exit(1)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.cpu:.1f} s of CPU, {self.megabytes:.0f} MB"


class Watched:
    """A site that notes when each request comes, and takes `latency` to answer."""

    def __init__(self, site, latency=0.0, clock=time.monotonic):
        self.site, self.latency, self.clock, self.arrivals = site, latency, clock, []

    def __call__(self, environ, start_response):
        self.arrivals.append(self.clock())
        time.sleep(self.latency)
        self.site.visits.clear()
        return self.site(environ, start_response)


def register(records, page_size, cap):
    dice, first_day = random.Random(0), date(2000, 1, 1).toordinal()
    rows = (
        {
            "title": f"{dice.choice(['Claim', 'Deed', 'Lease', 'Permit'])} {n * 7919 % 99991}",
            "office": dice.choice(ATTRIBUTES[1].options),
            "filed": first_day + dice.randrange(9000),
            "value": min(int(dice.lognormvariate(13, 1)), HIGHEST),
        }
        for n in range(records)
    )
    behaviour = Behaviour(cap=cap, overflow=Overflow.NUMBERED)
    return DatabaseSite(HiddenDatabase(rows, Interface(ATTRIBUTES, page_size), behaviour))


def archive(documents):
    """A keyword site whose words follow Zipf's law."""
    dice = random.Random(0)
    made_up = ("".join(dice.choices("abcdeghilmnoprstu", k=6)) for _ in range(5000))
    words = ["the", "of", "and", "computer", "health", *made_up]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    rows = ({"keywords": " ".join(dice.choices(words, weights, k=40))} for _ in range(documents))
    interface = Interface((Attribute("keywords", Match.WORDS),), 25)
    return DatabaseSite(
        HiddenDatabase(rows, interface, Behaviour(cap=200, overflow=Overflow.NUMBERED))
    )


def measure(words, folder):
    begun = time.monotonic()
    result = subprocess.run(
        [sys.executable, "-c", MEASURE, *words], cwd=folder, capture_output=True, text=True
    )
    if result.returncode:
        sys.exit(result.stderr)
    return Cost(time.monotonic() - begun, *map(float, result.stdout.split()))


def cpu_ticks(folder):
    """The CPU used so far by the process that `measure` runs in this folder, on Linux."""
    facts = Path("/proc", Path(folder, "pid").read_text(), "stat").read_text()
    return sum(map(int, facts.rpartition(")")[2].split()[11:13]))


def command(who, url, site):
    if who == "hwcrawl":
        return [BIN / "hwcrawl", "harvest", url, "--budget", "1000000"]
    if who == "scrapy crawl":
        return [*SCRAPY_CRAWL, "harvest", "-a", f"url={url}", "-a", "budget=1000000"]
    given = [f"url={url}", f"cap={site.database.behaviour.cap or 0}", f"high={HIGHEST}"]
    words = [word for argument in given for word in ("-a", argument)]
    return [BIN / "scrapy", "runspider", HANDWRITTEN, *words, "-s", "HTTPCACHE_ENABLED=1", "-LINFO"]


def harvest(who, root, site, folder, *more):
    """Stops the benchmark unless the feed has every record."""
    cost = measure(
        [*command(who, f"{root}search", site), *FULL_SPEED, "-O", "out.csv", *more], folder
    )
    with Path(folder, "out.csv").open("rb") as feed:
        if (held := sum(1 for _ in feed) - 1) != len(site.database.rows):
            sys.exit(f"{who} got {held} of {len(site.database.rows)} records")
    return cost


def run(who, site, latency=0.0):
    """A fresh harvest's cost, and when its requests came, in seconds from the launch."""
    app = Watched(site, latency)
    with serve(app) as root, TemporaryDirectory() as folder:
        begun = time.monotonic()
        cost = harvest(who, root, site, folder)
    return cost, [moment - begun for moment in app.arrivals]


def compare(title, site, figure, latency=0.0, whos=("hwcrawl",)):
    theirs, their_requests = run("hand-written", site, latency)
    for who in whos:
        ours, our_requests = run(who, site, latency)
        mine, base = getattr(ours, figure), getattr(theirs, figure)
        requests = f"{len(our_requests):,} against {len(their_requests):,} requests"
        print(f"{title}, {who}: {mine:.1f} s / {base:.1f} s = {mine / base:.2f} ({requests})")


def start():
    site, whos = register(20, 25, None), ("hand-written", "hwcrawl", "scrapy crawl")
    rounds = [[run(who, site)[1][0] for who in whos] for _ in range(5)]
    firsts = [median(column) for column in zip(*rounds, strict=True)]
    for who, seconds in zip(whos, firsts, strict=True):
        print(f"First request, {who}: {seconds:.2f} s = {seconds / firsts[0]:.2f}")
    with TemporaryDirectory() as folder:
        seconds = median(measure([BIN / "hwcrawl", "--help"], folder).seconds for _ in range(5))
    print(f"hwcrawl --help: {seconds:.2f} s")


def cpu():
    whos = "hwcrawl", "scrapy crawl"
    compare("CPU, 50,000 records, 25 a page", register(50_000, 25, None), "cpu", whos=whos)
    compare("CPU, 50,000 records, 25 a page, cap 200", register(50_000, 25, 200), "cpu")
    compare("CPU, 500 records, 25 a page", register(500, 25, None), "cpu")


def waiting():
    compare("Time, 20,000 records, cap of one page of 50", register(20_000, 50, 50), "seconds", 0.2)
    compare("Time, 20,000 records, cap of ten pages", register(20_000, 50, 500), "seconds", 0.2)
    compare("Time, 10,000 records, no cap", register(10_000, 50, None), "seconds", 0.2)


def spiders():
    with TemporaryDirectory() as home:
        node = Scrapyd(Path(home))
        try:
            node.deploy()
            for size in 300, 3000:
                structured, keyword = register(size, 25, 200), archive(size)
                for spider in "harvest", "forms", "capability", "domains", "siphon", "qprober":
                    site = keyword if spider in ("siphon", "qprober") else structured
                    print(f"{spider}, {size:,}: {each_way(spider, site, node)}")
        finally:
            node.kill()


def each_way(spider, site, node):
    """One spider's time through `hwcrawl`, and through the other two as ratios to that."""
    app, seconds = Watched(site), []
    with serve(app) as root:
        for words in [BIN / "hwcrawl", spider, root], [*SCRAPY_CRAWL, spider, "-a", f"url={root}"]:
            with TemporaryDirectory() as folder:
                app.arrivals.clear()
                seconds.append(measure([*words, *FULL_SPEED, "-O", "out.jsonl"], folder).seconds)
                items = Path(folder, "out.jsonl").read_bytes().count(b"\n")
        requests, begun = len(app.arrivals), time.monotonic()
        node.wait(node.schedule(spider, "out.jsonl", FULL_SPEED[1::2], url=root, fresh="true"))
        seconds.append(time.monotonic() - begun)
    ratios = f"scrapy crawl {seconds[1] / seconds[0]:.2f}, scrapyd {seconds[2] / seconds[0]:.2f}"
    return f"{items:,} items, {requests:,} requests, hwcrawl {seconds[0]:.1f} s; {ratios}"


def many_sites():
    apps = [Watched(register(201 + n, 25, 100), 0.2) for n in range(100)]
    with ExitStack() as stack, TemporaryDirectory() as folder:
        Path(folder, "urls").write_text("\n".join(stack.enter_context(serve(app)) for app in apps))
        words = ["--urls", "urls", "--report", ".", *FULL_SPEED, "-O", "out.csv"]
        cost = measure([BIN / "hwcrawl", "harvest", *words], folder)
        endings = json.loads(Path(folder, "summary.json").read_text())["sites"]
    complete = sum(site["status"] == "complete" for site in endings)
    requests = sum(len(app.arrivals) for app in apps)
    print(f"100 sites: {complete} complete, {requests:,} requests, {cost}")


def million():
    site = register(1_000_000, 100, 1000)
    app = Watched(site, clock=lambda: cpu_ticks(folder))
    with serve(app) as root, TemporaryDirectory() as folder:
        cost = harvest("hwcrawl", root, site, folder)
        times, tenth = list(app.arrivals), len(app.arrivals) // 10
        pace = (times[-1] - times[-1 - tenth]) / (times[tenth] - times[0])
        print(f"A million records: {len(times):,} requests, {cost}")
        print(f"The last tenth of the requests takes {pace:.2f} times the CPU of the first")
        # Another seed makes it a new question, so a planner is rebuilt from the stored answers.
        cost = harvest("hwcrawl", root, site, folder, "--seed", "1")
        print(f"Resumed at its end: {len(app.arrivals) - len(times):,} requests, {cost}")


PARTS = {
    "start": start,
    "cpu": cpu,
    "time": waiting,
    "spiders": spiders,
    "sites": many_sites,
    "million": million,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"No part is named {', '.join(unknown)}. Use {', '.join(PARTS)}.")
    with TemporaryDirectory() as bytecode:
        # Both sides start from compiled modules, as after an ordinary installation.
        os.environ |= {"PYTHONPYCACHEPREFIX": bytecode, "no_proxy": "127.0.0.1"}
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for who in "hand-written", "hwcrawl", "scrapy crawl":
            run(who, register(20, 25, None))
        for name in sys.argv[1:] or PARTS:
            PARTS[name]()
