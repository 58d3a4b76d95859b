"""`each`: one search for each row of the user's table, after learning the site once.

Every distinct search is read first. Those that the proof does not find whole then go to a planner,
and only for them are further fields learned. A row is a miss only if its search is proved to have
no match: any other row without matches is listed as missing, and has no item.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from hwcrawl.crawl.account import account_of
from hwcrawl.crawl.details import OUR_KEYS, Details, item_of
from hwcrawl.crawl.job import Job
from hwcrawl.crawl.listings import Listings
from hwcrawl.crawl.name_list import NameList, is_template, read_name_list
from hwcrawl.crawl.searcher import Searcher
from hwcrawl.crawl.stages import useful_fields
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.filters import TextFilter
from hwcrawl.probing.prober import Prober
from hwcrawl.probing.seed import text_boxes
from hwcrawl.probing.survey import Survey
from hwcrawl.proof.facts import Checklist, Delivered, Fact, Gap, GapCause, OpenItem
from hwcrawl.proof.wording import of_gap
from hwcrawl.query import Query
from hwcrawl.report.contents import SiteReport
from hwcrawl.report.words import counted
from hwcrawl.sources.context import Context
from hwcrawl.sources.kinds import find_sources
from hwcrawl.store.ledger import Item
from hwcrawl.tasks import Task, together
from hwcrawl.where import Condition

_PAIRS = "pairs"
_SITE_COLUMNS = "site columns"
_OURS = (*OUR_KEYS, "_row", "_match")

Conditions = tuple[Condition, ...]


class RowResult(StrEnum):
    """An item's `_match`."""

    MATCH = "match"
    PARTIAL = "partial"
    """The row may have further matches."""
    NO_MATCH = "no match"
    BLANK = "not searched"


class _Pair(NamedTuple):
    row: int
    result: str
    id: str | None


class RowSearches:
    """What each row of a list asks of a site. Use `await RowSearches.open(context, names)`."""

    def __init__(self, survey: Survey, conditions: Sequence[Conditions]) -> None:
        self.survey = survey
        self.conditions = conditions
        """For each row. They are empty if it has nothing to search for."""
        self.queries: dict[Conditions, Query] = {}
        self.objections: dict[Conditions, str] = {}
        """Why a search cannot be put into the form."""

    @classmethod
    async def open(cls, context: Context, names: NameList) -> RowSearches:
        fixed = tuple(each for each in context.arguments.where if not is_template(each))
        templates = [each for each in context.arguments.where if is_template(each)]
        templates = templates or [await _only_text_box(context)]
        filled = (tuple(names.filled(each, row) for each in templates) for row in names.rows)
        given = [tuple(each for each in row if each.value) for row in filled]
        conditions = [(*row, *fixed) if row else () for row in given]
        distinct = list(dict.fromkeys(filter(None, conditions)))
        if not distinct:
            raise Stop(Status.FAILED, "The column to search for is blank in every row.")
        searches = cls(await _survey(context, distinct), conditions)
        await searches.survey.scope(fixed)
        await searches._translate(templates, distinct)
        return searches

    async def _translate(self, templates: Sequence[Condition], rows: Iterable[Conditions]) -> None:
        fields = [self.survey.model.field_named(each.field) for each in templates]
        filters = (await self.survey.learn(fields)).filters
        if ignored := [field.label for field in fields if field.name not in filters]:
            raise Stop(Status.FAILED, f'No probe showed that "{ignored[0]}" filters the results.')
        boxes = {field.name for field in fields if isinstance(filters[field.name], TextFilter)}
        for row in rows:
            try:
                query = await self.survey.scope(row)
            except Stop as objection:
                self.objections[row] = objection.reason
                continue
            # With its name left blank, a row would match a whole county.
            if not boxes or boxes & query.keys():
                self.queries[row] = query


async def _only_text_box(context: Context) -> Condition:
    boxes = text_boxes((await find_sources(context))[0].fields)
    if len(boxes) != 1:
        known = "".join(f' {box.name} ("{box.label}")' for box in boxes)
        advice = "Say which field to fill, as in where='name={}'."
        raise Stop(Status.FAILED, f"The form has {len(boxes)} text boxes{known}. {advice}")
    return Condition(boxes[0].name, "{}")


async def _survey(context: Context, rows: Sequence[Conditions]) -> Survey:
    """A form that lists nothing without a real name is learned from the first row that matches."""

    probers: list[Prober] = []

    async def open_with(row: Conditions) -> Survey:
        arguments = replace(context.arguments, where=row)
        return await Survey.open(
            replace(context, arguments=arguments), or_list=True, probers=probers
        )

    survey = await open_with(max(rows, key=len))
    model = survey.model
    for row in () if model.hits else rows:
        try:
            values = model.form_values(await survey.scope(row))
        except Stop:
            continue
        probe = await probers[-1].probe(values)
        if probe.matched or (probe.reading and not probe.reading.fits):
            return await open_with(row)
    return survey


