"""Decides between a site's pages and its export, and keeps to that choice when a run is resumed.

The two have different caps, and the proof compares the lengths of listings. So the stored answers
must all come by one route. The records stay, since they are the same by either.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum

from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.model import SiteModel
from hwcrawl.probing.prober import ProbeResult
from hwcrawl.proof.facts import Fact, Holdings, UnlistedSightings
from hwcrawl.query import Query
from hwcrawl.sources.context import Context
from hwcrawl.sources.export.opening import KnownSearch, find_export
from hwcrawl.sources.export.source import ExportSource
from hwcrawl.sources.source import Source
from hwcrawl.store.ledger import Ledger

_NOTE = "route"


class Route(StrEnum):
    EXPORT = "export"
    PAGES = "pages"
    PAGES_AFTER_EXPORT = "pages after export"


class ExportFailed(Stop):
    """Ends the harvest by export, once the searches under way have ended."""

    def __init__(self) -> None:
        super().__init__(Status.FAILED, "The site's export stopped matching its pages.")


async def open_export(
    context: Context, pages: Source, model: SiteModel, scope: Query
) -> ExportSource | None:
    """The export to harvest by, if the results offer a usable one and paging has not begun."""
    ledger = context.ledger
    route = ledger.note(_NOTE) or (Route.PAGES if ledger.record_count() else None)
    # A published algorithm is run to be measured, on the interface that it was made for.
    if route not in (None, Route.EXPORT) or context.arguments.strategy or not model.hits:
        return None
    if model.accepts(scope):
        values = model.form_values(scope)
    else:
        values = max(model.hits, key=_matches).form_values
    rows = [row for probe in model.hits for row in probe.rows]
    known = KnownSearch(values, rows, can_split=bool(model.filtering_fields or model.side_fields))
    if export := await find_export(context, pages, known):
        ledger.set_note(_NOTE, Route.EXPORT)
    elif route == Route.EXPORT:
        give_up_export(ledger)
    return export


def has_used_export(ledger: Ledger) -> bool:
    return ledger.note(_NOTE) in (Route.EXPORT, Route.PAGES_AFTER_EXPORT)


def give_up_export(ledger: Ledger) -> None:
    ledger.forget_answers()
    ledger.set_note(_NOTE, Route.PAGES_AFTER_EXPORT)
    ledger.set_note("stage", None)


def with_exported_records(facts: Iterable[Fact], ledger: Ledger) -> Iterator[Fact]:
    """A planner's facts, with the records that only an export which was given up has listed."""
    was_given_up = ledger.note(_NOTE) == Route.PAGES_AFTER_EXPORT
    for fact in facts:
        if was_given_up and isinstance(fact, Holdings) and ledger.record_count() > fact.records:
            further = ledger.record_count() - fact.records
            known_missing = max(0, fact.known_missing - further)
            yield replace(fact, records=ledger.record_count(), known_missing=known_missing)
            yield UnlistedSightings(further)
        else:
            yield fact


def _matches(probe: ProbeResult) -> tuple[int, bool]:
    reading = probe.reading
    assert reading
    return reading.total.number if reading.total else len(probe.rows), bool(reading.next)
