"""A published strategy sends the same queries to a web site as to the database behind it."""

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest
from hwcrawl.spiders.capability import Capability
from hwcrawl.spiders.domains import Domains
from hwcrawl.spiders.harvest import Harvest
from hwcrawl.spiders.qprober import QProber
from hwcrawl.spiders.siphon import Siphon

from benchmarks.capability_forms import Form, Refusal, Registry
from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox import site as sandbox
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, run
from hwcrawl.sandbox.engine import BOX, LUCENE_STOP_WORDS, Engine, EngineOptions
from hwcrawl.strategies.capability import Reply, levelwise
from hwcrawl.strategies.discovery import PUBLISHED, discover
from hwcrawl.strategies.harvest import STRATEGIES, plan
from hwcrawl.strategies.keywords import published as keywords
from hwcrawl.strategies.planner import Stepwise
from hwcrawl.topics.classify import CategoryScore, Thresholds, classify
from hwcrawl.topics.hierarchy import ROOT, read_hierarchy
from hwcrawl.topics.probing import KeywordProber
from tests.crawl.harness import crawl
from tests.domains.tables import skewed
from tests.keywords.engine_site import LAYOUTS, EngineSite
from tests.keywords.library import VOCABULARY, documents

ROWS = [
    {"harbour": f"Port{harbour}", "boat": f"Skiff{boat:02}", "crew": f"Crew{crew:02}"}
    for harbour, boat, crew in skewed(120, (4, 15, 12))
]
HARBOUR = Attribute("harbour", Match.EQUAL, options=tuple(f"Port{n}" for n in range(4)))
BOXES = (HARBOUR, Attribute("boat", Match.EQUAL), Attribute("crew", Match.EQUAL))
LISTS = tuple(replace(a, options=tuple(sorted({row[a.name] for row in ROWS}))) for a in BOXES)
COMPARED = 15


def as_cards(html):
    headers = re.findall(r"<th>(.*?)</th>", html)

    def card(row):
        cells = zip(headers, re.findall(r"<td>(.*?)</td>", row[1]), strict=True)
        return f"<div class=card>{''.join(f'<p><b>{h}:</b> {c}</p>' for h, c in cells)}</div>"

    html = re.sub(r"<table><thead>.*?<tbody>", "<div>", html).replace("</tbody></table>", "</div>")
    return re.sub(r"<tr>(.*?)</tr>", card, html)


def with_another_count(html):
    return re.sub(r"([\d,]+) records? found\.", r"Boats in this collection: \1", html)


PAGES = [str, as_cards, with_another_count]


@pytest.fixture
def asks(monkeypatch):
    """What the published algorithm asked for. It may skip a page that a probe has fetched."""
    asked, start = [], Stepwise.__init__

    def recorded(steps):
        answer = None
        while True:
            try:
                asked.append(steps.send(answer))
            except StopIteration as stop:
                return stop.value
            answer = yield asked[-1]

    monkeypatch.setattr(Stepwise, "__init__", lambda self, steps: start(self, recorded(steps)))
    return asked


CASES = [(Domains, name) for name in PUBLISHED] + [(Harvest, name) for name in STRATEGIES]


@pytest.mark.parametrize("number", range(len(CASES)), ids=[name for _, name in CASES])
def test_the_same_queries_go_over_http(number, asks, tmp_path):
    (job, name), markup = CASES[number], PAGES[number % len(PAGES)]
    interface = Interface(BOXES if job is Domains else LISTS, page_size=10)
    database = HiddenDatabase(ROWS, interface, Behaviour(cap=10))
    run((discover if job is Domains else plan)(interface, strategy=name), database, COMPARED)
    in_memory = asks[:COMPARED]
    asks.clear()
    site = sandbox.DatabaseSite(database)

    def app(environ, start_response):
        return [markup(b"".join(site(environ, start_response)).decode()).encode()]

    crawl(app, tmp_path, job=job, strategy=name, budget=45)
    sent = [{name: text for name, text in visit.fields.items() if text} for visit in site.visits]
    assert all(dict(ask.query) in sent for ask in in_memory)
    unprobed = [ask for ask in in_memory if ask in asks]
    assert asks[: len(unprobed)] == unprobed and len(unprobed) > len(in_memory) / 2


