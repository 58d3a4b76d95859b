"""The names and values that a filled-in form sends: the standard's *entry list*."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hwcrawl.forms.controls import BOX_KINDS, BUTTON_KINDS, TICK_KINDS, Control
from hwcrawl.forms.errors import FormError

Values = Mapping[str, str | Sequence[str]]
"""By control name. A list fills boxes of one name in order; for choices it is the exact set."""

SECOND = " (2)"
"""After a name that two boxes or lists share, this sets the second of them alone."""

_DIRECTED_KINDS = frozenset({"text", "search", "tel", "url", "email", "textarea", "hidden"})


class Entry(NamedTuple):
    name: str
    value: str
    is_file: bool = False


def entry_list(
    controls: Sequence[Control], values: Values, button: Control | None, charset: str, strict: bool
) -> list[Entry]:
    """What `controls` send, in document order, once `values` are entered and `button` pressed."""
    named: dict[str, list[Control]] = defaultdict(list)
    for control in controls:
        if control.name and not control.disabled and control.kind not in BUTTON_KINDS:
            named[control.name].append(control)
    shown = {name: [c for c in group if c.kind != "hidden"] for name, group in named.items()}
    seconds = {name + SECOND: group[1:] for name, group in shown.items() if len(group) == 2}
    entered: dict[Control, Sequence[str]] = {}
    extra: list[Entry] = []
    for name, value in values.items():
        wanted = _as_list(name, value)
        group = named.get(name) or seconds.get(name, [])
        if strict and not group:
            raise FormError(f"the form has no enabled control named {name!r}; {_it_has(named)}")
        left = _enter(group, wanted, entered, strict)
        extra += [Entry(name, text) for text in left]
    entries: list[Entry] = []
    for control in controls:
        if control.kind in BUTTON_KINDS:
            entries += _button_entries(control, control is button)
        elif control.name and not control.disabled:
            entries += _entries(control, entered.get(control, initial_values(control)), charset)
    return entries + extra


def initial_values(control: Control) -> Sequence[str]:
    """The values that a control sends if it is left alone."""
    if control.kind == "select":
        return control.selected
    if control.kind in TICK_KINDS and not control.checked:
        return ()
    return ("" if control.kind == "file" else control.value,)


def _as_list(name: str, value: object) -> list[str]:
    wanted = list(value) if isinstance(value, list | tuple | set | frozenset) else [value]
    if not all(isinstance(text, str | int | float) and type(text) is not bool for text in wanted):
        raise FormError(f"the value for {name!r} must be text or a list of texts, not {value!r}")
    return [str(text) for text in wanted]


def _it_has(names: Sequence[str] | Mapping[str, object]) -> str:
    shown = ", ".join(map(repr, list(names)[:20])) or "none"
    return f"it has {shown}{', ...' if len(names) > 20 else ''}"


def _enter(
    group: list[Control], wanted: list[str], entered: dict[Control, Sequence[str]], strict: bool
) -> list[str]:
    """Put `wanted` into the controls of one name, and return what they have no place for."""
    # A hidden twin, such as the "0" that stands behind a checkbox, is not the user's to change.
    group = [control for control in group if control.kind != "hidden"] or group
    if not group:
        return wanted
    name = group[0].name
    if any(control.kind == "file" for control in group):
        raise FormError(f"{name!r} is a file input, and files are never sent")
    if len(group) > 1 and all(c.kind not in TICK_KINDS and not c.multiple for c in group):
        slots = [([control], [text]) for control, text in zip(group, wanted, strict=False)]
        left = wanted[len(group) :]
        if left and strict:
            raise FormError(f"{name!r} takes {len(group)} values, not {len(wanted)}")
    else:
        slots, left = [(group, wanted)], []
    for controls, texts in slots:
        left += _choose(controls, texts, entered, strict)
    return left


def _choose(
    group: list[Control], wanted: list[str], entered: dict[Control, Sequence[str]], strict: bool
) -> list[str]:
    """Make `group` send exactly `wanted`, and return the values that it does not offer."""
    name = group[0].name
    is_single = len(group) == 1 or all(control.kind == "radio" for control in group)
    if strict and len(wanted) > 1 and is_single and not group[0].multiple:
        raise FormError(f"{name!r} takes one value, not {len(wanted)}")
    if not strict and len(group) == len(wanted) == 1 and group[0].kind == "select":
        entered[group[0]] = wanted  # In its place, since order is all that tells namesakes apart.
        return []
    left = dict.fromkeys(wanted)
    offered: list[str] = []
    for control in sorted(group, key=lambda control: control.kind in BOX_KINDS):
        if control.kind == "select" or control.kind in TICK_KINDS:
            own = (
                [o.value for o in control.options] if control.kind == "select" else [control.value]
            )
            offered += own
            entered[control] = [value for value in dict.fromkeys(own) if value in left]
        else:
            entered[control] = list(left)[:1] or [""]
        for value in entered[control]:
            left.pop(value, None)
    if left and strict:
        raise FormError(f"{name!r} has no option {next(iter(left))!r}; {_it_has(offered)}")
    return list(left)


def _entries(control: Control, values: Sequence[str], charset: str) -> Iterator[Entry]:
    if control.kind == "hidden" and control.name.lower() == "_charset_":
        yield Entry(control.name, charset)
        return
    for value in values:
        yield Entry(control.name, value, control.kind == "file")
        if control.kind in _DIRECTED_KINDS and (dirname := control.node.get("dirname")):
            yield Entry(dirname, _direction(control, value))


def _button_entries(button: Control, is_pressed: bool) -> Iterator[Entry]:
    if button.kind == "image" and is_pressed:
        prefix = f"{button.name}." if button.name else ""
        yield from (Entry(f"{prefix}x", "0"), Entry(f"{prefix}y", "0"))
    if button.kind == "submit" and button.name and not button.disabled:
        # Chromium sends a submit input's direction first, and whether it is pressed or not.
        if button.node.name == "input" and (dirname := button.node.get("dirname")):
            yield Entry(dirname, _direction(button, button.value))
        if is_pressed:
            yield Entry(button.name, button.value)


def _direction(control: Control, value: str) -> str:
    for node in (control.node, *control.node.ancestors()):
        direction = node.get("dir").lower()
        if direction == "auto":
            classes = map(unicodedata.bidirectional, value if node is control.node else node.text())
            return (
                "ltr" if next((c for c in classes if c in ("L", "R", "AL")), "L") == "L" else "rtl"
            )
        if direction in ("ltr", "rtl"):
            return direction
    return "ltr"
