"""How words begin, for a box that demands several letters of a name at once.

A search by prefix lists only names with that prefix, but their other words and cells are spelt in
the same way as the names that are still unseen.
"""

from __future__ import annotations

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from string import ascii_lowercase, digits

from hwcrawl.text import common_words

_WORD_START = re.compile(r"(?<![^\W_])(?=([^\W\d_][^|]{0,7}))")
"""A word's first eight characters, running on into the next word but not into the next cell."""
_ENOUGH_SAMPLES, _MOST_SAMPLES = 1000, 50_000
"""Below the first, a rare beginning may just be unseen. The second bounds the memory used."""
_ALPHABET = 60
"""The commonest characters that are tried: enough for an alphabet with its accents."""
_WEIGHTS = (0.6, 0.15, 0.2, 0.05)
"""The weights of four guesses at the next character: from the whole beginning so far, from its last
two letters, from its last letter, and from none."""
_SEPARATOR_WEIGHTS = (0.6, 0.003, 0.004, 0.001)
"""The same for a space or a hyphen. These often follow a word's last letters and seldom its first,
so the shorter contexts count for a fiftieth as much."""
_GROWTH = 1.2
"""The ranking is drawn up again each time that the sample grows by this factor."""


class WordBeginnings:
    def __init__(self) -> None:
        self._samples: set[str] = set()
        self._next: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """The characters seen after each context. A caret stands for the start of a word."""
        self._next[""].update(4 * ascii_lowercase + digits)
        self.learn(" | ".join(common_words()))

    @property
    def is_informed(self) -> bool:
        """Whether so many words were seen that what is unlikely by them is indeed rare."""
        return len(self._samples) >= _ENOUGH_SAMPLES

    def learn(self, text: str) -> None:
        """Count the words of `text`, even those asked for: a hit makes its neighbours likely."""
        if len(self._samples) > _MOST_SAMPLES:
            return
        for sample in sorted(set(_WORD_START.findall(text.lower())) - self._samples):
            self._samples.add(sample)
            for place, character in enumerate(sample):
                for context in dict.fromkeys(_contexts(sample[:place])):
                    self._next[context][character] += 1

    def beginnings(self, length: int) -> Iterator[str]:
        """Every beginning of that length, likeliest first. They start over as more is learned."""
        while True:
            enough = _GROWTH * len(self._samples) + 10
            for beginning in self._ranked(length):
                yield beginning
                if len(self._samples) > enough:
                    break
            else:
                return

    def _ranked(self, length: int) -> Iterator[str]:
        alphabet = {*ascii_lowercase, *digits, *dict(self._next[""].most_common(_ALPHABET))}
        queue = [(-1.0, "")]
        while queue:
            rank, text = heapq.heappop(queue)
            if len(text) >= length and not text.endswith(" "):  # Sites trim a query.
                yield text
                continue
            tallies = [self._next.get(context, Counter()) for context in _contexts(text)]
            totals = [tally.total() + 2 for tally in tallies]
            may_separate = bool(text[-1:].strip())
            for character in alphabet:
                if character.isalnum() or may_separate:
                    weights = _WEIGHTS if character.isalnum() else _SEPARATOR_WEIGHTS
                    contexts = zip(weights, tallies, totals, strict=True)
                    chance = sum(w * tally[character] / total for w, tally, total in contexts)
                    heapq.heappush(queue, (rank * chance, text + character))


def _contexts(text: str) -> tuple[str, ...]:
    return f"^{text}", text[-2:], text[-1:], ""
