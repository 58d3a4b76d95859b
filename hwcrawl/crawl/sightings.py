"""The records that probes showed, for a harvest that stops before it has a plan."""

from __future__ import annotations

from hwcrawl.probing.prober import Prober
from hwcrawl.store.identity import Identity
from hwcrawl.store.ledger import Ledger, StoredRecord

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
        ledger.add_records(
            StoredRecord(identity.key(row), row.url, row.cells, *source, reader.feed_cells(row))
            for row in map(identity.clean, probe.rows)
            if row.url or identity.key_column
        )
    ledger.set_note(_NOTE, True)


def forget_sightings(ledger: Ledger) -> None:
    """A run that goes on reads the same pages again, knowing more."""
    if ledger.note(_NOTE):
        ledger.forget_readings()
        ledger.set_note(_NOTE, None)
