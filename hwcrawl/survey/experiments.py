"""Chooses the experiment for a field, and falls back on guesses where no column shows it."""

from __future__ import annotations

from collections.abc import Sequence

from hwcrawl.forms import Field, Role
from hwcrawl.query import Words
from hwcrawl.survey.choices import learn_choice
from hwcrawl.survey.filters import TextFilter
from hwcrawl.survey.guesses import Guess, is_range
from hwcrawl.survey.lab import Bench
from hwcrawl.survey.ranges import learn_range
from hwcrawl.survey.texts import is_heeded, learn_keyword_syntax, learn_text


async def learn_field(bench: Bench, field: Field) -> Guess | None:
    """What the field filters, with a term that has matches."""
    if field.role is Role.RANGE and not is_range(field):
        return None
    by_role = learn_text if field.role is Role.TEXT else learn_choice
    learned = await (learn_range if is_range(field) else by_role)(bench, field)
    return Guess(*learned) if learned else None


async def take_on_trust(bench: Bench, guesses: Sequence[Guess], may_be_empty: bool) -> Guess | None:
    """Take a field for what it looks like, if a guess has an effect."""
    for found, term in guesses:
        trial = await bench.ask(found, term)
        if isinstance(found, TextFilter) and not await is_heeded(bench, found, trial):
            return None
        if (trial.matched or (trial.accepted and may_be_empty)) and not bench.was_ignored(trial):
            if isinstance(found, TextFilter) and isinstance(term, Words):
                found = await learn_keyword_syntax(bench, found, term.words[0])
            return Guess(found, term)
    return None
