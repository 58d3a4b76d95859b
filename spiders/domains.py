"""Finds the values that a form's attributes take."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hwcrawl.crawl.account import account_of
from hwcrawl.crawl.job import Job
from hwcrawl.crawl.searcher import Searcher
from hwcrawl.outcome import Status, Stop, UsageError
from hwcrawl.probing.model import SiteModel
from hwcrawl.probing.survey import Survey
from hwcrawl.proof.facts import Fact
from hwcrawl.query import Precision, Query
from hwcrawl.report.contents import SiteReport
from hwcrawl.sources.context import Context
from hwcrawl.strategies.domains.top_k import discrete_names

from .base import SiteSpider

if TYPE_CHECKING:
    from hwcrawl.strategies.discovery import Discovery


class Domains(Job):
    name = "domains"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._searcher: Searcher | None = None
        self._planner: Discovery | None = None

    async def work(self) -> None:
        # Scrapy loads every spider, so NumPy is imported only by the one that runs.
        from hwcrawl.strategies.discovery import TAKES_ROUNDS, WITHOUT_COUNTS, discover

        arguments = self.context.arguments
        if (arguments.r1 or arguments.r2) and arguments.strategy not in TAKES_ROUNDS:
            raise UsageError(f"r1 and r2 apply only to the strategies {', '.join(TAKES_ROUNDS)}.")
        self.phase = "learning the site"
        survey = await Survey.open(self.context)
        if arguments.strategy in WITHOUT_COUNTS and not _has_counts(survey.model):
            raise Stop(
                Status.FAILED,
                f"strategy={arguments.strategy} needs counts of matches, which this site does not "
                f"give. Use strategy={WITHOUT_COUNTS[arguments.strategy]}, or the default.",
            )
        wanted = [survey.model.field_named(name).name for name in arguments.attributes]
        self.phase = "learning the fields"
        model = await survey.learn(survey.model.filtering_fields)
        searcher = self._searcher = Searcher(self.context, survey.source, model)
        searcher.catch_up(model)
        self._planner = discover(
            model.interface,
            _targets(model, wanted),
            strategy=arguments.strategy,
            seed=arguments.seed,
            starts=[answer.ask.query for answer in searcher.stored_answers() if answer.records][:1],
            r1=arguments.r1,
            r2=arguments.r2,
        )
        self.phase = "discovering values"
        await searcher.drive(self._planner)

    def wrap_up(self) -> None:
        """An item says how often its value was seen, so none is written before the end."""
        if self._planner:
            ledger = self.context.ledger
            ledger.forget_items()
            for name, seen in self._planner.tally.seen.items():
                for value, times in seen.most_common():
                    item = {"attribute": name, "value": value, "seen": times}
                    ledger.add_item(repr((name, value)), item)
            self.feed_is_ready = True

    def evidence(self) -> list[Fact]:
        return self._searcher.evidence(self._planner) if self._searcher and self._planner else []

    def spell(self, query: Query) -> str:
        assert self._searcher
        return self._searcher.model.show(query)

    def explain(self, reason: str) -> str:
        if not self._planner:
            return reason
        tally = self._planner.tally
        return f"Found {tally.coverage:,} values in {len(tally.numbers):,} records. {reason}"

    @property
    def may_get_more(self) -> bool:
        return bool(self._searcher and self._planner and self._searcher.may_get_more(self._planner))

    def account(self) -> SiteReport | None:
        if not self._searcher:
            return None
        return account_of(self._searcher, self.context.ledger, self.items_after(0, 10))


def _has_counts(model: SiteModel) -> bool:
    """COUNT or ALERT: whether the lists that went on past a page said how long they were."""
    readings = [probe.reading for probe in model.hits if probe.reading]
    long = [reading for reading in readings if reading.next or reading.overflow] or readings
    return all(r.total and r.total.precision is not Precision.AT_LEAST for r in long)


def _targets(model: SiteModel, wanted: list[str]) -> list[str]:
    possible = discrete_names(model.interface)
    if not possible:
        raise Stop(
            Status.FAILED,
            "No list or text box of this form filters a column of its results, so there is no "
            "domain to discover. Use harvest for its records.",
        )
    if impossible := [name for name in wanted if name not in possible]:
        raise Stop(
            Status.FAILED,
            f"The results do not show the values of {impossible[0]!r}, or it is a range or a "
            f"keyword box. Choose attributes from: {', '.join(possible)}.",
        )
    return wanted or possible


class DomainsSpider(SiteSpider):
    """Finds the values that each attribute of a form takes."""

    name = "domains"
    job = Domains
