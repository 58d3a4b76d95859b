"""What every strategy offers, and the adapter that lets a generator be one."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from hwcrawl.query import Answer, Ask, Query

Result = TypeVar("Result")
Steps = Generator[Ask, Answer, Result]
"""An algorithm that yields each ask and is sent its answer, so it reads like its pseudocode."""


@dataclass(frozen=True, slots=True)
class Gap:
    """A query known to hide records, and how many where a count tells."""

    query: Query
    reason: str
    count: int | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    """A true account of what is held so far."""

    complete: bool
    reason: str
    """A plain sentence for the user: the proof, or what stands in its way."""
    coverage: tuple[float, float] | None = None
    gaps: tuple[Gap, ...] = ()


class Strategy(Protocol):
    """Chooses queries. It has finished when it proposes nothing while nothing is pending."""

    def propose(self, n: int) -> list[Ask]:
        """Up to `n` asks that are neither pending nor answered."""

    def observe(self, answer: Answer) -> None:
        """Take an answer, in any order, whether or not it was proposed.

        A resumed run observes every stored answer before the first `propose`.
        """


class Planner(Strategy, Protocol):
    """A strategy that can say how much of the database it holds."""

    def verdict(self) -> Verdict:
        """The account as of now. It may take time in proportion to the run."""

    def expected_records(self) -> int | None:
        """The best guess at the number of records wanted, in constant time."""


class Stepwise(Generic[Result]):
    """Runs `Steps` as a `Strategy`: one ask at a time, and never one that was answered."""

    def __init__(self, steps: Steps[Result]) -> None:
        self.finished = False
        self.result: Result | None = None
        self._steps = steps
        self._answers: dict[Ask, Answer] = {}
        self._pending: Ask | None = None

    def propose(self, n: int) -> list[Ask]:
        if self.finished or n < 1 or (self._pending and self._pending not in self._answers):
            return []
        try:
            ask = self._pending or next(self._steps)
            while ask in self._answers:
                ask = self._steps.send(self._answers[ask])
        except StopIteration as stop:
            self.finished, self.result = True, stop.value
            return []
        self._pending = ask
        return [ask]

    def observe(self, answer: Answer) -> None:
        self._answers[answer.ask] = answer
