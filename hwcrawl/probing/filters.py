"""What a field was shown to do: how a planner's term fills it, and which cell holds its value."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Self

from hwcrawl.forms import Bound, Field, Op, Option, Role, ValueType
from hwcrawl.probing.scales import Dates, Numbers, Scale, Years
from hwcrawl.query import Attribute, Match, Span, Term, Words
from hwcrawl.sources.form_values import NO_VALUES, FormValues
from hwcrawl.where import Condition, days_of

ISO = "%Y-%m-%d"
_WHOLE_NUMBERS = Numbers()
_BLANKS = frozenset({"", "-", "--", "–", "—"})
_YES_AND_NO = ("true", "yes", "✔", "✓", "☑"), ("false", "no", "✘", "✗", "☐")
_COMPARISONS = frozenset({Op.AT_LEAST, Op.AT_MOST, Op.ABOVE, Op.BELOW})
_FOR_KEYWORDS = (Op.ALL_WORDS, Op.CONTAINS, Op.ANY_WORD, Op.PREFIX)
_FOR_A_COLUMN = (Op.PREFIX, Op.CONTAINS, Op.ALL_WORDS, Op.EQUAL)
_TERMS: dict[Match, type] = {Match.RANGE: Span, Match.WORDS: Words}
_FIRST_DAY, _LAST_DAY = date(1000, 1, 1).toordinal(), date.max.toordinal()
_FIRST_DAY_OF_SHORT_YEARS = date(1970, 1, 1).toordinal()
"""Programs read an earlier year of two digits as one of this century."""


def plain(text: str) -> str:
    """Text for comparing: no case, no outer punctuation, no trailing count as in "Maps (12)"."""
    return " ".join(re.sub(r"\(\d[\d,. ]*\)\s*$", "", text).casefold().strip(" :*\xa0").split())


@dataclass(frozen=True)
class Filter(ABC):
    field: Field
    attribute: Attribute
    column: str | None = None

    def having(self, **facts: object) -> Self:
        """This filter, with these facts added to its attribute."""
        return replace(self, attribute=replace(self.attribute, **facts))  # type: ignore[arg-type]

    def showing(self, column: str | None) -> Self:
        return replace(self, column=column).having(shown=column is not None)

    @abstractmethod
    def fill(self, term: Term) -> FormValues: ...

    @abstractmethod
    def term(self, condition: Condition) -> Term:
        """The term that a user's condition means. Raises ValueError with the cause."""

    def takes(self, term: Term) -> bool:
        return isinstance(term, _TERMS.get(self.attribute.match, str))

    def value(self, cell: str) -> str | int | None:
        """The attribute's value in a record that has `cell` in the filter's column."""
        return None if cell in _BLANKS else cell

    def show(self, term: Term) -> str:
        """The term as `where` spells it."""
        return str(term)

    def describe(self) -> str:
        target = f"the column {self.column}" if self.column else "something that is not shown"
        return f"filters {target} ({self.attribute.match})"


@dataclass(frozen=True)
class ChoiceFilter(Filter):
    @classmethod
    def of(cls, field: Field) -> ChoiceFilter:
        options = tuple(dict.fromkeys(option.value for option in field.options))
        return cls(field, Attribute(field.name, Match.EQUAL, options, shown=False))

    @cached_property
    def options_by_text(self) -> dict[str, str]:
        options = self.field.options
        by_value = {plain(option.value): option.value for option in options}
        by_text = by_value | {plain(option.label): option.value for option in options}
        marks = (
            dict.fromkeys(same, by_text[text])
            for same in _YES_AND_NO
            for text in same
            if text in by_text
        )
        return {text: value for mark in marks for text, value in mark.items()} | by_text

    def fill(self, term: Term) -> FormValues:
        return FormValues({self.field.name: str(term)}, (str(term),))

    def term(self, condition: Condition) -> Term:
        if condition.value in self.attribute.options:
            return condition.value
        if (value := self.options_by_text.get(plain(condition.value))) is None:
            labels = [option.label for option in self.field.options]
            raise ValueError(f"choose from: {', '.join(labels[:30])}{', ...' * (len(labels) > 30)}")
        return value

    def value(self, cell: str) -> str | int | None:
        options = self.options_by_text
        return options.get(cell.casefold()) or options.get(plain(cell), super().value(cell))


