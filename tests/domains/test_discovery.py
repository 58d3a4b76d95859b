import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwcrawl.outcome import UsageError
from hwcrawl.query import EVERYTHING, Acceptance, Attribute, Interface, Match, Query, Span
from hwcrawl.sandbox.database import Counts, HiddenDatabase, Overflow, run
from hwcrawl.strategies.discovery import PUBLISHED, WITHOUT_COUNTS, discover
from hwcrawl.strategies.domains import greedy
from hwcrawl.strategies.domains.openers import openers
from tests.domains.tables import explore, skewed, top_k, true_domains

CITY = Attribute("city", Match.EQUAL, options=("c0", "c1", "c2"))
DAY = Attribute("day", Match.RANGE, bounds=Span(0, 59), max_width=31)
CODE = Attribute("code", Match.EQUAL)


def trips(size=600, codes=80):
    return [
        {"city": f"c{city}", "day": day, "code": f"{code:02x}-{code}"}
        for city, day, code in skewed(size, (3, 60, codes))
    ]


def form(*attributes, atoms=((),), page_size=10, cap=30):
    return Interface(attributes, page_size, cap, tuple(map(frozenset, atoms)))


@pytest.mark.parametrize("strategy", [None, *PUBLISHED])
def test_where_the_empty_query_is_refused_nothing_refused_is_sent(strategy):
    database = HiddenDatabase(trips(), form(CITY, DAY, CODE, atoms=[["city"]]))
    found, _, result = explore(database, budget=300, strategy=strategy)
    assert {answer.acceptance for answer in result.answers} == {Acceptance.ACCEPTED}
    assert found["city"] == {"c0", "c1", "c2"}
    assert len(found["code"]) > 30


def test_openers_are_those_of_the_cheapest_atom():
    assert openers(form(CITY, DAY)) == [EVERYTHING]
    assert openers(form(CITY, DAY, CODE, atoms=[["code"], ["city"], ["day"]])) == [
        Query({"day": Span(0, 30)}),
        Query({"day": Span(31, 59)}),
    ]
    assert openers(form(CITY, CODE, atoms=[["code", "city"]])) == []


def test_a_form_of_text_boxes_starts_from_the_queries_given():
    database = top_k(skewed(300, (6, 6, 30)), 10)
    database.interface = replace(database.interface, atomic_queries=(frozenset({"a0"}),))
    found, _, _ = explore(database, strategy="bfs", starts=[Query({"a0": "0"})])
    assert len(found["a2"]) > database.interface.cap


@pytest.mark.parametrize("strategy", [None, *(s for s in PUBLISHED if s not in WITHOUT_COUNTS)])
def test_strategies_that_need_no_counts_work_without(strategy):
    database = top_k(skewed(400, (4, 6, 40)), 10, counts=Counts.ABSENT)
    found, _, _ = explore(database, strategy=strategy)
    assert len(found["a2"]) >= 0.5 * len(true_domains(database, found)["a2"])


def test_r1_and_r2_make_hybrid_persist():
    database = top_k(skewed(1500, (5, 8, 200)), 10)
    found = [
        len(explore(database, strategy="hybrid", **rounds)[0]["a2"])
        for rounds in ({}, {"r1": 20}, {"r2": 20})
    ]
    assert found[0] < min(found[1:])


def test_an_unknown_strategy_is_refused_with_the_valid_ones():
    with pytest.raises(UsageError, match=r"'dsf'.*dfs, bfs"):
        discover(form(CODE), strategy="dsf")


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.integers(0, 10**6),
    st.integers(3, 12),
    st.sampled_from(Counts),
    st.sampled_from([Overflow.ANNOUNCED, Overflow.NUMBERED, Overflow.SILENT]),
    st.integers(1, 4),
)
def test_the_default_finds_what_crawling_does_and_claims_no_more(seed, k, counts, overflow, lanes):
    tuples = skewed(90, (3, 5, 25), seed)
    database = top_k(sorted(tuples) if seed % 2 else tuples, k, counts=counts, overflow=overflow)
    found, planner, result = explore(database, concurrency=lanes, seed=seed)
    reachable = explore(top_k(sorted(tuples) if seed % 2 else tuples, k), strategy="dfs")[0]
    assert result.finished
    verdict = planner.verdict()
    # A count that is too low can close a query early; what is left must then be listed.
    assert found == reachable or (counts is Counts.MISSTATED and verdict.missing)
    assert found == true_domains(database, found) or not verdict.complete


