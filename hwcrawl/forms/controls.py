"""A form's controls, in the state that a browser shows them in."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hwcrawl.forms.dom import Node
from hwcrawl.forms.sanitise import SPACE, TEXT_KINDS, sanitise
from hwcrawl.scripts import script_values

TICK_KINDS = frozenset({"checkbox", "radio"})
SUBMIT_KINDS = frozenset({"submit", "image", "script"})
BUTTON_KINDS = SUBMIT_KINDS | {"button", "reset"}
BOX_KINDS = TEXT_KINDS | {"textarea"}
_INPUT_KINDS = TEXT_KINDS | TICK_KINDS | {"hidden", "file", "submit", "image", "button", "reset"}
_SPACES = re.compile(f"[{SPACE}]+")


class Option(NamedTuple):
    """One choice: what is sent, and what is shown."""

    value: str
    label: str


@dataclass(eq=False, slots=True)
class Control:
    """An input, select, textarea or button, or a link that submits the form by script."""

    node: Node = field(repr=False)
    kind: str
    """An input's type, "select", "textarea", or "script" for what submits through `sends`."""
    name: str
    value: str = ""
    checked: bool = False
    disabled: bool = False
    options: tuple[Option, ...] = ()
    """A select's options that can be chosen."""
    selected: tuple[str, ...] = ()
    sends: Mapping[str, str] = field(default_factory=dict)
    """The values that a script sets as it submits the form."""
    suggestions: tuple[str, ...] = ()
    """The values of the control's datalist."""

    label: str = ""
    before: str = ""
    """The nearest text since the previous control that is not another control's label."""
    after: str = ""
    """The text that follows on the same line."""
    legend: str = ""

    @property
    def is_input(self) -> bool:
        """Whether a person fills it in."""
        return self.kind != "hidden" and self.kind not in BUTTON_KINDS

    @property
    def multiple(self) -> bool:
        return self.kind == "checkbox" or (self.kind == "select" and "multiple" in self.node)


def read_control(node: Node, disabled: bool) -> Control | None:
    """The control that `node` is, if any. `disabled` says that a fieldset turns it off."""
    kind = _kind(node)
    sends = node_sends(node) if kind in ("a", "button") else {}
    if kind == "a" and not sends:
        return None
    control = Control(node, "script" if sends else kind, node.get("name"), node.get("value"))
    control.sends = sends
    control.disabled = disabled or "disabled" in node
    if kind == "select":
        control.options, control.selected = _read_options(node)
    elif kind == "textarea":
        control.value = node.raw_text()
    elif kind in TICK_KINDS:
        control.value, control.checked = node.attributes.get("value", "on"), "checked" in node
    elif kind in TEXT_KINDS:
        control.value = sanitise(kind, node)
    elif kind == "submit" and node.name == "input":
        control.value = node.attributes.get("value", "Submit")
    return control


def node_sends(node: Node) -> dict[str, str]:
    """What the node's script adds to its form as it sends it; empty if it does not."""
    return script_values(node.describe("href", "onclick", "onchange"), node.get("id"))


def option_value(node: Node) -> str:
    if "value" in node:
        return node.get("value")
    return _SPACES.sub(" ", node.raw_text()).strip(" ")


def _kind(node: Node) -> str:
    kind = node.get("type").lower()
    if node.name == "input":
        return kind if kind in _INPUT_KINDS else "text"
    if node.name == "button":
        return kind if kind in ("button", "reset") else "submit"
    return node.name


def _is_enabled(option: Node) -> bool:
    group = option.parent
    return "disabled" not in option and not (
        group is not None and group.name == "optgroup" and "disabled" in group
    )


def _read_options(select: Node) -> tuple[tuple[Option, ...], tuple[str, ...]]:
    nodes = list(select.find("option"))
    enabled = [node for node in nodes if _is_enabled(node)]
    selected = [node for node in nodes if "selected" in node]
    if "multiple" not in select:
        is_list_box = re.match(r"\s*\+?0*([2-9]|[1-9]\d)", select.get("size"))
        selected = selected[-1:] or ([] if is_list_box else enabled[:1])
    return (
        tuple(Option(option_value(node), node.text() or node.get("label")) for node in enabled),
        tuple(option_value(node) for node in selected if _is_enabled(node)),
    )
