"""A search in a rendered page, and the actions that fill it in."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from hwcrawl.forms import Control, FormError, Search
from hwcrawl.forms.controls import TICK_KINDS
from hwcrawl.forms.entries import Values, initial_values
from hwcrawl.sources.browser.markup import MENU, SIDE_FORM
from hwcrawl.sources.browser.tab import Action

Entries = dict[str, list[str]]
"""What each of a form's controls holds."""


@dataclass(frozen=True)
class RenderedForm:
    url: str
    search: Search
    opener: str | None = None
    """The button that must be pressed to bring the form into sight."""

    @cached_property
    def controls(self) -> dict[str, Control]:
        """Those that a search may set, in page order. Of boxes to tick, the first of each name."""
        names = {name for field in self.search.fields for name in field.names}
        found: dict[str, Control] = {}
        for control in self.search.form.controls:
            if control.name in names and control.is_input:
                found.setdefault(control.name, control)
        return found

    @cached_property
    def defaults(self) -> Entries:
        shown = [control for control in self.search.form.controls if control.is_input]
        return {
            name: [
                text
                for control in shown
                if control.name == name
                for text in initial_values(control)
            ]
            for name in self.controls
        }

    @property
    def boxes(self) -> list[str]:
        """The names of the controls for free text."""
        kinds = ("text", "search", "textarea")
        return [name for name, control in self.controls.items() if control.kind in kinds]

    def options(self, name: str) -> list[str]:
        """The values of a list, or of a group of boxes to tick."""
        group = [c for c in self.search.form.controls if c.name == name and c.is_input]
        if group[0].kind == "select":
            return list(dict.fromkeys(option.value for option in group[0].options))
        return [control.value for control in group if control.kind in TICK_KINDS]

    def is_like(self, plain: Search) -> bool:
        """Whether this is how a browser shows a form that the site sent."""
        names = {control.name for control in plain.form.controls} - {""}
        own = {control.name for control in self.search.form.controls}
        return 2 * len(names & own) > len(names)

    def entries(self, values: Values, omitted: Collection[str] = ()) -> Entries:
        """The defaults with `values` entered. Raises `FormError` for what no visitor can set."""
        hidden = self.search.form.hidden
        changed = {name for name, value in values.items() if value != hidden.get(name, "")}
        if unknown := (changed | set(omitted)) - self.controls.keys():
            raise FormError(f"the page has no control for {min(unknown)!r}")
        return self.own_entries(values, omitted)

    def own_entries(self, values: Values, omitted: Collection[str] = ()) -> Entries:
        """The same, passing over what is no control of the page."""
        entries = dict(self.defaults)
        for name in entries.keys() & {*values, *omitted}:
            value = [] if name in omitted else values[name]
            texts = [value] if isinstance(value, str) else list(value)
            control = self.controls[name]
            holds_a_set = control.multiple or control.kind in TICK_KINDS
            entries[name] = texts if holds_a_set else texts[:1] or [""]
        return entries

    def can_change(self, present: Entries, wanted: Entries) -> bool:
        """Only loading the page again takes back a choice among radio buttons or from a menu."""
        emptied = (self.controls[n] for n in wanted if any(present[n]) and not any(wanted[n]))
        return not any(control.kind == "radio" or MENU in control.node for control in emptied)

    def actions(self, present: Entries, wanted: Entries) -> list[Action]:
        """What a visitor does to change the controls, short of sending the form."""
        changed = [name for name in wanted if wanted[name] != present[name]]
        # A facet drops the values that other filters leave without matches, so it goes first.
        changed.sort(key=lambda n: (wanted[n] != self.defaults[n], self._is_not_ticked(n)))
        actions: list[Action] = []
        for name in changed:
            node = self.controls[name].node
            if MENU in node and self.controls[name].kind == "select":
                actions += [("open", name), ("pick", wanted[name][0])]
            else:
                is_followed = bool(self.search.button) or name != changed[-1]
                actions.append(("fill", name, wanted[name], is_followed and SIDE_FORM not in node))
            if SIDE_FORM in node:
                actions.append(("enter", name))
        return actions

    def _is_not_ticked(self, name: str) -> bool:
        return self.controls[name].kind not in TICK_KINDS
