"""The twelve figures of section 6 of Jin, Zhang and Das (2011), on public data.

Debian's packages stand in for the NSF awards (ALERT, k = 50), and flights for the Texas hospital
discharges (k = 100, random ranking). Each point is the median of three seeds.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from benchmarks.domain_runs import DEFAULT, FLIGHTS, PACKAGES, Finds, play, top_k
from hwcrawl.sandbox.database import Counts, HiddenDatabase
from hwcrawl.strategies.discovery import PUBLISHED

SEEDS = range(3)
BUDGETS = (100, 250, 500, 750, 1000)
COLOURS = {DEFAULT: "black"} | {name: f"C{n}" for n, name in enumerate(PUBLISHED)}
CRAWLS = (DEFAULT, "dfs", "bfs")
SPACES = (*CRAWLS, "hybrid", "random-space", "random-count-space")
LARGEST = "tailnum"


class Panel(NamedTuple):
    title: str
    axis: str
    ticks: Sequence[int]
    lines: Mapping[str, Sequence[float]]


class _Site:
    """One database, and the runs made on it."""

    def __init__(self, database: HiddenDatabase, targets: Sequence[str] | None = None) -> None:
        self._database = database
        self._targets = targets
        self._runs = cache(self._play)

    def _play(self, strategy: str, budget: int, **rounds: int) -> list[Finds]:
        return [
            play(self._database, strategy, budget, targets=self._targets, seed=seed, **rounds)
            for seed in SEEDS
        ]

    def recall(self, strategy: str, budgets: Sequence[int], **rounds: int) -> list[float]:
        runs = self._runs(strategy, max(budgets), **rounds)
        return _median([100 * run.recall(budgets, self._database.rows) for run in runs])

    def coverage(self, strategy: str, budgets: Sequence[int]) -> list[float]:
        return _median([run.coverage(budgets) for run in self._runs(strategy, max(budgets))])

    def worst_coverage(self, strategy: str, budgets: Sequence[int]) -> list[float]:
        """The per cent found of the domain that fares worst."""
        runs = self._runs(strategy, max(budgets))
        sizes = {
            name: len({row[name] for row in self._database.rows} - {None}) for name in runs[0].at
        }
        shares = [
            [100 * run.coverage(budgets, name) / sizes[name] for name in sizes] for run in runs
        ]
        return _median(np.min(shares, axis=1))


Measure = Callable[[_Site, str, Sequence[int]], list[float]]


def _median(runs: object) -> list[float]:
    return list(np.median(np.array(runs), axis=0))


def _by_budget(title: str, measure: Measure, site: _Site, strategies: Sequence[str]) -> Panel:
    lines = {name: measure(site, name, BUDGETS) for name in strategies}
    return Panel(title, "queries", BUDGETS, lines)


def _by_site(
    title: str, axis: str, measure: Measure, sites: Mapping[int, _Site], strategies: Sequence[str]
) -> Panel:
    lines = {
        name: [measure(site, name, [100])[0] for site in sites.values()] for name in strategies
    }
    return Panel(f"{title} after 100 queries", axis, list(sites), lines)


def _alert_site(k: int) -> _Site:
    database = top_k(PACKAGES.rows(), PACKAGES.attributes, k)
    database.behaviour = replace(database.behaviour, counts=Counts.ABSENT)
    return _Site(database)


def _one_unknown_site(size: int) -> _Site:
    rows = random.Random(0).sample(FLIGHTS.rows(), size)
    listed = [name for name in FLIGHTS.attributes if name != LARGEST]
    return _Site(top_k(rows, FLIGHTS.attributes, 100, listed=listed), [LARGEST])


def _panels() -> Iterator[Panel]:
    sites = {k: _alert_site(k) for k in (10, 20, 30, 40, 50)}
    alerting = (*CRAWLS, "random-alert")
    yield _by_budget("ALERT: recall %", _Site.recall, sites[50], alerting)
    yield _by_budget("ALERT: coverage", _Site.coverage, sites[50], alerting)
    yield _by_site("ALERT: recall %", "k", _Site.recall, sites, alerting)
    yield _by_site("ALERT: coverage", "k", _Site.coverage, sites, alerting)

    site, counting = (
        _Site(top_k(FLIGHTS.rows(), FLIGHTS.attributes, 100)),
        (*CRAWLS, "random-count"),
    )
    yield _by_budget("COUNT: recall %", _Site.recall, site, counting)
    yield _by_budget(
        "ALERT or COUNT: recall %", _Site.recall, site, ("random-alert", "random-count")
    )
    yield _by_budget("COUNT: worst domain's coverage %", _Site.worst_coverage, site, counting)

    everything = len(FLIGHTS.rows())
    sites = {size: _one_unknown_site(size) for size in (50_000, 100_000, 200_000, everything)}
    site = sites[everything]
    yield _by_budget("One unknown: coverage", _Site.coverage, site, SPACES)
    yield _by_budget("One unknown: recall %", _Site.recall, site, SPACES)
    yield _by_site("One unknown: recall %", "tuples", _Site.recall, sites, SPACES)
    yield _by_site("One unknown: coverage", "tuples", _Site.coverage, sites, SPACES)
    lines = {
        name: [site.recall("hybrid", [1000], **{name: r})[0] for r in range(5)]
        for name in ("r1", "r2")
    }
    yield Panel("hybrid: recall % after 1,000 queries", "r1 or r2, the other 0", range(5), lines)


def figures() -> Figure:
    """Print each figure's numbers, and draw them all."""
    figure = Figure((14, 9), layout="constrained")
    for number, (panel, axes) in enumerate(zip(_panels(), figure.subplots(3, 4).flat, strict=True)):
        title = f"{number + 1}. {panel.title}"
        print(f"\n{title}\n{panel.axis:>22}", *(f"{tick:>8,}" for tick in panel.ticks))
        for name, line in panel.lines.items():
            print(f"{name:>22}", *(f"{value:>8,.1f}" for value in line), flush=True)
            axes.plot(panel.ticks, line, ".-", label=name, color=COLOURS.get(name))
        axes.set_title(title, fontsize=10)
        axes.set_xlabel(panel.axis)
        axes.locator_params(nbins=5)
        axes.legend(fontsize=8)
    return figure
