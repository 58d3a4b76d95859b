"""The records that probes showed, for a harvest that stops before it has a plan."""

from __future__ import annotations

from hwcrawl.forms.leads import is_home_page
from hwcrawl.probing.prober import Prober
from hwcrawl.query import EVERYTHING, Ask
from hwcrawl.sources.context import Context
from hwcrawl.sources.list_source import ShownList
from hwcrawl.sources.visits import LoadedPage
from hwcrawl.store.identity import Identity
from hwcrawl.store.ledger import Ledger

_NOTE = "sightings"


def keep_sightings(ledger: Ledger, prober: Prober) -> None:
    """Store those with a link or a key: another's `_id` could change once more is known."""
    if not prober.layout.confirmed:
        return
    identity = Identity(
        ledger, [(t.form_values.typed, t.rows) for t in prober.hits], prober.layout.volatile
    )
    reader = prober.source.reader
    for probe in prober.hits:
        assert probe.page
        values = probe.form_values.values.items()
        query = "&".join(
            f"{name}={value}" for name, value in values if value in probe.form_values.typed
        )
        source = query, probe.page.fetched_at, probe.page.key
        if rows := list(filter(identity.rule.has_key, probe.rows)):
            found = identity.identify(Ask(EVERYTHING), rows, probe.form_values.typed)
            ledger.add_records(each.stored(*source, reader.feed_cells(each.row)) for each in found)
    ledger.set_note(_NOTE, True)


def keep_shown_rows(context: Context) -> None:
    """Store the rows of the user's own page, for a harvest that would otherwise end with none."""
    ledger, url = context.ledger, context.site.url
    stored = ledger.page(url)
    shown = stored and ShownList.on(LoadedPage(url, stored.response, False), context.corrections)
    if not (stored and shown and shown.is_records) or (shown.may_be_teaser and is_home_page(url)):
        return
    rows, reader = shown.reading.rows, shown.reader
    found = Identity(ledger, [((), rows)], frozenset()).identify(Ask(EVERYTHING), rows, ())
    source = "", stored.fetched_at, url
    ledger.add_records(each.stored(*source, reader.feed_cells(each.row)) for each in found)
    ledger.set_note(_NOTE, True)


def forget_sightings(ledger: Ledger) -> None:
    """A run that goes on reads the same pages again, knowing more."""
    if ledger.note(_NOTE):
        ledger.forget_readings()
        ledger.set_note(_NOTE, None)
