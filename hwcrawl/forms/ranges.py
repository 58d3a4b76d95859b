"""Find ranges: two ends that belong together, or one end alone.

An end is a box, a list, or a date split into parts. Two ends pair up when their names differ only
by words such as "min" and "max", or when they stand side by side and their labels, or a dash
between them, say so. "From" and "To" alone are not enough, since they may be two airports.
"""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from hwcrawl.forms import field_words as words
from hwcrawl.forms.controls import TICK_KINDS
from hwcrawl.forms.entries import Values
from hwcrawl.forms.model import Bound, Field, Role, ValueType
from hwcrawl.forms.value_types import hints_of, value_type
from hwcrawl.forms.widgets import Widget
from hwcrawl.languages import phrases, words_of

_LOW, _HIGH = 0, 1
_SIDES = (words.LOW, words.HIGH)
_GLUED = (
    re.compile(r"^(min|from|start|begin|low)(?=\w\w)|(?<=\w)(min|from|start|von|low)$"),
    re.compile(r"^(max|to|end|high)(?=\w\w)|(?<=\w)(max|to|end|bis|high)$"),
)
_LIMIT = phrases("bound_name")
_DASH = re.compile(r"\S{0,3} ?[-–—~〜～] ?[$€£¥]?|\.{2,3}|…")  # Perhaps with a unit.
_PARTS = {"year": words.YEAR, "month": words.MONTH, "day": words.DAY}
_UNORDERED = (ValueType.TEXT, ValueType.EMAIL, ValueType.CODE)


@dataclass(eq=False)
class _End:
    widgets: list[Widget]
    parts: dict[str, Widget] = field(default_factory=dict)

    @property
    def head(self) -> Widget:
        return self.widgets[0]

    def stem(self, side: int) -> str | None:
        """The name without its word for `side`; None if it has no such word."""
        name = words_of(self.head.key)
        stem = _SIDES[side].removed_from(name)
        if stem == name:
            stem = _GLUED[side].sub("", name, count=1)
        return None if stem == name else stem

    def says(self, side: int) -> bool:
        control = self.head.first
        prompt = self.head.any_option.label if self.head.any_option else ""
        texts = (self.head.label, control.before, control.node.get("placeholder"), prompt)
        return any(_SIDES[side].within(t) and not _SIDES[1 - side].within(t) for t in texts)

    def value_type(self, *context: str) -> ValueType:
        if self.parts:
            return ValueType.DATE if "day" in self.parts else ValueType.MONTH
        stems = (self.stem(_LOW) or "", self.stem(_HIGH) or "")
        kind = value_type(self.head, *stems, self.head.first.legend, *context)
        is_limit = self.head.is_box and _LIMIT.within(*self.head.texts)
        return ValueType.NUMBER if kind is ValueType.TEXT and is_limit else kind

    def bound(self) -> Bound:
        parts = {part: widget.first for part, widget in self.parts.items()}
        return Bound(self.head.name, () if parts else self.head.choices, hints_of(self.head), parts)

    def blank(self, side: int) -> Values:
        """Empty, or else the farthest value that the controls allow."""
        values: dict[str, str | Sequence[str]] = {}
        for widget in self.widgets:
            values.update(_farthest(widget, side))
        return values


def split_namesakes(widgets: Sequence[Widget]) -> Iterator[Widget]:
    """The widgets, with two boxes or lists of one name taken apart if they make a range."""
    for widget in widgets:
        halves = [Widget(widget.controls[:1]), Widget(widget.controls[1:], is_second=True)]
        is_pair = len(widget.controls) == 2 and widget.first.kind not in TICK_KINDS
        is_range = is_pair and any(field.low and field.high for field in find_ranges(halves))
        yield from halves if is_range else [widget]


def find_ranges(widgets: Sequence[Widget]) -> list[Field]:
    ends = list(_ends([w for w in widgets if w.is_box or w.is_single_choice]))
    named = list(_named_pairs(ends))
    adjacent = [pair for pair in pairwise(ends) if _look_paired(*pair)]
    taken: set[_End] = set()
    ranges = []
    for low, high in named + adjacent:
        if low is not high and not {low, high} & taken and _can_pair(low, high):
            taken |= {low, high}
            ranges.append(_range(low, high))
    for end in ends:
        if end not in taken and (side := _lone_side(end)) is not None:
            ranges.append(_range(end, None) if side == _LOW else _range(None, end))
    return ranges


def _named_pairs(ends: list[_End]) -> Iterator[tuple[_End, _End]]:
    """Ends with one stem, in order: `txtStart` goes with `txtEnd`, and `txtMin` with `txtMax`."""
    highs: defaultdict[str | None, deque[_End]] = defaultdict(deque)
    for end in ends:
        highs[end.stem(_HIGH)].append(end)
    for end in ends:
        if (stem := end.stem(_LOW)) is not None and highs[stem]:
            yield end, highs[stem].popleft()


