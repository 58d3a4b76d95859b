"""Dates and numbers as sites write them, taken apart for the probes and for typed feeds.

One cell seldom tells whether 01/02 is in January, or whether 1.234 has decimals. So nothing here
guesses: the caller chooses a reading, from the whole column or by experiment.

The names of months, weekdays and currencies come from the Unicode CLDR, through Babel. Each
language's are loaded only when an earlier language did not have the name.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from datetime import date, time
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from babel import Locale
    from babel.localedata import LocaleDataDict

LOCALES = (
    *("en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru", "sv", "da", "no", "fi", "cs", "sk"),
    *("hu", "ro", "tr", "uk", "bg", "el", "hr", "sl", "sr_Latn", "et", "lv", "lt", "ca", "is"),
    *("id", "de_AT", "ar", "he", "hi", "ja", "zh"),
)
"""Whose names are read, the commonest on the web first. Each takes some milliseconds to load."""
DATE_ORDERS = ("dmy", "mdy")
POINTS = (".", ",")

_NAME = r"[^\W\d_][^\s\d.,/-]{2,}"
_ORDINAL = r"(?:st|nd|rd|th|er|\.?º|\.)?"
_NUMERIC_DATE = re.compile(r"(?<!\d)(\d{1,4})[-/.年년] ?(\d{1,2})[-/.月월] ?(\d{1,4})(?!\d)[日일]?")
_NAMED_DATES = (
    re.compile(
        rf"(?<!\d)(?P<day>\d\d?){_ORDINAL}[ /-](?:de )?(?P<month>{_NAME})\.?,?[ /-](?:de )?"
        r"(?P<year>\d{4})"
    ),
    re.compile(rf"(?<!\w)(?P<month>{_NAME})\.? (?P<day>\d\d?){_ORDINAL},? (?P<year>\d{{4}})"),
    re.compile(rf"(?<!\d)(?P<year>\d{{4}})\. (?P<month>{_NAME})\.? (?P<day>\d\d?)(?!\d)"),
)
_TIME = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d{1,6}))?)?(?:\s?([ap])\.?m\.?)?", re.IGNORECASE
)
_SHORTEST_ABBREVIATION = 3


def _number_pattern(point: str, group: str) -> re.Pattern[str]:
    unit = r"[^\d\-−]{0,4}?"
    in_thousands = rf"[1-9]\d{{0,2}}(?:[{group} \xa0\u202f'’]\d{{3}})+"
    in_lakhs = rf"[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}" if group == "," else "(?!)"
    return re.compile(
        rf"(?P<before>{unit})(?P<sign>[-−]?)(?P<inside>{unit})"
        rf"(?P<whole>{in_thousands}|{in_lakhs}|\d{{1,18}})(?:[{point}](?P<fraction>\d+))?"
        r"(?P<after>\D{0,12})"
    )


_NUMBERS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


class WrittenDate(NamedTuple):
    """A date's parts. If `can_swap`, the day and the month stand in the order in the text."""

    year: int
    month: int | str
    """Its number or its name."""
    day: int
    can_swap: bool = False

    def read(self, order: str = "dmy", locale: str | None = None) -> date | None:
        """A month's name is read in `locale`, or else in the first language that has it."""
        month, day = self.month, self.day
        if isinstance(month, str):
            name = month
            numbers = (month_number(name, each) for each in ([locale] if locale else LOCALES))
            month = next(filter(None, numbers), 0)
        elif self.can_swap and order == "mdy":
            month, day = day, month
        # As in most software, two digits stand for a year from 1950 to 2049.
        year = self.year if self.year > 99 else 1950 + (self.year + 50) % 100
        try:
            return date(year, month, day)
        except ValueError:
            return None


class WrittenNumber(NamedTuple):
    """A number's digits, and the text around them, such as a currency or a unit."""

    is_negative: bool
    whole: str
    fraction: str
    is_grouped: bool
    before: str
    after: str


