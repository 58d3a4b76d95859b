"""The form source, as it serves a page whose request has been learned."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from hwcrawl.forms import Field, FormError, Search
from hwcrawl.forms.entries import Values
from hwcrawl.query import Total, stated
from hwcrawl.results import Click, Reading
from hwcrawl.sources.browser.form import RenderedForm
from hwcrawl.sources.browser.network import endpoint
from hwcrawl.sources.context import Context
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form import FormSource
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.handover.edits import carry_over, parameters_of
from hwcrawl.sources.handover.fragments import FragmentPaging, as_page
from hwcrawl.sources.handover.template import RequestTemplate
from hwcrawl.sources.list_source import ListReader
from hwcrawl.sources.search_page import SearchPage
from hwcrawl.sources.sessions import Session


@dataclass(frozen=True, eq=False, kw_only=True)
class ScriptedSearch(Search):
    """A rendered form's search, which sends what the page's script would."""

    rendered: RenderedForm = field(repr=False)
    template: RequestTemplate = field(repr=False)
    served: Search | None = field(default=None, repr=False)
    """The form as the site sent it to the browser, if no script wrote it."""
    current: Search | None = field(default=None, repr=False)
    """The same form as last loaded, with the tokens of that session."""

    @classmethod
    def of(
        cls, form: RenderedForm, fields: tuple[Field, ...], template: RequestTemplate
    ) -> ScriptedSearch:
        own = form.search
        return cls(
            own.form,
            own.button,
            fields,
            own.score,
            own.signature,
            own.is_main,
            rendered=form,
            template=template,
        )

    def request(
        self, values: Values | None = None, omit: Collection[str] = (), strict: bool = True
    ) -> Request:
        values, controls = values or {}, self.rendered.controls
        request = self.template.request
        if self.served and self.current:  # Its tokens are those of the present session.
            plain = self.current.request()
            before = parameters_of(self.served.request())
            request = carry_over(request, before, parameters_of(plain), but=controls)
            request.meta.update(plain.meta)
        sent = parameters_of(request)
        hidden = {name: value for name, value in values.items() if name not in controls}
        if unknown := {*hidden, *omit} - {*sent, *controls}:
            raise FormError(f"it is not known how the page sends {min(unknown)!r}")
        wanted = {name: v for name, v in (sent | hidden).items() if name not in omit}
        request = carry_over(request, sent, self._with_button(wanted), but=controls)
        template = replace(self.template, request=request)
        return template.request_for(self.rendered.own_entries(values, omit))

    def _with_button(self, parameters: dict[str, object]) -> dict[str, object]:
        own = self.rendered.search.button
        if self.button is own or not (own and self.button):
            return parameters
        if own.name not in parameters or self.action != self.rendered.search.action:
            raise FormError("it is not known what the page sends for another button")
        others = {name: value for name, value in parameters.items() if name != own.name}
        return others | {self.button.name: self.button.value}

    def found_on(self, response: Response) -> Search | None:
        if self.current is None:
            return self
        current = self.current.found_on(response)
        return current and replace(self, current=current)


class ScriptedForm(FormSource):
    """A form whose script changes what is sent, or fetches the results."""

    def __init__(self, context: Context, search_page: SearchPage) -> None:
        super().__init__(context, search_page)
        if not self.search.has_form:
            self.reader = ListReader(search_page.response, context.corrections)

    @property
    def signature(self) -> str:
        return f"{super().signature} seen in a browser"

    @property
    def is_rendered(self) -> bool:
        return isinstance(self.search, ScriptedSearch)

    def _receive(self, response: Response, values: FormValues, number: int) -> FetchedPage:
        return super()._receive(as_page(response, self.url), values, number)


class UnpagedForm(ScriptedForm):
    """A form whose results seem to have a pager, which does nothing in a browser."""

    @classmethod
    def like(cls, context: Context, plain: FormSource) -> UnpagedForm:
        page, sets_cookie = plain.start_page, "Set-Cookie" in plain.start_page.headers
        return cls(context, SearchPage(plain.search, page, plain.url, sets_cookie, is_live=False))

    def _interpret(self, reading: Reading, response: Response, number: int) -> Reading:
        return replace(reading, next=None) if isinstance(reading.next, Click) else reading


class FragmentForm(ScriptedForm):
    """A form whose later pages a script fetches as fragments."""

    def __init__(
        self,
        context: Context,
        search_page: SearchPage,
        paging: FragmentPaging,
        sizes: tuple[int, int],
    ) -> None:
        """`sizes` are the numbers of records on a full first page, and on a full later one."""
        super().__init__(context, search_page)
        self._paging, self._sizes = paging, sizes

    @property
    def paging(self) -> str:
        return "by the request that its script sends"

    def _interpret(self, reading: Reading, response: Response, number: int) -> Reading:
        if not response.body:
            return Reading(total=Total(0))
        first_size, size = self._sizes
        is_full = len(reading.rows) >= (size if number else first_size)
        total = stated(reading.total)
        is_counted_out = total is not None and total <= first_size + number * size
        is_short_of_total = total is not None and not is_counted_out
        leads_on = reading.rows and (is_short_of_total or (is_full and not is_counted_out))
        return replace(reading, next=Click() if leads_on else None)

    async def _fetch(self, values: FormValues, number: int, probing: bool) -> FetchedPage:
        is_elsewhere = values.link and endpoint(values.link) != endpoint(
            self._paging.first.request.url
        )
        if is_elsewhere or values.resize:
            raise FormError("it is not known how the script pages through such a list")
        if number == 0:
            return await super()._fetch(values, number, probing)
        has_session, before = self._traits.has_session, (values.key, number - 1)
        if has_session:
            self._traits.note_paging(in_session=True)
        is_there = self._sessions.is_at(before)
        first = self.stored_page(values) if is_there or not has_session else None
        with self._sessions.lend(before) as session:
            page = await self._later_page(session, values, number, first)
            if has_session and first and not page.shows_matches:  # The session may have ended.
                session.drop_form()
                page = await self._later_page(session, values, number, None)
        return page

    async def _later_page(
        self, session: Session, values: FormValues, number: int, first: FetchedPage | None
    ) -> FetchedPage:
        first = first or await self._submit(session, values)
        search = values.request(session.search or self.search)
        request = self._paging.request(search, first.response, number)
        reply = await self._sessions.send(session, request)
        response = self._paging.page(reply, first.response)
        earlier = self.stored_page(values, number - 1)
        # Past the end, a site sends no rows, or "not found", or its last page again.
        is_repeat = (
            response
            and earlier
            and self.read(response, values, number).rows == earlier.reading.rows
        )
        if response is None or response.status == 404 or is_repeat:
            response = HtmlResponse(reply.url, headers={"Content-Type": "text/html"})
        return await self._arrive(session, response, values, number)
