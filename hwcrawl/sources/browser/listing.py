"""The pages of one search in a tab, turned by clicking or by scrolling."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum

from lxml import etree
from lxml.html import HtmlElement
from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms import FormError
from hwcrawl.results import Click, Layout, Reading, Sample, learn_layout
from hwcrawl.results.controls import ELEMENT_NUMBER
from hwcrawl.safety import may_click
from hwcrawl.sources.browser.snapshot import Snapshot, text_of
from hwcrawl.sources.browser.tab import Tab, perform
from hwcrawl.sources.pagers import Pager

_SCROLLS = 25
"""A list that grows with no request is scrolled so many times before it is read."""
_SLIDING_LIST = "//*[@data-hwcrawl-window][*]"
_NUMBERED = f"//*[@{ELEMENT_NUMBER}=$number]"
_IS_CONTROL = "self::a or self::button or self::input or @role"
_SURE_LIST = 4
"""So many rows that stay make a list, whatever is added to them."""


class Sequel(StrEnum):
    """What follows a page."""

    MORE = "more"
    NOTHING = "nothing"
    UNREACHABLE = "unreachable"
    """It offers a next page by a control that may not be clicked."""
    PAST_THE_END = "past the end"
    """It is the page before, unchanged. Many pagers offer a next page even on the last."""


class ClickPager(Pager):
    description = "by clicks in a browser"

    def __init__(self, tab: Tab) -> None:
        self._tab = tab

    def next_request(self, response: Response, reading: Reading) -> Request | None:
        if not isinstance(reading.next, Click) or reading.next.element is None:
            return None
        number = reading.next.element
        (control,) = response.xpath(_NUMBERED, number=number)
        if not may_click(control.root):
            raise FormError("nothing shows that the way to the next page is safe to click")
        return self._tab.click_request(number)


class TabListing:
    def __init__(self, tab: Tab, first: Snapshot, typed: Sequence[str] = ()) -> None:
        self.snapshot = first
        self.number = 0
        self.sequel = Sequel.NOTHING
        self.has_moved = False
        """Whether a click or scrolling has taken the first records out of the page."""
        self._tab, self._pager, self._typed = tab, ClickPager(tab), typed
        self._shown = first.tree()
        self._layout = Layout()
        self._clicks = 0
        self._click: Request | None = None
        self._guess: int | None = None
        """The element that is to be clicked, if it is mere text and so may not listen."""
        self._scrolled: tuple[Snapshot, HtmlElement] | None = None

    def page(self) -> HtmlElement:
        """What is shown, less the records of earlier pages that the list still holds."""
        etree.strip_attributes(self._shown, ELEMENT_NUMBER)
        return self._shown

    async def look_ahead(self, layout: Layout) -> Sequel:
        """Find the way on. A list with no pager is scrolled to find out."""
        self._layout = layout
        self.sequel = await self._find_sequel()
        return self.sequel

    async def _find_sequel(self) -> Sequel:
        self._click = self._scrolled = None
        if self.snapshot.status >= 400:
            return Sequel.NOTHING
        if self.snapshot.view.slides and await self._slide():
            return Sequel.MORE
        try:
            self._find_click(self.snapshot.tree())
        except FormError:
            return Sequel.UNREACHABLE
        return Sequel.MORE if self._click or await self._scroll() else Sequel.NOTHING

    def _find_click(self, root: HtmlElement) -> None:
        """Raises `FormError` if the way on may not be clicked."""
        response = self.snapshot.response(root)
        turn = self._layout.next_turn(response, self._typed, self._clicks)
        self._click = self._pager.next_request(response, Reading(next=turn))
        number = turn.element if isinstance(turn, Click) else None
        is_guess = number and root.xpath(f"{_NUMBERED}[not({_IS_CONTROL})]", number=number)
        self._guess = number if is_guess else None

    async def turn(self) -> bool:
        """Go to the page that `look_ahead` found. False if the click brought no other records."""
        self.number += 1
        if self._scrolled:
            self.snapshot, self._shown = self._scrolled
            return True
        has_turned = await self._follow_click()
        if not has_turned and self._guess is not None:
            # The 60 of "59 / 60" looks like a page's link. The real control may be beside it.
            root = self.snapshot.tree()
            for inert in root.xpath(_NUMBERED, number=self._guess):
                inert.set("aria-disabled", "true")
            try:
                self._find_click(root)
            except FormError:
                self.sequel = Sequel.UNREACHABLE
                return False
            has_turned = self._click is not None and await self._follow_click()
        self._clicks += 1
        if not has_turned:
            self.sequel = Sequel.PAST_THE_END
        return has_turned

    async def _follow_click(self) -> bool:
        """Says whether the page now shows other records, or an error."""
        assert self._click
        earlier, self.snapshot = self.snapshot, await perform(self._click)
        self._shown = self.snapshot.tree()
        if drop_earlier(self._shown, earlier.view.root):
            return True
        self.has_moved = True
        return self.snapshot.status >= 400 or self._listed(self.snapshot) != self._listed(earlier)

    def _listed(self, page: Snapshot) -> object:
        """A click may only unfold a text, or put up "That is all"."""
        return self._layout.read(page.response()).rows or page.view.text

    async def _slide(self) -> bool:
        slid, self.has_moved = await self._tab.act(("slide",)), True
        if _drop_overlap(new := slid.tree(), self.snapshot.view.root):
            self._scrolled = slid, new
        return self._scrolled is not None

    async def _scroll(self) -> bool:
        earlier = self.snapshot.view
        scrolled = await self._tab.act(("scroll", _SCROLLS if self.number else 1))
        if scrolled.view is earlier and scrolled.status < 400:
            return False
        has_grown = drop_earlier(new := scrolled.tree(), earlier.root)
        self.has_moved |= not has_grown and scrolled.view.text != earlier.text
        if has_grown or scrolled.status >= 400:
            self._scrolled = scrolled, new
        return self._scrolled is not None


def layout_of(page: Snapshot) -> Layout:
    """The best guess from one page."""
    return learn_layout([Sample(page.response())]) or Layout()


def drop_earlier(root: HtmlElement, earlier: HtmlElement) -> bool:
    """If a list has only grown since `earlier`, take out what it held then, and say so."""
    best = max(_kept_rows(earlier, root), key=len, default=[])
    for element in best:
        element.drop_tree()
    return bool(best)


def _kept_rows(before: HtmlElement, after: HtmlElement) -> Iterator[list[HtmlElement]]:
    """For each list that has gained rows, those that it had."""
    if len(after) > len(before):
        same = [a for a, b in zip(after, before, strict=False) if text_of(a) == text_of(b) != ""]
        kinds = {(row.tag, row.get("class")) for row in same}
        added = [row for row in after if text_of(row)][len(same) :]
        # The list may end in its own button or spinner, which moves down as the list grows.
        is_kept = len(same) >= sum(map(bool, map(text_of, before))) - 2
        is_alike = any((row.tag, row.get("class")) in kinds for row in added)
        if is_kept and (is_alike or (added and len(same) >= _SURE_LIST)):
            yield [row for row in same if not row.xpath("self::tr[th and not(td)]")]
    for tag in {str(child.tag) for child in before if len(child)}:
        for pair in zip(before.iterchildren(tag), after.iterchildren(tag), strict=False):
            yield from _kept_rows(*pair)


def _drop_overlap(root: HtmlElement, earlier: HtmlElement) -> bool:
    """Take out of a sliding list the rows that it drew `earlier` too. Say whether any are left."""
    seen = Counter(text_of(row) for rows in earlier.xpath(_SLIDING_LIST)[:1] for row in rows)
    for rows in root.xpath(_SLIDING_LIST)[:1]:
        for row in list(rows):
            seen[text := text_of(row)] -= 1
            if seen[text] >= 0 or not text:
                row.drop_tree()
        return len(rows) > 0
    return False
