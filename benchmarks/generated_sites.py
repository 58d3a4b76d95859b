"""Harvests generated sites, and counts what went wrong. It fails on a false `complete`.

python -m benchmarks.generated_sites [--seeds 0..999] [--having cap_is=silent] [--jobs 2]
python -m benchmarks.generated_sites --show SEED [--page '/register?q=a']
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from io import BytesIO
from statistics import median
from tempfile import TemporaryDirectory

from hwcrawl.outcome import Status
from tests.generated.design import draw
from tests.generated.site import GeneratedSite
from tests.generated.verdict import FALSE_COMPLETE, FAULTS, NOT_GOT, NOT_PROVED, Verdict, judge


@dataclass(frozen=True)
class Result:
    seed: int
    is_reachable: bool
    proof: str | None
    is_complete: bool
    cost: float
    """Requests over the floor."""
    faults: dict[str, str]


def verdict_on(seed: int) -> Verdict:
    with TemporaryDirectory() as state:
        return judge(draw(seed), state)


def measure(seed: int) -> Result:
    verdict = verdict_on(seed)
    is_complete = bool(verdict.summary and verdict.summary.status is Status.COMPLETE)
    cost = len(verdict.site.log) / verdict.floor
    return Result(seed, verdict.is_reachable, verdict.proof, is_complete, cost, verdict.faults)


def list_failures(results: list[Result]) -> None:
    for fault in FAULTS:
        if failed := [result for result in results if fault in result.faults]:
            print(f"\n{fault}:")
        for result in failed:
            behaviours = " ".join(draw(result.seed).behaviours)
            print(f"  {result.seed}: {result.faults[fault][:70]} | {behaviours}")


def summarise(results: list[Result]) -> None:
    counts = Counter(fault for result in results for fault in result.faults)
    provable = [result for result in results if result.proof]
    among = {NOT_GOT: sum(result.is_reachable for result in results), NOT_PROVED: len(provable)}
    print("\n| Fault | Sites | Of |\n| --- | --- | --- |")
    for fault in FAULTS:
        print(f"| {fault} | {counts[fault]} | {among.get(fault, len(results))} |")
    print()
    for proof in [None, *sorted({result.proof for result in provable})]:
        ends = [result.is_complete for result in provable if proof in (None, result.proof)]
        if ends:
            which = f"by {proof}" if proof else "in any way"
            print(f"Provable {which}: {sum(ends) / len(ends):.1%} of {len(ends)} end complete")
    print(f"Median requests over the floor: {median(result.cost for result in results):.2f}")


def show(seed: int) -> None:
    verdict = verdict_on(seed)
    print(*verdict.site.log, "", " ".join(verdict.site.design.behaviours), sep="\n")
    print(f"reachable: {verdict.is_reachable}; proof: {verdict.proof}; floor: {verdict.floor}")
    print(verdict.summary)
    for fault, detail in verdict.faults.items():
        print(f"{fault}: {detail}")


def show_page(seed: int, address: str) -> None:
    path, _, query = address.partition("?")
    environ = {"REQUEST_METHOD": "GET", "PATH_INFO": path, "QUERY_STRING": query}
    (body,) = GeneratedSite(draw(seed))(environ | {"wsgi.input": BytesIO()}, lambda *_: None)
    print(body.decode())


def seed_range(text: str) -> range:
    first, last = map(int, text.split(".."))
    return range(first, last + 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=seed_range, default="0..999", metavar="A..B")
    parser.add_argument("--having", default="", help="only sites with this text in a behaviour")
    parser.add_argument("--jobs", type=int, default=1, help="processes to use")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one site's run")
    parser.add_argument("--page", metavar="ADDRESS", help="with --show, print that page instead")
    options = parser.parse_args()
    if options.show is not None:
        show_page(options.show, options.page) if options.page else show(options.show)
        return 0
    seeds = [seed for seed in options.seeds if options.having in " ".join(draw(seed).behaviours)]
    if not seeds:
        parser.error("no site in that range has such a behaviour")
    with ProcessPoolExecutor(options.jobs) as pool:
        results = list(pool.map(measure, seeds))
    list_failures(results)
    summarise(results)
    return any(FALSE_COMPLETE in result.faults for result in results)


if __name__ == "__main__":
    sys.exit(main())
