"""Rewrites a rendered page so that the reader of forms sees the search that a visitor sees.

Nameless controls take the names that driver.js gave them, a drawn menu becomes a `<select>`, and
controls with no form are gathered into one. The reader then judges the result as it judges any
form, by its real method and action, so a login or an order form is left alone here too.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from lxml import html
from lxml.html import HtmlElement
from lxml.html.builder import E
from scrapy.http import HtmlResponse

from hwcrawl.forms import Option, find_searches, read_forms
from hwcrawl.forms.candidates import Purpose, purpose_of
from hwcrawl.languages import phrases
from hwcrawl.results.paging import says_next
from hwcrawl.safety import may_click
from hwcrawl.sources.browser.snapshot import Snapshot, text_of

NAME, MENU, UNSEEN = "data-hwcrawl", "data-hwcrawl-menu", "data-hwcrawl-unseen"
"""Set by driver.js: a control's name, that it is a drawn menu, and that it is out of sight."""
SIDE_FORM = "data-hwcrawl-side-form"
"""On a box that has a small form of its own, which must be sent for its value to count."""

_GATHERED = "hwcrawl-gathered"
_IS_BUTTON = "self::button or self::input[@type='submit' or @type='button' or @type='image']"
_BUTTONS = f".//*[{_IS_BUTTON}]"
_INPUTS = f".//select | .//textarea | .//input[not({_IS_BUTTON} or @type='hidden')]"
_FILTER_TYPES = ("checkbox", "radio", "number", "range", "date", "month")
_IN_ROW = "ancestor::tbody[preceding-sibling::thead or count(tr[.//input or .//select]) > 12]"
_IN_HEADER_CELL = f"ancestor::th[{_INPUTS}]"
_IN_BOILERPLATE = "ancestor::*[self::header or self::footer or self::nav][not(ancestor::main)]"
_MENU_PARTS = (
    "//*[@role='listbox' or contains(@class, 'dropdown-menu')] | //input[@aria-hidden='true']"
)
_CLUES = ("type", "name", "id", "class", "placeholder", "aria-label", "role", "title")


def with_forms(snapshot: Snapshot, options: Mapping[str, Sequence[Option]]) -> HtmlElement:
    """A copy of the page. `options` were found by opening menus and by choosing from lists."""
    root = snapshot.tree()
    for control in root.xpath(f"//*[@{NAME}]"):
        _write_as_control(control, options.get(control.get(NAME), ()))
    for part in root.xpath(_MENU_PARTS):
        if not part.xpath(_INPUTS):
            part.drop_tree()
    for form in root.xpath("//form[starts-with(@action, 'javascript:')]"):
        del form.attrib["action"]
    for button in root.xpath(f"//form//button[@{UNSEEN}]"):
        if _purpose(button) is Purpose.ASIDE:  # Such as the "Close" for small screens.
            button.drop_tree()
    _gather_controls(root)
    for button in root.xpath("//*[@type='button'][@form or ancestor::form]"):
        if _searches(button):
            button.set("type", "submit")
    return root


def search_opener(root: HtmlElement) -> HtmlElement | None:
    """A button in sight that says only "search", and so may open a search that is not."""
    submits_nothing = f"not(ancestor::form or @form != '{_GATHERED}')"
    in_sight = f"@{NAME} and not(@{UNSEEN})"
    buttons: list[HtmlElement] = root.xpath(f"//button[{in_sight} and {submits_nothing}]")
    for button in buttons:
        label = text_of(button) or button.get("aria-label") or button.get("title") or ""
        bare = E.button(phrases("reveal").removed_from(label), {"class": button.get("class", "")})
        if _purpose(bare) is Purpose.SEARCH and may_click(button):
            return button
    return None


def drawn_menus(root: HtmlElement) -> list[HtmlElement]:
    """The widgets that may open a list of choices. Select2 and its kin keep a real list."""
    stands_apart = (
        f"not(@{UNSEEN} or ../select or ../../../select or {_IN_ROW} or {_IN_BOILERPLATE})"
    )
    menus = root.xpath(f"//*[@{MENU}][{stands_apart}]")
    return [m for m in menus if may_click(m) and not (m.tag == "input" and _says_search(m))]


def _write_as_control(control: HtmlElement, options: Sequence[Option]) -> None:
    if MENU in control.attrib and options:
        _write_as_select(control, options)
    elif control.xpath(".//input"):  # A dialog may pose as a button.
        return
    elif control.tag == "select":
        control.extend(E.option(option.label, value=option.value) for option in options)
    elif control.tag not in ("input", "textarea", "button"):  # A link that only runs a script.
        control.tag = "button"
        control.set("type", "button")
    control.set("name", control.get(NAME))
    if control.xpath(f"self::select or {_IS_BUTTON}"):
        control.attrib.pop("disabled", None)  # As it often is until something is filled in.


def _write_as_select(menu: HtmlElement, options: Sequence[Option]) -> None:
    shown = text_of(menu) or menu.get("value") or menu.get("placeholder", "")
    menu.tag, menu.text, menu[:] = "select", None, []
    menu.attrib.pop("type", None)
    chosen = next((option for option in options if option.label == shown), Option("", shown))
    for option in dict.fromkeys([*options] if chosen.value else [chosen, *options]):
        menu.append(element := E.option(option.label, value=option.value))
        if option == chosen:
            element.set("selected", "")


