"""How a site's run stands, and how it ended."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    COMPLETE = "complete"
    EXHAUSTED = "exhausted"
    BUDGET = "budget"
    INTERRUPTED = "interrupted"
    BLOCKED = "blocked"
    FAILED = "failed"

    @property
    def is_error(self) -> bool:
        return self in (Status.BLOCKED, Status.FAILED)

    @property
    def is_finished(self) -> bool:
        return self in (Status.COMPLETE, Status.EXHAUSTED)


class Stop(Exception):
    """Ends one site's run. `reason` tells the user why, and what to do."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason


class UsageError(ValueError):
    """A wrong argument or input file, refused before the first request."""


@dataclass(frozen=True, slots=True)
class Missing:
    """A query known to hide records."""

    query: str
    reason: str
    count: int | None = None


@dataclass(frozen=True, slots=True)
class ProofCondition:
    """One of the three conditions of `complete`, with the sentences that support or refute it."""

    name: str
    holds: bool
    evidence: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Summary:
    """One site's entry in `summary.json`."""

    url: str
    status: Status
    reason: str
    items: int
    requests: int
    coverage: tuple[float, float] | None = None
    missing: tuple[Missing, ...] = ()
    reused_from: str | None = None
    """When the stored run ended (ISO 8601), if it was reused instead of fetched."""
    conditions: tuple[ProofCondition, ...] = ()


@dataclass(frozen=True, slots=True)
class Progress:
    """Where one site's run stands."""

    url: str
    phase: str
    items: int
    expected_items: int | None
    requests: int
    expected_requests: int | None
    budget: int
    source: str = ""
    """The form or list in use, once it is chosen."""
