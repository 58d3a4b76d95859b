"""The words of a text in any script, and the commonest words of some languages."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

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

_COMMON = {
    "en": "the of and a to in is for that with on as it by are this be or from an at not was which"
    " have can has but all you will also one other more they their there when been about used"
    " if into no such then these",
    "de": "der die und in den von zu das mit ist des für auf nicht eine ein im dem sich auch als"
    " werden wird oder einer nach",
    "fr": "de la le et les des en un du une est pour dans que par qui sur pas avec plus sont cette",
    "es": "de la que el en y los a del las un por con una para se es no como más este entre",
    "pt": "de a o que e do da em um para com uma os não no por mais dos como pelo",
    "it": "di e il la che in a per un è del non una con della sono le si come anche",
    "nl": "de van het een en in is dat op te voor met zijn niet aan worden door wordt",
    "sv": "och i att det som en på är av för med till den har inte eller",
    "da": "og i at det en er til af på for med den som ikke eller",
    "no": "og i det er som på en til av for med at ikke eller",
    "fi": "ja on ei että oli se tai myös kun mutta ovat joka sekä",
    "pl": "w i na z się do nie jest że to o dla przez oraz jako",
    "cs": "a v se na je že s z do to pro jako nebo jsou",
    "hu": "a az és hogy nem is egy meg vagy volt csak",
    "ro": "de și în la a cu din pe care este pentru sau",
    "tr": "ve bir bu da de için ile olarak çok daha olan",
    "id": "yang dan di dengan untuk dari ini dalam tidak pada adalah",
    "vi": "và của là có các được trong cho không một những",
    "ru": "и в не на с что по для как из это к или при если также",
    "uk": "і в на не з що у до для та як або",
    "el": "και το να του η της με την για από είναι",
    "ar": "في من على إلى أن عن مع هذا التي الذي",
    "fa": "و در به از که این را با است برای",
    "he": "של את על לא עם הוא זה או גם",
    "hi": "के में है की और से को का पर लिए",
    "ko": "이 수 및 있다 등 그 있는 또는 대한",
    "ja": "の に を は ます する です こと して ある",
    "zh": "的 是 在 了 和 有 一个 可以 我们 中国",
    "th": "การ ที่ และ ของ ใน เป็น ได้ มี",
}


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
        return listed.split()
    english, *others = (listed.split() for listed in _COMMON.values())
    return list(dict.fromkeys([*english[:10], *(w for top in others for w in top[:2]), *english]))


def guess_language(sample: Iterable[str]) -> str | None:
    """The listed language whose common words occur most among these words, if any do."""
    # The letters of an A to Z are words in many a language.
    sample = [word for word in sample if len(word) > 1 or not word.isascii()]
    hits = {
        language: sum(map(set(listed.split()).__contains__, sample))
        for language, listed in _COMMON.items()
    }
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] else None
