"""Requests to get every record, over the floor: our planner beside the published ones.

    python -m benchmarks.harvest_planners [ranges] [categories] [cpu] [--seeds 3] [--rows N]

The floor is the records divided by the page size. Each figure is the median over seeds, which
choose the ranking and the order of the form's fields. `places` was used only to tune
the order of dependent lists.
"""

import argparse
import math
import random
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchmarks import datasets
from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, Counts, HiddenDatabase, Row, run
from hwcrawl.strategies.harvest import plan

BUDGET = 25
"""In floors. A run that spends it is shown as that."""
SHAPES = {"50 in 1 page": (50, 50), "200 in 8 pages": (200, 25)}


@dataclass(frozen=True)
class Form:
    table: Callable[[], list[Row]]
    fields: tuple[str, ...]
    sorted_by: str | None = None

    def __str__(self) -> str:
        fields = ", ".join(self.fields) if len(self.fields) < 3 else f"{len(self.fields)} selects"
        return f"{self.table.__name__}: {fields}; by {self.sorted_by or 'chance'}"


FLIGHT_SELECTS = ("month", "day", "hour", "origin", "carrier", "dest")
PACKAGE_SELECTS = ("section", "priority", "architecture", "multi_arch", "maintainer")
PLACE_SELECTS = ("country", "timezone", "region", "latitude", "longitude")
FORMS = {
    "ranges": [
        Form(datasets.flights, ("minute",)),
        Form(datasets.flights, ("minute",), "distance"),
        Form(datasets.flights, ("minute",), "minute"),
        Form(datasets.packages, ("size",)),
        Form(datasets.packages, ("size",), "package"),
        Form(datasets.packages, ("size",), "size"),
        Form(datasets.places, ("population",)),
        Form(datasets.places, ("population",), "name"),
        Form(datasets.places, ("population",), "population"),
    ],
    "categories": [
        Form(datasets.flights, FLIGHT_SELECTS),
        Form(datasets.flights, FLIGHT_SELECTS, "distance"),
        Form(datasets.packages, PACKAGE_SELECTS),
        Form(datasets.packages, PACKAGE_SELECTS, "size"),
        Form(datasets.places, PLACE_SELECTS),
        Form(datasets.places, PLACE_SELECTS, "population"),
    ],
}


def attribute(rows: Sequence[Row], name: str) -> Attribute:
    if isinstance(rows[0][name], str):
        return Attribute(name, Match.EQUAL, tuple(sorted({str(row[name]) for row in rows})))
    return Attribute(name, Match.RANGE)


def database(form: Form, shape: str, counts: Counts, seed: int, most: int | None) -> HiddenDatabase:
    rows, (cap, page_size) = form.table()[:most], SHAPES[shape]
    fields = random.Random(seed).sample(form.fields, len(form.fields))
    interface = Interface(tuple(attribute(rows, name) for name in fields), page_size, cap)
    return HiddenDatabase(
        rows, interface, Behaviour(cap, counts, sorted_by=form.sorted_by, seed=seed)
    )


def measure(hidden: HiddenDatabase, strategy: str | None) -> tuple[float, float]:
    """The requests over the floor for the records got, and their share of the table."""
    page_size = hidden.interface.page_size
    budget = BUDGET * len(hidden.rows) // page_size
    result = run(plan(hidden.interface, strategy=strategy), hidden, budget)
    cost = result.asks * page_size / len(result.ids) if result.finished else math.inf
    return cost, len(result.ids) / len(hidden.rows)


def figure(cost: float) -> str:
    return f"{cost:.2f}" if math.isfinite(cost) else f"over {BUDGET}"


def print_table(forms: Sequence[Form], shapes: Sequence[str], seeds: int, most: int | None) -> None:
    print("| Form; ranking | Cap | Got | Drill-down | Sheng (best) | Ours, counts | Ours, none |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for form in forms:
        for shape in shapes:
            runs = []
            for seed in range(seeds):
                counted = database(form, shape, Counts.EXACT, seed, most)
                uncounted = database(form, shape, Counts.ABSENT, seed, most)
                results = [measure(counted, name) for name in ("drilldown", "sheng", None)]
                runs.append([*results, measure(uncounted, None)])
            costs = [[cost for cost, _ in column] for column in zip(*runs, strict=True)]
            cells = [figure(statistics.median(column)) for column in costs]
            cells[1] += f" ({figure(min(costs[1]))})"
            got = min(share for results in runs for _, share in results[2:])
            print(f"| {form} | {shape} | {got:.1%} | {' | '.join(cells)} |", flush=True)


def print_cpu() -> None:
    """The planner's own time for each answer, as 700,000 flights pass: two years and a bit."""
    year = datasets.flights()
    rows = [
        {**row, "year": str(turn), "minute": row["minute"] + turn * 365 * 1440}
        for turn in range(3)
        for row in year
    ][:700_000]
    print("| Form | First tenth | Fifth tenth | Last tenth |\n| --- | --- | --- | --- |")
    for fields in (("minute",), ("year", *FLIGHT_SELECTS)):
        hidden = database(Form(lambda: rows, fields), "50 in 1 page", Counts.EXACT, 0, None)
        planner, times = plan(hidden.interface), []
        asks = planner.propose(1)
        while asks:
            answer, start = hidden.answer(asks[0]), time.process_time()
            planner.observe(answer)
            asks = planner.propose(1)
            times.append(time.process_time() - start)
        tenth = len(times) // 10
        means = (statistics.mean(times[i * tenth : (i + 1) * tenth]) for i in (0, 4, 9))
        print(f"| {', '.join(fields)} | {' | '.join(f'{1000 * mean:.2f} ms' for mean in means)} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("tables", nargs="*", default=[*FORMS, "cpu"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rows", type=int, help="use only the first rows of each table")
    arguments = parser.parse_args()
    for table in arguments.tables:
        print(f"\n## {table}\n")
        if table == "cpu":
            print_cpu()
        else:
            # With several pages a query, half of Sheng's requests would be under the floor.
            shapes = list(SHAPES)[: 1 if table == "categories" else None]
            print_table(FORMS[table], shapes, arguments.seeds, arguments.rows)


if __name__ == "__main__":
    main()