@dataclass(frozen=True)
class AlternativesFilter(ChoiceFilter):
    """The settings of something that always filters: letters, tabs, buttons or radio buttons."""

    settings: tuple[FormValues, ...] = ()
    """One for each option."""

    @classmethod
    def among(
        cls, name: str, label: str, settings: Mapping[Option, FormValues]
    ) -> AlternativesFilter:
        by_value = {option.value: option for option in reversed(list(settings))}
        options = tuple(option for option in settings if by_value[option.value] == option)
        field = Field(name, label, Role.CHOICE, default={}, blank=None, options=options)
        values = tuple(option.value for option in options)
        attribute = Attribute(name, Match.EQUAL, values, shown=False, exhaustive=True)
        return cls(field, attribute, settings=tuple(settings[option] for option in options))

    def fill(self, term: Term) -> FormValues:
        return self.settings[self.attribute.options.index(str(term))]

    def takes(self, term: Term) -> bool:
        return term in self.attribute.options

    def describe(self) -> str:
        return f"always filters, so each of its {len(self.settings):,} settings is read"


@dataclass(frozen=True)
class TextFilter(Filter):
    beside: FormValues = NO_VALUES
    """The operator and subject that go with the text."""
    any_of: tuple[str, FormValues] = (" ", NO_VALUES)
    """What joins alternatives, and the operator that they need."""
    wildcard: str = ""

    @classmethod
    def of(cls, field: Field, match: Match, beside: FormValues = NO_VALUES) -> TextFilter:
        attribute = Attribute(
            field.name, match, shown=False, min_length=field.hints.min_length or 0
        )
        return cls(field, attribute, None, _unprompted(field) | beside)

    def fill(self, term: Term) -> FormValues:
        beside, text = self.beside, self.show(term)
        if isinstance(term, Words) and term.any_of:
            beside |= self.any_of[1]
        typed = term.words if isinstance(term, Words) else (text,)
        return beside | FormValues({self.field.name: text}, typed)

    def term(self, condition: Condition) -> Term:
        if condition.ends[0] != condition.value:
            raise ValueError("that field takes a text, not a range")
        is_words = self.attribute.match is Match.WORDS
        return Words(tuple(condition.value.split())) if is_words else condition.value

    def show(self, term: Term) -> str:
        if not isinstance(term, Words):
            return f"{term}{self.wildcard}"
        joiner = self.any_of[0] if term.any_of else " "
        return joiner.join(word + self.wildcard * term.prefix for word in term.words)


