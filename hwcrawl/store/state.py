"""Where a run's ledger lives, and when it gives way to a fresh one."""

from __future__ import annotations

import json
import logging
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, date, datetime, timedelta
from hashlib import blake2b
from pathlib import Path
from urllib.parse import urlsplit

from hwcrawl.arguments import Arguments
from hwcrawl.store.ledger import DamagedLedger, Ledger, age_of

logger = logging.getLogger(__name__)
RESUMED_FOR = timedelta(days=30)
"""How long an unfinished run may lie idle, unless `max_age` is longer."""
_HOUR = timedelta(hours=1)
FINISHED = "finished"
"""The ledger's note on a finished run: when it ended, with what arguments, and its summary."""
HARVESTED = "harvested"
"""The note that a harvest came to its end, though some page may have failed."""
UPDATED = "updated"
"""The note of an updated ledger. Its pages are of several days, so only an update may use it."""


def digest(*parts: object) -> str:
    """A short name for JSON-like data, the same in every run."""
    return blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=8).hexdigest()


def run_folder(job: str, url: str, arguments: Arguments, encoding: str | None = None) -> Path:
    """One folder for each site, job and part of the database.

    Searches that were sent in another encoding asked for something else, so each has its own too.
    """
    host = re.sub(r"[^a-z0-9.-]", "_", urlsplit(url).netloc.lower()).strip(".")[:80]
    parts: list[object] = [url, arguments.where, arguments.strategy]
    if any(condition.depends_on_today for condition in arguments.where):
        parts.append(date.today().isoformat())
    if arguments.each:
        parts.append("each")
    if arguments.curl:
        parts += arguments.curl.method, arguments.curl.body
    if arguments.cookies:  # A site may show more to a user who has signed in.
        parts.append("signed in")
    name = f"{job}-{digest(*parts)}"
    return arguments.state / host / (f"{name}-{encoding}" if encoding else name)


def open_ledger(folder: Path, arguments: Arguments) -> Ledger:
    """The ledger to go on with. One that is stale, or unwanted, is kept under its date."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "ledger.sqlite"
    existed = path.exists()
    ledger = open_or_start_anew(path)
    is_stale = not arguments.update and _is_stale(ledger, arguments.max_age)
    if not (existed and (arguments.fresh or is_stale)):
        return ledger
    ledger.close()
    _set_aside(path, "until")
    return Ledger(path)


def open_or_start_anew(path: Path) -> Ledger:
    """A damaged file is set aside: all that it held can be fetched again."""
    try:
        return Ledger(path)
    except DamagedLedger as damage:
        kept = _set_aside(path, "damaged")
        logger.warning(
            "%s is damaged (%s). Starting anew; it is kept as %s.", path, damage, kept.name
        )
        return Ledger(path)


def earlier_ledgers(folder: Path) -> Iterator[Ledger]:
    """Those that gave way to a fresh one, the latest first. Each is closed when the next is due."""
    for path in sorted(folder.glob("ledger-until-*.sqlite"), reverse=True):
        try:
            ledger = Ledger(path)
        except DamagedLedger as damage:
            logger.warning("%s is damaged (%s), so that run is left out.", path, damage)
            continue
        with closing(ledger):
            yield ledger


def keep_copy(ledger: Ledger) -> Path:
    """Store the ledger as it now is among the earlier ones."""
    ledger.copy_to(kept := _dated(ledger.path, "until"))
    return kept


def _dated(path: Path, why: str) -> Path:
    return path.with_stem(f"{path.stem}-{why}-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}")


def _set_aside(path: Path, why: str) -> Path:
    kept = _dated(path, why)
    # The write-ahead log belongs to its file, and must not be played into the next one.
    with suppress(FileNotFoundError):
        Path(f"{path}-wal").rename(f"{kept}-wal")
    return path.rename(kept)


def _is_stale(ledger: Ledger, hours: int) -> bool:
    if ledger.note(UPDATED):
        return True
    if finished := ledger.note(FINISHED):
        return age_of(finished["at"]) / _HOUR > hours
    fetched_at = ledger.last_fetch()
    return fetched_at is not None and age_of(fetched_at) / _HOUR > max(hours, RESUMED_FOR / _HOUR)
