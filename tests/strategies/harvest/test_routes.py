"""Each route through a form, and what it may cost."""

from dataclasses import replace
from math import ceil

import pytest

from hwcrawl.outcome import UsageError
from hwcrawl.query import EVERYTHING, Ask, Attribute, Match, Query, Span
from hwcrawl.sandbox.database import Counts, HiddenDatabase, Overflow, run
from hwcrawl.strategies.harvest import STRATEGIES, plan
from tests.strategies.harvest.shop import (
    BLURB,
    KIND,
    MAKER,
    NAME,
    PAGE,
    PRICE,
    TITLE,
    harvest,
    rows,
    shop,
)


def floor(number):
    return ceil(number / PAGE)


@pytest.mark.parametrize(
    ("attribute", "counted", "uncounted"),
    [(PRICE, 2, 4), (KIND, 4, 8), (TITLE, 8, 16), (NAME, 26, 34)],
)
def test_an_uncapped_listing_is_read_once_and_cross_checked(attribute, counted, uncounted):
    for counts, extra in (Counts.EXACT, counted), (Counts.ABSENT, uncounted):
        result, verdict = harvest(shop(attributes=(attribute,), counts=counts))
        assert verdict.complete
        assert result.asks <= floor(437) + extra


@pytest.mark.parametrize(("number", "is_proved"), [(437, True), (2001, False)])
def test_pages_that_cannot_be_skipped_are_read_again_only_on_a_small_site(number, is_proved):
    result, verdict = harvest(shop(rows(number), counts=Counts.ABSENT, can_skip=False))
    assert verdict.complete == is_proved
    assert result.asks <= floor(number) + (46 if is_proved else 10)
    assert 0.85 < verdict.coverage[0] <= verdict.coverage[1] == 1


@pytest.mark.parametrize("number", [130, 100])
def test_whole_words_prove_nothing_and_cost_few_checks(number):
    result, verdict = harvest(shop(rows(number), (BLURB,)))
    assert not verdict.complete
    assert result.asks <= floor(number) + 8


def test_a_round_total_is_complete_after_a_few_checks():
    result, verdict = harvest(shop(rows(500)))
    assert verdict.complete
    assert result.asks <= floor(500) + 6


@pytest.mark.parametrize("attribute", [KIND, PRICE])
def test_a_refused_empty_search_is_replaced_by_wide_queries(attribute):
    result, verdict = harvest(shop(attributes=(attribute,), atoms=[[attribute.name]]))
    assert len(result.ids) == 437
    assert result.asks <= floor(437) + 6
    assert not verdict.complete
    assert f"only in parts, by {attribute.name}" in verdict.reason


@pytest.mark.parametrize("counts", [Counts.EXACT, Counts.ABSENT])
@pytest.mark.parametrize(
    ("sorted_by", "descending", "most"),
    [(None, False, 1.25), ("price", False, 1.1), ("price", True, 1.1)],
)
def test_the_sweep_packs_its_windows(sorted_by, descending, most, counts):
    database = shop(
        rows(2001),
        (PRICE,),
        cap=80,
        counts=counts,
        overflow=Overflow.NUMBERED,
        sorted_by=sorted_by,
        descending=descending,
    )
    result, _ = harvest(database)
    assert len(result.ids) == 2001
    assert result.asks <= most * floor(2001)


def test_an_overflowing_query_is_not_paged():
    result, _ = harvest(shop(cap=50, overflow=Overflow.NUMBERED))
    overflowing = [answer.ask for answer in result.answers if answer.overflow]
    assert overflowing and not any(ask.page for ask in overflowing)


def test_several_asks_stay_in_flight_for_few_more_requests():
    database = shop(rows(2001), (PRICE,), cap=50, overflow=Overflow.NUMBERED)
    planner, rounds, asked = plan(database.interface), 0, 0
    while asks := planner.propose(4):
        rounds, asked = rounds + 1, asked + len(asks)
        for ask in asks:
            planner.observe(database.answer(ask))
    assert planner.verdict().complete
    assert asked / rounds > 3.2
    assert asked < 1.12 * harvest(database)[0].asks


def test_nulls_are_found_by_counts_and_not_by_a_second_crawl():
    data = [{**row, "size": i * 7 % 2003} for i, row in enumerate(rows(2001))]
    data[5]["price"] = data[9]["size"] = None
    database = shop(
        data, (PRICE, Attribute("size", Match.RANGE)), cap=80, overflow=Overflow.NUMBERED
    )
    result, verdict = harvest(database)
    assert verdict.complete
    assert result.asks < 1.35 * floor(2001)


