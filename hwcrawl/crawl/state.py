"""Where a run's ledger lives, and when it gives way to a fresh one."""

from __future__ import annotations

import json
import re
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from pathlib import Path
from urllib.parse import urlsplit

from hwcrawl.arguments import Arguments
from hwcrawl.crawl.ledger import Ledger

REUSED_FOR = timedelta(hours=12)
FINISHED = "finished"
"""The ledger's note on a finished run: when it ended, with what arguments, and its summary."""


def digest(*parts: object) -> str:
    """A short name for JSON-like data, the same in every run."""
    return blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=8).hexdigest()


def run_folder(job: str, url: str, arguments: Arguments) -> Path:
    """One folder for each site, job and part of the database."""
    host = re.sub(r"[^a-z0-9.-]", "_", urlsplit(url).netloc.lower()).strip(".")[:80]
    return arguments.state / host / f"{job}-{digest(url, arguments.where, arguments.strategy)}"


def open_ledger(folder: Path, fresh: bool) -> Ledger:
    """The ledger to go on with. One that is stale, or unwanted, is kept under its date."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "ledger.sqlite"
    existed = path.exists()
    ledger = Ledger(path)
    finished = ledger.note(FINISHED)
    moment = datetime.now(UTC)
    stale = finished and moment - datetime.fromisoformat(finished["at"]) > REUSED_FOR
    if not (stale or (fresh and existed)):
        return ledger
    ledger.close()
    path.rename(folder / f"ledger-until-{moment:%Y%m%dT%H%M%S.%f}.sqlite")
    return Ledger(path)
