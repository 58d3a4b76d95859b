"""Lets a spider's steps be plain `async` code while Scrapy's callbacks drive them.

A task is a coroutine that awaits only `fetch` and `together`. Neither does any I/O: each yields to
the scheduler. Requests therefore pass through Scrapy's own queue and obey Ctrl-C, and a test can
run a whole spider with no reactor. Never await asyncio or Twisted objects in a task.
"""

from __future__ import annotations

import types
from collections.abc import Callable, Coroutine, Generator
from typing import Any

from scrapy import Request
from scrapy.http import Response

from hwcrawl.outcome import Stop
from hwcrawl.scheduler import PAUSE, Scheduler

Task = Coroutine[Any, Any, object]
TaskSource = Callable[[], Task | None]


class Unanswered(Stop):
    """A request got no reply, even after retries. It ends the run unless a task catches it."""


@types.coroutine
def fetch(request: Request) -> Generator[Request, Response, Response]:
    """The reply to `request`, whatever its status. Raises `Unanswered` if there is none."""
    return (yield request)


@types.coroutine
def together(source: TaskSource) -> Generator[object, None, None]:
    """Run tasks from `source` side by side, until it gives None while none is running."""
    running = 0

    async def count_down(task: Task) -> None:
        nonlocal running
        await task
        running -= 1

    while True:
        try:
            task = source()
        except Stop:
            if not running:
                raise
            task = None  # Those under way may need further requests to finish.
        if task:
            running += 1
            yield count_down(task)
        elif running:
            yield PAUSE
        else:
            return


class TaskRunner:
    """Steps a task and its children, with at most `width` requests in flight."""

    def __init__(self, main: Task, width: int) -> None:
        self.stop: Stop | None = None
        """Why no further request is made."""
        self._width = width
        self._scheduler: Scheduler[Request] = Scheduler()
        self._scheduler.start(main)

    @property
    def is_waiting(self) -> bool:
        return bool(self._scheduler.in_flight)

    def halt(self, stop: Stop) -> None:
        self.stop = self.stop or stop

    def next_requests(self) -> list[Request]:
        if self.stop:
            return []
        room = self._width - len(self._scheduler.in_flight)
        try:
            self._scheduler.advance(room)
        except Stop as stop:
            self.halt(stop)
            return []
        return self._scheduler.take(room)

    def hand_over(self, request: Request, reply: Response | Exception) -> None:
        """After a stop, replies still in flight are handed over too, since they were paid for."""
        if not self.stop:
            self._scheduler.answer(request, reply)
            return
        try:
            self._scheduler.finish_with(request, reply)
        except Stop as stop:
            self.halt(stop)

    def close(self) -> None:
        self._scheduler.close()
