"""Chooses the source to use at a site, and gives models of it as more is learned.

`Survey.open` spends the few requests that any job needs: it finds a query that lists records,
makes its scope whole, and learns the layout. `learn` then costs a few requests for each field, so
a job pays only for the fields that it turns out to need. Probes are repeatable and their pages are
stored, so a resumed run learns it all again for free.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from hwcrawl.forms import Field, Role
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.beside_list import ListAndForms
from hwcrawl.probing.bounds import (
    bounds_among,
)
from hwcrawl.probing.field_learner import FieldLearner
from hwcrawl.probing.filters import RangeFilter
from hwcrawl.probing.first_probes import FirstFindings, FirstProbes
from hwcrawl.probing.model import SiteModel
from hwcrawl.probing.prober import Probe, Prober
from hwcrawl.probing.scope import Hindsight
from hwcrawl.probing.scripted import (
    revived_source,
    scripted_source,
    shadowed_fields,
    shows_one_page,
)
from hwcrawl.proof.facts import UnturnedPager
from hwcrawl.query import Query, Span, Term
from hwcrawl.sources.context import Context
from hwcrawl.sources.kinds import find_sources
from hwcrawl.sources.source import Source
from hwcrawl.tasks import Unanswered
from hwcrawl.where import Condition


class Survey:
    """Use `await Survey.open(context)`."""

    def __init__(self, probes: FirstProbes, first: FirstFindings) -> None:
        self.source = probes.prober.source
        self._probes, self._first = probes, first
        self._learner = FieldLearner(probes, first)
        self._checks = list(first.checks)

    @classmethod
    async def open(
        cls, context: Context, *, or_list: bool = False, probers: list[Prober] | None = None
    ) -> Survey:
        """Survey the best source at the site that can be made to list records.

        With `or_list` the address is taken as it stands: its own list will do, and values in it
        narrow the search. `probers` gets each prober in turn, for a caller that may be stopped.
        """
        sources = await find_sources(context, or_list=or_list)
        prepare = partial(FirstProbes, context, reads_address=or_list)
        candidates, rivals = list(map(prepare, sources)), ListAndForms(context, sources)
        for probes in candidates:
            if not await rivals.is_worth_surveying(probes.prober, probes.free_fields):
                continue
            if probers is not None:
                probers.append(probes.prober)
            await probes.find_cascades()
            if await shows_one_page(probes.prober, probes.free_fields, probes.seed_words):
                with suppress(Unanswered):
                    if rendered := await cls._in_browser(context, probes.prober.source, prepare):
                        return rendered
            if survey := await cls._begun(probes):
                opened = await survey._revived(context, prepare, or_list) or survey
                opened._checks += rivals.doubts_of(survey.source)
                return opened
        failure = candidates[0].why_no_records()
        try:
            if rendered := await cls._in_browser(context, sources[0], prepare):
                return rendered
        except Unanswered as hindrance:
            failure = Stop(hindrance.status, f"{failure.reason} {hindrance.reason}")
        raise failure

    @property
    def model(self) -> SiteModel:
        """All that is known by now."""
        prober, widest, learned = self._probes.prober, self._first.widest, self._learner.learned
        listed, needed = widest.seed.probe, self._learner.needed
        is_cut = bool(listed.reading and (listed.reading.overflow or listed.reading.cap))
        has_failed = any(probe.page and probe.failed for probe in prober.probes.values())
        scope = widest.scope_prober.scope
        walked = {found.field.name: found for found in scope.walked}
        # Probes are sent with each walked restriction as the page had it.
        usual = {name: found.attribute.options[0] for name, found in walked.items()}
        return SiteModel(
            url=self.source.url,
            search=self.source.search,
            start_page=self.source.start_page,
            fields=learned.fields,
            side_fields=self._first.side_fields,
            bounds=tuple(bounds_among([*learned.fields, *self._first.side_fields], listed.rows)),
            dependent=frozenset(self.source.cascades.parents),
            needed=frozenset(field.name for field in needed),
            filters={**learned.filters, **walked},
            atomic_queries=tuple(atom.union(walked) for atom in learned.atomic_queries),
            base=prober.base,
            scope_checks=(*self._checks, *filter(None, [widest.wildcard]), *scope.checks),
            lists_everything=not (needed or is_cut),
            layout=prober.layout,
            seed_words=tuple(self._probes.seed_words),
            probes=tuple(probe.result for probe in prober.probes.values()),
            asked=tuple(Query({**usual, **query}) for query in learned.asked),
            has_failed_probe=has_failed or prober.failure is not None,
        )

    async def learn(self, fields: Iterable[Field], for_splitting: bool = True) -> SiteModel:
        """Find out what these fields filter. Less is enough for a cross-check than for a split."""
        await self._learner.learn(fields, for_splitting)
        return self.model

    async def reconsider(self, hindsight: Hindsight) -> SiteModel:
        """Decide what had to wait for a harvest. The model may gain attributes to walk."""
        await self._first.widest.scope_prober.settle(hindsight)
        return self.model

    async def scope(self, conditions: Sequence[Condition]) -> Query:
        """The query that the user's `where` and address mean."""
        terms: dict[str, Term] = dict(await self._spans_in_address())
        for condition in conditions:
            field = self.model.field_named(condition.field)
            if not (found := await self._learner.filter_of(field)):
                reason = f'no probe showed that "{field.label}" filters the results'
                raise Stop(Status.FAILED, f"Cannot use where: {reason}.")
            try:
                terms[field.name] = found.term(condition)
                if field.name in self.source.cascades.parents:
                    terms |= self._choices_above(field, condition)
            except ValueError as problem:
                wrong = f"Wrong where {'='.join(condition)!r}: {problem}."
                raise Stop(Status.FAILED, wrong) from None
        return Query(terms)

    async def _spans_in_address(self) -> dict[str, Span]:
        """The address's ranges, for a planner to narrow. Its other values stay in the base."""
        in_address, spans = self._first.in_address, {}
        ranges = [f for f in self._first.fields if f.role is Role.RANGE and f.name in in_address]
        for field in ranges if self._first.widest.has_matches else ():
            found = await self._learner.filter_of(field)
            if isinstance(found, RangeFilter) and (span := found.span_in(in_address[field.name])):
                spans[field.name] = span
            else:
                self._learner.forget(field.name)
        return spans

    def _choices_above(self, field: Field, condition: Condition) -> Mapping[str, Term]:
        """The option of a dependent list that a condition means, with the choices above it."""
        places = self._probes.cascade_explorer.places_of(field.name, condition.value)
        if len(places) != 1:
            above = map(self.model.field_named, self.source.cascades.parents[field.name])
            labels = " and ".join(f'"{parent.label}"' for parent in above)
            raise ValueError(f"it is offered in {len(places)} places, so choose {labels} too")
        return places[0]

    @classmethod
    async def _begun(cls, probes: FirstProbes) -> Survey | None:
        first = await probes.run()
        return cls(probes, first) if first else None

    @classmethod
    async def _in_browser(
        cls, context: Context, plain: Source, prepare: Callable[[Source], FirstProbes]
    ) -> Survey | None:
        """A survey of the same page in a browser, if it lists records there."""
        if source := await scripted_source(context, plain):
            if survey := await cls._begun(probes := prepare(source)):
                return survey
            if probes.prober.failure:
                raise probes.prober.failure
        return None

    def _whole_list(self) -> Probe | None:
        """The probe that asks for every record at once, if there is one."""
        widest = self._first.widest
        is_one_list = self.model.lists_everything and not widest.scope_prober.scope.walked
        return widest.seed.probe if is_one_list else None

    async def _revived(
        self, context: Context, prepare: Callable[[Source], FirstProbes], or_list: bool
    ) -> Survey | None:
        """A survey with a browser's help, if plain HTTP leaves the pager or a control dead."""
        fields = self._first.fields
        suspects = shadowed_fields(context, self.source, fields)
        filters = (await self.learn(suspects)).filters if suspects else {}
        dead = {field.name for field in suspects} - filters.keys()
        usable = {text for f in fields if f.name not in dead for text in (f.name, f.label)}
        list_will_do = or_list and all(each.field in usable for each in context.arguments.where)
        whole_list = self._whole_list() if list_will_do else None
        revived = await revived_source(context, self._probes.prober, bool(dead), whole_list)
        if not (revived and (survey := await self._begun(prepare(revived.source)))):
            return None
        if revived.is_for_pager:
            context.ledger.replace_facts([UnturnedPager], [])
            return survey
        working = {field.name for field in fields} - dead
        model = await survey.learn(
            f for f in survey.model.filtering_fields if f.name not in working
        )
        return survey if model.filters.keys() - working else None
