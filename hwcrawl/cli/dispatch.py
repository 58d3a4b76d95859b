"""`hwcrawl dispatch`: a file of addresses, spread over scrapyd nodes.

Each site is one scrapyd job, and scrapyd's queues decide when it runs. Politeness is kept within a
process, so a host has one job at a time. Rendezvous hashing gives a host the same node in every
dispatch, where its state is, and moves only the hosts of a node that is gone. Jobs leave their feed
and report under the node's log folder, which scrapyd serves, and they are gathered from there.
"""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from time import monotonic, sleep
from typing import Any
from uuid import uuid4

from requests import RequestException
from scrapy.utils.misc import load_object

from hwcrawl.addresses import read_addresses
from hwcrawl.arguments import check_arguments, gather
from hwcrawl.cli.exits import Exit, exit_for
from hwcrawl.cli.node import PROJECT, ScrapydNode
from hwcrawl.deliveries import has_finished
from hwcrawl.feeds import SETTINGS
from hwcrawl.feeds.extension import source_name
from hwcrawl.feeds.storage import may_hold_more
from hwcrawl.outcome import Missing, Status, Summary, UsageError
from hwcrawl.report import words
from hwcrawl.report.contents import SiteReport
from hwcrawl.report.extension import write_reports
from hwcrawl.report.page import ReportEntry
from hwcrawl.site import host_of
from hwcrawl.store.state import digest

POLL_SECONDS = 1


@dataclass
class Host:
    """A host's sites that have not ended, and the job that works on the first of them."""

    key: str
    urls: deque[str] = field(default_factory=deque)
    node: ScrapydNode | None = None
    job: str | None = None


def dispatch(options: Namespace) -> Exit:
    urls = read_addresses(options.file)
    arguments = gather(options.pairs)
    if taken := sorted(arguments.keys() & {"url", "urls", "report"}):
        raise UsageError(f"dispatch sets {taken[0]} itself")
    check_arguments(options.spider, {**arguments, "url": urls[0]})
    try:
        options.into.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make the folder {options.into}: {error.strerror}") from None
    dispatcher = Dispatcher([ScrapydNode(url) for url in options.nodes], urls, options)
    try:
        dispatcher.run()
    except KeyboardInterrupt:
        _say("Cancelling the jobs. The same command goes on from here.")
    finally:
        dispatcher.stop()
    summaries = [dispatcher.summaries[url] for url in urls]
    write_reports(options.into, [ReportEntry(summary, SiteReport(), []) for summary in summaries])
    _say(words.totals_line(summaries))
    _say(f"Saved to {options.into}")
    return exit_for({summary.status for summary in summaries})


