"""Finding the way to the next page.

Every link and button outside the records is a `Clickable`. One that says "next" wins; then the
number after the current page's; then a link whose address is this page's, one page on; then a
list of pages, or a box for the page number. Whatever its words, a link must stay in this search
and must neither lead back nor skip a page.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from w3lib.url import url_query_cleaner

from hwcrawl.languages import pattern
from hwcrawl.results import words
from hwcrawl.results.content import has_digit, kind_of_text
from hwcrawl.results.controls import Clickable, controls
from hwcrawl.results.page import NEXT_OPTION, Element, Page, is_only_child, names_of, squeeze
from hwcrawl.results.reading import Action, Link, Press
from hwcrawl.results.records import TAKEN
from hwcrawl.results.urls import Address, carries, resolve
from hwcrawl.results.xpaths import select
from hwcrawl.safety import is_safe_link, is_token

_NEXT = re.compile(rf"\W*(?:go to (?:the )?|{words.PAGE} )?{words.NEXT}(?:\W+\d+)?(?:\W+\w+)?\W*")
_PLAIN_NEXT = re.compile(
    rf"\W*(?:{words.PAGE} )?{words.NEXT}[\W\d]*(?:{words.PAGE}|{words.RESULTS})?\W*"
)
_ASIDE = re.compile(r"(?<=\w) \(.*\)$")
"""As in "Next page (Oak tree)"."""
_NEXT_NAME = re.compile(r"next|forward|load-?more|weiter")
_ARROW_NAME = re.compile(r"(?:chevron|angle|arrow|caret)[-_]?(?:circle-)?right|right[-_]?arrow")
_LAST_NAME = re.compile(r"last|prev|double|fast|step-|end\b")
_ARROW = re.compile(r"\[?(?:[>›→▶►▸❯⟩＞⇒]|->)\]?")
_DOUBLE_ARROW = re.compile(r"\[?(?:>>|»|››|≫)\]?")
_MORE = re.compile(rf"\W*{pattern('more')}\W*")
_NUMBERED = re.compile(rf"\W{{0,2}}(?:{words.PAGE} )?(\d{{1,6}})\W{{0,2}}")
_PAGER = re.compile(r"pag(?:er|ina|ing|e-?(?:nav|link|num)|es\b)")
_ELSEWHERE = re.compile(r"calendar|carousel|slider|datepicker|facet|gallery|wizard|per-?page")
_CURRENT = re.compile(r"active|current|selected|this-?page")
_MOST_CANDIDATES = 100
_PAGES_IN_SIGHT = 100
"""No pager offers a run of more numbers than this."""
_MOST_TWINS = 2
"""A pager may stand above and below the results; more twins than that belong to the records."""
_OPENS_A_PART = (
    "self::*[@aria-haspopup or @aria-expanded or contains(@class, 'dropdown-toggle')]"
    " | ancestor::*[self::aside or self::header or self::fieldset][not(.//table or .//article)]"
)
_PATH_PAGE = re.compile(r"(?:/(?:page|p|seite|pagina)[/:=_-]?|/)(\d{1,6})(?:/|\.html?)?$")

_SECOND_FILE = re.compile(r"/[^/\d]*0*[12](?:\.\w+)?")
"""Some number their files from 0, or number only the later ones."""


class PagingControls:
    """The paging controls of one page, from which the records have been removed."""

    def __init__(self, page: Page, typed: Sequence[str], rows: int, index: int | None) -> None:
        self._page, self._typed, self._rows, self._index = page, tuple(typed), rows, index
        self._here = Address.of(page.url)

    def next(self) -> Action | None:
        """A `Click` if a browser shows the page, or if only a script can reach the next."""
        found, scripted = controls(self._page), None
        for control in islice(self._candidates(found), _MOST_CANDIDATES):
            if control.is_disabled or _is_elsewhere(control.element):
                continue
            action, is_rendered = control.action(), control.click.element is not None
            leads_elsewhere = isinstance(action, Link) and Address.of(action.url) != self._here
            if is_rendered and not leads_elsewhere:
                if self._pages_by_script(control, found):
                    return control.click
            elif action is None:
                scripted = scripted or (self._is_dead_pager(control, found) and control.click)
            elif self._goes_on(action, control) and not self._skips(action, found):
                return control.click if is_rendered else action
        return scripted or None

    def _is_dead_pager(self, control: Clickable, found: Sequence[Clickable]) -> bool:
        """Whether a control that sends nothing by itself is what leads to the next page."""
        in_pager = _stands_in(control.element, _PAGER)
        if control.is_scripted and (in_pager or control.page_argument() is not None):
            return True
        # Links that work may end in a "Next" that goes nowhere, so later pages are not judged.
        may_be_scripted = not self._index and self._page.root.find(".//script") is not None
        follows_records = select(f"preceding::*[@{TAKEN}]", control.element)
        is_placed = bool(in_pager or follows_records)
        return may_be_scripted and is_placed and self._pages_by_script(control, found)

    def _pages_by_script(self, control: Clickable, found: Sequence[Clickable]) -> bool:
        """Tells a pager from a record's "Show more", a menu's "More" and a facet's count."""
        element = control.element
        if sum(other.text == control.text != "" for other in found) > _MOST_TWINS:
            return _stands_in(element, _PAGER)
        if select(_OPENS_A_PART, element):
            return False
        if number := _NUMBERED.fullmatch(control.text):
            box = _box(element)
            shown = re.findall(r"\d+", " ".join(islice(box.itertext(), 400)))
            is_row_of_data = box.tag == "tr" and not select("self::a | self::button", element)
            return (str(int(number[1]) - 1), number[1]) in pairwise(shown) and not is_row_of_data
        return True

    def _candidates(self, found: Sequence[Clickable]) -> Iterator[Clickable]:
        yield from (c for c in found if "next" in c.element.get("rel", "").lower().split())
        yield from (c for c in found if says_next(c.text))
        unworded = [c for c in found if not any(map(str.isalnum, c.text))]
        iconic = (
            c for c in found if len(c.text) == 1 or not any(map(str.isalnum, c.text))
        )  # As in an icon font.
        yield from (c for c in iconic if any(map(says_next, c.descriptions())))
        forward = [c for c in unworded if not words.NOT_NEXT.search(" ".join(c.descriptions()))]
        yield from (c for c in forward if _ARROW.fullmatch(c.text))
        yield from self._after_current(found)
        yield from (c for c in forward if _is_named_next(c))
        yield from (c for c in found if self._is_one_on(c))
        worded = (
            c for c in found if any(map(str.isalpha, c.text)) and not words.NOT_NEXT.search(c.text)
        )
        yield from (c for c in worded if self._has_page_param(c) and _is_named_next(c))
        numbered = any(self._page_number(c) is not None for c in found)
        yield from (c for c in forward if _DOUBLE_ARROW.fullmatch(c.text) and not numbered)
        more = (c for c in found if _MORE.fullmatch(c.text))
        yield from (c for c in more if self._has_page_param(c) or c.action() is None)
        menus = self._page.root.iterfind(f".//*[@{NEXT_OPTION}]")
        listed = (Clickable(menu, self._page) for menu in menus)
        yield from (c for c in listed if isinstance(c.action(), Press) or self._has_page_param(c))

    def _after_current(self, found: Sequence[Clickable]) -> Iterator[Clickable]:
        """The number after the current page's, or the "..." that opens the next window."""
        numbers = {c.element: (c, n) for c in found if (n := self._page_number(c)) is not None}
        boxes: dict[Element, int | None] = {}
        for control, number in numbers.values():
            box = _box(control.element)
            if box not in boxes:
                boxes[box] = self._current(box, numbers)
            if boxes[box] == number - 1:
                yield control
        for before, control in pairwise(found):
            if control.text in ("...", "…") and before.element in numbers:
                current = boxes[_box(before.element)]
                if current is not None and numbers[before.element][1] in (current - 1, current):
                    yield control

    def _page_number(self, control: Clickable) -> int | None:
        """A bar of years looks like a pager, but a page's number is in its link or near our own."""
        if not (found := _NUMBERED.fullmatch(control.text)):
            return None
        number = int(found[1])
        is_in_reach = number - (self._index or 0) < _PAGES_IN_SIGHT
        may_be_year = kind_of_text(found[1]) == "year" and not is_in_reach
        return None if may_be_year and not self._has_page_param(control) else number

    def _current(self, box: Element, numbers: dict[Element, tuple[Clickable, int]]) -> int | None:
        linked = dict(numbers[element] for element in box.iter() if element in numbers)
        for control, number in linked.items():
            if control.is_disabled or _is_marked_current(control.element):
                return number
        shown = set(map(int, re.findall(r"\b\d{1,6}\b", " ".join(islice(box.itertext(), 400)))))
        offered = set(linked.values())
        plain = [n for n in shown - offered if n + 1 in offered or n - 1 in offered]
        if len(plain) == 1:
            return plain[0]
        if self._index is not None:
            return self._index + 1
        return 1 if not _positions(self._here) and 1 not in offered else None

    def _goes_on(self, action: Action, control: Clickable) -> bool:
        in_pager = _stands_in(control.element, _PAGER)
        if isinstance(action, Link):
            url = self._without_own_token(action.url)
            safe = is_safe_link(url, control.text, dict(control.element.attrib))
            return (
                safe
                and self._is_ahead(action.url)
                and (in_pager or self._is_this_search(action.url, control.text))
            )
        # A button may belong to any form, such as a newsletter's or a sign-up's.
        if in_pager or not isinstance(action, Press):
            return True
        return self._is_search_form(self._page.forms[action.form_index])

    def _skips(self, action: Action, found: Sequence[Clickable]) -> bool:
        """Whether a numbered link stops short of this one: "▶" may mean the last page."""
        if isinstance(action, Press):
            return self._press_skips(action, found)
        if not isinstance(action, Link):
            return False
        there, now = Address.of(action.url), _positions(self._here)
        for name, far in _positions(there).items():
            near = now.get(name, _first(name))
            if far - near > (1 if _first(name) else self._rows + 1):
                actions = (c.action() for c in found if _NUMBERED.fullmatch(c.text))
                for other in (Address.of(t.url) for t in actions if isinstance(t, Link)):
                    is_alike = other.params | {name: ""} == there.params | {name: ""}
                    # A list that counts from 1 links to its own first page.
                    least = near + (name not in now and not _first(name))
                    if is_alike and least < _positions(other).get(name, 0) < far:
                        return True
        return False

    def _press_skips(self, action: Press, found: Sequence[Clickable]) -> bool:
        """A "next" that a script sends may mean the next ten pages."""
        number = "" if self._index is None else str(self._index + 2)
        following = (c.action() for c in found if number and c.text == number)
        return any(
            isinstance(other, Press)
            and other.name == action.name
            and (other.value + action.value).isdecimal()
            and (len(other.value), other.value) < (len(action.value), action.value)
            for other in following
        )

    def _without_own_token(self, url: str) -> str:
        """A token marks a link that acts, unless this search itself was sent with one."""
        if Address.of(url).path != self._here.path:
            return url
        tokens = [name for name in self._here.params if is_token(name)]
        return url_query_cleaner(url, tokens, remove=True, unique=False) if tokens else url

    def _is_ahead(self, url: str) -> bool:
        there = Address.of(url)
        now, then = _positions(self._here), _positions(there)
        if there == self._here:  # a site that keeps our place in its session
            return not now and "next" in url.lower() and not _is_cursor(there)
        moved = [then[name] - now.get(name, 0) for name in then if then[name] != now.get(name)]
        backward = max(moved) <= 0 if moved else bool(now)
        return _is_cursor(there) or not backward

    def _is_this_search(self, url: str, text: str) -> bool:
        there = Address.of(url)
        if _positions(there) or carries(url, self._typed):
            return True
        if not _pages(there):
            # "Older revisions" leads elsewhere, and so does a link that drops the query.
            asked = self._here.params.keys()
            dropped = carries(self._page.url, self._typed) or asked - there.params.keys()
            if dropped or (_NEXT.fullmatch(text) and not _PLAIN_NEXT.fullmatch(text)):
                return False
        return _listing(there.path) == _listing(self._here.path) or self._is_second_file(there)

    def _is_second_file(self, there: Address) -> bool:
        """The first page of a list often has a name of its own: index.html, then page2.html."""
        folder, _, name = self._here.path.rpartition("/")
        is_first = not self._index and not has_digit(name)
        return is_first and bool(_SECOND_FILE.fullmatch(there.path.removeprefix(folder)))

    def _is_search_form(self, form: Element) -> bool:
        """Whether a form held the records, holds the query or a page number, or only leads on."""
        if form.find(f".//*[@{TAKEN}]") is not None:
            return True
        boxes = [*form.iter("input", "select", "button")]
        has_no_choice = all(box.get("type") in ("hidden", "submit") for box in boxes)
        target = Address.of(resolve(self._page.base, form.get("action", "")) or self._page.url)
        if has_no_choice and target.path == self._here.path and form.find(".//textarea") is None:
            return True
        return not any(box.get("type") in ("password", "email", "file") for box in boxes) and any(
            box.get("value") in self._typed or words.is_page_param(box.get("name", ""))
            for box in boxes
        )

    def _has_page_param(self, control: Clickable) -> bool:
        action = control.action()
        return isinstance(action, Link) and _pages(Address.of(action.url))

    def _is_one_on(self, control: Clickable) -> bool:
        """Whether a link is this address one page on, whatever language its words are in."""
        if not any(map(str.isdigit, control.element.get("href", ""))):
            return False
        if next(control.element.iterancestors("th"), None) is not None:
            return False  # it sorts by that column
        action = control.action()
        if not isinstance(action, Link):
            return False
        there = Address.of(action.url)
        now, then = _positions(self._here), _positions(there)
        # A pager may leave out what the session keeps, or what the site never asked for.
        given = (
            self._here.params | there.params
            if _stands_in(control.element, _PAGER)
            else there.params
        )
        if any(given.get(k) != v for k, v in self._here.params.items() if k not in now):
            return False
        if _listing(there.path) != _listing(self._here.path) or any(
            re.search(r"sort|order", name)
            for name in there.params.keys() - self._here.params.keys()
        ):
            return False
        steps = {(name, number - now.get(name, _first(name))) for name, number in then.items()}
        return any(
            step == 1 if _first(name) else step in (self._rows, self._rows + (name not in now))
            for name, step in steps
            if step and name != "p"  # as often a post's number as a page's
        )


