"""The syntax of the `where` argument."""

from __future__ import annotations

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple
from urllib.parse import unquote

# An ampersand parts two conditions only before "name=", so "AT&T" stays one value.
_BETWEEN_CONDITIONS = re.compile(r"&(?=[^&=]+=)")
_DAYS_AGO = re.compile(r"-(\d{1,5})d", re.IGNORECASE)
_NAMED_DAYS = {"today": 0, "yesterday": 1}


class Condition(NamedTuple):
    """A control's name or label, and a value or a range such as `10..20`."""

    field: str
    value: str

    @property
    def ends(self) -> tuple[str, str]:
        """The value as a range; an open end is empty. On its own, `-7d` reaches until today."""
        if _DAYS_AGO.fullmatch(self.value):
            return self.value, "today"
        low, dots, high = self.value.partition("..")
        return (low.strip(), high.strip()) if dots else (low, low)

    @property
    def depends_on_today(self) -> bool:
        return any(_days_ago(end) is not None for end in self.ends)


class ExactValue(Condition):
    """A value from a user's table, in which `..` and `-7d` are only text."""

    @property
    def ends(self) -> tuple[str, str]:
        return self.value, self.value


def _days_ago(text: str) -> int | None:
    found = _DAYS_AGO.fullmatch(text)
    return int(found[1]) if found else _NAMED_DAYS.get(text.lower())


def days_of(text: str) -> tuple[date, date]:
    """The first and last day of a year, a month or a single day."""
    if (days := _days_ago(text)) is not None:
        return (date.today() - timedelta(days),) * 2
    try:
        if not (period := re.fullmatch(r"(\d{4})(?:-(\d\d))?", text)):
            return (date.fromisoformat(text),) * 2
        year, first, last = int(period[1]), int(period[2] or 1), int(period[2] or 12)
        return date(year, first, 1), date(year, last, monthrange(year, last)[1])
    except ValueError:
        raise ValueError(
            "write dates as YYYY-MM-DD, YYYY-MM, YYYY, today, yesterday or -7d"
        ) from None


def conditions(text: str) -> tuple[Condition, ...]:
    """Parse `origin=JFK&date=2013-01-01..2013-01-05`."""
    found: dict[str, str] = {}
    for part in _BETWEEN_CONDITIONS.split(text.strip("&")):
        field, _, value = (unquote(piece).strip() for piece in part.partition("="))
        if not field or not value.strip(". "):
            raise ValueError("write name=value or name=low..high, joined by &")
        if field in found:
            raise ValueError(f"{field} is given twice; run once for each value")
        found[field] = value
    return tuple(Condition(*pair) for pair in sorted(found.items()))
