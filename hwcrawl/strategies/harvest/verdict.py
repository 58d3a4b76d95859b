"""Puts what a walk has shown into plain words and a range of coverage."""

from __future__ import annotations

from collections.abc import Sequence

from hwcrawl.strategies.harvest.account import Account
from hwcrawl.strategies.harvest.facts import Facts
from hwcrawl.strategies.limits import ESTIMATE_ERROR
from hwcrawl.strategies.planner import Verdict


def judge(
    facts: Facts, held: int, account: Account | None, splits: Sequence[str], sampled: int
) -> Verdict:
    """`account` is None while work remains. `sampled` held records were found a second way."""
    listing = facts.listing(facts.scope)
    count = facts.limits.count(listing)
    if account and account.proved and not facts.moved:
        if listing.stated == held:
            reason = f"The site counts {_records(held)}, and that many distinct ones are held."
        elif splits:
            reason = f"Every part of the range was read to its end: {_records(held)}."
        else:
            reason = f"The results were read to their end and were not cut short: {_records(held)}."
        return Verdict(True, reason, (1.0, 1.0))
    gaps = tuple(account.gaps) if account else ()
    if account is None:
        reason = "The crawl has not finished."
    elif facts.moved:
        reason = "The site's counts changed during the crawl, so the data may have changed too."
    elif count is not None and count > held:
        reason = f"The site counts {_records(count)}, but no query listed {count - held:,} of them."
    elif gaps and not held:
        reason = "No query listed a record."
    elif gaps:
        queries = "one query" if len(gaps) == 1 else f"{len(gaps):,} queries. Take the first"
        why = gaps[0].reason
        reason = f"Records may be missing from {queries}: {why[0].lower()}{why[1:]}"
    else:
        reason = _why_unproved(facts, splits)
    return Verdict(False, reason, _coverage(facts, held, account, sampled), gaps)


def _records(number: int) -> str:
    return "1 record" if number == 1 else f"{number:,} records"


def _why_unproved(facts: Facts, splits: Sequence[str]) -> str:
    listing = facts.listing(facts.scope)
    if not splits:
        return "The results were read to their end, but nothing shows that they were not cut short."
    if not listing.pages:
        cause = "The site will not count all its records at once"
    elif listing.total is None:
        cause = "The site gives no count"
    else:
        cause = "The site's count is not exact"
    names = " or ".join(splits)
    return (
        f"Nothing is known to be missing. {cause}, so a record with no value for {names}, "
        "or with one that the form does not offer, would go unnoticed."
    )


def _coverage(
    facts: Facts, held: int, account: Account | None, sampled: int
) -> tuple[float, float] | None:
    limits, listing = facts.limits, facts.listing(facts.scope)
    count, estimate = limits.count(listing), limits.estimate(listing)
    known_missing = account.missing if account else 0
    high = held / max(1, held + known_missing)
    if count and count > held and not facts.moved:
        return held / count, held / count if limits.is_confirmed else 1.0
    if account and sampled and all(gap.count for gap in account.gaps):
        # The rule of three: no miss in n tries puts the rate of misses under 3/n.
        counted = held + sum(gap.count or 0 for gap in account.gaps)
        return held / counted * max(0.0, 1 - 3 / sampled), high
    if estimate and estimate != listing.size and held < estimate * ESTIMATE_ERROR:
        return min(high, held / estimate / ESTIMATE_ERROR), min(
            high, held / estimate * ESTIMATE_ERROR
        )
    return (0.0, high) if known_missing else None
