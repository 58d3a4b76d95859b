"""Caps that hide, and other ways in which sites mislead."""

from dataclasses import replace

import pytest

from hwcrawl.query import EVERYTHING, Acceptance, Answer, Ask, Query, Span
from hwcrawl.sandbox.database import Counts, HiddenDatabase, Overflow, run
from hwcrawl.strategies.harvest import plan
from hwcrawl.strategies.listing import Listing
from tests.strategies.harvest import shop as sites
from tests.strategies.harvest.shop import BLURB, KIND, NAME, PAGE, PRICE, TITLE, harvest, rows, shop

AWKWARD = [
    sites.RepeatsLastPage,
    sites.ReturnsToFirstPage,
    sites.AlwaysHasNextPage,
    sites.IgnoresOffset,
    sites.BlankThirdPage,
    sites.ShufflesTies,
    sites.Promotes,
    sites.FailsDeepPages,
    sites.RefusesNegatives,
    sites.EmptySearchShowsNothing,
]


@pytest.mark.parametrize("counts", [Counts.EXACT, Counts.ABSENT])
@pytest.mark.parametrize("cap", [None, 50])
@pytest.mark.parametrize("site", AWKWARD)
def test_every_record_is_got(site, cap, counts):
    database = shop(site=site, cap=cap, counts=counts, overflow=Overflow.SILENT)
    result, verdict = harvest(database)
    assert len(result.ids) == 437
    assert result.asks < 6 * 44
    assert verdict.complete or counts is Counts.ABSENT or site is sites.EmptySearchShowsNothing


@pytest.mark.parametrize("counts", list(Counts))
@pytest.mark.parametrize("site", [HiddenDatabase, sites.FailsAtRandom, *AWKWARD])
def test_a_record_out_of_reach_is_never_complete(site, counts):
    data = [*rows(), {"kind": None, "price": None}]
    database = shop(
        data, site=site, cap=50, counts=counts, overflow=Overflow.SILENT, sorted_by="price"
    )
    result, verdict = harvest(database)
    assert len(result.ids) < len(data)
    assert not verdict.complete


@pytest.mark.parametrize("counts", [Counts.CAPPED, Counts.AT_LEAST, Counts.ABSENT])
@pytest.mark.parametrize(("cap", "number"), [(100, 101), (100, 437), (37, 437), (255, 290)])
@pytest.mark.parametrize("attributes", [(KIND, PRICE), (PRICE,), (NAME,)])
def test_a_silent_cut_is_found(attributes, cap, number, counts):
    database = shop(rows(number), attributes, cap=cap, counts=counts, overflow=Overflow.SILENT)
    result, verdict = harvest(database)
    assert len(result.ids) == number
    assert not verdict.complete
    assert "missing unnoticed" in verdict.reason


@pytest.mark.parametrize("counts", [Counts.CAPPED, Counts.ABSENT])
@pytest.mark.parametrize("cap", [37, 101, 353])
@pytest.mark.parametrize(
    "attribute",
    [KIND, replace(KIND, shown=False), replace(PRICE, shown=False), PRICE, NAME, TITLE, BLURB],
    ids=["select", "unshown select", "unshown range", "range", "prefix", "substring", "keywords"],
)
def test_a_cut_that_hides_one_record_is_never_complete(attribute, cap, counts):
    data = [*rows(cap), {**rows(1)[0], "kind": "song", "name": "Zed", "blurb": "the"}]
    silent = {"cap": cap, "counts": counts, "overflow": Overflow.SILENT, "sorted_by": "name"}
    result, verdict = harvest(shop(data, (attribute,), **silent))
    assert len(result.ids) == len(data) or not verdict.complete


def test_a_select_with_blanks_does_not_clear_a_round_total():
    data = [
        {"kind": None if n % 4 == 0 else "book" if n % 2 else "film", "n": n} for n in range(101)
    ]
    silent = {"cap": 100, "counts": Counts.CAPPED, "overflow": Overflow.SILENT, "sorted_by": "n"}
    assert not harvest(shop(data, (KIND,), **silent))[1].complete


