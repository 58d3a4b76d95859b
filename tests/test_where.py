from datetime import date

import pytest

from hwcrawl import where
from hwcrawl.arguments import Arguments
from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox.database import HiddenDatabase
from hwcrawl.sandbox.site import DatabaseSite
from hwcrawl.store import state
from tests.crawl.harness import crawl


def on(day, monkeypatch):
    class Fixed(date):
        today = staticmethod(lambda: day)

    monkeypatch.setattr(where, "date", Fixed)
    monkeypatch.setattr(state, "date", Fixed)


@pytest.mark.parametrize(
    ("value", "days"),
    [("today", [20]), ("Yesterday", [19]), ("-2d", [18, 19, 20]), ("-3d..yesterday", [17, 18, 19])],
)
def test_days_are_counted_back_from_today(tmp_path, monkeypatch, value, days):
    on(date(2024, 3, 20), monkeypatch)
    rows = [{"name": f"n{n}", "day": date(2024, 3, n).toordinal()} for n in range(1, 32)]
    attributes = Attribute("name", Match.CONTAINS), Attribute("day", Match.RANGE, is_date=True)
    site = DatabaseSite(HiddenDatabase(rows, Interface(attributes, page_size=10)))
    assert crawl(site, tmp_path, where=f"day={value}").column("Name") == [f"n{n}" for n in days]


@pytest.mark.parametrize(("text", "folders"), [("day=-7d..", 2), ("day=2024-03", 1)])
def test_tomorrow_does_not_reuse_the_run_for_today(monkeypatch, text, folders):
    found = set()
    for day in 20, 21:
        on(date(2024, 3, day), monkeypatch)
        arguments = Arguments(where=where.conditions(text))
        found.add(state.run_folder("harvest", "https://example.org/", arguments))
    assert len(found) == folders
