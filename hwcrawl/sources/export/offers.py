"""The links and buttons on a result page that offer its matches as data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from hwcrawl.forms import Control, Form, FormError, Role, read_forms
from hwcrawl.forms.candidates import Candidate, purpose_of
from hwcrawl.forms.hazards import find_hazard
from hwcrawl.forms.screening import acts
from hwcrawl.languages import phrases, plain_words
from hwcrawl.results import Row
from hwcrawl.safety import PageLinks, caption_of, may_press
from hwcrawl.site import host_of
from hwcrawl.sources.referrer import follow
from hwcrawl.urls import resolve, without_session

_FORMATS = ("csv", "tsv", "xlsx", "excel", "json", "api", "xml")
"""Those that can be read, the lightest and likeliest to hold every match first."""
_UNREADABLE = frozenset({"pdf", "rss", "atom", "ics", "zip", "ris", "bibtex", "doc", "docx"})


class Offer(NamedTuple):
    name: tuple[str, str]
    """Its caption and its path, which are the same on every query's page."""
    request: Request
    rank: tuple[bool, int]
    """Lower is likelier to give every match."""


def offers_on(page: Response, rows: Sequence[Row]) -> list[Offer]:
    """The best first. `rows` are the page's records, whose own files are no exports."""
    if not isinstance(page, HtmlResponse):
        return []
    offers = list(_links(page, rows))
    with suppress(FormError):
        offers += [offer for form in read_forms(page) for offer in _buttons(form)]
    return sorted(offers, key=lambda offer: offer.rank)


def _links(page: HtmlResponse, rows: Sequence[Row]) -> Iterator[Offer]:
    in_rows = {url for row in rows for url in (row.url, *row.cells.values())}
    base = resolve(page.url, page.xpath("//base/@href").get("")) or page.url
    safety = PageLinks(page.selector.root, page.url)
    for link in page.selector.root.iter("a"):
        url, caption = resolve(base, link.get("href", ""), page.encoding), caption_of(link)
        if host_of(url) and without_session(url) not in in_rows:
            offer = _as_offer(caption, follow(page.url, url), says_all=_says_all(caption))
            if offer and safety.may_follow(link):
                yield offer


def _buttons(form: Form) -> Iterator[Offer]:
    for button in form.buttons:
        is_export = _format_of(button.label) is not None or phrases("export").within(button.label)
        if is_export and _may_press(form, button):
            ticks = {box.name: box.value for box in form.controls if _asks_for_all(box)}
            request = form.request(ticks, button=button, strict=False)
            says_all = bool(ticks) or _says_all(button.label)
            if offer := _as_offer(button.label, request, says_all=says_all):
                yield offer


def _may_press(form: Form, button: Control) -> bool:
    """A form that would also mail or store the export is left alone."""
    candidate = Candidate(form, button, purpose_of(button), form.controls)
    has_side_effect = any(acts(field) or field.role is Role.STORE for field in candidate.fields)
    is_harmless = not (has_side_effect or find_hazard(candidate))
    return is_harmless and may_press(button.label, button.name, button.node.attributes)


def _asks_for_all(control: Control) -> bool:
    """As a box labelled "all rows" does, without which only the first page is exported."""
    return control.kind in ("checkbox", "radio") and phrases("all_rows").within(control.label)


def _says_all(caption: str) -> bool:
    return phrases("any").within(caption)


def _as_offer(caption: str, request: Request, *, says_all: bool) -> Offer | None:
    parts = urlsplit(without_session(request.url))
    address = f"{parts.path.rstrip('/').rpartition('/')[2]} {parts.query}"
    place = _format_of(caption)
    place = _format_of(address) if place is None else place
    if place is None:
        is_unreadable = not _UNREADABLE.isdisjoint(plain_words(f"{caption} {address}").split())
        if is_unreadable or not phrases("export").within(caption):
            return None
        place = len(_FORMATS)
    # A caption may count the matches: "Export 1,250 results".
    words = " ".join(word for word in plain_words(caption).split() if not word.isdecimal())
    return Offer((words, parts.path), request, (not says_all, place))


def _format_of(text: str) -> int | None:
    """The place in `_FORMATS` of the first format that a text names."""
    words = plain_words(text).split()
    return next((place for place, name in enumerate(_FORMATS) if name in words), None)