def _listing(path: str) -> str:
    """A path without its page number."""
    return re.sub(r"[\d/_-]+", "", _PATH_PAGE.sub("", path))


def _first(name: str) -> int:
    """Pages count from 1, and offsets from 0."""
    return int(not name or "pag" in name.lower())


def _positions(address: Address) -> dict[str, int]:
    """The page numbers and offsets in an address. One in the path has no name."""
    found = {
        name: int(text)
        for name, text in address.params.items()
        if text.isdecimal() and len(text) < 10 and words.is_page_param(name)
    }
    in_path = _PATH_PAGE.search(address.path)
    return found | {"": int(in_path[1])} if in_path and not in_path[0][1].isdigit() else found


def _pages(address: Address) -> bool:
    return bool(_positions(address)) or any(map(words.is_page_param, address.params))


def _is_cursor(address: Address) -> bool:
    """A cursor is a key, and falls when the order is descending."""
    return any(re.search(r"cursor|after|next|before|from", name) for name in address.params)


def says_next(text: str) -> bool:
    text = _ASIDE.sub("", text)
    return bool(_NEXT.fullmatch(text)) and not words.NOT_NEXT.search(text)


def _is_named_next(control: Clickable) -> bool:
    names = control.names()
    is_arrow = _ARROW_NAME.search(names) and _stands_in(control.element, _PAGER)
    return bool(_NEXT_NAME.search(names) or is_arrow) and not _LAST_NAME.search(names)


def _stands_in(element: Element, pattern: re.Pattern[str]) -> bool:
    around = (element, *islice(element.iterancestors(), 5))
    return any(pattern.search(names_of(e)) for e in around if e.tag not in ("body", "html", "form"))


def _is_elsewhere(element: Element) -> bool:
    """Whether a control is a calendar's or a facet's. A pager inside a "gallery" is not."""
    for around in (element, *islice(element.iterancestors(), 4)):
        names = names_of(around)
        if around.tag in ("body", "form", "main") or re.search(r"has-|with-|faceted", names):
            break
        if _ELSEWHERE.search(names) or _PAGER.search(names):
            return bool(_ELSEWHERE.search(names))
    return False


def _box(element: Element) -> Element:
    """The nearest ancestor that holds more than this one control."""
    for ancestor in islice(element.iterancestors(), 4):
        if not is_only_child(element) or squeeze(ancestor.text) or squeeze(element.tail):
            return ancestor
        element = ancestor
    return element


def _is_marked_current(element: Element) -> bool:
    parent = element.getparent()
    around = [element] if parent is None or not is_only_child(element) else [element, parent]
    return any(
        e.get("aria-current", "false") != "false" or _CURRENT.search(names_of(e)) for e in around
    )
