import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwcrawl.text import common_words, guess_language, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It's snake_case, 2x!", ["it", "s", "snake", "case", "2x"]),
        ("Cafe\u0301 STRAßE", ["café", "straße"]),
        ("Привет, мир", ["привет", "мир"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("SQL数据库。好", ["sql", "数据", "据库", "好"]),
        ("ภาษา", ["ภา", "าษ", "ษา"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


@settings(derandomize=True, max_examples=200)
@given(st.text())
def test_a_word_never_holds_query_syntax(text):
    for word in words(text):
        assert word
        assert not set(word) & set(" \t\n\"'*+-()%_")


def test_common_words_follow_the_language_tag():
    assert common_words("de-CH")[0] == "der"
    assert "ir" in common_words("lt")
    assert common_words("xx") == common_words(None)
    assert {"the", "der", "и", "的"} <= set(common_words())


def test_guess_language():
    assert guess_language(words("Der Hund ist nicht in dem Haus")) == "de"
    assert guess_language(words("The dog is in the house")) == "en"
    assert guess_language(words("Tai yra namas, kuris buvo ir bus čia, bet ne mano")) == "lt"
    assert guess_language(["jfk", "lga"]) is None
