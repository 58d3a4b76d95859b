import pytest

from hwcrawl.query import EVERYTHING
from hwcrawl.sandbox.database import run
from hwcrawl.sandbox.engine import BOX, LUCENE_STOP_WORDS, Engine, EngineOptions
from hwcrawl.strategies.keywords.box import Box
from hwcrawl.strategies.keywords.published import PUBLISHED, Published, crawling_terms
from hwcrawl.strategies.planner import Stepwise
from tests.keywords.library import documents

# "engine" is the commonest content word, but "realiz" is the commonest stem.
TEXTS = [
    "the engine realized",
    "the engine realizes",
    "the engine realizing",
    "the realization",
    "the realize",
]


def terms(options, probe_stems):
    engine = Engine(TEXTS, options)
    box = Box(engine.interface[BOX], EVERYTHING)
    steps = Stepwise(crawling_terms(box, ["engine"], 0, probe_stems=probe_stems))
    run(steps, engine)
    return steps.result


def test_siphon_uses_stop_words_only_where_they_are_indexed():
    assert terms(EngineOptions(), probe_stems=False)[:2] == ["the", "engine"]
    assert "the" not in terms(EngineOptions(stop_words=LUCENE_STOP_WORDS), probe_stems=False)


def test_siphon_plus_plus_counts_stems_only_where_the_index_stems():
    stemmed = EngineOptions(stop_words=LUCENE_STOP_WORDS, stemming=True)
    assert [term[:6] for term in terms(stemmed, probe_stems=True)] == ["realiz", "engine"]
    assert terms(stemmed, probe_stems=False)[0] == "engine"
    assert terms(EngineOptions(stop_words=LUCENE_STOP_WORDS), probe_stems=True)[0] == "engine"


def test_ntoulas_asks_the_commonest_word_so_far():
    engine = Engine(["the cat mat", "the cat", "cat dog", "cat dog eel"], EngineOptions())
    result = run(Published("ntoulas", engine.interface, BOX), engine, budget=5)
    asked = [answer.ask.query[BOX].words[0] for answer in result.answers]
    assert asked == ["the", "cat", "dog", "eel", "mat"]


def test_siphon_joins_its_terms_where_the_site_has_or():
    engine = Engine(documents(100), EngineOptions(max_any_of=8))
    result = run(Published("siphon", engine.interface, BOX), engine)
    assert len(result.answers[-20].ask.query[BOX].words) == 8


@pytest.mark.parametrize("name", PUBLISHED)
def test_each_gets_a_small_site_and_gives_an_account(name):
    engine = Engine(documents(60), EngineOptions(cap=20))
    planner = Published(name, engine.interface, BOX)
    assert len(run(planner, engine).ids) == 60
    assert planner.verdict().coverage[1] == 1
    assert planner.verdict().missing


@pytest.mark.parametrize("name", PUBLISHED)
def test_each_ends_soon_after_its_last_new_document(name):
    engine = Engine(documents(300), EngineOptions(page_size=5))
    result = run(Published(name, engine.interface, BOX), engine)
    last_find = result.growth.index(300) + 1
    assert result.asks == last_find + max(200, last_find)
