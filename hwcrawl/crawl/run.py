"""One site's run: it turns a job's tasks into Scrapy requests, and owns the ending."""

from __future__ import annotations

import logging
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import astuple, replace
from typing import Any

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from hwcrawl import signals
from hwcrawl.arguments import Arguments
from hwcrawl.crawl.job import Job
from hwcrawl.items import PagePipelines
from hwcrawl.middlewares.errors import RequestRefused, explain
from hwcrawl.outcome import Missing, Progress, ProofCondition, Status, Stop, Summary, UsageError
from hwcrawl.proof.facts import BrowserWanted
from hwcrawl.report.contents import SiteReport
from hwcrawl.site import META_KEY, Site
from hwcrawl.sitefile import SiteFile
from hwcrawl.sources.context import Context
from hwcrawl.store.ledger import Item, now
from hwcrawl.store.state import FINISHED, digest, open_ledger, run_folder
from hwcrawl.tasks import TaskRunner, Unanswered

logger = logging.getLogger(__name__)
Output = Iterator[Request | Item]
_BATCH = 500
_SENT = "hwcrawl_sent"
"""In `Request.meta`: the request as its task made it, before any redirect or retry."""
_ERROR_STATUSES = range(400, 600)


class SiteRun:
    """Runs one job at one site. `send` delivers a signal from `hwcrawl.signals`."""

    def __init__(
        self,
        job_class: type[Job],
        url: str,
        arguments: Arguments,
        corrections: SiteFile,
        send: Callable[..., object],
    ) -> None:
        job_name = job_class.borrows_from or job_class.name
        self.folder = run_folder(job_name, url, arguments, corrections.encoding)
        self.site = Site(
            url,
            arguments.budget,
            arguments.allow,
            {**(arguments.curl.private_headers if arguments.curl else {}), **corrections.headers},
            arguments.render,
            folder=self.folder.parent,
        )
        self.summary: Summary | None = None
        self._url = url
        self._job_class = job_class
        self._arguments = arguments
        self._corrections = corrections
        self._send = send
        self._job: Job | None = None
        self._tasks: TaskRunner | None = None
        self._emitted = 0
        self._is_closing: Callable[[], bool] = lambda: False
        self._is_wrapped_up = False

    def start(
        self, width: int, pipelines: PagePipelines, is_closing: Callable[[], bool] = lambda: False
    ) -> Output:
        """Begin or resume, with at most `width` requests in flight."""
        self._is_closing = is_closing
        return self._guarded(self._start(width, pipelines))

    def on_response(self, response: Response) -> Output:
        return self._guarded(self._resume(response.meta[_SENT], response))

    def on_failure(self, failure: Failure) -> Output:
        request, error = failure.request, failure.value  # type: ignore[attr-defined]
        assert error is not None
        problem: Exception
        if isinstance(error, RequestRefused) and error.ends_run:
            problem = Stop(error.status, str(error))
        else:
            status = error.status if isinstance(error, RequestRefused) else Status.FAILED
            problem = Unanswered(status, explain(error, request.url))
            problem.__cause__ = error
        return self._guarded(self._resume(request.meta[_SENT], problem))

    def interrupt(self) -> None:
        """End the run, if it has not ended, because the crawl is closing."""
        if not self.summary:
            self._end(_interrupted())

    def _start(self, width: int, pipelines: PagePipelines) -> Output:
        ledger = open_ledger(self.folder, self._arguments)
        context = Context(self.site, self._arguments, self._corrections, ledger, pipelines)
        self._job = self._job_class(context)
        finished = None if self._job.borrows_from else ledger.note(FINISHED)
        if finished and self._job.is_reusable and finished["asked"] == self._asked():
            self._job.feed_is_ready = True
            yield from self._new_items()
            report = SiteReport(date_orders=finished.get("date_orders", {}))
            self._announce(_restore(finished, self._url, self._emitted), report)
            return
        if finished:  # Its summary no longer describes the records, once they may be read anew.
            ledger.set_note(FINISHED, finished | {"asked": None})
        self._tasks = TaskRunner(self._job.work(), width)
        yield from self._advance()

    def _resume(self, request: Request, reply: Response | Exception) -> Output:
        # A resumed run's stored items go first, or replies would pile up while Scrapy takes them.
        yield from self._new_items()
        if self._job and self._tasks and not self.summary:
            if isinstance(reply, Response):
                reply = self._job.context.encoding.declare(reply)
            self._tasks.hand_over(request, reply)
            yield from self._advance()

    def _advance(self) -> Output:
        assert self._job and self._tasks
        new = self._tasks.next_requests()
        # After Ctrl-C, this reply may be the last chance to hand Scrapy an item.
        if (self._is_closing() or not self._tasks.is_waiting) and not self._is_wrapped_up:
            self._is_wrapped_up = True
            if self._tasks.is_waiting:
                self._tasks.halt(_interrupted())
            self._job.wrap_up()
        self._job.context.ledger.commit()
        yield from map(self._request, new)
        yield from self._new_items()
        if self.summary:  # Scrapy drains several callbacks' output at once.
            return
        if self._tasks.is_waiting:
            self._send(signals.site_progressed, progress=self._progress(self._job))
        else:
            self._end(self._tasks.stop)

    def _request(self, request: Request) -> Request:
        request.callback, request.errback = self.on_response, self.on_failure
        request.dont_filter = True
        request.meta.update(
            {
                META_KEY: self.site,
                _SENT: request,
                "cookiejar": (self._url, request.meta.get("cookiejar", 0)),
                "handle_httpstatus_list": _ERROR_STATUSES,
                "depth_reset": True,  # A list's hundredth page is no deeper than its first.
            }
        )
        return request

    def _new_items(self) -> Iterator[Item]:
        limit = self._arguments.limit
        while self._job and self._job.feed_is_ready and not self.summary:
            room = _BATCH if limit is None else min(_BATCH, limit - self._emitted)
            items = self._job.items_after(self._emitted, room)
            self._emitted += len(items)
            for item in items:
                yield item | {"_source": self._url}
            if len(items) < _BATCH:
                return

    def _progress(self, job: Job) -> Progress:
        items, to_come = job.expected()
        requests = self.site.requests
        in_all = None if to_come is None else requests + to_come
        counts = self._emitted, items, requests, in_all, self.site.budget
        return Progress(self._url, job.phase, *counts, job.source_in_use)

    def _guarded(self, output: Output) -> Output:
        """Whatever goes wrong ends this site with a reason, and leaves the others running."""
        try:
            yield from output
        except Stop as stop:
            self._abandon(stop)
        except UsageError as error:
            self._abandon(Stop(Status.FAILED, str(error)))
        except (sqlite3.Error, OSError) as error:
            advice = "The disk may be full or read-only. Mend that, and the same command goes on."
            reason = f"Cannot keep the state in {self.folder}: {error}. {advice}"
            self._abandon(Stop(Status.FAILED, reason))
        except Exception as error:
            logger.exception("Fault in hwcrawl at %s", self._url)
            self._abandon(Stop(Status.FAILED, f"A fault in hwcrawl stopped the run: {error!r}"))

    def _abandon(self, stop: Stop) -> None:
        if not self.summary:
            self._announce(self._summary_of(stop))

    def _end(self, stop: Stop | None) -> None:
        if not (job := self._job):
            self._abandon(stop or _interrupted())
            return
        verdict = job.verdict()
        summary = Summary(
            self._url,
            verdict.status,
            job.explain(verdict.reason).strip(),
            self._emitted,
            self.site.requests,
            verdict.coverage,
            verdict.missing,
            conditions=verdict.conditions,
        )
        report = job.account()
        ledger = job.context.ledger
        # With a browser, a later run may get more.
        wants = [] if verdict.status is Status.COMPLETE else ledger.facts_of(BrowserWanted)
        summary = replace(summary, reason=" ".join([summary.reason, *(w.advice for w in wants)]))
        if stop:
            reason = f"{stop.reason} {job.work_left}".strip()
            summary = replace(summary, status=stop.status, reason=reason)
        if source := job.source_in_use:
            summary = replace(summary, reason=f"{summary.reason} Used {source}.".strip())
        if stop:
            if stop.status is Status.BLOCKED:  # The block may have begun earlier.
                ledger.forget_empty(job.context.suspects)
        elif not (job.may_get_more or wants or job.borrows_from):
            # A run that only read its stored pages again is as old as those pages.
            earlier = None if self.site.requests else ledger.note(FINISHED)
            at = earlier["at"] if earlier else now()
            learned = {"date_orders": report.date_orders if report else {}}
            ledger.set_note(
                FINISHED, {"at": at, "asked": self._asked(), **_keep(summary), **learned}
            )
        ledger.commit()
        self._announce(summary, report)

    def _summary_of(self, stop: Stop) -> Summary:
        return Summary(self._url, stop.status, stop.reason, self._emitted, self.site.requests)

    def _announce(self, summary: Summary, account: object = None) -> None:
        self.summary = summary
        self.site.stopped = True
        if self._tasks:
            self._tasks.close()
        if self._job:
            self._job.context.ledger.close()
        self._job = self._tasks = None
        self._send(signals.site_ended, summary=summary, account=account)

    def _asked(self) -> str:
        """Everything that the user can change about the result without changing its folder."""
        neutral = Arguments()
        asked = replace(
            self._arguments,
            url=None,
            urls=None,
            budget=0,
            state=neutral.state,
            report=None,
            fresh=False,
            update=False,
            max_age=0,
        )
        return digest(repr(asked), repr(self._corrections), self._job and self._job.inputs)


def _interrupted() -> Stop:
    return Stop(Status.INTERRUPTED, "Stopped early. Run the same command to go on.")


def _keep(summary: Summary) -> dict[str, object]:
    return {
        "status": summary.status,
        "reason": summary.reason,
        "coverage": summary.coverage,
        "missing": [astuple(missing) for missing in summary.missing],
        "conditions": [astuple(condition) for condition in summary.conditions],
    }


def _restore(note: dict[str, Any], url: str, items: int) -> Summary:
    coverage = tuple(note["coverage"]) if note["coverage"] else None
    missing = tuple(Missing(*fields) for fields in note["missing"])
    status = Status(note["status"])
    conditions = tuple(
        ProofCondition(name, holds, tuple(evidence))
        for name, holds, evidence in note.get("conditions", ())
    )
    return Summary(url, status, note["reason"], items, 0, coverage, missing, note["at"], conditions)
