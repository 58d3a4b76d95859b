"""Learns what fields filter, a few probes for each, as a job turns out to need them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from hwcrawl.forms import Field, Role
from hwcrawl.probing.bounds import (
    as_single_box,
    is_bound,
    learn_bound,
    takes_one_value,
)
from hwcrawl.probing.choices import learn_choice
from hwcrawl.probing.experiments import learn_field, take_on_trust
from hwcrawl.probing.filters import ChoiceFilter, Filter, RangeFilter, TextFilter
from hwcrawl.probing.first_probes import FirstFindings, FirstProbes
from hwcrawl.probing.guesses import Guess, Guesses
from hwcrawl.probing.prober import Experiment
from hwcrawl.probing.ranges import hides_when_blank
from hwcrawl.probing.texts import learn_keyword_syntax, learn_wildcard
from hwcrawl.query import EVERYTHING, Match, Query, Words
from hwcrawl.sources.form_values import NO_VALUES, FormValues
from hwcrawl.tasks import Task, together

_TEXT_GUESSES = 3


@dataclass(frozen=True)
class LearnedFields:
    fields: tuple[Field, ...]
    filters: Mapping[str, Filter]
    atomic_queries: tuple[frozenset[str], ...]
    asked: tuple[Query, ...]
    """The queries whose first page a probe may have fetched."""


class FieldLearner:
    def __init__(self, probes: FirstProbes, first: FirstFindings) -> None:
        widest = first.widest
        scope = widest.scope_prober.scope
        self._first, self._seed = first, widest.seed
        self._prober, self._explorer = probes.prober, probes.cascade_explorer
        self._seed_words = probes.seed_words
        self._fields = list(first.fields)
        self._filters: dict[str, Filter] = {}
        self._atoms: list[frozenset[str]] = [frozenset()] if widest.takes_blank else []
        self._asked = [EVERYTHING, *widest.asked, *scope.asked]
        # Without the list at its head, the lists under it in a chain would still filter.
        chained = (f for f in self._fields if f.blank is None and f.name in self._explorer.cascades)
        self._required = scope.required.union(field.name for field in chained)
        walked = (each.field.name for each in scope.walked)
        self._done = {*scope.fixed, *walked, *widest.arranging, *first.in_address}
        self._tried_bounds: set[str] = set()
        self._unknown_syntax: dict[str, tuple[Experiment, TextFilter, str]] = {}
        """For each keyword box, a word that it finds."""
        if not widest.has_matches:
            self._take_on_sight()

    @property
    def learned(self) -> LearnedFields:
        atoms = dict.fromkeys(atom | self._required for atom in self._atoms)
        return LearnedFields(
            tuple(self._fields), dict(self._filters), tuple(atoms), tuple(self._asked)
        )

    @property
    def needed(self) -> list[Field]:
        """The fields without which no query is known to list records."""
        names = self._required.union(self._seed.guesses)
        return [field for field in self._fields if field.name in names]

    async def learn(self, fields: Iterable[Field], for_splitting: bool = True) -> None:
        """Find out what these fields filter, and whether the site accepts each alone.

        Only splitting gains by OR and wildcards, which take up to seven probes for each box.
        """
        wanted = [*self.needed, *fields]
        if self._are_independent(wanted):
            await self._learn_side_by_side([field.name for field in wanted])
        for field in wanted:
            await (self._learn_bound(field) if is_bound(field) else self._learn(field.name))
        if self._seed.guesses and not any(atom <= self._filters.keys() for atom in self._atoms):
            self._atoms.append(frozenset(self._seed.guesses))
        while for_splitting and self._unknown_syntax:
            await self._learn_syntax(min(self._unknown_syntax))

    async def filter_of(self, field: Field) -> Filter | None:
        """Learn a field that the user has set, even if planners are to leave it alone."""
        if field.name not in self._filters:
            self._done.discard(field.name)
        await self.learn([field], for_splitting=False)
        return self._filters.get(field.name)

    def forget(self, name: str) -> None:
        """Keep a field from the planners."""
        self._filters.pop(name, None)

    def _take_on_sight(self) -> None:
        """With no record to experiment on, the user's fields are taken for what they look like."""
        guesses = self._seed.guesses
        self._filters = {name: guess.filter for name, guess in guesses.items()}
        self._done |= {field.name for field in self._fields}
        self._atoms = [frozenset(guesses)]
        self._asked.append(Query({name: guess.term for name, guess in guesses.items()}))

    def _are_independent(self, fields: Sequence[Field]) -> bool:
        """Whether no field's probes turn on another's, and a further session costs no request."""
        is_simple = self._prober.source.is_stateless and not self.needed
        are_plain = not any(is_bound(f) or f.name in self._explorer.cascades for f in fields)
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
            may_start = waiting and (not under_way or self._prober.is_taught)
            return learn(waiting.popleft()) if may_start else None

        await together(source)
        # What follows must not turn on the order in which the replies came.
        self._filters = {n: self._filters[n] for n in (*earlier, *names) if n in self._filters}
        self._asked[first_new:] = [q for n in names for q in self._asked[first_new:] if n in q]

    async def _learn(self, name: str) -> None:
        if name in self._done:
            return
        self._done.add(name)
        explorer = self._explorer
        for parent in explorer.cascades.parents.get(name, ()):
            await self._learn(parent)
        await explorer.explore(name)
        self._fields = explorer.complete(self._fields)
        field = next(
            field for field in (*self._fields, *self._first.side_fields) if field.name == name
        )
        if name in explorer.cascades:
            await self._learn_chained(field)
            for child in explorer.required_by(name):
                await self._learn(child)
            return
        # Two fields accepted alone suggest that any will do, which saves a probe for each.
        presume = sum(len(atom) == 1 for atom in self._atoms) >= 2
        for context in [NO_VALUES] * presume + [self._seed.form_values(without=name)]:
            experiment = Experiment(self._prober, context, self._seed.probe)
            learned = await learn_field(experiment, field) or await take_on_trust(
                experiment, self._guesses(field), may_be_empty=name in self._first.given
            )
            if learned:
                await self._adopt(learned, experiment)
                return
        # Its options are known to list different records, though a cap makes their counts equal.
        if name in self._required and field.role is Role.CHOICE:
            await self._adopt(Guess(ChoiceFilter.of(field), field.options[0].value), experiment)

    async def _learn_bound(self, field: Field) -> None:
        """A box that can compare is left to serve as a text box, unless it can also sort."""
        if field.name in {*self._filters, *self._tried_bounds, *self._done}:
            return
        self._tried_bounds.add(field.name)
        experiment = Experiment(
            self._prober, self._seed.form_values(without=field.name), self._seed.probe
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
        guesses = self._seed.guesses.items()
        beside = (
            guess.form_values for name, guess in guesses if name not in self._explorer.cascades
        )
        experiment = Experiment(self._prober, FormValues.join(beside), self._seed.probe)
        first = next((option.value for option in field.options), "")
        found, option = await learn_choice(experiment, field) or (ChoiceFilter.of(field), first)
        await self._adopt(Guess(self._explorer.with_menus(found), option), experiment)

    async def _learn_syntax(self, name: str) -> None:
        earlier, found, word = self._unknown_syntax.pop(name)
        experiment = replace(earlier, asked=[])
        self._filters[name] = await learn_keyword_syntax(experiment, found, word)
        self._note_asked(experiment)

    def _note_asked(self, experiment: Experiment) -> None:
        beside = {name: guess.term for name, guess in self._seed.guesses.items()}
        self._asked += experiment.asked
        self._asked += [Query({**beside, **query}) for query in experiment.asked if beside]

    async def _adopt(self, learned: Guess, experiment: Experiment) -> None:
        found, term = learned
        field = found.field
        is_blank_range = field.name not in self._first.in_address
        if (
            is_blank_range
            and isinstance(found, RangeFilter)
            and await hides_when_blank(experiment, found)
        ):
            found = found.having(open_ended=False)
            self._required |= {field.name}
        # The user's own value would find more with a wildcard than was asked for.
        is_whole_value = (
            found.attribute.match is Match.EQUAL and field.name not in self._first.given
        )
        if isinstance(found, TextFilter) and is_whole_value:
            found = await learn_wildcard(experiment, found, str(term))
        self._filters[field.name] = found
        if isinstance(found, TextFilter) and isinstance(term, Words):
            self._unknown_syntax[field.name] = experiment, found, term.words[0]
        self._note_asked(experiment)
        alone = Experiment(self._prober, NO_VALUES, experiment.known)
        if frozenset() not in self._atoms and (await alone.ask(found, term)).matched:
            self._atoms.append(frozenset([field.name]))

    def _guesses(self, field: Field) -> list[Guess]:
        if seeded := self._seed.guesses.get(field.name):
            return [seeded]
        tries = _TEXT_GUESSES if field.role is Role.TEXT else int(field.name in self._first.given)
        return Guesses(field, self._first.given.get(field.name), self._seed_words).first(tries)
