"""The main job: every record behind a form.

Learning a field costs requests, so fields are learned in stages, each only if the planner could
not prove its result without: none at first, then lists and ranges, then text boxes and
dependent lists. Each stage starts a new planner from all the answers so far.
"""

from __future__ import annotations

from dataclasses import replace
from math import ceil

from hwcrawl.crawl.account import account_of
from hwcrawl.crawl.changes import report_changes
from hwcrawl.crawl.details import Details
from hwcrawl.crawl.job import Findings, Job
from hwcrawl.crawl.lookups import Walk, plan_walk
from hwcrawl.crawl.searcher import Searcher
from hwcrawl.crawl.sightings import forget_sightings, keep_sightings
from hwcrawl.forms import Field, Role, ValueType
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.guesses import is_range
from hwcrawl.probing.model import SiteModel
from hwcrawl.probing.opening import text_boxes
from hwcrawl.probing.prober import Prober
from hwcrawl.probing.survey import Survey
from hwcrawl.query import Query, Span
from hwcrawl.report.contents import SiteReport
from hwcrawl.sources.context import Context
from hwcrawl.store.ledger import Item
from hwcrawl.strategies.planner import Planner
from hwcrawl.tasks import Task

from .base import SiteSpider

_MOST_FIELDS = {"ranges": 4, "lists": 8, "bounds": 2, "side": 4, "boxes": 4}
_SAMPLE = 100


class Harvest(Job):
    name = "harvest"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._searcher: Searcher | None = None
        self._planner: Planner | None = None
        self._walk: Walk | None = None
        self._details = Details(context)
        self._changes = ""
        self._probers: list[Prober] = []

    async def work(self) -> None:
        arguments, ledger = self.context.arguments, self.context.ledger
        self.phase = "learning the site"
        forget_sightings(ledger)
        way = await self._find_way()
        if isinstance(way, Walk):
            self._walk, self.feed_is_ready, self.phase = way, True, "looking up"
            await way.run(first=self._before_next_ask)
        else:
            await self._search(*way)
        if arguments.limit and ledger.record_count() > arguments.limit:
            raise self._limit_reached()
        self._changes = report_changes(self.context, self.findings().complete)

    async def _find_way(self) -> tuple[Survey, Query] | Walk:
        """A series of amounts is left to the planner, if probes show that it can ask for them."""
        walk = await plan_walk(self.context)
        if walk and not walk.is_of_amounts:
            return walk
        try:
            survey = await Survey.open(self.context, or_list=True, probers=self._probers)
            scope = await survey.scope(self.context.arguments.where)
        except Stop as stop:
            if walk and stop.status is Status.FAILED:
                return walk
            raise
        return walk if walk and not isinstance(scope.get(walk.box.name), Span) else (survey, scope)

    async def _search(self, survey: Survey, scope: Query) -> None:
        # Planners bring NumPy, which the first request need not wait for.
        from hwcrawl.strategies.harvest import plan

        arguments, ledger = self.context.arguments, self.context.ledger
        model = survey.model
        searcher = self._searcher = Searcher(self.context, survey.source, model, scope)
        stages = stages_of(model, arguments.strategy is not None)
        for stage in range(min(ledger.note("stage") or 0, len(stages) - 1), len(stages)):
            self.phase = "learning the fields"
            known = len(model.filters)
            model = await survey.learn(field for fields in stages[: stage + 1] for field in fields)
            if self._planner and len(model.filters) == known:
                continue
            ledger.set_note("stage", stage)
            searcher.catch_up(model)
            self.feed_is_ready, self.phase = True, "harvesting"
            self._planner = plan(
                model.interface,
                scope=searcher.scope,
                seed=arguments.seed,
                strategy=arguments.strategy,
                seed_words=model.seed_words,
            )
            await searcher.drive(self._planner, first=self._before_next_ask)
            if self._has_all():
                break
        if (
            self._planner
            and self._planner.verdict().complete
            and not self._planner.expected_records()
        ):
            pages = sum(stored.answer.ask.query == scope for stored in ledger.answers())
            await survey.source.check_for_shifts(model.form_values(scope), pages)

    def wrap_up(self) -> None:
        ledger = self.context.ledger
        if self._probers and not (
            self.feed_is_ready or self.context.arguments.where or ledger.record_count()
        ):
            keep_sightings(ledger, self._probers[-1])
            self.feed_is_ready = True

    def findings(self) -> Findings:
        found = self._walk.findings() if self._walk else self._search_findings()
        if unfetched := tuple(self._details.missing):
            lack = f" {len(unfetched):,} records' own pages or files could not be fetched."
            missing = found.missing + unfetched
            found = Findings(False, found.reason + lack, found.coverage, missing, retry=True)
        ledger, arguments, note = self.context.ledger, self.context.arguments, self._changes
        if found.coverage and arguments.limit and (held := ledger.record_count()) > arguments.limit:
            low, high = (bound * arguments.limit / held for bound in found.coverage)
            found = replace(found, coverage=(low, high))  # The feed has only so many of them.
        first = ledger.records_after(0, _SAMPLE) if arguments.details and self._searcher else []
        if first and not any(record.url for record in first):
            note += " The records link to no pages of their own, so there are no details."
        return replace(found, reason=found.reason + note)

    def _search_findings(self) -> Findings:
        if not (self._searcher and self._planner):
            return Findings()
        return self._searcher.findings(self._planner.verdict())

    def items_after(self, count: int, limit: int) -> list[Item]:
        return self._details.with_pages(self._details.items(count, limit))

    def expected(self) -> tuple[int | None, int | None]:
        if self._walk:
            return None, self._walk.left
        if not (self._searcher and self._planner and (total := self._planner.expected_records())):
            return None, None
        total = min(total, self.context.arguments.limit or total)
        left = max(0, total - self.context.ledger.record_count())
        further = left if self._details.is_wanted else 0
        return total, ceil(left / self._searcher.model.page_size) + further

    def account(self) -> SiteReport | None:
        if not self._searcher:
            return SiteReport(samples=self._details.items(0, 10))
        return account_of(self._searcher, self.context.ledger, self._details.items(0, 10))

    def _before_next_ask(self) -> Task | None:
        if task := self._details.next_task():
            return task
        limit = self.context.arguments.limit
        if limit and self.context.ledger.record_count() >= limit and not self._has_all():
            raise self._limit_reached()
        return None

    def _limit_reached(self) -> Stop:
        limit = self.context.arguments.limit
        return Stop(
            Status.BUDGET, f"Stopped at limit={limit}. Raise or remove it to go on from here."
        )

    def _has_all(self) -> bool:
        """Whether more fields could not bring more records."""
        if self._walk:
            return not self._walk.left
        assert self._searcher and self._planner
        verdict = self._planner.verdict()
        is_spent = (
            bool(self._searcher.model.filters)
            and not verdict.gaps
            and (verdict.coverage or (0, 0))[0] >= 1
        )
        return (verdict.complete or is_spent) and not self._searcher.unconfirmed()


