"""Progress and summaries as plain lines."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from hwcrawl.outcome import Missing, Status, Summary
from hwcrawl.report.contents import SiteReport

VERDICTS = {
    Status.COMPLETE: "Complete",
    Status.EXHAUSTED: "Exhausted (not proved complete)",
    Status.BUDGET: "Stopped early (budget)",
    Status.INTERRUPTED: "Interrupted",
    Status.BLOCKED: "Blocked",
    Status.FAILED: "Failed",
}
_MISSING_SHOWN = 5
# Control characters, which can drive a terminal; marks that reorder text; non-characters.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")


def inert(text: str, limit: int = 1000) -> str:
    """A site's text as one harmless line of at most `limit` characters."""
    return _ACTIVE.sub(" ", text if len(text) <= limit else text[: limit - 1] + "…")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 48 * 3600 else f"{seconds / 86400:.1f} days"


def coverage(bounds: tuple[float, float] | None) -> str:
    """Rounded down, so that nothing short of everything reads as 100%."""
    if bounds is None:
        return "unknown"
    low, high = (f"{math.floor(round(bound * 1000, 9)) / 10:g}%" for bound in bounds)
    return low if low == high else f"{low} to {high}"


def local_time(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M %Z}"


def summary_lines(summary: Summary) -> list[str]:
    figures = f"{counted(summary.items, 'item')}, {counted(summary.requests, 'request')}"
    if summary.status is Status.COMPLETE and not (summary.coverage or summary.items):
        figures = counted(summary.requests, "request")  # An inspection has no items to give.
    elif summary.coverage or summary.items:
        figures += f", coverage {coverage(summary.coverage)}"
    details = [summary.reason, f"{figures}.", *map(_gap, summary.missing[:_MISSING_SHOWN])]
    if (more := len(summary.missing) - _MISSING_SHOWN) > 0:
        details.append(f"Missing: {more:,} more, listed in summary.json.")
    if summary.reused_from:
        details.append(f"Reused from the run that ended {local_time(summary.reused_from)}.")
    lines = [f"{VERDICTS[summary.status]}: {summary.url}", *(f"  {line}" for line in details)]
    return [inert(line) for line in lines]


def account_lines(account: SiteReport) -> list[str]:
    width = max(map(len, account.facts), default=0)
    lines = [f"{name:{width}}  {fact}" for name, fact in account.facts.items()]
    lines += ["", "Fields"] if account.fields else []
    for name, label, role, finding in account.fields:
        lines.append(f'  {name} ("{label}"): {role}{f", {finding}" if finding else ""}')
    for number, sample in enumerate(account.samples, 1):
        lines += ["", f"Record {number}", *(f"  {name}: {cell}" for name, cell in sample.items())]
    return [inert(line, 200) for line in lines]


def totals_line(summaries: Sequence[Summary]) -> str:
    counts = Counter(summary.status for summary in summaries)
    statuses = ", ".join(f"{counts[status]:,} {status}" for status in Status if counts[status])
    items = counted(sum(summary.items for summary in summaries), "item")
    requests = counted(sum(summary.requests for summary in summaries), "request")
    return f"{counted(len(summaries), 'site')}: {statuses}. {items}, {requests}."


def _gap(gap: Missing) -> str:
    count = "an unknown number" if gap.count is None else f"{gap.count:,}"
    return f"Missing: {count} from {inert(gap.query, 200) or 'the whole search'}: {gap.reason}"
