"""The plain data behind `report.html`, beyond a site's `Summary`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class FieldNote(NamedTuple):
    """One field of the form, as understood."""

    name: str
    label: str
    role: str
    finding: str = ""
    """What experiment showed, such as "filters the column Origin by equality"."""


class QueryNote(NamedTuple):
    """What one query, over all its pages, cost and brought."""

    query: str
    requests: int
    new_records: int
    total: int | None = None
    """The matches that the site reported."""
    capped: bool = False
    """Whether the site listed only a part of the matches."""


@dataclass(frozen=True, slots=True)
class SiteReport:
    """How one site was read. Any part may be left out, and its section is then left out too."""

    facts: Mapping[str, str] = field(default_factory=dict)
    """Short findings by name, such as the form's action, its cap and the plan."""
    fields: Sequence[FieldNote] = ()
    samples: Sequence[Mapping[str, object]] = ()
    queries: Sequence[QueryNote] = ()
    """In the order asked."""
    page_size: int | None = None
    """Gives the floor: no crawl can take fewer requests than the records over this."""
    date_orders: Mapping[str, str] = field(default_factory=dict)
    """For typed feeds: "dmy" or "mdy", by column, where a probe showed which it is."""
