"""Fetches records' own pages, through a browser if the site sends them as empty shells."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from scrapy.http import HtmlResponse, Response

from hwcrawl.sources.browser.finding import render
from hwcrawl.sources.browser.need import is_bare, main_text, may_lack_content
from hwcrawl.sources.context import Context
from hwcrawl.sources.visits import enter
from hwcrawl.tasks import Unanswered
from hwcrawl.urls import looks_like_file

_NOTE = "own pages are shells"


def page_address(url: str) -> str:
    """An address less its fragment, unless that names a page of an application.

    >>> page_address("/a#usage"), page_address("/#/a?id=usage")
    ('/a', '/#/a?id=usage')
    """
    address, _, fragment = url.partition("#")
    return url if fragment.startswith(("/", "!")) else address


async def own_page(
    context: Context, url: str, cells: Collection[str], referrer: str | None
) -> Response:
    """`cells` are what the list showed of the record. The first page decides for the site."""
    ledger = context.ledger
    is_allowed = context.arguments.render != "never" and not looks_like_file(url)
    if is_allowed and ledger.note(_NOTE):
        with suppress(Unanswered):  # It may be a file, which a browser does not show.
            return await render(url)
    plain = await enter(context, url, referrer=referrer)
    is_page = isinstance(plain, HtmlResponse) and plain.status < 400
    if not (is_allowed and is_page) or ledger.note(_NOTE) is False:
        return plain
    shown = plain
    if may_lack_content(plain, cells):
        try:
            shown = await render(url)
        except Unanswered:
            if is_bare(plain):
                raise
    # Scripts add a few words to most pages.
    is_shell = shown is not plain and len(main_text(shown)) > 1.5 * len(main_text(plain))
    if ledger.note(_NOTE) is None:
        ledger.set_note(_NOTE, is_shell)
    return shown if is_shell else plain
