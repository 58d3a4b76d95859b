"""The probes that every job needs: find a query that lists records, and widen it."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scrapy.http import Response

from hwcrawl.forms import Field, Role, screen
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.cascades import CascadeExplorer
from hwcrawl.probing.given_query import announce, columns_in_address, query_in_address
from hwcrawl.probing.guesses import objection_to
from hwcrawl.probing.names import field_named
from hwcrawl.probing.prober import Prober
from hwcrawl.probing.seed import SeedSearch, seed_words
from hwcrawl.probing.sidebar import preset_filters, side_fields
from hwcrawl.probing.widest import WidestQuery, blank_values, widen
from hwcrawl.proof.facts import Narrower, ScopeCheck, Widening
from hwcrawl.results import Row, Sample, learn_layout
from hwcrawl.sources.context import Context
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.source import Source

logger = logging.getLogger(__name__)
_ARRANGING = Role.SORT, Role.PAGE_SIZE, Role.COLUMNS


@dataclass(frozen=True)
class FirstFindings:
    widest: WidestQuery
    fields: tuple[Field, ...]
    """Those of the form that may be changed."""
    side_fields: tuple[Field, ...]
    given: Mapping[str, str]
    """Values from the user, by field name."""
    in_address: Mapping[str, FormValues]
    checks: tuple[ScopeCheck, ...]
    """What may narrow the list, and is out of the scope prober's reach."""


class FirstProbes:
    """With `reads_address`, values that the site's address gives the form narrow every search."""

    def __init__(self, context: Context, source: Source, reads_address: bool) -> None:
        self._context, self._source = context, source
        corrections, where = context.corrections, context.arguments.where
        self._vouched_for = [*corrections.roles, *corrections.samples, *(c.field for c in where)]
        self._fields = list(screen(source.fields, named=self._vouched_for).allowed)
        self._in_address = query_in_address(context, source, self._fields) if reads_address else {}
        self._reads_address = reads_address
        base = FormValues.join([blank_values(self._fields), *self._in_address.values()])
        self.prober = Prober(source, base)
        self.cascade_explorer = CascadeExplorer(context, self.prober)
        self.seed_words = seed_words(source)

    @property
    def free_fields(self) -> list[Field]:
        return [field for field in self._fields if field.name not in self._in_address]

    async def find_cascades(self) -> None:
        if not self._source.is_rendered:
            await self.cascade_explorer.discover(self._fields)
            self._fields = self.cascade_explorer.complete(self._fields)

    async def run(self) -> FirstFindings | None:
        """None if no query could be made to list records."""
        self._warn_of_unusable_samples()
        where = self._context.arguments.where
        side = self._side_fields_at_start() if where else []
        known = [*(field for field in self._fields if field.role.filters), *side]
        in_where = {field_named(each.field, known).name: each.value for each in where}
        given = {**self._context.corrections.samples, **in_where}
        named = {*in_where, *self._in_address}
        filters = [field for field in self.free_fields if field.role.filters]
        seed = await SeedSearch(self.prober, filters, given, self.seed_words).find(named)
        if seed is None:
            return None
        if self._reads_address:
            announce([*self._in_address, *columns_in_address(self._source, seed.probe.rows)])
        checks = self._screen_again(seed.probe.rows)
        widest = await widen(self.prober, seed, self.free_fields, named)
        arranging = [
            f.label for f in self._fields if f.role in _ARRANGING or f.name in widest.arranging
        ]
        checks += [ScopeCheck(Narrower.CONTROL, each, Widening.DISPLAY_ONLY) for each in arranging]
        listed = widest.seed.probe
        if listed.page:
            side += self._side_fields(listed.page.response, listed.rows)
            checks += self._presets_beside(listed.page.response, listed.rows)
        if not widest.has_matches:
            # A form whose results we cannot see at all would answer in the same way.
            labels = [field.label for field in self._fields if field.name in named]
            checks += [ScopeCheck(Narrower.CONTROL, label, Widening.UNSETTLED) for label in labels]
        distinct = {field.name: field for field in side}.values()
        return FirstFindings(
            widest, tuple(self._fields), tuple(distinct), given, self._in_address, tuple(checks)
        )

    def why_no_records(self) -> Stop:
        probes = self.prober.probes.values()
        if self.prober.failure and not any(probe.page for probe in probes):
            return self.prober.failure
        messages = Counter(probe.message for probe in probes if probe.message)
        said = "".join(f' The site said: "{text}"' for text, _ in messages.most_common(1))
        return Stop(
            Status.FAILED,
            f"None of {len(probes)} searches at {self._source.url} listed records.{said}"
            " Give a value that has matches, with where or as a sample in the site file.",
        )

    def _warn_of_unusable_samples(self) -> None:
        for field in self._fields:
            sample = self._context.corrections.samples.get(field.name)
            if sample and (objection := objection_to(field, sample)):
                logger.warning(
                    "The sample %r for %s is not used: %s.", sample, field.name, objection
                )

    def _screen_again(self, rows: Sequence[Row]) -> list[ScopeCheck]:
        """The results may show that a list only filters. What is still left alone is a doubt."""
        cells = [row.cells for row in rows]
        allowed, untouched = screen(self._source.fields, cells, self._vouched_for)
        names = {field.name for field in self._fields}
        confirmed = [field for field in allowed if field.name not in names]
        self._fields += confirmed
        self.prober.extend_base(blank_values(confirmed))
        left = [(Narrower.CONTROL, each.field.label) for each in untouched if each.might_filter]
        left += [
            (Narrower.BUTTON, button.label) for button in self._source.search.untouched_buttons
        ]
        return [ScopeCheck(kind, label, Widening.UNTOUCHED) for kind, label in left]

    def _side_fields_at_start(self) -> list[Field]:
        """Those that `where` may name before any search has been sent."""
        page = self._source.start_page
        layout = learn_layout([Sample(page)])
        return self._side_fields(page, layout.read(page).rows if layout else ())

    def _side_fields(self, response: Response, rows: Sequence[Row]) -> list[Field]:
        return [] if self._source.is_rendered else side_fields(self._source.search, response, rows)

    def _presets_beside(self, response: Response, rows: Sequence[Row]) -> list[ScopeCheck]:
        presets = preset_filters(self._source.search, response, rows) if rows else ()
        return [ScopeCheck(Narrower.CONTROL, each.label, Widening.UNTOUCHED) for each in presets]
