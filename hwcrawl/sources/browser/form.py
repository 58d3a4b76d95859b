"""From a rendered page to a plain GET form that stands for its search.

Controls with no `<form>` are gathered into one, and nameless ones take the names that driver.js
gave them. The form reader then judges the result as it judges any form, by its real method and
action, so that a script-built login or order form is left alone too.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from lxml import html
from lxml.html import HtmlElement
from lxml.html.builder import E
from scrapy.http import HtmlResponse

from hwcrawl.forms import Control, Option, Search, find_searches, form_words, read_forms
from hwcrawl.forms.candidates import Purpose, purpose_of
from hwcrawl.sources.browser.address import MARK, ROUTE, Place, Values
from hwcrawl.sources.browser.paging import as_response, is_onward
from hwcrawl.sources.browser.tab import Snapshot, text_of

_NAME = "data-hwcrawl"
_UNSEEN = "data-hwcrawl-unseen"
_LOOSE = "hwcrawl-loose"
_BUTTONS = ".//button | .//input[@type='submit' or @type='button' or @type='image']"
_INPUTS = (
    ".//select | .//textarea | "
    ".//input[not(@type='submit' or @type='button' or @type='image' or @type='hidden')]"
)
_IN_ROW = "ancestor::tbody[preceding-sibling::thead or count(tr[.//input or .//select]) > 12]"
_OPENS = re.compile(r"^(?:toggle|open|show)\b", re.IGNORECASE)
_CLUES = ("type", "name", "id", "class", "placeholder", "aria-label", "role", "title")


@dataclass
class RenderedForm:
    url: str
    search: Search
    snapshot: Snapshot
    opener: str | None = None
    """The button that must be pressed to bring the form into sight."""
    address: tuple[str, str] | None = None
    """The page to which a lone box has turned out to lead, and the parameter for its text."""
    is_live: bool = False
    """Whether it has turned out to search as one types, so that Enter is needless or worse."""

    @classmethod
    def find(cls, url: str, snapshot: Snapshot, opener: str | None = None) -> RenderedForm | None:
        searches = find_searches(_respond(_prepared(snapshot), snapshot))
        return cls(url, searches[0], snapshot, opener) if searches else None

    @property
    def is_in_sight(self) -> bool:
        return any(_UNSEEN not in control.node for control in self.controls)

    @property
    def button(self) -> str | None:
        return self.search.button.name if self.search.button else None

    @property
    def controls(self) -> list[Control]:
        """Those that a search may set, in page order."""
        names = {name for f in self.search.fields if not f.is_hidden for name in f.names}
        return [control for control in self.search.form.controls if control.name in names]

    @property
    def boxes(self) -> list[str]:
        """The names of the controls for free text."""
        return [c.name for c in self.controls if c.kind in ("text", "search", "textarea")]

    @property
    def defaults(self) -> Values:
        values: Values = {control.name: [] for control in self.controls}
        for control in self.controls:
            if control.kind == "select":
                values[control.name] += control.selected
            elif control.checked or control.kind not in ("radio", "checkbox"):
                values[control.name].append(control.value)
        return values

    def complete(self, submitted: Values) -> Values:
        """A value for each control: one that a submission leaves out is empty or unticked."""
        boxes = {c.name for c in self.controls if c.multiple or c.kind == "radio"}
        return {name: submitted.get(name, [] if name in boxes else [""]) for name in self.defaults}

    def page(
        self, place: Place, options: Mapping[str, Sequence[Option]], without: Collection[str]
    ) -> HtmlResponse:
        """The page with this search as its only form, and with `options` added to its selects."""
        root = _prepared(self.snapshot)
        form = root.xpath("//form")[self.search.form.index]
        kept = {*self.defaults, self.button}.difference(without)
        for element in root.xpath("//form | //input | //select | //textarea | //button"):
            if element.tag == "form":
                element.tag = "form" if element is form else "div"
            elif element.get("name") not in kept:
                element.drop_tree()
            elif element.get("name") in options:
                element.attrib.pop("disabled", None)
                extra = options[element.get("name")]
                element.extend(E.option(option.label, value=option.value) for option in extra)
            element.attrib.pop("formaction", None)
            element.attrib.pop("formmethod", None)
        form.attrib.update({"method": "get", "action": place.action, "accept-charset": "utf-8"})
        for name, value in ((MARK, place.page), (ROUTE, place.route)):
            form.append(E.input(type="hidden", name=name, value=value))
        return as_response(root, self.snapshot, place.page)


def opener_of(snapshot: Snapshot) -> str | None:
    """A button in sight that says only "search", and so may open a search that is not."""
    is_free = f"not(@{_UNSEEN} or ancestor::form or @form != '{_LOOSE}')"  # It must submit nothing.
    for button in _prepared(snapshot).xpath(f"//button[@{_NAME} and {is_free}]"):
        label = text_of(button) or button.get("aria-label") or button.get("title") or ""
        bare = E.button(_OPENS.sub("", label), {"class": button.get("class", "")})
        if _purpose(bare) is Purpose.SEARCH:
            return str(button.get(_NAME))
    return None


def options_of(snapshot: Snapshot, name: str) -> list[Option]:
    found = snapshot.view.root.xpath(f"//select[@{_NAME}=$name]//option", name=name)
    return [Option(o.get("value", o.text_content()), o.text_content().strip()) for o in found]


def _respond(root: HtmlElement, snapshot: Snapshot) -> HtmlResponse:
    return HtmlResponse(snapshot.url, body=html.tostring(root, encoding="utf-8"), encoding="utf-8")


def _prepared(snapshot: Snapshot) -> HtmlElement:
    root = snapshot.tree()
    for control in root.xpath(f"//*[@{_NAME}][not(.//input)]"):  # A dialog may pose as a button.
        control.set("name", control.get(_NAME))
        if control.tag not in ("input", "select", "textarea", "button"):
            control.tag = "button"  # A link or the like that only runs a script.
            control.set("type", "button")
        if control.tag == "select" or control.xpath(_BUTTONS.replace(".//", "self::")):
            control.attrib.pop("disabled", None)  # As it often is until something is filled in.
    for form in root.xpath("//form[starts-with(@action, 'javascript:')]"):
        del form.attrib["action"]
    for button in root.xpath(f"//form//button[@{_UNSEEN}]"):
        if _purpose(button) is Purpose.ASIDE:  # Such as the "Close" for small screens.
            button.drop_tree()
    _gather_loose_controls(root)
    for button in root.xpath("//*[@type='button']"):
        if _searches(button) and (button.get("form") or button.xpath("ancestor::form")):
            button.set("type", "submit")
    return root


def _purpose(button: HtmlElement) -> object:
    source = b"<form>%b</form>" % html.tostring(button, with_tail=False).replace(b" form=", b" f=")
    controls = read_forms(HtmlResponse("http://button.invalid", body=source))[0].controls
    return purpose_of(controls[0]) if controls else None


def _searches(button: HtmlElement) -> bool:
    """A bare icon that "displays" or "refreshes" something is one of a widget's tools."""
    purpose, has_words = _purpose(button), text_of(button) or button.get("value")
    return purpose is Purpose.SEARCH or (purpose is Purpose.APPLY and bool(has_words))


