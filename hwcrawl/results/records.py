"""Cutting a page into its records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import groupby, islice, takewhile
from statistics import median_high

from lxml import etree

from hwcrawl.results.page import Element
from hwcrawl.results.shapes import Norm, shape_of
from hwcrawl.results.tables import squared

RUN = "record"
"""The tag of the element that is made to hold a run of siblings."""
TAKEN = "data-taken"
"""The attribute that marks where a record stood."""
_LONGEST_RUN = 40
_MOST_SECTIONS = 3
_SPANNING = etree.XPath("boolean(tr/*/@colspan | tr/*/@rowspan)")


def runs(starts: Sequence[Element], span: int | None = None) -> list[tuple[Element, ...]]:
    """Each start with the siblings up to the next one.

    Nothing marks the end of a list's last record, so it gets the usual length, or else `span`.
    """
    is_start = set(starts).__contains__
    found = [
        (start, *islice(takewhile(lambda e: not is_start(e), start.itersiblings()), _LONGEST_RUN))
        for start in starts
    ]
    closed = {run for run in found if is_start(run[-1].getnext())}
    if span is None:
        span = median_high(map(len, closed)) if closed else _LONGEST_RUN
    return [run if run in closed else run[:span] for run in found]


def as_elements(starts: Sequence[Element], span: int) -> list[Element]:
    """One element for each record, which is what column selectors start from."""
    if span == 1:
        spanning = any(map(_SPANNING, _parents(starts)))
        return squared(starts) if spanning else list(starts)
    records = []
    for run in runs(starts, span):
        records.append(etree.Element(RUN))
        records[-1].extend(map(deepcopy, run))
    return records


def _parents(starts: Sequence[Element]) -> set[Element]:
    return {parent for start in starts if (parent := start.getparent()) is not None}


def section_sizes(starts: Sequence[Element]) -> list[int]:
    """A record may stand in each of a few sections, such as matches by title and by text."""
    sizes = [len(list(section)) for _, section in groupby(starts, lambda e: e.getparent())]
    return sizes if len(sizes) <= _MOST_SECTIONS else [len(starts)]


def left_out(starts: Sequence[Element]) -> Iterator[Element]:
    """Siblings that are built like the records but were not selected."""
    chosen = set(starts)
    tag = starts[0].tag
    others = [e for parent in _parents(starts) for e in parent if e.tag == tag and e not in chosen]
    if others:
        norm = Norm(shape_of([start]) for start in starts[:10])
        for other in others:
            if other.find("th") is None and norm.likeness(shape_of([other])) > 0.8:
                yield other


def remove(starts: Sequence[Element], span: int) -> None:
    """Empty the records, so that their words are not taken for the page's."""
    is_start = set(starts).__contains__
    for run in runs(starts, span) if span > 1 else zip(starts):
        # The last run may have taken in the pager, though never as a term's definition.
        is_closed = is_start(run[-1].getnext())
        for node in run if is_closed else (run[0], *takewhile(lambda e: e.tag == "dd", run[1:])):
            node.clear(keep_tail=span == 1)
        run[0].set(TAKEN, "")
