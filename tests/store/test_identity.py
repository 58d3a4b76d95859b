"""Each record comes once, and two records are never merged. Probes see just one page."""

from collections import Counter
from contextlib import closing
from itertools import count
from random import Random

import pytest

from hwcrawl.proof.facts import AmbiguousRepeats
from hwcrawl.query import Answer, Ask, Query, Record
from hwcrawl.results import Row
from hwcrawl.store.identity import Identity
from hwcrawl.store.ledger import Ledger

SIZE = 10
NAMES = [f"{a}{b}{c}".title() for a in ("ar", "bo", "cy", "du") for b in "lmnr" for c in "aeio"]
DICE = Random(0)
TICKS = count(3)


class Run:
    """Stores listings as a harvest does."""

    def __init__(self, ledger, probed):
        self.ledger = ledger
        self.identity = Identity(ledger, [((), probed[:SIZE])], frozenset())

    def read(self, rows, **terms):
        pages = [rows[n : n + SIZE] for n in range(0, len(rows), SIZE)]
        return self.read_pages(pages, **terms)

    def read_pages(self, pages, **terms):
        ids = []
        for number, rows in enumerate(pages):
            ask = Ask(Query(terms), number)
            found = self.identity.identify(ask, rows, tuple(terms.values()))
            new = self.ledger.add_records(each.stored("", "", "", None) for each in found)
            self.ledger.add_answer(Answer(ask, tuple(Record(each.id) for each in found)), new)
            ids += [each.id for each in found]
        return ids

    @property
    def outcome(self):
        return self.ledger.record_count(), bool(self.ledger.facts_of(AmbiguousRepeats))


@pytest.fixture
def ledger(tmp_path):
    with closing(Ledger(tmp_path / "ledger.sqlite")) as opened:
        yield opened


def row(n, known_by, link="", **further):
    key = {"Permit": f"P-{7 * n + 100}"} if known_by == "key" else {}
    cells = {**key, "Holder": NAMES[n], "Town": NAMES[n % 3], "Year": str(1990 + n % 5), **further}
    return Row(cells, f"http://a.test/permit?id={n}{link}" if known_by == "link" else None)


def marked(name, typed):
    return f"[{name[:2]}]{name[2:]}" if typed else name


CHANGING_CELLS = {
    "view counter": lambda n, place, typed: f"{n * 37 + next(TICKS)} views",
    "clock": lambda n, place, typed: f"{next(TICKS) % 59} minutes ago",
    "row number": lambda n, place, typed: str(place + 1),
    "highlighted copy": lambda n, place, typed: marked(NAMES[n], typed),
    "excerpt": lambda n, place, typed: f"…{NAMES[n][1:]}" if typed else "",
}


@pytest.mark.parametrize("known_by", ["link", "key", "cells"])
@pytest.mark.parametrize("kind", CHANGING_CELLS)
def test_a_cell_that_changes_multiplies_no_record(ledger, known_by, kind):
    def listing(numbers, typed=""):
        cell = CHANGING_CELLS[kind]
        return [row(n, known_by, Extra=cell(n, place, typed)) for place, n in enumerate(numbers)]

    run = Run(ledger, listing(range(40)))
    ids = run.read(listing(range(40)))
    assert run.read(listing(range(5, 50, 3), "bo"), q="bo")[:12] == ids[5::3]
    assert run.read(listing([33], "cy"), q="cy") == [ids[33]]
    assert run.outcome == (43, False)


