"""Finds out whether a list or a checkbox filters, and which column."""

from __future__ import annotations

from collections.abc import Sequence

from hwcrawl.forms import Field
from hwcrawl.results import Row
from hwcrawl.survey.columns import holds, likely_columns
from hwcrawl.survey.filters import ChoiceFilter
from hwcrawl.survey.lab import Bench, Trial

_MOST_PROBES = 3


async def learn_choice(bench: Bench, field: Field) -> tuple[ChoiceFilter, str] | None:
    """The filter and an option that it takes; None if the site ignores it or only sorts by it."""
    found = ChoiceFilter.of(field)
    options = found.attribute.options
    columns = likely_columns(field, bench.known.rows)
    shown = [found.value(cell) for column in columns for cell in bench.column(column)]
    # Options seen in records come first, since they are sure to match.
    candidates = dict.fromkeys([*(str(value) for value in shown if value in options), *options])
    learned = None
    for option in list(candidates)[:_MOST_PROBES]:
        trial = await bench.ask(found, option)
        trial.model = bench.known if trial is not bench.known and not bench.known.model else None
        if trial.is_another_table:
            return None
        if not (trial.accepted or trial.matched) or bench.was_ignored(trial):
            continue
        rows = trial.rows
        if column := _column_of(found, option, rows):
            return found.showing(column), option
        if _is_page_size(option, trial, bench.known):
            return None
        if not bench.only_sorts(trial):
            learned = found, option
            if rows:
                break
    return learned


def _is_page_size(option: str, trial: Trial, usual: Trial) -> bool:
    is_paged = bool(trial.reading and trial.reading.next)
    return is_paged and option == str(len(trial.rows)) != str(len(usual.rows))


def _column_of(found: ChoiceFilter, option: str, rows: Sequence[Row]) -> str | None:
    columns = likely_columns(found.field, rows)
    return next(
        (c for c in columns if holds(rows, c, lambda cell: found.value(cell) == option)), None
    )
