"""Writing an export's rows as the page shows them."""

import random

import pytest

from hwcrawl.results import Row
from hwcrawl.sources.export.columns import learn_columns

SHOWN = 10
WRITERS = {
    "Name": lambda v: f"{v['family'].upper()}, {v['given']}",
    "Born": lambda v: "{2}/{1}/{0}".format(*v["born"].split("-")),
    "Fee": lambda v: f"£{float(v['fee']):,.2f}",
    "Town": lambda v: v["town"],
    "Scan url": lambda v: f"http://127.0.0.1/scan?id={v['id']}&size=1",
}


def exported_rows(dice):
    words = ["Ash", "Ashby", "Lee", "Leeds", "Ng", "Orr"]
    return [
        {
            "id": str(n + 1),
            "family": dice.choice(words),
            "given": dice.choice(["Ann", "Bo", "Cyril", "Dee"]),
            "born": f"19{dice.randint(10, 99)}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}",
            "fee": str(dice.randint(1, 900000) / 100),
            "town": dice.choice(["", *words]),
        }
        for n in range(120)
    ]


def shown_rows(exported, writers):
    return [
        Row({name: write(v) for name, write in writers.items()}, f"http://127.0.0.1/p/{v['id']}")
        for v in exported
    ]


def test_what_is_learned_from_some_pages_holds_for_every_row():
    learned = 0
    for dice in map(random.Random, range(40)):
        exported = exported_rows(dice)
        # Only by a key column can the rows of other pages be found in the export.
        writers = {"No": lambda v: v["id"]} | dict(dice.sample(sorted(WRITERS.items()), 4))
        rows = shown_rows(exported, writers)
        if columns := learn_columns(rows[:SHOWN], rows[90:], exported, frozenset()):
            learned += 1
            written = map(columns.row, exported)
            assert [(row.cells, row.url) for row in written] == [(r.cells, r.url) for r in rows]
    assert learned >= 36


@pytest.mark.parametrize(
    "write", [lambda v: "Active", lambda v: v["opened"]], ids=["not exported", "undecided"]
)
def test_a_column_that_the_first_page_cannot_explain_rules_the_export_out(write):
    exported = exported_rows(random.Random(0))
    for n, values in enumerate(exported):
        values["opened"] = f"week {n}"
        values["closed"] = f"week {n if n < SHOWN else n + 1}"
    rows = shown_rows(exported, {"Town": WRITERS["Town"], "State": write})
    assert learn_columns(rows[:SHOWN], (), exported, frozenset()) is None