def _gather_controls(root: HtmlElement) -> None:
    """Give the controls that have no form to the page's search, or make a search of them.

    Controls that stand with some other button, such as "Subscribe", belong to that button.
    """
    forms = [form for form in root.iter("form") if form.xpath(_INPUTS)]
    for side_form in filter(_is_side_form, forms if len(forms) > 1 else ()):
        side_form.tag = "div"
        for box in side_form.xpath(".//input[not(@type='checkbox' or @type='radio')]"):
            box.set(SIDE_FORM, "")
        for own_button in side_form.xpath(_BUTTONS):
            own_button.drop_tree()
    inputs, buttons = (
        [e for e in root.xpath(path) if not e.xpath(f"@form | ancestor::form | {_IN_ROW}")]
        for path in (_INPUTS, _BUTTONS)
    )
    for box in inputs:
        if box.get("type") == "text" and box.xpath(_IN_HEADER_CELL) and _says_search(box):
            box.set("type", "search")  # Its place is better evidence than any word.
    # What shares a header cell with a filter is that filter's tool, such as "filter by case".
    senders = (b for b in buttons if not b.xpath(_IN_HEADER_CELL))
    button = next((b for b in senders if _searches(b) and _stands_with_input(b)), None)
    # Boxes to tick do not make a search: themes use them to open menus and search panels.
    boxes = [box for box in inputs if box.get("type") not in ("checkbox", "radio")]
    anchor = button if button is not None else next(filter(_says_search, boxes), None)
    if anchor is None or not boxes:
        inputs = _filters_among(inputs)
        anchor = next(iter(inputs), None)
        if anchor is None:
            return
        form = next(filter(_is_scripted_search, root.iter("form")), None)
    else:
        form = None
    if form is None:
        anchor.addprevious(form := E.form(id=_GATHERED, role="search"))
    form.set("id", form.get("id") or _GATHERED)
    foreign = _foreign_controls(buttons, anchor)
    for control in (*inputs, anchor):
        if control not in foreign:
            control.set("form", form.get("id"))
    # Facets stand in a sidebar, and yet filter the main list.
    for sidebar in root.xpath("//aside[.//*[@form]]"):
        sidebar.set("role", "main")


def _filters_among(inputs: Sequence[HtmlElement]) -> list[HtmlElement]:
    """Lists, bounds and facets. A lone box to tick is more often a switch of the page's theme."""
    names = [control.get("name") for control in inputs]
    return [
        control
        for control in inputs
        if (control.tag == "select" or control.get("type") in _FILTER_TYPES)
        and (control.get("type") != "checkbox" or names.count(control.get("name")) > 1)
        and not control.xpath(_IN_BOILERPLATE)
    ]


def _foreign_controls(buttons: Sequence[HtmlElement], anchor: HtmlElement) -> set[HtmlElement]:
    around = set(anchor.iterancestors())
    # A facet's "Show more" is no button of its own.
    parts = (
        _part(b)
        for b in buttons
        if not (_searches(b) or phrases("show_leading").starts(text_of(b)))
    )
    apart = (part for part in parts if part is not None and part not in around)
    return {control for part in apart for control in part.xpath(_INPUTS)}


def _is_side_form(form: HtmlElement) -> bool:
    """Whether a form is only a widget, such as two bounds and "Go", that a script reads."""
    has_only_filters = all(box.get("type") in _FILTER_TYPES for box in form.xpath(_INPUTS))
    return _is_scripted(form) and has_only_filters and bool(find_searches(_alone(form)))


def _is_scripted_search(form: HtmlElement) -> bool:
    return _is_scripted(form) and any(map(_says_search, form.xpath(_INPUTS)))


def _is_scripted(form: HtmlElement) -> bool:
    return form.get("action", "") in ("", "#") and form.get("method", "").upper() != "POST"


def _alone(element: HtmlElement) -> HtmlResponse:
    """A form or a button on a page of its own, where the reader of forms can judge it."""
    source = html.tostring(element, with_tail=False).replace(b" form=", b" f=")
    return HtmlResponse("http://page.invalid", body=b"<form>" + source)


def _purpose(button: HtmlElement) -> object:
    controls = read_forms(_alone(button))[0].controls
    return purpose_of(controls[0]) if controls else None


def _searches(button: HtmlElement) -> bool:
    """A bare icon that "displays" or "refreshes" something is one of a widget's tools."""
    purpose, has_words = _purpose(button), text_of(button) or button.get("value")
    return purpose is Purpose.SEARCH or (purpose is Purpose.APPLY and bool(has_words))


def _says_search(box: HtmlElement) -> bool:
    labels = box.xpath("ancestor::label | //label[@for=$id]", id=box.get("id", ""))
    clues = (*(box.get(name, "") for name in _CLUES), *(label.text_content() for label in labels))
    return box.get("name") == "q" or phrases("search").within(*clues)


def _part(button: HtmlElement) -> HtmlElement | None:
    """The smallest element around a button that holds something to fill in."""
    return next((box for box in button.iterancestors() if box.xpath(_INPUTS)), None)


def _stands_with_input(button: HtmlElement) -> bool:
    """Tells the "Show" beside a form from the "Show more" under its results."""
    return _part(button) is not None and not says_next(text_of(button).lower())
