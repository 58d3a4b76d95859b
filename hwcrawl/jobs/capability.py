"""Finds which queries a form accepts, and describes the form."""

from __future__ import annotations

from contextlib import suppress
from itertools import product

from hwcrawl.crawl.entrance import Entrance, find_entrances, rendered_entrances
from hwcrawl.crawl.errands import Unanswered
from hwcrawl.crawl.filling import Filling
from hwcrawl.crawl.job import Context, Findings, Job
from hwcrawl.forms import Field
from hwcrawl.forms.capability import describe, is_type_one
from hwcrawl.outcome import Missing, Status, Stop
from hwcrawl.query import Acceptance
from hwcrawl.strategies.capability import Names, levelwise, monotone
from hwcrawl.survey.lab import Lab
from hwcrawl.survey.sampler import Sampler
from hwcrawl.survey.scripted import shows_one_page
from hwcrawl.survey.survey import corrected_fields, seed_words
from hwcrawl.survey.widening import starting_point

Controls = tuple[str, ...]


class Capability(Job):
    name = "capability"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._findings = Findings()

    async def work(self) -> None:
        context = self.context
        entrance = (await find_entrances(context))[0]
        fields, lab = self._laboratory(entrance)
        if await shows_one_page(lab, entrance, fields, seed_words(entrance)):
            with suppress(Unanswered):
                rendered = await rendered_entrances(context, entrance.url, entrance.response)
                entrance = rendered[0] if rendered else entrance
                fields, lab = self._laboratory(entrance)
        optional = [field for field in fields if field.role.filters and not is_type_one(field)]
        sampler = Sampler(lab, optional, context.corrections.samples, seed_words(entrance))
        self.phase = "submitting queries"
        atoms, untested = await self._atoms(lab, sampler)
        # A search that got no reply would pass for a refusal.
        if lab.failure:
            raise lab.failure
        if not atoms:
            raise Stop(Status.FAILED, _why_none(lab))
        always = [field.name for field in fields if is_type_one(field)]
        queries = [[*always, *controls] for controls in await _controls(lab, sampler, atoms)]
        context.ledger.forget_items()
        model = {"attributes": list(map(describe, fields)), "atomic_queries": queries}
        context.ledger.add_item("model", {"url": entrance.url, **model})
        self.feed_is_ready = True
        self._findings = _account(lab, len(queries), untested)

    def findings(self) -> Findings:
        return self._findings

    def _laboratory(self, entrance: Entrance) -> tuple[list[Field], Lab]:
        fields = corrected_fields(self.context, entrance)
        return fields, Lab(self.context, entrance, starting_point(fields))

    async def _atoms(self, lab: Lab, sampler: Sampler) -> tuple[list[Names], list[Field]]:
        """The atomic queries, and the fields for which no value was accepted."""
        if await sampler.was_run(await lab.probe()):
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


async def _controls(lab: Lab, sampler: Sampler, atoms: list[Names]) -> list[Controls]:
    """Atomic queries by control name. Where either end of a range will do, each makes one."""
    ways: dict[str, list[Controls]] = {}
    for atom in atoms:
        for name in sorted(atom - ways.keys()):
            ways[name] = await _ways_to_fill(lab, sampler, sampler.fields[name], atom)
    return [
        tuple(control for controls in choice for control in controls)
        for atom in atoms
        for choice in product(*(ways[name] for name in sampler.fields if name in atom))
    ]


async def _ways_to_fill(lab: Lab, sampler: Sampler, field: Field, atom: Names) -> list[Controls]:
    if not (field.low and field.high):
        return [(field.name,)]
    whole, enough = sampler.filling(atom), []
    for kept, dropped in (field.low, field.high), (field.high, field.low):
        values = {name: value for name, value in whole.values.items() if name not in dropped.names}
        if await sampler.was_run(await lab.probe(Filling(values, whole.typed))):
            enough.append(kept.names)
    return enough or [field.low.names + field.high.names]


def _why_none(lab: Lab) -> str:
    messages = dict.fromkeys(trial.message for trial in lab.trials.values() if trial.message)
    said = "".join(f' It said: "{message}"' for message in list(messages)[:3])
    advice = "Give values that it takes, as samples in the site file."
    return f"The site accepted none of {len(lab.trials):,} searches.{said} {advice}"


def _account(lab: Lab, atoms: int, untested: list[Field]) -> Findings:
    readings = (trial.reading for trial in lab.trials.values())
    errors = sum(bool(reading and reading.acceptance is Acceptance.FAILED) for reading in readings)
    reason = f"Atomic queries: {atoms:,}. Submissions: {len(lab.trials):,}."
    if errors:
        reason += f" {errors:,} of them met a server error, which was taken for a refusal."
    if untested:
        reason += " There may be more: give samples in the site file for the fields listed."
    missing = (Missing(field.name, "The site took none of the values tried.") for field in untested)
    return Findings(not (errors or untested), reason, missing=tuple(missing))
