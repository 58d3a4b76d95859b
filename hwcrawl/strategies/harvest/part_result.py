"""What is known of a part once work on it has ended."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from hwcrawl.proof.facts import Gap, GapCause
from hwcrawl.query import Acceptance
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.reading import Completeness
from hwcrawl.strategies.harvest.table import Part
from hwcrawl.strategies.planner import Task


@dataclass(slots=True)
class PartResult:
    is_whole: bool = False
    """Whether every match seems to be held, so that no more work on it can pay."""
    is_whole_partition: bool = False
    """Whether that is because windows or sibling lists cover the part, and each is whole."""
    gaps: list[Gap] = field(default_factory=list)
    missing: int = 0
    """The fewest records that the gaps hide."""
    missed_some: bool = False
    """Whether the splits are thought to have passed some records by."""

    def add(self, child: PartResult) -> None:
        self.is_whole &= child.is_whole
        self.is_whole_partition &= child.is_whole
        self.gaps += child.gaps
        self.missing += child.missing


class Cover(Protocol):
    def __call__(self, child: Part, also_used: frozenset[str] = ...) -> Task[PartResult]:
        """Get every match of a part that a split has made."""


def result_of(observed: Observations, part: Part, completeness: Completeness) -> PartResult:
    """The result of a part that is left as its own listing shows it."""
    if completeness is Completeness.WHOLE:
        return PartResult(is_whole=True)
    if (cause := _why_short(observed, part)) is None:
        return PartResult()
    listing = observed.listing(part.query)
    missing = max(0, (observed.count(part) or 0) - len(part))
    gap = Gap(part.query, cause, missing or None, listing.pages)
    return PartResult(gaps=[gap], missing=missing // _overlaps(observed, part))


def _why_short(observed: Observations, part: Part) -> GapCause | None:
    listing = observed.listing(part.query)
    if listing.trouble is Acceptance.FAILED:
        return GapCause.UNFETCHED_PAGE
    if listing.trouble or not listing.pages:
        return GapCause.REFUSED
    if observed.limits.overflows(listing):
        return GapCause.OVER_THE_CAP
    if not listing.steady or listing.moved:
        return GapCause.ROWS_MOVED
    return GapCause.FEWER_THAN_COUNTED if (listing.stated or 0) > len(part) else None


def add_residue(observed: Observations, part: Part, result: PartResult) -> PartResult:
    """Add the records that a part counts and that none of its splits accounts for."""
    count = observed.count(part)
    if count == len(part):
        return PartResult(is_whole=True)
    residue = (count or 0) - len(part)
    explained = sum(gap.count or 0 for gap in result.gaps)
    are_gaps_counted = all(gap.count for gap in result.gaps)
    if residue > explained and are_gaps_counted:
        result.gaps.append(Gap(part.query, GapCause.BLANK_FIELDS, residue - explained))
    result.missing = max(result.missing, residue // _overlaps(observed, part))
    return result


def _overlaps(observed: Observations, part: Part) -> int:
    """How many parts may count one record: neighbouring continuous spans share an end."""
    names = (name for name in part.query if part.query[name] != observed.scope.get(name))
    return 1 << sum(observed.interface[name].continuous for name in names)
