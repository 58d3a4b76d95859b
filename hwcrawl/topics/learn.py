"""Learns probes from labelled documents with a linear SVM, as QProber does.

For each category, an SVM is trained to tell its documents from its siblings'. The words that it
weighs most, alone and in pairs, are the candidate probes; those that are precise enough are taken
greedily, by the documents that they add. Classification compares siblings' raw match counts, so
each further probe goes to the sibling whose probes match its own documents least often so far.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from hwcrawl.outcome import UsageError
from hwcrawl.text import words
from hwcrawl.topics.hierarchy import ROOT, Category, Probe, is_category_name

Examples = Mapping[str, "Examples"] | Sequence[str]
"""A category's children by name, or a leaf's documents."""
Mask = NDArray[np.bool_]

_CANDIDATE_WORDS = 160
_LEAST_PRECISION = 0.95
_LEAST_DOCUMENTS = 2


def read_examples(folder: Path) -> Examples:
    """The text files under `folder`, whose nested folders are the categories."""
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}")
    entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    folders = [path for path in entries if path.is_dir()]
    if not entries:
        raise UsageError(f"{folder} has no documents")
    if not folders:
        return [path.read_text(encoding="utf-8", errors="replace") for path in entries]
    if len(folders) < 2:
        raise UsageError(f"{folder} needs two category folders or more; it has one")
    for path in entries:
        if not path.is_dir():
            raise UsageError(f"{path} lies beside category folders; move it into one")
        if not is_category_name(path.name):
            raise UsageError(f"{path} cannot be a category; name it with letters, digits or '-'")
    return {path.name: read_examples(path) for path in folders}


def learn(examples: Examples, probes: int = 50) -> Category:
    """A hierarchy whose root has at most `probes` probes, and each level below half as many.

    A category always gets one at least.
    """
    if not isinstance(examples, Mapping):
        raise UsageError("Put the documents in one folder for each category")
    root = Category(ROOT, (), _learn_children(examples, probes))
    names = [category.name.casefold() for category in root.walk()]
    for name in names:
        if names.count(name) > 1:
            raise UsageError(f"Two categories are called {name}; rename one")
    return root


def _learn_children(examples: Examples, probes: int) -> tuple[Category, ...]:
    if not isinstance(examples, Mapping):
        return ()
    labelled = [(name, text) for name, own in examples.items() for text in _documents(own)]
    labels = np.array([name for name, _ in labelled])
    vectorizer = CountVectorizer(analyzer=_probe_words, binary=True, min_df=_LEAST_DOCUMENTS)
    try:
        matrix = vectorizer.fit_transform([text for _, text in labelled]).tocsc()
    except ValueError:
        raise UsageError(f"No two documents of {', '.join(examples)} share a word") from None
    vocabulary = vectorizer.get_feature_names_out()
    ranked = {}
    for name in examples:
        svm = LinearSVC(C=0.01, class_weight="balanced", random_state=0).fit(matrix, labels == name)
        heaviest = np.argsort(-svm.coef_[0], kind="stable")[:_CANDIDATE_WORDS]
        holders = {str(vocabulary[n]): matrix[:, n].toarray().ravel() > 0 for n in heaviest}
        ranked[name] = _cover(holders, labels == name)
    return tuple(
        Category(name, tuple(chosen), _learn_children(examples[name], probes // 2))
        for name, chosen in _share_out(ranked, probes).items()
    )


def _share_out(
    ranked: Mapping[str, Iterator[tuple[Probe, float]]], probes: int
) -> dict[str, list[Probe]]:
    chosen: dict[str, list[Probe]] = {name: [] for name in ranked}
    rates = dict.fromkeys(ranked, 0.0)
    for _ in range(max(probes, len(ranked))):
        weakest = min(rates, key=rates.__getitem__)
        # At one match a document, coverage is the number of documents that it is meant to be.
        if rates[weakest] >= 1 or not (best := next(ranked[weakest], None)):
            break
        chosen[weakest].append(best[0])
        rates[weakest] += best[1]
    if not rates[weakest := min(rates, key=rates.__getitem__)]:
        raise UsageError(f"No word tells {weakest} from its siblings; give it more documents")
    return chosen


def _documents(examples: Examples) -> Sequence[str]:
    if isinstance(examples, Mapping):
        return [text for own in examples.values() for text in _documents(own)]
    return examples


def _probe_words(text: str) -> list[str]:
    # Engines differ most over numbers and very short words.
    return [word for word in words(text) if not word.isascii() or (word[2:] and word.isalpha())]


def _cover(holders: dict[str, Mask], own: Mask) -> Iterator[tuple[Probe, float]]:
    """Precise probes, each adding the most documents, with the share of `own` that it matches."""

    def is_precise(matched: Mask) -> bool:
        right = (matched & own).sum()
        return bool(right >= _LEAST_DOCUMENTS and right >= _LEAST_PRECISION * matched.sum())

    vague = [word for word in holders if not is_precise(holders[word])]
    candidates: dict[Probe, Mask] = {(word,): matched for word, matched in holders.items()}
    candidates |= {(a, b): holders[a] & holders[b] for a, b in combinations(vague, 2)}
    candidates = {probe: found[own] for probe, found in candidates.items() if is_precise(found)}
    uncovered = np.ones(own.sum(), bool)
    while candidates:
        best = max(candidates, key=lambda probe: (candidates[probe] & uncovered).sum())
        matched = candidates.pop(best)
        uncovered &= ~matched
        yield best, float(matched.mean())
