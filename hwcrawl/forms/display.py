"""The small forms on a result page that only change how the results are shown."""

from __future__ import annotations

from collections.abc import Iterator

from scrapy.http import Response

from hwcrawl.forms.candidates import Candidate, candidates_of
from hwcrawl.forms.form import read_forms
from hwcrawl.forms.model import Field, Role
from hwcrawl.forms.safety import find_hazard


def page_size_controls(response: Response, rows: int) -> Iterator[tuple[Candidate, Field]]:
    """Each page-size field that is safe to send. A POST may store a preference, so none is."""
    for form in read_forms(response):
        candidate = candidates_of(form)[0]
        sizes = [f for f in candidate.fields if _is_page_size(f, rows) and not f.is_hidden]
        if sizes and candidate.method == "GET" and not find_hazard(candidate):
            yield candidate, sizes[0]


def _is_page_size(field: Field, rows: int) -> bool:
    """By its words, or because it is set to the number of rows shown."""
    is_box = field.role is Role.TEXT and not field.is_keywords
    return field.role is Role.PAGE_SIZE or (is_box and field.default == {field.name: str(rows)})
