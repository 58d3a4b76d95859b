"""Finds a page's search as a visitor would: it may have to be opened, or lead to a fuller one."""

from __future__ import annotations

import re
from collections import Counter
from urllib.parse import parse_qsl, urljoin, urlsplit

from w3lib.url import url_query_cleaner

from hwcrawl.forms import Option
from hwcrawl.sources.browser.form import RenderedForm, opener_of, options_of
from hwcrawl.sources.browser.paging import shows_all
from hwcrawl.sources.browser.tab import Snapshot, Tab

_MOST_CHOICES = 200


async def find_form(tab: Tab, start: Snapshot) -> RenderedForm | None:
    form = RenderedForm.find(tab.traffic.page, start)
    if not (form and form.is_in_sight) and (opener := opener_of(start)):
        await tab.act("press", opener)
        form = RenderedForm.find(tab.traffic.page, await tab.snapshot(), opener) or form
    if form and (page := await _full_results(tab, form)):
        await tab.load(page)
        fuller = RenderedForm.find(page, await tab.snapshot())
        return fuller or form
    return form


async def _full_results(tab: Tab, form: RenderedForm) -> str | None:
    """The page to which a box that suggests a few matches leads for all of them."""
    box, *others = form.controls
    word = commonest_word(form.snapshot.view.text)
    if others or not word or not (box.node.get("aria-autocomplete") or not form.search.is_main):
        return None
    await tab.act("fill", box.name, [word])
    shown = await tab.snapshot()
    for link in shown.view.root.xpath("//a[contains(@href, '=')]"):
        url = urljoin(shown.base, link.get("href"))
        names = [name for name, text in parse_qsl(urlsplit(url).query) if text == word]
        if names and shows_all(link) and tab.traffic.network.site.contains(url):
            return url_query_cleaner(url, names, remove=True)
    return None


def commonest_word(text: str) -> str | None:
    counted = Counter(re.findall(r"[^\W\d]{4,}", text)).most_common(1)
    return counted[0][0] if counted else None


async def filled_options(tab: Tab, form: RenderedForm) -> dict[str, list[Option]]:
    """The options that each empty select gets from the choices in the select before it."""
    selects = [control for control in form.controls if control.kind == "select"]
    found: dict[str, dict[Option, None]] = {s.name: {} for s in selects if len(s.options) < 2}
    tried = 0

    async def explore(position: int, options: list[Option]) -> None:
        nonlocal tried
        if position + 1 == len(selects) or (child := selects[position + 1]).name not in found:
            return
        for option in options:
            if option.value and (tried := tried + 1) <= _MOST_CHOICES:
                await tab.act("fill", selects[position].name, [option.value])
                shown = options_of(await tab.snapshot(), child.name)
                found[child.name] |= dict.fromkeys(o for o in shown if o.value)
                await explore(position + 1, shown)

    for position, select in enumerate(selects):
        await explore(position, list(select.options))
    return {name: list(options) for name, options in found.items()}
