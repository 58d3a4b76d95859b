"""Surveys a site without harvesting it, and writes the findings as a `site` file to correct."""

from __future__ import annotations

import re
import shlex
from itertools import count
from pathlib import Path
from typing import Any

from hwcrawl.arguments import PROBE_BUDGET
from hwcrawl.crawl.account import field_notes
from hwcrawl.crawl.job import Job
from hwcrawl.crawl.stages import useful_fields
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.model import SiteModel
from hwcrawl.probing.sitedraft import draft
from hwcrawl.probing.survey import Survey
from hwcrawl.proof import prove
from hwcrawl.proof.facts import Fact
from hwcrawl.query import Precision, Total
from hwcrawl.report.contents import FieldNote, SiteReport
from hwcrawl.report.words import account_lines, counted, duration
from hwcrawl.results import Layout
from hwcrawl.sources.context import Context
from hwcrawl.sources.kinds import find_sources
from hwcrawl.sources.source import Source
from hwcrawl.urls import without_session

from .base import SiteSpider

_ENOUGH_PROBES = 36
_SAMPLES = 3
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
        return []

    def explain(self, reason: str) -> str:
        return f"Only probes were sent. {self._advice}"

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
        outlook = _outlook(model, survey.source, len(rows) or 1)
        return SiteReport(facts | outlook, self._fields(), samples)

    async def _learn(self) -> None:
        self.phase = "learning the site"
        survey = self._survey = await Survey.open(self.context, or_list=True)
        self._source, self.phase = survey.source, "learning the fields"
        for field in useful_fields(survey.model):
            if len(survey.model.probes) < _ENOUGH_PROBES:
                await survey.learn([field])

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
        return f"Correct any guess in {path}, then run: {command}"


def _outlook(model: SiteModel, source: Source, page_size: int) -> dict[str, str]:
    """What the probes showed of the database's size, and what harvesting it will take."""
    readings = [probe.reading for probe in model.probes if probe.matched and probe.reading]
    blank = next((p for p in model.probes if p.form_values.key == model.base.key), None)
    total = blank.reading.total if blank and blank.matched and blank.reading else None
    largest = max((reading.total.number for reading in readings if reading.total), default=0)
    total = total or (Total(largest, Precision.AT_LEAST) if largest else None)
    paging = source.paging or "no next page was seen"
    cap = max((reading.cap or 0 for reading in readings), default=0)
    overflows = any(reading.overflow for reading in readings)
    facts = {
        "Count": _count(total),
        "Paging": f"{counted(page_size, 'record')} a page, {paging}",
        "Cap": f"{cap:,} records a query" if cap else _CAPS[overflows],
        "Plan": _plan(model),
    }
    if total:
        pages = source.cost(total.number, page_size)
        time = f"{duration(pages)} at the default pace of one a second"
        facts["Expected"] = f"at least {counted(pages, 'request')}, or {time}"
    doubts = prove(model.scope_checks).reason
    return facts | ({"Doubts": doubts} if doubts else {})


def _count(total: Total | None) -> str:
    if total is None:
        return "the site gives none"
    hedge = "" if total.precision is Precision.STATED else "about "
    hedge = "at least " if total.precision is Precision.AT_LEAST else hedge
    return hedge + counted(total.number, "record")


def _plan(model: SiteModel) -> str:
    labels = ", ".join(found.field.label for found in model.filters.values())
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
