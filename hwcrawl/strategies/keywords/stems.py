"""Whether a site searches for a word's stem, so that asking another form of it is a waste."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import Stemmer

from hwcrawl.text import guess_language

Stem = Callable[[str], str]


def stemmer_for(common: Iterable[str]) -> Stem:
    """Snowball's stemmer for the language of these words, or no change where it has none."""
    try:
        stem: Stem = Stemmer.Stemmer(guess_language(common) or "en").stemWord
    except KeyError:
        return str
    return stem


def two_forms(common: list[str]) -> tuple[str, ...]:
    """The first two of these words that share a stem, if any do."""
    stem = stemmer_for(common)
    first_form: dict[str, str] = {}
    for word in filter(str.isalpha, common):
        if len(word) > 4 and (other := first_form.setdefault(stem(word), word)) != word:
            return other, word
    return ()
