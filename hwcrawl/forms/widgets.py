"""Controls as a person sees them: radio buttons or checkboxes of one name are a single widget."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from hwcrawl.forms import field_words as words
from hwcrawl.forms.controls import BOX_KINDS, TICK_KINDS, Control, Option
from hwcrawl.forms.entries import SECOND, Values, initial_values
from hwcrawl.languages import words_of
from hwcrawl.safety import Setting

_NUMBER = re.compile(r"\D{0,10}?(-?\d{1,3}(?:[ ,.]\d{3}){1,4}|-?\d{1,15})(?:[.,]\d{1,2})?\D{0,25}")


@dataclass(eq=False)
class Widget:
    controls: list[Control]
    is_second: bool = False
    """Whether it is the second of two that share a name."""

    @property
    def first(self) -> Control:
        return self.controls[0]

    @property
    def name(self) -> str:
        return self.first.name + (SECOND if self.is_second else "")

    @property
    def is_box(self) -> bool:
        return self.first.kind in BOX_KINDS

    @property
    def is_flag(self) -> bool:
        return self.first.kind == "checkbox" and len(self.controls) == 1

    @property
    def is_single_choice(self) -> bool:
        return bool(self.options) and not self.first.multiple

    @cached_property
    def label(self) -> str:
        if self.first.kind in TICK_KINDS and not self.is_flag:
            return self.first.before or self.first.legend or self.name
        return self.first.label

    @cached_property
    def key(self) -> str:
        """The name, less the containers that ASP.NET and JSF put before it."""
        return re.split(r"[$:](?=.)", self.first.name)[-1]

    @property
    def texts(self) -> tuple[str, str]:
        return self.label, self.key

    @cached_property
    def options(self) -> tuple[Option, ...]:
        if self.first.kind in TICK_KINDS:
            return tuple(Option(control.value, control.label) for control in self.controls)
        return self.first.options

    @property
    def setting(self) -> Setting:
        if self.is_box:
            return Setting("box", self.label, self.key)
        if self.is_flag:
            return Setting("flag", self.label, self.key, is_ticked=self.first.checked)
        labels = tuple(option.label for option in self.options)
        values = (*(option.value for option in self.options), *([] if self.initial else [""]))
        is_multiple, is_required = self.first.multiple, "required" in self.first.node
        return Setting("choice", self.label, self.key, labels, values, is_multiple, is_required)

    @cached_property
    def initial(self) -> list[str]:
        shown = self.controls if self.first.kind in TICK_KINDS else [self.first]
        return [value for control in shown for value in initial_values(control)]

    @property
    def default(self) -> Values:
        is_one = len(self.initial) == 1 and not self.first.multiple
        return {self.name: self.initial[0] if is_one else self.initial}

    @cached_property
    def any_option(self) -> Option | None:
        """The option that means "no restriction". "All Saints", in mid-list, is not one."""
        if self.is_flag or not self.options:
            return None
        first, last = self.options[0], self.options[-1]
        is_short = len(self.options) <= 4
        rules = (
            (o for o in self.options if not o.value.strip() and words.ANY.starts(o.label)),
            (o for o in (self.options if is_short else self.options[:2]) if _says_any(o)),
            (o for o in [last] if _says_any(o)),
            (o for o in self.options if not o.value.strip() and not self._means_null(o)),
            (o for o in [first] if _heads_list(o) or self._is_prompt(o)),
        )
        return next((option for rule in rules for option in rule), None)

    @cached_property
    def choices(self) -> tuple[Option, ...]:
        """The options that restrict, each once."""
        skipped = self.any_option.value if self.any_option else None
        kept = (o for o in self.options if o.value != skipped and not _is_rule(o))
        return tuple({option.value: option for option in kept}.values())

    @cached_property
    def numbers(self) -> list[int]:
        """The number in each choice; empty unless nearly every choice has one."""
        matches = [_NUMBER.fullmatch(option.label or option.value) for option in self.choices]
        found = [int(re.sub("[ ,.]", "", match[1])) for match in matches if match]
        return found if len(found) >= max(2, 0.75 * len(matches)) else []

    @property
    def blank(self) -> Values | None:
        if self.is_box:
            return {self.name: [""] * len(self.controls) if len(self.controls) > 1 else ""}
        if self.any_option:
            return {self.name: self.any_option.value}
        return {self.name: []} if self.first.multiple or not self.initial else None

    def _means_null(self, option: Option) -> bool:
        return words.UNSET.equals(option.label) and option.value not in self.initial

    def _is_prompt(self, option: Option) -> bool:
        label = option.label
        if self.first.multiple and option.value not in ("0", "-1"):
            return False  # Such a list can be left empty, so even "---" is a value.
        values = {other.value.lower() for other in self.options}
        return (
            words.PROMPT.within(label)
            or not re.search(r"[\w<>=★]", label)
            or (label[0] in "-–—<[(" and label[-1] in "-–—>])")
            or (option.value == "-1" and not re.search(r"\d", label))
            or (option.value in ("0", label) and words_of(label) in map(words_of, self.texts))
            or (option.value == "unknown" and values == {"unknown", "true", "false"})
        )


def _says_any(option: Option) -> bool:
    return (
        words.ANY.equals(option.label)
        or option.value in ("*", "%")
        or (words.ANY.equals(option.value) and words.ANY.within(option.label))
    )


def _heads_list(option: Option) -> bool:
    """Whether a first option such as "All years" or "Make (any)" stands for the rest."""
    if option.value in ("0", "-1"):
        return words.ANY.within(option.label)
    is_key = option.value.isdecimal() and option.value != "1"
    return words.ANY.starts(option.label) and not is_key


def _is_rule(option: Option) -> bool:
    """A line drawn between options."""
    return bool(re.fullmatch(r"[-–—─_=]{4,}", option.label))


def _is_trap(control: Control) -> bool:
    """A box that no person sees: it holds a script's state, or catches robots that fill it in."""
    style = control.node.get("style").replace(" ", "").lower()
    is_unseen = "hidden" in control.node or "display:none" in style
    return control.kind in BOX_KINDS and is_unseen


def _picks_rows(group: list[Control]) -> bool:
    """Whether these are the checkboxes that mark rows of a result table."""
    if group[0].kind != "checkbox" or not words.ROW_MARK.within(group[0].name):
        return False
    rows = {control.node.closest("tr") for control in group}
    return len(rows) == len(group) > 1 and all(
        row and len(list(row.find("td"))) > 2 for row in rows
    )


def widgets_of(controls: Iterable[Control]) -> list[Widget]:
    """The widgets that can be filled in. Of boxes or lists that share a name, the first is used."""
    groups: dict[str, list[Control]] = {}
    for control in controls:
        if control.name and control.is_input and not control.disabled:
            groups.setdefault(control.name, []).append(control)
    return [Widget(group) for group in groups.values() if _is_widget(group)]


def _is_widget(group: list[Control]) -> bool:
    first = group[0]
    is_uniform = len({"box" if c.kind in BOX_KINDS else c.kind for c in group}) == 1
    can_be_set = first.kind in BOX_KINDS or first.kind in TICK_KINDS or bool(first.options)
    return is_uniform and can_be_set and not _is_trap(first) and not _picks_rows(group)


def closeness(one: Control, other: Control) -> int:
    """How many ancestors two controls share."""
    return len(set(one.node.ancestors()).intersection(other.node.ancestors()))
