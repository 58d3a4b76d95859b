"""Renders a page as a visitor would explore it: its search may have to be opened, or lead to a
fuller one, and its menus show their choices only when they are used."""

from __future__ import annotations

import re
from collections import Counter
from urllib.parse import parse_qsl, urljoin, urlsplit

from lxml.html import HtmlElement
from scrapy.http import Response
from w3lib.url import url_query_cleaner

from hwcrawl.forms import Control, Option, Search, find_searches, screen
from hwcrawl.results import words
from hwcrawl.results.paging import says_next
from hwcrawl.site import Site
from hwcrawl.sources.browser.markup import NAME, UNSEEN, drawn_menus, search_opener, with_forms
from hwcrawl.sources.browser.snapshot import Snapshot, text_of
from hwcrawl.sources.browser.tab import Tab
from hwcrawl.tasks import Unanswered

OPENER = "data-hwcrawl-opener"
"""On the root of a rendered page: the name of the button that brings its search into sight."""

_MOST_CHOICES = 200
_MOST_MENUS = 12
_SEE_ALL = re.compile(rf"(?:\w+ )?{words.ALL.pattern}\b")


async def render_search_page(site: Site, url: str) -> Response:
    """The page that holds the search at `url`, written out for the reader of forms."""
    tab = Tab(url)
    page, opener = await tab.load(url), None
    search = _search_on(page)
    if not (search and _is_in_sight(search)):
        opener = search_opener(with_forms(page, {}))
    if opener is not None:
        page = await tab.act(("press", opener.get(NAME)))
        search = _search_on(page)
    fuller = await _full_results(tab, page, search) if search else None
    if fuller and site.contains(fuller):
        other = await tab.load(fuller)
        if found := _search_on(other):
            url, page, search, opener = fuller, other, found, None
    if page.withheld and not search:
        raise Unanswered(page.withheld.status, str(page.withheld))
    options = await _filled_options(tab, search) if search else {}
    root = with_forms(page, options | await _menu_options(tab, page))
    await tab.close()
    if opener is not None:
        root.set(OPENER, opener.get(NAME))
    return page.response(root).replace(url=url)


async def render(url: str) -> Response:
    """A page as a browser shows it."""
    page = await (tab := Tab(url)).load(url)
    await tab.close()
    return page.response()


def shows_all(link: HtmlElement) -> bool:
    text = text_of(link).lower()
    return bool(_SEE_ALL.match(text)) or says_next(text)


def commonest_word(text: str) -> str | None:
    counted = Counter(re.findall(r"[^\W\d]{4,}", text)).most_common(1)
    return counted[0][0] if counted else None


def _search_on(page: Snapshot) -> Search | None:
    return next(iter(find_searches(page.response(with_forms(page, {})))), None)


def _inputs(search: Search) -> list[Control]:
    return [control for control in search.form.controls if control.is_input]


def _is_in_sight(search: Search) -> bool:
    return any(UNSEEN not in control.node for control in _inputs(search))


async def _full_results(tab: Tab, page: Snapshot, search: Search) -> str | None:
    """The page to which a box that suggests a few matches leads for all of them."""
    boxes, word = _inputs(search), commonest_word(page.view.text)
    may_suggest = len(boxes) == 1 and (boxes[0].node.get("aria-autocomplete") or not search.is_main)
    if not (word and may_suggest) or _has_results_page(page, boxes[0]):
        return None
    shown = await tab.act(("fill", boxes[0].name, [word]))
    for link in shown.view.root.xpath("//a[contains(@href, '=')]"):
        url = urljoin(shown.base, link.get("href"))
        names = [name for name, text in parse_qsl(urlsplit(url).query) if text == word]
        if names and shows_all(link):
            return url_query_cleaner(url, names, remove=True)
    return None


def _has_results_page(page: Snapshot, box: Control) -> bool:
    """Whether the box stands in a real form. Typing would then only set off its suggestions."""
    form = "//form[normalize-space(@action) and @action != '#']"
    return bool(page.view.root.xpath(f"{form}//*[@{NAME} = $name]", name=box.name))


async def _menu_options(tab: Tab, page: Snapshot) -> dict[str, list[Option]]:
    found = {}
    for menu in drawn_menus(page.view.root)[:_MOST_MENUS]:
        opened = await tab.act(("open", menu.get(NAME)))
        # One that leads to another address is a link, and is left to those who read links.
        is_scripted = "not(@href) or @href='#' or starts-with(@href, 'javascript:')"
        labels = opened.view.root.xpath(f"//*[{is_scripted}]/@data-hwcrawl-option")
        if len(labels) > 1:
            found[menu.attrib[NAME]] = [Option(str(label), str(label)) for label in labels]
    return found


async def _filled_options(tab: Tab, search: Search) -> dict[str, list[Option]]:
    """The options that each empty select gets from the choices in the select before it."""
    selects = [control for control in _inputs(search) if control.kind == "select"]
    found: dict[str, dict[Option, None]] = {s.name: {} for s in selects if len(s.options) < 2}
    _, untouched = screen(search.fields)
    left_alone = {each.field.name for each in untouched} - found.keys()
    tried = 0

    async def explore(position: int, options: list[Option]) -> None:
        nonlocal tried
        parent, children = selects[position].name, selects[position + 1 : position + 2]
        if parent in left_alone or not (children and children[0].name in found):
            return
        for option in options:
            if option.value and (tried := tried + 1) <= _MOST_CHOICES:
                shown = _options_of(
                    await tab.act(("fill", parent, [option.value])), children[0].name
                )
                found[children[0].name] |= dict.fromkeys(o for o in shown if o.value)
                await explore(position + 1, shown)

    for position, select in enumerate(selects):
        await explore(position, list(select.options))
    return {name: list(options) for name, options in found.items()}


def _options_of(page: Snapshot, name: str) -> list[Option]:
    found = page.view.root.xpath(f"//select[@{NAME}=$name]//option", name=name)
    return [Option(option.get("value", text_of(option)), text_of(option)) for option in found]
