"""Split a form into the things that can be done with it: a submit button with its controls.

One `<form>` may hold a search and a login, as every ASP.NET page does, and a search may have
buttons that only add a row or clear it. A button's *part* is the smallest element around it that
holds something to fill in. Controls in another button's part belong to that button, and are sent
as they stand.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from hwcrawl.forms import form_words as words
from hwcrawl.forms.controls import Control
from hwcrawl.forms.dom import Node
from hwcrawl.forms.fields import read_fields
from hwcrawl.forms.form import Form
from hwcrawl.forms.form_words import Kind
from hwcrawl.forms.model import Field
from hwcrawl.languages import Phrases, phrases
from hwcrawl.safety.controls import acts_on_a_search

_MOST_TRIED = 8
_PAGE_STATE = re.compile(r"__VIEWSTATE|faces\.ViewState")
_RUN = phrases("run_sql")
_SELECT = re.compile(r"\s*select\s[^;]*;?\s*$", re.IGNORECASE)
_CHROME = phrases("boilerplate_name")
_MAIN = phrases("main_name")


class Purpose(Enum):
    """What a button that changes nothing is for; the best for searching come first."""

    SEARCH = auto()
    APPLY = auto()
    UNKNOWN = auto()
    ADD_ROW = auto()
    ASIDE = auto()


@dataclass(eq=False)
class Candidate:
    form: Form
    button: Control | None
    purpose: Purpose | Kind
    controls: list[Control]

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        return read_fields(self.controls)

    @cached_property
    def filters(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.role.filters)

    @cached_property
    def inputs(self) -> list[Control]:
        return [control for control in self.controls if control.is_input]

    @cached_property
    def action(self) -> str:
        return self.form.action_of(self.button)

    @property
    def method(self) -> str:
        return self.form.method_of(self.button)

    @cached_property
    def prominence(self) -> int:
        """1 in the page's main content, -1 in its header, menus or footer, and otherwise 0."""
        start = self.inputs[0].node if self.inputs else self.form.node
        inner = set() if is_page_wide(self.form) else {self.form.node}
        is_main = False
        for node in start.ancestors():
            if node.name in ("body", "html") or node in inner:
                continue
            if node.name == "main" or node.get("role") == "main":
                return 1
            landmark = f"{node.name} {node.describe('role', 'id')}"
            if _CHROME.within(landmark) or _CHROME.equals(*node.get("class").split()):
                return -1
            is_main = is_main or _MAIN.within(landmark) or _MAIN.equals(*node.get("class").split())
        return int(is_main)


def is_page_wide(form: Form) -> bool:
    """Whether a framework wraps the form around whatever the page holds."""
    return any(_PAGE_STATE.search(name) for name in form.hidden)


def candidates_of(form: Form) -> list[Candidate]:
    """The form's likeliest searches, best first; failing those, what else it does. Never empty."""
    distinct = {_identity(button): button for button in reversed(form.buttons)}
    purposes = {button: purpose_of(button) for button in form.buttons}
    buttons = [button for button in form.buttons if distinct[_identity(button)] is button]
    wanted = (Purpose.SEARCH, Purpose.APPLY, Purpose.UNKNOWN)
    plain = next((button.label for button in buttons if words.SEARCH.equals(button.label)), "")
    buttons.sort(key=lambda button: acts_on_a_search(button.label, plain))
    tried = [button for purpose in wanted for button in buttons if purposes[button] is purpose]
    # Scripted links are mostly menus and pagers, so one counts only if it says what it does.
    tried = [b for b in tried if b.kind != "script" or purposes[b] is not Purpose.UNKNOWN]
    tried = tried[:_MOST_TRIED] or [b for b in buttons if isinstance(purposes[b], Kind)][:1]
    parts = _parts(form) if len(purposes) > 1 else {}
    return [
        Candidate(form, button, purposes[button], _own_controls(form, button, purposes, parts))
        for button in tried
    ] or [Candidate(form, None, _unpressed_purpose(form), form.controls)]


