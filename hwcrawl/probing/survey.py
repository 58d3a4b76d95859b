"""What is known about one search form, and the order in which it is found out.

`Survey.open` spends the few requests that any job needs: it finds a query that lists records,
widens it, and learns the layout. `learn` then costs a few requests for each field, so a job pays
only for the fields that it turns out to need. Probes are repeatable and their pages are stored, so
a resumed run learns it all again for free.
"""

from __future__ import annotations

import logging
from collections import Counter, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest

from scrapy.http import Response, TextResponse

from hwcrawl.forms import Field, Role, screen
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.beside_list import ListAndForms
from hwcrawl.probing.bounds import (
    as_single_box,
    bounds_among,
    is_bound,
    learn_bound,
    takes_one_value,
)
from hwcrawl.probing.cascades import Chains
from hwcrawl.probing.choices import learn_choice
from hwcrawl.probing.experiments import learn_field, take_on_trust
from hwcrawl.probing.filters import ChoiceFilter, Filter, RangeFilter
from hwcrawl.probing.given_query import announce, query_in_address
from hwcrawl.probing.guesses import Guess, Guesses, objection_to
from hwcrawl.probing.model import SiteModel
from hwcrawl.probing.names import field_named
from hwcrawl.probing.opening import Anchor, Opening
from hwcrawl.probing.prober import Experiment, Prober
from hwcrawl.probing.ranges import hides_when_blank
from hwcrawl.probing.scope import Hindsight, ScopeProber
from hwcrawl.probing.scripted import (
    revived_source,
    scripted_source,
    shadowed_fields,
    shows_one_page,
)
from hwcrawl.probing.sidebar import preset_filters, side_fields
from hwcrawl.probing.start import blank_values, widen
from hwcrawl.proof.facts import Narrower, ScopeCheck, Widening
from hwcrawl.query import EVERYTHING, Query, Span, Term
from hwcrawl.results import Row, Sample, learn_layout
from hwcrawl.sources.context import Context
from hwcrawl.sources.form_values import NO_VALUES, FormValues
from hwcrawl.sources.kinds import find_sources
from hwcrawl.sources.source import Source
from hwcrawl.tasks import Task, Unanswered, together
from hwcrawl.text import common_words, guess_language, words
from hwcrawl.where import Condition

logger = logging.getLogger(__name__)
_TEXT_GUESSES = 3


