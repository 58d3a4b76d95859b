"""Each spider's arguments: their help, their defaults and their checks. Imports no Scrapy."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hwcrawl import feeds
from hwcrawl.addresses import address, hosts, masked
from hwcrawl.curl import CopiedRequest, read_curl
from hwcrawl.outcome import UsageError
from hwcrawl.topics.hierarchy import Category, read_hierarchy
from hwcrawl.where import Condition, conditions

PROBE_BUDGET = 100


@dataclass(frozen=True)
class Arguments:
    """The checked arguments of one run, with the defaults of those not given."""

    url: str | None = None
    urls: Path | None = None
    curl: CopiedRequest | None = None
    budget: int = 10_000
    strategy: str | None = None
    seed: int = 0
    state: Path = Path(".hwcrawl")
    report: Path | None = None
    site: Path | None = None
    cookies: Path | None = None
    render: str = "auto"
    allow: tuple[str, ...] = ()
    fresh: bool = False
    max_age: int = 12
    consent: bool = False
    where: tuple[Condition, ...] = ()
    each: Path | None = None
    update: bool = False
    changes: Path | None = None
    limit: int | None = None
    details: bool = False
    into: Path | None = None
    files: Path | None = None
    warc: Path | None = None
    probes: Category | None = None
    tes: float = 0.6
    tec: int = 100
    attributes: tuple[str, ...] = ()
    patience: int = 100
    r1: int = 0
    r2: int = 0


@dataclass(frozen=True)
class Argument:
    """One argument. `parse` turns its text into a value, or raises ValueError with the cause."""

    name: str
    metavar: str
    parse: Callable[[str], object]
    help: str


@dataclass(frozen=True)
class SpiderHelp:
    """What a spider does, and every argument that it takes."""

    summary: str
    arguments: tuple[Argument, ...]


def whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ValueError(f"use a whole number, {least} or more")
        return int(text)

    return parse


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"use one of: {', '.join(choices)}")
        return text.lower()

    return parse


def yes_or_no(text: str) -> bool:
    return one_of("true", "false", "yes", "no", "1", "0")(text) in ("true", "yes", "1")


def file(text: str) -> Path:
    path = Path(text).expanduser()
    if not path.is_file():
        raise ValueError("there is no such file")
    return path


def folder(text: str) -> Path:
    path = Path(text).expanduser()
    if path.is_file():
        raise ValueError("that is a file; name a folder")
    return path


def new_file(text: str) -> Path:
    path = Path(text).expanduser()
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError("name a file in a folder that exists")
    return path


def feed_file(text: str) -> Path:
    path, formats = new_file(text), feeds.SETTINGS["FEED_EXPORTERS"]
    if path.suffix[1:].lower() not in formats:
        raise ValueError(f"end it with one of: {', '.join(sorted(formats))}")
    if path.suffix.lower() == ".parquet" and not find_spec("pyarrow"):
        raise ValueError("that format needs pyarrow: run `pip install pyarrow`")
    return path


def share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise ValueError("use a number from 0 to 1, such as 0.6")


def strategy(*published: str) -> Argument:
    def parse(text: str) -> str | None:
        name = one_of("default", *published)(text)
        return None if name == "default" else name

    others = f"a published algorithm instead of our planner: {', '.join(published)}"
    return Argument("strategy", "NAME", parse, others if published else "only 'default' here")


COMMON = (
    Argument("url", "URL", address, "the form's page, or any page that leads to it"),
    Argument("urls", "FILE", file, "a file of such addresses, one a line"),
    Argument(
        "budget",
        "N",
        whole_number(1),
        f"the most HTTP requests that this run may send to a site (default {Arguments.budget})",
    ),
    Argument("seed", "N", whole_number(0), f"makes a run repeatable (default {Arguments.seed})"),
    Argument(
        "state",
        "FOLDER",
        folder,
        f"keeps pages and records for resuming (default {Arguments.state})",
    ),
    Argument(
        "report", "FOLDER", folder, "gets summary.json and report.html (default: inside state)"
    ),
    Argument("site", "FILE", file, "a TOML file that corrects any guess about the site"),
    Argument("cookies", "FILE", file, "a cookies.txt from a browser in which you signed in"),
    Argument(
        "render",
        "HOW",
        one_of("auto", "never", "splash", "playwright"),
        "when to use a browser: auto (default), never, splash or playwright",
    ),
    Argument("allow", "HOSTS", hosts, "further hosts that belong to the site, comma-separated"),
    Argument("fresh", "BOOL", yes_or_no, "fetch the site afresh; the earlier run stays stored"),
    Argument(
        "max_age",
        "HOURS",
        whole_number(0),
        f"how long a finished run's pages are reused (default {Arguments.max_age})",
    ),
    Argument("consent", "BOOL", yes_or_no, "accept the terms that a site shows before its form"),
)

WHAT_TO_GET = (
    Argument(
        "where",
        "FILTER",
        conditions,
        "only a part, by control name or label: 'origin=JFK&date=2013-01-01..2013-01-05'",
    ),
    Argument(
        "each",
        "FILE",
        file,
        "one search for each row of a CSV, Excel or text file: where='name={Company}'",
    ),
    Argument("details", "BOOL", yes_or_no, "fetch each record's own page too"),
)

SPIDERS = {
    "harvest": SpiderHelp(
        "Get every record behind a search form",
        (
            *COMMON,
            Argument(
                "curl",
                "FILE",
                lambda text: read_curl(file(text)),
                'instead of url: a search request, as a browser\'s "Copy as cURL" gives it',
            ),
            strategy("sheng", "drilldown"),
            *WHAT_TO_GET,
            Argument("update", "BOOL", yes_or_no, "bring the last run up to date in few requests"),
            Argument("changes", "FILE", feed_file, "gets the new, changed and gone records"),
            Argument("limit", "N", whole_number(1), "stop after so many records"),
            Argument("files", "FOLDER", folder, "save the files that records link to, each once"),
            Argument("warc", "FILE", new_file, "also save their pages, as .warc or .warc.gz"),
        ),
    ),
    "forms": SpiderHelp(
        "Find a site's query forms, and rank them",
        (
            *COMMON,
            strategy(),
            Argument(
                "patience",
                "N",
                whole_number(1),
                f"stop after so many pages with no new form (default {Arguments.patience})",
            ),
        ),
    ),
    "inspect": SpiderHelp(
        "Show what is understood of a search form, and write it as a site file",
        (
            *(argument for argument in COMMON if argument.name != "budget"),
            Argument("budget", "N", whole_number(1), f"the most requests (default {PROBE_BUDGET})"),
            *WHAT_TO_GET,
            Argument("into", "FILE", new_file, "the site file to write (default: HOST.toml)"),
        ),
    ),
    "capability": SpiderHelp("Find which queries a form accepts", (*COMMON, strategy("levelwise"))),
    "domains": SpiderHelp(
        "Find the values that each attribute of a form takes",
        (
            *COMMON,
            strategy(
                *("dfs", "bfs", "b-count", "count", "alert", "random-space"),
                *("random-count-space", "hybrid", "random-count", "random-alert"),
            ),
            Argument(
                "attributes",
                "NAMES",
                lambda text: tuple(name.strip() for name in text.split(",")),
                "only these, by control name or label, comma-separated",
            ),
            Argument("r1", "N", whole_number(0), "spare uniform rounds for hybrid (default 0)"),
            Argument("r2", "N", whole_number(0), "spare weighted rounds for hybrid (default 0)"),
        ),
    ),
    "siphon": SpiderHelp(
        "Download the documents behind a keyword box",
        (
            *COMMON,
            strategy("siphon++", "siphon", "ntoulas"),
            Argument("warc", "FILE", new_file, "also save their pages, as .warc or .warc.gz"),
        ),
    ),
    "qprober": SpiderHelp(
        "Classify a database by topic, and write its content summaries",
        (
            *COMMON,
            strategy(),
            Argument(
                "probes",
                "FOLDER",
                lambda text: read_hierarchy(folder(text)),
                "probe files, from root.txt down (default: ours, for computers, health, sports)",
            ),
            Argument(
                "tes", "SHARE", share, f"a category's least specificity (default {Arguments.tes})"
            ),
            Argument(
                "tec",
                "N",
                whole_number(1),
                f"a category's least coverage (default {Arguments.tec})",
            ),
        ),
    ),
}


def gather(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A command line's arguments by name. A second `where` adds to the first."""
    given: dict[str, str] = {}
    for name, value in pairs:
        if name not in given:
            given[name] = value
        elif name == "where":
            # Each is checked alone, since a part with no name would pass for the end of a value.
            for text in given[name], value:
                _parse(Argument(name, "", conditions, ""), text)
            given[name] += f"&{value}"
        else:
            raise UsageError(f"{name} is given twice. Give it once")
    return given


