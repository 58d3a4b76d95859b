"""Chooses the experiment for a field, and falls back on guesses where no column shows it."""

from __future__ import annotations

from collections.abc import Sequence

from hwcrawl.forms import Field, Role
from hwcrawl.probing.choices import learn_choice
from hwcrawl.probing.filters import TextFilter
from hwcrawl.probing.guesses import Guess, is_range
from hwcrawl.probing.prober import Experiment
from hwcrawl.probing.ranges import learn_range
from hwcrawl.probing.texts import as_keywords, is_heeded, learn_text
from hwcrawl.query import Words


async def learn_field(experiment: Experiment, field: Field) -> Guess | None:
    """What the field filters, with a term that has matches."""
    if field.role is Role.RANGE and not is_range(field):
        return None
    by_role = learn_text if field.role is Role.TEXT else learn_choice
    learned = await (learn_range if is_range(field) else by_role)(experiment, field)
    return Guess(*learned) if learned else None


async def take_on_trust(
    experiment: Experiment, guesses: Sequence[Guess], may_be_empty: bool
) -> Guess | None:
    """Take a field for what it looks like, if a guess has an effect."""
    for found, term in guesses:
        probe = await experiment.ask(found, term)
        if isinstance(found, TextFilter) and not await is_heeded(experiment, found, probe):
            return None
        if (probe.matched or (probe.accepted and may_be_empty)) and not experiment.was_ignored(
            probe
        ):
            if isinstance(found, TextFilter) and isinstance(term, Words):
                found = as_keywords(found)
            return Guess(found, term)
    return None
