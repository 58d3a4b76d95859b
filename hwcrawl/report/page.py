"""`report.html`: one file that works offline and shows whether the data is whole.

The page is built as a tree, so a site's text can only ever become a text node. It has no script
and no link to the site, and its Content-Security-Policy forbids both scripts and requests.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from importlib.metadata import version
from importlib.resources import files
from typing import NamedTuple

from lxml.html import HtmlElement, tostring
from lxml.html.builder import E

from hwcrawl.outcome import Status, Summary
from hwcrawl.report import charts, words
from hwcrawl.report.contents import SiteReport

_MISSING_ROWS = 500
_SAMPLE_ROWS = 10
_QUERY_ROWS = 100


class ReportEntry(NamedTuple):
    """All that the report says of one site."""

    summary: Summary
    report: SiteReport
    curve: Sequence[tuple[int, int]] = ()


def render(entries: Sequence[ReportEntry]) -> str:
    page = E.html(
        {"lang": "en"},
        E.head(
            E.meta(charset="utf-8"),
            E.meta(
                {"http-equiv": "Content-Security-Policy"},
                content="default-src 'none'; style-src 'unsafe-inline'",
            ),
            E.meta(name="viewport", content="width=device-width, initial-scale=1"),
            E.title("hwcrawl report"),
            E.style(files(__package__).joinpath("report.css").read_text(encoding="utf-8")),
        ),
        E.body(
            *(_overview(entries) if len(entries) > 1 else ()),
            *(E.article(*_site(entry), id=f"site-{n}") for n, entry in enumerate(entries)),
            E.footer(
                f"Written by hwcrawl {version('hwcrawl')} on "
                f"{words.local_time(datetime.now().isoformat())}."
            ),
        ),
    )
    return tostring(page, doctype="<!doctype html>", encoding="unicode")


def _overview(entries: Sequence[ReportEntry]) -> Iterator[HtmlElement]:
    summaries = [entry.summary for entry in entries]
    yield E.h1(words.totals_line(summaries))
    yield _table(
        ("Site", "Status", "Items", "Requests", "Coverage"),
        (
            (
                E.a(words.inert(site.url), href=f"#site-{n}"),
                site.status,
                site.items,
                site.requests,
                words.coverage(site.coverage),
            )
            for n, site in enumerate(summaries)
        ),
    )


def _site(entry: ReportEntry) -> Iterator[HtmlElement]:
    yield _verdict(entry.summary)
    yield from _missing(entry.summary)
    yield from _proof(entry.summary)
    yield from _form(entry.report)
    yield from _samples(entry.report)
    yield from _growth(entry)
    yield from _queries(entry.report)


def _verdict(summary: Summary) -> HtmlElement:
    figures = {
        "Items": f"{summary.items:,}",
        "Coverage": words.coverage(summary.coverage),
        "Requests": f"{summary.requests:,}",
    }
    if summary.reused_from:
        figures["Reused from"] = words.local_time(summary.reused_from)
    return E.header(
        {"class": summary.status.value},
        E.p({"class": "note"}, words.inert(summary.url)),
        E.h1(words.VERDICTS[summary.status]),
        E.p(words.inert(summary.reason)),
        E.dl(*(E.div(E.dt(name), E.dd(value)) for name, value in figures.items())),
    )


def _missing(summary: Summary) -> Iterator[HtmlElement]:
    yield E.h2("What is missing")
    if summary.missing:
        rows = [
            (gap.query, "unknown" if gap.count is None else gap.count, gap.reason)
            for gap in summary.missing[:_MISSING_ROWS]
        ]
        yield _table(("Query", "Records", "Why"), rows)
        if len(rows) < len(summary.missing):
            yield E.p(f"summary.json lists all {len(summary.missing):,}.")
    elif summary.status is Status.COMPLETE:
        yield E.p("Nothing.")
    else:
        yield E.p("No query is known to hide records, but the data is not proved to be whole.")


def _proof(summary: Summary) -> Iterator[HtmlElement]:
    if summary.conditions:
        yield E.h2("What was proved")
    for condition in summary.conditions:
        yield E.h3(f"{condition.name}: {'shown' if condition.holds else 'not shown'}")
        yield E.ul(*(E.li(words.inert(sentence)) for sentence in condition.evidence))


def _form(report: SiteReport) -> Iterator[HtmlElement]:
    if report.facts or report.fields:
        yield E.h2("The form, as understood")
    if report.facts:
        yield _table((), report.facts.items())
    if report.fields:
        yield _table(("Control", "Label", "Role", "Finding"), report.fields)


def _samples(report: SiteReport) -> Iterator[HtmlElement]:
    if samples := report.samples[:_SAMPLE_ROWS]:
        columns = list(dict.fromkeys(name for sample in samples for name in sample))
        table = _table(columns, ([sample.get(name) for name in columns] for sample in samples))
        table.classes.add("samples")
        yield from (E.h2("Sample records"), table)


def _growth(entry: ReportEntry) -> Iterator[HtmlElement]:
    summary, page_size = entry.summary, entry.report.page_size
    if not (entry.curve and summary.items and summary.requests):
        return
    yield from (E.h2("Records against requests"), charts.growth(entry.curve, page_size))
    if page_size:
        floor = words.counted(math.ceil(summary.items / page_size), "request")
        yield E.p(
            {"class": "note"},
            f"The solid line is this run. The dashed line is the floor: at {page_size:,} a page, "
            f"these records take at least {floor}.",
        )


def _queries(report: SiteReport) -> Iterator[HtmlElement]:
    if not any(query.new_records for query in report.queries):
        return
    yield from (E.h2("How the queries split the database"), charts.split(report.queries))
    barren = sum(not query.new_records for query in report.queries)
    yield E.p(
        {"class": "note"},
        "Each part is as wide as the records that one query was the first to bring, in the order "
        "asked. Blue queries were listed in full; amber ones met the site's cap. "
        f"Queries that brought nothing new: {barren:,} of {len(report.queries):,}.",
    )
    largest = sorted(report.queries, key=lambda query: -query.new_records)[:_QUERY_ROWS]
    rows = (
        (note.query, note.total, note.new_records, note.requests, "yes" if note.capped else "")
        for note in largest
    )
    table = _table(("Query", "Matches", "New records", "Requests", "Capped"), rows)
    yield E.details(E.summary("The queries that brought most"), table)


def _table(headers: Sequence[str], rows: Iterable[Iterable[object]]) -> HtmlElement:
    head = [E.tr(*(E.th(words.inert(name, 100)) for name in headers))] if headers else []
    return E.div({"class": "table"}, E.table(*head, *(E.tr(*map(_cell, row)) for row in rows)))


def _cell(value: object) -> HtmlElement:
    if isinstance(value, HtmlElement):
        return E.td(value)
    if type(value) is int:
        return E.td({"class": "number"}, f"{value:,}")
    return E.td("" if value is None else words.inert(str(value), 300))
