"""Which of a restriction's other settings are worth a request, and what their replies show."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from hwcrawl.languages import phrases
from hwcrawl.probing.comparison import Relation
from hwcrawl.probing.filters import plain
from hwcrawl.probing.prober import Probe
from hwcrawl.probing.restrictions import Alternative, Restriction, Shape, says_it_includes
from hwcrawl.proof.facts import Narrower, Widening

# Up to this many alternatives may each mean something else, so all are tried. More are values of
# one kind, as towns or letters are, and a sample stands for the rest.
FEW_ALTERNATIVES = 5
# A bar may start with letters that no name has, but not with more than an alphabet of them.
_MOST_EMPTY = 30
# A number, but not a last digit that is only part of a name, as in "Register 2".
_AMOUNT = re.compile(r"^\d|\d.")
UNANSWERED = frozenset({Relation.FAILED, Relation.REFUSED, Relation.UNEXPLAINED})


@dataclass(frozen=True)
class AlternativeReply:
    alternative: Alternative
    probe: Probe
    relation: Relation


def worth_asking(restriction: Restriction, usual: Probe) -> Sequence[Alternative]:
    alternatives = other_than(usual, restriction)
    if restriction.shape is Shape.OPEN:
        # A value that the usual search shows is not one that it leaves out.
        in_sight = {plain(cell) for row in usual.rows for cell in row.cells.values()}
        unseen = [each for each in alternatives if plain(each.label) not in in_sight]
        filters_a_column = len(alternatives) - len(unseen) > 1
        is_control = restriction.kind is Narrower.CONTROL
        is_surely_open = is_control and phrases("any").starts(restriction.usual)
        if filters_a_column or is_surely_open or (is_control and len(unseen) > FEW_ALTERNATIVES):
            return unseen[-1:]
        alternatives = unseen
    # From both ends inward, as the oldest year is the likeliest to be left out.
    inward = chain.from_iterable(zip(alternatives, reversed(alternatives), strict=True))
    by_value = {each.value: each for each in inward}
    return sorted(by_value.values(), key=lambda each: not says_it_includes(each.label))


def outcome_of_no_gain(restriction: Restriction, replies: Sequence[AlternativeReply]) -> Widening:
    relations = {reply.relation for reply in replies}
    # A site may refuse a value that narrows, and a stray link may lead to any page.
    is_excused = restriction.may_be_unrelated or (
        restriction.shape is Shape.OPEN and restriction.kind is Narrower.CONTROL
    )
    is_offered = restriction.kind is not Narrower.HIDDEN_VALUE
    if Relation.FAILED in relations or (relations & UNANSWERED and is_offered and not is_excused):
        return Widening.UNTRIED
    return Widening.UNTOUCHED if restriction.is_forbidden else Widening.ADDS_NOTHING


def worth_reading(siblings: Sequence[Probe]) -> list[Probe]:
    """A calendar links to the next week for ever, so only so many empty pages may lead on."""
    listing = [probe for probe in siblings if probe.matched]
    empty = [probe for probe in siblings if not probe.matched]
    return listing + empty[: _MOST_EMPTY + len(listing)]


def other_than(usual: Probe, restriction: Restriction) -> list[Alternative]:
    sent = usual.form_values
    return [each for each in restriction.alternatives if (sent | each.form_values).key != sent.key]


def are_limits(restriction: Restriction, replies: Sequence[AlternativeReply], usual: Probe) -> bool:
    """Whether each option's list holds the one before, as with the last 7, 30 and 365 days."""
    labels = [restriction.usual, *(each.label for each in restriction.alternatives)]
    is_closed_list = restriction.kind is Narrower.CONTROL and restriction.shape is Shape.ONE_OF
    if not is_closed_list or any(map(says_it_includes, labels)):
        return False
    nested = [reply for reply in replies if reply.relation in (Relation.WIDER, Relation.NARROWER)]
    if not all(map(_AMOUNT.search, labels)):
        # One list inside another may be "current" inside "the register". Three are a scale.
        return len(nested) > 1
    # A column's values would share no record.
    differing = (reply for reply in replies if reply.relation is not Relation.SAME)
    return bool(nested) or any(reply.probe.overlaps(usual) for reply in differing)


def are_telling(sample: Sequence[AlternativeReply]) -> bool:
    """Whether these replies may stand for a long family's other members."""
    relations = Counter(reply.relation for reply in sample)
    silent = relations[Relation.EMPTY] + relations[Relation.UNEXPLAINED]
    # One member may be the usual search itself, so it takes two.
    are_alike = relations[Relation.SAME] + relations[Relation.UNTOLD]
    differing = len(sample) - silent - are_alike
    return differing >= 2 or are_alike >= 2 or silent >= _MOST_EMPTY
