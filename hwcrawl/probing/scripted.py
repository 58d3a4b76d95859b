"""Decides when a form that plain HTTP can send needs a browser all the same.

Its results may be drawn by a script, or its pager or one of its controls may work only through one.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from scrapy.http import Response

from hwcrawl.forms import Field, FormError, Role, Search, ValueType
from hwcrawl.probing.prober import NONSENSE, Probe, Prober
from hwcrawl.probing.seed import text_boxes
from hwcrawl.proof.facts import BrowserWanted, UnturnedPager
from hwcrawl.proof.rules import USUAL_CAP_STEP
from hwcrawl.query import stated
from hwcrawl.results import Click
from hwcrawl.sources.browser.need import has_scripts, texts_of
from hwcrawl.sources.browser.source import BrowserSource
from hwcrawl.sources.browser.window import RenderError
from hwcrawl.sources.context import Context
from hwcrawl.sources.form import FormSource
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.handover.learn import without_browser
from hwcrawl.sources.handover.scripted_form import UnpagedForm
from hwcrawl.sources.search_page import SearchPage, searches_on
from hwcrawl.sources.source import Source
from hwcrawl.sources.visits import load_page
from hwcrawl.tasks import Unanswered

_FRAMEWORK_STATE = re.compile(r"^__|faces\.|token|csrf", re.IGNORECASE)
_MENU_ATTRIBUTES = ("role", "aria-haspopup", "data-toggle", "data-bs-toggle")
_MENU = re.compile(r"combobox|listbox|dropdown")
_USUAL_PAGE_STEPS = (5, 6, 8)
"""Lists are paged in tens and twenty-fives, and grids in multiples of their columns."""
_LONGEST_PAGE = 1000
"""A longer list is not one page of several, however round its length."""


class Revival(NamedTuple):
    source: Source
    is_for_pager: bool
    """Otherwise it is worth using only if it makes a further field work."""


async def scripted_source(context: Context, plain: Source) -> Source | None:
    """With `render=auto`, the same search as its scripts make it. Raises `Unanswered`."""
    browser = await _in_browser(context, plain) if has_scripts(plain.start_page) else None
    return browser and await without_browser(context, browser)


def shadowed_fields(context: Context, source: Source, fields: Sequence[Field]) -> list[Field]:
    """The fields whose values a script may be copying into hidden ones."""
    may_render = context.arguments.render == "auto" and not source.is_rendered
    if not (may_render and has_scripts(source.start_page)):
        return []
    # A hidden value under a control's own name is only what an unticked box sends.
    own_names = {name for field in source.fields for name in field.names}
    hidden = {
        _stem(name): value
        for name, value in source.hidden.items()
        if name not in own_names and not _FRAMEWORK_STATE.search(name)
    }
    wanted = {condition.field for condition in context.arguments.where}

    def is_shadowed(field: Field) -> bool:
        stem = _stem(field.name)
        has_namesake = len(stem) > 1 and any(stem in name for name in hidden)
        # These are probed in any case, so a wrong suspicion costs nothing.
        is_probed = field.value_type is ValueType.DATE or bool(wanted & {field.name, field.label})
        return has_namesake or (is_probed and "" in hidden.values())

    return [field for field in fields if field.role.filters and is_shadowed(field)]


async def revived_source(
    context: Context, prober: Prober, has_dead_field: bool, whole_list: Probe | None
) -> Revival | None:
    """Another source for a form that lists records, if a script may hold some of them back.

    A dead pager stays on record as an `UnturnedPager` until the caller has taken up that source.
    `whole_list` is a search for everything, if reading that through would do the job.
    """
    plain, ledger = prober.source, context.ledger
    hits = sorted(prober.hits, key=lambda hit: (-len(hit.rows), -(hit.count or 0)))
    if plain.is_rendered or not isinstance(plain, FormSource) or not hits:
        return None
    ledger.replace_facts([BrowserWanted], [])
    if has_dead_pager := _has_dead_pager(plain, hits[0]):
        ledger.add_fact(UnturnedPager(plain.url))
    has_dead_control = has_dead_field or _has_unsent_control(plain.search)
    may_page_by_script = has_dead_pager or _may_hide_pager(hits)
    if not may_page_by_script and (not has_dead_control or await reaches_total(plain, whole_list)):
        return None
    known = [hit.form_values for hit in hits]
    try:
        browser = await _in_browser(context, plain)
        turns_pages = browser and may_page_by_script and await browser.turns_pages(known[0])
    except (Unanswered, FormError) as failure:
        is_short_of_total = (hits[0].count or 0) > len(hits[0].rows)
        would_help = has_dead_pager or has_dead_field or is_short_of_total
        if would_help and isinstance(failure.__cause__, RenderError):
            ledger.add_fact(BrowserWanted(str(failure.__cause__)))
        return None
    if turns_pages:
        ledger.add_fact(UnturnedPager(plain.url))
    if browser and (turns_pages or has_dead_control):
        source = await without_browser(context, browser, known, or_list=not plain.search.has_form)
        return Revival(source, is_for_pager=bool(turns_pages or has_dead_pager))
    if browser and has_dead_pager:
        return Revival(UnpagedForm.like(context, plain), is_for_pager=True)
    return None


async def reaches_total(source: Source, probe: Probe | None) -> bool:
    """Whether a search's pages go as far as its total, so that no control is needed to split it.

    The last page tells, and the harvest would have to fetch it in any case.
    """
    if not (probe and probe.page and probe.reading and probe.rows):
        return False
    total, size = stated(probe.reading.total), len(probe.rows)
    if not total or total % USUAL_CAP_STEP == 0:  # The count may have stopped where the list does.
        return False
    if total <= size or not probe.page.can_skip:
        return total == size
    full_pages, rest = divmod(total - 1, size)
    try:
        last = await source.page(probe.form_values, full_pages, probing=True)
    except Unanswered:
        return False
    rows = last.reading.rows
    return len(rows) == rest + 1 and rows[0] not in probe.rows and not last.reading.next


async def _in_browser(context: Context, plain: Source) -> BrowserSource | None:
    if context.arguments.render != "auto":
        return None
    if not plain.search.has_form:
        page = await load_page(context, plain.search.form.page_url, in_browser=True)
        return BrowserSource(context, SearchPage.of_list(page))
    page = await load_page(context, plain.url, in_browser=True)
    sources = [BrowserSource(context, each) for each in searches_on(page, context.corrections)]
    alike = (source for source in sources if source.form.is_like(plain.search))
    return next(alike, sources[0] if sources else None)


def _stem(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _has_dead_pager(source: Source, longest: Probe) -> bool:
    page, typed = longest.page, longest.form_values.typed
    return bool(page and isinstance(source.layout.next_turn(page.response, typed), Click))


def _may_hide_pager(hits: Sequence[Probe]) -> bool:
    """Whether the longest list ends as a page would. A script may write its pager, or scroll it."""
    longest, reading = hits[0], hits[0].reading
    if not (longest.page and reading and has_scripts(longest.page.response)):
        return False
    if reading.next or reading.cap:
        return False
    if reading.total:
        return reading.total.number > len(reading.rows)
    as_long = (hit for hit in hits if len(hit.rows) == len(longest.rows))
    is_met_twice = not all(hit.repeats(longest) for hit in as_long)
    is_round = any(len(reading.rows) % step == 0 for step in _USUAL_PAGE_STEPS)
    return is_met_twice or (is_round and len(reading.rows) <= _LONGEST_PAGE)


def _has_unsent_control(search: Search) -> bool:
    """Whether the form has a nameless box or list, or a drawn menu, and a hidden field to fill."""
    form = search.form
    has_nameless = any(control.is_input and not control.name for control in form.controls)
    kinds = (node.describe(*_MENU_ATTRIBUTES) for node in form.node.find("div", "span", "button"))
    has_menu = any(map(_MENU.search, kinds))
    has_blank = any(not (v or _FRAMEWORK_STATE.search(n)) for n, v in form.hidden.items())
    return (has_nameless or has_menu) and has_blank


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
