"""The small forms on a result page that only change how the results are shown."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import urlsplit

from scrapy.http import HtmlResponse, Response

from hwcrawl.forms.candidates import Candidate, candidates_of
from hwcrawl.forms.form import read_forms
from hwcrawl.forms.hazards import find_hazard
from hwcrawl.forms.model import Field, Role
from hwcrawl.urls import resolve


def page_size_controls(response: Response, rows: int) -> Iterator[tuple[Candidate, Field]]:
    """Each page-size field that is safe to send."""
    for form in read_forms(response):
        candidate = candidates_of(form)[0]
        sizes = [f for f in candidate.fields if _is_page_size(f, rows) and not f.is_hidden]
        if sizes and _only_shows(candidate, response) and not find_hazard(candidate):
            yield candidate, sizes[0]


def _only_shows(candidate: Candidate, response: Response) -> bool:
    """A POST may store a preference, unless it goes where the numbered page links do."""
    if candidate.method == "GET":
        return True
    if candidate.filters or not isinstance(response, HtmlResponse):
        return False
    page_links = response.xpath("//a[number(.) = 2]/@href").getall()
    paths = {urlsplit(resolve(response.url, href)).path for href in page_links}
    path = urlsplit(candidate.action).path
    # A site that is searched by GET has no cause to POST to that same page, but to store.
    return path in paths - {urlsplit(response.url).path}


def _is_page_size(field: Field, rows: int) -> bool:
    """By its words, or because it is set to the number of rows shown."""
    is_box = field.role is Role.TEXT and not field.is_keywords
    return field.role is Role.PAGE_SIZE or (is_box and field.default == {field.name: str(rows)})
