"""Links, buttons and lists that divide records by letters, years or months."""

from __future__ import annotations

import re
from html import escape

from scrapy.http import Response, TextResponse

from hwcrawl.results.page import Page, text_of
from hwcrawl.urls import ends_in_month

YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)")
_INITIALS = re.compile(r"\W*(?:[^\W\d](?:\s*[-–]\s*[^\W\d])?|0\s*[-–]\s*9)\W*|#")
_ONE_WORD = re.compile(r"\W*[^\W\d]+\W*")
_JUMP = re.compile(r"""location(?:\.href)?\s*=\s*['"]([^'"]+)['"]\s*\+\s*this\b""")
SHORTEST_BAR = 4
"""Fewer buttons with one letter each are rather a font size or a close button than an index."""


def scripted_series(response: Response) -> list[str]:
    """The labels of a bar of letters or years that only a script can operate."""
    scripted = "//a[@href='#' or starts-with(@href, 'javascript:')] | //button"
    labels = dict.fromkeys(map(text_of, Page(response).root.xpath(scripted)))
    series = [label for label in labels if is_series_label(label) and len(label.split()) == 1]
    return series if len(series) >= SHORTEST_BAR else []


def with_menus_as_links(response: Response) -> Response:
    """A list whose options are addresses is a row of links that a script follows."""
    if not isinstance(response, TextResponse) or response.selector.type != "html":
        return response
    links = ""
    for menu in response.xpath("//select"):
        jump = _JUMP.search(menu.attrib.get("onchange", ""))
        for option in menu.xpath("option[@value]"):
            label = option.xpath("normalize-space()").get("")
            address = (jump[1] if jump else "") + option.attrib["value"]
            if is_series_label(label) and (address.startswith("/") or "?" in address):
                link = f'<a href="{escape(address)}">{escape(label)}</a>'
                links += f"<b>{escape(label)}</b>" if "selected" in option.attrib else link
    return response.replace(body=f"{response.text}<p>{links}</p>") if links else response


def is_series_label(label: str) -> bool:
    """Whether a label is an initial, a run of initials, or a short name with a year."""
    is_year = bool(YEAR.search(label)) and len(label.split()) <= 3
    return is_year or bool(_INITIALS.fullmatch(label))


def is_in_series(label: str, url: str) -> bool:
    """Whether a link is a letter, a year or, in any language, a month of some year.

    >>> is_in_series("März", "/urteile/2021/03/"), is_in_series("Smith", "/urteile/2021/348/")
    (True, False)
    """
    return is_series_label(label) or (bool(_ONE_WORD.fullmatch(label)) and ends_in_month(url))
