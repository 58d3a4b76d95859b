"""What a harvest has seen, as the facts that the proof takes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hwcrawl.proof.facts import Fact, Holdings, Split, TotalChanged
from hwcrawl.strategies.harvest.keyword_searches import KEYWORD_MATCHES
from hwcrawl.strategies.harvest.observations import Observations
from hwcrawl.strategies.harvest.part_result import PartResult


def evidence_of(
    observed: Observations, held: int, result: PartResult | None, splits: Sequence[str]
) -> Iterator[Fact]:
    """`result` is None while work remains. `splits` are the attributes that divided the scope."""
    yield Holdings(held, result is not None, result.missing if result else 0)
    listing, promoted = observed.listing(observed.scope), len(observed.records.promoted)
    yield from observed.limits.evidence(listing, observed.largest_stated, promoted)
    if observed.moved:
        yield TotalChanged()
    if result is None:
        return
    yield from result.gaps
    yield from observed.cap_checks.values()
    if splits:
        is_by_keywords = all(observed.interface[name].match in KEYWORD_MATCHES for name in splits)
        yield Split(tuple(splits), is_by_keywords, result.is_whole_partition)
