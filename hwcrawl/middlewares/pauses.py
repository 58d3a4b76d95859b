"""The pauses that hosts have asked for, kept in a site's state folder for later runs to obey."""

from __future__ import annotations

import json
import logging
import time
from pathlib import Path

logger = logging.getLogger(__name__)

_FILE = "retry-after.json"
_FORMAT = 1
_LONGEST = 7 * 24 * 3600
"""A longer pause is likelier a wrong date, so after a week a run may ask once more."""


def pause_left(folder: Path, host: str) -> float:
    """The seconds for which `host` is still to be left alone."""
    return max(_read(folder).get(host, 0.0) - time.time(), 0.0)


def save_pause(folder: Path, host: str, seconds: float) -> None:
    ends = _read(folder) | {host: time.time() + min(seconds, _LONGEST)}
    try:
        (folder / _FILE).write_text(json.dumps({"format": _FORMAT, "until": ends}))
    except OSError as error:
        logger.warning("Cannot note in %s that %s asks for a pause: %s", folder, host, error)


def _read(folder: Path) -> dict[str, float]:
    """When each host's pause ends, in Unix time. A missing or damaged file holds none."""
    try:
        ends = json.loads((folder / _FILE).read_text())["until"]
        return {host: float(end) for host, end in ends.items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