def stages_of(model: SiteModel, wants_all: bool) -> list[list[Field]]:
    """The fields to learn at each stage."""
    fields = model.filtering_fields
    ranges = [field for field in fields if is_range(field)][: _MOST_FIELDS["ranges"]]
    lists = [field for field in fields if field.role is Role.CHOICE][: _MOST_FIELDS["lists"]]
    boxes = text_boxes(fields)[: _MOST_FIELDS["boxes"]]
    if wants_all or not (ranges or boxes):
        # A lone checkbox cannot ask for the records that it leaves out, so it splits poorly.
        lists += [field for field in fields if field.role is Role.FLAG][: _MOST_FIELDS["lists"]]
    # Beside a needed keyword, links only narrow that keyword's matches.
    side = [] if model.needed else list(model.side_fields)
    side = [f for f in side if is_range(f) or f.role is Role.CHOICE][: _MOST_FIELDS["side"]]
    bounds = list(model.bounds)[: _MOST_FIELDS["bounds"]]
    if wants_all:
        return [ranges + [field for field in bounds if not field.operator] + lists + side + boxes]
    # A chain of lists costs a request for each option on the way down.
    boxes += [field for field in lists if field.name in model.dependent]
    lists = [field for field in lists if field.name not in model.dependent]
    # A blank date range may quietly mean "lately", so it is never taken on trust.
    has_dates = any(field.value_type is not ValueType.NUMBER for field in ranges) or any(
        field.value_type is ValueType.DATE and not field.operator for field in bounds
    )
    can_list = model.lists_everything and not has_dates
    return [[]] * can_list + [
        stage for stage in (ranges + bounds + lists, side, boxes) if stage
    ] or [[]]


class HarvestSpider(SiteSpider):
    """Gets every record behind a search form."""

    name = "harvest"
    job = Harvest
