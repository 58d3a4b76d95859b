"""When a host may be sent its next request. No I/O: the caller supplies the time."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

MAX_BACKOFF = 60.0
_MIN_BACKOFF = 0.05
"""The gap that is doubled where the settings ask for none."""
_MAX_DOUBLINGS = 12
"""Enough to take the least back-off past the greatest."""


@dataclass(slots=True)
class Pace:
    """The gap between one host's requests.

    Each failure adds one to `backoff`, which doubles the gap; each success halves it. So a
    retry backs off, and a host whose errors rise is slowed as a whole.
    """

    last: float = float("-inf")
    """When the gap began: at the last request, or at its reply."""
    paused_until: float = float("-inf")
    crawl_delay: float = 0.0
    backoff: int = 0

    def wait(self, now: float, delay: float) -> float:
        """Seconds until the next request, where `delay` is the gap that the settings ask for."""
        gap = max(delay, self.crawl_delay)
        if self.backoff:
            gap = max(gap, min(max(gap, _MIN_BACKOFF) * 2**self.backoff, MAX_BACKOFF))
        return max(self.last + gap - now, self.paused_until - now, 0.0)

    def succeed(self) -> None:
        self.backoff //= 2

    def fail(self, now: float) -> None:
        self.last = now
        self.backoff = min(self.backoff + 1, _MAX_DOUBLINGS)

    def pause(self, now: float, seconds: float) -> None:
        self.paused_until = max(self.paused_until, now + seconds)


def retry_after(value: str, date: str, now: datetime) -> float | None:
    """The seconds that a Retry-After header asks for, or None if it cannot be read.

    A time is counted from the reply's own `date`, since the server's clock may be wrong.

    >>> retry_after("120", "", datetime.now(UTC))
    120.0
    """
    if value.isascii() and value.strip().isdigit():
        return float(value)
    until = _http_date(value)
    return None if until is None else max((until - (_http_date(date) or now)).total_seconds(), 0.0)


def _http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
