"""Learning what the samples say around their records: totals, usual lines, and "no match"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse

from hwcrawl.results import totals, words
from hwcrawl.results.acceptance import (
    SUGGESTION,
    MessageKind,
    gist,
    judge,
    mask_suggestions,
    new_lines,
)
from hwcrawl.results.layout import Layout
from hwcrawl.results.paging import PagingControls
from hwcrawl.results.reading import Row, Sample
from hwcrawl.results.rows import count_links
from hwcrawl.results.urls import Address
from hwcrawl.results.volatile import find_volatile

_FEW = 3
_ENOUGH_ROWS = 500
_WORDLESS = (MessageKind.UNKNOWN, MessageKind.UNCHANGED)


class _ReadSample:
    """One sample, taken apart."""

    def __init__(self, sample: Sample, layout: Layout) -> None:
        self.sample = sample
        self.rows: Sequence[Row]
        self.page, self.rows, _ = layout.take_apart(sample.response)
        mask_suggestions(self.page, sample.typed)
        self.lines = self.page.lines()

    def observation(self) -> totals.SeenCounts:
        typed, rows = self.sample.typed, len(self.rows)
        more = bool(rows and PagingControls(self.page, typed, rows, None).next())
        return totals.SeenCounts(totals.mentions(self.lines, typed), rows, more, asked=bool(typed))


def with_boilerplate(layout: Layout, samples: Sequence[Sample]) -> Layout:
    reads = [_ReadSample(sample, layout) for sample in samples]
    if standing := _standing_rows(reads):
        layout = replace(layout, standing_rows=standing)
        reads = [_ReadSample(sample, layout) for sample in samples]
    layout = replace(layout, usual_lines=_usual_lines(reads))
    layout = _with_no_match(layout, reads)
    cues, decoys = totals.learn_cues([read.observation() for read in reads])
    spare = [layout.spare_links, *(count_links(read.page, layout.link_mark) for read in reads)]
    listings = [(read.sample.typed, read.rows[:_ENOUGH_ROWS]) for read in reads if read.rows]
    return replace(
        layout,
        volatile=find_volatile(listings) | layout.template.volatile,
        total_cues=cues,
        total_decoys=decoys,
        own_page=_own_page(reads),
        spare_links=max(spare),
    )


def _standing_rows(reads: Sequence[_ReadSample]) -> frozenset[str]:
    """The few look-alikes, such as a footer's link, that even the no-match page has."""
    keys = [frozenset(row.key for row in read.rows) for read in reads]
    for read, shown in zip(reads, keys, strict=True):
        # A longer list elsewhere shows that this is not the first page of everything.
        if read.sample.nonsense and len(shown) <= _FEW and len(shown) < max(map(len, keys)):
            return shown.intersection(*filter(None, keys))
    return frozenset()


def _usual_lines(reads: Sequence[_ReadSample]) -> frozenset[str]:
    """The lines of the form's page and of pages with records, which cannot be a refusal."""
    usual: set[str] = set()
    for read in reads:
        lines = (gist(line, read.sample.typed) for line in read.lines)
        if read.sample.nonsense:
            continue
        if read.rows:
            usual.update(filterfalse(words.says_too_many, lines))
        elif read is reads[0] and not read.sample.typed:
            usual.update(line for line in lines if not _is_warning(line, reads))
    return frozenset(usual)


def _is_warning(line: str, reads: Sequence[_ReadSample]) -> bool:
    """Whether the form's page says "too many" as its answer to a blank search, not as a notice."""
    if not words.says_too_many(line):
        return False
    answers = [read for read in reads if read.rows or read.sample.nonsense]
    return bool(answers) and not any(line in map(gist, read.lines) for read in answers)


def _with_no_match(layout: Layout, reads: Sequence[_ReadSample]) -> Layout:
    """Learn from the nonsense probes that the site neither refused nor ignored."""
    said = []
    for read in (read for read in reads if read.sample.nonsense):
        typed = read.sample.typed
        new = new_lines(read.lines, typed, layout.usual_lines)
        kind = judge(read.page, new, typed, ()).kind
        # Some sites answer "no match" with a 404, on their own page and not the server's.
        answered = read.page.status < 400 or (
            read.page.status == 404 and len(new) < len(read.lines)
        )
        if kind is MessageKind.NO_MATCH or (kind in _WORDLESS and not read.rows and answered):
            said.append(frozenset(gist(line, typed) for line in new if _is_message(line)))
            suggests = bool(read.rows) and any(r.rows and r.rows != read.rows for r in reads)
            layout = replace(layout, no_match_status=read.page.status, suggests=suggests)
            read.rows = ()
    return replace(layout, no_match_lines=frozenset.intersection(*said)) if said else layout


def _is_message(line: str) -> bool:
    return SUGGESTION not in line or words.says_no_match(line)


def _own_page(reads: Sequence[_ReadSample]) -> str:
    """A pattern for the outlines of the records' addresses that no search page matches."""
    patterns = set()
    for outline in {
        Address.of(row.url).outline for read in reads for row in read.rows[:_ENOUGH_ROWS] if row.url
    }:
        path, _, params = outline.partition("?")
        first, *rest = path.removeprefix("/").split("/")
        opening = re.escape(first) if (rest or params) and not first.isdigit() else "[^/]+"
        patterns.add(f"/{opening}{'/.+' if any(rest) else '/?'}\\?{re.escape(params)}")
    searches = [
        Address.of(read.page.url).outline
        for read in reads
        if any(row.url for row in read.rows) or read.sample.nonsense or not read.sample.typed
    ]
    usable = [p for p in sorted(patterns)[:5] if not any(re.fullmatch(p, s) for s in searches)]
    return "|".join(usable)
