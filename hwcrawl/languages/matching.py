"""Finding phrases in labels and names, whatever their case, accents and spacing."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property, lru_cache

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=\d)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_NOT_WORD = re.compile(r"[\W_]+")
# Thai, kana, Han and Hangul, in which a word may be joined to its neighbours.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
# No label is longer; a page that wraps its whole text in one must not slow the search.
_LONGEST = 400


def plain_words(text: str) -> str:
    """Lower-case words with no accents: "btnÉditer_Item2" gives "btn editer item 2"."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return _NOT_WORD.sub(" ", _CAMEL.sub(" ", text).casefold()).strip()


@lru_cache(maxsize=4096)
def words_of(text: str) -> str:
    """The plain words of a label, or of the start of a long text."""
    return plain_words(text[:_LONGEST])


class Phrases:
    """Phrases whose spaces may be left out. A star stands for the rest of a word: "such*"."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = tuple(phrases)

    @property
    def pattern(self) -> str:
        """A regular expression for any of the phrases, to be matched against `plain_words`."""
        return _any_of(self._phrases)

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        spaced = [phrase for phrase in self._phrases if not _UNSPACED.search(phrase)]
        unspaced = [phrase for phrase in self._phrases if _UNSPACED.search(phrase)]
        return re.compile(rf"\b{_any_of(spaced)}\b" + (f"|{_any_of(unspaced)}" if unspaced else ""))

    def within(self, *texts: str) -> bool:
        """Whether any of `texts` holds one of the phrases."""
        return any(self._compiled.search(words_of(text)) for text in texts if text)

    def starts(self, text: str) -> bool:
        return self._compiled.match(words_of(text)) is not None

    def ends(self, text: str) -> bool:
        words = words_of(text)
        return any(found.end() == len(words) for found in self._compiled.finditer(words))

    def equals(self, *texts: str) -> bool:
        """Whether any of `texts` is one of the phrases and no more."""
        return any(self._compiled.fullmatch(words_of(text)) for text in texts if text)

    def removed_from(self, text: str) -> str:
        return " ".join(self._compiled.sub(" ", words_of(text)).split())


def _any_of(phrases: Iterable[str]) -> str:
    choices = (r"\w*".join(map(plain_words, phrase.split("*"))) for phrase in phrases)
    return f"(?:{'|'.join(choices).replace(' ', ' ?')})"