def test_nulls_out_of_reach_are_counted():
    data = rows() + [{"price": None}] * 60
    result, verdict = harvest(shop(data, (PRICE,), cap=50))
    [gap] = verdict.missing
    assert (gap.query, gap.count) == (repr(EVERYTHING), len(data) - len(result.ids))
    assert verdict.coverage == (len(result.ids) / len(data),) * 2


def test_a_tie_over_the_cap_is_split_by_another_attribute_or_named():
    data = rows() + [{"kind": kind, "price": 7} for kind in KIND.options] * 20
    assert harvest(shop(data, cap=50))[1].complete
    [gap] = harvest(shop(data, (PRICE,), cap=50))[1].missing
    assert gap.query == repr(Query({"price": Span(7, 7)}))


def test_identical_rows_are_all_kept():
    result, verdict = harvest(shop(rows() + rows()[:9] * 2, cap=50, keyed=False))
    assert (len(result.ids), verdict.complete) == (455, True)


def test_a_span_is_proved_without_counts():
    scope = Query({"price": Span(100, 899)})
    database = shop(cap=50, counts=Counts.ABSENT)
    result, verdict = harvest(database, scope=scope)
    assert verdict.complete
    assert len(result.ids) == len(database.matches(scope))


def test_answers_outside_the_scope_are_not_held():
    database, scope = shop(cap=50), Query({"kind": "film"})
    planner = plan(database.interface, scope=scope)
    planner.observe(database.answer(Ask(EVERYTHING)))
    assert (
        len(run(planner, database).ids)
        == len(database.matches(scope))
        == planner.expected_records()
    )
    assert planner.verdict().complete


def test_stored_answers_may_name_an_attribute_that_the_form_has_lost():
    database = shop(cap=50)
    planner = plan(replace(database.interface, attributes=(PRICE,)))
    planner.observe(database.answer(Ask(Query({"kind": "film"}))))
    run(planner, database)
    assert planner.verdict().complete


def test_windows_of_a_greatest_width_spread_out_from_a_record_seen():
    data = [{"price": 50_000 + row["price"]} for row in rows()]
    database = shop(data, (replace(PRICE, max_width=31),), cap=50)
    result, verdict = harvest(database)
    assert verdict.complete
    assert result.asks < 150


@pytest.mark.parametrize("counts", [Counts.EXACT, Counts.ABSENT])
def test_prefixes_of_a_least_length(counts):
    name = replace(NAME, min_length=2)
    result, _ = harvest(shop(attributes=(name,), atoms=[["name"]], cap=20, counts=counts))
    assert len(result.ids) == 437


def test_text_boxes_are_split_by_the_values_that_each_other_s_results_show():
    data = [{"maker": f"m{i // 10}", "city": f"c{(i + 5) // 10}"} for i in range(400)]
    database = shop(data, (MAKER, Attribute("city", Match.EQUAL)), cap=30, sorted_by="maker")
    assert harvest(database)[1].complete


@pytest.mark.parametrize("concurrency", [1, 4])
@pytest.mark.parametrize("atoms", [[[]], [["blurb"]], [["kind", "blurb"]]])
def test_keywords_split_what_nothing_else_can(atoms, concurrency):
    database = shop(attributes=(KIND, BLURB), atoms=atoms, cap=30)
    result, verdict = harvest(database, concurrency, seed_words=["the"])
    assert len(result.ids) > 425
    assert not verdict.complete or len(result.ids) == 437


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_published_algorithms_get_everything_at_a_higher_cost(strategy):
    database = shop(rows(2001), cap=PAGE)
    result, verdict = harvest(database, strategy=strategy)
    assert (len(result.ids), verdict.complete) == (2001, True)
    assert harvest(database)[0].asks < 0.75 * result.asks


def test_rank_shrink_survives_a_ranking_that_makes_every_cut_lopsided():
    database = shop([{"price": i} for i in range(3001)], (PRICE,), cap=PAGE, sorted_by="price")
    assert harvest(database, strategy="sheng")[1].complete


def test_an_unknown_strategy_is_refused():
    with pytest.raises(UsageError, match="sheng, drilldown"):
        plan(shop().interface, strategy="magic")


def test_a_slice_that_counts_more_pages_than_a_check_may_cost_is_not_read():
    class ShowsPartOfName(HiddenDatabase):
        def answer(self, ask):
            answer = super().answer(ask)
            cut = (
                replace(each, values={**each.values, "name": each.values["name"][:4]})
                for each in answer.records
            )
            return replace(answer, records=tuple(cut))

    result, _ = harvest(shop(rows(3001), (TITLE,), site=ShowsPartOfName))
    assert result.asks <= floor(3001) + 30
