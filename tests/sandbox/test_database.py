import pytest

from hwcrawl.query import (
    EVERYTHING,
    Acceptance,
    Ask,
    Attribute,
    Interface,
    Match,
    Precision,
    Query,
    Span,
    Total,
    Words,
)
from hwcrawl.sandbox.database import Behaviour, Counts, HiddenDatabase, Overflow, run
from hwcrawl.strategies.planner import Stepwise

ATTRIBUTES = (
    Attribute("kind", Match.EQUAL, options=("a", "b")),
    Attribute("name", Match.PREFIX, min_length=2),
    Attribute("note", Match.CONTAINS),
    Attribute("size", Match.RANGE, max_width=5),
    Attribute("text", Match.WORDS, max_any_of=2, has_prefix=True),
)
ROWS = [
    {"n": 0, "kind": "a", "name": "Ada", "note": "xyz", "size": 1, "text": "red fox"},
    {"n": 1, "kind": ("b", "a"), "name": "Adam", "note": "yz", "size": 2.5, "text": "Red hen"},
    {"n": 2, "kind": "c", "name": "Bob", "note": None, "size": 3, "text": "foxglove"},
    {"n": 3, "kind": None, "name": None, "note": "x", "size": None, "text": None},
]


def database(rows=ROWS, **behaviour):
    interface = Interface(ATTRIBUTES, page_size=2)
    return HiddenDatabase(rows, interface, Behaviour(sorted_by="n", **behaviour))


@pytest.mark.parametrize(
    ("terms", "positions"),
    [
        ({}, [0, 1, 2, 3]),
        ({"kind": "a"}, [0, 1]),
        ({"kind": "z", "name": "ad"}, []),
        ({"name": "ad"}, [0, 1]),
        ({"note": "x"}, [0, 3]),
        ({"size": Span(1, 2)}, [0]),
        ({"size": Span(2, 3), "kind": "a"}, [1]),
        ({"text": Words(("red", "fox"))}, [0]),
        ({"text": Words(("hen", "fox"), any_of=True)}, [0, 1]),
        ({"text": Words(("fox",), prefix=True)}, [0, 2]),
    ],
)
def test_matches(terms, positions):
    assert database().matches(Query(terms)).tolist() == positions


@pytest.mark.parametrize(
    "terms",
    [
        {"name": "a"},
        {"size": Span(0, 5)},
        {"size": Span(0, None)},
        {"text": Words(("a", "b", "c"), any_of=True)},
    ],
)
def test_refuses_what_the_interface_forbids(terms):
    assert database().answer(Ask(Query(terms))).acceptance is Acceptance.REJECTED


@pytest.mark.parametrize(
    ("style", "listed", "overflow", "cap"),
    [
        (Overflow.NUMBERED, 1, True, 3),
        (Overflow.ANNOUNCED, 1, True, None),
        (Overflow.SILENT, 1, False, None),
        (Overflow.NO_ROWS, 0, True, None),
    ],
)
def test_last_page_of_a_capped_listing(style, listed, overflow, cap):
    answer = database(cap=3, overflow=style).answer(Ask(EVERYTHING, 1))
    assert (len(answer.records), answer.overflow, answer.cap) == (listed, overflow, cap)
    assert not answer.more


@pytest.mark.parametrize(
    ("counts", "total"),
    [
        (Counts.EXACT, Total(4)),
        (Counts.CAPPED, Total(3)),
        (Counts.AT_LEAST, Total(3, Precision.AT_LEAST)),
        (Counts.ABSENT, None),
    ],
)
def test_totals(counts, total):
    assert database(cap=3, counts=counts).answer(Ask(EVERYTHING)).total == total


def test_run_keeps_identical_rows_apart():
    def pages():
        yield Ask(EVERYTHING)
        yield Ask(EVERYTHING, 1)

    result = run(Stepwise(pages()), database([ROWS[0]] * 3, keyed=False))
    assert (result.growth, result.finished) == ([2, 3], True)
