"""A document's title and main text, from HTML, plain text or PDF."""

from __future__ import annotations

import logging
import re
from io import BytesIO
from typing import NamedTuple

from scrapy.http import HtmlResponse, JsonResponse, Response, TextResponse, XmlResponse

from hwcrawl.results.details import details

# pypdf warns of every flaw that it works around.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)
_SKIP_LINKS = re.compile(r"^(?:(?:skip|jump) to \w+(?: \w+)?? ?)+\n", re.IGNORECASE | re.MULTILINE)


class Document(NamedTuple):
    title: str = ""
    text: str = ""
    """Empty for a format that cannot be read."""
    canonical: str = ""
    """The address that the page gives as its own."""


def read_document(response: Response) -> Document:
    # Servers often send a PDF under another type, so its own signature decides.
    if response.body.startswith(b"%PDF-"):
        return _read_pdf(response.body)
    if isinstance(response, HtmlResponse | XmlResponse):
        cells = details(response)
        canonical = response.xpath("//link[@rel='canonical']/@href").get("")
        return Document(cells["title"], _SKIP_LINKS.sub("", cells["text"]), canonical)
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
