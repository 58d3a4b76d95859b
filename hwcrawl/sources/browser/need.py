"""Signs, in a page as the server sent it, that a browser would show more."""

from __future__ import annotations

import re
from collections.abc import Iterable

from scrapy.http import HtmlResponse, Response

from hwcrawl.forms import Kind, refusals
from hwcrawl.results.details import details

_SCRIPT = "//script[not(contains(@type, 'json'))]"
_LOOSE_BOX = "//input[not(ancestor::form or @form)][not(@type) or @type='text' or @type='search']"
_EMPTY_TABLE = "//table[.//th][not(.//td)]"
_NOSCRIPT = re.compile(r"<noscript\b.*?</noscript>", re.IGNORECASE | re.DOTALL)
_LITTLE_TEXT = 200
_NO_TEXT = 20


def has_scripts(response: Response) -> bool:
    return isinstance(response, HtmlResponse) and bool(response.xpath(_SCRIPT))


def awaits_rows(response: Response) -> bool:
    return has_scripts(response) and bool(response.xpath(_EMPTY_TABLE))


def texts_of(response: Response) -> list[str]:
    return response.xpath("//body//text()[not(ancestor::script or ancestor::style)]").getall()


def main_text(response: Response) -> str:
    """Less what the page says only to visitors without JavaScript."""
    if isinstance(response, HtmlResponse):
        response = response.replace(body=_NOSCRIPT.sub("", response.text))
    return " ".join(details(response)["text"].split())


def is_bare(response: Response) -> bool:
    """Whether a page says no more than "Loading"."""
    return len(main_text(response)) < _NO_TEXT


def may_lack_content(response: Response, cells: Iterable[str]) -> bool:
    """Whether a record's page has scripts, and hardly a word or none of what the list showed."""
    if not has_scripts(response):
        return False
    text = main_text(response)
    return len(text) < _LITTLE_TEXT or not any(len(c) > 3 and c[:30] in text for c in cells)


def lacks_content(response: Response) -> bool:
    """Whether a page with scripts has little more than a heading between its menus."""
    return has_scripts(response) and len(main_text(response)) < _LITTLE_TEXT


def is_shell(response: Response) -> bool:
    """Whether the page has a box that only a script can send, an empty table, or hardly a word."""
    if not has_scripts(response):
        return False
    return (
        bool(response.xpath(f"{_LOOSE_BOX} | {_EMPTY_TABLE}"))
        or any(refusal.kind is Kind.SCRIPT for refusal in refusals(response))
        or (
            sum(len(text.strip()) for text in texts_of(response)) < _LITTLE_TEXT
            and not response.xpath("//a")
        )
    )
