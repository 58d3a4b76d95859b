"""Signs, in a page as the server sent it, that a browser would show more."""

from __future__ import annotations

from scrapy.http import HtmlResponse, Response

from hwcrawl.forms import Kind, refusals

_SCRIPT = "//script[not(contains(@type, 'json'))]"
_AWAITS_SCRIPT = (
    "//input[not(ancestor::form or @form)][not(@type) or @type='text' or @type='search']"
    " | //table[.//th][not(.//td)]"
)
_LITTLE_TEXT = 200


def has_scripts(response: Response) -> bool:
    return isinstance(response, HtmlResponse) and bool(response.xpath(_SCRIPT))


def is_shell(response: Response) -> bool:
    """Whether the page has a box that only a script can send, an empty table, or hardly a word."""
    if not has_scripts(response):
        return False
    texts = response.xpath("//body//text()[not(ancestor::script or ancestor::style)]").getall()
    return (
        bool(response.xpath(_AWAITS_SCRIPT))
        or any(refusal.kind is Kind.SCRIPT for refusal in refusals(response))
        or (sum(len(text.strip()) for text in texts) < _LITTLE_TEXT and not response.xpath("//a"))
    )
