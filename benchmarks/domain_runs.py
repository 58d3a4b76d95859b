"""What the two domain discovery benchmarks share: the tables, and one measured run."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks import datasets
from hwcrawl.query import Attribute, Interface, Match, Query
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, Row
from hwcrawl.strategies.discovery import discover

DEFAULT = "default"


@dataclass(frozen=True)
class Table:
    name: str
    rows: Callable[[], list[Row]]
    attributes: tuple[str, ...]
    sort_column: str


FLIGHTS = Table(
    "flights",
    datasets.flights,
    ("tailnum", "flight", "dest", "carrier", "origin", "month", "day", "hour"),
    "minute",
)
PACKAGES = Table(
    "packages",
    datasets.packages,
    ("source", "maintainer", "section", "priority", "architecture", "multi_arch"),
    "package",
)
PLACES = Table(
    "places",
    datasets.places,
    ("region", "timezone", "country", "latitude", "longitude"),
    "population",
)


def top_k(
    rows: Sequence[Row],
    names: Sequence[str],
    k: int,
    *,
    listed: Collection[str] = (),
    sorted_by: str | None = None,
    seed: int = 0,
) -> HiddenDatabase:
    """A COUNT interface of text boxes, and of selects for the attributes in `listed`."""
    options = {name: sorted({str(row[name]) for row in rows}) for name in listed}
    attributes = tuple(Attribute(name, Match.EQUAL, tuple(options.get(name, ()))) for name in names)
    behaviour = Behaviour(cap=k, sorted_by=sorted_by, seed=seed)
    return HiddenDatabase(rows, Interface(attributes, k, k), behaviour)


def reachable_values(database: HiddenDatabase, names: Sequence[str]) -> int:
    """How many values an unlimited crawl finds.

    A tuple can be reached if it is in the top k for those of its values that are already known.
    """
    known: set[tuple[str, object]] = {(name, None) for name in names}
    waiting, before = list(range(len(database.rows))), 0
    while before < len(known):
        before, positions, waiting = len(known), waiting, []
        for position in positions:
            row = database.rows[position]
            if known.issuperset(values := [(name, row[name]) for name in names]):
                continue
            terms = {name: value for name, value in values if value and (name, value) in known}
            if position in database.matches(Query(terms))[: database.interface.cap]:
                known.update(values)
            else:
                waiting.append(position)
    return len(known) - len(names)


@dataclass(frozen=True)
class Finds:
    """For each attribute, the number of the query that found each value."""

    at: dict[str, dict[str, int]]

    def coverage(self, budgets: Sequence[int], name: str | None = None) -> NDArray[np.intp]:
        times = sorted(n for each in ([name] if name else self.at) for n in self.at[each].values())
        return np.searchsorted(times, budgets, "right")

    def recall(self, budgets: Sequence[int], rows: Sequence[Row]) -> NDArray[np.float64]:
        """The share of `rows` whose values are all found."""
        times = np.zeros(len(rows))
        for name, found in self.at.items():
            when: dict[object, float] = {None: 0, **found}
            np.maximum(times, [when.get(row[name], np.inf) for row in rows], out=times)
        return np.searchsorted(np.sort(times), budgets, "right") / len(rows)

    def queries_to(self, values: int) -> float:
        times = sorted(n for found in self.at.values() for n in found.values())
        return times[values - 1] if values <= len(times) else np.inf


def play(
    database: HiddenDatabase,
    strategy: str,
    budget: int,
    *,
    targets: Sequence[str] | None = None,
    enough: float = np.inf,
    seed: int = 0,
    **rounds: int,
) -> Finds:
    """Run until the budget is spent or `enough` values are found."""
    chosen = None if strategy == DEFAULT else strategy
    planner = discover(database.interface, targets, strategy=chosen, seed=seed, **rounds)
    at: dict[str, dict[str, int]] = {name: {} for name in planner.tally.seen}
    for number in range(1, budget + 1):
        if planner.tally.coverage >= enough or not (asks := planner.propose(1)):
            break
        answer = database.answer(asks[0])
        planner.observe(answer)
        for name, found in at.items():
            if len(found) < len(planner.tally.seen[name]):
                for record in answer.records:
                    if isinstance(value := record.values[name], str):
                        found.setdefault(value, number)
    return Finds(at)