# Endings give the stemming probe something to find.
WORDS = [*VOCABULARY[:3], *(f"{w}n{end}" for w in VOCABULARY[3:16] for end in ("ing", "ed"))]
TEXTS = [f"Paper {n}\n{text}" for n, text in enumerate(documents(30, vocabulary=WORDS))]
ENGINES = {
    "list": EngineOptions(cap=20, counts="absent"),
    "table": EngineOptions(stemming=True, stop_words=LUCENE_STOP_WORDS),
    "cards": EngineOptions(ranked=False, max_any_of=32, min_length=3),
}


@pytest.mark.parametrize(
    ("name", "layout"),
    [("siphon++", "table"), ("siphon", "cards"), ("ntoulas", "list")],
)
def test_siphon_asks_for_the_same_words(name, layout, asks, tmp_path, monkeypatch):
    # The first guesses come from the form's page, which the engine alone does not have.
    monkeypatch.setattr(keywords, "first_guesses", lambda *_: iter(["the", "paper"]))
    engine = Engine(TEXTS, ENGINES[layout])
    run(keywords.Published(name, engine.interface, BOX), engine, 64)
    in_memory = asks.copy()
    asks.clear()
    site = EngineSite(engine, layout)
    crawl(site, tmp_path, job=Siphon, strategy=name, budget=160)
    assert asks[: len(in_memory)] == in_memory
    assert set(in_memory) <= set(site.asks)
    assert any(ask.page for ask in in_memory), "The comparison ended within the sample."


@pytest.mark.parametrize("layout", LAYOUTS)
def test_qprober_sends_the_same_probes(layout, asks, tmp_path):
    (probes := tmp_path / "probes").mkdir()
    (probes / "root.txt").write_text("Near {}\nNear {} {}\nFar {}\n".format(*WORDS[3:10:2]))
    (probes / "near.txt").write_text("Here {} {}\nThere {}\n".format(*WORDS[11:16:2]))
    (probes / "far.txt").write_text("Away {}\nGone {}\n".format(*WORDS[17:20:2]))
    engine, root = Engine(TEXTS, ENGINES[layout]), CategoryScore(read_hierarchy(probes), ROOT)
    prober = KeywordProber(engine.interface[BOX])
    run(Stepwise(classify(root, prober.send, Thresholds(0.6, 10))), engine, 100)
    in_memory = asks.copy()
    site = EngineSite(engine, layout)
    (item,) = crawl(site, tmp_path, job=QProber, probes=probes, tec=10).items
    assert asks[-len(in_memory) :] == in_memory
    assert set(in_memory) <= set(site.asks)
    assert item["coverage"] == {node.path: node.coverage for node in root.walk() if node != root}
    assert "Root/Near/Here" in item["coverage"]


@pytest.mark.parametrize("refusal", Refusal)
def test_levelwise_submits_the_same_sets(refusal, tmp_path):
    names, atoms = ("surname", "zip", "county", "trade"), [{"zip"}, {"surname", "trade"}]
    search, in_memory, reply = levelwise(names), [], None
    with suppress(StopIteration):
        while True:
            in_memory.append(search.send(reply))
            reply = Reply(any(atom <= in_memory[-1] for atom in atoms))
    registry, sent = Registry([Form("", names, frozenset(map(frozenset, atoms)), refusal)]), []

    def app(environ, start_response):
        if environ["PATH_INFO"].endswith("search"):
            sent.append(frozenset(dict(parse_qsl(environ["QUERY_STRING"]))))
        return registry(environ, start_response)

    crawl(app, tmp_path, "/0/", job=Capability, strategy="levelwise")
    # Well-formed values are found first, by sending every field. A refusal may be sent twice.
    start = len(sent) - sent[::-1].index(frozenset(names))
    unasked = [query for query in in_memory if query not in sent[:start]]
    assert [query for query in dict.fromkeys(sent[start:]) if query not in sent[:start]] == unasked
