import re
import tomllib
from importlib.resources import files

import pytest

from hwcrawl.languages import pattern, phrases, plain_words

FILES = {
    f.name: tomllib.loads(f.read_text("utf-8"))
    for f in files("hwcrawl.languages").iterdir()
    if f.name.endswith(".toml")
}


@pytest.mark.parametrize("name", sorted(FILES))
def test_a_language_has_only_english_keys_and_usable_entries(name):
    for table, lists in FILES[name].items():
        assert lists.keys() <= FILES["en.toml"][table].keys()
    for key in FILES[name].get("patterns", {}):
        assert not re.fullmatch(pattern(key), "")
    for key, listed in FILES[name].get("phrases", {}).items():
        assert all(phrases(key).within(each) for each in listed if plain_words(each))


def test_an_unknown_key_is_named():
    with pytest.raises(KeyError, match="no_such_key"):
        phrases("no_such_key")
