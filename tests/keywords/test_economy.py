"""Keyword sites at which a careless choice of words wastes requests."""

import random
import re
from urllib.parse import parse_qsl

import pytest

from hwcrawl.query import Acceptance, Answer
from hwcrawl.sandbox.database import run
from hwcrawl.sandbox.engine import BOX, Engine, EngineOptions
from hwcrawl.strategies.keywords import KeywordPlanner
from tests.crawl.harness import crawl
from tests.keywords.library import VOCABULARY, Library, documents

TEXTS = documents(63)


class Watched(Library):
    def __init__(self, texts, **manners):
        super().__init__(texts, **manners)
        self.queries = []

    def _search(self, query, page):
        self.queries.append(query)
        return super()._search(query, page)


def test_dates_sizes_and_fixed_text_are_not_searched_for(tmp_path):
    class Stamped(Watched):
        def _search(self, query, page):
            beside = rb"\g<0><i>9\1 bytes</i><u>\1 March 2019</u><em>Shelf</em>"
            return re.sub(rb"Paper (\d+)</a>", beside, super()._search(query, page))

    site = Stamped(TEXTS, cap=20)
    assert len(crawl(site, tmp_path).items) == len(TEXTS)
    assert not {"bytes", "march", "2019"} & {word for q in site.queries for word in q.split()}


@pytest.mark.parametrize("negates", [True, False])
def test_a_negation_lists_everything_only_where_it_is_no_word(tmp_path, negates):
    class Negating(Library):
        def _matches(self, query):
            if negates and query.startswith("NOT "):
                return list(range(len(self.texts)))
            return super()._matches(query)

    site = Negating(TEXTS[:33] + [f"{text} not" for text in TEXTS[33:]], all_of=None, counts=False)
    outcome = crawl(site, tmp_path)
    assert len(outcome.items) == len(TEXTS)
    assert ('"NOT ' in outcome.summary.reason, outcome.summary.requests < 35) == (negates, negates)


def test_an_english_page_over_russian_records_is_soon_opened(tmp_path):
    site = Watched([f"война и мир {word}" for word in "абвгдежзиклм"])
    assert len(crawl(site, tmp_path).items) == 12
    assert site.queries.index("и") < 14


def test_a_union_is_shortened_for_a_site_that_refuses_long_queries():
    class Terse(Engine):
        def answer(self, ask):
            if BOX in ask.query and len(ask.query[BOX].words) > 12:
                return Answer(ask, acceptance=Acceptance.REJECTED)
            return super().answer(ask)

    engine = Terse(documents(500), EngineOptions(max_any_of=32))
    result = run(KeywordPlanner(engine.interface, BOX), engine, budget=70)
    assert len(result.ids) >= 495


@pytest.mark.parametrize(("box", "shuffles"), [("aside", True), ("div", True), ("div", False)])
def test_a_sidebar_is_not_the_answer_while_nothing_has_matched(tmp_path, box, shuffles):
    texts, dice = documents(24, vocabulary=VOCABULARY[3:40]), random.Random(1)

    class WithPicks(Library):
        def _search(self, query, page):
            picks = dice.sample(range(24), 6) if shuffles else range(6)
            items = "".join(f'<li><a href="/doc/{n}">Pick {n}</a><p>{texts[n][:40]}' for n in picks)
            body = super()._search(query, page).decode().replace("<main>", "")
            body = body.replace("</form>", "</form><div>")
            return body.replace("</main>", f"</div><{box}><ul>{items}</ul></{box}>").encode()

    outcome = crawl(WithPicks(texts, counts=False), tmp_path, budget=45)
    assert outcome.column("title") == sorted(f"Paper {n}" for n in range(24))


def test_a_posted_pager_that_never_ends_is_not_paged_through_again(tmp_path):
    pages = []

    def site(environ, start_response):
        start_response("200 OK", [("Content-Type", "text/html")])
        given = dict(parse_qsl(environ["wsgi.input"].read().decode(), keep_blank_values=True))
        body = "<form method=post><input type=search name=q><button>Search</button></form>"
        if "q" in given:
            pages.append((given["q"], page := int(given.get("pageno", 1))))
            hits = [n for n, text in enumerate(TEXTS) if given["q"] in text][
                page * 5 - 5 : page * 5
            ]
            items = "".join(f'<li><a href="/doc/{n}">Paper {n}</a><p>{TEXTS[n]}' for n in hits)
            pager = (
                f'<form method=post><input type=hidden name=q value="{given["q"]}">'
                f"<input type=hidden name=pageno value={page + 1}><button>Next</button></form>"
            )
            body += f"<ol>{items}</ol>{pager}" if hits else "<p>No results found.</p>"
        return [f"<html><body>{body}</body></html>".encode()]

    assert len(crawl(site, tmp_path).items) == len(TEXTS)
    assert pages.count(("", 10)) == 1


def test_no_word_is_asked_for_once_a_part_of_it_is_read_whole():
    engine = Engine(documents(203), EngineOptions(substrings=True, ranked=False))
    read_whole = set()
    for answer in run(KeywordPlanner(engine.interface, BOX), engine, budget=500).answers[12:]:
        key = answer.ask.query.get(BOX, "")
        assert not any(part in key for part in read_whole)
        if answer.records and not answer.more:
            read_whole.add(key)


def test_the_far_end_of_a_list_in_a_fixed_order_is_reached():
    # Only a sweep of "zuzu" finds the last twelve; most of its pages bring nothing.
    texts = [f"the zuzu {text}" for text in documents(900, vocabulary=VOCABULARY[3:])]
    texts[30:30] = VOCABULARY[3:103]  # These show that "the" misses many records.
    texts += [f"the {word}" for word in VOCABULARY[3:66]] + [f"zuzu x{n}" for n in range(12)]
    engine = Engine(texts, EngineOptions(ranked=False))
    found = run(KeywordPlanner(engine.interface, BOX), engine, budget=400).ids
    assert {str(n) for n in range(len(texts))[-12:]} <= set(found)


def test_common_keys_that_repeat_the_start_of_a_capped_list_do_not_end_the_run():
    options = EngineOptions(cap=200, counts="absent", ranked=False, substrings=True, lists_all=True)
    engine = Engine(documents(1000), options)
    assert len(run(KeywordPlanner(engine.interface, BOX), engine, budget=250).ids) > 500
