"""The facts that a run can establish. They state what was seen, and never what follows from it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Narrower(StrEnum):
    """A kind of thing on a page that may keep records out of the results."""

    CONTROL = "control"
    BUTTON = "button"
    HIDDEN_VALUE = "hidden value"
    LINK = "link"
    """One link, as "show also", or a family of them: letters, years, tabs."""
    WILDCARD = "wildcard"
    """The text that we type in order to match everything."""


class Widening(StrEnum):
    """What became of the attempt to get past it."""

    HARVESTED = "harvested"
    """It is lifted for every query, or is an attribute that each query must set."""
    ADDS_NOTHING = "adds nothing"
    DISPLAY_ONLY = "display only"
    UNTOUCHED = "untouched"
    """It might change something on the site, and might also filter."""
    UNTRIED = "untried"
    """No probe of it was sent, or none was answered."""
    UNSETTLED = "unsettled"
    """It was tried, and the replies do not tell whether it hides records."""
    STILL_FILTERS = "still filters"
    """It hides records, and no way was found to ask for them."""


@dataclass(frozen=True, slots=True)
class ScopeCheck:
    kind: Narrower
    label: str
    """What the page calls it, or else its name."""
    outcome: Widening
    value: str = ""
    """The value that it keeps in every query, if any."""


@dataclass(frozen=True, slots=True)
class UnreadRows:
    """A result page holds rows or text that no record accounts for."""

    url: str


@dataclass(frozen=True, slots=True)
class UnturnedPager:
    """A result page offers a way to more rows, which could not be operated."""

    url: str


@dataclass(frozen=True, slots=True)
class AmbiguousRepeats:
    """Rows came on two pages, and nothing tells a repeat from an identical record."""


@dataclass(frozen=True, slots=True)
class ListMoved:
    """A page, fetched again, listed other records than before."""


@dataclass(frozen=True, slots=True)
class UnlistedSightings:
    """Probes showed records that no query of the harvest listed."""

    count: int


@dataclass(frozen=True, slots=True)
class Unfetched:
    """A wanted page or file did not come."""

    address: str
    cause: str
