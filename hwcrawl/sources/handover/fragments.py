"""Replies that hold only a piece of a page, such as the rows that "load more" appends."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from lxml.html import HtmlElement
from scrapy import Request
from scrapy.http import Response, TextResponse

from hwcrawl.results import jsonreply, words
from hwcrawl.sources.browser.snapshot import Exchange, View, as_response, text_of
from hwcrawl.sources.handover.edits import carry_over, parameters_of
from hwcrawl.sources.handover.template import NeedsBrowser
from hwcrawl.sources.pagers.offset import OffsetPager
from hwcrawl.sources.slots import slots_of

_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_TAG = re.compile(r"<[a-z][^<>]*>")
_WHOLE_PAGE = re.compile(rb"<(?:!doctype html|html|title|body)\b", re.IGNORECASE)


def markup_in(response: Response) -> str:
    """The HTML in a reply. It may come wrapped in JSON, or in XML as from JSF."""
    if not isinstance(response, TextResponse):
        return ""
    pieces = [response.text]
    if response.text.lstrip().startswith("<?xml") and "<html" not in response.text[:500]:
        pieces = _CDATA.findall(response.text)
    elif (data := jsonreply.load(response)) is not None:
        values = data.values() if isinstance(data, dict) else data
        pieces = [text for text in values if isinstance(text, str) and _TAG.search(text)]
    markup = max(pieces, key=len, default="")
    return f"<table>{markup}" if re.match(r"\s*<t[rb]", markup) else markup


def as_page(response: Response, base: str) -> Response:
    """A whole page as it is. A fragment becomes a page whose links start from `base`."""
    if response.status >= 400 or not response.body or _WHOLE_PAGE.search(response.body[:2000]):
        return response
    return as_response(View(f"<html>{markup_in(response)}").root, response.url, base, 200)


@dataclass(frozen=True)
class RowKind:
    """The elements that a list is made of, in a page and in its fragments alike."""

    tag: str
    classes: frozenset[str]

    @classmethod
    def of(cls, fragment: View) -> RowKind | None:
        """The outermost elements of one tag that between them hold most of the text."""
        for parent in fragment.root.iter():
            for tag, count in Counter(str(child.tag) for child in parent).most_common(1):
                rows = [row for row in parent.iterchildren(tag) if not _is_header(row)]
                if count > 2 and 2 * _length(rows) > len(fragment.text):
                    return cls(tag, frozenset.intersection(*(frozenset(r.classes) for r in rows)))
        return None

    def rows(self, root: HtmlElement) -> list[HtmlElement]:
        lists: dict[HtmlElement | None, list[HtmlElement]] = {}
        for row in root.iter(self.tag):
            if self.classes <= set(row.classes) and not _is_header(row):
                lists.setdefault(row.getparent(), []).append(row)
        # A table that lays out the page has more text than the list inside it, in fewer rows.
        return max(lists.values(), key=lambda rows: len(rows) * _length(rows), default=[])

    def graft(self, page: HtmlElement, fragment: HtmlElement) -> bool:
        """Put the fragment's rows in place of the page's own. Say whether there were any."""
        old, new = self.rows(page), self.rows(fragment)
        for row in new if old else ():
            old[0].addprevious(row)
        for row in old:
            row.drop_tree()
        return bool(old and new)


@dataclass(frozen=True)
class FragmentPaging:
    """How a script asks for a search's later pages, and where their rows go."""

    first: Exchange
    second: Request
    pager: OffsetPager
    step: int
    """How far the pager's number moves for each page."""
    row_kind: RowKind

    @classmethod
    def learn(cls, first: Exchange, later: Sequence[Exchange]) -> FragmentPaging:
        """`later` are the requests for the second and third pages. Raises `NeedsBrowser`."""
        if len(later) < 2 or not (markup := markup_in(later[0].response)):
            raise NeedsBrowser("its later pages do not come as HTML, or were too few to learn from")
        second, third = (slots_of(exchange.request) for exchange in later[:2])
        steps = {
            slot: int(third[slot]) - int(value)
            for slot, value in second.items()
            if str(value).isdecimal() and str(third.get(slot)).isdecimal() and value != third[slot]
        }
        # An offset and its end move alike. Counters and time stamps move too, and do no harm.
        slots = sorted(steps, key=lambda s: (not words.is_page_param(str(s[-1])), int(second[s])))
        if not slots:
            raise NeedsBrowser("no number in its request turns the page")
        end = next((slot for slot in slots[1:] if steps[slot] == steps[slots[0]]), None)
        row_kind = RowKind.of(View(f"<html>{markup}"))
        if row_kind is None:
            raise NeedsBrowser("no list was found in the reply for its second page")
        return cls(
            first, later[0].request, OffsetPager(slots[0], end_slot=end), steps[slots[0]], row_kind
        )

    def request(self, search: Request, first_page: Response, number: int) -> Request:
        """The request for page `number` of a search, with that search's values and tokens."""
        request = carry_over(self.second, parameters_of(self.first.request), parameters_of(search))
        sent, then = parameters_of(self.second), _hidden_values(self.first.response)
        tokens = {name: value for name, value in then.items() if sent.get(name) == value}
        now = {name: value for name, value in _hidden_values(first_page).items() if name in tokens}
        request = carry_over(request, dict.fromkeys(now), now)
        return self.pager.moved(request, (number - 1) * self.step)

    def page(self, reply: Response, first_page: Response) -> Response | None:
        """The page that a reply makes. None if it has no rows."""
        if reply.status >= 400:
            return reply
        assert isinstance(first_page, TextResponse)
        root = View(first_page.text).root
        if not self.row_kind.graft(root, View(f"<html>{markup_in(reply)}").root):
            return None
        return as_response(root, first_page.url, first_page.base_url, reply.status)


def _hidden_values(page: Response) -> dict[str, str]:
    boxes = View(f"<html>{markup_in(page)}").root.xpath("//input[@type='hidden'][@name]")
    return {box.get("name"): box.get("value", "") for box in boxes}


def _is_header(row: HtmlElement) -> bool:
    return bool(row.xpath("self::tr[th and not(td)]"))


def _length(rows: list[HtmlElement]) -> int:
    return sum(len(text_of(row)) for row in rows)
