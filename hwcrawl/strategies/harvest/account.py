"""What is known of a part once work on it has ended."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from hwcrawl.query import Acceptance
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.harvest.held import Part
from hwcrawl.strategies.harvest.reading import Reading
from hwcrawl.strategies.harvest.tasks import Task
from hwcrawl.strategies.planner import Gap


@dataclass(slots=True)
class Account:
    proved: bool = True
    """Whether every match is shown to be held."""
    gaps: list[Gap] = field(default_factory=list)
    missing: int = 0
    """The fewest records that the gaps hide."""
    leaks: bool = False
    """Whether the splits are thought to have passed some records by."""

    def add(self, other: Account) -> None:
        self.proved &= other.proved
        self.gaps += other.gaps
        self.missing += other.missing


class Cover(Protocol):
    def __call__(self, child: Part, also_spent: frozenset[str] = ...) -> Task[Account]:
        """Get every match of a part that a split has made."""


def account_of(facts: Facts, part: Part, reading: Reading) -> Account:
    """The account of a part that is left as its own listing shows it."""
    if reading is Reading.WHOLE:
        return Account()
    listing = facts.listing(part.query)
    count = facts.limits.count(listing)
    missing = count - len(part) if count is not None and count > len(part) else None
    if listing.trouble is Acceptance.FAILED:
        reason = f"Page {listing.pages + 1} of its results could not be fetched."
    elif listing.trouble or not listing.pages:
        reason = "The site refused it."
    elif facts.limits.overflows(listing):
        reason = "It has more matches than the site lists, and the form cannot narrow it further."
    elif not listing.steady or listing.moved:
        reason = "Its rows moved between pages, so some were never shown."
    elif (listing.stated or 0) > len(part):
        reason = "The site lists fewer matches than it counts."
    elif facts.limits.is_round(listing.size) and listing.size >= facts.limits.longest:
        reason = (
            f"Its results stop at {listing.size:,}, which may be a limit that hides a few more."
        )
    else:
        return Account(proved=False)
    return Account(
        False, [Gap(part.query, reason, missing)], (missing or 0) // _overlaps(facts, part)
    )


def add_residue(facts: Facts, part: Part, account: Account) -> Account:
    """Add the records that a part counts and that none of its splits accounts for."""
    count = facts.count(part)
    if count == len(part):
        return Account()
    residue = (count or 0) - len(part)
    explained = sum(gap.count or 0 for gap in account.gaps)
    if residue > explained and all(gap.count for gap in account.gaps):
        reason = "It counts records that no narrower query lists, such as those with blank fields."
        account.gaps.append(Gap(part.query, reason, residue - explained))
    account.missing = max(account.missing, residue // _overlaps(facts, part))
    return account


def _overlaps(facts: Facts, part: Part) -> int:
    """How many parts may count one record: neighbouring continuous spans share an end."""
    names = (name for name in part.query if part.query[name] != facts.scope.get(name))
    return 1 << sum(facts.interface[name].continuous for name in names)
