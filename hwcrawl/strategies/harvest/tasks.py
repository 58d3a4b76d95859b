"""Runs plain recursive code with several asks in flight.

A task is a generator. It yields an `Ask` to wait until that is answered, another task to start it,
or `JOIN` to wait for those that it started. A started task runs at once, and its parent goes on
only when it ends or an ask is wanted and nobody else has one. So with one ask at a time the order
is exactly that of ordinary calls, and with more the extra asks come from near the root, where
they depend least on each other.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Final, TypeVar

from hwcrawl.query import Ask

Result = TypeVar("Result")
Task = Generator["Ask | Generator[Any, None, None] | None", None, Result]
JOIN: Final = None


@dataclass(eq=False, slots=True)
class _Frame:
    task: Task[None]
    parent: _Frame | None = None
    children: int = 0
    joining: bool = False


class Scheduler:
    def __init__(self) -> None:
        self._idle = 0
        self._in_flight: set[Ask] = set()
        self._unsent: list[Ask] = []
        self._waiting: defaultdict[Ask, list[_Frame]] = defaultdict(list)
        self._ready: list[_Frame] = []
        self._parents: list[_Frame] = []

    def start(self, task: Task[None]) -> None:
        """Drop every task for this one. Asks that were handed out stay in flight."""
        self._waiting.clear()
        self._unsent, self._parents, self._ready = [], [], [_Frame(task)]

    def advance(self, n: int) -> None:
        """Run until `n` asks are ready to take, or every task waits."""
        while len(self._unsent) < n and (self._ready or self._parents):
            self._step(self._ready.pop() if self._ready else self._parents.pop(0))

    def take(self, n: int) -> list[Ask]:
        asks, self._unsent = self._unsent[:n], self._unsent[n:]
        self._in_flight.update(asks)
        self._idle = n - len(asks)
        return asks

    def has_idle_lane(self) -> bool:
        """Whether the caller wanted more asks than there were, and no task has started since."""
        return self._idle > 0

    def answered(self, ask: Ask) -> None:
        self._in_flight.discard(ask)
        if ask in self._unsent:
            self._unsent.remove(ask)
        self._ready += self._waiting.pop(ask, ())

    def _step(self, frame: _Frame) -> None:
        try:
            wanted = next(frame.task)
        except StopIteration:
            if frame.parent:
                self._release(frame.parent)
            return
        if isinstance(wanted, Ask):
            if wanted not in self._waiting and wanted not in self._in_flight:
                self._unsent.append(wanted)
            self._waiting[wanted].append(frame)
        elif wanted is not JOIN:
            self._idle -= 1
            frame.children += 1
            self._parents.append(frame)
            self._ready.append(_Frame(wanted, frame))
        elif frame.children:
            frame.joining = True
        else:
            self._ready.append(frame)

    def _release(self, parent: _Frame) -> None:
        parent.children -= 1
        if parent in self._parents:
            self._parents.remove(parent)
            self._ready.append(parent)
        elif parent.joining and not parent.children:
            parent.joining = False
            self._ready.append(parent)
