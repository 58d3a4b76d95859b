"""Content summaries: the words of a sample of documents, and the files that hold them.

A file has one line a word, in dictionary order: `word#document frequency#matches`. Matches are the
site's own count where the word was a probe, and -1 elsewhere.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from hwcrawl.addresses import read_text
from hwcrawl.outcome import UsageError
from hwcrawl.text import guess_language, words

SAMPLES_KEY = "_samples"
"""Under this key a classification carries each category's sample, for the pipeline to take."""
_DOCUMENTS_FOR_LANGUAGE = 50
"""Enough to tell the language from, and few enough to keep in memory until then."""
_BRACKETED = re.compile(r"\[[^\[\]]*\]")
_A_TO_Z = re.compile("[a-z]+")
_LINE = re.compile(r"(.+)#(\d+)(?:\.0+)?#(-1|\d+)(?:\.0+)?")


def summary_words(text: str, english: bool) -> set[str]:
    """Runs of letters outside brackets, in lower case: a to z in English, else of any script.

    >>> sorted(summary_words("Café x86 [edit]", english=True))
    ['caf', 'x']
    """
    text = _BRACKETED.sub(" ", text).lower()
    if english or text.isascii():
        return set(_A_TO_Z.findall(text))
    return set(words(re.sub(r"\d", " ", text)))


@dataclass(slots=True)
class ContentSummary:
    frequency: Counter[str] = field(default_factory=Counter)
    """In how many of the sampled documents each word occurs."""
    matches: dict[str, int] = field(default_factory=dict)
    """By probe, its words joined by spaces."""

    def write(self, path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            for word in sorted(self.frequency.keys() | self.matches.keys()):
                file.write(f"{word}#{self.frequency[word]}#{self.matches.get(word, -1)}\n")

    @classmethod
    def read(cls, path: Path) -> ContentSummary:
        summary = cls()
        for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
            if fields := _LINE.fullmatch(line):
                word, frequency, matches = fields.groups()
                summary.frequency[word] = int(frequency)
                if matches != "-1":
                    summary.matches[word] = int(matches)
            elif line:
                raise UsageError(f"{path}, line {number}: expected word#frequency#matches")
        return summary


class Summariser:
    """Builds a summary from documents as they come. The first ones show their language."""

    def __init__(self, english: bool | None = None) -> None:
        self.matches: dict[str, int] = {}
        self._english = english
        self._frequency: Counter[str] = Counter()
        self._waiting: list[str] = []

    def add(self, text: str) -> None:
        self._waiting.append(text)
        if self._english is not None or len(self._waiting) >= _DOCUMENTS_FOR_LANGUAGE:
            self._count_waiting()

    def summary(self) -> ContentSummary:
        self._count_waiting()
        return ContentSummary(self._frequency, self.matches)

    def _count_waiting(self) -> None:
        if self._english is None:
            self._english = guess_language(words(" ".join(self._waiting))) == "en"
        for text in self._waiting:
            self._frequency.update(summary_words(text, self._english))
        self._waiting.clear()
