"""The HTML standard's value sanitisation: what an `<input>` holds, given its `value` attribute."""

import calendar
import math
import re
from datetime import date
from decimal import ROUND_FLOOR, Decimal

from hwcrawl.forms.dom import Node

SPACE = " \t\n\f\r"

_NUMBER = re.compile(r"-?(\d+|\d*\.\d+)([eE][-+]?\d{1,4})?", re.ASCII)
_MONTH = r"(?P<year>(?!0+-)\d{4,6})-(?P<month>0[1-9]|1[0-2])"
_DATE = rf"{_MONTH}-(?P<day>0[1-9]|[12]\d|3[01])"
_TIME = r"(?P<minute>([01]\d|2[0-3]):[0-5]\d)(?P<second>:[0-5]\d(\.\d{1,3})?)?"
_MOMENTS = {
    "date": _DATE,
    "month": _MONTH,
    "week": r"(?P<year>(?!0+-)\d{4,6})-W(?P<week>0[1-9]|[1-4]\d|5[0-3])",
    "time": _TIME,
    "datetime-local": f"(?P<date>{_DATE})[T ]{_TIME}",
}
TEXT_KINDS = frozenset(
    {"text", "search", "tel", "url", "email", "password", "number", "range", "color", *_MOMENTS}
)


def sanitise(kind: str, node: Node) -> str:
    """The starting value of an input of one of the `TEXT_KINDS`."""
    value = node.get("value")
    if kind in _MOMENTS:
        return _moment(kind, value)
    if kind == "number":
        return "" if _number(value) is None else value
    if kind == "range":
        return _slider(node)
    if kind == "color":
        return _colour(value)
    value = value.replace("\r", "").replace("\n", "")
    if kind == "email" and "multiple" in node:
        return ",".join(address.strip(SPACE) for address in value.split(","))
    return value.strip(SPACE) if kind in ("email", "url") else value


def _number(text: str) -> Decimal | None:
    return Decimal(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def _colour(value: str) -> str:
    value = value.strip(SPACE).lower()
    if re.fullmatch("#[0-9a-f]{3}", value):
        return "#" + "".join(digit * 2 for digit in value[1:])
    return value if re.fullmatch("#[0-9a-f]{6}", value) else "#000000"


def _moment(kind: str, value: str) -> str:
    match = re.fullmatch(_MOMENTS[kind], value, re.ASCII)
    if match is None:
        return ""
    parts = match.groupdict()
    year = 2000 + int(parts.get("year", 0)) % 400  # The calendar repeats every 400 years.
    if "day" in parts and int(match["day"]) > calendar.monthrange(year, int(match["month"]))[1]:
        return ""
    if "week" in parts and int(match["week"]) > date(year, 12, 28).isocalendar().week:
        return ""
    if kind != "datetime-local":
        return value
    seconds = re.sub(r"(\.\d*?)0*$", r"\1", match["second"] or "").removesuffix(".")
    return f"{match['date']}T{match['minute']}{'' if seconds == ':00' else seconds}"


def _slider(node: Node) -> str:
    """The value, or else the midpoint, moved to the nearest step within the bounds."""
    minimum, maximum, given, step = (_number(node.get(a)) for a in ("min", "max", "value", "step"))
    low = minimum or Decimal(0)
    high = max(low, Decimal(100) if maximum is None else maximum)
    value = (low + high) / 2 if given is None else min(max(given, low), high)
    if node.get("step").lower() != "any":
        step = step if step and step > 0 else Decimal(1)
        base = (given or low) if minimum is None else minimum
        steps = ((value - base) / step + Decimal("0.5")).to_integral_value(ROUND_FLOOR)
        nearest = base + steps * step
        on_step = (nearest, nearest - step, nearest + step)
        value = next((point for point in on_step if low <= point <= high), value)
    if given == value and minimum is None and "E+" in str(given):
        return str(given).lower()  # Chromium keeps a positive exponent.
    return f"{value.normalize():f}"
