"""Real text for the keyword and topic benchmarks.

foldoc, wordnet, jargon   Dictionaries, from Debian's dict-foldoc, dict-wn and dict-jargon
german, chinese           Short quotations and poems, from Debian's fortunes-de and fortunes-zh
descriptions              Names and one-line descriptions in Debian's package index
newsgroups                20 Newsgroups (collected by Ken Lang): the "bydate" archive, at the path
                          in the environment variable NEWSGROUPS
"""

import gzip
import os
import random
import re
import string
import subprocess
import tarfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_FORTUNES = Path("/usr/share/games/fortunes")


class Post(NamedTuple):
    group: str
    held_out: bool
    text: str


def corpus(name: str, size: int, seed: int = 0) -> list[str]:
    """At most `size` documents, drawn at random."""
    documents = _READERS[name]()
    return random.Random(seed).sample(documents, min(size, len(documents)))


@cache
def posts() -> list[Post]:
    """Subjects and bodies. The other headers name the group, or share words with every post."""
    found = []
    with tarfile.open(os.environ.get("NEWSGROUPS", "../shared/data/20news-bydate.tar.xz")) as tar:
        for member in tar:
            if file := tar.extractfile(member):
                *_, part, group, _ = member.name.split("/")
                head, _, body = file.read().decode("latin-1").partition("\n\n")
                subject = "".join(re.findall(r"^Subject: (?:Re: )?(.*)", head, re.MULTILINE))
                found.append(Post(group, part.endswith("test"), f"{subject}\n{body}"))
    return found


@cache
def _dictionary(name: str) -> list[str]:
    def number(digits: str) -> int:
        return sum(_DIGITS.index(digit) * 64**place for place, digit in enumerate(digits[::-1]))

    data = gzip.decompress(Path(f"/usr/share/dictd/{name}.dict.dz").read_bytes())
    index = Path(f"/usr/share/dictd/{name}.index").read_text(encoding="utf-8").splitlines()
    spans = sorted({tuple(map(number, line.split("\t")[1:3])) for line in index})
    return [data[start : start + size].decode() for start, size in spans]


@cache
def _descriptions() -> list[str]:
    command = ["apt-cache", "dumpavail"]
    listed = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    found = re.findall(r"^Package: (.*)\n(?:.+\n)*?Description(?:-en)?: (.*)", listed, re.MULTILINE)
    return sorted(map(" - ".join, found))


def _fortunes(*paths: Path) -> list[str]:
    texts = (re.sub(r"\x1b\[[\d;]*m", "", path.read_text(encoding="utf-8")) for path in paths)
    return [each for text in texts for each in text.split("\n%\n") if each.strip()]


_READERS = {
    "foldoc": lambda: _dictionary("foldoc"),
    "wordnet": lambda: _dictionary("wn"),
    "jargon": lambda: _dictionary("jargon"),
    "german": lambda: _fortunes(*sorted(_FORTUNES.glob("de/*.u8"))),
    "chinese": lambda: _fortunes(_FORTUNES / "tang300", _FORTUNES / "song100"),
    "descriptions": _descriptions,
    "newsgroups": lambda: [post.text for post in posts()],
}
