"""Lets a job be written as plain `async` code while Scrapy's callbacks drive it.

A task is a coroutine that awaits only `fetch` and `together`. Neither does any I/O: each hands an
object to the `TaskRunner` that is stepping the coroutine. Requests therefore pass through Scrapy's
scheduler and obey Ctrl-C, and a test can run a whole job with no reactor. Never await asyncio or
Twisted objects in a task.
"""

from __future__ import annotations

import types
from collections.abc import Callable, Coroutine, Generator
from dataclasses import dataclass
from typing import Any

from scrapy import Request
from scrapy.http import Response

from hwcrawl.outcome import Stop

Task = Coroutine[Any, Any, object]
TaskSource = Callable[[], Task | None]


class Unanswered(Stop):
    """A request got no reply, even after retries. It ends the run unless a task catches it."""


@types.coroutine
def fetch(request: Request) -> Generator[Request, Response, Response]:
    """The reply to `request`, whatever its status. Raises `Unanswered` if there is none."""
    return (yield request)


@types.coroutine
def together(source: TaskSource) -> Generator[TaskSource, None, None]:
    """Run tasks from `source` side by side, until it gives None while none is running."""
    yield source


@dataclass
class _Group:
    parent: Task
    source: TaskSource
    running: int = 0


@dataclass(eq=False)
class Waiting:
    """A task that awaits the reply to `request`."""

    task: Task
    request: Request
    group: _Group | None


class TaskRunner:
    """Steps one main task, and those that it runs `together`, at most `width` at a time."""

    def __init__(self, main: Task, width: int) -> None:
        self.waiting: set[Waiting] = set()
        self.stop: Stop | None = None
        self._main = main
        self._width = width
        self._group: _Group | None = None
        self._new: list[Waiting] = []

    def start(self) -> list[Waiting]:
        self._step(self._main, None, None)
        return self._fill()

    def resume(self, waiting: Waiting, reply: Response | Exception) -> list[Waiting]:
        """Hand over a reply, and give the requests that follow from it.

        After a `Stop`, replies still in flight are handed over, since they were paid for, but no
        further request is made.
        """
        self.waiting.remove(waiting)
        self._step(waiting.task, waiting.group, reply)
        return self._fill()

    def close(self) -> None:
        for waiting in self.waiting:
            waiting.task.close()
        self._main.close()

    def _fill(self) -> list[Waiting]:
        while (group := self._group) and not self.stop and group.running < self._width:
            try:
                task = group.source()
            except Stop as stop:
                if not group.running:  # Those under way may need further requests to finish.
                    self.stop = stop
                break
            if task:
                group.running += 1
                self._step(task, group, None)
            elif group.running:
                break
            else:
                self._group = None
                self._step(group.parent, None, None)
        new, self._new = self._new, []
        return new

    def _step(self, task: Task, group: _Group | None, reply: Response | Exception | None) -> None:
        try:
            wanted = task.throw(reply) if isinstance(reply, Exception) else task.send(reply)
        except StopIteration:
            if group:
                group.running -= 1
        except Stop as stop:
            self.stop = self.stop or stop
        else:
            if self.stop:
                task.close()
            elif isinstance(wanted, Request):
                waiting = Waiting(task, wanted, group)
                self.waiting.add(waiting)
                self._new.append(waiting)
            elif group:
                raise RuntimeError("only the main task may await together()")
            else:
                self._group = _Group(task, wanted)
