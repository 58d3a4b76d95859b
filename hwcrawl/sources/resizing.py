"""The page sizes that a site offers."""

from __future__ import annotations

from contextlib import suppress

from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms import Field, FormError
from hwcrawl.forms.display import page_size_controls
from hwcrawl.results import ALL, page_sizes
from hwcrawl.sources.referrer import follow

_BOX_SIZES = (500, 100)


def sizes_of(field: Field) -> dict[int, str]:
    """The value that asks for each size. An option with no number in it means all."""
    if field.options:
        digits = ("".join(filter(str.isdecimal, option.label))[:7] for option in field.options)
        return {
            int(n or ALL): option.value for n, option in zip(digits, field.options, strict=True)
        }
    stated = field.hints.max or ""
    most = int(stated[:7]) if stated.isdecimal() else ALL
    return {min(size, most): str(min(size, most)) for size in _BOX_SIZES}


def resize_requests(response: Response, rows: int) -> dict[int, Request]:
    """By size, the request that shows a result page again with so many rows."""
    requests = {size: follow(response.url, url) for size, url in page_sizes(response, rows).items()}
    with suppress(FormError):
        for candidate, field in page_size_controls(response, rows):
            for size, value in sizes_of(field).items():
                request = candidate.form.request({field.name: value}, button=candidate.button)
                requests.setdefault(size, request)
    return requests
