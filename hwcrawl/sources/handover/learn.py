"""Learns by experiment how a page asks for its records, so that the browser can be dropped.

A broad search shows which request brings the records, and turning its page shows what is sent next.
A `Rehearsal` finds where each control goes. The request is then handed to a source that needs no
browser, which must list what the page showed: for that search, its second page, and a narrower
search. If anything is in doubt, the crawl stays in the browser.
"""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from scrapy import Request

from hwcrawl.forms import Field, FormError, Role, ValueType, find_searches, screen
from hwcrawl.results import Click, Row, Sample
from hwcrawl.sources.api.opening import open_api
from hwcrawl.sources.browser.form import Entries, RenderedForm
from hwcrawl.sources.browser.session import BrowserSession
from hwcrawl.sources.browser.snapshot import DOCUMENT
from hwcrawl.sources.browser.source import BrowserSource
from hwcrawl.sources.browser.tab import Tab
from hwcrawl.sources.context import Context
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.handover.edits import carry_over, parameters_of
from hwcrawl.sources.handover.exchanges import cells_of, records_exchange, records_in, shows
from hwcrawl.sources.handover.fragments import FragmentPaging
from hwcrawl.sources.handover.observation import ObservedSearch, observe
from hwcrawl.sources.handover.records import PageLabels
from hwcrawl.sources.handover.rehearsal import Rehearsal
from hwcrawl.sources.handover.scripted_form import FragmentForm, ScriptedForm, ScriptedSearch
from hwcrawl.sources.handover.template import NeedsBrowser
from hwcrawl.sources.search_page import SearchPage
from hwcrawl.sources.source import Source
from hwcrawl.tasks import Unanswered

logger = logging.getLogger(__name__)
_COMMON_TEXTS = ("a", "the")
_MOST_NARROWER_SEARCHES = 4


async def without_browser(
    context: Context, source: Source, known: Sequence[FormValues] = (), *, or_list: bool = False
) -> Source:
    """The cheapest source that is shown to hold the same records.

    `known` are searches that list records, the broadest first. With `or_list`, a source that can
    only list everything will do.
    """
    if not isinstance(source, BrowserSource):
        return source
    session = BrowserSession(Tab(source.url), source.form)
    try:
        cheapest = await _Learner(context, source, session, known).hand_over(or_list)
    except (NeedsBrowser, FormError, Unanswered) as reason:
        logger.info("Rendering every page of %s: %s", source.url, reason)
        cheapest = source
    await session.close()
    return cheapest


