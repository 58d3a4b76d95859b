"""Queries, facts and other typed values as the JSON text that the ledger stores.

Equal values give equal text, so the text can serve as a key.
"""

from __future__ import annotations

import json
from typing import Any, TypeVar

from cattrs import cols
from cattrs.preconf.json import make_converter

from hwcrawl.proof import facts
from hwcrawl.query import Query, Span, Term, Words

to_json = json.JSONEncoder(separators=(",", ":")).encode
_Value = TypeVar("_Value")


def to_plain(value: object) -> Any:
    """A dataclass as JSON-like data, by its annotations."""
    return _converter.unstructure(value)


def from_plain(plain: object, kind: type[_Value]) -> _Value:
    return _converter.structure(plain, kind)


def dump_query(query: Query) -> str:
    return to_json(_plain_query(query))


def load_query(text: str) -> Query:
    return _query(json.loads(text))


def dump_fact(fact: object) -> tuple[str, str]:
    """The name of the fact's class, and its fields."""
    kind = type(fact)
    if getattr(facts, kind.__name__, None) is not kind:
        raise TypeError(f"{kind.__name__} is not defined in {facts.__name__}")
    return kind.__name__, to_json(to_plain(fact))


def load_fact(kind: str, fields: str) -> Any:
    return from_plain(json.loads(fields), getattr(facts, kind))


def _plain_query(query: Query) -> dict[str, object]:
    def plain(term: Term) -> object:
        if isinstance(term, Span):
            return [term.low, term.high]
        if isinstance(term, Words):
            return {"words": term.words, "any_of": term.any_of, "prefix": term.prefix}
        return term

    return {name: plain(term) for name, term in query.items()}


def _query(terms: dict[str, Any]) -> Query:
    def term(plain: Any) -> Term:
        if isinstance(plain, list):
            return Span(*plain)
        if isinstance(plain, dict):
            return Words(tuple(plain["words"]), plain["any_of"], plain["prefix"])
        return str(plain)

    return Query({name: term(plain) for name, plain in terms.items()})


_converter = make_converter()
_converter.register_unstructure_hook(Query, _plain_query)
_converter.register_structure_hook(Query, lambda terms, _: _query(terms))
# The default hooks for named tuples cannot read postponed annotations; these can.
_converter.register_unstructure_hook_factory(
    cols.is_namedtuple, cols.namedtuple_dict_unstructure_factory
)
_converter.register_structure_hook_factory(
    cols.is_namedtuple, cols.namedtuple_dict_structure_factory
)
