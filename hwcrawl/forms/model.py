"""What a query form can ask: its fields, and how each one is set.

The terms follow Shu, Meng, He and Yu, "Querying Capability Modeling and Construction of Deep Web
Sources". A field with its operator is their *attribute union*, a subject offers their *exclusive
attributes*, and a field with no blank is their *type I* attribute. All of it is read from the
markup, so all of it is a guess until an experiment has checked it.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum, auto

from hwcrawl.forms.controls import Control, Option
from hwcrawl.forms.entries import Values
from hwcrawl.forms.errors import FormError
from hwcrawl.safety import Setting


class Role(StrEnum):
    TEXT = auto()
    CHOICE = auto()
    FLAG = auto()
    """A lone checkbox."""
    RANGE = auto()
    SORT = auto()
    PAGE_SIZE = auto()
    COLUMNS = auto()
    """Chooses the columns that are shown."""
    DISPLAY = auto()
    STORE = auto()
    """Stores or sends something, so it is never changed."""

    @property
    def filters(self) -> bool:
        return self in (Role.TEXT, Role.CHOICE, Role.FLAG, Role.RANGE)


class Op(StrEnum):
    EQUAL = auto()
    NOT_EQUAL = auto()
    PREFIX = auto()
    SUFFIX = auto()
    CONTAINS = auto()
    NOT_CONTAINS = auto()
    LIKE = auto()
    """Takes wildcards or a regular expression."""
    AT_LEAST = auto()
    AT_MOST = auto()
    ABOVE = auto()
    BELOW = auto()
    BETWEEN = auto()
    ONE_OF = auto()
    ALL_WORDS = auto()
    ANY_WORD = auto()
    PHRASE = auto()
    IS_EMPTY = auto()
    NOT_EMPTY = auto()


class ValueType(StrEnum):
    TEXT = auto()
    NUMBER = auto()
    DATE = auto()
    YEAR = auto()
    MONTH = auto()
    TIME = auto()
    DATETIME = auto()
    EMAIL = auto()
    CODE = auto()
    """An identifier, such as an ISBN, a postcode or a case number."""


@dataclass(frozen=True, slots=True)
class Hints:
    """What a control and its label say about the values that it takes."""

    min: str | None = None
    max: str | None = None
    step: str | None = None
    pattern: str | None = None
    placeholder: str | None = None
    datalist: tuple[str, ...] = ()
    min_length: int | None = None
    max_length: int | None = None
    required: bool = False
    op: Op | None = None
    """How the label says that the value is compared, as in "Name starts with"."""


@dataclass(frozen=True, slots=True)
class Operator:
    """A control that says how a field's value is compared."""

    name: str
    options: Mapping[Op, str]
    default: Op | None


@dataclass(frozen=True, slots=True)
class Subject:
    """A control that says which column a box searches."""

    name: str
    options: tuple[Option, ...]
    everything: str | None
    """The value that searches all columns, if there is one."""
    default: str | None


@dataclass(frozen=True, slots=True)
class Bound:
    """One end of a range: a box, a list, or a date in several parts."""

    name: str
    options: tuple[Option, ...] = ()
    hints: Hints = Hints()
    parts: Mapping[str, Control] = field(default_factory=dict)
    """The controls of a split date, under "year", "month" and "day"."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(control.name for control in self.parts.values()) or (self.name,)

    def values(self, value: str | date) -> Values:
        """The values that set this end. A split date takes a `date` or its ISO form."""
        if not self.parts:
            return {self.name: str(value)}
        try:
            day = date.fromisoformat(str(value))
        except ValueError:
            raise FormError(f"{self.name!r} takes a date, not {value!r}") from None
        return {c.name: _date_part(c, part, getattr(day, part)) for part, c in self.parts.items()}


@dataclass(frozen=True, slots=True)
class Field:
    """One thing that a person fills in, with every control that belongs to it."""

    name: str
    label: str
    role: Role
    default: Values
    blank: Values | None
    """The values that lift the filter; None if the form offers no way to."""
    options: tuple[Option, ...] = ()
    """A filter's choices leave out its "any" option."""
    multiple: bool = False
    low: Bound | None = None
    high: Bound | None = None
    operator: Operator | None = None
    subject: Subject | None = None
    value_type: ValueType = ValueType.TEXT
    hints: Hints = Hints()
    is_keywords: bool = False
    """Whether this looks like the box that searches everything."""
    is_hidden: bool = False
    setting: Setting | None = field(default=None, compare=False, repr=False)
    """What a visitor sees of it, by which `screen` judges whether it may be changed."""

    @property
    def names(self) -> tuple[str, ...]:
        """The names of all its controls."""
        helpers = (helper.name for helper in (self.operator, self.subject) if helper)
        return (*self.default, *helpers)


def _date_part(control: Control, part: str, number: int) -> str:
    if control.kind != "select":
        return f"{number:02}"
    if part == "month" and len(control.options) >= 12:
        # Months have names in any language, and are sometimes numbered from 0.
        months = [option for option in control.options if option.value][-12:]
        return months[number - 1].value
    for option in control.options:
        if str(number) in (option.label.strip(".").lstrip("0"), option.value.lstrip("0")):
            return option.value
    raise FormError(f"{control.name!r} does not list the {part} {number}")