def purpose_of(button: Control) -> Purpose | Kind:
    label, name = button.label, re.split("[$:]", button.name)[-1]
    name = name.removeprefix("commit")  # Rails names every button so.
    if not label and not name:
        name = button.node.describe("id", "class").removeprefix("edit-")  # As Drupal starts ids.
    if label == "+" or _edits_rows(words.ADD_ROW, label, name):
        return Purpose.ADD_ROW
    if label in ("-", "–", "−", "×") or _edits_rows(words.REMOVE_ROW, label, name):
        return Purpose.ASIDE
    # "Search orders" searches, but "Search and replace" and "Save search" do more.
    only_searches = words.SEARCH.starts(label) and not (words.AND.within(label) or "&" in label)
    value = button.value if button.node.name == "button" else ""
    names = [text for text in (name, value) if not words.SEARCH.starts(text)]
    if _runs_a_stored_query(button):
        return Purpose.APPLY
    for kind, wording in words.COMMANDS.items():
        if wording.equals(*names) if only_searches else wording.within(label, *names):
            return kind
    if words.ENQUIRY.within(label):
        return Purpose.UNKNOWN
    if not only_searches and (words.ASIDE.within(label, name) or re.fullmatch(r"\d+|[<«]+", label)):
        return Purpose.ASIDE
    if words.SEARCH.within(label):
        return Purpose.SEARCH
    if words.APPLY.within(label):
        return Purpose.APPLY
    says_search = words.SEARCH.within(
        name, value, button.node.describe("id", "title", "src", "class")
    )
    return Purpose.SEARCH if says_search and not words.SEND.within(label) else Purpose.UNKNOWN


def _runs_a_stored_query(button: Control) -> bool:
    """Whether the button runs a SELECT that its form prints and only takes parameters for."""
    form = button.node.closest("form") if _RUN.equals(button.label) else None
    if form is None or form.get("method").upper() == "POST" or any(form.find("textarea")):
        return False
    return any(_SELECT.match(statement.raw_text()) for statement in form.find("pre"))


def _edits_rows(verbs: Phrases, *texts: str) -> bool:
    return any(verbs.within(text) and words.ROW.within(text) for text in texts)


def _identity(button: Control) -> tuple[str, ...]:
    return button.name, button.value, button.label, button.node.get("formaction"), str(button.sends)


def _unpressed_purpose(form: Form) -> Purpose | Kind:
    """With no submit button, a script sends the form, and a plain button may say what for."""
    idle = [c for c in form.controls if c.kind == "button" or (c.kind == "submit" and c.disabled)]
    purposes = [purpose_of(control) for control in idle]
    if Purpose.SEARCH in purposes:
        return Purpose.SEARCH
    otherwise = Purpose.ASIDE if any(b.kind != "script" for b in form.buttons) else Purpose.UNKNOWN
    return next((purpose for purpose in purposes if isinstance(purpose, Kind)), otherwise)


def _parts(form: Form) -> dict[Control, set[Control]]:
    """For each button, the controls and buttons in its part."""
    inside: dict[Node, set[Control]] = {}
    filled: set[Node] = set()
    for control in form.controls:
        if control.kind != "hidden":
            ancestors = list(control.node.ancestors())
            for node in ancestors:
                inside.setdefault(node, set()).add(control)
            if control.is_input:
                filled.update(ancestors)
    return {
        button: next((inside[node] for node in button.node.ancestors() if node in filled), set())
        for button in form.buttons
    }


def _own_controls(
    form: Form,
    button: Control,
    purposes: dict[Control, Purpose | Kind],
    parts: dict[Control, set[Control]],
) -> list[Control]:
    if not parts:
        return form.controls
    page_wide = is_page_wide(form)
    # The server can tell one job of a form from another only by the button that it is sent.
    is_told_apart = bool(button.name or button.sends) and purposes[button] is Purpose.SEARCH
    others: dict[int, set[Control]] = {}
    for other, purpose in purposes.items():
        part = parts[other]
        if purpose is Purpose.ADD_ROW:
            is_foreign = len(part) <= 3 and [c.kind for c in part if c.is_input] == ["select"]
        elif isinstance(purpose, Kind):
            is_foreign = is_told_apart
        else:
            is_foreign = is_told_apart and page_wide and purpose is Purpose.SEARCH
        if is_foreign and button not in part:
            others[id(part)] = part
    foreign = set().union(*others.values())
    if is_told_apart and page_wide:
        foreign.update(_before_changing_buttons(form, button, purposes, parts[button]))
    return [control for control in form.controls if control not in foreign]


def _before_changing_buttons(
    form: Form, button: Control, purposes: dict[Control, Purpose | Kind], part: set[Control]
) -> Iterator[Control]:
    """Where no element sets a login apart, it lies between its button and the one before."""
    run: list[Control] = []
    for control in filter(part.__contains__, form.controls):
        if control in purposes:
            if purposes[control] in (Kind.LOGIN, Kind.SUBSCRIBE):
                yield from run
            run = []
        else:
            run.append(control)
