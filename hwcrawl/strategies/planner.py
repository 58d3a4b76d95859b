"""What every strategy offers, and the adapter that lets a generator be one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from itertools import count
from typing import Any, Generic, Protocol, TypeVar

from hwcrawl.proof import Verdict, prove
from hwcrawl.proof.facts import Fact
from hwcrawl.query import Answer, Ask, Query, Record
from hwcrawl.scheduler import Scheduler, Wait

Result = TypeVar("Result")
Steps = Generator[Ask, Answer, Result]
"""An algorithm that yields each ask and is sent its answer, so it reads like its pseudocode."""
Task = Generator["Ask | Wait | Generator[Any, None, None]", None, Result]
"""A part of a planner, for the scheduler to run beside others."""


class Strategy(Protocol):
    """Chooses queries. It has finished when it proposes nothing while nothing is pending."""

    def propose(self, n: int) -> list[Ask]:
        """Up to `n` asks that are neither pending nor answered."""

    def observe(self, answer: Answer) -> None:
        """Take an answer, in any order, whether or not it was proposed.

        A resumed run observes every stored answer before the first `propose`.
        """


class Planner(Strategy, ABC):
    """A strategy that keeps the evidence of how much of the database it holds."""

    @abstractmethod
    def evidence(self) -> Iterator[Fact]:
        """The facts as of now. It may take time in proportion to the run."""

    @abstractmethod
    def expected_records(self) -> int | None:
        """The best guess at the number of records wanted, in constant time."""

    def verdict(self) -> Verdict:
        """What its answers alone prove. A real site adds facts about its scope and its rows."""
        return prove(self.evidence())


class Stepwise(Generic[Result]):
    """Runs `Steps` as a `Strategy`: one ask at a time, and never one that was answered."""

    def __init__(self, steps: Steps[Result]) -> None:
        self.finished = False
        self.result: Result | None = None
        self._answers: dict[Ask, Answer] = {}
        self._scheduler: Scheduler[Ask] = Scheduler()
        self._scheduler.start(self._run(steps))

    def propose(self, n: int) -> list[Ask]:
        while True:
            self._scheduler.advance(n)
            asks = self._scheduler.take(n)
            if not asks or asks[0] not in self._answers:
                return asks
            self._scheduler.answer(asks[0], self._answers[asks[0]])

    def observe(self, answer: Answer) -> None:
        self._answers[answer.ask] = answer
        self._scheduler.answer(answer.ask, answer)

    def _run(self, steps: Steps[Result]) -> Steps[None]:
        self.result = yield from steps
        self.finished = True


def read_all(query: Query) -> Steps[list[Record]]:
    """The records on every page of a query."""
    found: dict[str, Record] = {}
    for page in count():
        answer, before = (yield Ask(query, page)), len(found)
        found.update((record.id, record) for record in answer.records)
        if not answer.more or len(found) == before:
            break
    return list(found.values())
