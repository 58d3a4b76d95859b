"""A form's querying capability as plain data, in the terms of Shu, Meng, He and Yu (2007)."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from hwcrawl.forms.model import Field, Role


def is_type_one(field: Field) -> bool:
    """Whether the field filters and cannot be left blank, so that every query has it."""
    return field.role.filters and field.blank is None


def describe(field: Field) -> dict[str, Any]:
    """One entry of a model's `attributes`. A field with its constraints is an attribute union."""
    operator, subject = field.operator, field.subject
    return {
        "name": field.name,
        "label": field.label,
        "controls": list(field.names),
        "kind": _kind(field),
        "type": ("I" if is_type_one(field) else "II") if field.role.filters else None,
        "value_type": "boolean" if field.role is Role.FLAG else str(field.value_type),
        "options": [option.value for option in field.options],
        "constraints": {operator.name: list(operator.options.values())} if operator else {},
        "exclusive": {subject.name: [o.value for o in subject.options]} if subject else {},
    }


def is_valid(model: Mapping[str, Any], query: Mapping[str, object]) -> bool:
    """Whether the form that `model` describes accepts `query`. Makes no request.

    `model` is an item of the `capability` spider, and `query` maps control names to values. A
    control left out has its default if it is of type I, and is blank otherwise. Raises ValueError
    for a control that the form lacks.
    """
    attributes = model["attributes"]
    controls = [name for attribute in attributes for name in attribute["controls"]]
    if unknown := query.keys() - controls:
        raise ValueError(f"The form has no control {min(unknown)!r}. It has: {', '.join(controls)}")
    filled = {name for name, value in query.items() if value not in (None, "", [], ())}
    for attribute in attributes:
        name = attribute["name"]
        if attribute["type"] == "I":
            filled.add(name)
        elif attribute["options"] and name in filled and not _lists(attribute, query[name]):
            filled.remove(name)  # Such as "any".
        if any(len(set(_each(query.get(chooser, ())))) > 1 for chooser in attribute["exclusive"]):
            return False
    return any(filled.issuperset(atom) for atom in model["atomic_queries"])


def _kind(field: Field) -> str:
    if not field.role.filters:
        return "functional"
    return {Role.RANGE: "range", Role.TEXT: "value-infinite"}.get(field.role, "categorical")


def _lists(attribute: Mapping[str, Any], value: object) -> bool:
    return any(each in attribute["options"] for each in _each(value))


def _each(value: object) -> list[str]:
    return [str(each) for each in value] if isinstance(value, list | tuple) else [str(value)]
