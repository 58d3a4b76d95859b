"""Surveys a site without harvesting it, and writes the findings as a `site` file to correct."""

from __future__ import annotations

import re
import shlex
from dataclasses import replace
from itertools import count
from math import ceil
from pathlib import Path
from time import monotonic
from typing import Any

from hwcrawl.arguments import PROBE_BUDGET
from hwcrawl.crawl.account import field_notes
from hwcrawl.crawl.estimate import Estimator
from hwcrawl.crawl.exports import open_export
from hwcrawl.crawl.job import Job
from hwcrawl.crawl.name_list import read_name_list
from hwcrawl.crawl.stages import cost_of_cross_check, useful_fields
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.model import SiteModel
from hwcrawl.probing.sitedraft import draft
from hwcrawl.probing.survey import Survey
from hwcrawl.proof import Verdict, prove
from hwcrawl.proof.facts import Checklist, Fact
from hwcrawl.query import Precision, Query, Total
from hwcrawl.report.contents import FieldNote, SiteReport
from hwcrawl.report.words import account_lines, counted, duration
from hwcrawl.results import Layout
from hwcrawl.results.record_tabs import further_tabs
from hwcrawl.safety import is_safe_link
from hwcrawl.sources.context import Context
from hwcrawl.sources.kinds import find_sources
from hwcrawl.sources.own_pages import own_page
from hwcrawl.sources.source import Source
from hwcrawl.tasks import Unanswered
from hwcrawl.urls import looks_like_file, without_session

from .base import SiteSpider

_ENOUGH_PROBES = 36
_SAMPLES = 3
_COST_OF_SPLITTING = 1.3
"""Parts end in short pages, and some are asked only to find that they are too large."""
_TO_MEASURE_PACE = 5
_DEFAULT_PACE = 1.0
_CAPS = {
    True: "the site cuts long lists, and does not say where",
    False: "none is announced; a silent one shows when a list is paged to its end",
}