@pytest.mark.parametrize("attribute", [KIND, replace(KIND, shown=False), NAME])
def test_a_round_total_is_cleared_by_the_counts_of_a_split(attribute):
    result, verdict = harvest(shop(rows(500), (attribute,)))
    assert verdict.complete and result.asks <= 50 + (len(attribute.options) or 26)


@pytest.mark.parametrize("attributes", [(KIND, PRICE), (NAME,), (BLURB,)])
def test_a_long_uncounted_listing_of_round_length_is_not_complete(attributes):
    database = shop(rows(501), attributes, cap=500, counts=Counts.ABSENT, overflow=Overflow.SILENT)
    assert not harvest(database)[1].complete


@pytest.mark.parametrize("cap", [100, 37])
def test_a_listing_that_cannot_be_checked_is_not_complete(cap):
    _, verdict = harvest(
        shop(attributes=(), cap=cap, counts=Counts.CAPPED, overflow=Overflow.SILENT)
    )
    assert not verdict.complete
    assert "A cap could hide more" in verdict.reason


@pytest.mark.parametrize("counts", [Counts.EXACT, Counts.ABSENT])
@pytest.mark.parametrize("ignored", ["kind", "price", "name"])
def test_an_ignored_filter_is_dropped(ignored, counts):
    database = shop(attributes=(KIND, PRICE, NAME), cap=50, counts=counts, ignored={ignored})
    result, _ = harvest(database)
    assert len(result.ids) == 437
    assert result.asks < 400


@pytest.mark.parametrize("attribute", [KIND, PRICE, NAME])
@pytest.mark.parametrize("overflow", list(Overflow))
def test_a_form_whose_only_filter_is_ignored_ends_soon(attribute, overflow):
    database = shop(attributes=(attribute,), cap=50, overflow=overflow, ignored={attribute.name})
    result, verdict = harvest(database)
    assert result.asks < 150
    assert [(gap.query, gap.count) for gap in verdict.missing] == [
        (repr(EVERYTHING), 437 - len(result.ids))
    ]


def test_a_page_that_fails_for_good_is_a_gap():
    class FailsFilms(HiddenDatabase):
        def answer(self, ask):
            fails = ask.query.get("kind") == "film" and ask.page == 1
            return Answer(ask, acceptance=Acceptance.FAILED) if fails else super().answer(ask)

    result, verdict = harvest(shop(attributes=(KIND,), atoms=[["kind"]], site=FailsFilms))
    [gap] = verdict.missing
    assert (gap.query, gap.count) == (repr(Query({"kind": "film"})), 437 - len(result.ids))
    assert "Page 2" in gap.reason


def test_passing_failures_are_worked_around():
    result, verdict = harvest(shop(site=sites.FailsAtRandom, cap=50))
    assert len(result.ids) > 420
    assert verdict.complete == (len(result.ids) == 437)


def test_a_site_that_refuses_everything_is_given_up_soon():
    result, verdict = harvest(shop(attributes=(KIND, PRICE, NAME), site=sites.RefusesEverything))
    assert result.asks < 60
    assert not verdict.complete


def test_a_far_end_that_is_refused_costs_no_records():
    price = replace(PRICE, open_ended=False)
    _, verdict = harvest(shop(attributes=(price,), site=sites.RefusesNegatives, cap=50))
    assert verdict.complete


def test_rows_chosen_by_one_order_and_shown_in_another():
    class SortsWhatItShows(HiddenDatabase):
        def _page(self, listed, start, stop):
            records = sorted(map(self.record, listed.tolist()), key=lambda r: r.values["price"])
            return tuple(records[start:stop])

    database = shop(attributes=(PRICE,), site=SortsWhatItShows, cap=50, counts=Counts.ABSENT)
    result, _ = harvest(database, scope=Query({"price": Span(0, 999)}))
    assert len(result.ids) == 437


