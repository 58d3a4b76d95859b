"""Whole runs beside a hand-written spider: CPU, time, memory and start-up.

Usage: python -m benchmarks.speed [start] [cpu] [pages] [jobs] [time] [spiders] [sites] [million]

Each run is a process of its own, against a generated site that this process serves. `spiders`
needs the `deploy` and `test` extras.
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.speed_sites import (
    HIGHEST,
    Api,
    List,
    ListBehindForm,
    ListWithExport,
    archive,
    register,
)
from hwcrawl.sandbox.site import DatabaseSite, serve
from tests.project.test_scrapyd import Scrapyd
from tests.registers.traders import Traders

BIN = Path(sys.executable).parent
HANDWRITTEN = Path(__file__).with_name("handwritten.py")
SCRAPY_CRAWL = ["env", "SCRAPY_SETTINGS_MODULE=hwcrawl.settings", BIN / "scrapy", "crawl"]
SETTINGS = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": 4}
FULL_SPEED = [word for name, value in SETTINGS.items() for word in ("-s", f"{name}={value}")]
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
FROM_PYTHON = """
import json, pathlib, sys, hwcrawl
result = hwcrawl.harvest(progress=False, **json.loads(sys.argv[1]))
pathlib.Path("count").write_text(str(len(result)))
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
        if isinstance(self.site, DatabaseSite):
            self.site.visits.clear()
        return self.site(environ, start_response)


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


def command(who, url, site, arguments):
    if who == "hand-written":
        if isinstance(site, Api):
            return [sys.executable, "-P", HANDWRITTEN, "api", url, "0", "0"]
        cap = site.database.behaviour.cap or 0
        return [sys.executable, "-P", HANDWRITTEN, "table", url, str(cap), str(HIGHEST)]
    arguments = {"url": url, "budget": 1_000_000, **arguments}
    if who == "Python":
        return [sys.executable, "-c", FROM_PYTHON, json.dumps(arguments | {"settings": SETTINGS})]
    start, flag = ([BIN / "hwcrawl"], "--") if who == "hwcrawl" else (SCRAPY_CRAWL, "-a")
    given = [f"{flag}{name}={value}" for name, value in arguments.items()]
    return [*start, "harvest", *given, *FULL_SPEED, "-O", "out.csv"]


def harvest(who, root, site, folder, items=None, **arguments):
    """Stops the benchmark unless every record was delivered, or else so many `items`."""
    cost = measure(command(who, f"{root}search", site, arguments), folder)
    if who == "Python":
        got = int(Path(folder, "count").read_text())
    else:
        got = Path(folder, "out.csv").read_bytes().count(b"\n") - 1
    wanted = items or len((site.database if isinstance(site, DatabaseSite) else site).rows)
    if got != wanted:
        sys.exit(f"{who} got {got} of {wanted} records")
    return cost


def run(who, site, latency=0.0):
    """A fresh harvest's cost, and when its requests came, in seconds from the launch."""
    app = Watched(site, latency)
    with serve(app) as root, TemporaryDirectory() as folder:
        begun = time.monotonic()
        cost = harvest(who, root, site, folder)
    return cost, [moment - begun for moment in app.arrivals]


def compare(title, site, figure, latency=0.0, rounds=1):
    """The two take turns, so that a change in the machine's load meets both."""
    figures, requests = {"hwcrawl": [], "hand-written": []}, {}
    for who in [*figures] * rounds:
        cost, arrivals = run(who, site, latency)
        figures[who].append(getattr(cost, figure))
        requests[who] = len(arrivals)
    ours, theirs = map(median, figures.values())
    sent = "{:,} against {:,} requests".format(*requests.values())
    print(f"{title}: {ours:.2f} s / {theirs:.2f} s = {ours / theirs:.2f} ({sent})")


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
    compare("CPU, form, 50,000 records", register(50_000), "cpu")
    compare("CPU, JSON API, 50,000 records", Api(50_000), "cpu")
    compare("CPU, form, 500 records", register(500), "cpu", rounds=3)
    compare("CPU, form with a cap of 200, 500 records", register(500, cap=200), "cpu", rounds=3)
    compare("CPU, JSON API, 500 records", Api(500), "cpu", rounds=3)


def large_pages():
    for rows, columns in (20_000, 5), (50, 1_000):
        for where, site in ("as a list", List), ("behind a form", ListBehindForm):
            cost, _ = run("hwcrawl", site(rows, page_size=rows, columns=columns))
            print(f"One page of {rows:,} rows and {columns:,} columns, {where}: {cost}")


def jobs():
    print("| Job | Requests | Command, CPU seconds | Python, CPU seconds |")
    sources = {"List": List, "API": Api, "Export": ListWithExport}
    for name, site in sources.items():
        for records in 500, 20_000:
            both_ways(f"{name}, {records:,} records", partial(run, site=site(records)))
    for names in 50, 1_000:
        both_ways(f"`each`, {names:,} names", partial(look_up, names=names))
    for records in 500, 5_000:
        both_ways(f"`update`, 10 new among {records:,}", partial(update, records=records))


def both_ways(title, job):
    (by_command, arrivals), (by_python, _) = job("hwcrawl"), job("Python")
    print(f"| {title} | {len(arrivals):,} | {by_command.cpu:.1f} | {by_python.cpu:.1f} |")


def look_up(who, names):
    site = Traders(2_000)
    times_listed = Counter(row["Trader"] for row in site.rows)
    wanted = [name for name, times in times_listed.items() if times == 1][:names]
    with serve(app := Watched(site)) as root, TemporaryDirectory() as folder:
        Path(folder, "names.txt").write_text("\n".join(wanted))
        return harvest(who, root, site, folder, items=names, each="names.txt"), app.arrivals


def update(who, records):
    site = Traders(records, fields=("town", "filed"), cap=500)
    with serve(app := Watched(site)) as root, TemporaryDirectory() as folder:
        harvest(who, root, site, folder)
        for day in range(1000, 1010):
            site.add(day)
        app.arrivals.clear()
        return harvest(who, root, site, folder, update=True), app.arrivals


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
        cost = harvest("hwcrawl", root, site, folder, seed=1)
        print(f"Resumed at its end: {len(app.arrivals) - len(times):,} requests, {cost}")


PARTS = {
    "start": start,
    "cpu": cpu,
    "pages": large_pages,
    "jobs": jobs,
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
