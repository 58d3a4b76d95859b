"""The records that probes showed, for a harvest that stops before it has a plan."""

from __future__ import annotations

from hwcrawl.crawl.identity import Identity
from hwcrawl.crawl.ledger import Ledger, StoredRecord
from hwcrawl.survey.lab import Lab

_NOTE = "sightings"


def keep_sightings(ledger: Ledger, lab: Lab) -> None:
    """Store those with a link or a key: another's `_id` could change once more is known."""
    if not lab.layout.confirmed:
        return
    identity = Identity(ledger, [(t.filling.typed, t.rows) for t in lab.hits], lab.layout.volatile)
    reader = lab.pages.reader
    for trial in lab.hits:
        assert trial.page
        values = trial.filling.values.items()
        query = "&".join(
            f"{name}={value}" for name, value in values if value in trial.filling.typed
        )
        source = query, trial.page.fetched_at, trial.page.key
        ledger.add_records(
            StoredRecord(identity.key(row), row.url, row.cells, *source, reader.feed_cells(row))
            for row in map(identity.clean, trial.rows)
            if row.url or identity.key_column
        )
    ledger.set_note(_NOTE, True)


def forget_sightings(ledger: Ledger) -> None:
    """A run that goes on reads the same pages again, knowing more."""
    if ledger.note(_NOTE):
        ledger.forget_readings()
        ledger.set_note(_NOTE, None)
