"""`hwcrawl.harvest`, for scripts and notebooks.

Scrapy's reactor runs only once in a process, and wants the event loop and the signals for itself.
So each call crawls in a child process (`hwcrawl.cli.worker`), and leaves its caller's as they are.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import warnings
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from hwcrawl.arguments import check_arguments, gather
from hwcrawl.outcome import Missing, Status, Summary

if TYPE_CHECKING:
    import pandas

Value = str | int | float | date
Where = str | Mapping[str, Value | tuple[Value | None, Value | None]]
ArgumentValue = str | int | float | bool | os.PathLike[str] | Sequence[str] | None

_PROGRESS_MARK = "\r"
_LINES_KEPT = 30
"""Of the child's output, to explain a failure: enough for a traceback."""


@dataclass(frozen=True)
class HarvestResult:
    """A harvest's records, each a dict of the site's own text, and how whole they are."""

    records: list[dict[str, Any]] = field(repr=False)
    sites: list[Summary]
    """One for each address. With several, `status` and `reason` are those of the worst."""
    date_orders: Mapping[str, Mapping[str, str]] = field(repr=False)
    """What probes showed of each site's date columns."""

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.records)

    def __len__(self) -> int:
        return len(self.records)

    def __repr__(self) -> str:
        return f"<HarvestResult: {len(self):,} records, {self.status}. {self.reason}>"

    @property
    def status(self) -> str:
        return self._worst.status.value

    @property
    def reason(self) -> str:
        return self._worst.reason

    @property
    def coverage(self) -> tuple[float, float] | None:
        """Bounds on the share of the database that is here, or None where nothing bounds it."""
        bounds = [site.coverage for site in self.sites if site.coverage]
        if len(bounds) < len(self.sites):
            return None
        return min(low for low, _ in bounds), max(high for _, high in bounds)

    @property
    def missing(self) -> list[Missing]:
        """The queries that are known to hide records."""
        return [gap for site in self.sites for gap in site.missing]

    def to_pandas(self) -> pandas.DataFrame:
        """The records with typed columns. Warns of a column that can be read in two ways."""
        from hwcrawl.feeds.frame import data_frame

        frame, doubts = data_frame(self.records, self.date_orders)
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)
        return frame

    @property
    def _worst(self) -> Summary:
        return max(self.sites, key=lambda site: list(Status).index(site.status))


class HarvestError(Exception):
    """The site was blocked, or the harvest failed. `result` has whatever it got until then."""

    def __init__(self, result: HarvestResult) -> None:
        super().__init__(result)
        self.result = result
        self.status = result.status
        self.reason = result.reason

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}"


def harvest(
    url: str | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    where: Where | Sequence[str] | None = None,
    limit: int | None = None,
    budget: int | None = None,
    details: bool | None = None,
    progress: bool = True,
    **arguments: ArgumentValue,
) -> HarvestResult:
    """Get the records behind the search form, list or API at `url`.

    It takes every argument of `hwcrawl harvest`, and Scrapy's `settings`. `where` may also be a
    dict, with a pair for a range: `{"county": "Kent", "issued": (date(2024, 1, 1), None)}`.
    With `progress=False` it prints nothing.

    Raises `UsageError` for a wrong argument, and `HarvestError` if no site could be harvested.
    After an interruption or a spent budget, the same call goes on where this one stopped.
    """
    named = {"url": url, "where": _where(where), "limit": limit, "budget": budget}
    given = named | {"details": details} | arguments
    texts = {name: _text(value) for name, value in given.items() if value is not None}
    check_arguments("harvest", texts)
    with TemporaryDirectory() as folder:
        path = Path(folder, "result")
        last_lines = _run_worker(path, texts, settings or {}, progress)
        if not path.exists():
            raise RuntimeError(f"The crawl stopped without a result.\n{last_lines}")
        result: HarvestResult | Exception = pickle.loads(path.read_bytes())
    if isinstance(result, Exception):
        raise result
    if all(site.status.is_error for site in result.sites):
        error = HarvestError(result)
        if not progress:
            error.add_note(last_lines)
        raise error
    return result


def _text(value: object) -> str:
    """An argument as it would be typed."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _where(where: Where | Sequence[str] | None) -> str | None:
    if where is None or isinstance(where, str):
        return where
    if isinstance(where, Mapping):
        where = [f"{quote(name)}={_condition(value)}" for name, value in where.items()]
    return gather(("where", part) for part in where).get("where")


def _condition(value: object) -> str:
    ends = value if isinstance(value, tuple) else (value,)
    # A datetime, or a pandas Timestamp, stands for its day.
    texts = (f"{end:%Y-%m-%d}" if isinstance(end, date) else end for end in ends)
    return "..".join("" if text is None else quote(str(text), safe="{} ") for text in texts)


def _run_worker(
    path: Path, arguments: Mapping[str, str], settings: Mapping[str, Any], progress: bool
) -> str:
    """Crawl until the worker has written to `path`. Returns its last lines of output."""
    is_notebook = "ipykernel" in sys.modules
    if is_notebook:
        in_place = {"HWCRAWL_PROGRESS_INTERVAL": 0.5, "HWCRAWL_PROGRESS_MARK": _PROGRESS_MARK}
        settings = {**in_place, **settings}
    job = pickle.dumps((dict(settings), arguments))
    # A terminal is handed to the worker, which draws its live display there.
    has_terminal = progress and not is_notebook and sys.stderr.isatty()
    # The worker must find what the caller can import, such as a pipeline of its own.
    search_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", "hwcrawl.cli.worker", path],
        stdin=subprocess.PIPE,
        stderr=None if has_terminal else subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": search_path, "PYTHONIOENCODING": "utf-8"},
        start_new_session=True,  # So that an interruption reaches it once, and only from here.
    )
    assert worker.stdin
    last_lines: deque[str] = deque(maxlen=_LINES_KEPT)

    def follow() -> None:
        shown = 0
        for raw in worker.stderr or ():
            last_lines.append(raw.decode(errors="replace").rstrip("\r\n"))
            if progress:
                shown = _show(last_lines[-1], over=shown)
        worker.wait()

    with worker:
        try:
            with suppress(BrokenPipeError):  # It could not start, and its output says why.
                worker.stdin.write(job)
                worker.stdin.flush()
            follow()
        except KeyboardInterrupt:
            worker.stdin.close()  # The worker then stops as on Ctrl-C, with its state saved.
            follow()
            raise
        finally:
            worker.kill()  # Only a second interruption finds it still running.
    return "\n".join(last_lines)


def _show(line: str, over: int) -> int:
    """Print over so many characters of progress. Returns how many the next line must cover."""
    is_progress = line.startswith(_PROGRESS_MARK)
    text = line.removeprefix(_PROGRESS_MARK)
    covering = f"\r{text:{over}}" if over else text
    print(covering, end="" if is_progress else "\n", file=sys.stderr, flush=True)
    return len(text) if is_progress else 0