def _ends(widgets: list[Widget]) -> Iterator[_End]:
    parts = [_date_part(widget) for widget in widgets]
    place = 0
    while place < len(widgets):
        if not any(parts[place : place + 2]) and (
            shaped := _parts_by_size(widgets[place : place + 3])
        ):
            parts[place : place + 3] = shaped
        three, two = set(parts[place : place + 3]), set(parts[place : place + 2])
        size = 3 if three == _PARTS.keys() else 2 if two == {"year", "month"} else 1
        run = widgets[place : place + size]
        yield _End(
            run, dict(zip(parts[place : place + size], run, strict=True)) if size > 1 else {}
        )
        place += size


def _parts_by_size(run: list[Widget]) -> list[str]:
    """Boxes for two, two and four characters are a date, though no word says so."""
    nodes = [widget.first.node for widget in run if widget.is_box]
    if [node.get("maxlength") or node.get("size") for node in nodes] != ["2", "2", "4"]:
        return []
    differing = (ours for ours, next_ in zip(run[0].key, run[1].key, strict=False) if ours != next_)
    is_month_first = next(differing, "").lower() == "m"
    return ["month", "day", "year"] if is_month_first else ["day", "month", "year"]


def _date_part(widget: Widget) -> str:
    if not widget.is_box:
        if value_type(widget) is ValueType.YEAR:
            return "year"
        if sorted(widget.numbers) == list(range(1, 32)):
            return "day"
        values = {option.value.lstrip("0") for option in widget.choices}
        if len(widget.choices) == 12 and ({"1", "11"} <= values or "Jan" in str(widget.choices)):
            return "month"
    texts = (widget.key, widget.first.node.get("placeholder"))
    return next((part for part, phrases in _PARTS.items() if phrases.within(*texts)), "")


def _look_paired(low: _End, high: _End) -> bool:
    between = high.head.first.before
    is_joined = bool(_DASH.fullmatch(between)) or words.JOINER.equals(between)
    is_ordered = low.value_type() not in _UNORDERED
    if is_joined or high.head.is_second:
        # A dash also joins the pieces of a telephone or case number.
        return is_ordered or low.says(_LOW) or words.HIGH.equals(between)
    if low.parts and high.parts and not low.says(_HIGH):
        return True
    return (
        high.says(_HIGH) and not low.says(_HIGH) and (low.says(_LOW) or low.stem(_LOW) is not None)
    )


def _can_pair(low: _End, high: _End) -> bool:
    if low.head.is_box != high.head.is_box or len(low.parts) != len(high.parts):
        return False
    kinds = {low.value_type(), high.value_type(low.head.label)}
    if not kinds.intersection(_UNORDERED):
        return len(kinds) == 1 or low.head.is_box
    texts = (*low.head.texts, *high.head.texts)
    is_bare = low.stem(_LOW) in ("", None) and words.LOW.equals(low.head.label)

    return low.head.is_box and not is_bare and not words.PLACE.within(*texts)


def _lone_side(end: _End) -> int | None:
    kind = end.value_type()
    for side in (_LOW, _HIGH):
        stem = end.stem(side)
        is_named = stem is not None and (
            _SIDES[side].within(end.head.key)
            or words.NUMBER.equals(stem)
            or words.DATE.equals(stem)
        )
        if (is_named or end.says(side)) and kind not in _UNORDERED:
            return side
    return None


def _farthest(widget: Widget, side: int) -> Values:
    if widget.first.kind == "range":
        limits = (widget.first.node.get("min") or "0", widget.first.node.get("max") or "100")
        return {widget.name: limits[side]}
    if widget.blank is not None:
        return widget.blank
    options = list(widget.options)
    if widget.numbers and widget.numbers[0] > widget.numbers[-1]:
        options.reverse()
    return {widget.name: options[-side].value}


def _range(low: _End | None, high: _End | None) -> Field:
    ends = {side: end for side, end in enumerate((low, high)) if end}
    first = next(iter(ends.values()))
    label = first.head.label
    if low and high and (words.LOW.equals(label) or label == first.head.name):
        control = first.head.first
        others = (control.before, control.legend, first.stem(_LOW))
        label = next((text for text in others if text and not words.LOW.equals(text)), label)
    widgets = [widget for end in ends.values() for widget in end.widgets]
    return Field(
        name=first.head.name,
        label=label,
        role=Role.RANGE,
        default={name: value for widget in widgets for name, value in widget.default.items()},
        blank={name: v for side, end in ends.items() for name, v in end.blank(side).items()},
        options=first.bound().options,
        low=low.bound() if low else None,
        high=high.bound() if high else None,
        value_type=first.value_type(label),
        hints=hints_of(first.head),
    )
