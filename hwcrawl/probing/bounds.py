"""Finds out what a range with one end filters, and how to sort the results away from that end.

The end is a lone box such as "Since", or a box whose operator can say "greater than".
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from statistics import median_low

from hwcrawl.forms import Bound, Field, Op, Role, ValueType
from hwcrawl.probing.alphabetical import Alphabetical
from hwcrawl.probing.columns import holds, likely_columns, likeness
from hwcrawl.probing.filters import RangeFilter, bounds_of
from hwcrawl.probing.guesses import spellings
from hwcrawl.probing.prober import Experiment, Probe
from hwcrawl.probing.scales import Dates, Numbers, Scale, scales_of, ticks_of
from hwcrawl.query import Span, Term
from hwcrawl.results import Row, sort_links
from hwcrawl.sources.form_values import NO_VALUES, FormValues
from hwcrawl.where import Condition

_OPS = {1: (Op.AT_LEAST, Op.ABOVE), -1: (Op.AT_MOST, Op.BELOW)}
_MOST_HYPOTHESES = 4
_MOST_ORDERS = 4


@dataclass(frozen=True)
class BoundFilter(RangeFilter):
    beside: FormValues = NO_VALUES
    """The operator and subject that go with the value."""
    order: FormValues = NO_VALUES

    def fill(self, term: Term) -> FormValues:
        assert isinstance(term, Span)
        sign = self.attribute.lone_end
        if (tick := term.low if sign > 0 else term.high) is None:
            return self.order
        bound = self.field.low or self.field.high
        assert bound
        return self.order | self.beside | self._write(bound, tick - sign * self.padding[sign < 0])

    def takes(self, term: Term) -> bool:
        is_low = self.attribute.lone_end > 0
        return isinstance(term, Span) and (term.high if is_low else term.low) is None

    def term(self, condition: Condition) -> Term:
        if not self.takes(span := super().term(condition)):
            shape = "low.." if self.attribute.lone_end > 0 else "..high"
            raise ValueError(f"that field takes one end only, as {shape}")
        return span

    def span_from(self, tick: int) -> Span:
        return Span(tick, None) if self.attribute.lone_end > 0 else Span(None, tick)


def is_bound(field: Field) -> bool:
    return field.role is Role.RANGE and (field.low is None) != (field.high is None)


def bounds_among(fields: Sequence[Field], rows: Sequence[Row]) -> list[Field]:
    """The lone bounds, and then as bounds the boxes that can compare a column of `rows`."""
    boxes = (
        replace(field, role=Role.RANGE, low=Bound(field.name, hints=field.hints))
        for field in fields
        if field.role is Role.TEXT and _signs(field)
    )
    return [*filter(is_bound, fields), *(box for box in boxes if _readings(box, rows))]


async def learn_bound(experiment: Experiment, field: Field) -> tuple[BoundFilter, Span] | None:
    """The filter, and a span that has matches."""
    for found in islice(_hypotheses(field, experiment.known.rows), _MOST_HYPOTHESES):
        tick = median_low(_ticks(found, experiment.known.rows))
        span = found.span_from(tick)
        # A narrower query lists a known record no later than the wider one did, unless it is
        # left out because the site excludes the end.
        for padded in found, replace(found, padding=(1, 1)):
            probe = await experiment.ask(padded, span)
            if not _are_inside(found, probe.rows, span) or experiment.was_ignored(probe):
                break
            # An operator says for itself whether it includes the end.
            if field.operator or tick in _ticks(found, probe.rows):
                return await _with_order(experiment, padded, span), span
    return None


async def takes_one_value(experiment: Experiment, found: BoundFilter, span: Span) -> bool:
    """Whether a box that looks like "From" asks for one day or year, and not for all since."""
    probe, sign = await experiment.ask(found, span), found.attribute.lone_end
    ticks = set(_ticks(found, probe.rows))
    if len(ticks) != 1 or found.field.operator:
        return False
    # Moving a bound outward loses no record.
    earlier = await experiment.ask(found, found.span_from(min(ticks) - sign))
    lists_only_others = earlier.is_whole and not earlier.overlaps(probe)
    return earlier.accepted and (lists_only_others or probe.exceeds(earlier))


def as_single_box(field: Field, found: BoundFilter) -> Field:
    kind = ValueType.DATE if found.attribute.is_date else ValueType.YEAR
    hints = bounds_of(field)[0].hints
    return replace(field, role=Role.TEXT, low=None, high=None, value_type=kind, hints=hints)


def _signs(field: Field) -> list[int]:
    """1 if the field can be a low end, and -1 if a high one."""
    if operator := field.operator:
        return [sign for sign, ops in _OPS.items() if operator.options.keys() & set(ops)]
    if field.hints.op in (Op.AT_LEAST, Op.AT_MOST):
        return [1 if field.hints.op is Op.AT_LEAST else -1]
    return [1] if field.low else [-1] if field.high else []


def _readings(field: Field, rows: Sequence[Row]) -> list[tuple[str, Scale]]:
    """The ordered columns that the field may compare, the best for paging first."""
    columns = likely_columns(field, rows)
    if field.subject:
        columns = [column for column in columns if _subject_for(field, column)]
    elif field.operator:
        columns = [column for column in columns if likeness(column, field.label, field.name) == 1]
    readings = [(column, scale) for column in columns for scale in _scales(field, column, rows)]
    if field.subject:
        readings.sort(key=lambda reading: _merit(reading[0], reading[1], rows), reverse=True)
    elif field.value_type is ValueType.DATE:
        readings = [pair for pair in readings if isinstance(pair[1], Dates)]
    elif field.value_type is ValueType.TEXT:
        readings.sort(key=lambda pair: not isinstance(pair[1], Dates))
    return readings


def _scales(field: Field, column: str, rows: Sequence[Row]) -> list[Scale]:
    cells = [row.cells.get(column, "") for row in rows]
    if field.operator and not holds(rows, column, _is_figure):
        return [Alphabetical.of(cells)]
    return [
        scale
        for scale in scales_of(cells)
        if isinstance(scale, Dates) or (type(scale) is Numbers and scale.point == ".")
    ]


def _merit(column: str, scale: Scale, rows: Sequence[Row]) -> tuple[bool, bool, bool]:
    """Paging cannot get past a run of equal values that fills the cap, so a key is best."""
    ticks = _cell_ticks(column, scale, rows)
    is_key = len(set(ticks)) == len(rows)
    return is_key, bool(_direction(ticks)), not isinstance(scale, Alphabetical)


def _is_figure(cell: str) -> bool:
    """A code such as FR-45 can be read as a number, but is compared as a text."""
    return not cell[:1].isalpha()


def _subject_for(field: Field, column: str) -> dict[str, str]:
    options = field.subject.options if field.subject else ()
    named = [option for option in options if option.label.casefold() == column.casefold()]
    return {field.subject.name: named[0].value} if field.subject and named else {}


def _hypotheses(field: Field, rows: Sequence[Row]) -> Iterator[BoundFilter]:
    for column, scale in _readings(field, rows):
        direction = _direction(_cell_ticks(column, scale, rows))
        sign = max(_signs(field), key=lambda sign: sign == direction)
        values, padding = _subject_for(field, column), 0
        if operator := field.operator:
            op = next(op for op in _OPS[sign] if op in operator.options)
            values[operator.name], padding = operator.options[op], op in (Op.ABOVE, Op.BELOW)
        for spelling in spellings(field, scale)[:3]:
            ranged = RangeFilter.of(field, scale, spelling)
            attribute = replace(ranged.attribute, max_width=None, open_ended=True, lone_end=sign)
            yield BoundFilter(
                field, attribute, column, scale, spelling, (padding, padding), FormValues(values)
            ).showing(column)


async def _with_order(experiment: Experiment, found: BoundFilter, span: Span) -> BoundFilter:
    for order in islice(_orders(experiment, found), _MOST_ORDERS):
        probe = await experiment.ask(ordered := replace(found, order=order), span)
        ticks = _ticks(found, probe.rows)
        # A sorted list starts at the bound, and its first page may get no further.
        is_at_bound = len(set(ticks)) == 1 < len(ticks) and found.span_from(ticks[0]) == span
        if _direction(ticks) == found.attribute.lone_end or is_at_bound:
            return (
                found
                if await _sorts_after_the_cut(experiment, ordered, probe)
                else ordered.having(sorts=True)
            )
    return found


async def _sorts_after_the_cut(experiment: Experiment, found: BoundFilter, probe: Probe) -> bool:
    """Whether the counts show records within the first page's values that it does not list."""
    ticks = _ticks(found, probe.rows)
    if probe.count is None or ticks[0] == ticks[-1]:
        return False
    rest = await experiment.ask(found, found.span_from(ticks[-1]))
    return rest.count is not None and probe.count - rest.count > ticks.index(ticks[-1])


