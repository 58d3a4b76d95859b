"""The ways in which a page may write a value that its export gives raw."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal
from functools import partial
from urllib.parse import quote, quote_plus

from hwcrawl.notation import find_date

Spelling = Callable[[str], str]
"""Leaves a value as it is if it is not of the kind that it writes."""

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_DATE_FORMS = (
    "{y}-{m:02}-{d:02}", "{d:02}/{m:02}/{y}", "{m:02}/{d:02}/{y}", "{d}/{m}/{y}", "{m}/{d}/{y}",
    "{d:02}.{m:02}.{y}", "{d}.{m}.{y}", "{d:02}-{m:02}-{y}", "{m:02}-{d:02}-{y}",
    "{y}/{m:02}/{d:02}", "{d} {date:%B} {y}", "{d} {date:%b} {y}", "{d:02} {date:%b} {y}",
    "{date:%B} {d}, {y}", "{date:%b} {d}, {y}", "{date:%b} {d:02}, {y}",
)  # fmt: skip
_GROUPS_AND_POINTS = (",", "."), (".", ","), (" ", ","), ("", "."), ("", ",")


def plain(value: str) -> str:
    """As a browser shows it."""
    return " ".join(value.split())


def spellings_of(example: str) -> Iterator[Spelling]:
    """Those that suit a value like this one, the plainest first."""
    yield plain
    if _day(example):
        yield from (partial(_as_date, form) for form in _DATE_FORMS)
    elif _NUMBER.fullmatch(example):
        for decimals in None, 2:
            yield from (partial(_as_number, *marks, decimals) for marks in _GROUPS_AND_POINTS)
    else:
        yield from (partial(quote, safe=""), quote, quote_plus, _lower, _upper)


def _lower(value: str) -> str:
    return plain(value).lower()


def _upper(value: str) -> str:
    return plain(value).upper()


def _day(value: str) -> date | None:
    """Only where the value leaves no doubt which part is the month."""
    found = find_date(value)
    return found[1].read() if found and not (found[0] or found[1].can_swap) else None


def _as_date(form: str, value: str) -> str:
    day = _day(value)
    return form.format(y=day.year, m=day.month, d=day.day, date=day) if day else plain(value)


def _as_number(group: str, point: str, decimals: int | None, value: str) -> str:
    if not _NUMBER.fullmatch(value):
        return plain(value)
    text = f"{Decimal(value):,}" if decimals is None else f"{Decimal(value):,.{decimals}f}"
    return text.translate({ord(","): group, ord("."): point})
