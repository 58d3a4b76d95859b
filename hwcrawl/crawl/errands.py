"""Lets a job be written as plain `async` code while Scrapy's callbacks drive it.

An errand is a coroutine that awaits only `fetch` and `together`. Neither does any I/O: each hands
an object to the `Errands` that is stepping the coroutine. Requests therefore pass through Scrapy's
scheduler and obey Ctrl-C, and a test can run a whole job with no reactor. Never await asyncio or
Twisted objects in an errand.
"""

from __future__ import annotations

import types
from collections.abc import Callable, Coroutine, Generator
from dataclasses import dataclass
from typing import Any

from scrapy import Request
from scrapy.http import Response

from hwcrawl.outcome import Stop

Errand = Coroutine[Any, Any, object]
Source = Callable[[], Errand | None]


class Unanswered(Stop):
    """A request got no reply, even after retries. It ends the run unless an errand catches it."""


@types.coroutine
def fetch(request: Request) -> Generator[Request, Response, Response]:
    """The reply to `request`, whatever its status. Raises `Unanswered` if there is none."""
    return (yield request)


@types.coroutine
def together(source: Source) -> Generator[Source, None, None]:
    """Run errands from `source` side by side, until it gives None while none is running."""
    yield source


@dataclass
class _Group:
    parent: Errand
    source: Source
    running: int = 0


@dataclass(eq=False)
class Waiting:
    """An errand that awaits the reply to `request`."""

    errand: Errand
    request: Request
    group: _Group | None


class Errands:
    """Steps one main errand, and those that it runs `together`, at most `width` at a time."""

    def __init__(self, main: Errand, width: int) -> None:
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
        self._step(waiting.errand, waiting.group, reply)
        return self._fill()

    def close(self) -> None:
        for waiting in self.waiting:
            waiting.errand.close()
        self._main.close()

    def _fill(self) -> list[Waiting]:
        while (group := self._group) and not self.stop and group.running < self._width:
            try:
                errand = group.source()
            except Stop as stop:
                if not group.running:  # Those under way may need further requests to finish.
                    self.stop = stop
                break
            if errand:
                group.running += 1
                self._step(errand, group, None)
            elif group.running:
                break
            else:
                self._group = None
                self._step(group.parent, None, None)
        new, self._new = self._new, []
        return new

    def _step(
        self, errand: Errand, group: _Group | None, reply: Response | Exception | None
    ) -> None:
        try:
            wanted = errand.throw(reply) if isinstance(reply, Exception) else errand.send(reply)
        except StopIteration:
            if group:
                group.running -= 1
        except Stop as stop:
            self.stop = self.stop or stop
        else:
            if self.stop:
                errand.close()
            elif isinstance(wanted, Request):
                waiting = Waiting(errand, wanted, group)
                self.waiting.add(waiting)
                self._new.append(waiting)
            elif group:
                raise RuntimeError("only the main errand may await together()")
            else:
                self._group = _Group(errand, wanted)