class Inspection(Job):
    name = "inspect"
    borrows_from = "harvest"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._survey: Survey | None = None
        self._source: Source | None = None
        self._advice = ""
        self._outlook: dict[str, str] = {}
        self._started = monotonic()

    async def work(self) -> None:
        self._source = (await find_sources(self.context, or_list=True))[0]
        try:
            await self._learn()
        except Stop as stop:  # A survey that fails is what a site file is for.
            if stop.status in (Status.FAILED, Status.BUDGET):
                raise Stop(stop.status, f"{stop.reason} {self._write()}") from None
            raise
        self._advice = self._write()

    def evidence(self) -> list[Fact]:
        return [Checklist(found=1, undecided=0)] if self._advice else []

    def verdict(self) -> Verdict:
        """The ledger's facts are the harvest's, so they stay. No record is held to cover any."""
        return replace(prove(self.evidence()), coverage=None)

    def explain(self, reason: str) -> str:
        return f"The inspection is done; it harvests no records. {self._advice}"

    def account(self) -> SiteReport | None:
        if not self._source:
            return None
        search = self._source.search
        sent = f"{search.method} {without_session(search.action)}"
        facts = {"Form": self._source.url, "Sent as": sent}
        if not (survey := self._survey):
            return SiteReport(facts, self._fields())
        model = survey.model
        rows = max((probe.rows for probe in model.hits), key=len, default=())
        samples = [survey.source.reader.feed_cells(row) for row in rows[:_SAMPLES]]
        return SiteReport(
            facts | self._outlook | _findings(model, survey.source), self._fields(), samples
        )

    async def _learn(self) -> None:
        context, arguments = self.context, self.context.arguments
        self.phase = "learning the site"
        if arguments.each:
            from hwcrawl.crawl.matching import RowSearches  # It brings NumPy.

            rows = await RowSearches.open(context, read_name_list(arguments.each, arguments.where))
            survey = self._survey = rows.survey
            queries = list(dict.fromkeys(rows.queries.values()))
        else:
            survey = self._survey = await Survey.open(context, or_list=True)
            queries = [await survey.scope(arguments.where)]
        self._source, self.phase = survey.source, "learning the fields"
        context.corrections.check_fit(survey.model.layout)
        # A harvest looks for an export before it learns the fields, and so finds these probes.
        source, model = survey.source, survey.model
        export = None if arguments.each else await open_export(context, source, model, queries[0])
        for field in useful_fields(survey.model):
            if len(survey.model.probes) < _ENOUGH_PROBES:
                await survey.learn([field])
        self.phase = "estimating the size"
        await self._estimate(survey, queries, by_export=export is not None)

    async def _estimate(self, survey: Survey, queries: list[Query], by_export: bool) -> None:
        model, arguments = survey.model, self.context.arguments
        estimator = Estimator(survey.source, model, arguments.seed)
        size = await (
            estimator.size_of_all(queries) if arguments.each else estimator.size(*queries)
        )
        if size is None:
            self._outlook["Count"] = "no total, last page or count of parts tells it"
            return
        records = round(size.number * estimator.distinct_share)
        self._outlook["Count"] = _count(size if arguments.each else Total(records, size.precision))
        requests = 1 if by_export else survey.source.cost(size.number, model.page_size)
        if arguments.each:
            requests += len(queries) * survey.source.cost(1, model.page_size) - 1
        elif not model.lists_everything:
            requests = ceil(requests * _COST_OF_SPLITTING)
        elif not (queries[0] or by_export or survey.source.counts_exactly):
            requests += cost_of_cross_check(model)
        if arguments.details:
            requests += records * await self._pages_a_record(model)
        sent = self.context.site.requests
        requests += max(len(model.probes), sent)  # A probe may need a token, or be redirected.
        pace = (monotonic() - self._started) / sent if sent >= _TO_MEASURE_PACE else _DEFAULT_PACE
        hedge = "at least" if size.precision is Precision.AT_LEAST else "about"
        time = f"{duration(requests * pace)} at {pace:.2g} s each"
        route = ", by the site's export (more if that is capped)" if by_export else ""
        self._outlook["Expected"] = f"{hedge} {counted(requests, 'request')}, or {time}{route}"

    async def _pages_a_record(self, model: SiteModel) -> int:
        """Its own page and that page's tabs, judged by one record."""
        urls = (row.url for probe in model.hits for row in probe.rows)
        url = next((url for url in urls if url and not looks_like_file(url)), None)
        if not (url and is_safe_link(url)):
            return 0
        try:
            response = await own_page(self.context, url, (), model.url)
        except Unanswered:
            return 1
        return 1 + len({address for _, address in further_tabs(response, response.url)})

    def _fields(self) -> list[FieldNote]:
        assert self._source
        filters = self._survey.model.filters if self._survey else {}
        return field_notes(self._source.fields, filters)

    def _write(self) -> str:
        """Write the site file, under a name that is free, and say how to use it."""
        assert self._source
        site, arguments = self.context.site, self.context.arguments
        layout = self._survey.model.layout if self._survey else Layout()
        text = draft(self._source, self._fields(), layout, self.context.corrections)
        wanted = arguments.into or Path(re.sub(r"[^\w.-]", "_", site.host) + ".toml")
        names = (wanted.with_stem(f"{wanted.stem}-{n}") if n > 1 else wanted for n in count(1))
        path = next(name for name in names if not name.exists())
        try:
            path.write_text(text, encoding="utf-8")
        except OSError as error:
            raise Stop(Status.FAILED, f"Cannot write {path}: {error.strerror}.") from None
        command = shlex.join(["hwcrawl", "harvest", site.url, "--site", str(path)])
        is_narrowed = arguments.where or arguments.each or arguments.details
        same = ", with the same further arguments" if is_narrowed else ""
        return f"Correct any guess in {path}, then run{same}: {command}"


def _findings(model: SiteModel, source: Source) -> dict[str, str]:
    readings = [probe.reading for probe in model.probes if probe.matched and probe.reading]
    paging = source.paging or "no next page was seen"
    cap = max((reading.cap or 0 for reading in readings), default=0)
    overflows = any(reading.overflow for reading in readings)
    facts = {
        "Paging": f"{counted(model.page_size, 'record')} a page, {paging}",
        "Cap": f"{cap:,} records a query" if cap else _CAPS[overflows],
        "Plan": _plan(model),
    }
    doubts = prove(model.scope_checks).reason
    return facts | ({"Doubts": doubts} if doubts else {})


def _count(total: Total) -> str:
    hedge = "" if total.precision is Precision.STATED else "about "
    hedge = "at least " if total.precision is Precision.AT_LEAST else hedge
    return hedge + counted(total.number, "record")


def _plan(model: SiteModel) -> str:
    labels = ", ".join(dict.fromkeys(found.field.label for found in model.filters.values()))
    if not model.lists_everything:
        return f"split the search by {labels}" if labels else "read what the site will list"
    otherwise = f"; if that is cut short, split it by {labels}" if labels else ""
    return f"page through the blank search{otherwise}"


class InspectSpider(SiteSpider):
    """Prints what a few dozen requests show, and writes it as a site file."""

    name = "inspect"
    job = Inspection

    def __init__(self, name: str | None = None, **given: Any) -> None:
        super().__init__(name, **{"budget": PROBE_BUDGET, **given})
        if not self.arguments.report:  # The folder is the harvest's, and so is the report in it.
            self.report_folder /= "inspection"

    def _send(self, signal: object, **details: object) -> None:
        if isinstance(account := details.get("account"), SiteReport):
            print("\n".join(account_lines(account)), end="\n\n", flush=True)
        super()._send(signal, **details)