@pytest.mark.parametrize("cap", [None, 50])
@pytest.mark.parametrize("change", ["insert", "delete"])
@pytest.mark.parametrize("moment", [3, 20, 40])
def test_data_that_changes_is_not_complete_with_a_record_missing(moment, change, cap):
    data = [{**row, "rank": rank} for rank, row in enumerate(rows())]
    before = shop(data if change == "delete" else data[1:], cap=cap, sorted_by="rank")
    after = shop(data[1:] if change == "delete" else data, cap=cap, sorted_by="rank")

    class Changes:
        asks = 0

        def answer(self, ask):
            self.asks += 1
            site = before if self.asks <= moment else after
            answer = site.answer(ask)
            keyed = (replace(r, id=str(site.rows[int(r.id)]["rank"])) for r in answer.records)
            return replace(answer, records=tuple(keyed))

    planner = plan(before.interface)
    result = run(planner, Changes(), 2000)
    missed = set(map(str, range(1, 437))) - result.ids
    assert len(missed) <= 1
    assert not (missed and planner.verdict().complete)


def test_a_page_size_that_the_server_lowers():
    database = shop(cap=50)
    planner = plan(replace(database.interface, page_size=5 * PAGE))
    assert len(run(planner, database).ids) == 437
    assert planner.verdict().complete


@pytest.mark.parametrize(("third", "is_steady"), [([9, 5, 9], True), ([9, 5, 4], False)])
def test_only_a_promoted_row_may_come_again_with_none_lost(third, is_steady):
    listing = Listing()
    for page, numbers in enumerate([[9, 1, 2], [9, 3, 4], third]):
        listing.add(Answer(Ask(EVERYTHING, page), more=page < 2), numbers)
    assert listing.steady == is_steady


@pytest.mark.parametrize("open_ended", [True, False])
@pytest.mark.parametrize("stray", [Acceptance.FAILED, Acceptance.REJECTED])
def test_a_stray_error_starts_no_walk_through_values_that_the_site_ignores(stray, open_ended):
    class IgnoresNegatives(HiddenDatabase):
        asks = 0

        def answer(self, ask):
            self.asks += 1
            span = ask.query.get("price")
            if span and min(span.low or 0, span.high or 0) < 0:
                return replace(super().answer(ask._replace(query=EVERYTHING)), ask=ask)
            return Answer(ask, acceptance=stray) if self.asks == moment else super().answer(ask)

    for moment in range(2, 16, 3):
        silent = {"cap": 60, "counts": Counts.ABSENT, "overflow": Overflow.SILENT}
        price = replace(PRICE, open_ended=open_ended)
        result, _ = harvest(shop(attributes=(price,), site=IgnoresNegatives, **silent))
        assert result.asks < 700, moment


@pytest.mark.parametrize("attribute", [TITLE, NAME, PRICE])
def test_little_is_asked_once_the_counted_records_are_held(attribute):
    result, verdict = harvest(shop(attributes=(attribute,), cap=200))
    assert verdict.complete
    assert result.asks - result.growth.index(437) <= 28


def test_a_counted_database_that_refuses_the_blank_search_is_read_once():
    result, _ = harvest(shop(rows(2001), atoms=[["kind"], ["price"]]))
    assert len(result.ids) == 2001 and result.asks < 201 + 25


@pytest.mark.parametrize(
    ("attribute", "term", "values", "is_disregarded"),
    [
        (PRICE, Span(-9, -5), [3, 700, 40], True),
        (PRICE, Span(5, 9), [4, 10, 7], False),
        (PRICE, Span(5, None), [None, None, 7], False),
        (KIND, "toy", ["book", "toy", "film"], True),
        (KIND, "toy", ["toy", "toy"], False),
        (KIND, "book", ["film", "film"], False),
    ],
)
def test_records_outside_a_term_show_that_it_had_no_effect(attribute, term, values, is_disregarded):
    assert attribute.is_disregarded(term, values) == is_disregarded
