"""Domain discovery: our planner against the published algorithms, on real tables.

    python -m benchmarks.domains [queries] [cpu] [paper]

With no argument it runs all three parts, prints their tables and draws into docs/.
"""

import gc
import math
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks import domain_paper
from benchmarks.domain_runs import (
    DEFAULT,
    FLIGHTS,
    PACKAGES,
    PLACES,
    Finds,
    Table,
    play,
    reachable_values,
    top_k,
)
from hwcrawl.sandbox.database import Counts
from hwcrawl.strategies.discovery import PUBLISHED, WITHOUT_COUNTS
from hwcrawl.strategies.domains.greedy import GreedySearch

DOCS = Path(__file__).parent.parent / "docs"
K = 50
SEEDS = range(3)
GOAL = 0.9
MOST_QUERIES = 5000
LEASH = 5
"""A published algorithm is stopped at this many times the default's queries."""
CONTENDERS = 3
"""Every published algorithm runs with the first seed, and the best few with the others."""
ON_ALERT = "default, ALERT"


def queries() -> None:
    print(f"Queries to {GOAL:.0%} of the reachable values; k = {K}; median of {len(SEEDS)} seeds\n")
    print(
        "| Table, ranking | Reachable | Default | Best published (its best seed) | Ratio "
        "| Default, ALERT | Best without counts | Ratio |\n" + "| --- " * 8 + "|"
    )
    figure = Figure((12, 6.5), layout="constrained")
    for table, column in zip((FLIGHTS, PACKAGES, PLACES), figure.subplots(2, 3).T, strict=True):
        for sorted_by, axes in zip((None, table.sort_column), column, strict=True):
            _compare(table, sorted_by, axes)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    figure.savefig(DOCS / "domains-coverage.png", dpi=75)


def _compare(table: Table, sorted_by: str | None, axes: Axes) -> None:
    title = f"{table.name}, {f'by {sorted_by}' if sorted_by else 'random'}"
    costs: dict[str, list[float]] = defaultdict(list)
    contenders, leashes = list(PUBLISHED), []
    for seed in SEEDS:
        database = top_k(table.rows(), table.attributes, K, sorted_by=sorted_by, seed=seed)
        reachable = reachable_values(database, table.attributes)
        goal = math.ceil(GOAL * reachable)
        runs = {DEFAULT: play(database, DEFAULT, MOST_QUERIES, enough=goal, seed=seed)}
        spent = runs[DEFAULT].queries_to(goal)
        leashes.append(leash := LEASH * int(spent) if spent < math.inf else MOST_QUERIES)
        runs |= {name: play(database, name, leash, enough=goal, seed=seed) for name in contenders}
        database.behaviour = replace(database.behaviour, counts=Counts.ABSENT)
        runs[ON_ALERT] = play(database, DEFAULT, leash, enough=goal, seed=seed)
        for name, finds in runs.items():
            costs[name].append(finds.queries_to(goal))
        if seed == SEEDS[0]:
            _draw(axes, title, runs, reachable, leash)
            contenders.sort(key=lambda name: (costs[name][0], -runs[name].coverage([leash])[0]))
            del contenders[CONTENDERS:]
        gc.collect()
    countless = [name for name in contenders if name not in WITHOUT_COUNTS]
    cells = [
        _against(median(costs[ours]), {name: costs[name] for name in rivals}, median(leashes))
        for ours, rivals in ((DEFAULT, contenders), (ON_ALERT, countless))
    ]
    if median(costs[DEFAULT]) == math.inf:
        shares = (f"`{n}` {runs[n].coverage([leash])[0] / reachable:.0%}" for n in runs)
        cells = [f"not reached; after {leash:,} queries: {', '.join(shares)}"]
    print(f"| {title} | {reachable:,} | {' | '.join(cells)} |", flush=True)


def _against(ours: float, rivals: dict[str, list[float]], leash: float) -> str:
    if not rivals:
        return f"{ours:,} | not among the best | "
    name = min(rivals, key=lambda name: (median(rivals[name]), min(rivals[name])))
    theirs, luckiest = median(rivals[name]), min(rivals[name])
    aside = f" ({luckiest:,})" if luckiest < math.inf else ""
    if theirs == math.inf:
        return f"{ours:,} | over {leash:,}{aside} | under {ours / leash:.2f}"
    return f"{ours:,} | `{name}` {theirs:,}{aside} | {ours / theirs:.2f}"


def _draw(axes: Axes, title: str, runs: dict[str, Finds], reachable: int, leash: int) -> None:
    for name in (DEFAULT, *PUBLISHED):
        last = int(min(leash, runs[name].queries_to(math.ceil(GOAL * reachable))))
        budgets = np.linspace(0, last, 200, dtype=int).tolist()
        share = runs[name].coverage(budgets) / reachable
        axes.plot(budgets, share, label=name, color=domain_paper.COLOURS[name])
    axes.set(title=title, xlabel="queries", ylabel="share of reachable values", ylim=(0, 1))


def cpu() -> None:
    """The flights as three years, with their times, so that tuples and values do not run out."""
    rows = [
        {**row, "year": year, "time": f"{year} {row['minute']}"}
        for year in "123"
        for row in FLIGHTS.rows()
    ]
    names = (*FLIGHTS.attributes, "year", "time")
    database = top_k(rows, names, K)
    planner = GreedySearch(database.interface, names)
    seen: set[str] = set()
    print("\n| Tuples seen | Planner CPU a query, ms |\n| --- | --- |")
    for milestone in range(100_000, 700_001, 100_000):
        spent, asked = 0.0, 0
        while len(seen) < milestone:
            start = time.process_time()
            (ask,) = planner.propose(1)
            spent += time.process_time() - start
            answer = database.answer(ask)
            start = time.process_time()
            planner.observe(answer)
            spent += time.process_time() - start
            seen.update(record.id for record in answer.records)
            asked += 1
        print(f"| {milestone:,} | {1000 * spent / asked:.2f} |", flush=True)


def paper() -> None:
    domain_paper.figures().savefig(DOCS / "domains-paper.png", dpi=75)


def main() -> None:
    parts = {"queries": queries, "cpu": cpu, "paper": paper}
    if unknown := set(sys.argv[1:]) - parts.keys():
        sys.exit(f"There is no part {min(unknown)!r}. Choose from: {', '.join(parts)}.")
    # The collector would spend most of the run walking the simulated site's rows.
    gc.disable()
    for name in sys.argv[1:] or parts:
        parts[name]()
        gc.collect()


if __name__ == "__main__":
    main()