class Dispatcher:
    def __init__(self, nodes: list[ScrapydNode], urls: list[str], options: Namespace) -> None:
        self.summaries: dict[str, Summary] = {}
        self._nodes = nodes
        self._options = options
        self._sites = len(urls)
        self._hosts: dict[str, Host] = {}
        self._abandoned: set[str] = set()
        for url in urls:
            key = digest(host_of(url))
            self._hosts.setdefault(key, Host(key)).urls.append(url)

    def run(self) -> None:
        shown = ""
        while True:
            answering = [node for node in self._nodes if self._poll(node)]
            alive = [n for n in self._nodes if n in answering or self._is_awaited(n)]
            if not alive:
                return self._end_the_rest(Status.FAILED, "No scrapyd node answers.")
            # A job's name starts with its host's key, so jobs of an earlier dispatch count too.
            active = {job for node in alive for job in node.active}
            busy = {job.partition("-")[0] for job in active}
            for host in self._hosts.values():
                self._place(host, alive)
                if host.urls and host.key not in busy and host.node in answering:
                    with suppress(RequestException):  # The next poll will tell.
                        self._advance(host)
            if len(self.summaries) == self._sites:
                return None
            if (line := self._progress(alive)) != shown:
                _say(shown := line)
            sleep(POLL_SECONDS)

    def stop(self) -> None:
        """Cancel the jobs under way. Their state stays on the nodes."""
        for host in self._hosts.values():
            if host.node and host.job and self._is_awaited(host.node):
                with suppress(RequestException):
                    host.node.cancel(host.job)
        self._end_the_rest(Status.INTERRUPTED, "The same command goes on from here.")

    def _poll(self, node: ScrapydNode) -> bool:
        try:
            node.refresh()
            for job in node.active & self._abandoned:  # The node is back, but its jobs have moved.
                node.cancel(job)
                self._abandoned.remove(job)
        except RequestException:
            return False
        return True

    def _is_awaited(self, node: ScrapydNode) -> bool:
        return bool(monotonic() - node.last_heard < self._options.patience)

    def _place(self, host: Host, alive: list[ScrapydNode]) -> None:
        if host.node not in alive:
            if host.job:
                self._abandoned.add(host.job)
            host.node = max(alive, key=lambda node: digest(host.key, node.name))
            host.job = None

    def _advance(self, host: Host) -> None:
        """Gather the host's job, which is no longer active, and start its next one."""
        node = host.node
        assert node
        if host.job and (summary := self._gather(node, host.job, host.urls[0])):
            self.summaries[host.urls.popleft()] = summary
            _say(*words.summary_lines(summary))
        host.job = None
        if host.urls:
            host.job = f"{host.key}-{uuid4().hex[:12]}"
            node.schedule(host.job, self._job_fields(host.job, host.urls[0]))

    def _job_fields(self, job: str, url: str) -> dict[str, object]:
        options = self._options
        feed = f"{options.logs_dir}/{PROJECT}/feeds/{self._feed_name(url)}"
        settings = {"FEEDS": json.dumps({feed: {"mode": "overwrite"}}), **dict(options.settings)}
        return {
            **gather(options.pairs),
            "spider": options.spider,
            "url": url,
            "report": f"{options.logs_dir}/{PROJECT}/reports/{job}",
            "setting": [f"{name}={value}" for name, value in settings.items()],
        }

    def _gather(self, node: ScrapydNode, job: str, url: str) -> Summary | None:
        """How the job ended, or None if the node has lost it, as it does on a restart."""
        report = node.read_json(f"{PROJECT}/reports/{job}/summary.json")
        if report is None:
            log = f"{node.name}/logs/{PROJECT}/{self._options.spider}/{job}.log"
            reason = f"The job left no report. See {log}, and check --logs-dir."
            return Summary(url, Status.FAILED, reason, 0, 0) if job in node.finished else None
        summary = _summary(report["sites"][0])
        name = self._feed_name(url)
        wanted = summary.items and "FEEDS" not in dict(self._options.settings)
        if wanted and self._would_lose_rows(summary, self._options.into / name):
            note = (
                f"{name} holds more rows, so it was left as it was. This run's are on {node.name}."
            )
            return replace(summary, reason=f"{summary.reason} {note}")
        if wanted and not node.download(f"{PROJECT}/feeds/{name}", self._options.into / name):
            reason = f"{node.name} has no feed for it. Its scrapyd must not set items_dir."
            return replace(summary, status=Status.FAILED, reason=reason)
        return summary

    def _would_lose_rows(self, summary: Summary, feed: Path) -> bool:
        """A node spares its own fuller file, but the site may have moved to another node."""
        limit = gather(self._options.pairs).get("limit")
        if has_finished(summary, int(limit) if limit else None) or not feed.exists():
            return False
        exporter = load_object(SETTINGS["FEED_EXPORTERS"][self._options.format])
        return may_hold_more(feed, summary.items, exporter(BytesIO()))

    def _feed_name(self, url: str) -> str:
        return f"{source_name(url)}.{self._options.format}"

    def _end_the_rest(self, status: Status, reason: str) -> None:
        for host in self._hosts.values():
            self.summaries |= {url: Summary(url, status, reason, 0, 0) for url in host.urls}
            host.urls.clear()
        if status.is_error:
            _say(reason)

    def _progress(self, alive: list[ScrapydNode]) -> str:
        nodes = (
            f"{node.name}: {len(node.running)} running, {len(node.pending)} queued"
            if node in alive
            else f"{node.name}: no answer"
            for node in self._nodes
        )
        return " | ".join([f"{len(self.summaries):,} of {self._sites:,} sites ended", *nodes])


def _summary(site: dict[str, Any]) -> Summary:
    missing = tuple(Missing(**gap) for gap in site["missing"])
    return replace(Summary(**site), status=Status(site["status"]), missing=missing)


def _say(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)
