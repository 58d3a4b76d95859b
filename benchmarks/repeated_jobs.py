"""Requests and CPU time of `each` and `update`, on a small and a large input.

    python -m benchmarks.repeated_jobs

The register is the tests' own, served in this process. Its share of the CPU time is left out.
"""

import tempfile
from pathlib import Path
from time import process_time

from hwcrawl.spiders.update import Update

from hwcrawl.crawl.matching import Matching
from tests.crawl.harness import crawl
from tests.registers.traders import Traders


def measure(label, site, folder, **given):
    serving = 0.0

    def timed(environ, start_response):
        nonlocal serving
        started = process_time()
        reply = site(environ, start_response)
        serving += process_time() - started
        return reply

    started = process_time()
    outcome = crawl(timed, folder, **given)
    seconds = process_time() - started - serving
    print(f"| {label} | {outcome.summary.requests:,} | {seconds:.1f} |", flush=True)
    return outcome


def each(count, folder):
    site = Traders(2_000)
    names = [row["Trader"] if n % 6 else f"Nobody {n}" for n, row in enumerate(site.rows[:count])]
    (folder / "names.txt").write_text("\n".join(names))
    outcome = measure(
        f"`each`, {count:,} names", site, folder, job=Matching, each=folder / "names.txt"
    )
    assert len({item["_row"] for item in outcome.items}) == count


def update(count, folder):
    site = Traders(count, fields=("town", "filed"), cap=500)
    measure(f"First harvest, {count:,} records", site, folder)
    for number in range(10):
        site.add(day=1000 + number)
    measure("`update`, 10 new", site, folder, job=Update, update=True)
    # In one part of the list, the two would cancel out and go unseen.
    site.rows.remove(site.matches({})[count // 2])
    site.add(day=5)
    outcome = measure("`update`, 1 back-dated and 1 removed", site, folder, job=Update, update=True)
    assert outcome.column("Number") == site.numbers


if __name__ == "__main__":
    print("| Job | Requests | CPU seconds |\n| --- | --- | --- |")
    for job, count in (each, 60), (each, 1_000), (update, 300), (update, 6_000):
        with tempfile.TemporaryDirectory() as name:
            job(count, Path(name))
