"""The words that sites use, in one file for each language, named by its ISO 639-1 code.

A page's language is often undeclared or mixed, so each list is the union over all the files.
`en.toml` has every key; another file has those that are known for its language. To add a language,
add its file. A file has up to three tables of lists:

- `[phrases]` are for labels and names. Case, accents and spacing do not matter, and a star stands
  for the rest of a word.
- `[patterns]` are regular expressions for running text in lower case. `{results}` stands for any
  of the patterns under that key.
- `[words]` are used as they are written.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

from hwcrawl.languages.matching import Phrases, plain_words, words_of

__all__ = ["Phrases", "by_language", "entries", "pattern", "phrases", "plain_words", "words_of"]

Table = Literal["phrases", "patterns", "words"]

_REFERENCE = re.compile(r"\{([a-z_]+)\}")


@cache
def phrases(key: str) -> Phrases:
    """The phrases under a key, in every language.

    >>> phrases("search").within("btnSuchen")
    True
    """
    return Phrases(entries("phrases", key))


@cache
def pattern(key: str) -> str:
    """A regular expression, in one group, for any of the patterns under a key."""
    choices = "|".join(entries("patterns", key))
    return f"(?:{_REFERENCE.sub(lambda reference: pattern(reference[1]), choices)})"


def entries(table: Table, key: str) -> list[str]:
    """What every language lists under a key, English first."""
    listed = by_language(table, key).values()
    return list(dict.fromkeys(entry for entries in listed for entry in entries))


def by_language(table: Table, key: str) -> dict[str, list[str]]:
    """What each language lists under a key, by its code, English first."""
    tables = {code: language.get(table, {}) for code, language in _languages().items()}
    if key not in tables["en"]:
        raise KeyError(f"en.toml has no `{key}` under [{table}]")
    return {code: lists[key] for code, lists in tables.items() if key in lists}


@cache
def _languages() -> dict[str, dict[str, dict[str, list[str]]]]:
    found = {
        file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8"))
        for file in files(__name__).iterdir()
        if file.name.endswith(".toml")
    }
    return {code: found[code] for code in ("en", *sorted(found))}
