"""Lifts a filter that the form has no control for, such as the tabs "Open" and "Closed".

The form carries the chosen tab in a hidden field, or leaves it to the site's default. The site's
total then counts one tab alone, and would pass for a proof that nothing is missing.
"""

from __future__ import annotations

import re
from collections import defaultdict
from urllib.parse import parse_qsl, urlsplit

from scrapy.http import HtmlResponse, Response

from hwcrawl.languages import entries
from hwcrawl.probing.prober import Probe, Prober
from hwcrawl.proof.facts import Narrower, ScopeCheck, Widening
from hwcrawl.results.facets import other_views
from hwcrawl.safety import is_safe_link
from hwcrawl.sources.form_values import FormValues
from hwcrawl.urls import resolve

_STATE = re.compile(r"stat(?:e|us)$", re.IGNORECASE)
_LIVE = frozenset(entries("phrases", "tab_live"))
_OVER = frozenset(entries("phrases", "tab_over"))
_EVERY = frozenset(entries("phrases", "tab_every"))
_MOST_TABS = 2


async def lift_tabs(prober: Prober, context: FormValues) -> list[ScopeCheck]:
    """Widen the base where a probe shows a gain. Gives a check for each tab that stays."""
    usual = await prober.probe(context)
    if not usual.page:
        return []
    response = usual.page.response
    search = prober.source.search
    shown = {name for field in search.fields for name in field.names}
    tabs = [
        (name, offered)
        for name, offered in _linked_values(response).items()
        if name not in shown and _hides(name, search.form.hidden.get(name), offered)
    ]
    checks = []
    for name, offered in tabs[:_MOST_TABS]:
        usual = await prober.probe(context)
        for value in sorted(v for v in offered if v.lower() in _EVERY) or ["all", ""]:
            if _is_wider(await prober.probe(context | FormValues({name: value})), usual):
                prober.extend_base(FormValues({name: value}))
                break
        else:
            if any(value.lower() in _OVER for value in offered):
                checks.append(ScopeCheck(Narrower.LINK, name, Widening.STILL_FILTERS))
    views = other_views(response) if not context.values else {}
    untried = [name for name in views if name not in {*shown, *dict(tabs), *search.addressed}]
    for name in untried[:_MOST_TABS]:
        # What this lists and the blank search does not, a later check will notice.
        usual, view = await prober.probe(), FormValues({name: views[name]})
        probe = await prober.probe(view, like=usual)
        if probe.overlaps(usual) and probe.exceeds(usual):
            prober.extend_base(view)
    return checks


def _is_wider(probe: Probe, usual: Probe) -> bool:
    """The count may be one tab's, so new rows among the known ones are a gain too."""
    is_mixed = probe.overlaps(usual) and not probe.repeats(usual)
    return probe.exceeds(usual) or (is_mixed and not usual.exceeds(probe))


def _hides(name: str, held: str | None, offered: set[str]) -> bool:
    """Whether a parameter that the form holds so, or lacks, seems to choose one tab of several."""
    others = {value.lower() for value in offered if value != held}
    is_tab = (held or "").lower() in _LIVE or (not held and bool(_STATE.search(name)))
    return is_tab and bool(others & (_OVER | _EVERY))


def _linked_values(response: Response) -> dict[str, set[str]]:
    """The values that the page's links to itself give to each parameter."""
    hrefs = response.xpath("//a/@href").getall() if isinstance(response, HtmlResponse) else []
    path = urlsplit(response.url).path
    values = defaultdict(set)
    for href in dict.fromkeys(href for href in hrefs if "?" in href):
        parts = urlsplit(url := resolve(response.url, href))
        if parts.path == path and is_safe_link(url):
            for name, value in parse_qsl(parts.query):
                values[name].add(value)
    return values
