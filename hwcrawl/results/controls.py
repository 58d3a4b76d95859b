"""Links and buttons, and what pressing each one asks of the site."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from w3lib.url import add_or_replace_parameter

from hwcrawl.results.page import (
    NEXT_OPTION,
    SPOKEN,
    Element,
    Page,
    is_only_child,
    names_of,
    squeeze,
    text_of,
)
from hwcrawl.results.reading import Action, Click, Link, Postback, Press
from hwcrawl.results.urls import resolve
from hwcrawl.results.words import is_page_param
from hwcrawl.results.xpaths import compiled, select
from hwcrawl.scripts import ARGUMENT, TARGET, script_values

SCRIPTED_LINK = re.compile(r"""(?:location(?:\.href)?\s*=|open\()\s*['"]([^'"]+)""")
_ARGUMENT = re.compile(r"""(?<!void)\(\s*['"]?(\d{1,9})['"]?\s*\)""")
_PAGE_MENU = re.compile(r"pag|seite|offset|^(?:p|pg|start)$", re.IGNORECASE)
_ADDRESS_ATTRIBUTES = ("href", "data-href", "data-url", "data-next", "hx-get")
_CLICKABLE = compiled(
    "(descendant::*/@onclick[contains(., 'location')] | descendant::*/@hx-get)"
    "/parent::*[not(self::a or self::button or self::input)]"
)
ELEMENT_NUMBER = "data-hwcrawl-n"
"""On a page that a browser shows, the attribute by which an element can be clicked."""
# A script may listen to any element, and the markup does not show it.
_MAY_LISTEN = compiled(
    f"descendant::*[self::li or self::span or self::div][@{ELEMENT_NUMBER} or @onclick or @role]"
    "[@role='button' or @onclick or (not(*) and not(@role))][not(ancestor::a or ancestor::button)]"
)
_LONGEST_TEXT = 60


class Clickable:
    __slots__ = ("_page", "element", "text")

    def __init__(self, element: Element, page: Page) -> None:
        self.element, self._page = element, page
        shown = squeeze(element.get("value")) if element.get("type", "").lower() != "image" else ""
        self.text = (text_of(element) or shown).lower()

    def descriptions(self) -> Iterator[str]:
        """What tooltips, image texts and screen readers call the control."""
        for element in islice(self.element.iter(), 6):
            for name in ("aria-label", "title", "alt", SPOKEN):
                if text := element.get(name):
                    yield squeeze(text).lower()[:_LONGEST_TEXT]

    def names(self) -> str:
        """What the markup calls the control, its wrapper and its icon."""
        parent = self.element.getparent()
        wrapper = [parent] if parent is not None and is_only_child(self.element) else []
        return " ".join(
            f"{names_of(e)} {e.get('name', '')} {e.get('src', '').rpartition('/')[2]}".lower()
            for e in (*wrapper, *islice(self.element.iter(), 6))
        )

    @property
    def is_disabled(self) -> bool:
        attributes = self.element.attrib
        return (
            "disabled" in attributes
            or "data-hwcrawl-unseen" in attributes
            or attributes.get("aria-disabled") == "true"
            or bool(re.search(r"disabled(?!:)", self.names()))
        )

    @property
    def is_scripted(self) -> bool:
        attributes = self.element.attrib
        return (
            "onclick" in attributes
            or "data-page" in attributes
            or "(" in attributes.get("href", "")
        )

    def page_argument(self) -> str | None:
        """The 3 of `goToPage(3)` or of `data-page="3"`."""
        found = _ARGUMENT.search(self._script)
        return found[1] if found else self.element.get("data-page")

    @property
    def _script(self) -> str:
        return f"{self.element.get('onclick', '')} {self.element.get('href', '')}"

    @property
    def click(self) -> Click:
        number = self.element.get(ELEMENT_NUMBER, "")
        return Click(int(number) if number.isdecimal() else None)

    def action(self) -> Action | None:
        """What it asks of the site, if the markup tells."""
        element, script = self.element, self._script
        if NEXT_OPTION in element.attrib:
            return self._choose(element.get("name", ""), element.get(NEXT_OPTION, ""))
        sends = script_values(unquote(script), element.get("id", ""))
        postback = Postback(sends[TARGET], sends[ARGUMENT]) if TARGET in sends else None
        if postback and element.tag == "a":
            return postback
        if sends and not postback:
            return self._press(*next(iter(sends.items())), tuple(sends.items()))
        if (found := SCRIPTED_LINK.search(script)) and (url := resolve(self._page.base, found[1])):
            return Link(url)
        for name in _ADDRESS_ATTRIBUTES:
            if url := resolve(self._page.base, element.get(name, "")):
                return Link(url)
        kind = element.get("type", "submit" if element.tag == "button" else "").lower()
        if element.tag != "a" and kind in ("submit", "image"):
            return self._press(element.get("name", ""), element.get("value", ""))
        return postback or self._set_page()

    def _choose(self, name: str, value: str) -> Action | None:
        """A list of pages holds their addresses, or their numbers for a form or this address."""
        if "?" in value or "/" in value:
            url = resolve(self._page.base, value)
            return Link(url) if url else None
        if not _PAGE_MENU.search(name) or not is_page_param(name):
            return None
        if select("ancestor::form", self.element):
            return self._press(name, value)
        return Link(add_or_replace_parameter(self._page.url, name, value))

    def _set_page(self) -> Press | None:
        """What a paging script mostly does: put its number in a hidden field, and submit."""
        if (number := self.page_argument()) is None:
            return None
        fields = [
            Press(index, field.get("name", ""), number)
            for index, form in enumerate(self._page.forms)
            for field in select(".//input[@type='hidden'][@value='' or @value >= 0]", form)
            if is_page_param(field.get("name", ""))
        ]
        return fields[0] if len(fields) == 1 else None

    def _form(self) -> Element | None:
        if owner := self.element.get("form"):
            return next((f for f in self._page.root.iter("form") if f.get("id") == owner), None)
        # A form that opens inside a table may be closed by the parser before its controls.
        around = select("ancestor::form[1]", self.element)
        if not around and (self.element.tag != "button" or self.element.get("name")):
            around = select("preceding::form[1]", self.element)
        return next(iter(around), None)

    def _press(
        self, name: str, value: str, sends: tuple[tuple[str, str], ...] = ()
    ) -> Press | None:
        form = self._form()
        return None if form is None else Press(self._page.forms.index(form), name, value, sends)


def controls(page: Page) -> list[Clickable]:
    """The page's links and buttons that are short enough to be part of a pager."""
    found = [
        Clickable(element, page)
        for element in page.root.iter("a", "area", "button", "input", "link")
        if (
            element.tag != "input"
            or element.get("type", "").lower() in ("submit", "image", "button")
        )
        and (element.tag != "link" or element.get("rel") == "next")
    ]
    others = dict.fromkeys([*_CLICKABLE(page.root), *_MAY_LISTEN(page.root)])
    found += (Clickable(element, page) for element in others)
    return [control for control in found if len(control.text) <= _LONGEST_TEXT]