def find_date(text: str) -> tuple[str, WrittenDate, str] | None:
    """The text before the first date, the date, and the text after it.

    >>> find_date("Tue, 6th August 2013 9:30")
    ('Tue, ', WrittenDate(year=2013, month='August', day=6, can_swap=False), ' 9:30')
    """
    if found := _NUMERIC_DATE.search(text):
        first, second, third = map(int, found.groups())
        if len(found[1]) == 4:
            written = WrittenDate(first, second, third)
        else:
            written = WrittenDate(third, second, first, can_swap=True)
    elif found := next(filter(None, (pattern.search(text) for pattern in _NAMED_DATES)), None):
        written = WrittenDate(int(found["year"]), found["month"], int(found["day"]))
    else:
        return None
    return text[: found.start()], written, text[found.end() :]


def read_time(text: str) -> time | None:
    """A time of day that names no zone, such as `16:05` or `4:05 p.m.`."""
    if not (found := _TIME.fullmatch(text)):
        return None
    hour, minute, second = (int(part or 0) for part in found.group(1, 2, 3))
    if half := found[5]:
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    try:
        return time(hour, minute, second, int((found[4] or "").ljust(6, "0")))
    except ValueError:
        return None


def read_number(text: str, point: str) -> WrittenNumber | None:
    """The text's one number, if it can be read with this decimal point.

    >>> read_number("-1.234,50 €", ",")[:3]
    (True, '1234', '50')
    """
    if not (found := _NUMBERS[point].fullmatch(text)):
        return None
    whole = found["whole"]
    is_grouped = not whole.isdigit()
    return WrittenNumber(
        is_negative=bool(found["sign"]),
        whole=re.sub(r"\D", "", whole) if is_grouped else whole,
        fraction=found["fraction"] or "",
        is_grouped=is_grouped,
        before=found["before"] + found["inside"],
        after=found["after"],
    )


@lru_cache(maxsize=4096)
def month_number(name: str, locale: str) -> int | None:
    """By a month's name or abbreviation, or by a start that only one month has ("Sept")."""
    names, plain = _month_names(locale), _plain(name)
    if plain in names:
        return names[plain]
    months = {number for known, number in names.items() if known.startswith(plain)}
    return months.pop() if len(months) == 1 and len(plain) >= _SHORTEST_ABBREVIATION else None


@lru_cache(maxsize=256)
def is_weekday(name: str) -> bool:
    return any(_plain(name) in _weekday_names(locale) for locale in LOCALES)


@lru_cache(maxsize=256)
def is_currency(text: str) -> bool:
    """Whether `text` is a currency's sign, code or local symbol: `€`, `US$`, `CHF` or `zł`."""
    if any(unicodedata.category(character) == "Sc" for character in text):
        return re.fullmatch(r"[A-Z]{0,3}\W", text) is not None
    if len(text) == 1 and text.isascii():  # R12 is a code far more often than twelve rand.
        return False
    symbols = (_locale(name).currency_symbols.values() for name in LOCALES)
    is_code = text in _locale("en").currencies
    return is_code or any(text in known or text.rstrip(".") in known for known in symbols)


def currency_decimals(currency: str) -> int:
    """How many decimals an amount in this currency usually has."""
    from babel.numbers import get_currency_precision

    return get_currency_precision(currency)


@cache
def _month_names(locale: str) -> dict[str, int]:
    return dict(_names(_locale(locale).months))


@cache
def _weekday_names(locale: str) -> dict[str, int]:
    return dict(_names(_locale(locale).days))


def _names(table: LocaleDataDict) -> Iterator[tuple[str, int]]:
    # Slavic and Finnish names have one form inside a date, and another on their own.
    for context in "format", "stand-alone":
        for width in "wide", "abbreviated":
            for number, name in table[context][width].items():
                yield _plain(name.split()[-1].removeprefix("d’")), number


@cache
def _locale(name: str) -> Locale:
    from babel import Locale

    return Locale.parse(name)


def _plain(name: str) -> str:
    """Sites leave out accents and dots, and change the case."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if letter.isalnum())
