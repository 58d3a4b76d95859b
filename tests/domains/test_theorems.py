from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwcrawl.query import EVERYTHING, Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, run
from hwcrawl.strategies.discovery import PUBLISHED
from hwcrawl.strategies.domains import randomized
from hwcrawl.strategies.domains.top_k import TopKSite
from hwcrawl.strategies.planner import Stepwise
from tests.domains.tables import explore, skewed, top_k, true_domains

EVERY_STRATEGY = pytest.mark.parametrize("strategy", [None, *PUBLISHED])


@st.composite
def binary_tables(draw):
    """Mostly zeros, so that a value often hides in one tuple of low rank."""
    m = draw(st.integers(2, 7))
    bit = st.sampled_from((0, 0, 0, 1))
    tuples = draw(st.lists(st.tuples(*[bit] * m), min_size=2, max_size=30, unique=True))
    return sorted(tuples) if draw(st.booleans()) else tuples


@settings(derandomize=True, max_examples=150, deadline=None)
@given(binary_tables(), st.integers(2, 4), st.integers(0, 9))
def test_theorem_3_3_b_count_finds_every_binary_domain_within_its_bound(tuples, k, seed):
    database, m = top_k(tuples, k), len(tuples[0])
    found, _, result = explore(database, strategy="b-count", seed=seed)
    assert found == true_domains(database, found)
    assert result.asks <= 3 * m * m


@pytest.mark.parametrize("half", [2, 4, 6])
def test_b_count_stays_within_its_bound_on_the_hard_case_of_theorem_3_2(half):
    grid = list(product((0, 1), repeat=half))
    common = [(*front, *[0] * half) for front in grid]
    rare = [
        (*grid[-1 - 3 * j % len(grid)], *(int(i == j) for i in range(half))) for j in range(half)
    ]
    database = top_k(common + rare, 2)
    found, _, result = explore(database, strategy="b-count")
    assert found == true_domains(database, found)
    assert result.asks <= 3 * (2 * half) ** 2


@EVERY_STRATEGY
def test_theorem_3_1_with_k_of_one_the_top_tuple_hides_all_others(strategy):
    database = top_k(list(product((0, 1), repeat=3)), 1)
    found, planner, result = explore(database, strategy=strategy)
    assert found == {"a0": {"0"}, "a1": {"0"}, "a2": {"0"}}
    assert result.finished
    assert not planner.verdict().complete


@EVERY_STRATEGY
@pytest.mark.parametrize("k", [2, 5, 12])
def test_theorem_3_4_a_tuple_that_shares_no_value_stays_hidden(strategy, k):
    database = top_k([*product(range(2), range(2), range(3)), ("x", "y", "z")], k)
    found, planner, result = explore(database, strategy=strategy)
    assert not {"x", "y", "z"} & set().union(*found.values())
    assert result.finished
    verdict = planner.verdict()
    assert not verdict.complete
    assert verdict.coverage[0] < 1


@EVERY_STRATEGY
def test_theorem_3_4_is_tight(strategy):
    database = top_k([*product(range(2), range(2), range(3)), ("x", "y", "z")], 13)
    found, _, _ = explore(database, strategy=strategy)
    assert found == true_domains(database, found)


@EVERY_STRATEGY
def test_a_database_smaller_than_k_is_complete(strategy):
    _, planner, _ = explore(top_k(list(product(range(3), range(7))), 50), strategy=strategy)
    assert planner.verdict().complete


@pytest.mark.parametrize("strategy", ["count", "alert"])
@pytest.mark.parametrize("seed", range(5))
def test_theorems_3_6_and_5_2_with_a_large_enough_k(strategy, seed):
    database = top_k(sorted(skewed(200, (3, 3, 3, 3), seed)), 1 + 2**4)
    found, _, _ = explore(database, strategy=strategy, seed=seed)
    assert found == true_domains(database, found)


def test_a_weighted_round_ends_at_the_first_query_that_shows_a_new_value():
    rows = [{"a": a, "b": b, "v": f"{a}{b}"} for a in "xy" for b in "pq" for _ in range(3)]
    lists = Attribute("a", Match.EQUAL, ("x", "y")), Attribute("b", Match.EQUAL, ("p", "q"))
    interface = Interface((*lists, Attribute("v", Match.EQUAL)), page_size=1)
    database = HiddenDatabase(rows, interface, Behaviour(cap=1, sorted_by="v"))
    site = TopKSite(interface, ["v"], [], seed=0)
    run(Stepwise(site.issue(EVERYTHING)), database)
    site.random.choices = lambda places, weights: [places[-1]]
    asked = run(Stepwise(randomized._Rounds(site).by_count(EVERYTHING)), database).answers
    assert [len(answer.ask.query) for answer in asked] == [1, 1]
