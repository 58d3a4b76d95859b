"""Whole harvests beside a hand-written spider: CPU, time, memory and start-up.

Usage: python -m benchmarks.speed [cpu] [time] [million] [start]
"""

import os
import random
import subprocess
import sys
import time
from datetime import date
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, Overflow
from hwcrawl.sandbox.site import Site, serve

BIN = Path(sys.executable).parent
HANDWRITTEN = Path(__file__).with_name("handwritten.py")
HIGHEST = 10**7
FULL_SPEED = ["DOWNLOAD_DELAY=0", "AUTOTHROTTLE_ENABLED=0", "CONCURRENT_REQUESTS_PER_DOMAIN=4"]
ATTRIBUTES = (
    Attribute("title", Match.PREFIX),
    Attribute("office", Match.EQUAL, options=tuple(f"Office {n}" for n in range(12))),
    Attribute("filed", Match.RANGE, is_date=True),
    Attribute("value", Match.RANGE),
)


class Run(NamedTuple):
    cpu: float
    seconds: float
    megabytes: float
    arrivals: list[float]
    """When each request came, in seconds from the launch."""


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
    return Site(HiddenDatabase(rows, Interface(ATTRIBUTES, page_size), behaviour))


def command(who, url, site):
    if who == "hwcrawl":
        return [BIN / "hwcrawl", "harvest", url, "--budget", "1000000"]
    if who == "scrapy crawl":
        return [BIN / "scrapy", "crawl", "harvest", "-a", f"url={url}", "-a", "budget=1000000"]
    given = [f"url={url}", f"cap={site.database.behaviour.cap or 0}", f"high={HIGHEST}"]
    words = [word for argument in given for word in ("-a", argument)]
    return [BIN / "scrapy", "runspider", HANDWRITTEN, *words, "-s", "HTTPCACHE_ENABLED=1", "-LINFO"]


def run(who, site, latency=0.0):
    arrivals = []

    def app(environ, start_response):
        arrivals.append(time.monotonic() - start)
        time.sleep(latency)
        site.visits.clear()
        return site(environ, start_response)

    environment = os.environ | {"no_proxy": "127.0.0.1"}
    if who == "scrapy crawl":
        environment["SCRAPY_SETTINGS_MODULE"] = "hwcrawl.settings"
    settings = [word for setting in FULL_SPEED for word in ("-s", setting)]
    with serve(app) as root, TemporaryDirectory() as folder:
        words = [*command(who, f"{root}search", site), *settings, "-O", "out.csv"]
        # A child's peak memory starts from its parent's, so a small process stands between.
        start = time.monotonic()
        output = subprocess.run(
            [sys.executable, "-c", MEASURE, *words],
            cwd=folder,
            env=environment,
            capture_output=True,
            check=True,
        )
        seconds = time.monotonic() - start
        with Path(folder, "out.csv").open("rb") as feed:
            if (held := sum(1 for _ in feed) - 1) != len(site.database.rows):
                sys.exit(f"{who} got {held} of {len(site.database.rows)} records")
    cpu, kilobytes = map(float, output.stdout.split())
    return Run(cpu, seconds, kilobytes / 1024, arrivals)


MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def compare(title, site, figure, latency=0.0, whos=("hwcrawl",)):
    theirs = run("hand-written", site, latency)
    for who in whos:
        ours = run(who, site, latency)
        mine, base = getattr(ours, figure), getattr(theirs, figure)
        requests = f"{len(ours.arrivals):,} against {len(theirs.arrivals):,} requests"
        print(f"{title}, {who}: {mine:.1f} s / {base:.1f} s = {mine / base:.2f} ({requests})")


def cpu():
    whos = "hwcrawl", "scrapy crawl"
    compare("CPU, 50,000 records, 25 a page", register(50_000, 25, None), "cpu", whos=whos)
    compare("CPU, 50,000 records, 25 a page, cap 200", register(50_000, 25, 200), "cpu")
    compare("CPU, 500 records, 25 a page", register(500, 25, None), "cpu")


def waiting():
    compare("Time, 20,000 records, cap of one page of 50", register(20_000, 50, 50), "seconds", 0.2)
    compare("Time, 20,000 records, cap of ten pages", register(20_000, 50, 500), "seconds", 0.2)


def million():
    result = run("hwcrawl", register(1_000_000, 100, 1000))
    times, tenth = result.arrivals, len(result.arrivals) // 10
    pace = (times[-1] - times[-1 - tenth]) / (times[tenth] - times[0])
    print(f"A million records: {result.megabytes:.0f} MB, {len(times):,} requests,", end=" ")
    print(f"{result.cpu:.0f} s of CPU; the last tenth takes {pace:.2f} times the first")


def start():
    site, rounds = register(20, 25, None), range(5)
    first = {
        who: median(run(who, site).arrivals[0] for _ in rounds)
        for who in ("hand-written", "hwcrawl", "scrapy crawl")
    }
    for who, seconds in first.items():
        print(f"First request, {who}: {seconds:.2f} s = {seconds / first['hand-written']:.2f}")
    print(
        f"hwcrawl --help: {median(seconds_of([BIN / 'hwcrawl', '--help']) for _ in rounds):.2f} s"
    )


def seconds_of(words):
    begun = time.monotonic()
    subprocess.run(words, capture_output=True, check=True)
    return time.monotonic() - begun


if __name__ == "__main__":
    parts = {"cpu": cpu, "time": waiting, "million": million, "start": start}
    for name in sys.argv[1:] or parts:
        parts[name]()