@pytest.mark.parametrize(
    "link",
    [
        lambda typed, page: f"&sig={DICE.getrandbits(96):024x}",
        lambda typed, page: f"&r={DICE.randrange(9999)}",
        lambda typed, page: f"&expires={1_800_000_000 + next(TICKS)}",
        lambda typed, page: f"&search={len(typed)}",
        lambda typed, page: f"&mark={typed}" * bool(typed),
        lambda typed, page: f"&p={page + 1}",
    ],
    ids=["signature", "nonce", "clock", "search id", "echo", "page"],
)
def test_a_link_that_changes_multiplies_no_record_and_is_kept_as_given(ledger, link):
    def listing(numbers, typed=""):
        return [row(n, "link", link(typed, place // SIZE)) for place, n in enumerate(numbers)]

    run, given = Run(ledger, listing(range(40))), listing(range(40))
    ids = run.read(given)
    assert run.read(listing(range(15, 40), "oak"), q="oak") == ids[15:]
    assert run.outcome == (40, False)
    stored = ledger.records_after(0, 40)
    assert [record.as_given(record.url) for record in stored] == [each.url for each in given]


@pytest.mark.parametrize("probed", [[1], [1, 5]])
def test_probes_of_one_row_each_show_what_a_link_can_do_without(ledger, probed):
    def listing(numbers, typed):
        return [row(n, "link", f"&mark={typed}&at={place}") for place, n in enumerate(numbers)]

    run = Run(ledger, [])
    run.identity = Identity(
        ledger, [((NAMES[n],), listing([n], NAMES[n])) for n in probed], frozenset()
    )
    assert run.read(listing(range(9), "a"), q="a")[4:] == run.read(listing(range(4, 9), "b"), q="b")


def test_a_signature_in_the_path_or_in_a_further_link_is_no_part_of_an_id(ledger):
    def signed(n):
        url = f"http://a.test/{DICE.getrandbits(96):024x}/{n}"
        return Row(row(n, "cells").cells | {"File url": f"{url}.pdf"}, url if n < 20 else None)

    run = Run(ledger, [*map(signed, range(40))])
    assert run.read([*map(signed, range(40))]) == run.read([*map(signed, range(40))], q="oak")


def test_a_constant_part_of_the_probes_links_may_yet_tell_records_apart(ledger):
    rows = [row(n, "link", "&book=A") for n in range(20)]
    rows += [Row(row(n + 20, "link").cells, f"{rows[n].url[:-1]}B") for n in range(20)]
    run = Run(ledger, rows)
    run.read(rows)
    assert [record.url for record in ledger.records_after(0, 50)] == [each.url for each in rows]


@pytest.mark.parametrize("known_by", ["link", "key"])
@pytest.mark.parametrize(
    ("other", "is_same_listing", "outcome"),
    [
        ({"Holder": "Other", "Town": "Elsewhere"}, False, (41, False)),
        ({"Holder": "Other"}, True, (41, True)),
        ({"Year": "2020"}, False, (41, True)),
        ({"Town": "Edited"}, False, (40, True)),
    ],
)
def test_a_key_that_comes_again_with_other_cells(ledger, known_by, other, is_same_listing, outcome):
    rows, late = [row(n, known_by) for n in range(40)], row(3, known_by, **other)
    run = Run(ledger, rows)
    run.read([*rows, late] if is_same_listing else rows)
    run.read([late], q="oak")
    assert run.outcome == outcome


def test_rows_that_differ_only_in_a_small_number_are_kept_apart(ledger):
    rows = [row(n // 2, "cells", Rooms=str(1 + n % 2)) for n in range(40)]
    run = Run(ledger, rows)
    run.read(rows[:20])
    run.read(rows[20::2], rooms="1")
    run.read(rows[21::2], rooms="2")
    assert run.outcome == (40, False)


def test_a_doubt_goes_with_the_readings_that_raised_it(ledger):
    rows = [row(n, "cells") for n in range(19)]
    run = Run(ledger, rows)
    run.read_pages([rows[:10], rows[9:]])
    ledger.forget_readings()
    run.read(rows)
    assert run.outcome == (19, False)


def test_identical_rows_are_kept_as_often_as_the_fullest_listing_has_them(ledger):
    rows = [row(n, "cells") for n in [0, 1, 1, *range(2, 20), 1, 5]]
    run = Run(ledger, rows)
    run.read(rows[:9], q="oak")
    ids = run.read(rows)
    assert max(Counter(ids).values()) == 1
    assert set(run.read([rows[1]] * 3, q="elm")) < set(ids)
    assert run.outcome == (23, False)


@pytest.mark.parametrize("known_by", ["link", "key", "cells"])
def test_a_row_that_heads_every_page_fills_no_count(ledger, known_by):
    rows = [row(n, known_by) for n in range(30)]
    run = Run(ledger, rows)
    run.read_pages([[rows[25], *rows[n : n + SIZE]] for n in (0, 10, 20)])
    assert run.outcome == (30, known_by == "cells")


@pytest.mark.parametrize("known_by", ["link", "key"])
def test_a_promoted_copy_with_a_badge_is_a_repeat(ledger, known_by):
    rows = [row(4, known_by, Badge="Top"), *(row(n, known_by, Badge="") for n in range(25))]
    run = Run(ledger, rows)
    run.read(rows)
    assert run.outcome == (25, False)


@pytest.mark.parametrize("known_by", ["key", "cells"])
def test_one_odd_row_does_not_hide_a_row_number(ledger, known_by):
    def listing(numbers):
        rows = [row(n, known_by, Place=str(place)) for place, n in enumerate(numbers, 1)]
        return [Row(dict.fromkeys(rows[0].cells, "") | {"Holder": "Advert"}), *rows]

    run = Run(ledger, listing(range(30)))
    assert run.read(listing(range(30)))[9:] == run.read(listing(range(8, 30)), q="oak")[1:]


@pytest.mark.parametrize(("name", "key"), [("id", "id"), ("No.", None)])
def test_a_column_that_counts_from_one_is_a_key_only_if_it_is_called_an_id(ledger, name, key):
    rows = [Row({name: str(n + 1), **row(n, "cells").cells}) for n in range(30)]
    assert Run(ledger, rows).identity.rule.key_column == key


@pytest.mark.parametrize("link", ["/permit/{n}?place={place}", "/hit?search=7&place={place}"])
def test_a_rows_place_in_its_link_is_no_part_of_its_id(ledger, link):
    def listing(numbers):
        urls = (link.format(n=n, place=place) for place, n in enumerate(numbers))
        return [Row(row(n, "cells").cells, url) for n, url in zip(numbers, urls, strict=True)]

    run = Run(ledger, listing(range(30)))
    assert run.read(listing(range(30)))[8:] == run.read(listing(range(8, 30)), q="oak")
    assert run.outcome == (30, False)


@pytest.mark.parametrize("known_by", ["link", "key", "cells"])
def test_a_row_pushed_on_to_the_next_page_fills_no_count(ledger, known_by):
    rows = [row(n, known_by) for n in range(19)]
    run = Run(ledger, rows)
    run.read_pages([rows[:10], rows[9:]])
    assert run.outcome == (19, known_by == "cells")


def test_a_link_that_narrows_the_search_makes_no_further_record(ledger):
    def listing(numbers, typed):
        def search(n):
            return {"Town url": f"http://a.test/find?q={typed}+in+{NAMES[n % 3]}"}

        return [row(n, "link", **search(n)) for n in numbers]

    run = Run(ledger, listing(range(9), "oak"))
    ids = run.read(listing(range(9), "oak"), q="oak")
    assert run.read(listing([3, 3], "elm"), q="elm") == [ids[3]] * 2
    assert run.outcome == (9, False)
