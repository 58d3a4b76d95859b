"""Runs plain sequential code with several requests in flight, and does no I/O itself.

A task is a generator or a coroutine. What it yields says what it waits for:

    a request      its reply, which is sent in (or raised there, if it is an exception)
    another task   nothing: that task is started as its child
    JOIN           the end of all its children
    PAUSE          the next reply to any task, or the end of a child

A child runs at once, and its parent goes on only when the child ends, or when a request is wanted
and no other task has one. So with one request at a time the order is that of ordinary calls. With
more, the further requests come from near the root, where they depend least on each other.

The planners' requests are `Ask`s, and a spider's are Scrapy's. This one driver serves both.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Coroutine, Generator, Hashable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, TypeVar

Wanted = TypeVar("Wanted", bound=Hashable)
Resumable = Generator[Any, Any, object] | Coroutine[Any, Any, object]


class Wait(Enum):
    JOIN = auto()
    PAUSE = auto()


JOIN, PAUSE = Wait.JOIN, Wait.PAUSE


@dataclass(eq=False, slots=True)
class _Frame:
    task: Resumable
    parent: _Frame | None = None
    children: int = 0
    is_joining: bool = False
    reply: object = None


class Scheduler(Generic[Wanted]):
    """The caller repeats three steps: `advance`, `take`, and `answer` as replies come."""

    def __init__(self) -> None:
        self.in_flight: set[Wanted] = set()
        self._spare_requests = 0
        self._unsent: list[Wanted] = []
        self._frames: set[_Frame] = set()
        self._waiting: defaultdict[Wanted, list[_Frame]] = defaultdict(list)
        self._paused: list[_Frame] = []
        self._ready: list[_Frame] = []
        self._parents: list[_Frame] = []
        """Those that could go on, and wait only to let their children go first."""

    def start(self, task: Resumable) -> None:
        """Drop every task for this one. Requests that were taken stay in flight."""
        self.close()
        self._spawn(task, None)

    def close(self) -> None:
        for frame in self._frames:
            frame.task.close()
        self._frames.clear()
        self._waiting.clear()
        self._unsent, self._paused, self._ready, self._parents = [], [], [], []

    def advance(self, n: int) -> None:
        """Run until `n` requests are ready to take, or every task waits."""
        while len(self._unsent) < n and (self._ready or self._parents):
            self._step(self._ready.pop() if self._ready else self._parents.pop(0))

    def take(self, n: int) -> list[Wanted]:
        taken, self._unsent = self._unsent[:n], self._unsent[n:]
        self.in_flight.update(taken)
        self._spare_requests = n - len(taken)
        return taken

    def has_spare_request(self) -> bool:
        """Whether the caller wanted more requests than there were, and no task started since."""
        return self._spare_requests > 0

    def answer(self, request: Wanted, reply: object = None) -> None:
        """Wake the tasks that wait for `request`. It need not have been taken, or even wanted."""
        self.in_flight.discard(request)
        if request in self._unsent:
            self._unsent.remove(request)
        for frame in self._waiting.pop(request, ()):
            frame.reply = reply
            self._ready.append(frame)
        self._parents += self._paused
        self._paused.clear()

    def finish_with(self, request: Wanted, reply: object) -> None:
        """Hand over a last reply. Its tasks run until they next wait, and no other task runs."""
        self.in_flight.discard(request)
        for frame in self._waiting.pop(request, ()):
            frame.reply = reply
            self._step(frame)

    def _spawn(self, task: Resumable, parent: _Frame | None) -> None:
        frame = _Frame(task, parent)
        self._frames.add(frame)
        self._ready.append(frame)

    def _step(self, frame: _Frame) -> None:
        task, reply, frame.reply = frame.task, frame.reply, None
        try:
            wanted = task.throw(reply) if isinstance(reply, Exception) else task.send(reply)
        except StopIteration:
            self._end(frame)
            return
        if wanted is PAUSE:
            self._paused.append(frame)
        elif wanted is JOIN:
            frame.is_joining = frame.children > 0
            if not frame.is_joining:
                self._ready.append(frame)
        elif isinstance(wanted, Generator | Coroutine):
            self._spare_requests -= 1
            frame.children += 1
            self._parents.append(frame)
            self._spawn(wanted, frame)
        else:
            is_new = wanted not in self._waiting and wanted not in self.in_flight
            if is_new:
                self._unsent.append(wanted)
            self._waiting[wanted].append(frame)

    def _end(self, frame: _Frame) -> None:
        self._frames.remove(frame)
        if (parent := frame.parent) is None:
            return
        parent.children -= 1
        if parent.is_joining and not parent.children:
            parent.is_joining = False
            self._ready.append(parent)
        for queue in self._parents, self._paused:
            if parent in queue:
                queue.remove(parent)
                self._ready.append(parent)
