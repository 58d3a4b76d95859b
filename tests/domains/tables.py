"""Generated hidden databases, and what can be found in them."""

import random

from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, run
from hwcrawl.strategies.discovery import discover


def top_k(tuples, k, **behaviour):
    """The paper's interface over tuples that are given best first."""
    names = [f"a{place}" for place in range(len(tuples[0]))]
    rows = [
        {name: str(value) for name, value in zip(names, row, strict=True)} | {"rank": rank}
        for rank, row in enumerate(tuples)
    ]
    interface = Interface(tuple(Attribute(name, Match.EQUAL) for name in names), k, k)
    return HiddenDatabase(rows, interface, Behaviour(cap=k, sorted_by="rank", **behaviour))


def skewed(size, domain_sizes, seed=0):
    """Distinct tuples in which an attribute's nth value is about n times rarer than its first."""
    draw = random.Random(seed)
    columns = [
        draw.choices(range(values), [1 / (n + 1) for n in range(values)], k=size)
        for values in domain_sizes
    ]
    return list(dict.fromkeys(zip(*columns, strict=True)))


def true_domains(database, names):
    return {name: {row[name] for row in database.rows} - {None} for name in names}


def explore(database, targets=None, budget=20_000, concurrency=1, **options):
    """The domains found, the planner and the run."""
    planner = discover(database.interface, targets, **options)
    result = run(planner, database, budget, concurrency)
    return {name: set(seen) for name, seen in planner.tally.seen.items()}, planner, result
