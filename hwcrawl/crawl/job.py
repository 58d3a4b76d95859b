"""What a `SiteRun` needs from a job."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar, get_args

from hwcrawl.proof import Verdict, prove
from hwcrawl.proof.facts import Fact, Finding
from hwcrawl.query import Query
from hwcrawl.sources.context import Context
from hwcrawl.store.ledger import Item

if TYPE_CHECKING:
    from hwcrawl.report.contents import SiteReport


class Job(ABC):
    """One spider's work at one site."""

    name: ClassVar[str]
    """Its key in `hwcrawl.arguments.SPIDERS`."""
    borrows_from: ClassVar[str | None] = None
    """The job whose stored pages it shares. Only that job can finish their run."""
    is_reusable: ClassVar[bool] = True
    """Whether a finished run with the same arguments can stand in for a new one."""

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
    def evidence(self) -> Iterable[Fact]:
        """What the stored pages show, for the proof. It is also asked for after an early stop."""

    @property
    def inputs(self) -> object:
        """What the result depends on besides the arguments. A change redoes a finished run."""
        return None

    def spell(self, query: Query) -> str:
        """A query of the evidence, as `where` would write it."""
        return repr(query)

    @property
    def source_in_use(self) -> str:
        """The form or list that it works on, once chosen. The user may have meant another."""
        return ""

    def explain(self, reason: str) -> str:
        """The summary's reason: the proof's, with what else the user should know of this job."""
        return reason

    @property
    def work_left(self) -> str:
        """After an early stop, a sentence on what going on would add, if that is known."""
        return ""

    @property
    def may_get_more(self) -> bool:
        """Whether some request failed, so that the same command is worth running again."""
        return False

    def verdict(self) -> Verdict:
        """Put the evidence in the ledger, beside the facts that were stored on the way."""
        ledger = self.context.ledger
        ledger.replace_facts(get_args(Finding), self.evidence())
        return prove(ledger.facts(), self.spell)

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
