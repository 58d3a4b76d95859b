"""Where a run's ledger lives, and when it gives way to a fresh one."""

from __future__ import annotations

import json
import re
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from pathlib import Path
from urllib.parse import urlsplit

from hwcrawl.arguments import Arguments
from hwcrawl.store.ledger import Ledger, age_of

RESUMED_FOR = timedelta(days=30)
"""How long an unfinished run may lie idle, unless `max_age` is longer."""
_HOUR = timedelta(hours=1)
FINISHED = "finished"
"""The ledger's note on a finished run: when it ended, with what arguments, and its summary."""


def digest(*parts: object) -> str:
    """A short name for JSON-like data, the same in every run."""
    return blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=8).hexdigest()


def run_folder(job: str, url: str, arguments: Arguments) -> Path:
    """One folder for each site, job and part of the database."""
    host = re.sub(r"[^a-z0-9.-]", "_", urlsplit(url).netloc.lower()).strip(".")[:80]
    return arguments.state / host / f"{job}-{digest(url, arguments.where, arguments.strategy)}"


def open_ledger(folder: Path, arguments: Arguments) -> Ledger:
    """The ledger to go on with. One that is stale, or unwanted, is kept under its date."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "ledger.sqlite"
    existed = path.exists()
    ledger = Ledger(path)
    if not (existed and (arguments.fresh or _is_stale(ledger, arguments.max_age))):
        return ledger
    ledger.close()
    path.rename(folder / f"ledger-until-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.sqlite")
    return Ledger(path)


def earlier_ledgers(folder: Path) -> list[Path]:
    """Those that gave way to a fresh one, the latest first."""
    return sorted(folder.glob("ledger-until-*.sqlite"), reverse=True)


def _is_stale(ledger: Ledger, hours: int) -> bool:
    if finished := ledger.note(FINISHED):
        return age_of(finished["at"]) / _HOUR > hours
    fetched_at = ledger.last_fetch()
    return fetched_at is not None and age_of(fetched_at) / _HOUR > max(hours, RESUMED_FOR / _HOUR)
