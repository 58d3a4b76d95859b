"""What a `SiteRun` needs from a job."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from hwcrawl.outcome import Missing
from hwcrawl.sources.context import Context
from hwcrawl.store.ledger import Item

if TYPE_CHECKING:
    from hwcrawl.report.contents import SiteReport


@dataclass(frozen=True)
class Findings:
    """A true account of what a job holds so far."""

    complete: bool = False
    reason: str = ""
    coverage: tuple[float, float] | None = None
    missing: tuple[Missing, ...] = ()
    retry: bool = False
    """Whether some request failed, so that running again may get more."""


class Job(ABC):
    """One spider's work at one site."""

    name: ClassVar[str]
    """Its key in `hwcrawl.arguments.SPIDERS`."""
    borrows_from: ClassVar[str | None] = None
    """The job whose stored pages it shares. Only that job can finish their run."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.phase = "finding the form"
        self.feed_is_ready = False
        """Set once stored items can no longer be read anew; none is emitted until then."""

    @abstractmethod
    async def work(self) -> None:
        """Do the job as a task, from the start: stored pages make a rerun free.

        Raise `Stop` to end early.
        """

    @abstractmethod
    def findings(self) -> Findings:
        """The account as of now. It is also asked for after an early stop."""

    def wrap_up(self) -> None:  # noqa: B027
        """Store the items that wait for the end. It is also called after an early stop."""

    def items_after(self, count: int, limit: int) -> list[Item]:
        """The feed, as a view of the ledger."""
        return self.context.ledger.items_after(count, limit)

    def expected(self) -> tuple[int | None, int | None]:
        """The items expected in all, and the requests still to come, where known."""
        return None, None

    def account(self) -> SiteReport | None:
        """What the HTML report shows beyond the summary."""
        return None
