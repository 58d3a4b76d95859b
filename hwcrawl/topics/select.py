"""Ranks databases for a query by their content summaries: CORI (Callan, Lu and Croft 1995).

CORI treats each database as one long document and applies tf-idf: a word counts for a database as
far as many of its documents have it, and few of the other databases do.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import log
from pathlib import Path
from statistics import fmean

from hwcrawl.outcome import UsageError
from hwcrawl.topics.hierarchy import ROOT
from hwcrawl.topics.summary import ContentSummary, summary_words

DEFAULT_BELIEF = 0.4
"""The score of a database that has none of the query's words."""


def select(query: str, folders: Iterable[Path]) -> list[tuple[Path, float]]:
    """The root summaries in and below `folders`, with their scores, best first."""
    paths: dict[Path, Path] = {}
    for folder in folders:
        if not (found := sorted(folder.rglob(f"{ROOT}-*.txt"))):
            raise UsageError(f"{folder} is not a folder with a content summary ({ROOT}-HOST.txt)")
        paths |= {path.resolve(): path for path in found}
    scores = cori(query, {path: ContentSummary.read(path) for path in paths.values()})
    return sorted(scores.items(), key=lambda scored: -scored[1])


def cori(query: str, summaries: Mapping[Path, ContentSummary]) -> dict[Path, float]:
    if not (terms := summary_words(query, english=False)):
        raise UsageError(f"The query {query!r} has no words")
    # A summary has no term counts, so its summed document frequencies stand for its length.
    lengths = {path: summary.frequency.total() for path, summary in summaries.items()}
    mean_length = fmean(lengths.values()) or 1
    scores = dict.fromkeys(summaries, DEFAULT_BELIEF)
    for term in sorted(terms):
        frequencies = {path: summary.frequency[term] for path, summary in summaries.items()}
        holders = {path: frequency for path, frequency in frequencies.items() if frequency}
        for path, frequency in holders.items():
            # 50 and 150 are CORI's usual constants.
            tf = frequency / (frequency + 50 + 150 * lengths[path] / mean_length)
            idf = log((len(summaries) + 0.5) / len(holders)) / log(len(summaries) + 1)
            scores[path] += (1 - DEFAULT_BELIEF) * tf * idf / len(terms)
    return scores
