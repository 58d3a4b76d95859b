"""Finds a site's query forms by following its safe links. It sends no query.

The quality pipeline decides which pages count, and the spider reads on where it found new forms.
Pages are read one at a time, so that a run is repeatable and a resumed one retraces its steps
through the stored pages.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from scrapy.http import Response

from hwcrawl.crawl.frontier import Frontier, Lead
from hwcrawl.crawl.job import Job
from hwcrawl.forms import FormError, Kind, find_searches, read_forms, refusals
from hwcrawl.forms.controls import BOX_KINDS
from hwcrawl.forms.leads import read_links
from hwcrawl.forms.selection import Selection, selection_table
from hwcrawl.middlewares.errors import OffSite
from hwcrawl.outcome import Status, Stop
from hwcrawl.proof.facts import Checklist, Fact, OpenItem
from hwcrawl.report.contents import SiteReport
from hwcrawl.report.words import counted
from hwcrawl.results import wall
from hwcrawl.safety import is_safe_link
from hwcrawl.sources.browser.need import is_shell
from hwcrawl.sources.context import Context
from hwcrawl.sources.search_page import rendered_search_pages
from hwcrawl.sources.visits import check_for_wall, load_page
from hwcrawl.tasks import Unanswered

from .base import SiteSpider

_TARGET_SCORE = 4.0
"""High among link scores, since the page behind a header box often has the full form."""
_GONE = (404, 410)
_MOST_KINDS_LISTED = 20
_MOST_CLOSED_IN_A_ROW = 20
"""More than a members' menu has links, so the site has probably begun to refuse us."""
_STEPS = {
    "read": "Pages read",
    "with_form": "with a form",
    "with_query_form": "with a query form",
    "quality": "with one not seen before",
}


