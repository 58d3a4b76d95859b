"""An `Interface` as HTML controls, and what is typed into them as a `Query`."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from html import escape

from hwcrawl.query import Attribute, Interface, Match, Query, Span, Term, Words
from hwcrawl.sandbox.database import Cell

Fields = Mapping[str, str]


def label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def cell_text(cell: Cell, is_date: bool = False) -> str:
    if cell is None:
        return ""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, tuple):
        return ", ".join(cell)
    return date.fromordinal(int(cell)).isoformat() if is_date else str(cell)


def controls(attribute: Attribute, fields: Fields) -> str:
    """The labelled controls of one attribute, holding what `fields` has for them."""
    name, title = attribute.name, label(attribute.name)
    if attribute.options:
        return _select(attribute, fields.get(name))
    if attribute.match is not Match.RANGE:
        return _input(name, title, fields, 'type="text"')
    kind = 'type="date"' if attribute.is_date else 'type="number"'
    if attribute.continuous and not attribute.is_date:
        kind += ' step="any"'
    for key, tick in (("min", attribute.bounds.low), ("max", attribute.bounds.high)):
        if tick is not None:
            kind += f' {key}="{cell_text(tick, attribute.is_date)}"'
    ends = (_input(f"{name}_{end}", f"{title} {end}", fields, kind) for end in ("from", "to"))
    return " ".join(ends)


def read_query(interface: Interface, fields: Fields) -> Query:
    """Raises ValueError, with a message for the visitor, at a value that the form does not take."""
    terms = {}
    for attribute in interface.attributes:
        try:
            term = _term(attribute, fields)
        except ValueError:
            raise ValueError(f"{label(attribute.name)}: enter a valid value.") from None
        if term is not None:
            terms[attribute.name] = term
    return Query(terms)


def _input(name: str, title: str, fields: Fields, kind: str) -> str:
    value = escape(fields.get(name, ""))
    return f'<label>{escape(title)} <input {kind} name="{escape(name)}" value="{value}"></label>'


def _select(attribute: Attribute, chosen: str | None) -> str:
    options = "".join(
        f"<option{' selected' * (option == chosen)}>{escape(option)}</option>"
        for option in attribute.options
    )
    return (
        f'<label>{escape(label(attribute.name))} <select name="{escape(attribute.name)}">'
        f'<option value="">Any</option>{options}</select></label>'
    )


def _term(attribute: Attribute, fields: Fields) -> Term | None:
    if attribute.match is Match.RANGE:
        low, high = (fields.get(f"{attribute.name}_{end}", "") for end in ("from", "to"))
        return Span(_tick(attribute, low), _tick(attribute, high)) if low or high else None
    text = fields.get(attribute.name, "").strip()
    if not text:
        return None
    if attribute.options and text not in attribute.options:
        raise ValueError(text)
    return _words(attribute, text) if attribute.match is Match.WORDS else text


def _tick(attribute: Attribute, text: str) -> int | None:
    if not text:
        return None
    return date.fromisoformat(text).toordinal() if attribute.is_date else int(text)


def _words(attribute: Attribute, text: str) -> Words:
    """`a OR b` and `a*` are operators only where the attribute has them, and else plain text."""
    words = text.split()
    any_of = attribute.max_any_of > 1 and "OR" in words
    prefix = attribute.has_prefix and text.endswith("*")
    kept = (word.rstrip("*") if prefix else word for word in words if not (any_of and word == "OR"))
    return Words(tuple(kept), any_of, prefix)