@dataclass(frozen=True)
class RangeFilter(Filter):
    scale: Scale = _WHOLE_NUMBERS
    spelling: str = ISO
    """How the form wants a value: a date format, or the decimal point."""
    padding: tuple[int, int] = (0, 0)
    """The ticks by which each bound is moved outward, where the site excludes it."""

    @classmethod
    def of(cls, field: Field, scale: Scale, spelling: str) -> RangeFilter:
        low, high = bounds_of(field)
        stated = Dates() if isinstance(scale, Dates) else Numbers(scale.decimals)
        hinted = Span(stated.tick(low.hints.min or ""), stated.tick(high.hints.max or ""))
        if "%y" in spelling:
            hinted = Span(
                _FIRST_DAY_OF_SHORT_YEARS, date(date.today().year + 1, 12, 31).toordinal()
            )
        ticks = (stated.tick(option.value) for option in (*low.options, *high.options))
        listed = [tick for tick in ticks if tick is not None] or _listed_days(low)
        attribute = Attribute(
            field.name,
            Match.RANGE,
            shown=False,
            bounds=Span(min(listed), max(listed)) if listed else hinted,
            open_ended=False,
            max_width=1 if low is high else None,
            continuous=isinstance(scale, Numbers) and scale.decimals > 0,
            is_date=isinstance(scale, Dates),
            present=_present(field, scale),
        )
        return cls(field, attribute, scale=scale, spelling=spelling)

    def fill(self, term: Term) -> FormValues:
        assert isinstance(term, Span)
        low, high = bounds_of(self.field)
        ends = (low, term.low, -self.padding[0]), (high, term.high, self.padding[1])
        return FormValues.join(
            self._write(bound, tick + padding) for bound, tick, padding in ends if tick is not None
        )

    def _write(self, bound: Bound, tick: int) -> FormValues:
        if isinstance(self.scale, Numbers):
            text = self.scale.text(tick).replace(".", self.spelling)
        else:
            day = date.fromordinal(min(max(tick, _FIRST_DAY), _LAST_DAY))
            if bound.parts or self.spelling == ISO:
                return FormValues(bound.values(day), () if bound.parts else (day.isoformat(),))
            text = day.strftime(self.spelling)
        return FormValues({bound.name: text}, (text,))

    def term(self, condition: Condition) -> Term:
        ticks = [self._ticks_of(end)[i] if end else None for i, end in enumerate(condition.ends)]
        if ticks[0] is not None and ticks[1] is not None and ticks[0] > ticks[1]:
            raise ValueError("the range ends before it starts")
        return Span(*ticks)

    def span_in(self, form_values: FormValues) -> Span | None:
        """The span that these values ask for; None if one is not in the spelling that we write."""
        ticks: list[int | None] = []
        ends = self.field.low, self.field.high
        for bound, padding in zip(ends, (self.padding[0], -self.padding[1]), strict=True):
            text = str(form_values.values.get(bound.name, "")) if bound else ""
            try:
                ticks.append(self._tick_spelt(text) + padding if text else None)
            except ValueError:
                return None
        return Span(*ticks) if ticks != [None, None] else None

    def _tick_spelt(self, text: str) -> int:
        if isinstance(self.scale, Dates):
            return datetime.strptime(text, self.spelling).toordinal()
        return self._ticks_of(text.replace(self.spelling, "."))[0]

    def _ticks_of(self, text: str) -> tuple[int, int]:
        """The first and last tick of what the user wrote."""
        if isinstance(self.scale, Dates):
            first, last = days_of(text)
            return first.toordinal(), last.toordinal()
        places = self.scale.decimals
        if not re.fullmatch(rf"-?\d{{1,18}}(\.\d{{0,{places}}}0*)?", text):
            raise ValueError(f"write plain numbers, such as {self.scale.text(25 * 10**places)}")
        return (int(Decimal(text).scaleb(places)),) * 2

    def value(self, cell: str) -> str | int | None:
        return self.scale.tick(cell)

    def show(self, term: Term) -> str:
        assert isinstance(term, Span)
        low, high = (
            "" if tick is None else self.scale.text(tick) for tick in (term.low, term.high)
        )
        return low if low == high else f"{low}..{high}"


def lenient_operator(field: Field) -> FormValues:
    """The choice of a box's operator under which a part of a value finds it, if there is one."""
    if operator := field.operator:
        for op in _FOR_KEYWORDS if field.is_keywords else _FOR_A_COLUMN:
            if op in operator.options:
                return FormValues({operator.name: operator.options[op]})
    return NO_VALUES


def _unprompted(field: Field) -> FormValues:
    """A choice for an operator or a subject that stands at its prompt and so voids any text."""
    values = {}
    if (operator := field.operator) and operator.default is None:
        usable = (op for op in (Op.CONTAINS, Op.PREFIX, Op.EQUAL) if op in operator.options)
        # Where the others only compare, the blank option is the plain search.
        if op := next(usable, None) or min(operator.options.keys() - _COMPARISONS, default=None):
            values[operator.name] = operator.options[op]
    if (subject := field.subject) and not subject.default and subject.everything is None:
        values[subject.name] = subject.options[0].value
    return FormValues(values)


def _present(field: Field, scale: Scale) -> int | None:
    if isinstance(scale, Dates):
        return date.today().toordinal()
    return (
        date.today().year
        if field.value_type is ValueType.YEAR or isinstance(scale, Years)
        else None
    )


def bounds_of(field: Field) -> tuple[Bound, Bound]:
    """A range's two ends. A lone box for a date or a number is both."""
    if field.low and field.high:
        return field.low, field.high
    box = field.low or field.high or Bound(field.name, hints=field.hints)
    return box, box


def _listed_days(bound: Bound) -> list[int]:
    """The first and last day of each year that a split date offers."""
    options = bound.parts["year"].options if "year" in bound.parts else ()
    years = [year for option in options if (year := Years().tick(option.label))]
    return [date(year, *day).toordinal() for year in years for day in ((1, 1), (12, 31))]
