from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwcrawl.query import Acceptance, Answer, Ask, Attribute, Interface, Match, Query, Record, Words
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, run
from hwcrawl.sandbox.engine import BOX, LUCENE_STOP_WORDS, Engine, EngineOptions
from hwcrawl.strategies.keywords import KeywordPlanner
from tests.keywords.library import VOCABULARY, documents

TEXTS = documents(303)
CHINESE = [chr(0x4E00 + 7 * n) + chr(0x6000 + 5 * n) for n in range(600)]


def harvest(engine, concurrency=1):
    planner = KeywordPlanner(engine.interface, BOX)
    return planner, run(planner, engine, budget=2000, concurrency=concurrency)


def asked_words(result):
    terms = (answer.ask.query.get(BOX) for answer in result.answers if answer.ask.page == 0)
    return [word for term in terms if term for word in term.words]


@pytest.mark.parametrize(
    "options",
    [
        EngineOptions(),
        EngineOptions(cap=30),
        EngineOptions(cap=50, counts="absent", snippet=10),
        EngineOptions(cap=50, counts="capped", ranked=False),
        EngineOptions(
            counts="estimated", stop_words=LUCENE_STOP_WORDS, min_length=4, has_prefix=True
        ),
        EngineOptions(cap=50, substrings=True, ranked=False, min_length=2),
    ],
)
def test_gets_nearly_everything_and_stops_by_itself(options):
    engine = Engine(TEXTS, options)
    planner = KeywordPlanner(engine.interface, BOX, seed_words=["search", VOCABULARY[30]])
    result = run(planner, engine, budget=2000)
    verdict, share = planner.verdict(), len(result.ids) / len(TEXTS)
    assert result.finished
    assert share >= 0.99
    assert not verdict.complete
    assert verdict.coverage[0] <= share <= verdict.coverage[1]


def test_text_without_spaces():
    texts = [text.replace(" ", "") for text in documents(100, vocabulary=["的", *CHINESE])]
    _, result = harvest(Engine(texts, EngineOptions(cap=30, substrings=True)))
    assert len(result.ids) == 100


def test_a_union_reads_an_uncapped_site_near_the_floor():
    _, result = harvest(Engine(documents(1000), EngineOptions(max_any_of=32)))
    assert result.growth[110] >= 990
    assert result.asks <= 135


def test_the_range_is_true_just_after_a_sweep():
    engine = Engine(documents(1000), EngineOptions(page_size=100))
    planner, held = KeywordPlanner(engine.interface, BOX), set()
    for answer in engine.run(planner):
        held.update(record.id for record in answer.records)
        low, high = planner.verdict().coverage or (0, 1)
        assert low <= len(held) / 1000 <= high or len(held) < 800


def test_other_forms_of_a_word_are_skipped_only_where_the_site_stems():
    forms = [word + "t" + ending for word in VOCABULARY[3:150] for ending in ("ing", "ed")]
    texts = documents(300, vocabulary=["the", *forms])

    def repeated_stems(stemming):
        asked = asked_words(harvest(Engine(texts, EngineOptions(cap=20, stemming=stemming)))[1])
        return len(asked) - len({word[:7] for word in asked})

    assert repeated_stems(stemming=True) <= 3 < 10 <= repeated_stems(stemming=False)


def test_a_checked_count_proves_the_result():
    planner, result = harvest(Engine(TEXTS, EngineOptions(cap=50, lists_all=True)))
    assert planner.verdict().complete
    assert len(result.ids) == planner.expected_records() == len(TEXTS)


def test_a_checked_count_tells_what_is_missing():
    planner, _ = harvest(Engine([*TEXTS, "?"], EngineOptions(cap=50, lists_all=True)))
    verdict = planner.verdict()
    assert not verdict.complete
    assert verdict.coverage == (303 / 304, 303 / 304)
    assert (
        verdict.missing[0].reason
        == "It has more matches than the site lists, and narrower queries may miss some."
    )


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    size=st.integers(0, 45),
    unfindable=st.integers(0, 2),
    concurrency=st.integers(1, 4),
    options=st.builds(
        EngineOptions,
        page_size=st.integers(3, 12),
        cap=st.none() | st.integers(5, 45),
        counts=st.sampled_from(["exact", "estimated", "capped", "absent"]),
        ranked=st.booleans(),
        max_any_of=st.sampled_from([1, 4]),
        has_prefix=st.booleans(),
        lists_all=st.booleans(),
    ),
)
def test_always_ends_and_complete_means_everything(size, unfindable, concurrency, options):
    texts = documents(size, seed=size) + ["?"] * unfindable
    planner, result = harvest(Engine(texts, options), concurrency)
    assert result.finished
    assert len(result.ids) == len(texts) or not planner.verdict().complete


