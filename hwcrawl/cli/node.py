"""One scrapyd server, through its JSON API."""

from __future__ import annotations

from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from time import monotonic
from typing import Any
from urllib.parse import quote, urlsplit

import requests

from hwcrawl.drafts import replacing
from hwcrawl.outcome import UsageError

PROJECT = "hwcrawl"
TIMEOUT = (5, 60)
"""Seconds to connect and to answer. A node's first job waits while it lists the spiders."""
POLL_TIMEOUT = 5
"""Nodes are polled in turn, so one that hangs must not hold up the rest for long."""


class ScrapydNode:
    """Any method may raise `requests.RequestException`, which says that the node did not answer."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise UsageError("Write each node as an address, such as http://crawler1:6800")
        self._url = url.rstrip("/")
        self.name = parts.netloc.rpartition("@")[2] + parts.path.rstrip("/")
        """The address without its password."""
        self.pending: set[str] = set()
        self.running: set[str] = set()
        self.finished: set[str] = set()
        self.last_heard = float("-inf")

    @property
    def active(self) -> set[str]:
        return self.pending | self.running

    def refresh(self) -> None:
        jobs = self._call("GET", "listjobs.json", params={"project": PROJECT}, timeout=POLL_TIMEOUT)
        self.pending, self.running, self.finished = (
            {job["id"] for job in jobs[state]} for state in ("pending", "running", "finished")
        )
        self.last_heard = monotonic()

    def schedule(self, job: str, fields: Mapping[str, object]) -> None:
        self._call("POST", "schedule.json", data={**fields, "project": PROJECT, "jobid": job})
        self.pending.add(job)

    def cancel(self, job: str) -> None:
        self._call("POST", "cancel.json", data={"project": PROJECT, "job": job})

    def read_json(self, path: str) -> Any:
        """A file under the node's log folder, or None if there is none."""
        with self._request("GET", f"logs/{quote(path)}") as reply:
            return reply.json() if reply.ok else None

    def download(self, path: str, target: Path) -> bool:
        """Copy a file from under the node's log folder, if there is one."""
        with self._request("GET", f"logs/{quote(path)}", stream=True) as reply:
            if reply.ok:
                with replacing(target) as file:
                    file.writelines(reply.iter_content(2**16))
            return reply.ok

    def _call(self, method: str, path: str, **options: Any) -> Any:
        reply = self._request(method, path, **options)
        if not reply.ok:
            raise UsageError(f"{self.name} is not a scrapyd server")
        answer = reply.json()
        if answer["status"] != "ok":
            cause = answer["message"].strip().splitlines()[-1]
            raise UsageError(f"{self.name} says: {cause}. Has scrapyd-deploy been run for it?")
        return answer

    def _request(self, method: str, path: str, **options: Any) -> requests.Response:
        options.setdefault("timeout", TIMEOUT)
        reply = requests.request(method, f"{self._url}/{path}", **options)
        if reply.status_code == HTTPStatus.UNAUTHORIZED:
            raise UsageError(f"{self.name} wants a password: put it in its address or in ~/.netrc")
        if reply.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
            reply.raise_for_status()
        return reply
