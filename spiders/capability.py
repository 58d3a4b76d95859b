"""Finds which queries a form accepts, and describes the form."""

from __future__ import annotations

from contextlib import suppress
from itertools import product

from hwcrawl.crawl.job import Job
from hwcrawl.forms import Field, screen
from hwcrawl.forms.capability import describe, is_type_one
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.prober import Prober
from hwcrawl.probing.sampler import Sampler
from hwcrawl.probing.scripted import scripted_source, shows_one_page
from hwcrawl.probing.seed import seed_words
from hwcrawl.probing.widest import blank_values
from hwcrawl.proof.facts import Checklist, Fact, OpenItem
from hwcrawl.query import Acceptance
from hwcrawl.sources.context import Context
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.kinds import find_sources
from hwcrawl.sources.source import Source
from hwcrawl.strategies.capability import Names, levelwise, monotone
from hwcrawl.tasks import Unanswered

from .base import SiteSpider

Controls = tuple[str, ...]


class Capability(Job):
    name = "capability"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._evidence: list[Fact] = []
        self._description = ""

    async def work(self) -> None:
        context = self.context
        source = (await find_sources(context))[0]
        fields, prober = self._prober_for(source)
        if await shows_one_page(prober, fields, seed_words(source)):
            with suppress(Unanswered):
                source = await scripted_source(context, source) or source
                fields, prober = self._prober_for(source)
        optional = [field for field in fields if field.role.filters and not is_type_one(field)]
        sampler = Sampler(prober, optional, context.corrections.samples, seed_words(source))
        self.phase = "submitting queries"
        atoms, untested = await self._atoms(prober, sampler)
        # A search that got no reply would pass for a refusal.
        if prober.failure:
            raise prober.failure
        if not atoms:
            raise Stop(Status.FAILED, _why_none(prober))
        always = [field.name for field in fields if is_type_one(field)]
        queries = [[*always, *controls] for controls in await _controls(prober, sampler, atoms)]
        context.ledger.forget_items()
        model = {"attributes": list(map(describe, fields)), "atomic_queries": queries}
        context.ledger.add_item("model", {"url": source.url, **model})
        self.feed_is_ready = True
        self._evidence, self._description = _outcome(prober, len(queries), untested)

    def evidence(self) -> list[Fact]:
        return self._evidence

    def explain(self, reason: str) -> str:
        return f"{self._description} {reason}"

    def _prober_for(self, source: Source) -> tuple[list[Field], Prober]:
        fields = list(screen(source.fields).allowed)
        return fields, Prober(source, blank_values(fields))

    async def _atoms(self, prober: Prober, sampler: Sampler) -> tuple[list[Names], list[Field]]:
        """The atomic queries, and the fields for which no value was accepted."""
        if await sampler.was_run(await prober.probe()):
            return [frozenset()], []
        # Each page teaches the reader, and records offer values, so a second pass may see more.
        # It sends only what the first did not.
        for _ in range(2):
            await sampler.prove()
            required = [name for name in sampler.proven if sampler.fields[name].hints.required]
            atoms = await sampler.run(
                levelwise(sampler.proven)
                if self.context.arguments.strategy
                else monotone(sampler.proven, required=required)
            )
        untested = []
        for name, field in sampler.fields.items():
            if name in sampler.proven:
                continue
            if name in sampler.guesses and await sampler.accepts_alone(name):
                atoms.append(frozenset([name]))
            else:
                untested.append(field)
        return atoms, untested


async def _controls(prober: Prober, sampler: Sampler, atoms: list[Names]) -> list[Controls]:
    """Atomic queries by control name. Where either end of a range will do, each makes one."""
    ways: dict[str, list[Controls]] = {}
    for atom in atoms:
        for name in sorted(atom - ways.keys()):
            ways[name] = await _ways_to_fill(prober, sampler, sampler.fields[name], atom)
    return [
        tuple(control for controls in choice for control in controls)
        for atom in atoms
        for choice in product(*(ways[name] for name in sampler.fields if name in atom))
    ]


async def _ways_to_fill(
    prober: Prober, sampler: Sampler, field: Field, atom: Names
) -> list[Controls]:
    if not (field.low and field.high):
        return [(field.name,)]
    whole, enough = sampler.form_values(atom), []
    for kept, dropped in (field.low, field.high), (field.high, field.low):
        values = {name: value for name, value in whole.values.items() if name not in dropped.names}
        if await sampler.was_run(await prober.probe(FormValues(values, whole.typed))):
            enough.append(kept.names)
    return enough or [field.low.names + field.high.names]


def _why_none(prober: Prober) -> str:
    messages = dict.fromkeys(probe.message for probe in prober.probes.values() if probe.message)
    said = "".join(f' It said: "{message}"' for message in list(messages)[:3])
    advice = "Give values that it takes, as samples in the site file."
    return f"The site accepted none of {len(prober.probes):,} searches.{said} {advice}"


def _outcome(prober: Prober, atoms: int, untested: list[Field]) -> tuple[list[Fact], str]:
    readings = (probe.reading for probe in prober.probes.values())
    errors = sum(bool(reading and reading.acceptance is Acceptance.FAILED) for reading in readings)
    reason = f"Atomic queries: {atoms:,}. Submissions: {len(prober.probes):,}."
    if errors:
        reason += f" {errors:,} of them met a server error, which was taken for a refusal."
    if untested:
        reason += " There may be more: give samples in the site file for the fields listed."
    unsettled = (OpenItem(f.name, "The site took none of the values tried.") for f in untested)
    return [Checklist(atoms, undecided=errors), *unsettled], reason


class CapabilitySpider(SiteSpider):
    """Finds which queries a form accepts."""

    name = "capability"
    job = Capability
