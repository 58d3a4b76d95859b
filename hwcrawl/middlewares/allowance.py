"""The user's optional limits for each host: a daily quota, and hours of the day."""

from __future__ import annotations

import re
import sqlite3
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from hwcrawl.middlewares.errors import QuotaSpent
from hwcrawl.outcome import UsageError

_DAY = 24 * 3600
_CLOCK = r"\s*([01]?\d|2[0-4])(?::([0-5]\d))?\s*"


class DailyQuota:
    """Counts each host's requests by day, in a file that all runs and processes share."""

    def __init__(self, path: Path, quota: int) -> None:
        self._quota = quota
        path.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(path, isolation_level=None)
        self._db.execute("PRAGMA synchronous = OFF")
        self._db.execute(
            "CREATE TABLE IF NOT EXISTS sent (host, day, requests, PRIMARY KEY (host, day))"
        )

    def spend(self, host: str, day: date) -> None:
        """Count one request, or raise `QuotaSpent`."""
        counted = self._db.execute(
            "INSERT INTO sent VALUES (?, ?, 1) ON CONFLICT (host, day) "
            "DO UPDATE SET requests = requests + 1 WHERE requests < ?",
            (host, day.isoformat(), self._quota),
        )
        if not counted.rowcount:
            raise QuotaSpent(host, self._quota)

    def close(self) -> None:
        self._db.close()


@dataclass(frozen=True, slots=True)
class Hours:
    """A part of each day, in seconds from midnight. It may run past midnight."""

    start: int
    length: int

    @classmethod
    def parse(cls, text: str) -> Hours:
        """Read `22-6` or `22:30-06:00`."""
        match = re.fullmatch(f"{_CLOCK}-{_CLOCK}", text)
        if match is None:
            raise UsageError(f"HWCRAWL_HOURS={text!r} is not a span of hours such as 22:00-06:00.")
        start, end = (int(match[i]) * 3600 + int(match[i + 1] or 0) * 60 for i in (1, 3))
        return cls(start, (end - start) % _DAY or _DAY)

    def wait(self, now: datetime) -> int:
        """Seconds until the hours next begin; 0 within them."""
        since_start = (now.hour * 3600 + now.minute * 60 + now.second - self.start) % _DAY
        return 0 if since_start < self.length else _DAY - since_start
