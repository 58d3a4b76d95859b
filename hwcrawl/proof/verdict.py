"""From facts to all that a user is told of a run's result. No other code may say `complete`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from hwcrawl.outcome import Missing, ProofCondition, Status
from hwcrawl.proof import rules, wording
from hwcrawl.proof.coverage import coverage_of
from hwcrawl.proof.facts import Evidence, Fact, Gap, Holdings, OpenItem, ScopeCheck, Unfetched
from hwcrawl.query import Query


@dataclass(frozen=True, slots=True)
class Verdict:
    status: Status
    reason: str
    """Plain sentences: the proof, or what stands in its way."""
    coverage: tuple[float, float] | None
    missing: tuple[Missing, ...]
    conditions: tuple[ProofCondition, ...]

    @property
    def complete(self) -> bool:
        return self.status is Status.COMPLETE


def prove(facts: Iterable[Fact], spell: Callable[[Query], str] = repr) -> Verdict:
    """The verdict that follows from `facts`. `spell` writes a query as the user would."""
    evidence = Evidence(facts)
    sentences = [
        *wording.of_list(evidence)[:1],
        *map(wording.of_scope_check, rules.scope_doubts(evidence)),
        *wording.of_row_doubts(evidence),
    ]
    return Verdict(
        Status.COMPLETE if rules.is_complete(evidence) else Status.EXHAUSTED,
        " ".join(sentences),
        coverage_of(evidence),
        _missing(evidence, spell),
        _conditions(evidence) if evidence.one(Holdings) else (),
    )


def _missing(evidence: Evidence, spell: Callable[[Query], str]) -> tuple[Missing, ...]:
    # A query that hid records does not matter once other queries are proved to have found them.
    gaps = [] if rules.list_proof(evidence) else evidence.all(Gap)
    return (
        *(Missing(spell(gap.query), wording.of_gap(gap), gap.count) for gap in gaps),
        *(Missing(item.subject, item.cause) for item in evidence.all(OpenItem)),
        *(Missing(page.address, page.cause, page.items) for page in evidence.all(Unfetched)),
    )


def _conditions(evidence: Evidence) -> tuple[ProofCondition, ...]:
    checks = [wording.of_scope_check(check) for check in evidence.all(ScopeCheck)]
    return (
        ProofCondition(
            "The scope is whole",
            not rules.scope_doubts(evidence),
            tuple(checks or ["No control, hidden value or link narrows the search unasked."]),
        ),
        ProofCondition(
            "The list is whole",
            rules.list_proof(evidence) is not None,
            tuple(wording.of_list(evidence)),
        ),
        ProofCondition(
            "The rows are the records",
            rules.rows_are_records(evidence),
            tuple(wording.of_row_doubts(evidence) or wording.of_sound_rows(evidence)),
        ),
    )
