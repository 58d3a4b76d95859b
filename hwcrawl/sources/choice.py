"""Which database the user means by an address.

A page may show a list, forms of its own, and the box that searches the whole site, or it may only
link to such things. They are preferred in this order:

1. A form of the page's own. It may reach more than the list beside it shows.
2. The page's list, unless it is a short one on a home page, or on a page that links to a register.
   An index of letters or years counts as the list that it divides.
3. A register's form on a page nearby.
4. The site's own search, in its fullest form. On a wiki or a catalogue, that is the database.

A box is the site's if it stands in the header or a menu, or on several pages. It is never the
fallback for a register that fails, since the site's news would then pass for the register.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from hwcrawl.forms import FormError, find_searches, refusals
from hwcrawl.forms.leads import (
    SPEAKS_OF_SEARCHING,
    PageLead,
    is_home_page,
    names_a_search,
    read_links,
)
from hwcrawl.languages import plain_words
from hwcrawl.middlewares.errors import OffSite
from hwcrawl.outcome import Status, Stop
from hwcrawl.results.siblings import is_series_label
from hwcrawl.sources.browser.need import awaits_rows, has_scripts, is_shell
from hwcrawl.sources.context import Context
from hwcrawl.sources.explorer import Explorer
from hwcrawl.sources.list_source import ShownList
from hwcrawl.sources.search_page import SearchPage, rendered_search_pages, searches_on
from hwcrawl.sources.visits import LoadedPage, check_for_guard, load_page
from hwcrawl.tasks import Unanswered

# How many further pages are worth a request, by what is already in hand.
_PAGES_WITH_NOTHING = 12
_PAGES_WITH_A_SITE_BOX = 6
_PAGES_WITH_A_LIST = 2
_PAGES_TO_TELL_A_SITE_BOX = 2
_UNHINTED_PAGES = 3
"""Links in a language that we lack look like any other, but a wiki has no end of such links."""
_SHORTEST_INDEX = 2
_EMPTY_INDEX_PAGES = 6
"""An index may open with a few pages that list nothing, as "0-9" and the coming year do."""


class Choice(NamedTuple):
    forms: list[SearchPage]
    """Best first."""
    shown: ShownList | None = None
    """The list to take if none of them turns out to search it."""


async def choose(context: Context, start: LoadedPage, *, or_list: bool) -> Choice:
    """The forms at or near the start page, and with `or_list` its list. Stops if there is none."""
    corrections = context.corrections
    is_form_given = corrections.form is not None or corrections.button is not None
    takes_list = or_list and not is_form_given
    shown = ShownList.on(start, corrections) if takes_list else None
    shown = shown if shown and shown.is_records else None
    try:
        choice = await _Chooser(context, start, shown, takes_list).choose()
    except FormError as error:
        if not shown:
            raise Stop(Status.FAILED, f"At or near {context.site.url}, {error}.") from None
        choice = Choice([], shown)
    _check_field_names(context, choice.forms)
    return choice


class _Chooser:
    def __init__(
        self, context: Context, start: LoadedPage, shown: ShownList | None, takes_list: bool
    ) -> None:
        self._takes_list = takes_list
        self._context, self._start, self._shown = context, start, shown
        self._is_home = is_home_page(start.url)

    async def choose(self) -> Choice:
        here = await self._searches_here()
        if named := [each for each in here if self._is_named_by_user(each)]:
            is_list_too = self._shown and not self._context.arguments.where
            return Choice(self._on_site(named), self._shown if is_list_too else None)
        explorer = Explorer(self._context, self._start, here)
        if self._shown:
            return await self._beside_list(self._shown, explorer)
        if not here:
            self._check_start_page()
        has_own_form = any(each.search.is_main for each in here)
        if self._takes_list and not has_own_form and (indexed := await self._list_in_index()):
            return Choice([], indexed)
        return Choice(self._on_site(await self._without_list(explorer)))

    async def _searches_here(self) -> list[SearchPage]:
        """The page's searches: those that a browser shows, if its content is left to a script."""
        context, page = self._context, self._start.response
        found = searches_on(self._start, context.corrections)
        has_own_form = any(not _may_be_site_box(each) for each in found)
        is_scripted = awaits_rows(page) or (not found and not self._shown and is_shell(page))
        if has_own_form or not is_scripted:
            return found
        with suppress(Unanswered):
            rendered = await self._in_browser()
            found = [each for each in rendered if each.search.is_main or not found] or found
        return found

    async def _in_browser(self) -> list[SearchPage]:
        """The searches that a browser shows, or else the list. Raises `Unanswered`."""
        context, start = self._context, self._start
        found = await rendered_search_pages(context, start.url, start.response)
        may_be_drawn = context.arguments.render == "auto" and has_scripts(start.response)
        if not (may_be_drawn and self._takes_list) or any(each.search.is_main for each in found):
            return found
        page = await load_page(context, start.url, in_browser=True)
        shown = ShownList.on(page, context.corrections)
        is_counted_or_table = shown and (shown.has_headers or shown.goes_on)
        # Beside a site's search box, a few cards are an ornament. Scrolling may bring many more.
        is_wanted = shown and shown.is_records and (is_counted_or_table or not found)
        return [SearchPage.of_list(page)] if is_wanted else found

    async def _list_in_index(self) -> ShownList | None:
        """The list under one of the page's letters or years. Probing will find the others."""
        context = self._context
        leads = read_links(self._start.response).followed
        series = [
            lead.url
            for lead in leads
            if lead.is_in_content and is_series_label(lead.caption)
            if context.site.contains(lead.url)
        ]
        for url in series[:_EMPTY_INDEX_PAGES] if len(series) >= _SHORTEST_INDEX else ():
            with suppress(Unanswered):
                shown = ShownList.on(await load_page(context, url), context.corrections)
                if shown and shown.is_records:
                    return shown
        return None

    async def _beside_list(self, shown: ShownList, explorer: Explorer) -> Choice:
        list_path = _path(shown.page.response.url)

        def may_search_it(each: SearchPage) -> bool:
            is_own_form = each.search.is_main and each.response is self._start.response
            is_on_site = self._context.site.contains(each.search.action)
            return is_on_site and (is_own_form or _path(each.search.action) == list_path)

        def forms() -> list[SearchPage]:
            return _best_first(list(filter(may_search_it, explorer.found)))

        if shown.may_be_teaser and (self._is_home or not shown.has_headers):
            return await self._beside_teaser(shown, explorer)
        # A page of results may lack its form. A list that is all there has no need of one.
        needs_form = shown.goes_on or self._context.arguments.where
        while needs_form and not forms() and explorer.visits < _PAGES_WITH_A_LIST:
            if not await explorer.visit_next(lambda lead: lead.score >= SPEAKS_OF_SEARCHING):
                break
        return Choice(forms(), shown)

    async def _beside_teaser(self, shown: ShownList, explorer: Explorer) -> Choice:
        def is_wanted(lead: PageLead) -> bool:
            return self._is_home or (lead.is_in_content and lead.score > 0)

        while self._is_worth_looking(explorer):
            if not await explorer.visit_next(lambda x: is_wanted(x) and _is_in_reach(x, explorer)):
                break
        found = [each for each in explorer.found if self._context.site.contains(each.search.action)]
        if registers := self._registers(found, explorer):
            is_here = registers[0].response is self._start.response
            return Choice(registers, shown if is_here else None)
        # What a wiki's home page lists, its box finds too.
        return Choice(_site_searches(found) if self._is_home else [], shown)

    async def _without_list(self, explorer: Explorer) -> list[SearchPage]:
        while self._is_worth_looking(explorer):
            if not await explorer.visit_next(lambda lead: _is_in_reach(lead, explorer)):
                break
        found = explorer.found
        if registers := self._registers(found, explorer):
            return registers
        if found and awaits_rows(self._start.response):
            raise Stop(Status.FAILED, self._why_not_the_site_box())
        if not found and explorer.barred:
            raise explorer.barred
        return _site_searches(found) or await self._as_last_resort()

    def _is_worth_looking(self, explorer: Explorer) -> bool:
        found = explorer.found
        if not (registers := self._registers(found, explorer)):
            most = _PAGES_WITH_A_SITE_BOX if found or self._shown else _PAGES_WITH_NOTHING
            return explorer.visits < most
        is_untold = _may_be_site_box(registers[0]) and registers[0].url == self._start.url
        return is_untold and explorer.visits < _PAGES_TO_TELL_A_SITE_BOX

    def _registers(self, found: Sequence[SearchPage], explorer: Explorer) -> list[SearchPage]:
        """The searches that belong to their page, and are no version of the site's search."""
        boxes = [each for each in found if not each.search.is_main and each.search.is_lone_box]
        box_paths = {_path(box.search.action) for box in boxes}

        def is_register(each: SearchPage) -> bool:
            is_here = each.url == self._start.url
            if not each.search.is_main:  # A list's filters often stand in a sidebar.
                return is_here and not each.search.is_lone_box and _is_sent_to_its_page(each)
            if is_here:
                return True
            # A wiki's change log is served by the same script as its search.
            is_site_tool = each.url in explorer.unhinted and _path(each.search.action) in box_paths
            return not is_site_tool and not any(_extends(each, box) for box in boxes)

        return _best_first(list(filter(is_register, found)))

    def _is_named_by_user(self, each: SearchPage) -> bool:
        """Whether `where` or the site file speaks of this form."""
        corrections = self._context.corrections
        if corrections.form is not None or corrections.button is not None:
            return True
        named = {*corrections.roles, *corrections.samples}
        named.update(condition.field for condition in self._context.arguments.where)
        own = {plain_words(text) for f in each.search.fields for text in (f.name, f.label)}
        return each.search.is_main and not own.isdisjoint(map(plain_words, named))

    def _on_site(self, found: list[SearchPage]) -> list[SearchPage]:
        on_site = [each for each in found if self._context.site.contains(each.search.action)]
        if not on_site:
            raise Stop(Status.FAILED, str(OffSite(found[0].search.action)))
        return on_site

    def _check_start_page(self) -> None:
        page = self._start.response
        check_for_guard(page)
        if page.status >= 400:
            raise Stop(Status.FAILED, f"{page.url} answered HTTP {page.status}. Check the address.")

    async def _as_last_resort(self) -> list[SearchPage]:
        try:
            found = await self._in_browser()
        except Unanswered as failure:
            raise Stop(failure.status, f"{self._why_none()} {failure.reason}") from None
        if not found:
            raise Stop(Status.FAILED, self._why_none())
        return found

    def _why_none(self) -> str:
        page = self._start.response
        if find_searches(page):
            return f"No search form at {page.url} matches [form] in the site file."
        reasons = dict.fromkeys(refusal.reason for refusal in refusals(page))
        left_alone = f" Its forms were left alone because {'; '.join(reasons)}." if reasons else ""
        return (
            f"Found no query form at {page.url} or on the pages that it leads to.{left_alone}"
            " Give the address of the search form's own page."
        )

    def _why_not_the_site_box(self) -> str:
        return (
            f"A script fills the table at {self._start.url}, and no browser showed its rows."
            " The only plain form is the site's own search box, which does not search that table."
            " Try render=playwright, or choose the box with [form] in a site file."
        )


