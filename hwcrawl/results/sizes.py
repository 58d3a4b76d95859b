"""Links that change how many records a page lists."""

from __future__ import annotations

import re
from collections import defaultdict

from scrapy.http import Response

from hwcrawl.links import is_safe_link
from hwcrawl.results import words
from hwcrawl.results.controls import controls
from hwcrawl.results.page import Page
from hwcrawl.results.reading import Link
from hwcrawl.results.urls import Address

ALL = 1_000_000
"""The size that stands for a "show all" link."""
_SIZE = re.compile(r"\D{0,12}(\d{1,5})\D{0,24}")


def page_sizes(response: Response, rows_shown: int) -> dict[int, str]:
    """The address of this search for each page size on offer.

    A size link shows the number that it sets. So do page links, but those count up in ones.
    """
    page = Page(response)
    here = Address.of(page.url)
    offers: dict[str, dict[int, str]] = defaultdict(dict)
    for control in controls(page):
        number = _SIZE.fullmatch(control.text)
        if not (number or words.ALL.fullmatch(control.text)):
            continue
        link = control.turn()
        if not isinstance(link, Link) or not is_safe_link(link.url, control.text):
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
    named = (found for name, found in offers.items() if _are_sizes(name, found, rows_shown))
    return max(named, key=len, default={})


def _lifts_limit(name: str, text: str) -> bool:
    return bool(words.SIZE_PARAM.search(name)) or (" " in text and "all" in name.lower())


def _are_sizes(name: str, offers: dict[int, str], rows_shown: int) -> bool:
    if words.SIZE_PARAM.search(name) or offers.keys() == {ALL}:
        return max(offers) >= rows_shown
    round_numbers = all(size % 5 == 0 or size % 12 == 0 for size in offers)
    return (
        len(offers) > 1
        and round_numbers
        and min(offers) <= 100
        and not words.PAGE_PARAM.search(name)
    )
