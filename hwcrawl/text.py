"""The words of a text in any script, and the commonest words of some languages."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from hwcrawl.languages import by_language

# Thai, Lao, Myanmar, Khmer, kana and Han: scripts that put no space between words.
_UNSPACED = (
    "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
# `\w` leaves out combining marks, which would cut most Indic words at every vowel.
_MARKS = "".join(
    mark for mark in map(chr, range(0x300, 0xE00)) if unicodedata.category(mark).startswith("M")
)
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]+[{_MARKS}]*)+)")

_COMMON = by_language("words", "commonest")


def words(text: str, gram: int = 2) -> list[str]:
    """The words of `text` in order, in lower case.

    Text without spaces gives its overlapping runs of `gram` characters, which is how search
    engines commonly index it.

    >>> words("Crème brûlée, 2x 東京大学")
    ['crème', 'brûlée', '2x', '東京', '京大', '大学']
    """
    found = []
    for unspaced, word in _RUN.findall(unicodedata.normalize("NFC", text).lower()):
        if word:
            found.append(word)
        else:
            found.extend(grams(unspaced, gram) or [unspaced])
    return found


def grams(text: str, length: int) -> list[str]:
    """Every substring of that length, in order."""
    return [text[start : start + length] for start in range(len(text) - length + 1)]


def common_words(language: str | None = None) -> list[str]:
    """A language's commonest words, most frequent first. `language` is a tag such as `pt-BR`.

    With no language, or one that is not listed, English leads and the top of the others follows.
    """
    if listed := _COMMON.get(re.split("[-_]", language or "")[0].lower()):
        return list(listed)
    english, *others = _COMMON.values()
    return list(dict.fromkeys([*english[:10], *(w for top in others for w in top[:2]), *english]))


def guess_language(sample: Iterable[str]) -> str | None:
    """The listed language whose common words occur most among these words, if any do."""
    # The letters of an A to Z are words in many a language.
    sample = [word for word in sample if len(word) > 1 or not word.isascii()]
    hits = {
        language: sum(map(set(listed).__contains__, sample)) for language, listed in _COMMON.items()
    }
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] else None
