"""A document's title and main text, from HTML, plain text or PDF."""

from __future__ import annotations

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from io import BytesIO
from typing import NamedTuple

from scrapy.http import HtmlResponse, JsonResponse, Response, TextResponse, XmlResponse

from hwcrawl.results.details import details, main_content
from hwcrawl.results.page import Page, lines_of, names_of, tag_of, text_of

# pypdf warns of every flaw that it works around.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)
_SKIP_LINKS = re.compile(r"^(?:(?:skip|jump) to \w+(?: \w+)?? ?)+\n", re.IGNORECASE | re.MULTILINE)
_FRAMING = ("div", "section", "form", "p", "ul", "ol", "table", "h1", "h2", "h3", "h4", "center")
_PARTING = " (?:[-–—|·»]|::) "
_CUT_SHORT = re.compile(r" ?(?:\.\.\.|…)$")
_TELLING_TITLE, _LONGEST_TITLE = 8, 200


class Document(NamedTuple):
    title: str = ""
    text: str = ""
    """Empty for a format that cannot be read."""
    canonical: str = ""
    """The address that the page gives as its own."""


Frame = Mapping[tuple[str, str], Collection[str]]
"""The texts that a site puts around every page, by the tag and names of their elements."""


def frame_of(no_match_page: Response) -> Frame:
    """A page with no record on it is all frame."""
    frame = defaultdict(set)
    for block in Page(no_match_page).root.iter(*_FRAMING):
        frame[tag_of(block), names_of(block)].add(text_of(block))
    return dict(frame)


def _drop_frame(page: Page, frame: Frame) -> None:
    for block in list(page.root.iter(*_FRAMING)):
        if (texts := frame.get((tag_of(block), names_of(block)))) and text_of(block) in texts:
            block.clear(keep_tail=True)


def best_title(document: Document, listed: str) -> str:
    """The result's title, where the page's own adds the site's name or names only the site."""
    title, lines = document.title, document.text.splitlines()
    if not (title and listed) or title in lines:
        return title or listed
    if re.fullmatch(rf"(?:.*{_PARTING})?{re.escape(listed)}(?:{_PARTING}.*)?", title):
        return listed
    start = _CUT_SHORT.sub("", listed)
    line = next((line for line in lines if line.startswith(start)), "")
    if not line or start in title or len(start) < _TELLING_TITLE:
        return title
    return line if start != listed and len(line) <= _LONGEST_TITLE else listed


def read_document(response: Response, frame: Frame | None = None) -> Document:
    # Servers often send a PDF under another type, so its own signature decides.
    if response.body.startswith(b"%PDF-"):
        return _read_pdf(response.body)
    if isinstance(response, HtmlResponse | XmlResponse):
        _drop_frame(page := Page(response), frame or {})
        main, title = main_content(page)
        canonical = response.xpath("//link[@rel='canonical']/@href").get("")
        return Document(title, _SKIP_LINKS.sub("", "\n".join(lines_of(main))), canonical)
    if isinstance(response, JsonResponse):
        cells = details(response)
        return Document(cells["title"], cells["text"] or "\n".join(filter(None, cells.values())))
    if isinstance(response, TextResponse):
        return Document(text=response.text.strip())
    return Document()


def _read_pdf(body: bytes) -> Document:
    from pypdf import PdfReader  # Most sites have no PDF, and it is slow to import.

    try:
        reader = PdfReader(BytesIO(body))
        title = str(reader.metadata.title or "") if reader.metadata else ""
        text = "\n".join(page.extract_text() for page in reader.pages)
    except Exception:  # pypdf's documentation warns that a damaged file may raise anything.
        return Document()
    # A font's own table can name half of a surrogate pair, which no feed can hold.
    return Document(title.strip(), text.encode(errors="replace").decode().strip())
