"""Turn a search's controls into fields.

Each step claims some widgets and leaves the rest to the next: first those that filter nothing, then
operators, then ranges, then subjects. What remains is a plain box, choice or flag.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from hwcrawl.forms import field_words as words
from hwcrawl.forms.controls import Control
from hwcrawl.forms.model import Field, Op, Operator, Role, ValueType
from hwcrawl.forms.operators import as_operator, as_subject, is_connective
from hwcrawl.forms.ranges import find_ranges, split_namesakes
from hwcrawl.forms.roles import functional_role, is_hidden_page_size
from hwcrawl.forms.value_types import hints_of, value_type
from hwcrawl.forms.widgets import Widget, closeness, widgets_of
from hwcrawl.languages import words_of
from hwcrawl.safety import may_change


def read_fields(controls: Sequence[Control]) -> tuple[Field, ...]:
    """The fields in page order, then any hidden page size."""
    widgets = list(split_namesakes(widgets_of(controls)))
    fields = {w.name: _functional(w, role) for w in widgets if (role := functional_role(w))}
    rest = [widget for widget in widgets if widget.name not in fields]
    if sum(len(widget.controls) for widget in rest if widget.is_box) > 1:
        fields |= {w.name: _functional(w, Role.DISPLAY) for w in rest if is_connective(w)}
        rest = [widget for widget in rest if widget.name not in fields]
    operators = {widget: operator for widget in rest if (operator := as_operator(widget))}
    ranges = find_ranges([widget for widget in rest if widget not in operators])
    owners = {name: field.name for field in ranges for name in field.names}
    fields |= {field.name: field for field in ranges}
    fields |= {w.name: _filter(w) for w in rest if w not in operators and w.name not in owners}
    _attach_subjects([widget for widget in rest if widget not in operators], fields)
    _attach_operators(rest, operators, fields)
    _mark_keywords(widgets, fields)
    shown = [fields[widget.name] for widget in widgets if widget.name in fields]
    names = {widget.name for widget in widgets}
    sizes = {c.name: c for c in controls if c.name not in names and is_hidden_page_size(c)}
    return (*shown, *map(_hidden_page_size, sizes.values()))


def _functional(widget: Widget, role: Role) -> Field:
    return Field(
        name=widget.name,
        label=widget.label,
        role=role,
        default=widget.default,
        blank=widget.default,
        options=widget.options,
        multiple=widget.first.multiple,
        value_type=ValueType.NUMBER if role is Role.PAGE_SIZE else ValueType.TEXT,
        hints=hints_of(widget),
        setting=widget.setting,
    )


def _hidden_page_size(control: Control) -> Field:
    return replace(
        _functional(Widget([control]), Role.PAGE_SIZE), label=control.name, is_hidden=True
    )


def _filter(widget: Widget) -> Field:
    widens = widget.is_flag and words.INCLUDE.within(*widget.texts) and may_change(widget.setting)
    return Field(
        name=widget.name,
        label=widget.label,
        role=Role.TEXT if widget.is_box else Role.FLAG if widget.is_flag else Role.CHOICE,
        default=widget.default,
        blank={widget.name: [widget.first.value]} if widens else widget.blank,
        options=widget.choices,
        multiple=widget.first.multiple and not widget.is_flag,
        value_type=value_type(widget),
        hints=hints_of(widget),
        setting=widget.setting,
    )


def _under(helper: Widget, field: Field) -> Field:
    """In "Owner [contains] [____]", the label stands before the helper, and names the field."""
    if field.label != field.name or helper.label == helper.name:
        return field
    return replace(field, label=helper.label)


def _nearest(helper: Widget, candidates: list[Widget]) -> Widget | None:
    """The candidate that shares most of the helper's name or container; the first on a tie."""

    def affinity(other: Widget) -> tuple[bool, int, int]:
        names = [set(words_of(widget.key).split()) for widget in (helper, other)]
        extends = len(other.name) > 2 and other.name in helper.name
        return extends, closeness(helper.first, other.first), len(names[0] & names[1])

    return max(candidates, key=affinity, default=None)


def _attach_subjects(widgets: list[Widget], fields: dict[str, Field]) -> None:
    def is_free(widget: Widget, role: Role) -> bool:
        field = fields.get(widget.name)
        return field is not None and field.role is role and not field.subject

    boxes = [widget for widget in widgets if widget.is_box]
    for place, widget in enumerate(widgets):
        if is_free(widget, Role.CHOICE) and (subject := as_subject(widget)):
            near = widgets[place + 1 : place + 2] + widgets[max(place - 1, 0) : place]
            free = [w for w in (boxes if len(boxes) == 1 else near) if is_free(w, Role.TEXT)]
            if box := _nearest(widget, free):
                fields[box.name] = replace(_under(widget, fields[box.name]), subject=subject)
                del fields[widget.name]


def _attach_operators(
    widgets: list[Widget], operators: dict[Widget, Operator], fields: dict[str, Field]
) -> None:
    def first_of(run: list[Widget], *roles: Role) -> list[Widget]:
        return [w for w in run if w.name in fields and fields[w.name].role in roles][:1]

    for place, widget in enumerate(widgets):
        if operator := operators.get(widget):
            joins_words = operator.options.keys() <= {Op.ALL_WORDS, Op.ANY_WORD, Op.PHRASE}
            roles = (Role.TEXT,) if joins_words else (Role.TEXT, Role.CHOICE, Role.RANGE)
            sides = widgets[place + 1 : place + 3], widgets[max(place - 3, 0) : place][::-1]
            near = [other for side in sides for other in first_of(side, *roles)]
            target = _nearest(widget, [w for w in near if not fields[w.name].operator])
            if target:
                fields[target.name] = replace(
                    _under(widget, fields[target.name]), operator=operator
                )
            else:
                fields[widget.name] = _functional(widget, Role.DISPLAY)


def _mark_keywords(widgets: list[Widget], fields: dict[str, Field]) -> None:
    """Mark the one box, if any, that seems to search everything."""
    boxes = [w for w in widgets if w.name in fields and fields[w.name].role is Role.TEXT]

    def evidence(box: Widget) -> int:
        field = fields[box.name]
        if field.subject:
            return 2 if field.subject.everything is not None or len(boxes) == 1 else 0
        prompts = ("" if box.label == box.name else box.label, field.hints.placeholder or "")
        is_specific = field.value_type is not ValueType.TEXT or (
            words.COLUMN_NAME.within(box.label) and not words.KEYWORDS.equals(box.label)
        )
        return (
            2 * words.KEYWORDS_NAME.equals(box.key)
            + 2 * any(map(words.KEYWORDS.starts, prompts))
            + words.KEYWORDS.within(*prompts, box.key if len(boxes) == 1 else "")
            + (box.first.kind == "search")
            + (len(widgets) == 1 or (len(boxes) == 1 and box.label == box.name))
            + bool(field.operator and Op.ANY_WORD in field.operator.options)
            - 3 * (is_specific and len(boxes) > 1)
        )

    best = max(boxes, key=evidence, default=None)
    if best and evidence(best) > 0:
        fields[best.name] = replace(fields[best.name], is_keywords=True)