def _may_be_site_box(each: SearchPage) -> bool:
    """False for a form with several fields, and for a box on a page that is there to search."""
    if not each.search.is_main:
        return True
    has_own_page = names_a_search(each.url) or (
        _is_sent_to_its_page(each) and not is_home_page(each.url)
    )
    return each.search.is_lone_box and not has_own_page


def _is_in_reach(lead: PageLead, explorer: Explorer) -> bool:
    return lead.score > 0 or not explorer.found or len(explorer.unhinted) < _UNHINTED_PAGES


def _site_searches(found: Sequence[SearchPage]) -> list[SearchPage]:
    """The boxes outside the content, and the advanced forms of the same search."""
    boxes = [each for each in found if not each.search.is_main]
    advanced = [
        each for each in found if each.search.is_main and any(_extends(each, b) for b in boxes)
    ]
    return _best_first([*advanced, *boxes])


def _extends(form: SearchPage, box: SearchPage) -> bool:
    """Whether a form is sent where the box is, and has the box among its fields."""
    names = {name for field in form.search.fields for name in field.names}
    has_the_box = any(field.name in names for field in box.search.filters)
    return has_the_box and _path(form.search.action) == _path(box.search.action)


def _is_sent_to_its_page(each: SearchPage) -> bool:
    return _path(each.search.action) == _path(each.response.url)


def _path(url: str) -> str:
    return urlsplit(url).path.partition(";")[0].rstrip("/")


def _best_first(found: list[SearchPage]) -> list[SearchPage]:
    return sorted(found, key=lambda each: -each.search.score)


def _check_field_names(context: Context, found: Sequence[SearchPage]) -> None:
    named = {*context.corrections.roles, *context.corrections.samples}
    known = dict.fromkeys(field.name for each in found for field in each.search.fields)
    if unknown := sorted(named - known.keys()):
        reason = f"The site file names the field {unknown[0]!r}, which the form lacks."
        raise Stop(Status.FAILED, f"{reason} It has: {', '.join(known)}.")
