"""Which database the user means by an address.

A page may show a list, forms of its own, and the box that searches the whole site, or it may only
link to such things. They are preferred in this order:

1. A form of the page's own. It may reach more than the list beside it shows.
2. The page's list, unless it is a short one on a home page, or on a page that links to a register.
   A frame, or an index of letters, dates or categories, counts as the list that it leads to.
3. A register's form on a page nearby.
4. The site's own search, in its fullest form. On a wiki or a catalogue, that is the database.

The site's search is never the fallback for a register that fails, since the site's news would then
pass for the register.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from hwcrawl.forms import FormError, find_searches, refusals
from hwcrawl.forms.leads import (
    SPEAKS_OF_SEARCHING,
    PageLead,
    is_home_page,
    names_a_search,
)
from hwcrawl.languages import plain_words
from hwcrawl.middlewares.errors import OffSite
from hwcrawl.outcome import Status, Stop
from hwcrawl.sources.browser.need import awaits_rows, has_scripts, is_shell, lacks_content
from hwcrawl.sources.context import Context
from hwcrawl.sources.explorer import Explorer
from hwcrawl.sources.indexes import list_behind, list_in_categories
from hwcrawl.sources.list_source import ShownList
from hwcrawl.sources.search_page import SearchPage, rendered_search_pages, searches_on
from hwcrawl.sources.site_search import (
    best_first,
    is_sent_to,
    may_be_site_box,
    registers_among,
    site_searches,
)
from hwcrawl.sources.visits import LoadedPage, check_for_guard, load_page
from hwcrawl.tasks import Unanswered
from hwcrawl.urls import without_session

# How many further pages are worth a request, by what is already in hand.
_PAGES_WITH_NOTHING = 12
_PAGES_WITH_A_SITE_BOX = 8
_PAGES_WITH_A_LIST = 2
_PAGES_TO_TELL_A_SITE_BOX = 2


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
    try:
        choice = await _Chooser(context, start, shown, takes_list).choose()
    except FormError as error:
        if not (shown and shown.is_records):
            raise Stop(Status.FAILED, f"At or near {context.site.url}, {error}.") from None
        choice = Choice([], shown)
    _check_field_names(context, choice.forms)
    return choice


class _Chooser:
    def __init__(
        self, context: Context, start: LoadedPage, shown: ShownList | None, takes_list: bool
    ) -> None:
        self._takes_list = takes_list
        self._context, self._start = context, start
        self._shown = shown if shown and shown.is_records else None
        self._possible_index = shown
        self._url = without_session(start.url)
        self._is_home = is_home_page(start.url)

    async def choose(self) -> Choice:
        here = await self._searches_here()
        if named := [each for each in here if self._is_named_by_user(each)]:
            is_list_too = self._shown and not self._context.arguments.where
            return Choice(self._require_on_site(named), self._shown if is_list_too else None)
        explorer = Explorer(self._context, self._start, here)
        has_own_form = any(each.search.is_main for each in here)
        index = None if has_own_form else self._possible_index
        if index and (below := await list_in_categories(self._context, index)):
            return Choice([], below)
        if self._shown:
            return await self._beside_list(self._shown, explorer)
        # The site's box also stands on its error pages and walls. A home page may have a login.
        if not (has_own_form or (here and self._is_home)):
            self._check_start_page()
        may_be_index = self._takes_list and not has_own_form
        if may_be_index and (indexed := await list_behind(self._context, self._start)):
            return Choice([], indexed)
        return Choice(self._require_on_site(await self._without_list(explorer)))

    async def _searches_here(self) -> list[SearchPage]:
        """The page's searches: those that a browser shows, if its content is left to a script."""
        context, page = self._context, self._start.response
        found = searches_on(self._start, context.corrections)
        has_own_form = any(not may_be_site_box(each) for each in found)
        is_meant_for_box = self._is_home or names_a_search(self._url)
        is_empty = (lacks_content(page) and not is_meant_for_box) if found else is_shell(page)
        is_scripted = awaits_rows(page) or (is_empty and not self._shown)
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

    async def _beside_list(self, shown: ShownList, explorer: Explorer) -> Choice:
        if shown.may_be_teaser and (self._is_home or not shown.has_headers):
            return await self._beside_teaser(shown, explorer)
        if self._is_home and not (shown.goes_on or shown.has_headers):  # It may be the news.
            await self._look_for_register(explorer, lambda lead: lead.score > 0)
            registers = self._on_this_site(registers_among(explorer))
            if registers and registers[0].url != self._url:
                return Choice(registers)

        def forms() -> list[SearchPage]:
            """Those that may search the list. Probes will show whether they do."""
            to_list = [each for each in explorer.found if is_sent_to(each, shown.page.response.url)]
            distinct = {each.search.signature: each for each in to_list + registers_among(explorer)}
            return self._on_this_site(best_first(distinct.values()))

        # A page of results may lack its form. A list that is all there has no need of one.
        needs_form = shown.goes_on or self._context.arguments.where
        while needs_form and not forms() and explorer.visits < _PAGES_WITH_A_LIST:
            if not await explorer.visit_next(lambda lead: lead.score >= SPEAKS_OF_SEARCHING):
                break
        return Choice(forms(), shown)

    async def _beside_teaser(self, shown: ShownList, explorer: Explorer) -> Choice:
        def is_wanted(lead: PageLead) -> bool:
            return self._is_home or (lead.is_in_content and lead.score > 0)

        await self._look_for_register(explorer, is_wanted)
        if registers := self._on_this_site(registers_among(explorer)):
            return Choice(registers, shown if registers[0].url == self._url else None)
        # What a wiki's home page lists, its box finds too. A probe will show whether this one does.
        boxes = self._on_this_site(site_searches(explorer.found)) if self._is_home else []
        return Choice(boxes, shown)

    async def _without_list(self, explorer: Explorer) -> list[SearchPage]:
        await self._look_for_register(explorer, lambda lead: True)
        if registers := registers_among(explorer):
            return registers
        if explorer.found and awaits_rows(self._start.response):
            raise Stop(Status.FAILED, self._why_not_the_site_box())
        if not explorer.found and explorer.barred:
            raise explorer.barred
        return site_searches(explorer.found) or await self._as_last_resort()

    async def _look_for_register(
        self, explorer: Explorer, is_wanted: Callable[[PageLead], bool]
    ) -> None:
        while explorer.visits < self._pages_worth_visiting(explorer):
            if not await explorer.visit_next(is_wanted):
                return

    def _pages_worth_visiting(self, explorer: Explorer) -> int:
        if registers := registers_among(explorer):
            is_untold = registers[0].url == self._url and may_be_site_box(registers[0])
            return _PAGES_TO_TELL_A_SITE_BOX if is_untold else 0
        return _PAGES_WITH_A_SITE_BOX if explorer.found or self._shown else _PAGES_WITH_NOTHING

    def _on_this_site(self, found: list[SearchPage]) -> list[SearchPage]:
        return [each for each in found if self._context.site.contains(each.search.action)]

    def _is_named_by_user(self, each: SearchPage) -> bool:
        """Whether `where` or the site file speaks of this form."""
        corrections = self._context.corrections
        if corrections.form is not None or corrections.button is not None:
            return True
        named = {*corrections.roles, *corrections.samples}
        named.update(condition.field for condition in self._context.arguments.where)
        own = {plain_words(text) for f in each.search.fields for text in (f.name, f.label)}
        # With no list to compete with, a site's box may yet give way to its advanced form.
        may_be_taken = each.search.is_main or self._shown is not None
        return may_be_taken and not own.isdisjoint(map(plain_words, named))

    def _require_on_site(self, found: list[SearchPage]) -> list[SearchPage]:
        if not (on_site := self._on_this_site(found)):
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


def _check_field_names(context: Context, found: Sequence[SearchPage]) -> None:
    named = {*context.corrections.roles, *context.corrections.samples}
    known = dict.fromkeys(field.name for each in found for field in each.search.fields)
    if unknown := sorted(named - known.keys()):
        reason = f"The site file names the field {unknown[0]!r}, which the form lacks."
        raise Stop(Status.FAILED, f"{reason} It has: {', '.join(known)}.")
