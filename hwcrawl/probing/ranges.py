"""Finds out which column a range filters, how it wants values written, and what it includes.

The range is set to a single value that a known record has. If records with that value come back,
the column, the spelling and the treatment of both bounds are settled by one probe. A second span
checks that, and tells 01/02 from 02/01.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from statistics import median_low

from hwcrawl.forms import Field
from hwcrawl.languages import plain_words
from hwcrawl.probing.columns import holds, likely_columns, likeness
from hwcrawl.probing.filters import RangeFilter, bounds_of
from hwcrawl.probing.guesses import WIDTHS, blind_scales, spellings, widest
from hwcrawl.probing.prober import Experiment, Probe
from hwcrawl.probing.scales import Dates, Numbers, Scale, Years, scales_of, ticks_of
from hwcrawl.query import Span

_PADDINGS = ((0, 0), (0, 1), (1, 0), (1, 1))
_EXCLUSIVE = re.compile(r"\b[gl]t\b")
_MOST_PROBES = 20
# A little more than the periods that sites take for "lately".
_DAYS_BEFORE_LATELY, _YEARS_BEFORE_LATELY = (400, 35), (11, 2)
_FALLBACK_RANK = 3
"""Years go after every spelling of a date in the same column."""


async def learn_range(experiment: Experiment, field: Field) -> tuple[RangeFilter, Span] | None:
    """The filter, and a span that has matches."""
    if learned := await _learn_shown(experiment, field) or await _learn_unshown(experiment, field):
        found, span = learned
        return await _learn_reach(experiment, found, span), span
    return None


def _readings(experiment: Experiment, field: Field) -> list[tuple[str, Scale]]:
    """Each column that the field could filter, with each way to read it."""
    likeliest, *others = map(type, blind_scales(field))
    kinds = {likeliest, *others, *([Numbers] if likeliest is Years else [])}
    readings = [
        (column, scale)
        for column in likely_columns(field, experiment.known.rows)
        for scale in scales_of(experiment.column(column))
        if type(scale) in kinds
        and (type(scale) is not Numbers or scale.point == "." or _has_marks(experiment, column))
    ]
    return sorted(readings, key=lambda pair: _is_fallback(field, pair[1]))


def _is_fallback(field: Field, scale: Scale) -> bool:
    return isinstance(scale, Years) and isinstance(blind_scales(field)[0], Dates)


def _has_marks(experiment: Experiment, column: str) -> bool:
    return any("," in cell or "." in cell for cell in experiment.column(column))


def _hypotheses(experiment: Experiment, field: Field) -> Iterator[tuple[RangeFilter, int]]:
    """Each filter to test, with a value to test it by; the fewest surprises first."""
    ranked = []
    readings = _readings(experiment, field)[:6]
    columns = [column for column, _ in readings]
    low, high = (int(bool(_EXCLUSIVE.search(plain_words(end.name)))) for end in bounds_of(field))
    paddings = list(dict.fromkeys([(low, high), *_PADDINGS]))
    for column, scale in readings:
        # A column of the field's own name is tried in every way before any other is.
        rank = columns.index(column) - 4 * (likeness(column, field.label, field.name) == 1)
        rank += _FALLBACK_RANK * _is_fallback(field, scale)
        tick = median_low(ticks_of(scale, experiment.column(column)))
        for surprise, spelling in enumerate(spellings(field, scale)):
            found = RangeFilter.of(field, scale, spelling).showing(column)
            for extra, padding in enumerate(
                paddings if found.attribute.max_width is None else _PADDINGS[:1]
            ):
                ranked.append(
                    (rank + 0.4 * surprise + 1.1 * extra, replace(found, padding=padding), tick)
                )
    for _, found, tick in sorted(ranked, key=lambda entry: entry[0]):
        yield found, tick


async def _learn_shown(experiment: Experiment, field: Field) -> tuple[RangeFilter, Span] | None:
    refused: set[tuple[str, bool]] = set()
    taken: set[str] = set()
    start = len(experiment.asked)
    for found, tick in _hypotheses(experiment, field):
        spelling = found.spelling, any(found.padding)
        # A refusal may be of the spelling or of equal ends, until some spelling is taken.
        if spelling in refused or (taken and (found.spelling, False) in refused):
            continue
        if len(experiment.asked) - start >= _MOST_PROBES:
            break
        point = Span(tick, tick)
        probe = await experiment.ask(found, point)
        if probe.matched and not probe.rows:  # Too many to list, so try a value that is rarer.
            tick = max(ticks_of(found.scale, experiment.column(found.column or "")))
            probe = await experiment.ask(found, point := Span(tick, tick))
        if probe.accepted and not any(found.padding):
            taken.add(found.spelling)
        elif not probe.accepted and found.attribute.is_date:
            refused.add(spelling)
        fitting = _fitting(experiment, [found], probe, point)
        # A number has one reading, so a list that has become shorter leaves nothing to check.
        is_shorter = experiment.alone is not None and experiment.alone.exceeds(probe)
        if fitting and is_shorter and not found.attribute.is_date and len(probe.rows) > 1:
            return fitting[0], point
        if fitting and (checked := await _check(experiment, fitting, tick)):
            return checked, point
    return None


def _fitting(
    experiment: Experiment, filters: list[RangeFilter], probe: Probe, span: Span
) -> list[RangeFilter]:
    """Of these filters, read in every way that their column allows, those that explain a probe."""
    readings = _readings(experiment, filters[0].field)
    variants = [
        replace(found, scale=scale)
        for found in filters
        for column, scale in readings
        if column == found.column
        and (scale == found.scale or (isinstance(scale, Dates) and isinstance(found.scale, Dates)))
    ]
    fitting = [found for found in variants if _explains(found, probe, span)]
    return sorted(fitting, key=_reads_as_it_writes, reverse=True)


def _reads_as_it_writes(found: RangeFilter) -> bool:
    """Where no date tells day from month, a site likely shows them in the order that it takes."""
    order = "".join(re.findall(r"%(\w)", found.spelling)).lower()
    return isinstance(found.scale, Dates) and found.scale.order == order


def _explains(found: RangeFilter, probe: Probe, span: Span) -> bool:
    def is_inside(cell: str) -> bool:
        return (tick := found.scale.tick(cell)) is not None and tick in span

    return holds(probe.rows, found.column or "", is_inside)


async def _check(
    experiment: Experiment, fitting: list[RangeFilter], tick: int
) -> RangeFilter | None:
    """Ask for the next values. An ignored or misread range gives records outside them.

    Twelve days on, a day that could pass for a month no longer can, so a site that reads day and
    month the other way round refuses the span.
    """
    found = fitting[0]
    # A list often starts with its newest records, and then nothing lies ahead.
    has_room_ahead = tick + 12 in found.attribute.bounds and tick + 12 <= (
        found.attribute.present or tick + 12
    )
    step = 1 if has_room_ahead or tick - 12 not in found.attribute.bounds else -1
    near, far = tick + step, tick + 12 * step
    span = Span(min(near, far), max(near, far))
    probe = None if found.attribute.max_width else await experiment.ask(found, span)
    if not (probe and probe.accepted):
        probe = await experiment.ask(found, span := Span(far, far))
    if probe.accepted and not probe.rows and len(fitting) > 1:
        probe = await experiment.ask(found, span := Span(near, near))
    if probe.rows:
        return next((each for each in fitting if _explains(each, probe, span)), None)
    return found if probe.accepted or probe.matched or not found.attribute.is_date else None


async def _learn_unshown(experiment: Experiment, field: Field) -> tuple[RangeFilter, Span] | None:
    """With no column to check by: the widest span has matches, and its far end has none."""
    for scale in blind_scales(field):
        for spelling in spellings(field, scale)[:4]:
            found = RangeFilter.of(field, scale, spelling).having(continuous=True)
            span = widest(found)
            if found.attribute.max_width is None and (await experiment.ask(found, span)).matched:
                end = await experiment.ask(found, Span(span.high, span.high))
                if end.accepted and not experiment.was_ignored(end):
                    return found, span
    return None


async def hides_when_blank(experiment: Experiment, found: RangeFilter) -> bool:
    """Whether a date range that is left blank means "lately" rather than "ever"."""
    if type(found.scale) is Numbers or found.attribute.max_width or not experiment.alone:
        return False
    alone, whole = experiment.alone, widest(found)
    if not alone.matched:
        return False
    if (await experiment.ask(found, whole)).exceeds(alone):
        return True
    ticks = ticks_of(found.scale, experiment.column(found.column or ""))
    if alone.count is not None or not ticks:
        return False
    # With no counts to compare, ask for old records with and without the range's start.
    for age in _DAYS_BEFORE_LATELY if found.attribute.is_date else _YEARS_BEFORE_LATELY:
        end = min(ticks) - age
        if (await experiment.ask(found, Span(whole.low, end))).matched:
            is_open = found.attribute.open_ended
            return is_open and not (await experiment.ask(found, Span(None, end))).matched
    return False


async def _learn_reach(experiment: Experiment, found: RangeFilter, known: Span) -> RangeFilter:
    """Whether a span may be left open, and how wide it may be."""
    if found.attribute.max_width is not None:
        return found
    whole = widest(found)
    assert known.low is not None and whole.high is not None
    opened = await experiment.ask(found, Span(known.low, None))
    values = [found.value(row.cells.get(found.column or "", "")) for row in opened.rows]
    is_ignored = experiment.was_ignored(opened) and any(
        isinstance(value, int) and value < known.low - 1 for value in values
    )
    if (
        opened.matched
        and not is_ignored
        and not (opened.repeats(await experiment.ask(found, known)) and known != whole)
    ):
        return found.having(open_ended=True)
    if (await experiment.ask(found, Span(known.low, whole.high))).matched:
        return found
    last, today = whole.high, found.attribute.present
    # Two steps on, it is the future in every time zone.
    if today and known.low <= today < last - 1:
        future = await experiment.ask(found, Span(today + 2, today + 2))
        if not (future.accepted or future.matched or future.failed):
            found, last = found.having(bounds=Span(found.attribute.bounds.low, today)), today
            if (await experiment.ask(found, widest(found))).matched:
                return found
    stated = [
        int(word) for word in opened.message.split() if word.isdecimal() and 1 < len(word) < 5
    ]
    for width in sorted({*WIDTHS, *stated[:1]}, reverse=True):
        high = min(known.low + width - 1, last)
        span = Span(high - width + 1, high)
        if span.is_inside(whole) and (await experiment.ask(found, span)).matched:
            return found.having(max_width=width)
    return found.having(max_width=1)
