"""Gathers, for the HTML report, how a form was understood and what each query brought."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from hwcrawl.crawl.searcher import Searcher
from hwcrawl.forms import Field
from hwcrawl.probing.filters import Filter, RangeFilter
from hwcrawl.probing.scales import Dates
from hwcrawl.query import Query
from hwcrawl.report.contents import FieldNote, QueryNote, SiteReport
from hwcrawl.store.ledger import Item, Ledger
from hwcrawl.urls import without_session


def account_of(searcher: Searcher, ledger: Ledger, samples: Sequence[Item]) -> SiteReport:
    model, identity = searcher.model, searcher.identity
    search = model.search
    facts = {
        "Form": model.url,
        "Sent as": f"{search.method} {without_session(search.action)}",
        "Records a page": str(model.page_size),
        "A record is known by": str(identity.rule),
    }
    fields = field_notes(model.fields, model.filters)
    queries = _queries(searcher, ledger)
    return SiteReport(facts, fields, samples, queries, model.page_size, _date_orders(model.filters))


def _date_orders(filters: Mapping[str, Filter]) -> dict[str, str]:
    """A range of dates was checked against its column, which showed the order of day and month."""
    ranges = (found for found in filters.values() if isinstance(found, RangeFilter))
    return {r.column: r.scale.order for r in ranges if r.column and isinstance(r.scale, Dates)}


def field_notes(fields: Sequence[Field], filters: Mapping[str, Filter]) -> list[FieldNote]:
    findings = {name: found.describe() for name, found in filters.items()}
    return [FieldNote(f.name, f.label, f.role, findings.get(f.name, "")) for f in fields]


def _queries(searcher: Searcher, ledger: Ledger) -> list[QueryNote]:
    notes: dict[Query, QueryNote] = {}
    for answer, _, new in ledger.answers():
        query, total = answer.ask.query, answer.total
        if query not in notes and query.keys() <= searcher.model.filters.keys():
            notes[query] = QueryNote(searcher.model.show(query), 0, 0, total and total.number)
        if note := notes.get(query):
            notes[query] = note._replace(
                requests=note.requests + 1,
                new_records=note.new_records + new,
                capped=note.capped or answer.overflow,
            )
    return list(notes.values())
