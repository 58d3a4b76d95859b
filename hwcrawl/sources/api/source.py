"""An API as a source."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import replace

from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms import Search
from hwcrawl.outcome import Status
from hwcrawl.query import Acceptance, Total, stated
from hwcrawl.results import Layout, Link, Reading, Row, Sample
from hwcrawl.results.reply_facts import has_more, says_it_is_cut, total_at_end, total_in
from hwcrawl.sources.api import client
from hwcrawl.sources.api.discovery import ApiModel
from hwcrawl.sources.api.find_size import SLOW_SECONDS
from hwcrawl.sources.context import Context
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.lookahead import Lookahead
from hwcrawl.sources.pagers import Pager
from hwcrawl.sources.pagers.base import request_of
from hwcrawl.sources.pagers.offset import OffsetPager
from hwcrawl.sources.payload import facts_of, payload_of
from hwcrawl.sources.reader import Reader
from hwcrawl.sources.slots import altered
from hwcrawl.sources.source import Source
from hwcrawl.tasks import Unanswered

Template = Callable[[FormValues], Request]
"""Gives the request for the first page of a search."""
Renewal = Callable[[Request], Awaitable[Request]]
"""Gives a request again, with a new token from the page over the API."""
_EXPIRED = (401, 403, 419)
_SMALLEST_PAGE = 25
_MOST_UNDER_WAY = 16
_ROWS_BEFORE = "rows_before"
_PAST_THE_END = (404, 410, 416)


class SettledReader(Reader):
    """Data names its own columns, so there is no layout to learn from further replies."""

    def __init__(self, context: Context, start_page: Response, path: str) -> None:
        super().__init__(start_page, context.corrections.results)
        self.layout = Layout(record=path, confirmed=True)

    def learn(self, sample: Sample) -> None:
        pass

    def start_over(self, hits: list[Sample]) -> None:
        pass


class ApiSource(Source):
    """`dress` may rename a row's cells and give it a link, as the page over the API does."""

    kind = "API"

    def __init__(
        self,
        context: Context,
        search: Search,
        template: Template,
        model: ApiModel,
        *,
        url: str,
        start_page: Response,
        dress: Callable[[Row], Row] | None = None,
        renew: Renewal | None = None,
    ) -> None:
        super().__init__(context, search, url, start_page)
        self.reader = SettledReader(context, start_page, model.path)
        self.lookahead = Lookahead(self._send_early, lambda: False)
        self._template, self._model, self._dress = template, model, dress
        self._renew = renew
        self._smaller_size: int | None = None
        """Set once replies have become slow."""
        self._latest: dict[str, tuple[int, FetchedPage]] = {}
        """For each search under way, its last page, which leads to the next."""
        self._search_keys: dict[str, str] = {}
        self._whole_list_key = client.identify(model.request)
        self._keep_first_page()

    @property
    def paging(self) -> str:
        return self._model.pager.description if self._model.pager else ""

    @property
    def counts_exactly(self) -> bool:
        return self._model.counts_exactly

    def read(self, response: Response, values: FormValues, number: int = 0) -> Reading:
        model, request = self._model, request_of(response)
        reading = self._records(response)
        if number and reading.acceptance is Acceptance.REJECTED:
            if response.status in _PAST_THE_END:
                return Reading(total=Total(0))
            return Reading(overflow=True, message=reading.message)  # It has a result window.
        if reading.acceptance is not Acceptance.ACCEPTED:
            return reading
        facts, rows = facts_of(response), reading.rows
        total = self._total(response, values, len(rows))
        says_more = has_more(facts, number)
        onward = None
        if model.pager and not self._is_last(request, len(rows), total, says_more, number):
            onward = self._next_request(model.pager, response, reading)
        reading = replace(reading, next=Link(onward.url) if onward else None)
        if not rows:
            is_missing_rows = not (number or onward) and total is not None and total.number > 0
            # An empty page short of the total may be an error, so it is not taken at its word.
            is_early = bool(number) and request.meta.get(_ROWS_BEFORE, 0) < (stated(total) or 0)
            fits = reading.fits and not is_missing_rows
            return replace(reading, total=None if is_early else Total(0), fits=fits)
        may_be_cut = model.may_be_cut and not total and len(rows) >= len(model.first.rows)
        is_cut = says_more or may_be_cut or says_it_is_cut(facts)
        return replace(
            reading,
            rows=tuple(map(self._dress, rows)) if self._dress else rows,
            total=total,
            overflow=bool(is_cut) and not onward,
        )

    def _next_request(self, pager: Pager, response: Response, reading: Reading) -> Request | None:
        """A page may be empty because its rows were filtered out after it was cut."""
        if not reading.rows and isinstance(pager, OffsetPager):
            return pager.moved(request_of(response), self._page_size)
        return pager.next_request(response, reading)

    @property
    def _page_size(self) -> int:
        return self._smaller_size or len(self._model.first.rows)

    def _total(self, response: Response, values: FormValues, rows: int) -> Total | None:
        model, facts = self._model, facts_of(response)
        before = request_of(response).meta.get(_ROWS_BEFORE, 0)
        if model.total_name and (given := total_in(facts, model.total_name)):
            counts_the_rest = model.total == Total(before + given.number)
            if not (before and (counts_the_rest or given.number < rows)):
                return given
        if self._search_key(values) != self._whole_list_key:
            return None
        seen = before + rows
        if model.protocol.says_all_is_listed(response):
            return Total(seen)
        is_later_page = seen > rows
        reached = (
            total_at_end(facts, facts_of(model.first.response), seen) if is_later_page else None
        )
        # The count that came with the model is as old as the model.
        return reached if self._edition else model.total or reached

    def _records(self, response: Response) -> Reading:
        return self._model.protocol.records_in(response, self._model.path)

    def _is_last(
        self, request: Request, rows: int, total: Total | None, says_more: bool | None, number: int
    ) -> bool:
        assert self._model.pager
        seen, counted = int(request.meta.get(_ROWS_BEFORE, 0)) + rows, stated(total)
        if says_more is not None and (says_more or not rows or seen >= (counted or 0)):
            return not says_more
        if not rows:
            return not (number and self._model.pager.sees_end) or seen == counted
        if counted is not None:
            # A count may be stale or capped, so only a page with room to spare bears it out.
            is_full = rows >= self._page_size and (number or self._model.has_window)
            return seen == counted and (self.counts_exactly or not is_full)
        # Servers that filter a page after cutting it give short pages, so only an empty one ends
        # a long list.
        return not (self._model.pager.sees_end or number) and 2 * rows < self._page_size

    async def _fetch(self, values: FormValues, number: int, probing: bool) -> FetchedPage:
        request = await self._request(values, number)
        try:
            response = await client.send(request, is_probe=probing)
            if response.status in _EXPIRED and self._renew:
                response = await client.send(await self._renew(request), is_probe=probing)
        except Unanswered as failure:
            if failure.status is not Status.FAILED or not self._shrink():
                raise
            return await self._fetch(values, number, probing)
        if client.seconds_taken(response) > SLOW_SECONDS or response.status == 504:
            self._shrink()
        return self._receive(response, values, number)

    async def _request(self, values: FormValues, number: int) -> Request:
        pager, size_slot = self._model.pager, self._model.size_slot
        if number == 0:
            request, rows_before = self._model.first_request(self._template(values)), 0
            if size_slot and self._smaller_size:
                request = altered(request, {size_slot: self._smaller_size})
        elif pager:
            request, rows_before = await self._later_request(pager, values, number)
            if size_slot and self._smaller_size:
                request = pager.resized(request, size_slot, self._smaller_size)
        else:
            raise Unanswered(Status.FAILED, "no way to its next page was found")
        request.meta[_ROWS_BEFORE] = rows_before
        return request

    async def _later_request(
        self, pager: Pager, values: FormValues, number: int
    ) -> tuple[Request, int]:
        reached, before = self._latest.pop(self._search_key(values), (None, None))
        if reached != number - 1:
            before = self.stored_page(values, number - 1)
        if before is None:
            first = await self.page(values)
            request = pager.skip_to(first.response, first.reading, number)
            rows_before = number * len(first.reading.rows)
        else:
            # A keyset pager needs the API's own column names.
            reading = self._records(before.response) if self._dress else before.reading
            request = self._next_request(pager, before.response, reading)
            rows_before = request_of(before.response).meta[_ROWS_BEFORE] + len(reading.rows)
        if request is None:
            raise Unanswered(Status.FAILED, "the page before it leads no further")
        return request, rows_before

    def _shrink(self) -> bool:
        """Halve the page size, if it can be."""
        size = self._page_size // 2
        if not self._model.size_slot or size < _SMALLEST_PAGE:
            return False
        self._smaller_size = size
        return True

    def _read_new(self, response: Response, values: FormValues, number: int) -> Reading:
        return self.read(response, values, number)

    def _receive(self, response: Response, values: FormValues, number: int) -> FetchedPage:
        page = super()._receive(response, values, number)
        if number == 0:
            self._context.pipelines.report_submission(response, page.reading)
        elif page.reading.next:
            self._latest[self._search_key(values)] = number, page
            if len(self._latest) > _MOST_UNDER_WAY:  # A planner may leave a search unfinished.
                del self._latest[next(iter(self._latest))]
        return page

    def _can_skip(self, response: Response, reading: Reading, values: FormValues) -> bool:
        pager = self._model.pager
        return bool(pager and not self._smaller_size and pager.skip_to(response, reading, 1))

    def _check_for_wall(self, response: Response) -> None:
        if response.status == 401 or payload_of(response) is None:
            super()._check_for_wall(response)

    def _stored_reply(self, values: FormValues, number: int) -> tuple[Response, str] | None:
        key = self._key(values, number)
        if not (stored := self._ledger.page(key)):
            return None
        model_request = self._template(values)
        return client.restored(self._ledger, key, stored.response, model_request), stored.fetched_at

    def _store(self, page: FetchedPage) -> None:
        super()._store(page)
        client.keep_exchange(self._ledger, page.key, page.response)

    def _key(self, values: FormValues, number: int) -> str:
        return f"{self._edition}{self._search_key(values)} {number}"

    def _search_key(self, values: FormValues) -> str:
        """Form values that spell the same request share their pages."""
        if values.key not in self._search_keys:
            request = self._model.first_request(self._template(values))
            self._search_keys[values.key] = client.identify(request)
        return self._search_keys[values.key]

    def _keep_first_page(self) -> None:
        """Discovery has fetched it already."""
        key, response = f"{self._whole_list_key} 0", self._model.first.response
        if not self._ledger.fetched_at(key):
            self._ledger.add_page(key, response)
            client.keep_exchange(self._ledger, key, response.replace(request=self._model.request))