def _parse(argument: Argument, value: object) -> object:
    text = str(value).strip()
    try:
        if not text:
            raise ValueError("it needs a value")
        return argument.parse(text)
    except ValueError as problem:
        shown = masked(text) if argument.parse in (address, hosts) else text
        raise UsageError(f"Wrong {argument.name} {shown!r}: {problem}") from None


def check_arguments(spider: str, given: Mapping[str, object]) -> Arguments:
    """Parse what the user gave, or raise `UsageError` with the valid names or values."""
    known = {argument.name: argument for argument in SPIDERS[spider].arguments}
    values: dict[str, Any] = {}
    for name, value in given.items():
        if name not in known:
            hint = "".join(
                f" Did you mean {close!r}?" for close in get_close_matches(name, known, 1)
            )
            raise UsageError(
                f"{spider} has no argument {name!r}.{hint} It takes: {', '.join(known)}"
            )
        values[name] = _parse(known[name], value)
    if "curl" in values:
        if values.keys() & {"url", "urls"}:
            raise UsageError("curl holds the address, so leave url and urls out")
        values["url"] = values["curl"].url
    if ("url" in values) == ("urls" in values):
        raise UsageError("Give either url (the form's address) or urls (a file of addresses)")
    if "each" in values and (values.get("update") or "changes" in values):
        raise UsageError("each keeps no changes. To ask every row again, give fresh instead")
    if "urls" in values and "changes" in values and "%(source)s" not in values["changes"].name:
        raise UsageError("Each site has its own changes, so put %(source)s in the file's name")
    return Arguments(**values)
