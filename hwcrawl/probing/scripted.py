"""Tells a form whose results only a script can show."""

from __future__ import annotations

from collections.abc import Sequence

from scrapy.http import Response

from hwcrawl.forms import Field, Role
from hwcrawl.probing.opening import text_boxes
from hwcrawl.probing.prober import NONSENSE, Prober
from hwcrawl.sources.browser.signs import has_scripts, texts_of
from hwcrawl.sources.form_values import FormValues


async def shows_one_page(prober: Prober, fields: Sequence[Field], words: Sequence[str]) -> bool:
    """Whether a page with scripts says the very same through three different searches."""
    if prober.source.is_rendered or not has_scripts(prober.source.start_page):
        return False
    searches = [(box.name, word) for box in text_boxes(fields) for word in (NONSENSE, *words[:1])]
    searches += [(f.name, o.value) for f in fields if f.role is Role.CHOICE for o in f.options[-2:]]
    blank = (await prober.probe()).page
    for name, value in searches[:2]:
        probe = await prober.probe(FormValues({name: value}, (value,)), nonsense=value == NONSENSE)
        if not (blank and probe.page and _is_same(probe.page.response, blank.response)):
            return False
    return bool(searches)


def _is_same(one: Response, other: Response) -> bool:
    """A token may differ from page to page. A server that echoes the query has read it."""
    boxes = "//input[not(@type='hidden')]/@value | //option[@selected]"
    return all(map(has_scripts, (one, other))) and all(
        read(one) == read(other) for read in (texts_of, lambda page: page.xpath(boxes).getall())
    )