@pytest.mark.parametrize("helper", [DAY, Attribute("city", Match.EQUAL)], ids=["range", "text box"])
def test_other_attributes_lead_to_the_values(helper):
    database = HiddenDatabase(trips(), form(helper, CODE, cap=300))
    found, _, _ = explore(database, ["code"])
    assert found == true_domains(database, ["code"])


def test_prefixes_lead_to_the_values_of_their_own_box():
    database = HiddenDatabase(trips(200), form(Attribute("code", Match.PREFIX), cap=60))
    found, _, _ = explore(database)
    assert found == true_domains(database, ["code"])


def test_counts_that_add_up_end_the_run_long_before_the_records_do():
    database = top_k(skewed(20_000, (5, 200, 200)), 20)
    found, planner, result = explore(database, ["a0"])
    assert found == true_domains(database, ["a0"])
    assert result.finished
    assert result.asks < 70
    verdict = planner.verdict()
    assert "room for no other value" in verdict.reason
    assert not verdict.complete


def test_a_count_that_stops_at_a_ceiling_does_not_end_the_run():
    tuples = [("common", *row) for row in skewed(2000, (20, 20))] + [("rare", 19, 19)]
    found, _, _ = explore(top_k(tuples, 10, counts=Counts.CAPPED), ["a0"])
    assert found == {"a0": {"common", "rare"}}


def test_a_resumed_run_asks_nothing_again_whatever_the_order_of_its_answers():
    database = HiddenDatabase(trips(), form(CITY, DAY, CODE, cap=60))
    answers = explore(database, budget=25)[2].answers
    random.Random(0).shuffle(answers)
    resumed = discover(database.interface)
    for answer in answers:
        resumed.observe(answer)
    rest = run(resumed, database)
    assert not {answer.ask for answer in answers} & {answer.ask for answer in rest.answers}
    assert set(resumed.tally.seen["code"]) == true_domains(database, ["code"])["code"]


def test_the_recall_estimate_is_near_the_truth():
    database = top_k(skewed(8000, (10, 30, 1500)), 20)
    found, planner, _ = explore(database, budget=60, strategy="random-space")
    recalled = [all(row[name] in found[name] for name in found) for row in database.rows]
    assert planner.tally.estimated_recall() == pytest.approx(sum(recalled) / len(recalled), abs=0.1)
    assert "Estimated recall" in planner.verdict().reason


def test_the_default_needs_far_fewer_queries_than_any_published_strategy():
    database = top_k(sorted(skewed(8000, (3, 12, 30, 600))), 20)
    ours = explore(database, budget=150)[1].tally.coverage
    for strategy in PUBLISHED:
        assert explore(database, budget=300, strategy=strategy)[1].tally.coverage < ours, strategy


def test_forgetting_old_tuples_costs_little(monkeypatch):
    database = top_k(sorted(skewed(8000, (3, 12, 30, 600))), 20)
    remembering = explore(database, budget=150)[1].tally.coverage
    monkeypatch.setattr(greedy, "WINDOW", 512)
    assert explore(database, budget=150)[1].tally.coverage > 0.8 * remembering


def test_with_no_targets_the_greedy_search_seeks_records():
    database = top_k(skewed(4000, (12, 30, 50)), 20)
    result = run(greedy.GreedySearch(database.interface, ()), database, budget=40)
    assert len(result.ids) > 0.6 * 40 * 20
