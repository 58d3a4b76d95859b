"""The words of a text in any script, and the commonest words of some languages."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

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

# Lists of stop words have no order, so a language's file may rank the first few.
_COMMONEST = by_language("words", "commonest")
# One or two rare ones may be codes or initials.
_FEWEST_STOP_WORDS = 3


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

    With no language, or an unknown one, English leads and the top of the others follows.
    """
    code = re.split("[-_]", language or "")[0].lower()
    if listed := _COMMONEST.get(code):
        return list(listed)
    if unranked := _stop_words().get(code):  # The shorter a word, the commoner it tends to be.
        whole = (word for word in unranked if len(word) > 1 and word.isalpha())
        return sorted(whole, key=lambda word: (len(word), word))[: len(_COMMONEST["en"])]
    english, *others = _COMMONEST.values()
    return list(dict.fromkeys([*english[:10], *(w for top in others for w in top[:2]), *english]))


def guess_language(sample: Iterable[str]) -> str | None:
    """The language whose stop words occur most among these words, if any plainly do."""
    # The letters of an A to Z are words in many a language.
    counts = Counter(word for word in sample if len(word) > 1 or not word.isascii())
    found = {language: counts.keys() & listed for language, listed in _stop_words().items()}
    best = max(found, key=lambda language: sum(counts[word] for word in found[language]))
    is_plain = len(found[best]) >= _FEWEST_STOP_WORDS or found[best] & {*_COMMONEST.get(best, ())}
    return best if is_plain else None


@cache
def _stop_words() -> dict[str, set[str]]:
    import stopwordsiso  # It reads all its lists as it is imported, which would slow each start.

    return {code: stopwordsiso.stopwords(code) for code in ("en", *sorted(stopwordsiso.langs()))}
