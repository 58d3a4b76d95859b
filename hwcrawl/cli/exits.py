"""Exit statuses."""

from __future__ import annotations

from collections.abc import Collection
from enum import IntEnum

from hwcrawl.outcome import Status


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    INTERRUPTED = 130


def exit_for(statuses: Collection[Status]) -> Exit:
    if Status.INTERRUPTED in statuses:
        return Exit.INTERRUPTED
    return Exit.FAILED if any(status.is_error for status in statuses) else Exit.OK
