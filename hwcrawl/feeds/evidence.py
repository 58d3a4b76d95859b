"""Works out how one site writes one column, from all of its cells.

A column gets a type only if one reading fits every cell, and no other reading that fits gives other
values. So a single `007` keeps a column as text, and so does `01/02/2024` until some day is above
12 or a probe has shown the order.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime, time
from enum import Enum, auto
from functools import lru_cache, partial
from typing import Any, NamedTuple

from scrapy.utils.serialize import ScrapyJSONEncoder

from hwcrawl import notation
from hwcrawl.languages import phrases, words_of
from hwcrawl.notation import DATE_ORDERS, LOCALES, POINTS, WrittenDate

EXACT_DIGITS = 15
"""How many decimal digits a double, and so a spreadsheet, keeps."""
IDENTIFIER_DIGITS = 8
"""Amounts vary in length. Several numbers that all have one length, this or more, are codes."""
_YEARS = range(1600, 2400)
"""Other years have lost their century, or belong to another calendar (1403 in Iran, 2567 in
Thailand). The exception is 9999, which databases use for "no end"."""
_LONGEST_CELL = 60
_BEFORE_TIME = re.compile(r"^\.?(?: ?г\.)?(?:T|,? )?")

_to_json = ScrapyJSONEncoder(ensure_ascii=False).encode


class CellType(Enum):
    TEXT = auto()
    INTEGER = auto()
    DECIMAL = auto()
    DATE = auto()
    DATETIME = auto()
    BOOLEAN = auto()


def as_text(value: Any) -> str:
    """A value as text that can be encoded; lists and dicts as JSON."""
    text = _to_json(value) if isinstance(value, list | tuple | dict | bool) else str(value)
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


@dataclass(frozen=True, slots=True)
class CellFormat:
    """How a site writes a column."""

    type: CellType = CellType.TEXT
    read: Callable[[Any], Any] = as_text
    currency: str = ""
    currency_is_first: bool = False
    decimals: int | None = None
    """How many every cell shows, if they all show as many."""
    is_grouped: bool = False
    doubt: str = ""
    """Why a column that looks like dates or numbers stays text."""


class _Amount(NamedTuple):
    number: notation.WrittenNumber
    currency: str


@lru_cache(maxsize=2**12)
def _amount(text: str, point: str) -> _Amount | None:
    """The cell as a number and its currency, if that is all that it holds and no digit is lost."""
    # Accountants put a negative amount in brackets, but (2024) is a year.
    is_bracketed = text.startswith("(") and text.endswith(")") and not text[1:-1].isdigit()
    number = notation.read_number(f"-{text[1:-1]}" if is_bracketed else text, point)
    if not number:
        return None
    digits = number.whole + number.fraction
    has_leading_zero = number.whole.startswith("0") and number.whole != "0"
    is_minus_zero = number.is_negative and not digits.strip("0")
    if has_leading_zero or is_minus_zero or len(digits) > EXACT_DIGITS or not digits.isascii():
        return None
    if not (around := number.before + number.after):
        return _Amount(number, "")
    is_on_one_side = not (number.before and number.after)
    is_code = number.before.isalpha() and number.before.isascii()  # As in PEN123.
    currency = around.strip()
    if is_on_one_side and not is_code and currency and notation.is_currency(currency):
        return _Amount(number, currency)
    return None


def _read_number(point: str, value: Any) -> int | float:
    if isinstance(value, int | float):
        return value
    amount = _amount(str(value), point)
    assert amount, "every cell was read before"
    number = amount.number
    size = float(f"{number.whole}.{number.fraction}") if number.fraction else int(number.whole)
    return -size if number.is_negative else size


@lru_cache(maxsize=2**12)
def _moment(text: str) -> tuple[WrittenDate, time | None] | None:
    """The cell as a date and its time of day, if that is all that it holds."""
    if not (found := notation.find_date(text)):
        return None
    before, written, after = found
    if written.year not in _YEARS and written.year != date.max.year:
        return None
    if before and not notation.is_weekday(before):
        return None
    if not (clock := _BEFORE_TIME.sub("", after)):
        return written, None
    time_of_day = notation.read_time(clock)
    return None if time_of_day is None else (written, time_of_day)


def _read_moment(order: str, locale: str, value: Any) -> date | None:
    moment = _moment(str(value))
    assert moment, "every cell was read before"
    written, time_of_day = moment
    day = written.read(order, locale)
    return datetime.combine(day, time_of_day) if day and time_of_day is not None else day


@dataclass(slots=True)
class _Numbers:
    """What the cells show when they are read with one decimal point."""

    point: str
    currencies: set[str] = field(default_factory=set)
    decimals: set[int] = field(default_factory=set)
    lengths: set[int] = field(default_factory=set)
    count: int = 0
    largest: int = 0
    currency_is_first: bool = False
    is_grouped: bool = False
    has_trailing_zero: bool = False
    has_round_fraction: bool = False

    def accepts(self, text: str) -> bool:
        if not (amount := _amount(text, self.point)):
            return False
        number, currency = amount
        if currency or text != "0":  # Nothing is nothing in any currency.
            self.currencies.add(currency)
        self.count += 1
        self.decimals.add(len(number.fraction))
        self.lengths.add(len(number.whole))
        self.largest = max(self.largest, int(number.whole))
        self.currency_is_first |= bool(number.before)
        self.is_grouped |= number.is_grouped
        self.has_trailing_zero |= len(number.fraction) > 1 and number.fraction.endswith("0")
        self.has_round_fraction |= number.fraction.endswith("00")
        return True

    @property
    def currency(self) -> str:
        return max(self.currencies, default="")

    @property
    def has_decimals(self) -> bool:
        return any(self.decimals)

    @property
    def is_like_versions(self) -> bool:
        """Prices such as 4.50 and 4.25 are numbers, but 1.10 beside 1.1 or 17 is none."""
        is_bare = not (self.currency or self.is_grouped)
        return is_bare and self.has_trailing_zero and len(self.decimals) > 1

    @property
    def is_unlikely_price(self) -> bool:
        """Only a price for each unit, such as 1.659 for fuel, has more decimals than its coins."""
        if not self.currency or max(self.decimals) <= notation.currency_decimals(self.currency):
            return False
        return self.largest >= 10 or self.has_round_fraction


class ColumnEvidence:
    """The readings that fit every cell so far."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._numbers = [_Numbers(point) for point in POINTS]
        self._dates: set[WrittenDate] | None = set()
        self._has_times = False
        self._own_types: set[type] = set()
        """Of the values that are not text, as those of a JSON reply may be."""
        self._has_texts = False
        self._is_text = name == "_id"

    def see(self, value: Any) -> None:
        if self._is_text:
            return
        if isinstance(value, int | float):
            self._own_types.add(type(value))
            self._dates = None
            is_exact = abs(value) < 10**EXACT_DIGITS or isinstance(value, float)
            self._is_text = not (is_exact and math.isfinite(value))
            return
        text = str(value)
        self._has_texts = True
        if len(text) > _LONGEST_CELL:
            self._is_text = True
            return
        self._numbers = [numbers for numbers in self._numbers if numbers.accepts(text)]
        if self._dates is not None:
            if moment := _moment(text):
                self._dates.add(moment[0])
                self._has_times |= moment[1] is not None
            else:
                self._dates = None
        self._is_text = not self._numbers and self._dates is None

    def shown_point(self) -> str | None:
        """The decimal point, if this column shows it and is written for people to read.

        A bare 52.52 shows nothing: a site may write coordinates so, and its amounts as 1.234,50.
        """
        if self._is_text or len(self._numbers) != 1:
            return None
        [numbers] = self._numbers
        is_for_people = numbers.is_grouped or numbers.currency or numbers.point == ","
        return numbers.point if is_for_people else None

    def format(self, date_order: str | None, site_point: str | None) -> CellFormat:
        """`date_order` is what a probe showed, and `site_point` what other columns show."""
        if self._is_text:
            return CellFormat()
        if bool in self._own_types:
            is_pure = self._own_types == {bool} and not self._has_texts
            return CellFormat(CellType.BOOLEAN, bool) if is_pure else CellFormat()
        if self._dates:
            return self._date_format(self._dates, date_order)
        return self._number_format(site_point)

    def _date_format(self, dates: set[WrittenDate], probed_order: str | None) -> CellFormat:
        names = {written.month for written in dates if isinstance(written.month, str)}
        is_english = all(notation.month_number(name, "en") for name in names)
        readings: dict[tuple[str, str], list[date | None]] = {}
        for locale in ["en"] if is_english else LOCALES:
            if all(notation.month_number(name, locale) for name in names):
                for order in DATE_ORDERS:
                    days = [written.read(order, locale) for written in dates]
                    if all(days):
                        readings[order, locale] = days
        readings = {
            how: days for how, days in readings.items() if how[0] == probed_order
        } or readings
        if not readings:
            return CellFormat()
        how, days = readings.popitem()
        if any(other != days for other in readings.values()):
            doubt = "its month names" if names else "its days and months"
            return CellFormat(doubt=f"{doubt} cannot be told apart")
        cell_type = CellType.DATETIME if self._has_times else CellType.DATE
        return CellFormat(cell_type, partial(_read_moment, *how))

    def _number_format(self, site_point: str | None) -> CellFormat:
        readings = [numbers for numbers in self._numbers if not numbers.is_like_versions]
        if len(readings) > 1:
            readings = [numbers for numbers in readings if not numbers.is_unlikely_price]
        if not readings:
            return CellFormat()
        if len(readings) > 1 and any(numbers.has_decimals for numbers in readings):
            readings = [numbers for numbers in readings if numbers.point == site_point]
            if not readings:
                return CellFormat(doubt="its separator may mark decimals or thousands")
        numbers = readings[0]
        if len(numbers.currencies) > 1:
            return CellFormat(doubt="its amounts are not all in one currency")
        if self._holds_identifiers(numbers):
            return CellFormat()
        has_floats = float in self._own_types
        has_one_length = len(numbers.decimals) == 1 and not has_floats
        return CellFormat(
            CellType.DECIMAL if numbers.has_decimals or has_floats else CellType.INTEGER,
            partial(_read_number, numbers.point),
            currency=numbers.currency,
            currency_is_first=numbers.currency_is_first,
            decimals=max(numbers.decimals) if has_one_length else None,
            is_grouped=numbers.is_grouped,
        )

    def _holds_identifiers(self, numbers: _Numbers) -> bool:
        if numbers.currency or not numbers.count:
            return False
        # "Case number" names a code, but "Number of rooms" does not.
        last_word = words_of(self._name).rpartition(" ")[2]
        if phrases("code").equals(last_word) or phrases("phone").within(self._name):
            return True
        has_one_length = len(numbers.lengths) == 1 and numbers.count > 2
        is_long = max(numbers.lengths) >= IDENTIFIER_DIGITS
        is_named_amount = phrases("number").within(self._name)
        return has_one_length and is_long and not (numbers.has_decimals or is_named_amount)
