"""Finds a seed query: a first one that lists records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product, zip_longest

from scrapy.http import TextResponse

from hwcrawl.forms import Field, Role
from hwcrawl.probing.filters import TextFilter
from hwcrawl.probing.guesses import Guess, is_range
from hwcrawl.probing.prober import NONSENSE, Probe, Prober
from hwcrawl.probing.sampler import Sampler
from hwcrawl.query import Match, Span, Words
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.source import Source
from hwcrawl.strategies.capability import monotone
from hwcrawl.text import common_words, guess_language, words

_MOST_PROBES = 70
_PROBES_AFTER_NO_MATCH = 8
_FIELDS_TRIED_ALONE = 6
_ROUNDS_AS_SET = 4
"""After so many guesses that find nothing, the form's other settings are suspected."""
_MOST_SWITCHES = 3
_LETTERS = "aeinorst"


@dataclass(frozen=True)
class SeedQuery:
    """A query that lists records, by field name. It is empty if the blank form does."""

    guesses: Mapping[str, Guess]
    probe: Probe

    def form_values(self, without: str = "") -> FormValues:
        return FormValues.join(g.form_values for name, g in self.guesses.items() if name != without)


def text_boxes(fields: Sequence[Field]) -> list[Field]:
    """The boxes for free text, the keyword box first."""
    boxes = [field for field in fields if field.role is Role.TEXT and not is_range(field)]
    return sorted(boxes, key=lambda field: (not field.is_keywords, field.value_type != "text"))


def seed_words(source: Source) -> list[str]:
    """The commonest words of the page's language, in turn with those of the page itself."""
    response = source.start_page
    if not isinstance(response, TextResponse) or response.selector.type != "html":
        return list(common_words("en"))
    visible = "//body//text()[not(ancestor::script or ancestor::style)]"
    on_page = words(" ".join(response.selector.root.xpath(visible, smart_strings=False)))
    language = response.xpath("/html/@lang").get() or guess_language(on_page)
    frequent = [word for word, _ in Counter(on_page).most_common(200) if not word.isdigit()]
    pairs = zip_longest(common_words(language), frequent)
    return list(dict.fromkeys(word for pair in pairs for word in pair if word))


