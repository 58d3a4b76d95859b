"""What kind of value a widget takes, and what its markup says about it."""

from __future__ import annotations

import re

from hwcrawl.forms import field_words as words
from hwcrawl.forms.model import Hints, ValueType
from hwcrawl.forms.operators import op_in
from hwcrawl.forms.widgets import Widget

_BY_KIND = {
    "date": ValueType.DATE,
    "month": ValueType.MONTH,
    "time": ValueType.TIME,
    "datetime-local": ValueType.DATETIME,
    "email": ValueType.EMAIL,
    "tel": ValueType.CODE,
}
_BY_WORD = (
    (words.DATE, ValueType.DATE),
    (words.YEAR, ValueType.YEAR),
    (words.NUMBER, ValueType.NUMBER),
    (words.EMAIL, ValueType.EMAIL),
    (words.CODE, ValueType.CODE),
)
_DATE_SHAPE = re.compile(r"\b(\d{1,4}|[dmyjtaдмг]{1,4})([-./])(\d\d?|[dmjtдм]{1,3})\2\w{1,4}", re.I)
_YEAR_SHAPE = re.compile(r"1[5-9]\d\d|20\d\d|yyyy|jjjj|aaaa", re.I)


def value_type(widget: Widget, *context: str) -> ValueType:
    """`context` is other text about the widget, such as the label of its range."""
    control = widget.first
    if control.kind in _BY_KIND:
        return _BY_KIND[control.kind]
    if not widget.is_box:
        return _listed_type(widget)
    node = control.node
    examples = (node.get("placeholder"), control.value, node.get("min"), node.get("max"))
    if any(_DATE_SHAPE.search(text[:200]) for text in (*examples, widget.label, control.after)):
        return ValueType.DATE
    texts = (*widget.texts, *context)
    named = next((kind for phrases, kind in _BY_WORD if phrases.within(*texts)), None)
    if (
        named is ValueType.DATE
        and (words.AGENT.within(*widget.texts) or control.kind == "search")
        and "date" not in str(texts).lower()
    ):
        return ValueType.TEXT  # "Created by", or a search box whose name holds "dt"
    # What the visitor reads counts for more than a control's name.
    is_labelled_year = words.YEAR.within(widget.label) and not words.DATE.within(widget.label)
    is_for_a_year = node.get("maxlength") == "4" or is_labelled_year or words.YEAR.equals(*texts)
    if named is ValueType.DATE and is_for_a_year:
        return ValueType.YEAR
    if named in (None, ValueType.DATE) and any(map(_YEAR_SHAPE.fullmatch, examples)):
        return ValueType.YEAR
    if control.kind in ("number", "range") or node.get("inputmode") in ("numeric", "decimal"):
        return ValueType.YEAR if words.YEAR.within(*texts) else ValueType.NUMBER
    if named is None and words.DATE.within(node.get("class")):
        return ValueType.DATE
    return named or ValueType.TEXT


def hints_of(widget: Widget) -> Hints:
    control = widget.first
    given = control.node.attributes.get
    return Hints(
        min=given("min"),
        max=given("max"),
        step=given("step"),
        pattern=given("pattern"),
        placeholder=given("placeholder"),
        datalist=control.suggestions,
        min_length=_length(control.node.get("minlength")),
        max_length=_length(control.node.get("maxlength")),
        required="required" in control.node or given("aria-required") == "true",
        op=op_in(widget.label) if widget.is_box else None,
    )


def _length(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _listed_type(widget: Widget) -> ValueType:
    if widget.choices and all(_DATE_SHAPE.fullmatch(option.value) for option in widget.choices):
        return ValueType.DATE
    if not widget.numbers:
        return ValueType.TEXT
    is_years = all(1000 <= number <= 2100 for number in widget.numbers)
    return (
        ValueType.YEAR if is_years and not words.NUMBER.within(*widget.texts) else ValueType.NUMBER
    )
