"""Finds out whether a list or a checkbox filters, and which column."""

from __future__ import annotations

from collections.abc import Sequence

from hwcrawl.forms import Field
from hwcrawl.probing.columns import holds, likely_columns
from hwcrawl.probing.filters import ChoiceFilter
from hwcrawl.probing.prober import Experiment, Probe
from hwcrawl.results import Row

_MOST_PROBES = 3


async def learn_choice(experiment: Experiment, field: Field) -> tuple[ChoiceFilter, str] | None:
    """The filter and an option that it takes; None if the site ignores it or only sorts by it."""
    found = ChoiceFilter.of(field)
    options = found.attribute.options
    columns = likely_columns(field, experiment.known.rows)
    shown = [found.value(cell) for column in columns for cell in experiment.column(column)]
    # Options seen in records come first, since they are sure to match.
    candidates = dict.fromkeys([*(str(value) for value in shown if value in options), *options])
    learned = None
    for option in list(candidates)[:_MOST_PROBES]:
        probe = await experiment.ask(found, option, like=experiment.known)
        if probe.lists_another_table:
            return None
        if not (probe.accepted or probe.matched) or experiment.was_ignored(probe):
            continue
        rows = probe.rows
        if column := _column_of(found, option, rows):
            return found.showing(column), option
        if _is_page_size(option, probe, experiment.known):
            return None
        if not experiment.only_sorts(probe):
            learned = found, option
            if rows:
                break
    return learned


def _is_page_size(option: str, probe: Probe, usual: Probe) -> bool:
    is_paged = bool(probe.reading and probe.reading.next)
    return is_paged and option == str(len(probe.rows)) != str(len(usual.rows))


def _column_of(found: ChoiceFilter, option: str, rows: Sequence[Row]) -> str | None:
    columns = likely_columns(found.field, rows)
    return next(
        (c for c in columns if holds(rows, c, lambda cell: found.value(cell) == option)), None
    )