class Survey:
    """Use `await Survey.open(context)`."""

    def __init__(self, context: Context, source: Source, reads_address: bool = False) -> None:
        self.source = source
        self._reads_address = reads_address
        self._vouched_for = [*context.corrections.roles, *context.corrections.samples]
        self._vouched_for += [condition.field for condition in context.arguments.where]
        self._fields = list(screen(source.fields, named=self._vouched_for).allowed)
        self._in_address = query_in_address(context, source, self._fields) if reads_address else {}
        base = FormValues.join([blank_values(self._fields), *self._in_address.values()])
        self.prober = Prober(source, base)
        self._side_fields: list[Field] = []
        """Filters that the result page offers beside the form."""
        self._seed_words = seed_words(source)
        self._filters: dict[str, Filter] = {}
        self._checks: list[ScopeCheck] = []
        self._asked: list[Query] = [EVERYTHING]
        """Queries that the probes may have answered already."""
        self._context = context
        self._chains = Chains(context, self.prober)
        self._given = dict(context.corrections.samples)
        """Values from the user, by field name."""
        self._anchor: Anchor
        self._scope_prober: ScopeProber
        self._atoms: list[frozenset[str]] = []
        self._unliftable: frozenset[str] = frozenset()
        self._done: set[str] = set()
        self._tried_bounds: set[str] = set()

    @classmethod
    async def open(
        cls, context: Context, *, or_list: bool = False, probers: list[Prober] | None = None
    ) -> Survey:
        """Survey the best form at the site that can be made to list records.

        `probers` gets each form's prober as it is tried, for a caller that may be stopped midway.
        """
        sources = await find_sources(context, or_list=or_list)
        surveys = [cls(context, source, reads_address=or_list) for source in sources]
        rivals = ListAndForms(context, sources)
        for survey in surveys:
            if not await rivals.is_worth_surveying(survey.prober, survey._free_fields):
                continue
            if probers is not None:
                probers.append(survey.prober)
            if not survey.source.is_rendered:
                await survey._chains.discover(survey._fields)
                survey._fields = survey._chains.complete(survey._fields)
            if await shows_one_page(survey.prober, survey._free_fields, survey._seed_words):
                with suppress(Unanswered):
                    if rendered := await survey._rendered():
                        return rendered
            if await survey._open():
                opened = await survey._revived() or survey
                opened._checks += rivals.doubts_of(survey.source)
                return opened
        failure = surveys[0]._why_no_records()
        try:
            if rendered := await surveys[0]._rendered():
                return rendered
        except Unanswered as hindrance:
            failure = Stop(hindrance.status, f"{failure.reason} {hindrance.reason}")
        raise failure

    @property
    def model(self) -> SiteModel:
        """All that is known by now."""
        prober, first = self.prober, self._anchor.probe
        is_cut = bool(first.reading and (first.reading.overflow or first.reading.cap))
        has_failed = any(probe.page and probe.failed for probe in prober.probes.values())
        scope = self._scope_prober.scope
        walked = {found.field.name: found for found in scope.walked}
        always = self._unliftable.union(walked)
        usual = {name: found.attribute.options[0] for name, found in walked.items()}
        return SiteModel(
            url=self.source.url,
            search=self.source.search,
            start_page=self.source.start_page,
            fields=tuple(self._fields),
            side_fields=tuple(self._side_fields),
            bounds=tuple(bounds_among([*self._fields, *self._side_fields], first.rows)),
            dependent=frozenset(self._chains.cascades.parents),
            needed=frozenset(field.name for field in self._needed_fields),
            filters=self._filters | walked,
            atomic_queries=tuple(dict.fromkeys(atom | always for atom in self._atoms)),
            base=prober.base,
            scope_checks=(*self._checks, *scope.checks),
            lists_everything=not (self._needed_fields or is_cut),
            layout=prober.layout,
            seed_words=tuple(self._seed_words),
            probes=tuple(probe.result for probe in prober.probes.values()),
            asked=tuple(Query({**usual, **query}) for query in self._asked),
            has_failed_probe=has_failed or prober.failure is not None,
        )

    @property
    def _needed_fields(self) -> list[Field]:
        """The fields without which no query is known to list records."""
        names = self._unliftable.union(self._anchor.guesses)
        return [field for field in self._fields if field.name in names]

    @property
    def _free_fields(self) -> list[Field]:
        return [field for field in self._fields if field.name not in self._in_address]

    def _depends(self, field: Field) -> bool:
        return field.name in self._chains.cascades.parents

    def _field_named(self, name: str) -> Field:
        filtering = [field for field in self._fields if field.role.filters]
        return field_named(name, [*filtering, *self._side_fields])

    async def scope(self, conditions: Sequence[Condition]) -> Query:
        """The query that the user's `where` means."""
        scope = await self._spans_in_address()
        for condition in conditions:
            field = self._field_named(condition.field)
            if field.name not in self._filters:
                self._done.discard(field.name)
            await self.learn([field])
            if field.name not in self._filters:
                reason = (
                    f'Cannot use where: no probe showed that "{field.label}" filters the results.'
                )
                raise Stop(Status.FAILED, reason)
            try:
                term = self._filters[field.name].term(condition)
                terms = (
                    self._place(field, condition) if self._depends(field) else {field.name: term}
                )
                scope = Query({**scope, **terms})
            except ValueError as problem:
                raise Stop(
                    Status.FAILED, f"Wrong where {'='.join(condition)!r}: {problem}."
                ) from None
        return scope

    async def _spans_in_address(self) -> Query:
        """The address's ranges, for a planner to narrow. Its other values stay in the base."""
        spans: dict[str, Span] = {}
        for field in self._fields:
            if field.name in self._in_address and field.role is Role.RANGE and self.prober.hits:
                self._done.discard(field.name)
                await self.learn([field])
                found = self._filters.pop(field.name, None)
                if isinstance(found, RangeFilter) and (
                    span := found.span_in(self._in_address[field.name])
                ):
                    self._filters[field.name], spans[field.name] = found, span
        return Query(spans)

    async def learn(self, fields: Iterable[Field]) -> SiteModel:
        """Find out what these fields filter, and whether the site accepts each alone."""
        wanted = [*self._needed_fields, *fields]
        if self._are_independent(wanted):
            await self._learn_side_by_side([field.name for field in wanted])
        for field in wanted:
            await (self._learn_bound(field) if is_bound(field) else self._learn(field.name))
        if self._anchor.guesses and not any(atom <= self._filters.keys() for atom in self._atoms):
            self._atoms.append(frozenset(self._anchor.guesses))
        return self.model

    async def reconsider(self, hindsight: Hindsight) -> SiteModel:
        """Decide what had to wait for a harvest. The model may gain attributes to walk."""
        await self._scope_prober.settle(hindsight)
        return self.model

    def _are_independent(self, fields: Sequence[Field]) -> bool:
        """Whether no field's probes turn on another's, and a further session costs no request."""
        is_simple = self.source.is_stateless and not self._needed_fields
        are_plain = not any(is_bound(f) or f.name in self._chains.cascades for f in fields)
        return len(fields) > 1 and is_simple and are_plain

    async def _learn_side_by_side(self, names: Sequence[str]) -> None:
        """One at a time while probes still teach the layout, so that a rerun reads them alike."""
        earlier, first_new, waiting = list(self._filters), len(self._asked), deque(names)
        under_way: set[str] = set()

        async def learn(name: str) -> None:
            under_way.add(name)
            await self._learn(name)
            under_way.discard(name)

        def source() -> Task | None:
            may_start = waiting and (not under_way or self.prober.is_taught)
            return learn(waiting.popleft()) if may_start else None

        await together(source)
        # What follows must not turn on the order in which the replies came.
        self._filters = {n: self._filters[n] for n in (*earlier, *names) if n in self._filters}
        self._asked[first_new:] = [q for n in names for q in self._asked[first_new:] if n in q]

    def _place(self, field: Field, condition: Condition) -> Mapping[str, Term]:
        """The option of a dependent list that a condition means, with the choices above it."""
        places = self._chains.places_of(field.name, condition.value)
        if len(places) != 1:
            above = (self._field_named(name) for name in self._chains.cascades.parents[field.name])
            labels = " and ".join(f'"{parent.label}"' for parent in above)
            raise ValueError(f"it is offered in {len(places)} places, so choose {labels} too")
        return places[0]

    async def _learn(self, name: str) -> None:
        if name in self._done:
            return
        self._done.add(name)
        chains = self._chains
        for parent in chains.cascades.parents.get(name, ()):
            await self._learn(parent)
        await chains.explore(name)
        self._fields = chains.complete(self._fields)
        field = next(field for field in (*self._fields, *self._side_fields) if field.name == name)
        if name in chains.cascades:
            await self._learn_chained(field)
            for child in chains.required_by(name):
                await self._learn(child)
            return
        # Two fields accepted alone suggest that any will do, which saves a probe for each.
        presume = sum(len(atom) == 1 for atom in self._atoms) >= 2
        for context in [NO_VALUES] * presume + [self._anchor.form_values(without=name)]:
            experiment = Experiment(self.prober, context, self._anchor.probe)
            learned = await learn_field(experiment, field) or await take_on_trust(
                experiment, self._guesses(field), may_be_empty=name in self._given
            )
            if learned:
                await self._adopt(learned, experiment)
                break

    async def _learn_bound(self, field: Field) -> None:
        """A box that can compare is left to serve as a text box, unless it can also sort."""
        if field.name in {*self._filters, *self._tried_bounds, *self._done}:
            return
        self._tried_bounds.add(field.name)
        experiment = Experiment(
            self.prober, self._anchor.form_values(without=field.name), self._anchor.probe
        )
        learned = await learn_bound(experiment, field)
        if learned and await takes_one_value(experiment, *learned):
            box = as_single_box(field, learned[0])
            self._fields = [box if each.name == box.name else each for each in self._fields]
            await self._learn(box.name)
        elif learned and (learned[0].attribute.sorts or not field.operator):
            self._done.add(field.name)
            await self._adopt(Guess(*learned), experiment)

    async def _learn_chained(self, field: Field) -> None:
        """A list in a chain is needed even if it filters nothing, as the way to those under it."""
        guesses = self._anchor.guesses.items()
        beside = (guess.form_values for name, guess in guesses if name not in self._chains.cascades)
        experiment = Experiment(self.prober, FormValues.join(beside), self._anchor.probe)
        first = next((option.value for option in field.options), "")
        found, option = await learn_choice(experiment, field) or (ChoiceFilter.of(field), first)
        await self._adopt(Guess(self._chains.with_menus(found), option), experiment)

    def _of(self, source: Source) -> Survey:
        return type(self)(self._context, source, self._reads_address)

    async def _rendered(self) -> Survey | None:
        """A survey of the same page in a browser, if it lists records there."""
        if source := await scripted_source(self._context, self.source):
            if await (survey := self._of(source))._open():
                return survey
            if survey.prober.failure:
                raise survey.prober.failure
        return None

    async def _revived(self) -> Survey | None:
        """A survey with a browser's help, if plain HTTP leaves the pager or a control dead."""
        suspects = shadowed_fields(self._context, self.source, self._fields)
        if suspects:
            await self.learn(suspects)
        dead = {field.name for field in suspects} - self._filters.keys()
        revived = await revived_source(self._context, self.prober, has_dead_field=bool(dead))
        if not (revived and await (survey := self._of(revived.source))._open()):
            return None
        if revived.is_for_pager:
            return survey
        working = {field.name for field in self._fields} - dead
        model = await survey.learn(
            f for f in survey.model.filtering_fields if f.name not in working
        )
        return survey if model.filters.keys() - working else None

    async def _open(self) -> bool:
        for field in self._fields:
            sample = self._context.corrections.samples.get(field.name)
            if sample and (objection := objection_to(field, sample)):
                logger.warning(
                    "The sample %r for %s is not used: %s.", sample, field.name, objection
                )
        if self._context.arguments.where:
            page = self.source.start_page
            shown = learn_layout([Sample(page)])
            self._note_side_fields(page, shown.read(page).rows if shown else ())
        named = {self._field_named(c.field).name: c.value for c in self._context.arguments.where}
        self._given |= named
        announce(self._in_address)
        narrowed = {*named, *self._in_address}
        filters = [field for field in self._free_fields if field.role.filters]
        found = await Opening(self.prober, filters, self._given, self._seed_words).find(narrowed)
        if found is None:
            return False
        self._screen_again(found.probe.rows)
        start = await widen(self.prober, found, self._free_fields, narrowed)
        self._anchor, self._scope_prober = start.anchor, start.scope_prober
        self._checks += filter(None, [start.wildcard])
        scope = self._scope_prober.scope
        # Without the list at its head, the lists under it in a chain would still filter.
        chained = (f for f in self._fields if f.blank is None and f.name in self.source.cascades)
        self._unliftable = scope.required.union(field.name for field in chained)
        self._done = {*scope.fixed, *start.arranging, *(each.field.name for each in scope.walked)}
        self._done |= self._in_address.keys()
        self._atoms = [frozenset()] * start.takes_blank
        if not any(probe.matched for probe in self.prober.probes.values()):
            self._take_no_match(narrowed)
        self._asked += [*start.asked, *scope.asked]
        if listed := start.anchor.probe.page:
            self._note_side_fields(listed.response, rows := start.anchor.probe.rows)
            preset = preset_filters(self.source.search, listed.response, rows) if rows else ()
            self._checks += [
                ScopeCheck(Narrower.CONTROL, field.label, Widening.UNTOUCHED) for field in preset
            ]
        return True

    def _screen_again(self, rows: Sequence[Row]) -> None:
        """The results may show that a list only filters. What is still left alone is a doubt."""
        cells = [row.cells for row in rows]
        allowed, untouched = screen(self.source.fields, cells, self._vouched_for)
        names = {field.name for field in self._fields}
        confirmed = [field for field in allowed if field.name not in names]
        self._fields += confirmed
        self.prober.extend_base(blank_values(confirmed))
        left = [(Narrower.CONTROL, each.field.label) for each in untouched if each.might_filter]
        left += [(Narrower.BUTTON, button.label) for button in self.source.search.untouched_buttons]
        self._checks += [ScopeCheck(kind, label, Widening.UNTOUCHED) for kind, label in left]

    def _take_no_match(self, narrowed: Collection[str]) -> None:
        """With no record to experiment on, the user's fields are taken for what they look like."""
        self._filters |= {name: guess.filter for name, guess in self._anchor.guesses.items()}
        self._done |= {field.name for field in self._fields}
        self._atoms = [frozenset(self._anchor.guesses)]
        self._asked.append(Query({name: g.term for name, g in self._anchor.guesses.items()}))
        # A form whose results we cannot see at all would answer in the same way.
        labels = (field.label for field in self._fields if field.name in narrowed)
        self._checks += [ScopeCheck(Narrower.CONTROL, each, Widening.UNSETTLED) for each in labels]

    def _note_side_fields(self, response: Response, rows: Sequence[Row]) -> None:
        if not self.source.is_rendered:
            found = [*self._side_fields, *side_fields(self.source.search, response, rows)]
            self._side_fields = list({field.name: field for field in found}.values())

    async def _adopt(self, learned: Guess, experiment: Experiment) -> None:
        found, term = learned
        field = found.field
        is_blank_range = field.name not in self._in_address
        if (
            is_blank_range
            and isinstance(found, RangeFilter)
            and await hides_when_blank(experiment, found)
        ):
            found = found.having(open_ended=False)
            self._unliftable |= {field.name}
        self._filters[field.name] = found
        beside = {name: guess.term for name, guess in self._anchor.guesses.items()}
        self._asked += experiment.asked + [
            Query({**beside, **query}) for query in experiment.asked if beside
        ]
        alone = Experiment(self.prober, NO_VALUES, experiment.known)
        if frozenset() not in self._atoms and (await alone.ask(found, term)).matched:
            self._atoms.append(frozenset([field.name]))

    def _guesses(self, field: Field) -> list[Guess]:
        if anchored := self._anchor.guesses.get(field.name):
            return [anchored]
        tries = _TEXT_GUESSES if field.role is Role.TEXT else int(field.name in self._given)
        return Guesses(field, self._given.get(field.name), self._seed_words).first(tries)

    def _why_no_records(self) -> Stop:
        probes = self.prober.probes.values()
        if self.prober.failure and not any(probe.page for probe in probes):
            return self.prober.failure
        messages = Counter(probe.message for probe in probes if probe.message)
        said = "".join(f' The site said: "{text}"' for text, _ in messages.most_common(1))
        return Stop(
            Status.FAILED,
            f"None of {len(probes)} searches at {self.source.url} listed records.{said}"
            " Give a value that has matches, with where or as a sample in the site file.",
        )


def seed_words(source: Source) -> list[str]:
    """The commonest words of the page's language, in turn with those of the page itself."""
    response = source.start_page
    if not isinstance(response, TextResponse) or response.selector.type != "html":
        return list(common_words("en"))
    visible = "//body//text()[not(ancestor::script or ancestor::style)]"
    on_page = words(" ".join(response.xpath(visible).getall()))
    language = response.xpath("/html/@lang").get() or guess_language(on_page)
    frequent = [word for word, _ in Counter(on_page).most_common(200) if not word.isdigit()]
    pairs = zip_longest(common_words(language), frequent)
    return list(dict.fromkeys(word for pair in pairs for word in pair if word))
