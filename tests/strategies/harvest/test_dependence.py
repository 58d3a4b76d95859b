"""Lists that depend on each other, on a site that gives no counts."""

import random

from hwcrawl.query import Attribute, Interface, Match, Record
from hwcrawl.sandbox.database import Behaviour, Counts, HiddenDatabase, run
from hwcrawl.strategies.harvest import choice, plan
from hwcrawl.strategies.harvest.dependence import coarser_list
from hwcrawl.strategies.harvest.table import RecordTable


def towns():
    """Four countries of six regions. Each region has two districts, and one of them overflows."""
    return [
        {"country": f"c{region // 6}", "region": f"r{region}", "district": f"d{region}.{district}"}
        for region in range(24)
        for district, size in enumerate((22, 3))
        for _ in range(size)
    ]


def harvest(rows):
    lists = [
        Attribute(name, Match.EQUAL, tuple(sorted({row[name] for row in rows}))) for name in rows[0]
    ]
    form = Interface(tuple(lists), 20, cap=20)
    return run(plan(form), HiddenDatabase(rows, form, Behaviour(20, Counts.ABSENT)))


def test_the_coarser_list_goes_first_and_loses_no_record(monkeypatch):
    learned = harvest(towns())
    monkeypatch.setattr(choice, "coarser_list", lambda records, chosen, free: chosen)
    unlearned = harvest(towns())
    assert learned.ids == unlearned.ids
    assert learned.asks < 0.7 * unlearned.asks


def test_the_order_stays_where_an_independent_list_finishes_the_parts(monkeypatch):
    dice = random.Random(0)
    rows = [{**row, "month": str(dice.randrange(12))} for row in towns()]
    learned = harvest(rows)
    monkeypatch.setattr(choice, "coarser_list", lambda records, chosen, free: chosen)
    assert learned.asks == harvest(rows).asks


def test_a_first_page_with_one_value_tells_nothing():
    lists = [Attribute(name, Match.EQUAL, ("a", "b")) for name in ("region", "district")]
    records = RecordTable(Interface(tuple(lists), 20))
    records.add(Record(str(n), {"region": "a", "district": "ab"[n % 2]}) for n in range(20))
    assert [coarser_list(records, chosen, lists) for chosen in lists] == lists
