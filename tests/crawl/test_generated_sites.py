"""The whole product, from HTML to status, on generated registers."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from hwcrawl.outcome import Status
from hwcrawl.query import Match
from hwcrawl.sandbox.database import Counts, Overflow
from tests.crawl.harness import crawl
from tests.crawl.registers import ATTRIBUTES, register, vessels


def generated(seed):
    """A site, and whether its form can reach every record."""
    dice = random.Random(seed)
    rows = vessels(dice.choice([23, 60, 100, 170]), seed)
    keyed = dice.random() < 0.6
    if not keyed and dice.random() < 0.5:
        rows += dice.sample(rows, 6)
    has_nulls = dice.random() < 0.4
    for row in dice.sample(rows, 5 * has_nulls):
        row[dice.choice(["kind", "built", "tons"])] = None
    name, kind, built, tons = ATTRIBUTES
    name = replace(name, match=dice.choice([Match.PREFIX, Match.CONTAINS]))
    built = replace(built, open_ended=dice.random() < 0.7)
    attributes = (name, *dice.sample([kind, built, tons], dice.choice([2, 3])))
    names = [attribute.name for attribute in attributes]
    site = register(
        rows=rows,
        attributes=attributes,
        atoms=dice.choice([[()], [()], [(name,) for name in names]]),
        cap=dice.choice([None, 10, 30, 50]),
        counts=dice.choice([Counts.EXACT, Counts.ABSENT, *Counts]),
        overflow=dice.choice(list(Overflow)),
        sorted_by=dice.choice([None, "built", "name"]),
        keyed=keyed,
        seed=seed,
    )
    return site, not has_nulls


def check(seed, state):
    site, is_reachable = generated(seed)
    outcome = crawl(site, state, width=1 + seed % 3, budget=1500)
    headers = list(site.cells(0))
    wanted = Counter(tuple(site.cells(n).values()) for n in range(len(site.database.rows)))
    held = Counter(tuple(item[header] for header in headers) for item in outcome.items)
    assert outcome.summary.status.is_finished, outcome.summary.reason
    assert site.unsafe_visits == []
    assert len({item["_id"] for item in outcome.items}) == len(outcome.items)
    assert not held - wanted
    if is_reachable or outcome.summary.status is Status.COMPLETE:
        assert not wanted - held, outcome.summary.reason
    return outcome.summary


@pytest.mark.parametrize("seed", range(24))
def test_complete_means_every_record_once_and_reachable_records_are_found(seed, tmp_path):
    check(seed, tmp_path)
