"""Finds a first query that lists records."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from hwcrawl.crawl.filling import Filling
from hwcrawl.forms import Field, Role
from hwcrawl.query import Span
from hwcrawl.strategies.capability import Reply, monotone
from hwcrawl.survey.guesses import Guess, Guesses, is_range
from hwcrawl.survey.lab import NONSENSE, Lab, Trial

_MOST_PROBES = 70
_FIELDS_TRIED_ALONE = 6
_SAMPLES_FOR_A_SET = 8
_LETTERS = "aeinorst"


@dataclass(frozen=True)
class Anchor:
    """A query that lists records, by field name. It is empty if the blank form does."""

    guesses: Mapping[str, Guess]
    trial: Trial

    def filling(self, without: str = "") -> Filling:
        return Filling.join(g.filling for name, g in self.guesses.items() if name != without)


def text_boxes(fields: Sequence[Field]) -> list[Field]:
    """The boxes for free text, the keyword box first."""
    boxes = [field for field in fields if field.role is Role.TEXT and not is_range(field)]
    return sorted(boxes, key=lambda field: (not field.is_keywords, field.value_type != "text"))


def named_in(message: str, fields: Sequence[Field]) -> frozenset[str]:
    """The fields that a site's error message mentions."""
    message = message.casefold()
    return frozenset(
        f.name for f in fields if len(f.label) > 2 and f.label.casefold().strip(" :*") in message
    )


class Opening:
    """Tries the blank form, then fields alone, then the combinations that the site demands."""

    def __init__(
        self, lab: Lab, fields: Sequence[Field], given: Mapping[str, str], words: Sequence[str]
    ) -> None:
        self._lab = lab
        self._fields = sorted(fields, key=lambda field: (field.name not in given, _rank(field)))
        guesses = (Guesses(field, given.get(field.name), words) for field in self._fields)
        self._guesses = {each.field.name: each for each in guesses if each.current}
        self._tried: list[Anchor] = []

    async def find(self) -> Anchor | None:
        await self._try({})
        for box in text_boxes(self._fields)[:1]:
            await self._lab.probe(Filling({box.name: NONSENSE}, (NONSENSE,)), nonsense=True)
        required = frozenset(f.name for f in self._fields if f.hints.required) & set(self._guesses)
        alone = list(self._guesses)[:_FIELDS_TRIED_ALONE]
        sets = list(dict.fromkeys(required | {name} for name in alone))
        for round_ in range(_MOST_PROBES):
            if round_ == 2 and not any(tried.trial.accepted for tried in self._tried[1:]):
                sets = await self.atomic_queries(limit=2) or sets
            for names in sets:
                if self._confirmed() or self._is_spent():
                    break
                await self._try_next(names)
        listed = (
            tried for tried in self._tried if tried.trial.rows and _looks_like_results(tried.trial)
        )
        return self._confirmed() or next(listed, None)

    async def atomic_queries(self, limit: int) -> list[frozenset[str]]:
        """Some of the smallest sets of fields that the site accepts."""
        self._restart()
        required = [field.name for field in self._fields if field.hints.required]
        search = monotone(
            list(self._guesses), required=required, rejected=[frozenset()], limit=limit
        )
        try:
            names = next(search)
            while not self._is_spent():
                names = search.send(await self.accepts(names))
        except StopIteration as stop:
            return list(stop.value)
        return []

    async def accepts(self, names: frozenset[str]) -> Reply:
        """Whether the site takes these fields together, with any values that we can think of."""
        for _ in range(_SAMPLES_FOR_A_SET):
            trial = await self._try(self._current(names))
            named = named_in(trial.message, self._fields)
            doubted = (named & names or names) - self._proven()
            if trial.accepted or trial.matched or not doubted or named - names:
                break
            for name in doubted:
                self._guesses[name].advance(refused=True)
        return Reply(trial.accepted or trial.matched, named)

    def _proven(self) -> set[str]:
        """The fields whose current value the site has taken."""
        accepted = (tried.guesses for tried in self._tried if tried.trial.accepted)
        return {
            n for guesses in accepted for n, g in guesses.items() if g is self._guesses[n].current
        }

    def _restart(self) -> None:
        for guesses in self._guesses.values():
            guesses.restart()

    def _current(self, names: frozenset[str]) -> dict[str, Guess]:
        return {n: each.current for n, each in self._guesses.items() if n in names and each.current}

    async def _try(self, guesses: Mapping[str, Guess]) -> Trial:
        trial = await self._lab.probe(Filling.join(guess.filling for guess in guesses.values()))
        self._tried.append(Anchor(guesses, trial))
        return trial

    async def _try_next(self, names: frozenset[str]) -> None:
        guesses = self._current(names)
        if len(guesses) < len(names):
            return
        trial = await self._try(guesses)
        if trial.matched and not trial.rows:
            await self._narrow(guesses)
        for name in (not trial.accepted and named_in(trial.message, self._fields) & names) or names:
            self._guesses[name].advance(refused=not trial.accepted)

    async def _narrow(self, guesses: Mapping[str, Guess]) -> None:
        """Go down from a query that has too many matches for the site to list any."""
        for narrower in self._narrower(guesses):
            if self._confirmed() or self._is_spent():
                return
            trial = await self._try({**guesses, narrower.filter.field.name: narrower})
            if trial.matched and not trial.rows:
                await self._narrow(self._tried[-1].guesses)

    def _narrower(self, guesses: Mapping[str, Guess]) -> Iterator[Guess]:
        for filter_, term in guesses.values():
            if (
                isinstance(term, Span)
                and term.low is not None
                and term.high is not None
                and term.low < term.high
            ):
                # Numbers crowd near zero, so a vast span is cut near its low end.
                width = term.high - term.low
                middle = term.low + (
                    width // 2 if filter_.attribute.is_date or width < 4096 else width // 64
                )
                yield from (
                    Guess(filter_, Span(term.low, middle)),
                    Guess(filter_, Span(middle + 1, term.high)),
                )
        for name, each in self._guesses.items():
            if name not in guesses:
                yield from each.first(3)
        for filter_, term in guesses.values():
            if isinstance(term, str) and filter_.field.role is Role.TEXT:
                yield from (Guess(filter_, term + letter) for letter in _LETTERS)

    def _confirmed(self) -> Anchor | None:
        if not self._lab.layout.confirmed:
            return None
        # One match may be a record's own page, which teaches nothing about the list.
        return next((t for t in self._tried if t.trial.rows and not _is_single(t.trial)), None)

    def _is_spent(self) -> bool:
        return len(self._lab.trials) >= _MOST_PROBES


def _rank(field: Field) -> int:
    """Keyword boxes are made to be used alone; listed values are sure to be well formed."""
    if field.is_keywords:
        return 0
    return {Role.CHOICE: 1, Role.RANGE: 2, Role.TEXT: 3}.get(field.role, 4)


def _is_single(trial: Trial) -> bool:
    return bool(trial.reading and trial.reading.single)


def _looks_like_results(trial: Trial) -> bool:
    return bool(trial.reading and (trial.reading.total or trial.reading.next))
