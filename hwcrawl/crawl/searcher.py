"""Puts a strategy's asks to a surveyed site, and commits each answer with its records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from hwcrawl.crawl.shifts import ShiftCheck
from hwcrawl.forms import FormError
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.columns import wordless_columns
from hwcrawl.probing.model import SiteModel
from hwcrawl.probing.prober import NONSENSE
from hwcrawl.probing.scope import Hindsight
from hwcrawl.proof import prove
from hwcrawl.proof.facts import (
    Evidence,
    ExactTotals,
    Fact,
    Gap,
    Holdings,
    NoFilters,
    ScopeListing,
    SiteLimits,
    Split,
    UnlistedSightings,
    UnreadRows,
)
from hwcrawl.proof.rules import USUAL_CAP_STEP, list_proof
from hwcrawl.query import (
    EVERYTHING,
    Acceptance,
    Answer,
    Ask,
    Interface,
    Match,
    Query,
    Record,
    stated,
)
from hwcrawl.results import Reading, Row
from hwcrawl.results.drift import FEWEST_CHANGES
from hwcrawl.sources.context import Context
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.source import Source
from hwcrawl.store.identity import Identity
from hwcrawl.store.state import digest
from hwcrawl.strategies.planner import Planner, Strategy
from hwcrawl.tasks import Task, TaskSource, Unanswered, together

MOST_PAGES_A_QUERY = 200_000
_MOST_FAILURES_IN_A_ROW = 12


class Searcher:
    """Only queries inside `scope` may be asked, since every record that they list is kept."""

    def __init__(
        self, context: Context, source: Source, model: SiteModel, scope: Query = EVERYTHING
    ) -> None:
        context.corrections.check_fit(model.layout)
        self.model = model
        self.scope = scope
        self.failures: dict[Ask, str] = {}
        """Why each ask failed, of those that did."""
        self._ledger = context.ledger
        self._source = source
        self._failures_in_a_row = 0
        listings = [(probe.form_values.typed, probe.rows) for probe in model.hits]
        self.identity = Identity(
            context.ledger,
            listings + _seen_at_first(model),
            model.layout.volatile,
            source.may_repeat_records,
        )
        self._shifts = ShiftCheck(source, context.ledger, self.identity.keys_of)
        self._wordless = wordless_columns([row for _, rows in listings for row in rows])
        layout = model.layout.signature
        columns = digest(list(self._source.reader.columns.items()))
        self._reading = [
            digest(layout, source.signature, model.base.key, self.identity.signature),
            columns,
        ]

    def switch_to(self, source: Source) -> None:
        """Go on by another route to the same records."""
        self._source = source
        self._shifts = ShiftCheck(source, self._ledger, self.identity.keys_of)
        self.failures.clear()
        self._failures_in_a_row = 0

    @property
    def reads_as_before(self) -> bool:
        """Whether pages would be read as they were for the stored records."""
        return bool(self._ledger.note("reading") == self._reading)

    def catch_up(self, model: SiteModel) -> None:
        """Go on with a newer model, and bring the ledger in line with it, with no request.

        If pages would now be read differently, as after a corrected site file, the stored pages
        are read again.
        """
        self.model, ledger = model, self._ledger
        earlier: dict[Ask, None] = {}
        if not self.reads_as_before:
            earlier = dict.fromkeys(stored.answer.ask for stored in ledger.answers())
            ledger.forget_readings()
            ledger.set_note("reading", self._reading)
            ledger.replace_facts([UnreadRows], [])
        asks = (ask for ask in [*earlier, *map(Ask, model.asked)] if self._can_ask(ask.query))
        # A lone row cannot show that a column drifts, so the longer lists go first.
        lone: dict[Ask, FetchedPage] = {}
        for ask in asks:
            is_new = ledger.ids(ask) is None
            page = is_new and self._source.stored_page(model.form_values(ask.query), ask.page)
            if not (page and (page.is_answer or (ask in earlier and page.is_readable))):
                continue
            if ask not in earlier and 0 < len(page.reading.rows) < FEWEST_CHANGES:
                lone[ask] = page
            else:
                self._commit(ask, page)
        for ask, page in lone.items():
            self._commit(ask, page)

    def stored_answers(self) -> Iterator[Answer]:
        for answer, ids, _ in self._ledger.answers():
            if self._can_ask(answer.ask.query):
                stored = self._ledger.records(ids)
                records = tuple(self._record(i, stored[i].cells) for i in ids)
                yield replace(answer, records=records, can_skip=self._can_skip(answer.ask))

    async def drive(self, strategy: Strategy, first: TaskSource = lambda: None) -> None:
        """Run a strategy to its end, from the stored answers on.

        Tasks from `first` go before the strategy's next ask. It may raise `Stop`.
        """
        for answer in self.stored_answers():
            strategy.observe(answer)

        async def serve(ask: Ask) -> None:
            if ask == Ask(self.scope, 1):
                await self._shifts.look_at_end(self.model.form_values(self.scope))
            strategy.observe(await self.ask(ask))

        def source() -> Task | None:
            return first() or self._source.lookahead.next_task(strategy, serve)

        await together(source)
        await self._source.check_standing()

    async def ask(self, ask: Ask) -> Answer:
        if self.model.would_narrow(ask.query):
            return Answer(ask, acceptance=Acceptance.REJECTED)
        try:
            if ask.page >= MOST_PAGES_A_QUERY:
                raise Unanswered(Status.FAILED, f"it has over {MOST_PAGES_A_QUERY:,} pages")
            values = self.model.form_values(ask.query)
            page = await self._source.page(values, ask.page)
        except Unanswered as failure:
            return self._fail(ask, failure.status, failure.reason)
        except FormError:  # One of the form's lists lacks the value.
            return Answer(ask, acceptance=Acceptance.REJECTED)
        if page.reading.acceptance is Acceptance.FAILED:
            return self._fail(ask, Status.FAILED, f"the site answered HTTP {page.response.status}")
        if not page.is_readable:
            return self._fail(
                ask, Status.FAILED, f"its results at {page.response.url} could not be read"
            )
        self._failures_in_a_row = 0
        self.failures.pop(ask, None)
        return self._commit(ask, page)

    async def list_again(self, ask: Ask) -> Sequence[Row]:
        """A page's rows as the site shows them now. Nothing is stored. Raises `Unanswered`."""
        page = await self._source.fetch_again(self.model.form_values(ask.query), ask.page)
        return page.reading.rows

    @property
    def interface(self) -> Interface:
        """The model's, with what the probes showed of totals outside the scope."""
        largest_total = self.model.largest_total if self.scope else 0
        return replace(self.model.interface, largest_total=largest_total)

    def evidence(self, planner: Planner) -> list[Fact]:
        """A planner's facts, with those that only the pages behind its answers can give."""
        facts = [self._for_the_user(fact) for fact in planner.evidence()]
        facts += self.model.scope_checks
        if not (self.model.filtering_fields or self.model.side_fields):
            facts.append(NoFilters())
        if self._source.counts_exactly:
            facts.append(ExactTotals())
        evidence = Evidence(facts)
        holdings = evidence.one(Holdings)
        # A split that proves nothing is not expected to have listed every record.
        expects_all = list_proof(evidence) or not evidence.one(Split)
        if holdings and holdings.is_finished and expects_all and (unlisted := self.unconfirmed()):
            facts.append(UnlistedSightings(unlisted))
        return facts

    async def check_for_shifts(self) -> None:
        asks = (stored.answer.ask for stored in self._ledger.answers())
        pages = Counter(ask.query for ask in asks if self._can_ask(ask.query))
        if self.model.accepts(self.scope):
            await self._shifts.recheck(self.model.form_values(self.scope), pages[self.scope])
        else:
            parts = [(self.model.form_values(query), read) for query, read in pages.items()]
            await self._shifts.recheck_parts(parts)

    def has_whole_list(self, planner: Planner) -> bool:
        return self.has_read_all(planner) and not self.unconfirmed()

    def has_read_all(self, planner: Planner) -> bool:
        """Whether every match of the queries that the model offers is held."""
        return list_proof(Evidence(self.evidence(planner))) is not None

    def lacks_only_proof(self, planner: Planner) -> bool:
        """Whether the list was read to its total, and nothing hints at a cap."""
        return bool(self._ledger.record_count() % USUAL_CAP_STEP) and self.holds_total(planner)

    def holds_total(self, planner: Planner) -> bool:
        listing, held = Evidence(planner.evidence()).one(ScopeListing), self._ledger.record_count()
        if not (listing and listing.was_read_through):
            return False
        return stated(listing.total) == listing.rows == held and not self.unconfirmed()

    def hindsight(self, planner: Planner) -> Hindsight:
        evidence = Evidence(planner.evidence())
        limits, listing = evidence.one(SiteLimits), evidence.one(ScopeListing)
        total = stated(listing.total) if listing else None
        held = self._ledger.record_count()
        is_passed = total is not None and total < held
        return Hindsight(
            are_held=lambda typed, rows: not self.identity.count_unknown([(typed, rows)]),
            totals_are_exact=not (is_passed or (limits and limits.totals_were_wrong)),
            falls_short=total is not None and total > held,
            where=self.model.form_values(self.scope) if self.scope else None,
            last_page=self._last_page(),
        )

    def _last_page(self) -> FetchedPage | None:
        last = next(page for page in count() if self._ledger.ids(Ask(self.scope, page + 1)) is None)
        return self._source.stored_page(self.model.form_values(self.scope), last) if last else None

    def may_get_more(self, planner: Planner) -> bool:
        return bool(self.failures) or (
            self.model.has_failed_probe and not prove(self.evidence(planner)).complete
        )

    def _for_the_user(self, fact: Fact) -> Fact:
        """A planner knows neither the fields' labels nor why a page failed."""
        if isinstance(fact, Split):
            labels = (f'"{self.model.filters[name].field.label}"' for name in fact.attributes)
            return replace(fact, attributes=tuple(labels))
        if isinstance(fact, Gap):
            return replace(fact, failure=self.failures.get(Ask(fact.query, fact.pages), ""))
        return fact

    def unconfirmed(self) -> int:
        """How many records a probe showed that no answer has listed."""
        if self.scope:
            return 0
        hits = (probe for probe in self.model.hits if NONSENSE not in probe.form_values.typed)
        return self.identity.count_unknown((probe.form_values.typed, probe.rows) for probe in hits)

    def _can_skip(self, ask: Ask) -> bool:
        """A pager shows that it numbers its pages by the second or third, so ask about then."""
        if ask.query != self.scope or ask.page > 2:
            return False
        first = self._source.stored_page(self.model.form_values(ask.query))
        return bool(first and first.can_skip)

    def _can_ask(self, query: Query) -> bool:
        filters = self.model.filters
        prefixes = [name for name in filters if filters[name].attribute.match is Match.PREFIX]
        return (
            all(name in filters and filters[name].takes(term) for name, term in query.items())
            and query.is_inside(self.scope, prefixes)
            and self.model.accepts(query)
        )

    def _fail(self, ask: Ask, status: Status, reason: str) -> Answer:
        self.failures[ask] = reason
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
            advice = "Run the same command later to go on."
            raise Stop(
                status, f"{len(self.failures)} searches failed; the last: {reason}. {advice}"
            )
        return Answer(ask, acceptance=Acceptance.FAILED)

    def _was_dropped(self, query: Query, rows: Sequence[Row]) -> bool:
        """Whether the site met a value that it cannot use by listing records with other ones."""
        for name, term in query.items():
            found = self.model.filters[name]
            cells = (row.cells.get(found.column, "") for row in rows) if found.column else ()
            if found.attribute.is_disregarded(term, [found.value(cell) for cell in cells]):
                return True
        return False

    def _commit(self, ask: Ask, page: FetchedPage) -> Answer:
        reading = page.reading
        if self._was_dropped(ask.query, reading.rows):
            reading = Reading(acceptance=Acceptance.REJECTED)
        rows = reading.rows if page.is_answer else ()
        typed, shown = self.model.form_values(ask.query).typed, self.model.show(ask.query)
        filtered = [column for name in ask.query if (column := self.model.filters[name].column)]
        boxes = [name for name in ask.query if self.model.filters[name].field.is_keywords]
        found = self.identity.identify(ask, rows, typed, filtered, boxes)
        new = self._ledger.add_records(
            each.stored(shown, page.fetched_at, page.key, self._feed_cells(each.row))
            for each in found
        )
        records = tuple(self._record(each.id, each.row.cells) for each in found)
        facts = reading.total, bool(reading.next), reading.overflow, reading.cap, reading.acceptance
        answer = Answer(ask, records, *facts, can_skip=page.can_skip or self._can_skip(ask))
        self._ledger.add_answer(answer, new)
        # A stated total shows by itself whether rows went unread.
        if rows and not (reading.fits or stated(reading.total)):
            self._ledger.add_fact(UnreadRows(page.response.url))
        self._source.lookahead.note(ask, page.response.url, reading, new)
        return answer

    def _feed_cells(self, row: Row) -> dict[str, str] | None:
        reader = self._source.reader
        return reader.feed_cells(row) if reader.columns or row.wanted else None

    def values_of(self, cells: Mapping[str, str]) -> dict[str, str | int | None]:
        """A record's value for each attribute whose column it shows."""
        return {
            name: found.value(cells[found.column])
            for name, found in self.model.filters.items()
            if found.column in cells and found.column
        }

    def _record(self, id_: str, cells: Mapping[str, str]) -> Record:
        text = " ".join(
            cell
            for name, cell in cells.items()
            if name not in self._wordless and not name.endswith(" url")
        )
        return Record(id_, self.values_of(cells), text)


def _seen_at_first(model: SiteModel) -> list[tuple[tuple[str, ...], tuple[Row, ...]]]:
    """The records that the form's own page lists too, whose links may tell of another query."""
    layout = model.layout
    known = {row.look(layout.volatile) for probe in model.hits for row in probe.rows}
    rows = layout.read(model.start_page).rows
    return [((), tuple(row for row in rows if row.url and row.look(layout.volatile) in known))]