class Forms(Job):
    name = "forms"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._selection = Selection()
        self._frontier = Frontier(series_patience=max(1, context.arguments.patience // 4))
        self._field_sets: set[tuple[str, ...]] = set()
        self._barren = self._closed_in_a_row = 0
        self._followed: set[str] = set()
        self._doubtful: set[str] = set()
        self._unseen: dict[str, OpenItem] = {}
        """Pages and forms that may be or hide a query form."""
        self._may_mend = False

    async def work(self) -> None:
        self.phase = "looking for forms"
        url = self.context.site.url
        self._look_at(Lead(url, 0), await self._start_page(url))
        while self._barren < self.context.arguments.patience and (lead := self._frontier.pop()):
            self._look_at(lead, await self._page(lead.url))
        if not self._selection.forms:
            raise Stop(Status.FAILED, f"Found no query form. {self._describe()}")

    async def _start_page(self, url: str) -> Response:
        response = (await load_page(self.context, url)).response
        if is_shell(response):
            with suppress(Unanswered):
                if search_pages := await rendered_search_pages(self.context, url, response):
                    return search_pages[0].response
        if not find_searches(response):
            check_for_wall(response)
        if response.status >= 400:
            reason = f"{response.url} answered HTTP {response.status}. Check the address."
            raise Stop(Status.FAILED, reason)
        return response

    async def _page(self, url: str) -> Response | None:
        """A linked page, unless it is dead, on another site or closed to us."""
        ledger, note = self.context.ledger, f"leads nowhere {url}"
        if ledger.note(note):
            return None
        try:
            response = (await load_page(self.context, url)).response
        except Unanswered as failure:
            if isinstance(failure.__cause__, OffSite):
                ledger.set_note(note, True)
            else:
                self._unseen[url] = OpenItem(url, failure.reason)
                self._may_mend |= failure.status is Status.FAILED
            return None
        if response.status in _GONE:
            ledger.set_note(note, True)
            return None
        return response if self._is_open(url, response) else None

    def _is_open(self, url: str, response: Response) -> bool:
        found = wall(response)
        # A login page that was linked to, and not put in another's place, hides nothing.
        is_login_page = found and found.kind == "login" and response.url == url
        if response.status < 400 and (not found or is_login_page or find_searches(response)):
            self._closed_in_a_row = 0
            return True
        why = found.reason if found else f"the site answered HTTP {response.status}"
        self._unseen[url] = OpenItem(url, f"Here {why}.")
        self._may_mend |= response.status >= 500 or response.status == 429
        self._closed_in_a_row += 1
        if self._closed_in_a_row >= _MOST_CLOSED_IN_A_ROW:
            reason = (
                f"{self._closed_in_a_row} pages in a row were closed to us; at the last, {why}."
            )
            raise Stop(Status.BLOCKED if found else Status.FAILED, reason)
        return False

    def _look_at(self, lead: Lead, response: Response | None) -> None:
        known = len(self._field_sets)
        # A redirect may end at a page that is read under its own address.
        if response and self._frontier.arrive(lead, response.url):
            self._submit(response, lead.clicks)
            self._note_hidden_forms(response)
            links = read_links(response)
            self._doubtful.update(filter(self.context.site.contains, links.doubtful))
            followed = [(each.score, each.url) for each in links.followed]
            for score, url in (*_targets(response), *followed):
                if self.context.site.contains(url):
                    self._followed.add(url)
                    self._frontier.add(Lead(url, lead.clicks + 1), score)
        # One form sent to a new address from each page must not keep the crawl going.
        fruitful = len(self._field_sets) > known
        self._frontier.observe(lead, fruitful=fruitful)
        self._barren = 0 if fruitful else self._barren + 1

    def _submit(self, response: Response, clicks: int) -> None:
        """Hand a page to the quality pipeline, which adds its new query forms to the selection."""
        new_forms = self.context.pipelines.new_forms(response, self._selection, clicks)
        self._field_sets.update(tuple(form["fields"]) for form in new_forms)

    def _note_hidden_forms(self, response: Response) -> None:
        """Note what may be a query form on this page, but cannot be read."""
        try:
            has_form = bool(read_forms(response))
        except FormError as error:
            self._unseen[response.url] = OpenItem(response.url, f"Here {error}.")
            return
        if not has_form and is_shell(response):
            reason = "Scripts draw this page. Try render=playwright."
            self._unseen.setdefault(reason, OpenItem(response.url, reason))
        for refusal in refusals(response):
            has_box = any(control.kind in BOX_KINDS for control in refusal.form.controls)
            if has_box and refusal.kind in (Kind.SCRIPT, Kind.CAPTCHA):
                reason = f"A form here was left out because {refusal.reason}."
                self._unseen.setdefault(reason, OpenItem(response.url, reason))

    def wrap_up(self) -> None:
        self.context.ledger.forget_items()
        for item in self._selection.ranked():
            self.context.ledger.add_item(str(item["rank"]), item)
        self.feed_is_ready = True

    def evidence(self) -> Iterator[Fact]:
        unread = self._frontier.unread()
        if self._selection.forms:
            yield Checklist(len(self._selection.forms), unread.total())
        yield from self._unseen.values()
        if left := self._doubtful - self._followed:
            links = counted(len(left), "link")
            yield OpenItem(min(left), f"Left {links} like this alone, as they might act.")
        for kind, pages in unread.most_common(_MOST_KINDS_LISTED):
            yield OpenItem(kind, f"{counted(pages, 'linked page')} of this kind went unread.")

    def explain(self, reason: str) -> str:
        return f"{self._describe()} {reason}"

    @property
    def may_get_more(self) -> bool:
        return self._may_mend

    def _describe(self) -> str:
        steps = (f"{pages:,} {step}" for step, pages in list(self._table().items())[1:])
        done = f"Read {counted(self._selection.grades.total(), 'page')}: {', '.join(steps)}."
        if unread := self._frontier.unread():
            return (
                f"{done} Left {counted(unread.total(), 'linked page')} unread, as others like them"
                " showed no new form; raise patience= to look further."
            )
        has_gaps = self._unseen or self._doubtful - self._followed
        return done if has_gaps else f"{done} No safe link on the site leads to any other page."

    def account(self) -> SiteReport:
        facts = {step: f"{pages:,}" for step, pages in self._table().items()}
        return SiteReport(facts, samples=self._selection.ranked())

    def _table(self) -> dict[str, int]:
        table = selection_table(self._selection.grades)
        return {step: table[name] for name, step in _STEPS.items()}


def _targets(response: Response) -> Iterator[tuple[float, str]]:
    """The page that a header box leads to, which often has a fuller form and no link to it."""
    with suppress(FormError):
        for search in find_searches(response):
            if search.method == "GET" and not search.is_main:
                shown = [name for field in search.fields for name in field.names]
                url = search.form.request(button=None, omit=shown).url
                if is_safe_link(url):
                    yield _TARGET_SCORE, url


class FormsSpider(SiteSpider):
    """Crawls a site for its query forms, and ranks them. It sends no query."""

    name = "forms"
    job = Forms
