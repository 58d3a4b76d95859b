"""The records that probes showed, for a harvest that stops before it has a plan."""

from __future__ import annotations

from hwcrawl.probing.prober import Prober
from hwcrawl.query import EVERYTHING, Ask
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


def forget_sightings(ledger: Ledger) -> None:
    """A run that goes on reads the same pages again, knowing more."""
    if ledger.note(_NOTE):
        ledger.forget_readings()
        ledger.set_note(_NOTE, None)
