import pytest
from hwcrawl.spiders.domains import Domains

from hwcrawl.outcome import Status
from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, Counts, HiddenDatabase
from hwcrawl.sandbox.site import DatabaseSite, serve
from hwcrawl.strategies.discovery import PUBLISHED, WITHOUT_COUNTS
from tests.cli.commands import FULL_SPEED, run
from tests.crawl.harness import crawl
from tests.domains.tables import skewed, true_domains

ROWS = [
    {"harbour": f"Port{harbour}", "boat": f"Skiff{boat:02}" if boat != 3 else None, "tons": tons}
    for harbour, boat, tons in skewed(150, (4, 25, 40))
]
ATTRIBUTES = (
    Attribute("harbour", Match.EQUAL, options=tuple(f"Port{n}" for n in range(4))),
    Attribute("boat", Match.EQUAL),
    Attribute("tons", Match.RANGE),
)


def site(counts=Counts.EXACT):
    interface = Interface(ATTRIBUTES, page_size=10)
    return DatabaseSite(HiddenDatabase(ROWS, interface, Behaviour(cap=20, counts=counts)))


def domains(app, state, **given):
    return crawl(app, state, job=Domains, **given)


def values(outcome, name):
    return {item["value"] for item in outcome.items if item["attribute"] == name}


BOATS = true_domains(site().database, ["boat"])["boat"]


@pytest.mark.parametrize("counts", [Counts.EXACT, Counts.ABSENT])
def test_the_default_finds_every_value(counts, tmp_path):
    app = site(counts)
    outcome = domains(app, tmp_path, width=3)
    assert values(outcome, "boat") == BOATS
    assert values(outcome, "harbour") == set(ATTRIBUTES[0].options)
    for item in outcome.items:
        assert 1 <= item["seen"] <= sum(row[item["attribute"]] == item["value"] for row in ROWS)
    assert app.unsafe_visits == []


@pytest.mark.parametrize("strategy", PUBLISHED)
def test_each_published_strategy_runs_on_a_site(strategy, tmp_path):
    outcome = domains(site(), tmp_path, strategy=strategy, budget=40)
    assert outcome.summary.status in (Status.EXHAUSTED, Status.BUDGET)
    assert values(outcome, "boat") <= BOATS
    assert len(values(outcome, "boat")) > len(BOATS) / 2


@pytest.mark.parametrize("strategy", WITHOUT_COUNTS)
def test_a_strategy_that_needs_counts_names_one_that_does_not(strategy, tmp_path):
    summary = domains(site(Counts.ABSENT), tmp_path, strategy=strategy).summary
    assert summary.status is Status.FAILED
    assert f"Use strategy={WITHOUT_COUNTS[strategy]}" in summary.reason
    assert WITHOUT_COUNTS[strategy] not in WITHOUT_COUNTS


def test_a_run_that_spends_its_budget_gives_its_values_and_goes_on_later(tmp_path):
    first = domains(site(), tmp_path, budget=25)
    assert first.summary.status is Status.BUDGET
    assert values(first, "boat")
    second = domains(site(), tmp_path)
    assert len(second.items) == len(BOATS) + 4


def test_attributes_limits_the_feed(tmp_path):
    outcome = domains(site(), tmp_path, attributes="Boat")
    assert {item["attribute"] for item in outcome.items} == {"boat"}


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"attributes": "tons"}, "Choose attributes from: harbour, boat"),
        ({"attributes": "mast"}, "no field called 'mast'"),
        ({"r1": 2, "strategy": "bfs"}, "apply only to the strategies hybrid"),
    ],
)
def test_a_wrong_argument_is_explained(given, reason, tmp_path):
    summary = domains(site(), tmp_path, **given).summary
    assert summary.status is Status.FAILED
    assert reason in summary.reason


@pytest.mark.deployed
@pytest.mark.parametrize("strategy", ["default", *PUBLISHED])
def test_each_strategy_runs_through_scrapy_over_http(strategy, tmp_path):
    with serve(site()) as root:
        given = {"strategy": strategy, "budget": 40}
        words = [word for name, value in given.items() for word in (f"--{name}", str(value))]
        done = run(
            "hwcrawl",
            "domains",
            f"{root}search",
            *words,
            "-O",
            "values.csv",
            *FULL_SPEED,
            cwd=tmp_path,
        )
    assert done.returncode == 0, done.stderr
    assert "boat,Skiff00," in (tmp_path / "values.csv").read_text()
