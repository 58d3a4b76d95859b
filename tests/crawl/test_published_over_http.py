"""A published strategy sends the same queries to a web site as to the table behind it."""

import re
from dataclasses import replace

import pytest
from hwcrawl.spiders.domains import Domains
from hwcrawl.spiders.harvest import Harvest

from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox import site as sandbox
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, run
from hwcrawl.strategies.discovery import PUBLISHED, discover
from hwcrawl.strategies.harvest import STRATEGIES, plan
from hwcrawl.strategies.planner import Stepwise
from tests.crawl.harness import crawl
from tests.domains.tables import skewed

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
