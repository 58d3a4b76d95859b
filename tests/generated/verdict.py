"""Harvests a generated site, and holds the outcome against its truth."""

import re
from collections import Counter
from dataclasses import dataclass

from hwcrawl.outcome import Status, Summary
from tests.crawl.harness import crawl
from tests.generated.site import GeneratedSite
from tests.generated.truth import is_reachable, proof_of, request_floor

FALSE_COMPLETE = "false complete"
JUNK = "junk"
REPEATS = "repeats"
WRONG_COVERAGE = "wrong coverage"
NOT_GOT = "reachable, not got"
NOT_PROVED = "provable, not complete"
RUNAWAY = "runaway"
CRASH = "crash"
FAULTS = (FALSE_COMPLETE, JUNK, REPEATS, WRONG_COVERAGE, NOT_GOT, NOT_PROVED, RUNAWAY, CRASH)


@dataclass
class Verdict:
    site: GeneratedSite
    is_reachable: bool
    proof: str | None
    floor: int
    summary: Summary | None
    faults: dict[str, str]
    """What is wrong, by its kind."""


def request_limit(floor):
    """Beyond this a run is a runaway: even spelling out names letter by letter takes fewer."""
    return 300 + 15 * floor


def judge(design, state):
    site = GeneratedSite(design)
    verdict = Verdict(site, is_reachable(site), proof_of(site), request_floor(site), None, {})
    width = 1 + design.seed % 3
    try:
        outcome = crawl(site, state, site.start, width=width, budget=request_limit(verdict.floor))
    except AssertionError:  # The harness has logged the traceback.
        verdict.faults[CRASH] = "see the log"
    else:
        verdict.summary = outcome.summary
        verdict.faults = dict(faults_of(verdict, outcome.items))
    return verdict


def faults_of(verdict, items):
    """A record that came or went in mid-run may be in the feed or not."""
    database, summary = verdict.site.database, verdict.summary
    before, after = (Counter(r.mark for r in rs) for rs in (database.at_first, database.records))
    lasting, ever = before & after, before | after
    marks = [_marks_in(item, ever) for item in items]
    held = Counter(mark for found in marks if len(found) == 1 for mark in found)
    if junk := [item for item, found in zip(items, marks, strict=True) if len(found) != 1]:
        yield JUNK, f"{len(junk)}, such as {junk[0]}"
    if repeats := held - ever:
        yield REPEATS, f"{repeats.total()}, such as {next(iter(repeats))}"
    missing = lasting - held
    got = f"{lasting.total() - missing.total()} of {lasting.total()}"
    if missing and summary.status is Status.COMPLETE:
        yield FALSE_COMPLETE, f"{got}, without {next(iter(missing))}"
    shares = [(truth & held).total() / truth.total() for truth in (lasting, before, after, ever)]
    low, high = summary.coverage or (0, 1)
    if max(shares) < low - 0.0005 or min(shares) > high + 0.0005:  # Summaries round it.
        yield WRONG_COVERAGE, f"{low:.3f} to {high:.3f}, with {got}"
    if missing and verdict.is_reachable:
        yield NOT_GOT, got
    if verdict.proof and summary.status is not Status.COMPLETE:
        yield NOT_PROVED, f"by {verdict.proof}"
    if summary.status is Status.BUDGET:
        yield RUNAWAY, f"{summary.requests} requests, for a floor of {verdict.floor}"


def _marks_in(item, known):
    text = " ".join(str(cell) for name, cell in item.items() if not name.startswith("_"))
    return {word for word in re.findall(r"[A-Z][a-z]+", text) if word in known}
