"""Learns probes from labelled documents with a linear SVM, as QProber does.

For each category, an SVM is trained to tell its documents from its siblings'. The words that it
weighs most, alone and in pairs, are the candidate probes.

Classification compares raw match counts, with no correction afterwards. So a category's probes
should match documents of each of its leaves equally often, as often as its siblings' probes match
theirs, and no others. Probes are taken greedily, by how much nearer each brings that ideal.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from hwcrawl.outcome import UsageError
from hwcrawl.text import common_words, words
from hwcrawl.topics.hierarchy import ROOT, Category, Probe, is_category_name

Examples = Mapping[str, "Examples"] | Sequence[str]
"""A category's children by name, or a leaf's documents."""
Rates = NDArray[np.float64]

_CANDIDATE_WORDS = 80
"""With their pairs, these make some 3,000 candidates for each category: quick to search."""
_LEAST_DOCUMENTS = 2
"""A word of one document says nothing of its category."""
_IDEAL_RATE = 0.6
"""Matches for each document. One would make coverage a count, but takes too many probes."""
_STRAY_WEIGHT = 40
"""How much worse a match in another category is than a miss. It lowers the specificity of this
category and raises that of the other, and such errors add up over the probes."""
_OVERLAP_WEIGHT = 0.3
"""The penalty for probes that match the same documents, as the words of one signature do."""
_COMMON = frozenset(common_words())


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


class _Choice:
    """One category's candidates, and the probes taken from them so far.

    Entry (a, b) of each square table is about the probe of words a and b, or of a alone if a = b.
    """

    def __init__(self, words: list[str], holders: list[Rates], is_own: list[bool]) -> None:
        """`holders` tells, for each leaf, which of its documents have which of the words."""
        self.probes: list[Probe] = []
        self._words = words
        self._own = [has for has, own in zip(holders, is_own, strict=True) if own]
        self._rates = np.stack([has.T @ has / len(has) for has in holders], axis=-1)
        self._weights = np.where(is_own, 1, _STRAY_WEIGHT)
        self._shortfall = np.where(is_own, _IDEAL_RATE, 0)
        # Of equals, a single word is safer: every engine can say it.
        self._costs = 1e-9 * (1 - np.eye(len(words)))

    def gains(self) -> Rates:
        """How far each candidate would lower the squared error, less its costs."""
        lowered = self._rates * (2 * self._shortfall - self._rates)
        return np.asarray(lowered @ self._weights - self._costs)

    def take_best(self) -> None:
        a, b = divmod(int(self.gains().argmax()), len(self._words))
        self.probes.append(tuple(dict.fromkeys((self._words[a], self._words[b]))))
        self._shortfall = self._shortfall - self._rates[a, b]
        self._costs[a, b] = self._costs[b, a] = np.inf
        for has in self._own:
            matched = has[has[:, a] * has[:, b] > 0]
            self._costs += _OVERLAP_WEIGHT * matched.T @ matched / len(has)


def _learn_children(examples: Examples, probes: int) -> tuple[Category, ...]:
    if not isinstance(examples, Mapping):
        return ()
    choices = _candidates(examples)
    for name, choice in choices.items():
        if choice.gains().max() <= 0:
            raise UsageError(f"No word tells {name} from its siblings; give it more documents")
        choice.take_best()
    for _ in range(probes - len(choices)):
        neediest = max(choices.values(), key=lambda choice: choice.gains().max())
        if neediest.gains().max() <= 0:
            break
        neediest.take_best()
    return tuple(
        Category(name, tuple(choice.probes), _learn_children(examples[name], probes // 2))
        for name, choice in choices.items()
    )


def _candidates(examples: Mapping[str, Examples]) -> dict[str, _Choice]:
    leaves = [(name, texts) for name, own in examples.items() for texts in _leaves(own)]
    sizes = [len(texts) for _, texts in leaves]
    labels = np.repeat([name for name, _ in leaves], sizes)
    vectorizer = CountVectorizer(analyzer=_probe_words, binary=True, min_df=_LEAST_DOCUMENTS)
    try:
        matrix = vectorizer.fit_transform([text for _, texts in leaves for text in texts])
    except ValueError:
        raise UsageError(f"No two documents of {', '.join(examples)} share a word") from None
    vocabulary, choices = vectorizer.get_feature_names_out(), {}
    for name in examples:
        svm = LinearSVC(C=0.01, class_weight="balanced", random_state=0).fit(matrix, labels == name)
        heaviest = np.argsort(-svm.coef_[0], kind="stable")[:_CANDIDATE_WORDS]
        holders = np.split(matrix[:, heaviest].toarray().astype(float), np.cumsum(sizes)[:-1])
        is_own = [owner == name for owner, _ in leaves]
        choices[name] = _Choice(list(vocabulary[heaviest]), holders, is_own)
    return choices


def _leaves(examples: Examples) -> list[Sequence[str]]:
    if isinstance(examples, Mapping):
        return [texts for own in examples.values() for texts in _leaves(own)]
    return [examples]


def _probe_words(text: str) -> list[str]:
    # Engines differ most over numbers, very short words and very common ones.
    def is_plain(word: str) -> bool:
        return not word.isascii() or (len(word) > 2 and word.isalpha())

    return [word for word in words(text) if is_plain(word) and word not in _COMMON]
