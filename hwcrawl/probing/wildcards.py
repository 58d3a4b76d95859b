"""Looks for a way to match everything, where a search box may not be left empty.

Nothing shows that such a search does match every record, so each way comes with a doubt.
"""

from __future__ import annotations

from hwcrawl.forms import Field
from hwcrawl.probing.guesses import WILDCARDS
from hwcrawl.probing.prober import NONSENSE, Probe, Prober
from hwcrawl.proof.facts import Narrower, ScopeCheck, Widening
from hwcrawl.query import Acceptance
from hwcrawl.sources.form_values import FormValues

_NEGATION = f"NOT {NONSENSE}"
_TEXTS = (*WILDCARDS, " ", f"-{NONSENSE}", _NEGATION)


async def match_everything(prober: Prober, box: Field) -> ScopeCheck | None:
    """Put the first way that works into the base values."""
    if await _may_be_left_out(prober, box):
        prober.extend_base(FormValues(omitted=frozenset([box.name])))
        return ScopeCheck(Narrower.CONTROL, box.label, Widening.UNSETTLED)
    for wildcard in _TEXTS:
        text = wildcard.ljust(box.hints.min_length or 1, wildcard[-1])
        probe = await prober.probe(FormValues({box.name: text}))
        if (
            probe.rows
            and not await _is_literal(prober, box, text, probe)
            and _is_widest(prober, probe)
        ):
            prober.extend_base(FormValues({box.name: text}))
            return ScopeCheck(Narrower.WILDCARD, box.label, Widening.UNSETTLED, text)
    return None


async def _may_be_left_out(prober: Prober, box: Field) -> bool:
    """A site that refuses an empty box, yet lists records beside its form, may take none."""
    blank = (await prober.probe()).reading
    is_refused = blank and blank.acceptance is Acceptance.REJECTED
    if not (is_refused and prober.layout.read(prober.source.start_page).rows):
        return False
    probe = await prober.probe(FormValues(omitted=frozenset([box.name])))
    return bool(probe.rows) and _is_widest(prober, probe)


async def _is_literal(prober: Prober, box: Field, text: str, probe: Probe) -> bool:
    """Whether the site searched for the wildcard as it would for any text."""
    if text == _NEGATION:
        return probe.repeats(await prober.probe(FormValues({box.name: "not"})))
    showing_it = sum(text in " ".join(row.cells.values()) for row in probe.rows)
    return bool(text.strip()) and 2 * showing_it > len(probe.rows)


def _is_widest(prober: Prober, probe: Probe) -> bool:
    return not any(other.exceeds(probe) for other in prober.probes.values())
