"""Links that change how many records a page lists."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from scrapy.http import HtmlResponse, Response
from w3lib.url import add_or_replace_parameter

from hwcrawl.languages import pattern
from hwcrawl.results import words
from hwcrawl.results.controls import controls
from hwcrawl.results.page import Page, text_of
from hwcrawl.results.reading import Link
from hwcrawl.results.urls import Address, resolve
from hwcrawl.safety import is_safe_link

ALL = 1_000_000
"""The size that stands for a "show all" link."""
_Offer = tuple[str, int, str]
"""A parameter, the size that it is set to, and the address that does so."""
ANY_SIZE = 500
"""What to ask of a site that takes any number."""
MOST_ROWS_AT_ONCE = 5000
"""Asking a site for more than this in one page could harm it."""
_MORE = re.compile(rf"\W*(?:{pattern('more_rows')}|{pattern('more')})\W*")
_GROWING = re.compile(rf"{words.SIZE_PARAM.pattern}|count$", re.IGNORECASE)
_SET_BY_SCRIPT = re.compile(r"""(?:[?&`'"](?=\w{1,30}=)|\.set\(['"])(\w{1,30})""")
_SIZE = re.compile(r"\D{0,12}(\d{1,5})\D{0,24}")


def page_sizes(response: Response, rows_shown: int) -> dict[int, str]:
    """The address of this search for each page size on offer.

    A size link shows the number that it sets. So do page links, but those count up in ones.
    """
    page = Page(response)
    here = Address.of(page.url)
    offers: dict[str, dict[int, str]] = defaultdict(dict)
    for control in controls(page):
        if _MORE.fullmatch(control.text) and isinstance(more := control.action(), Link):
            for name in _raised_sizes(more.url, here, rows_shown):
                # Such a list has no second page, so only a longer first one reaches the rest.
                size = ANY_SIZE if rows_shown < ANY_SIZE else MOST_ROWS_AT_ONCE
                offers[name][size] = add_or_replace_parameter(more.url, name, str(size))
        number = _SIZE.fullmatch(control.text)
        link = control.action() if number or words.ALL.fullmatch(control.text) else None
        if not isinstance(link, Link) or "?" not in link.url:
            continue
        if not is_safe_link(link.url, control.text):
            continue
        there = Address.of(link.url)
        if re.search(words.NEXT, control.text) or words.NOT_NEXT.search(control.text):
            continue
        for name, setting in there.params.items():
            if number and setting == number[1]:
                offers[name].setdefault(int(setting), link.url)
            elif (
                not number and setting != here.params.get(name) and _lifts_limit(name, control.text)
            ):
                offers[name].setdefault(ALL, link.url)
    if isinstance(response, HtmlResponse):
        listed = *_listed_addresses(response, page.base), *_scripted_sizes(response, rows_shown)
        for name, size, url in listed:
            offers[name].setdefault(size, url)
    named = (found for name, found in offers.items() if _are_sizes(name, found, rows_shown))
    return max(named, key=len, default={})


def size_parameter(next_url: str, rows_shown: int) -> str | None:
    """The parameter in which a link to the next page spells out the page size."""
    params = Address.of(next_url).params
    names = (name for name, setting in params.items() if setting == str(rows_shown))
    return next(filter(words.SIZE_PARAM.search, names), None)


def _listed_addresses(response: HtmlResponse, base: str) -> Iterator[_Offer]:
    """The numbered options of lists that jump to an address."""
    for option in response.xpath("//option[contains(@value, '?')]"):
        number = _SIZE.fullmatch(text_of(option.root))
        if number and (url := resolve(base, option.attrib["value"])) and is_safe_link(url):
            names = (name for name, value in Address.of(url).params.items() if value == number[1])
            yield from ((name, int(number[1]), url) for name in names)


def _scripted_sizes(response: HtmlResponse, rows_shown: int) -> Iterator[_Offer]:
    """The sizes in a list that no form sends, under the parameter that a script sets."""
    for menu in response.xpath("//select[not(ancestor::form or @form)]"):
        values = [o.attrib.get("value") or text_of(o.root) for o in menu.xpath(".//option")]
        if str(rows_shown) in values and all(re.fullmatch(r"\d{1,5}", value) for value in values):
            code = [*menu.xpath("@onchange").getall(), *response.xpath("//script/text()").getall()]
            names = [*menu.xpath("@name").getall(), *_SET_BY_SCRIPT.findall(" ".join(code))]
            for name in islice(filter(words.SIZE_PARAM.search, names), 1):
                for size in values:
                    yield name, int(size), add_or_replace_parameter(response.url, name, size)


def _raised_sizes(url: str, here: Address, rows_shown: int) -> Iterator[str]:
    """The parameters by which a "more" link asks for this list again, only longer."""
    there = Address.of(url)
    for name, setting in there.params.items() - here.params.items():
        is_size = _GROWING.search(name) and re.fullmatch(r"\d{1,4}", setting)
        if is_size and rows_shown < int(setting) and is_safe_link(url):
            yield name


def _lifts_limit(name: str, text: str) -> bool:
    return bool(words.SIZE_PARAM.search(name)) or (" " in text and "all" in name.lower())


def _are_sizes(name: str, offers: dict[int, str], rows_shown: int) -> bool:
    if _GROWING.search(name) or offers.keys() == {ALL}:
        return max(offers) >= rows_shown
    round_numbers = all(size % 5 == 0 or size % 12 == 0 for size in offers)
    return (
        len(offers) > 1
        and round_numbers
        and min(offers) <= 100
        and not words.PAGE_PARAM.search(name)
    )
