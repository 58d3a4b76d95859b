"""What a text holds, judged by its form alone and so in any language."""

from __future__ import annotations

import re

DATE = re.compile(
    r"(?<![\w./-])(?:"
    r"(?:19|20)\d\d(?:[-/.]\d\d?[-/.]\d\d?(?![\d-])|[年년] ?\d\d?[月월])"
    r"|[0-3]?\d([./-])[0-3]?\d\1(?:19|20)?\d\d(?![\w-])"
    r"|[0-3]?\d(?:\.|[a-z]{2})?(?: [a-z]{2,3}){0,2}"
    r"[ -][^\W\d]{3,10}[.,]?(?: de)?[ -](?:19|20)\d\d\b"
    r"|[^\W\d]{3,10}\.? [0-3]?\d(?:[a-z]{2})?(?:, ?| )(?:19|20)\d\d\b"
    r")"
)
_KINDS = {
    "year": re.compile(r"(?:1[5-9]|20)\d\d"),
    "amount": re.compile(
        r"-?(?:[$€£¥₹]|USD|EUR|GBP|CHF) ?-?[\d.,]+|-?[\d., ]+(?:[$€£¥₹]|USD|EUR|GBP|CHF|kr\.?|zł)"
    ),
    "score": re.compile(r"[\d.]+ ?%"),
    "size": re.compile(r"[\d.,]+ ?(?:[KMG]i?B?|bytes)", re.IGNORECASE),
    "email": re.compile(r"[^\s@]+@[^\s@]+\.\w+"),
    "path": re.compile(r"(?:https?:/)?/\S+"),
    "phone": re.compile(r"\+\d[\d ()/-]{7,}|\(?\d{3}\)?[ -]\d{3}-\d{4}"),
    "address": re.compile(
        r"(?!(?:19|20)\d\d )\d{1,5}[a-zA-Z]?,? [^\d,]{3,}[ ,][^\d]{2,}[\dA-Z -]*"
    ),
}
_LONGEST_VALUE = 80
"""A longer text is prose, whatever dates and numbers it mentions."""
_AROUND_A_DATE = 22
"""Room for a weekday, a time, or a word such as "Filed"."""
_DIGIT = re.compile(r"\d")
_LETTERS = re.compile(r"[^\W\d_]+(?: [^\W\d_]+)*")
_DIGITS = re.compile(r"\d+")


def kind_of_text(text: str) -> str:
    """
    >>> [kind_of_text(text) for text in ("3 May 2021", "CV-0012", "$4.50", "Oak Ltd")]
    ['date', 'number', 'amount', 'text']
    """
    if len(text) > _LONGEST_VALUE:
        return "prose"
    if has_digit(text):
        date = DATE.search(text)
        if date and len(text) - len(date[0]) <= _AROUND_A_DATE:
            return "date"
    elif "@" not in text and "/" not in text:
        return "text"
    # A count, or a reference such as "24-CV-0042" or "No. 17".
    is_number = 4 * len(_DIGIT.findall(text)) >= len(text)
    kinds = (kind for kind, form in _KINDS.items() if form.fullmatch(text))
    return next(kinds, "number" if is_number else "text")


def pattern_of(text: str) -> str:
    """A text's runs of words and of digits.

    >>> pattern_of("Old Mill 12-b")
    'a 9-a'
    """
    return _DIGITS.sub("9", _LETTERS.sub("a", text[:_LONGEST_VALUE]))


def has_digit(text: str) -> bool:
    return _DIGIT.search(text) is not None


def has_date(text: str) -> bool:
    return has_digit(text) and DATE.search(text) is not None
