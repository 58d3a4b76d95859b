"""What a reply shows beside the form's own page: that it is a frame, a refusal, or cut short."""

from __future__ import annotations

import re
from functools import cached_property

from scrapy.http import HtmlResponse, Response

from hwcrawl.languages import pattern
from hwcrawl.results import wall
from hwcrawl.results.page import Page, text_of
from hwcrawl.safety import is_safe_link
from hwcrawl.site import Site
from hwcrawl.urls import resolve

_SHOWS_RESULTS = re.compile(pattern("shows_results"), re.IGNORECASE)
_RESULT_FRAME = re.compile(r"result|list|hits|treffer|main|content", re.IGNORECASE)
_OPENING_TAG = re.compile(rb"<html", re.IGNORECASE)
_CLOSING_TAG = re.compile(rb"</html", re.IGNORECASE)
_EXPIRED = re.compile(pattern("expired"), re.IGNORECASE)
_REFRESH_HEADER = re.compile(r"\s*(\d{1,6})[\d.]*\s*[;,]?\s*(?:url\s*=\s*)?['\"]?([^'\"]*)", re.I)
_TIMED_SCRIPT = re.compile(
    r"""setTimeout\([^;]{0,60}?location(?:\.reload\(|(?:\.href\s*=|\s*=|\.replace\()\s*['"]([^'"]+))"""
)
_FEW_LINES = 3
_LONGEST_WAIT = 30
"""A refresh after more seconds than this is a session's time-out."""
_SCRIPTED_WAIT = 2.0


class ReplyChecks:
    """Compares replies with the form's own page, and with the site's other lists."""

    def __init__(self, form_page: Response, site: Site) -> None:
        self._form_page = form_page
        self._site = site
        self._lists_close = False

    def is_turned_back(self, response: Response) -> bool:
        """Whether a reply without records may only mean that our session or token is gone."""
        new = self._new_lines(Page(response))
        return not new or any(map(_EXPIRED.search, new)) or bool(wall(response))

    def note_list(self, response: Response) -> None:
        self._lists_close = self._lists_close or bool(_CLOSING_TAG.search(response.body))

    def is_cut_short(self, response: Response) -> bool:
        """Whether a list lacks the closing tag that the site's other lists have.

        HTTP cannot tell, if the script that wrote the page died or the reply stated no length.
        """
        body = response.body
        is_document = self._lists_close and _OPENING_TAG.search(body, 0, 2000)
        return bool(is_document) and not _CLOSING_TAG.search(body)

    def refresh(self, response: Response) -> tuple[float, str] | None:
        """After how many seconds, and where to, if this is a page that says "please wait"."""
        if not isinstance(response, HtmlResponse):
            return None
        header = (response.headers.get("Refresh") or b"").decode("latin-1")
        if stated := _REFRESH_HEADER.match(header):
            seconds, url = float(stated[1]), resolve(response.url, stated[2])
        elif response.meta_refresh:
            seconds, url = response.meta_refresh.delay, response.meta_refresh.url
        elif scripted := _TIMED_SCRIPT.search(response.text):
            seconds, url = _SCRIPTED_WAIT, resolve(response.url, scripted[1] or "")
        else:
            return None
        is_safe = url == response.url or (self._site.contains(url) and is_safe_link(url))
        is_brief = seconds <= _LONGEST_WAIT and is_safe
        # What the form's own page does too is the site's way on every page.
        if not is_brief or self._form_moves_on:
            return None
        return (seconds, url) if 0 < len(self._new_lines(Page(response))) <= _FEW_LINES else None

    @cached_property
    def _form_moves_on(self) -> bool:
        page = self._form_page
        return isinstance(page, HtmlResponse) and bool(
            page.meta_refresh or _TIMED_SCRIPT.search(page.text)
        )

    def frame(self, response: Response) -> str | None:
        """The address of the results, if this page is little more than a frame or link to them."""
        page = Page(response)
        if len(new := self._new_lines(page)) > _FEW_LINES:
            return None
        ranked = []
        for link in page.root.iter("a"):
            text, url = text_of(link), resolve(page.base, link.get("href", ""))
            is_new = _SHOWS_RESULTS.fullmatch(text) and any(text in line for line in new)
            if is_new and self._site.contains(url) and is_safe_link(url, text):
                ranked.append((1, url))
        for frame in page.root.iter("frame", "iframe"):
            source = frame.get("src", "").strip()
            url = resolve(page.base, source)
            names = f"{frame.get('name')} {frame.get('id')} {source}"
            rank = ("?" in source) + bool(_RESULT_FRAME.search(names))
            if source and rank and self._site.contains(url) and is_safe_link(url):
                ranked.append((rank, url))
        return max(ranked)[1] if ranked else None

    def _new_lines(self, page: Page) -> set[str]:
        return set(page.lines()) - self._form_lines

    @cached_property
    def _form_lines(self) -> set[str]:
        return set(Page(self._form_page).lines())
