"""The facts that a run can establish. They state what was seen, and never what follows from it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeVar

from hwcrawl.query import Query, Total

# The scope: what could have kept records out of every query.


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
class NoFilters:
    """The source takes no query: it is one list, and nothing narrower can be asked."""


# The list: what the queries showed.


@dataclass(frozen=True, slots=True)
class Holdings:
    records: int
    """The distinct records held that match the scope."""
    is_finished: bool
    """Whether the planner has nothing left to ask."""
    known_missing: int = 0
    """The fewest records that the counts of the gaps show to be missing."""


@dataclass(frozen=True, slots=True)
class ScopeListing:
    """What the site showed for the widest query. There is none if it refused that query."""

    total: Total | None
    rows: int
    """The distinct records that it listed."""
    was_read_through: bool
    """Whether its pages came to an end, with no row moved, no page blank and no word of a cut."""


@dataclass(frozen=True, slots=True)
class SiteLimits:
    """What all queries together, probes included, showed of a cap and of the site's totals."""

    longest_listing: int
    """The most records that the site has listed for one query, or has said that it will."""
    largest_total: int
    announces_cuts: bool
    totals_were_wrong: bool
    """Whether some query was found to have more matches than its total, or fewer."""
    totals_were_right: bool
    """Whether the total of some listing of several pages equalled its length."""


@dataclass(frozen=True, slots=True)
class ExactTotals:
    """The source is a whole file, or its protocol defines a total as the count of all matches."""


@dataclass(frozen=True, slots=True)
class LookUp:
    """The query is one of many that each ask for a few records, as by a name or a number."""


@dataclass(frozen=True, slots=True)
class CrossCheck:
    """Narrower queries, each shorter than the scope's listing, whose matches were all held."""

    queries: int
    matched: int
    """The held records that at least one of them matches."""
    unaskable: int
    """The held records that no such query could match, as those with the field blank."""
    unaskable_rank_last: bool


@dataclass(frozen=True, slots=True)
class Split:
    """The scope was divided into narrower queries, which were asked until none was left."""

    attributes: tuple[str, ...]
    is_by_keywords: bool = False
    is_whole_partition: bool = False
    """Whether each record of the scope lies in some part, and each part was under the cap."""


@dataclass(frozen=True, slots=True)
class SpotCheck:
    """A sample of narrower queries listed so many records, and none of them was new."""

    records: int


@dataclass(frozen=True, slots=True)
class YieldEstimate:
    """The share held, judged by how fast keywords were still finding new records."""

    low: float
    high: float


@dataclass(frozen=True, slots=True)
class RecallEstimate:
    """For `domains`: the share of records whose values are all found, judged by rare values."""

    recall: float
    counts_add_up: bool
    """Whether the counts of the values found make up the site's total."""


class GapCause(StrEnum):
    UNFETCHED_PAGE = "unfetched page"
    REFUSED = "refused"
    OVER_THE_CAP = "over the cap"
    """And the form cannot narrow it further."""
    CUT = "cut"
    """It is over the cap, and the narrower queries that were asked may miss some matches."""
    ROWS_MOVED = "rows moved"
    FEWER_THAN_COUNTED = "fewer than counted"
    BLANK_FIELDS = "blank fields"
    UNTRIED_PREFIXES = "untried prefixes"


@dataclass(frozen=True, slots=True)
class Gap:
    """A query known to hide records, and how many where a count tells."""

    query: Query
    cause: GapCause
    count: int | None = None
    pages: int = 0
    """How many of its pages were read."""
    failure: str = ""
    """What went wrong with the next one, if it was asked for."""


@dataclass(frozen=True, slots=True)
class Checklist:
    """For a job that works through a known list of numbers, probes or pages."""

    found: int
    undecided: int
    """The entries that were not reached, or whose reply was not clear."""
    bounds_coverage: bool = False
    """Whether each entry yields one item at most."""


@dataclass(frozen=True, slots=True)
class OpenItem:
    """An entry of a checklist that stays undecided."""

    subject: str
    cause: str


@dataclass(frozen=True, slots=True)
class Updated:
    """The run read only the places where changes show, and kept an earlier run's other records."""

    read: int
    carried_over: int
    counts_compared: int
    """The searches whose count was compared with the records held. All agreed in the end."""


# The rows: whether what was read is what the site holds.


@dataclass(frozen=True, slots=True)
class UnreadRows:
    """A result page holds rows or text that no record accounts for."""

    url: str


@dataclass(frozen=True, slots=True)
class UnturnedPager:
    """A result page offers a way to more rows, which could not be operated."""

    url: str


@dataclass(frozen=True, slots=True)
class BrowserWanted:
    """A script keeps a pager or a control from plain HTTP, and no browser could be used."""

    advice: str


@dataclass(frozen=True, slots=True)
class AmbiguousRepeats:
    """Rows came on two pages, and nothing tells a repeat from an identical record."""


@dataclass(frozen=True, slots=True)
class ListMoved:
    """A page, fetched again, listed other records than before."""


@dataclass(frozen=True, slots=True)
class PagesRechecked:
    """So many pages of the scope's listing were fetched twice, and compared."""

    pages: int


@dataclass(frozen=True, slots=True)
class TotalChanged:
    """A query's total changed between its pages."""


@dataclass(frozen=True, slots=True)
class UnlistedSightings:
    """Probes showed records that no query of the harvest listed."""

    count: int


@dataclass(frozen=True, slots=True)
class Unfetched:
    """A wanted page or file did not come."""

    address: str
    cause: str
    items: int | None = None
    """How many items the feed lacks for it. None where they only lack some cells."""


@dataclass(frozen=True, slots=True)
class Delivered:
    """Only a share of the records held reached the feed, as under `limit`."""

    items: int
    records: int


Event = UnreadRows | UnturnedPager | BrowserWanted | AmbiguousRepeats | ListMoved | PagesRechecked
"""Stored as it happens, since the stored pages would not show it again."""
Finding = (
    ScopeCheck
    | NoFilters
    | Holdings
    | ScopeListing
    | SiteLimits
    | ExactTotals
    | LookUp
    | CrossCheck
    | Split
    | SpotCheck
    | YieldEstimate
    | RecallEstimate
    | Gap
    | Checklist
    | OpenItem
    | Updated
    | TotalChanged
    | UnlistedSightings
    | Unfetched
    | Delivered
)
"""Drawn from the stored pages at the end of each run, in place of the run before's."""
Fact = Event | Finding
_Kind = TypeVar("_Kind")


class Evidence:
    """Facts, by their kind."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self._by_kind: defaultdict[type, list[Any]] = defaultdict(list)
        for fact in facts:
            self._by_kind[type(fact)].append(fact)

    def all(self, kind: type[_Kind]) -> list[_Kind]:
        return list(self._by_kind.get(kind, ()))

    def one(self, kind: type[_Kind]) -> _Kind | None:
        return next(iter(self.all(kind)), None)
