"""Facts come out of the ledger as they went in."""

from contextlib import closing
from dataclasses import dataclass, is_dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwcrawl.proof import facts
from hwcrawl.proof.facts import ListMoved, Narrower, Unfetched, UnreadRows
from hwcrawl.query import Precision, Query, Span, Term, Total, Words
from hwcrawl.store.ledger import Ledger
from hwcrawl.store.serialization import dump_fact, load_fact

st.register_type_strategy(Query, st.builds(Query, st.dictionaries(st.text(), st.from_type(Term))))
KINDS = [k for k in vars(facts).values() if is_dataclass(k) and k.__module__ == facts.__name__]


@dataclass(frozen=True, slots=True)
class Nested:
    query: Query | None
    total: Total | None
    share: float
    kinds: tuple[Narrower, ...]
    parts: tuple[tuple[Query, Total], ...]
    causes: tuple[UnreadRows | Unfetched, ...]


@pytest.fixture
def ledger(tmp_path):
    with closing(Ledger(tmp_path / "ledger.sqlite")) as opened:
        yield opened


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_every_kind_of_fact_can_be_stored(kind, data):
    fact = data.draw(st.from_type(kind))
    assert repr(load_fact(*dump_fact(fact))) == repr(fact)


def test_a_fact_may_hold_queries_totals_and_other_facts(ledger, monkeypatch):
    monkeypatch.setattr(facts, "Nested", Nested, raising=False)
    query = Query({"a": "é", "b": Span(None, 3), "c": Words(("x",), prefix=True)})
    total = Total(7, Precision.ABOUT)
    causes = UnreadRows("u"), Unfetched("a", "c")
    stored = [
        Nested(query, total, 0.5, (Narrower.LINK,), ((query, total),), causes),
        Nested(None, None, 1.0, (), (), ()),
        Nested(Query(), Total(0), 1.0, (), (), ()),
    ]
    ledger.replace_facts([Nested], stored)
    assert repr(ledger.facts()) == repr(stored)


def test_a_fact_is_kept_once_and_outlasts_the_run(ledger):
    for fact in UnreadRows("b"), ListMoved(), UnreadRows("a"), UnreadRows("b"):
        ledger.add_fact(fact)
    ledger.commit()
    ledger.close()
    with closing(Ledger(ledger.path)) as again:
        assert again.facts() == [UnreadRows("b"), ListMoved(), UnreadRows("a")]
        assert again.facts_of(UnreadRows) == [UnreadRows("b"), UnreadRows("a")]


def test_replacing_touches_only_the_named_kinds(ledger):
    ledger.add_fact(UnreadRows("a"))
    ledger.add_fact(ListMoved())
    ledger.replace_facts([UnreadRows], [UnreadRows("b")])
    assert ledger.facts() == [ListMoved(), UnreadRows("b")]
    with pytest.raises(TypeError, match="Span is not defined"):
        ledger.replace_facts([UnreadRows], [Span()])
    assert ledger.facts() == [ListMoved(), UnreadRows("b")]