def _orders(experiment: Experiment, found: BoundFilter) -> Iterator[FormValues]:
    """No change, and then the ways in which the form and the column's title offer to sort."""
    yield NO_VALUES
    column, page = found.column or "", experiment.known.page
    sorts = [f for f in experiment.prober.source.fields if f.role is Role.SORT]
    keys = [
        FormValues({field.name: option.value})
        for field in sorts
        for option in field.options
        if likeness(column, *option) == 1
    ]
    turns = [
        FormValues({field.name: [option.value]})
        for field in sorts
        for option in field.options
        if len(field.options) <= 2 and not any(field.name in key.values for key in keys)
    ]
    yield from (key | turn for key, turn in product(keys, [NO_VALUES, *turns]))
    if page and experiment.prober.source.method == "GET":
        yield from map(FormValues, sort_links(page.response, column))


def _ticks(found: BoundFilter, rows: Sequence[Row]) -> list[int]:
    return _cell_ticks(found.column or "", found.scale, rows)


def _cell_ticks(column: str, scale: Scale, rows: Sequence[Row]) -> list[int]:
    return ticks_of(scale, (row.cells.get(column, "") for row in rows))


def _are_inside(found: BoundFilter, rows: Sequence[Row], span: Span) -> bool:
    ticks = _ticks(found, rows)
    return 2 * len(ticks) > len(rows) and all(tick in span for tick in ticks)


def _direction(ticks: Sequence[int]) -> int:
    """1 if they rise, -1 if they fall, and 0 if they do both or neither."""
    return (list(ticks) == sorted(ticks)) - (list(ticks) == sorted(ticks, reverse=True))
