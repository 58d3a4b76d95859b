"""Walks a form that only looks up one number at a time.

Such a site shows no list to learn from, so a reply is judged by its new lines: those that neither
the form's page nor the site's replies to impossible numbers have. With none, the number is unused.
With several, or with the number in them, the reply is the record. Anything else is unclear, and is
reported as missing and asked again by the next run.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from scrapy.http import Response

from hwcrawl.crawl.details import LOOKED_UP
from hwcrawl.crawl.series import Series
from hwcrawl.crawl.tables import write_table
from hwcrawl.forms import Field, Role, ValueType
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.names import field_named
from hwcrawl.probing.prober import NONSENSE
from hwcrawl.probing.widest import blank_values
from hwcrawl.proof.facts import Checklist, Fact, OpenItem
from hwcrawl.query import Acceptance
from hwcrawl.results import Sample, details
from hwcrawl.results.acceptance import without
from hwcrawl.results.page import Page as Html
from hwcrawl.results.page import text_of
from hwcrawl.results.paging import PagingControls
from hwcrawl.results.record_page import read_record_page
from hwcrawl.results.urls import resolve
from hwcrawl.sources.context import Context
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.kinds import find_sources
from hwcrawl.sources.source import Source
from hwcrawl.store.ledger import StoredRecord
from hwcrawl.store.state import digest
from hwcrawl.tasks import Task, TaskSource, Unanswered, together
from hwcrawl.urls import without_session
from hwcrawl.where import Condition

_SHORT_MESSAGE = 2
_MOST_UNCLEAR_IN_A_ROW = 12
_GAPS_SHOWN = 5
_FULL_PAGE = 10


async def plan_lookup(context: Context) -> SeriesLookup | None:
    """The look-up that `where` asks for, if it gives a series for a text box."""
    for condition in context.arguments.where:
        if series := Series.between(*condition.ends):
            source = (await find_sources(context))[0]
            fields = source.fields
            box = field_named(condition.field, fields)
            if box.role is Role.TEXT:
                others = (_fixed(c, fields) for c in context.arguments.where if c != condition)
                base = FormValues.join([blank_values(fields), *others])
                return SeriesLookup(context, source, base, box, series)
    return None


def _fixed(condition: Condition, fields: Sequence[Field]) -> FormValues:
    field, value = field_named(condition.field, fields), condition.value
    named = [option.value for option in field.options if value in (option.value, option.label)]
    if ".." in value or field.role is Role.RANGE or (field.options and not named):
        advice = "beside a series, give one value that the form offers"
        raise Stop(Status.FAILED, f"Wrong where {'='.join(condition)!r}: {advice}.")
    return FormValues({field.name: named[0] if named else value})


class SeriesLookup:
    def __init__(
        self,
        context: Context,
        source: Source,
        base: FormValues,
        box: Field,
        series: Series,
    ) -> None:
        self.box, self.series = box, series
        self._context, self._source, self._base = context, source, base
        self._form_lines = frozenset(_lines(source.start_page, ""))
        self._no_match_lines: set[str] = set()
        self._is_silent = False
        """Whether the site answers an unused number with the bare form."""
        self._found = self._unclear_in_a_row = 0
        self._unused: list[int] = []
        self._unclear: list[OpenItem] = []
        self._gaps = ""

    @property
    def is_of_amounts(self) -> bool:
        """Whether the numbers may be years or sizes, of which each has many records."""
        return self.series.is_plain and self.box.value_type not in (ValueType.TEXT, ValueType.CODE)

    @property
    def left(self) -> int:
        return len(self.series.numbers) - self._found - len(self._unused) - len(self._unclear)

    async def run(self, first: TaskSource) -> None:
        """Tasks from `first` go before the next number."""
        self._context.ledger.set_note(LOOKED_UP, True)
        await self._learn_no_match(NONSENSE)
        if 0 not in self.series.numbers:
            await self._learn_no_match(self.series.spell(0))
        lookups = map(self._look_up, self.series.numbers)

        def source() -> Task | None:
            return first() or next(lookups, None)

        await together(source)
        if not (self._found or self._unclear):
            reason = f"None of the {len(self._unused):,} numbers has a record."
            raise Stop(Status.FAILED, f"{reason} Check that they are written as the site wants.")
        self._report_gaps()

    @property
    def undecided(self) -> int:
        return self.left + len(self._unclear)

    def evidence(self) -> Iterator[Fact]:
        yield Checklist(self._found, self.undecided, bounds_coverage=True)
        yield from self._unclear

    def describe(self) -> str:
        in_all = len(self.series.numbers)
        return f"{self._found:,} of the {in_all:,} numbers have a record.{self._gaps}"

    async def _ask(self, text: str) -> FetchedPage:
        form_values = self._base | FormValues({self.box.name: text}, (text,))
        return await self._source.page(form_values, probing=True)

    def _new_lines(self, page: FetchedPage, text: str) -> set[str]:
        return _lines(page.response, text) - self._form_lines

    async def _learn_no_match(self, text: str) -> None:
        page = await self._ask(text)
        new = self._new_lines(page, text)
        has_cells = details(page.response).keys() - details(self._source.start_page).keys()
        is_message = text == NONSENSE or (len(new) <= _SHORT_MESSAGE and not has_cells)
        if is_message and page.reading.acceptance is not Acceptance.FAILED:
            self._source.reader.learn(Sample(page.response, (text,), nonsense=True))
            self._no_match_lines |= new
            self._is_silent = not new

    async def _look_up(self, number: int) -> None:
        text = self.series.spell(number)
        try:
            is_used = await self._has_record(text)
        except Unanswered as failure:
            self._unclear.append(OpenItem(f"{self.box.name}={text}", failure.reason))
            self._unclear_in_a_row += 1
            if self._unclear_in_a_row >= _MOST_UNCLEAR_IN_A_ROW:
                reason = f"{self._unclear_in_a_row} look-ups in a row failed."
                raise Stop(failure.status, f"{reason} The last, {text}: {failure.reason}") from None
            return
        self._unclear_in_a_row = 0
        self._found += is_used
        self._unused += [number] * (not is_used)

    async def _has_record(self, text: str) -> bool:
        """Stores the record, if there is one. Raises `Unanswered` if the reply is unclear."""
        ledger, id_ = self._context.ledger, f"r{digest(text)}"
        if ledger.records([id_]):
            return True
        page = await self._ask(text)
        try:
            if not self._is_record(page, text):
                return False
        except Unanswered:
            ledger.forget_empty([page.key])
            raise
        cells, query = {self.box.label: text}, f"{self.box.name}={text}"
        url = self._own_page(page.response, text)
        ledger.add_records([StoredRecord(id_, url, cells, query, page.fetched_at, page.key)])
        return True

    def _is_record(self, page: FetchedPage, text: str) -> bool:
        reading, status = page.reading, page.response.status
        if reading.acceptance is Acceptance.FAILED:
            raise Unanswered(Status.FAILED, f"The site answered HTTP {status}.")
        said = self._new_lines(page, text)
        new = said - self._no_match_lines
        if status in (404, 410) or (not new and (said or self._is_silent)):
            return False
        if len(new) <= _SHORT_MESSAGE and page.says_no_match:
            return False
        if _lists_only_some(page, text):
            raise Unanswered(Status.FAILED, "It matches more than one page of records.")
        names_it = any(text.lower() in line.lower() for line in Html(page.response).lines())
        is_told = new and names_it and reading.acceptance is Acceptance.ACCEPTED
        if status < 400 and (len(new) > _SHORT_MESSAGE or is_told):
            return True
        saying = f'only says: "{reading.message or min(new)}"' if new else "only shows the form."
        raise Unanswered(Status.FAILED, f"The site {saying}")

    def _own_page(self, response: Response, text: str) -> str | None:
        """Where the reply was redirected to, or else the link that bears the number."""
        if urlsplit(response.url).path != urlsplit(self._source.action).path:
            url = without_session(response.url)
            return (
                url if any(map(str.isdigit, urlsplit(url)._replace(netloc="").geturl())) else None
            )
        html = Html(response)
        links = (link.get("href", "") for link in html.root.iter("a") if text_of(link) == text)
        return without_session(resolve(html.base, next(links, "")) or "") or None

    def _report_gaps(self) -> None:
        if runs := list(self.series.runs(self._unused)):
            rows = ({"numbers": run, "count": count} for run, count in runs)
            path = write_table(self._context, "gaps", rows)
            shown = ", ".join(run for run, _ in runs[:_GAPS_SHOWN])
            more = f" and {len(runs) - _GAPS_SHOWN:,} more gaps" if runs[_GAPS_SHOWN:] else ""
            self._gaps = f" The site has none for {shown}{more} ({path})."


def _lines(response: Response, typed: str) -> set[str]:
    return {without(line, [typed]) for line in Html(response).lines()} - {""}


def _lists_only_some(page: FetchedPage, typed: str) -> bool:
    """Whether the reply is the start of a longer list. A lone record may link to the next."""
    rows = max(map(len, read_record_page(page.response).blocks.values()), default=1)
    total = page.reading.total.number if page.reading.total else 0
    leads_on = rows >= _FULL_PAGE and PagingControls(Html(page.response), (typed,), rows, 0).next()
    return bool(page.reading.next or page.reading.overflow or total > rows or leads_on)