def test_a_resumed_run_goes_on_where_it_stopped():
    engine = Engine(TEXTS, EngineOptions(max_any_of=8))
    whole = harvest(engine)[1]
    planner = KeywordPlanner(engine.interface, BOX)
    for answer in whole.answers[:20]:
        planner.observe(answer)
    rest = run(planner, engine)
    assert {a.ask for a in rest.answers}.isdisjoint(a.ask for a in whole.answers[:20])
    assert rest.answers[0].ask == whole.answers[20].ask


def test_a_last_page_that_repeats_ends_its_query():
    class Repeating(Engine):
        def answer(self, ask):
            last = max(0, len(self.matches(ask.query)) - 1) // self.options.page_size
            answer = super().answer(Ask(ask.query, min(ask.page, last)))
            return replace(answer, ask=ask, more=bool(answer.records))

    _, result = harvest(Repeating(TEXTS[:100], EngineOptions()))
    assert result.finished
    assert len(result.ids) == 100
    assert max(answer.ask.page for answer in result.answers) <= 10


def test_a_failed_page_is_a_gap_and_other_queries_make_up_for_it():
    class Failing(Engine):
        def answer(self, ask):
            failed = Answer(ask, acceptance=Acceptance.FAILED)
            return failed if ask.page == 5 else super().answer(ask)

    planner, result = harvest(Failing(TEXTS, EngineOptions()))
    assert len(result.ids) >= 300
    assert "Page 6 of its results could not be fetched." in {
        gap.reason for gap in planner.verdict().missing
    }


def test_unions_are_dropped_where_the_site_reads_them_as_and():
    class NoOr(Engine):
        def answer(self, ask):
            all_of = Query({BOX: replace(ask.query[BOX], any_of=False)})
            return replace(super().answer(Ask(all_of, ask.page)), ask=ask)

    _, result = harvest(NoOr(TEXTS, EngineOptions(page_size=50, cap=50, max_any_of=32)))
    assert len(result.ids) >= 300
    assert sum(answer.ask.query[BOX].any_of for answer in result.answers) <= 10


def test_a_site_that_lists_nothing_for_too_many_matches():
    class Refusing(Engine):
        def answer(self, ask):
            too_many = len(self.matches(ask.query)) > 40
            return Answer(ask, overflow=True) if too_many else super().answer(ask)

    engine = Refusing(TEXTS, EngineOptions(page_size=50))
    planner = KeywordPlanner(engine.interface, BOX, seed_words=[VOCABULARY[50]])
    result = run(planner, engine)
    assert len(result.ids) >= 300
    assert sum(answer.overflow for answer in result.answers) <= 20
    assert planner.verdict().missing[0].reason.startswith("It has more matches than the site lists")


def test_every_query_keeps_the_scope():
    rows = [{"q": text, "shelf": "ab"[n % 2]} for n, text in enumerate(TEXTS[:100])]
    interface = Interface((Attribute("q", Match.WORDS), Attribute("shelf", Match.EQUAL)), 10)
    planner = KeywordPlanner(interface, "q", Query({"shelf": "a"}))
    planner.observe(Answer(Ask(Query({"q": Words(("the",))})), (Record("outside"),)))
    result = run(planner, HiddenDatabase(rows, interface, Behaviour(cap=20)))
    assert {answer.ask.query["shelf"] for answer in result.answers} == {"a"}
    assert len(result.ids) == planner.expected_records() == 50


def test_a_box_that_finds_nothing():
    planner, result = harvest(Engine([], EngineOptions()))
    assert result.finished
    assert planner.verdict().coverage is None


def test_a_wide_listing_that_ends_late_does_not_reset_the_coverage():
    engine = Engine([f"zuzu {text}" for text in TEXTS[:40]], EngineOptions())
    planner = KeywordPlanner(engine.interface, BOX)
    pages = [(word, 0) for word in VOCABULARY[:100]] + [("zuzu", page) for page in range(4)]
    for word, page in pages:
        planner.observe(engine.answer(Ask(Query({BOX: Words((word,))}), page)))
    assert planner.verdict().coverage[0] > 0.8
