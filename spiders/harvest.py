"""The main job: every record behind a form.

It probes the site, and then lets a planner ask until the list is proved whole. Fields are learned
in stages, and each stage starts a new planner from all the answers so far.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import ceil

from hwcrawl.arguments import Arguments
from hwcrawl.crawl.account import account_of
from hwcrawl.crawl.changes import report_changes
from hwcrawl.crawl.details import Details
from hwcrawl.crawl.exports import ExportFailed, give_up_export, open_export, with_exported_records
from hwcrawl.crawl.job import Job
from hwcrawl.crawl.lookups import SeriesLookup, plan_lookup
from hwcrawl.crawl.name_list import read_name_list
from hwcrawl.crawl.searcher import Searcher
from hwcrawl.crawl.sightings import forget_sightings, keep_shown_rows, keep_sightings
from hwcrawl.crawl.stages import Stage, cost_of_boxes, stages_of, useful_fields
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.model import SiteModel
from hwcrawl.probing.prober import Prober
from hwcrawl.probing.survey import Survey
from hwcrawl.proof.facts import Delivered, Fact
from hwcrawl.query import Query, Span
from hwcrawl.report.contents import SiteReport
from hwcrawl.sources.context import Context
from hwcrawl.sources.export.source import ExportSource
from hwcrawl.store.ledger import Item
from hwcrawl.store.state import HARVESTED
from hwcrawl.strategies.planner import Planner
from hwcrawl.tasks import Task

from .base import SiteSpider

_SAMPLE = 100


class Harvest(Job):
    name = "harvest"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._searcher: Searcher | None = None
        self._planner: Planner | None = None
        self._export: ExportSource | None = None
        self._lookup: SeriesLookup | None = None
        self._details = Details(context)
        self._changes = ""
        self._probers: list[Prober] = []

    async def work(self) -> None:
        arguments, ledger = self.context.arguments, self.context.ledger
        self.phase = "learning the site"
        forget_sightings(ledger)
        way = await self._find_way()
        if isinstance(way, SeriesLookup):
            self._lookup, self.feed_is_ready, self.phase = way, True, "looking up"
            await way.run(first=self._before_next_ask)
        else:
            await self._take_cheapest_route(*way)
        if arguments.limit and ledger.record_count() > arguments.limit:
            raise self._limit_reached()
        ledger.set_note(HARVESTED, True)
        self._changes = report_changes(self.context, self.verdict().complete)

    async def _find_way(self) -> tuple[Survey, Query] | SeriesLookup:
        """A series of amounts is left to the planner, if probes show that it can ask for them."""
        lookup = await plan_lookup(self.context)
        if lookup and not lookup.is_of_amounts:
            return lookup
        try:
            survey = await Survey.open(self.context, or_list=True, probers=self._probers)
            scope = await survey.scope(self.context.arguments.where)
        except Stop as stop:
            if lookup and stop.status is Status.FAILED:
                return lookup
            raise
        return (
            lookup
            if lookup and not isinstance(scope.get(lookup.box.name), Span)
            else (survey, scope)
        )

    async def _take_cheapest_route(self, survey: Survey, scope: Query) -> None:
        """An export, if there is one. The pages may still reach what its own cap has hidden."""
        export = self._export = await open_export(self.context, survey.source, survey.model, scope)
        source = export or survey.source
        searcher = self._searcher = Searcher(self.context, source, survey.model, scope)
        self._details.renew_links_by(searcher.identity, searcher.list_again)
        if export:
            with suppress(ExportFailed):
                is_whole = await self._search(survey, searcher)
                if is_whole or not (export.may_have_been_cut or export.has_failed):
                    return
            give_up_export(self.context.ledger)
            self._export = self._planner = None
            searcher.switch_to(survey.source)
        await self._search(survey, searcher)

    async def _search(self, survey: Survey, searcher: Searcher) -> bool:
        """Gives whether the list is shown to be whole."""
        arguments, ledger = self.context.arguments, self.context.ledger
        model = survey.model
        is_published = arguments.strategy is not None
        # The total of the whole database shows that the total of a part is no cap.
        total_may_suffice = bool(searcher.scope) or survey.source.counts_exactly
        stages = (
            [Stage(useful_fields(model))] if is_published else stages_of(model, total_may_suffice)
        )
        planned_with = None
        for number in range(min(ledger.note("stage") or 0, len(stages) - 1), len(stages)):
            self.phase = "learning the fields"
            may_split = stages[number].may_split
            fields = [field for stage in stages[: number + 1] for field in stage.fields]
            model = await survey.learn(fields, for_splitting=may_split)
            is_premature = bool(model.needed) and not may_split
            if not (is_premature or planned_with == (len(model.filters), may_split)):
                ledger.set_note("stage", number)
                await self._harvest(searcher, model, may_split)
            planner = self._planner
            is_last = number == len(stages) - 1 or self._gives_up(searcher, stages, number + 1)
            if planner and (is_last or searcher.has_read_all(planner)):
                # The records held may show that a tab or a facet has yet others.
                model = await survey.reconsider(searcher.hindsight(planner))
                if model.interface.attributes != searcher.model.interface.attributes:
                    planner = await self._harvest(searcher, model, may_split)
                searcher.catch_up(model)
                if searcher.has_whole_list(planner):
                    await searcher.check_for_shifts()
                    return True
            if is_last:
                break
            planned_with = (len(model.filters), may_split) if planner else None
        return False

    def _gives_up(self, searcher: Searcher, stages: list[Stage], number: int) -> bool:
        """Whether a stage could add only a proof, and would spend the rest of the budget on it."""
        site, planner = self.context.site, self._planner
        is_too_dear = cost_of_boxes(stages, number) > site.budget - site.requests
        return bool(is_too_dear and planner and searcher.lacks_only_proof(planner))

    async def _harvest(self, searcher: Searcher, model: SiteModel, may_split: bool) -> Planner:
        # Planners bring NumPy, which the first request need not wait for.
        from hwcrawl.strategies.harvest import plan

        arguments = self.context.arguments
        searcher.catch_up(model)
        self.feed_is_ready, self.phase = True, "harvesting"
        planner = self._planner = plan(
            searcher.interface,
            scope=searcher.scope,
            seed=arguments.seed,
            strategy=arguments.strategy,
            seed_words=model.seed_words,
            may_split=may_split,
        )
        await searcher.drive(planner, first=self._before_next_ask)
        return planner

    def wrap_up(self) -> None:
        ledger = self.context.ledger
        if self.feed_is_ready or self.context.arguments.where or ledger.record_count():
            return
        if self._probers:
            keep_sightings(ledger, self._probers[-1])
        if not ledger.record_count():
            keep_shown_rows(self.context)
        self.feed_is_ready = True

    @property
    def source_in_use(self) -> str:
        if self._export:
            return self._export.describe()
        return self._probers[-1].source.describe() if self._probers else ""

    def evidence(self) -> Iterator[Fact]:
        if self._lookup:
            yield from self._lookup.evidence()
        elif self._searcher and self._planner:
            facts = self._searcher.evidence(self._planner)
            yield from with_exported_records(facts, self.context.ledger)
        yield from self._details.missing
        limit, held = self.context.arguments.limit, self.context.ledger.record_count()
        if limit and held > limit:
            yield Delivered(limit, held)

    def spell(self, query: Query) -> str:
        assert self._searcher
        return self._searcher.model.show(query)

    def explain(self, reason: str) -> str:
        if self._lookup:
            reason = f"{self._lookup.describe()} {reason}".strip()
        wants_details = self.context.arguments.details and self._searcher
        first = self.context.ledger.records_after(0, _SAMPLE) if wants_details else []
        if first and not any(record.url for record in first):
            reason += " The records link to no pages of their own, so there are no details."
        return reason + self._changes

    @property
    def work_left(self) -> str:
        is_plain = not (self._details.is_wanted or self.context.arguments.limit)
        searcher, planner = self._searcher, self._planner
        if is_plain and searcher and planner and searcher.holds_total(planner):
            return "Every record that the site counts is held. What is left looks for more."
        return ""

    @property
    def may_get_more(self) -> bool:
        if self._details.missing:
            return True
        if self._searcher and self._planner:
            return self._searcher.may_get_more(self._planner)
        return bool(self._lookup and self._lookup.undecided)

    def items_after(self, count: int, limit: int) -> list[Item]:
        return self._details.with_pages(self._details.items(count, limit))

    def expected(self) -> tuple[int | None, int | None]:
        if self._lookup:
            return None, self._lookup.left
        if not (self._searcher and self._planner and (total := self._planner.expected_records())):
            return None, None
        total = min(total, self.context.arguments.limit or total)
        left = max(0, total - self.context.ledger.record_count())
        further = max(0, total - self.context.ledger.item_count()) if self._details.is_wanted else 0
        return total, ceil(left / self._searcher.model.page_size) + further

    def account(self) -> SiteReport | None:
        if not self._searcher:
            return SiteReport(samples=self._details.items(0, 10))
        return account_of(self._searcher, self.context.ledger, self._details.items(0, 10))

    def _before_next_ask(self) -> Task | None:
        if task := self._details.next_task():
            return task
        if self._export and self._export.has_failed:
            raise ExportFailed
        limit = self.context.arguments.limit
        if limit and self.context.ledger.record_count() >= limit and not self._is_all(limit):
            raise self._limit_reached()
        return None

    def _limit_reached(self) -> Stop:
        limit = self.context.arguments.limit
        return Stop(
            Status.BUDGET, f"Stopped at limit={limit}. Raise or remove it to go on from here."
        )

    def _is_all(self, limit: int) -> bool:
        """Whether the limit is just the size of the database, so that only the proof is left."""
        if self._lookup:
            return not self._lookup.left
        expected = self._planner.expected_records() if self._planner else None
        return self.context.ledger.record_count() == limit == expected


class HarvestSpider(SiteSpider):
    """Gets every record behind a search form."""

    name = "harvest"
    job = Harvest

    def job_for(self, arguments: Arguments) -> type[Job]:
        # These bring NumPy, which a plain harvest's first request need not wait for.
        if arguments.each:
            from hwcrawl.crawl.matching import Matching

            read_name_list(arguments.each, arguments.where)  # To refuse a bad file at once.
            return Matching
        if arguments.update:
            from .update import Update

            return Update
        return self.job