class Matching(Job):
    name = "harvest"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        assert context.arguments.each
        self._names = read_name_list(context.arguments.each, context.arguments.where)
        self._details = Details(context)
        self._searches: RowSearches | None = None
        self._searcher: Searcher | None = None
        self._listings: Listings | None = None
        self._left = 0
        self._has_ended = False
        self._counts: Counter[RowResult | None] = Counter()
        self._open_rows: list[OpenItem] = []

    @property
    def inputs(self) -> object:
        return self._names.rows

    async def work(self) -> None:
        self.phase = "learning the site"
        searches = self._searches = await RowSearches.open(self.context, self._names)
        survey = searches.survey
        searcher = self._searcher = Searcher(self.context, survey.source, survey.model)
        # The records that only probes listed are not wanted, nor are their own pages.
        searcher.catch_up(replace(survey.model, asked=()))
        self._details.renew_links_by(searcher.identity, searcher.list_again)
        listings = self._listings = Listings(searcher, self.context.arguments.seed)
        queries = list(dict.fromkeys(searches.queries.values()))
        self.phase = "searching for each row"
        await self._run_each(listings.read, queries)
        answered = (q for q in queries if not (listings.was_refused(q) or listings.failure(q)))
        if unproved := [query for query in answered if not listings.verdict(query).complete]:
            self.phase = "splitting long answers"
            model = await survey.learn(useful_fields(survey.model))
            searcher.catch_up(replace(model, asked=()))
            await self._run_each(listings.split, unproved)
        await survey.source.check_standing()
        self._has_ended = True

    async def _run_each(self, step: Callable[[Query], Task], queries: Sequence[Query]) -> None:
        waiting, self._left = iter(queries), len(queries)

        def source() -> Task | None:
            if task := self._details.next_task():
                return task
            if (query := next(waiting, None)) is None:
                return None
            self._left -= 1
            return step(query)

        await together(source)

    def wrap_up(self) -> None:
        """The pairs wait for the end: a later answer may show an earlier one to be whole."""
        if not self._searcher:
            return
        pairs: list[_Pair] = []
        for number in range(1, len(self._names.rows) + 1):
            result, ids = self._judge(number)
            self._counts[result] += 1
            if result:
                pairs += [_Pair(number, result, id_) for id_ in ids or [None]]
        rows = (row for probe in self._searcher.model.hits for row in probe.rows)
        self.context.ledger.set_note(_SITE_COLUMNS, sorted({n for r in rows for n in r.cells}))
        self.context.ledger.set_note(_PAIRS, pairs)
        self.feed_is_ready = True

    def _judge(self, number: int) -> tuple[RowResult | None, Sequence[str | None]]:
        """What a row's search came to, and its matches. A row that stays open is noted."""
        searches, listings = self._searches, self._listings
        assert searches and listings
        conditions = searches.conditions[number - 1]
        query, ids = searches.queries.get(conditions), []
        if conditions in searches.objections:
            cause = searches.objections[conditions]
        elif query is None:
            return RowResult.BLANK, ()
        else:
            ids, verdict = listings.ids(query), listings.verdict(query)
            if verdict.complete and not self._may_be_block(query):
                return RowResult.MATCH if ids else RowResult.NO_MATCH, ids
            cause = self._why_open(query) or verdict.reason
        spelt = "&".join("=".join(condition) for condition in conditions)
        self._open_rows.append(OpenItem(f"row {number} ({spelt})", cause))
        return RowResult.PARTIAL if ids else None, ids

    def _may_be_block(self, query: Query) -> bool:
        """After an early stop, the empty replies since the last match have not been checked."""
        assert self._searches and self._searcher
        source = self._searches.survey.source
        values = self._searcher.model.form_values(query)
        return not self._has_ended and source.is_unconfirmed(values)

    def _why_open(self, query: Query) -> str:
        assert self._listings
        if self._listings.was_refused(query):
            return of_gap(Gap(query, GapCause.REFUSED))
        if failure := self._listings.failure(query):
            return f"The search failed: {failure}"
        return "" if self._listings.ids(query) else "It has no clear answer yet."

    @cached_property
    def _pairs(self) -> list[_Pair]:
        return [_Pair(*pair) for pair in self.context.ledger.note(_PAIRS) or ()]

    def items_after(self, count: int, limit: int) -> list[Item]:
        ledger, pairs = self.context.ledger, self._pairs[count : count + limit]
        records = ledger.records([pair.id for pair in pairs if pair.id])
        site_columns = set(ledger.note(_SITE_COLUMNS) or ())
        items = []
        for number, result, id_ in pairs:
            match = (ledger.item(id_) or item_of(records[id_])) if id_ else {}
            row, taken = self._names.rows[number - 1], {*site_columns, *match, *_OURS}
            own = {f"{name} (list)" if name in taken else name: row[name] for name in row}
            items.append(own | match | {"_row": number, "_match": str(result)})
        self._details.with_pages([item for item in items if "_id" in item])
        return items

    def evidence(self) -> Iterator[Fact]:
        rows, undecided = len(self._names.rows), len(self._open_rows)
        yield Checklist(rows - undecided, undecided if self._searcher else rows)
        yield from self._open_rows
        yield from self._details.missing
        if self._searcher:
            yield from self._searcher.model.scope_checks
        limit = self.context.arguments.limit
        if limit and self.feed_is_ready and len(self._pairs) > limit:
            yield Delivered(limit, len(self._pairs))

    def explain(self, reason: str) -> str:
        counts = self._counts
        figures = {
            "with matches": counts[RowResult.MATCH],
            "with none": counts[RowResult.NO_MATCH],
            "with some of their matches": counts[RowResult.PARTIAL],
            "with no clear answer": counts[None],
            "blank": counts[RowResult.BLANK],
        }
        told = ", ".join(f"{number:,} {kind}" for kind, number in figures.items() if number)
        rows, first = counted(len(self._names.rows), "row"), self._names.columns[0]
        return f'{rows} under "{first}": {told}. {reason}'

    @property
    def source_in_use(self) -> str:
        return self._searches.survey.source.describe() if self._searches else ""

    @property
    def may_get_more(self) -> bool:
        return bool(self._details.missing or (self._searcher and self._searcher.failures))

    def expected(self) -> tuple[int | None, int | None]:
        return None, self._left if self._searcher else None

    def account(self) -> SiteReport | None:
        if not (self._searcher and self.feed_is_ready):
            return None
        return account_of(self._searcher, self.context.ledger, [])