class _Learner:
    def __init__(
        self,
        context: Context,
        browser: BrowserSource,
        session: BrowserSession,
        known: Sequence[FormValues],
    ) -> None:
        self._context, self._browser, self._session = context, browser, session
        self._form = form = browser.form
        self._known = [form.own_entries(values.values) for values in known]
        self._blank = form.own_entries(form.search.blank)

    async def hand_over(self, or_list: bool) -> Source:
        """Raises `NeedsBrowser`."""
        broad = await self._broad_search()
        fields = self._harmless_fields(broad.rows)
        rehearsal = Rehearsal(self._session, self._form, broad.entries, broad.first)
        template = await rehearsal.learn(fields)
        sent = {name for rule in template.rules if rule.edits for name in rule.controls}
        unsent = {field.name for field in fields if sent.isdisjoint(field.names)}
        if in_page := [field for field in fields if field.role.filters and field.name in unsent]:
            # A page may fetch a whole table, and filter it itself.
            is_whole_table = or_list and broad.entries == self._blank and broad.layout.headers
            if self._context.arguments.where or not (sent or is_whole_table):
                raise NeedsBrowser(f'it filters by "{in_page[0].label}" within the page')
        kept = tuple(field for field in self._form.search.fields if field.name not in unsent)
        search = ScriptedSearch.of(self._form, kept, template)
        source = await (self._api(broad, search) if broad.is_json else self._html(broad, search))
        await self._check(source, broad)
        await self._check_narrower(source, broad, [f for f in fields if f.name not in unsent])
        return source

    async def _api(self, broad: ObservedSearch, search: ScriptedSearch) -> Source:
        search = _without_page_size(search)
        tokens = _Tokens(self._form, broad)

        def template(values: FormValues) -> Request:
            if values.link or values.parameters:
                raise FormError("it is not known what the page asks of its API at another address")
            return tokens.apply(values.request(search))

        source = await open_api(
            self._context,
            search,
            template,
            url=self._browser.url,
            start_page=self._browser.start_page,
            values=self._values(broad.entries),
            second_request=broad.later[0].exchange.request if broad.later else None,
            dress=PageLabels.learn(broad.page, broad.rows).apply,
            renew=tokens.renew,
        )
        if source is None:
            raise NeedsBrowser("without the browser, the request gets no records")
        return source

    async def _html(self, broad: ObservedSearch, search: ScriptedSearch) -> Source:
        document = self._session.document
        assert document and document.request
        served = next(
            (plain for plain in find_searches(document) if self._form.is_like(plain)), None
        )
        search = replace(search, served=served, current=served)
        has_session = "Set-Cookie" in document.headers or "Cookie" in document.request.headers
        page = SearchPage(search, self._browser.start_page, self._browser.url, has_session, False)
        # A whole page may link to its next, and then the form source needs no help.
        turn = broad.layout.next_turn(broad.first.response)
        pages_itself = broad.first.kind == DOCUMENT and turn and not isinstance(turn, Click)
        if pages_itself or not broad.later:
            return ScriptedForm(self._context, page)
        paging = FragmentPaging.learn(broad.first, [later.exchange for later in broad.later])
        sizes = len(broad.rows), len(broad.later[0].rows)
        return FragmentForm(
            self._context, replace(page, search=_without_page_size(search)), paging, sizes
        )

    async def _broad_search(self) -> ObservedSearch:
        """A search that has a second page, or failing that the one that lists most."""
        found = []
        for entries in self._known[:1] or self._broad_entries():
            if seen := await observe(self._session, entries, pages=3):
                if seen.is_paged or (seen.is_json and entries == self._blank):
                    return seen
                found.append(seen)
        if not found:
            raise NeedsBrowser("no request brings the records that the page shows")
        best = max(found, key=lambda seen: len(seen.rows))
        if best.first.kind != DOCUMENT and not best.is_json:
            raise NeedsBrowser("no search showed how its pages are turned")
        return best

    async def _check(self, source: Source, seen: ObservedSearch) -> None:
        """Raises `NeedsBrowser` unless `source` lists what the browser showed."""
        values = self._values(seen.entries)
        first = await source.page(values, probing=True)
        source.reader.learn(Sample(first.response))
        rows = source.read(first.response, values).rows
        # An API's page may by now be many times the size of the browser's.
        size = len(seen.rows if seen.is_json else rows)
        if not shows(seen.page.view, cells_of(rows[:size])):
            raise NeedsBrowser("without the browser, the request gets other records")
        if seen.later and len(rows) <= size:
            rows += (await source.page(values, 1, probing=True)).reading.rows
        if seen.later and not shows(seen.later[0].view, cells_of(rows[size : 2 * size])):
            raise NeedsBrowser("without the browser, the second page has other records")

    async def _check_narrower(
        self, source: Source, broad: ObservedSearch, fields: Sequence[Field]
    ) -> None:
        """A page may sign its requests, or name its filters otherwise for its later pages."""
        needs_second = isinstance(source, FragmentForm)
        candidates = list(islice(self._narrower_entries(broad, fields), _MOST_NARROWER_SEARCHES))
        for entries in candidates:
            seen = await observe(self._session, entries, pages=1 + needs_second)
            if not (seen and seen.rows) or (needs_second and not seen.later):
                continue
            if records_in(seen.first.response) != records_in(broad.first.response):
                await self._check(source, seen)
                return
        # A page that searches within itself sends the same reply whatever is asked.
        may_be_static = bool(candidates) and not (broad.is_json or self._known)
        if may_be_static or (needs_second and any(field.role.filters for field in fields)):
            raise NeedsBrowser("no narrower search could be compared with the browser's")

    def _broad_entries(self) -> Iterator[Entries]:
        fields = self._harmless_fields()
        yield self._blank
        for box in _text_boxes(fields)[:1]:
            yield from (self._blank | {box: [text]} for text in _COMMON_TEXTS)
        yield from islice(self._with_a_choice(self._blank, fields), 2)

    def _narrower_entries(
        self, broad: ObservedSearch, fields: Sequence[Field]
    ) -> Iterator[Entries]:
        yield from islice(self._with_a_choice(broad.entries, fields), 2)
        texts = [" ".join(row.cells.values()) for row in broad.rows]
        words = Counter(
            word for text in texts for word in dict.fromkeys(re.findall(r"[^\W\d]{3,}", text))
        )
        common = [word for word, count in words.most_common() if count < len(texts)][:1]
        for box in _text_boxes(fields)[:1]:
            yield from (broad.entries | {box: [text]} for text in (*common, *_COMMON_TEXTS[:1]))
        yield from (entries for entries in self._known if entries != broad.entries)

    def _with_a_choice(self, entries: Entries, fields: Sequence[Field]) -> Iterator[Entries]:
        lists = [field for field in fields if field.role is Role.CHOICE and field.name in entries]
        for index in range(2):
            chosen = (
                (f.name, [option.value]) for f in lists for option in f.options[index : index + 1]
            )
            yield from (entries | {name: new} for name, new in chosen if entries[name] != new)

    def _harmless_fields(self, rows: Sequence[Row] = ()) -> Sequence[Field]:
        named = [
            *self._context.corrections.roles,
            *(c.field for c in self._context.arguments.where),
        ]
        return screen(self._browser.fields, [row.cells for row in rows], named).allowed

    def _values(self, entries: Entries) -> FormValues:
        return FormValues(
            {n: texts for n, texts in entries.items() if texts != self._form.defaults[n]}
        )


class _Tokens:
    """Keeps an API's requests in step with the page, whose key or token may lapse."""

    def __init__(self, form: RenderedForm, broad: ObservedSearch) -> None:
        self._form, self._entries = form, broad.entries
        self._first = self._latest = broad.first.request

    def apply(self, request: Request) -> Request:
        if self._latest is self._first:
            return request
        request = carry_over(request, parameters_of(self._first), parameters_of(self._latest))
        return request.replace(headers=self._latest.headers)

    async def renew(self, request: Request) -> Request:
        renewed = self.apply(request)
        is_latest = (renewed.headers, parameters_of(renewed)) == (
            request.headers,
            parameters_of(request),
        )
        if is_latest:  # Otherwise another search has just got a new one.
            session = BrowserSession(Tab(self._form.url), self._form)
            await session.load(is_uncached=True)
            fresh = records_exchange(await session.search(self._entries))
            await session.close()
            self._latest = fresh.request if fresh else self._latest
        return self.apply(request)


def _text_boxes(fields: Sequence[Field]) -> list[str]:
    boxes = (f for f in fields if f.role is Role.TEXT and f.value_type is ValueType.TEXT)
    return [field.name for field in sorted(boxes, key=lambda field: not field.is_keywords)]


def _without_page_size(search: ScriptedSearch) -> ScriptedSearch:
    """The source that is handed the request keeps the page size to itself."""
    return replace(search, fields=tuple(f for f in search.fields if f.role is not Role.PAGE_SIZE))