class SeedSearch:
    """Tries the blank form, then fields alone, then the combinations that the site demands."""

    def __init__(
        self,
        prober: Prober,
        fields: Sequence[Field],
        given: Mapping[str, str],
        seed_words: Sequence[str],
    ) -> None:
        self._prober = prober
        self._fields = sorted(fields, key=lambda field: (field.name not in given, _rank(field)))
        self._sampler = Sampler(prober, self._fields, given, seed_words)
        self._guesses = self._sampler.guesses
        self._given = given
        self._allowance = _MOST_PROBES
        self._tried: list[SeedQuery] = []

    async def find(self, named: Collection[str] = ()) -> SeedQuery | None:
        """If the fields `named` by the user's `where` match nothing, that search is the result."""
        blank = await self._try({})
        for box in text_boxes(self._fields)[:1]:
            nonsense = TextFilter.of(box, Match.EQUAL).fill(NONSENSE)
            await self._prober.probe(nonsense, nonsense=True)
        if blank.rows and blank.reading and blank.reading.next and not self._confirmed():
            await self._prober.turn_page(blank)
        if named and not blank.matched and (no_match := await self._try_where(named)):
            return no_match
        # Where the address holds the whole search, its own page is the site's answer.
        is_own_answer = bool(named) and blank.accepted and not self._sampler.current(named)
        if is_own_answer and not blank.matched:
            self._allowance = _PROBES_AFTER_NO_MATCH
        required = frozenset(f.name for f in self._fields if f.hints.required) & set(self._guesses)
        alone = list(self._guesses)[:_FIELDS_TRIED_ALONE]
        sets = list(dict.fromkeys(required | {name} for name in alone))
        for round_ in range(_MOST_PROBES):
            if self._confirmed() or not self._guesses:
                break
            if round_ == 2 and not any(tried.probe.accepted for tried in self._tried[1:]):
                # A keyword box may only have refused the words that it was given.
                boxes = [s for s in sets[:1] if any(self._sampler.fields[n].is_keywords for n in s)]
                sets = list(dict.fromkeys([*boxes, *(await self._atomic_queries() or sets)]))
            if round_ == _ROUNDS_AS_SET and not any(t.probe.matched for t in self._tried):
                await self._try_switches()
            for names in sets:
                if self._confirmed() or self._is_spent():
                    break
                await self._try_next(names)
        is_confirmed = self._prober.layout.confirmed
        listed = (
            tried
            for tried in self._tried
            if tried.probe.rows and (is_confirmed or tried.probe.looks_like_results)
        )
        return self._confirmed() or next(listed, self._tried[0] if is_own_answer else None)

    async def _try_where(self, named: Collection[str]) -> SeedQuery | None:
        """The user's own search, if the site runs it and finds nothing."""
        guesses = self._sampler.current(named)
        # A range finds nothing in the wrong spelling, so its probes have yet to be made.
        if any(is_range(guess.filter.field) for guess in guesses.values()):
            return None
        probe = await self._try(guesses)
        is_answered = probe.says_no_match or await self._sampler.was_run(probe)
        return self._tried[-1] if is_answered and not probe.matched else None

    async def _atomic_queries(self) -> list[frozenset[str]]:
        """Two of the smallest sets of fields that the site accepts."""
        sampler, sent = self._sampler, len(self._prober.probes)
        await sampler.prove()
        required = [name for name in sampler.proven if sampler.fields[name].hints.required]
        atoms = await sampler.run(monotone(sampler.proven, required=required, limit=2))
        self._allowance += len(self._prober.probes) - sent
        return atoms

    async def _try_switches(self) -> None:
        """A checkbox or a short list may say how a box compares, in words that we do not know."""
        switches = [
            guess
            for name, each in self._guesses.items()
            if name not in self._given and _is_switch(each.field)
            for guess in each.first(_MOST_SWITCHES)
            if guess.term != each.field.default.get(name)
        ]
        box = {field.name for field in text_boxes(self._fields)[:1]}
        earlier = [t.guesses for t in self._tried if t.probe.accepted and t.guesses.keys() & box]
        for guesses, switch in product(earlier, switches[:_MOST_SWITCHES]):
            if self._confirmed() or self._is_spent():
                return
            values = FormValues(switch.form_values.values)
            if (await self._prober.probe(_joined(guesses) | values)).matched:
                self._prober.extend_base(values)
                await self._try(guesses)
                return

    async def _try(self, guesses: Mapping[str, Guess]) -> Probe:
        probe = await self._prober.probe(_joined(guesses))
        self._tried.append(SeedQuery(guesses, probe))
        return probe

    async def _try_next(self, names: frozenset[str]) -> None:
        guesses = self._sampler.current(names)
        if len(guesses) < len(names):
            return
        probe = await self._try(guesses)
        # A keyword is narrowed by choosing a rarer one.
        is_keyword = any(isinstance(guess.term, Words) for guess in guesses.values())
        if probe.matched and not probe.rows and not is_keyword:
            await self._narrow(guesses)
        for name in self._sampler.named(probe) & names or names:
            self._guesses[name].advance(refused=not probe.accepted)

    async def _narrow(self, guesses: Mapping[str, Guess]) -> None:
        """Go down from a query that has too many matches for the site to list any."""
        for narrower in self._narrower(guesses):
            if self._confirmed() or self._is_spent():
                return
            probe = await self._try({**guesses, narrower.filter.field.name: narrower})
            if probe.matched and not probe.rows:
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

    def _confirmed(self) -> SeedQuery | None:
        if not self._prober.layout.confirmed:
            return None
        # One match may be a record's own page, which teaches nothing about the list.
        lists = [t for t in self._tried if t.probe.rows and not _is_single(t.probe)]
        # A blank search may show a page of help, whose lists neither count, page nor change.
        blank = self._tried[0].probe
        telling = (t for t in lists if t.probe.looks_like_results or not t.probe.repeats(blank))
        return next(telling, None)

    def _is_spent(self) -> bool:
        return len(self._prober.probes) >= self._allowance


def _rank(field: Field) -> int:
    """Keyword boxes are made to be used alone; listed values are sure to be well formed."""
    if field.is_keywords:
        return 0
    return {Role.CHOICE: 1, Role.RANGE: 2, Role.TEXT: 3}.get(field.role, 4)


def _joined(guesses: Mapping[str, Guess]) -> FormValues:
    return FormValues.join(guess.form_values for guess in guesses.values())


def _is_switch(field: Field) -> bool:
    is_always_set = field.role is Role.CHOICE and field.blank is None
    return field.role is Role.FLAG or (is_always_set and len(field.options) <= _MOST_SWITCHES)


def _is_single(probe: Probe) -> bool:
    return bool(probe.reading and probe.reading.single)
