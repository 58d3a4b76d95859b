"""Lists of phrases to look for in labels and names, whatever their case, accents and spacing."""

import re
from functools import cached_property, lru_cache

from hwcrawl.links import any_of, plain_words

_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_LONGEST = 400


@lru_cache(maxsize=4096)
def words_of(text: str) -> str:
    return plain_words(text[:_LONGEST])


class Vocabulary:
    """Comma-separated phrases. A star stands for the rest of a word, as in "such*"."""

    def __init__(self, phrases: str) -> None:
        self._phrases = phrases

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        phrases = self._phrases.split(",")
        spaced = ",".join(phrase for phrase in phrases if not _UNSPACED.search(phrase))
        unspaced = ",".join(phrase for phrase in phrases if _UNSPACED.search(phrase))
        return re.compile(rf"\b{any_of(spaced)}\b" + (f"|{any_of(unspaced)}" if unspaced else ""))

    def within(self, *texts: str) -> bool:
        """Whether any of `texts` holds one of the phrases."""
        return any(self._pattern.search(words_of(text)) for text in texts if text)

    def starts(self, text: str) -> bool:
        return self._pattern.match(words_of(text)) is not None

    def equals(self, *texts: str) -> bool:
        """Whether any of `texts` is one of the phrases and no more."""
        return any(self._pattern.fullmatch(words_of(text)) for text in texts if text)

    def removed_from(self, text: str) -> str:
        return " ".join(self._pattern.sub(" ", words_of(text)).split())
