"""What probing found out about one search form. Learning more gives a new model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from scrapy.http import Response

from hwcrawl.forms import Field, Search
from hwcrawl.probing.filters import Filter
from hwcrawl.probing.names import field_named
from hwcrawl.probing.prober import ProbeResult
from hwcrawl.proof.facts import ScopeCheck
from hwcrawl.query import Interface, Query, stated
from hwcrawl.results import Layout
from hwcrawl.sources.form_values import FormValues


@dataclass(frozen=True)
class SiteModel:
    url: str
    search: Search
    start_page: Response
    """These three are its source's."""
    fields: tuple[Field, ...]
    """The form's own."""
    side_fields: tuple[Field, ...]
    """Those that a result page offers beside the form, in other forms and as links."""
    bounds: tuple[Field, ...]
    """Those that can be one end of a range."""
    dependent: frozenset[str]
    """The lists that are filled only once another is chosen from."""
    needed: frozenset[str]
    """The fields without which no query is known to list the records."""

    filters: Mapping[str, Filter]
    """What each field that has been learned does, by its name."""
    atomic_queries: tuple[frozenset[str], ...]
    """The smallest sets of fields that a query must set."""
    base: FormValues
    """Sent with every query: blank filters, and whatever was found to widen the search."""
    scope_checks: tuple[ScopeCheck, ...]
    """What became of each thing on the pages that could narrow the list."""
    lists_everything: bool
    """Whether the blank search lists records, with no sign that it holds any back."""

    layout: Layout
    seed_words: tuple[str, ...]
    probes: tuple[ProbeResult, ...]
    asked: tuple[Query, ...]
    """The queries whose first page a probe may have fetched already."""
    has_failed_probe: bool
    """Whether a probe got no reply or a server error, so that another run may learn more."""

    @property
    def filtering_fields(self) -> list[Field]:
        return [field for field in self.fields if field.role.filters]

    @property
    def hits(self) -> list[ProbeResult]:
        """The probes that listed records."""
        return [probe for probe in self.probes if probe.rows]

    @property
    def page_size(self) -> int:
        return max((len(probe.rows) for probe in self.hits), default=1)

    @property
    def largest_total(self) -> int:
        """The largest total that the site stated for a probe."""
        totals = (stated(probe.reading.total) for probe in self.hits if probe.reading)
        return max(filter(None, totals), default=0)

    @property
    def interface(self) -> Interface:
        return Interface(
            attributes=tuple(found.attribute for found in self.filters.values()),
            page_size=self.page_size,
            atomic_queries=tuple(a for a in self.atomic_queries if a <= self.filters.keys()),
        )

    def field_named(self, name: str) -> Field:
        return field_named(name, [*self.filtering_fields, *self.side_fields])

    def accepts(self, query: Query) -> bool:
        has_atom = any(atom <= query.keys() for atom in self.atomic_queries)
        return has_atom and not self.would_narrow(query)

    def would_narrow(self, query: Query) -> bool:
        """Whether a dependent list that has no blank would filter this query unasked."""
        return any(found.attribute.is_lacking(query) for found in self.filters.values())

    def form_values(self, query: Query) -> FormValues:
        terms = (self.filters[name].fill(term) for name, term in query.items())
        return FormValues.join([self.base, *terms])

    def show(self, query: Query) -> str:
        """The query as `where` spells it."""
        return "&".join(f"{name}={self.filters[name].show(query[name])}" for name in query)