def _says_search(box: HtmlElement) -> bool:
    labels = box.xpath("ancestor::label | //label[@for=$id]", id=box.get("id", ""))
    clues = (*(box.get(name, "") for name in _CLUES), *(label.text_content() for label in labels))
    return box.get("name") == "q" or form_words.SEARCH.within(*clues)


def _gather_loose_controls(root: HtmlElement) -> None:
    """Make a form of the controls that have none, if one of them says that it searches.

    Controls that stand with some other button, such as "Subscribe", belong to that button.
    """
    inputs, buttons = (
        [e for e in root.xpath(path) if not e.xpath(f"@form | ancestor::form | {_IN_ROW}")]
        for path in (_INPUTS, _BUTTONS)
    )
    button = next((b for b in buttons if _searches(b) and _stands_with_input(b)), None)
    # Boxes to tick do not make a search: themes use them to open menus and search panels.
    boxes = [box for box in inputs if box.get("type") not in ("checkbox", "radio")]
    anchor = button if button is not None else next(filter(_says_search, boxes), None)
    if anchor is None or not boxes:
        return
    around = set(anchor.iterancestors())
    parts = (_part(other) for other in buttons if not _searches(other))
    foreign = {
        control
        for part in parts
        if part is not None and part not in around
        for control in part.xpath(_INPUTS)
    }
    form = E.form(id=_LOOSE, role="search")
    anchor.addprevious(form)
    for control in (*inputs, anchor):
        if control not in foreign:
            control.set("form", _LOOSE)


def _part(button: HtmlElement) -> HtmlElement | None:
    """The smallest element around a button that holds something to fill in."""
    return next((box for box in button.iterancestors() if box.xpath(_INPUTS)), None)


def _stands_with_input(button: HtmlElement) -> bool:
    """Tells the "Show" beside a form from the "Show more" under its results."""
    return _part(button) is not None and not is_onward(button)
