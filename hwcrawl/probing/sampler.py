"""Submits sets of fields, so that a refusal means the set and not a value.

Validity is monotone, so a site must accept all its fields together. `prove` therefore submits
them all and mends values until it does. From then on each value is known to be well formed, and
one submission settles any set.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from scrapy.http import HtmlResponse

from hwcrawl.forms import Field, Role, ValueType
from hwcrawl.probing.guesses import Guess, Guesses
from hwcrawl.probing.prober import NONSENSE, Probe, Prober
from hwcrawl.results import Row
from hwcrawl.sources.form_values import FormValues
from hwcrawl.strategies.capability import Names, Reply, Trials

_MOST_REFUSALS = 12
"""Of one field's values."""
_SAFE_LENGTH = 3
"""Many boxes refuse a shorter text without saying so in their markup."""


class Sampler:
    def __init__(
        self,
        prober: Prober,
        fields: Sequence[Field],
        given: Mapping[str, str],
        words: Sequence[str],
    ) -> None:
        self.fields = {field.name: field for field in fields}
        every = (Guesses(field, given.get(field.name), words) for field in fields)
        self.guesses = {each.field.name: each for each in every if each.current}
        self.proven: list[str] = []
        """The fields whose current values the site has taken together."""
        self._prober = prober
        self._given = given

    @property
    def _rows(self) -> list[Row]:
        return [row for probe in self._prober.hits[:1] for row in probe.rows]

    def current(self, names: Collection[str]) -> dict[str, Guess]:
        return {n: each.current for n, each in self.guesses.items() if n in names and each.current}

    async def submit(self, names: Collection[str]) -> Probe:
        return await self._prober.probe(self.form_values(names))

    def form_values(self, names: Collection[str]) -> FormValues:
        return FormValues.join(guess.form_values for guess in self.current(names).values())

    async def was_run(self, probe: Probe) -> bool:
        """Whether the site ran a query, which a page that looks like a refusal did not."""
        blank = await self._prober.probe()
        if probe.matched or not (probe.accepted and probe.reading):
            return probe.matched
        # A blank form that the site ran would list records.
        is_like_blank = probe.reading.total is None and probe.message == blank.message
        return probe is not blank and not (
            is_like_blank and probe.reading.fits and not blank.matched
        )

    async def run(self, search: Trials[list[Names]]) -> list[Names]:
        """The atomic queries that `search` finds. Call `prove` first."""
        try:
            names = next(search)
            while True:
                probe = await self.submit(names)
                names = search.send(Reply(await self.was_run(probe), self.named(probe)))
        except StopIteration as stop:
            return list(stop.value)

    async def prove(self) -> None:
        """Find values that the site takes together, for as many fields as possible."""
        for name, each in self.guesses.items():
            if name not in self.proven:
                each.restart(self._rows)
                if name not in self._given:
                    _skip_short_texts(each)
        names = list(self.current(self.guesses))
        refusals: Counter[str] = Counter()
        while names and not await self.was_run(probe := await self.submit(names)):
            if not (suspects := await self._suspects(names, probe)):
                return
            for name in suspects:
                self.guesses[name].advance(refused=True)
                _skip_short_texts(self.guesses[name])
                refusals[name] += 1
            names = [name for name in self.current(names) if refusals[name] < _MOST_REFUSALS]
        self.proven = names
        await self._show_no_match_page()

    async def accepts_alone(self, name: str) -> bool:
        """For a field that `prove` gave up on: it may be one that the site wants by itself."""
        each = self.guesses[name]
        each.restart(self._rows)
        for _ in range(_MOST_REFUSALS):
            if each.current and await self.was_run(await self.submit([name])):
                return True
            each.advance(refused=True)
        return False

    async def _suspects(self, names: Sequence[str], refused: Probe) -> Iterable[str]:
        """The fields whose values may be why `names` were refused."""
        doubted = [name for name in names if name not in self.proven]
        if named := self.named(refused).intersection(doubted):
            return named
        # Add typed values one by one: the message turns into this one at the faulty value.
        typed = [name for name in doubted if not self.fields[name].options]
        typed.sort(key=self._is_blind)
        sent = [name for name in names if name not in typed]
        has_differed = False
        for name in [None, *typed]:
            sent += [name] if name else []
            probe = await self.submit(sent)
            if await self.was_run(probe) or probe.message != refused.message:
                has_differed = True
            elif has_differed and name:
                return [name]
        return [name for name in typed if self._is_blind(name)] or typed or doubted[-1:]

    def _is_blind(self, name: str) -> bool:
        """Whether the field seems to want a format, and nothing says which."""
        field = self.fields[name]
        hints = field.hints
        is_told = name in self._given or hints.pattern or hints.placeholder or hints.min
        return not (is_told or _is_plain_text(field))

    async def _show_no_match_page(self) -> None:
        """Where the site's words for "no match" are unknown, a sure miss tells them from errors."""
        probe = await self.submit(self.proven)
        boxes = [name for name in self.proven if _is_plain_text(self.fields[name])]
        if boxes and probe.count is not None and probe.reading and not probe.reading.total:
            nonsense = FormValues({boxes[0]: NONSENSE}, (NONSENSE,))
            await self._prober.probe(self.form_values(self.proven) | nonsense, nonsense=True)

    def named(self, probe: Probe) -> Names:
        """The fields that a refusal marks as invalid or, failing that, mentions."""
        if probe.accepted or not probe.page:
            return frozenset()
        return _marked(probe, self.fields.values()) or _mentioned(
            probe.message, self.fields.values()
        )


def _mentioned(message: str, fields: Iterable[Field]) -> Names:
    """The fields whose labels a message has. "First name" there does not also mean "Name"."""
    labels = {field.name: field.label.strip(" :*") for field in fields}
    named = set()
    for name in sorted(labels, key=lambda name: -len(labels[name])):
        if len(labels[name]) > 2:
            label = rf"(?i)(?<![a-z]){re.escape(labels[name])}(?![a-z])"
            message, times = re.subn(label, " ", message)
            named |= {name} if times else set()
    return frozenset(named)


def _marked(probe: Probe, fields: Iterable[Field]) -> Names:
    response = probe.page and probe.page.response
    if not isinstance(response, HtmlResponse):
        return frozenset()
    invalid = "//*[@aria-invalid='true' or contains(@class, 'is-invalid')]/@name"
    controls = set(response.xpath(invalid).getall())
    return frozenset(field.name for field in fields if controls.intersection(field.names))


def _is_plain_text(field: Field) -> bool:
    return (
        field.role is Role.TEXT and field.value_type is ValueType.TEXT and not field.hints.pattern
    )


def _skip_short_texts(guesses: Guesses) -> None:
    length = min(_SAFE_LENGTH, guesses.field.hints.max_length or _SAFE_LENGTH)
    while (guess := guesses.current) and _is_plain_text(guesses.field):
        if len(guess.filter.show(guess.term)) >= length:
            return
        guesses.advance(refused=False)
