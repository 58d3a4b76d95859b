"""On generated databases: the planner ends, gets what can be got, and never claims too much."""

import random

import pytest

from hwcrawl.query import Match
from hwcrawl.sandbox.database import Counts, run
from hwcrawl.strategies.harvest import STRATEGIES, plan
from tests.strategies.harvest.worlds import world

BUDGET = 3000


def assert_truthful(verdict, ids, case):
    assert ids <= case.wanted
    assert ids == case.wanted or not verdict.complete
    assert verdict.reason.endswith(".")
    assert not (verdict.complete and verdict.missing)


@pytest.mark.parametrize("seed", [*range(110), 3377])
def test_planner(seed):
    case = world(seed)
    planner = plan(case.database.interface, scope=case.scope)
    result = run(planner, case.database, BUDGET, concurrency=1 + seed % 4, seed=seed)
    verdict = planner.verdict()

    assert result.finished
    assert_truthful(verdict, result.ids, case)
    prefixes = [a.name for a in case.database.interface.attributes if a.match is Match.PREFIX]
    assert all(answer.ask.query.is_inside(case.scope, prefixes) for answer in result.answers)
    assert all(case.database.accepts(answer.ask.query) for answer in result.answers)
    if case.database.behaviour.counts is not Counts.MISSTATED:
        assert case.findable() <= result.ids
    if case.is_counted and result.ids:
        low, high = verdict.coverage
        assert low <= len(result.ids) / len(case.wanted) <= high
        assert verdict.complete == (result.ids == case.wanted)


def test_resuming_from_shuffled_facts_wastes_next_to_nothing():
    fresh_asks = resumed_asks = 0
    for seed in range(200, 280):
        case, chance = world(seed), random.Random(seed)
        interface, width = case.database.interface, 1 + seed % 4
        fresh = run(plan(interface, scope=case.scope), case.database, BUDGET, width, seed)
        stored = fresh.answers[: chance.randint(0, fresh.asks)]
        chance.shuffle(stored)

        planner = plan(interface, scope=case.scope)
        for answer in stored:
            planner.observe(answer)
        rest = run(planner, case.database, BUDGET, width, seed)

        assert not {answer.ask for answer in stored} & {answer.ask for answer in rest.answers}
        ids = rest.ids | {record.id for answer in stored for record in answer.records}
        assert_truthful(planner.verdict(), ids, case)
        assert case.database.behaviour.counts is Counts.MISSTATED or case.findable() <= ids
        fresh_asks += fresh.asks
        resumed_asks += len(stored) + rest.asks
    assert resumed_asks < 1.04 * fresh_asks


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("seed", range(40))
def test_published_verdicts(strategy, seed):
    case = world(seed)
    planner = plan(case.database.interface, scope=case.scope, strategy=strategy)
    result = run(planner, case.database, BUDGET)
    assert result.finished
    assert_truthful(planner.verdict(), result.ids, case)
